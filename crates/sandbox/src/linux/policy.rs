//! The system calls that can do harm, and what each one means.

use std::sync::LazyLock;

use libc::c_long;

/// Calls whose arguments or later use a filter cannot see. They appear not to exist, so callers use the
/// older ones.
pub const UNINSPECTABLE: [c_long; 4] =
    [libc::SYS_clone3, libc::SYS_openat2, libc::SYS_io_uring_setup, libc::SYS_pidfd_open];

/// The same on every architecture, but not in `libc` for all of them.
pub const SYS_FCHMODAT2: c_long = 452;

pub struct Rule {
    pub call: c_long,
    pub trigger: Trigger,
    pub meaning: Meaning,
}

/// When the supervisor sees a call.
#[derive(Clone, Copy)]
pub enum Trigger {
    Always,
    AnyFlag {
        argument: usize,
        flags: u32,
    },
    NoFlag {
        argument: usize,
        flags: u32,
    },
    /// The first argument is not the process's own id.
    OtherProcess,
}

pub enum Meaning {
    /// Allowed if every place lies in a writable directory.
    Change {
        verb: &'static str,
        places: Vec<Place>,
    },
    /// Allowed once, to start the program itself.
    Execute,
    Forbidden(&'static str),
}

/// The arguments that name a file.
#[derive(Clone, Copy)]
pub struct Place {
    /// The descriptor that the path is relative to, if not the working directory.
    pub base: Option<usize>,
    /// Without one, the descriptor itself is the file.
    pub path: Option<usize>,
    /// Whether the call may act on the target of a symbolic link, and not on the link.
    pub follows: bool,
}

const fn target(path: usize) -> Place {
    Place { base: None, path: Some(path), follows: true }
}

const fn entry(path: usize) -> Place {
    Place { follows: false, ..target(path) }
}

const fn target_at(base: usize) -> Place {
    Place { base: Some(base), ..target(base + 1) }
}

const fn entry_at(base: usize) -> Place {
    Place { follows: false, ..target_at(base) }
}

const DESCRIPTOR: Place = Place { base: Some(0), path: None, follows: true };

pub fn rules() -> &'static [Rule] {
    static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
        let mut rules = file_rules();
        #[cfg(target_arch = "x86_64")]
        rules.extend(legacy_rules());
        rules.extend(other_rules());
        rules
    });
    &RULES
}

fn change(call: c_long, verb: &'static str, places: &[Place]) -> Rule {
    Rule { call, trigger: Trigger::Always, meaning: Meaning::Change { verb, places: places.to_vec() } }
}

fn open(call: c_long, place: Place, flags_argument: usize) -> Rule {
    let flags = (libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC) as u32;
    Rule { trigger: Trigger::AnyFlag { argument: flags_argument, flags }, ..change(call, "write", &[place]) }
}

fn forbid(call: c_long, trigger: Trigger, description: &'static str) -> Rule {
    Rule { call, trigger, meaning: Meaning::Forbidden(description) }
}

const PERMISSIONS: &str = "change the permissions of";
const OWNER: &str = "change the owner of";
const TIMES: &str = "change the times of";
const ATTRIBUTES: &str = "change the attributes of";
pub const START: &str = "start a process";

fn file_rules() -> Vec<Rule> {
    vec![
        open(libc::SYS_openat, target_at(0), 2),
        change(libc::SYS_truncate, "truncate", &[target(0)]),
        change(libc::SYS_unlinkat, "delete", &[entry_at(0)]),
        change(libc::SYS_mkdirat, "create", &[entry_at(0)]),
        change(libc::SYS_mknodat, "create", &[entry_at(0)]),
        change(libc::SYS_symlinkat, "create", &[entry_at(1)]),
        change(libc::SYS_linkat, "link", &[target_at(0), entry_at(2)]),
        change(SYS_RENAMEAT, "rename", &[entry_at(0), entry_at(2)]),
        change(libc::SYS_renameat2, "rename", &[entry_at(0), entry_at(2)]),
        change(libc::SYS_fchmod, PERMISSIONS, &[DESCRIPTOR]),
        change(libc::SYS_fchmodat, PERMISSIONS, &[target_at(0)]),
        change(SYS_FCHMODAT2, PERMISSIONS, &[target_at(0)]),
        change(libc::SYS_fchown, OWNER, &[DESCRIPTOR]),
        change(libc::SYS_fchownat, OWNER, &[target_at(0), entry_at(0)]),
        change(libc::SYS_utimensat, TIMES, &[target_at(0), entry_at(0)]),
        change(libc::SYS_setxattr, ATTRIBUTES, &[target(0)]),
        change(libc::SYS_lsetxattr, ATTRIBUTES, &[entry(0)]),
        change(libc::SYS_fsetxattr, ATTRIBUTES, &[DESCRIPTOR]),
        change(libc::SYS_removexattr, ATTRIBUTES, &[target(0)]),
        change(libc::SYS_lremovexattr, ATTRIBUTES, &[entry(0)]),
        change(libc::SYS_fremovexattr, ATTRIBUTES, &[DESCRIPTOR]),
    ]
}

#[cfg(target_arch = "x86_64")]
const SYS_RENAMEAT: c_long = libc::SYS_renameat;
/// Not in `libc` for every C library.
#[cfg(target_arch = "aarch64")]
const SYS_RENAMEAT: c_long = 38;

/// Calls that newer architectures have only in their `…at` form.
#[cfg(target_arch = "x86_64")]
fn legacy_rules() -> Vec<Rule> {
    vec![
        open(libc::SYS_open, target(0), 1),
        change(libc::SYS_creat, "write", &[target(0)]),
        change(libc::SYS_unlink, "delete", &[entry(0)]),
        change(libc::SYS_rmdir, "delete", &[entry(0)]),
        change(libc::SYS_mkdir, "create", &[entry(0)]),
        change(libc::SYS_mknod, "create", &[entry(0)]),
        change(libc::SYS_symlink, "create", &[entry(1)]),
        change(libc::SYS_link, "link", &[entry(0), entry(1)]),
        change(libc::SYS_rename, "rename", &[entry(0), entry(1)]),
        change(libc::SYS_chmod, PERMISSIONS, &[target(0)]),
        change(libc::SYS_chown, OWNER, &[target(0)]),
        change(libc::SYS_lchown, OWNER, &[entry(0)]),
        change(libc::SYS_utime, TIMES, &[target(0)]),
        change(libc::SYS_utimes, TIMES, &[target(0)]),
        change(libc::SYS_futimesat, TIMES, &[target_at(0)]),
        forbid(libc::SYS_fork, Trigger::Always, START),
        forbid(libc::SYS_vfork, Trigger::Always, START),
    ]
}

fn other_rules() -> Vec<Rule> {
    const SIGNAL: &str = "signal another process";
    let mut rules = vec![
        Rule { call: libc::SYS_execve, trigger: Trigger::Always, meaning: Meaning::Execute },
        forbid(libc::SYS_execveat, Trigger::Always, START),
        forbid(libc::SYS_clone, Trigger::NoFlag { argument: 0, flags: libc::CLONE_THREAD as u32 }, START),
    ];
    let mut forbid_all = |calls: &[c_long], trigger, description| {
        rules.extend(calls.iter().map(|call| forbid(*call, trigger, description)));
    };
    forbid_all(&[libc::SYS_socket, libc::SYS_connect, libc::SYS_bind], Trigger::Always, crate::NETWORK);
    forbid_all(
        &[
            libc::SYS_kill,
            libc::SYS_tgkill,
            libc::SYS_tkill,
            libc::SYS_rt_sigqueueinfo,
            libc::SYS_rt_tgsigqueueinfo,
        ],
        Trigger::OtherProcess,
        SIGNAL,
    );
    forbid_all(&[libc::SYS_pidfd_send_signal], Trigger::Always, SIGNAL);
    forbid_all(
        &[libc::SYS_ptrace, libc::SYS_process_vm_writev, libc::SYS_pidfd_getfd],
        Trigger::Always,
        "control another process",
    );
    forbid_all(
        &[
            libc::SYS_mount,
            libc::SYS_umount2,
            libc::SYS_pivot_root,
            libc::SYS_chroot,
            libc::SYS_setns,
            libc::SYS_unshare,
            libc::SYS_swapon,
            libc::SYS_swapoff,
            libc::SYS_reboot,
            libc::SYS_kexec_load,
            libc::SYS_init_module,
            libc::SYS_finit_module,
            libc::SYS_delete_module,
            libc::SYS_bpf,
            libc::SYS_acct,
            libc::SYS_sethostname,
            libc::SYS_setdomainname,
            libc::SYS_settimeofday,
            libc::SYS_clock_settime,
            libc::SYS_clock_adjtime,
            libc::SYS_adjtimex,
            libc::SYS_add_key,
            libc::SYS_keyctl,
            libc::SYS_shmget,
            libc::SYS_shmctl,
            libc::SYS_semget,
            libc::SYS_semctl,
            libc::SYS_msgget,
            libc::SYS_msgctl,
            libc::SYS_mq_open,
            libc::SYS_mq_unlink,
        ],
        Trigger::Always,
        "change the system",
    );
    rules
}
