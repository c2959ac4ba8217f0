//! Confinement on Linux.
//!
//! Landlock makes the kernel refuse writes, but silently. So a seccomp filter also hands each system
//! call that could do harm to a supervising thread, which records and denies the forbidden ones.

mod filter;
mod handover;
mod network;
mod policy;
mod process;
mod supervisor;

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use landlock::{ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, path_beneath_rules};

use crate::command::check;
use crate::confinement::Watch;
use crate::{Confinement, Error, Result};
pub use network::private_network_support;
pub(crate) use process::usage;

/// Whether processes can be confined on this machine, and why not.
pub fn confinement_support() -> Result<()> {
    const ASK_VERSION: u32 = 1;
    let action = libc::SECCOMP_RET_USER_NOTIF;
    // SAFETY: both calls only ask a question, and `action` outlives the second.
    unsafe {
        check(libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION)).map_err(
            |cause| {
                Error::Unsupported(format!(
                    "Landlock (Linux 5.13 or later) is missing or turned off: {cause}"
                ))
            },
        )?;
        check(libc::syscall(libc::SYS_seccomp, libc::SECCOMP_GET_ACTION_AVAIL, 0, &raw const action))
            .map_err(|cause| Error::Unsupported(format!("seccomp user notification is missing: {cause}")))?;
    }
    Ok(())
}

pub(crate) fn die_with_parent(command: &mut Command) {
    let parent = std::process::id();
    let arm = move || {
        // SAFETY: the call takes no pointers.
        check(unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) })?;
        // We may have died before the signal was armed.
        if std::os::unix::process::parent_id() == parent { Ok(()) } else { Err(io::ErrorKind::Other.into()) }
    };
    // SAFETY: the closure neither allocates nor locks.
    unsafe { command.pre_exec(arm) };
}

/// Makes `command` confine itself, and starts the thread that will supervise it.
pub(crate) fn confine(command: &mut Command, confinement: &Confinement, watch: &Arc<Watch>) -> Result<()> {
    let mut confinement = confinement.clone();
    confinement.writable =
        confinement.writable.iter().map(|path| path.canonicalize()).collect::<io::Result<_>>()?;
    let mut restraints = None;
    if confinement.enforced {
        confinement_support()?;
        confinement.private_network = confinement.private_network && private_network_support();
        if confinement.private_network {
            network::isolate(command);
        }
        restraints = Some((write_rules(&confinement.writable)?, filter::Filter::new()));
    }
    let (ours, theirs) = UnixStream::pair()?;
    let enter = move || {
        let Some((rules, filter)) = &mut restraints else { return handover::send(&theirs, None) };
        // SAFETY: the calls take no pointers.
        unsafe {
            check(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1usize, 0usize, 0usize, 0usize))?;
            check(libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0))?;
        }
        handover::send(&theirs, Some(&filter.install()?))
    };
    // SAFETY: the closure neither allocates nor locks.
    unsafe { command.pre_exec(enter) };
    let watch = Arc::clone(watch);
    std::thread::Builder::new()
        .name("supervisor".into())
        .spawn(move || supervisor::supervise(ours, &confinement, &watch))?;
    Ok(())
}

fn write_rules(writable: &[PathBuf]) -> Result<OwnedFd> {
    let build = || -> std::result::Result<Option<OwnedFd>, RulesetError> {
        let writes = AccessFs::from_write(ABI::V3);
        let rules = Ruleset::default()
            .handle_access(writes)?
            .create()?
            .add_rules(path_beneath_rules(writable, writes))?
            .add_rules(path_beneath_rules(["/dev/null"], writes))?;
        Ok(rules.into())
    };
    build()
        .map_err(|cause| Error::Unsupported(cause.to_string()))?
        .ok_or_else(|| Error::Unsupported("Landlock is turned off".into()))
}

/// Its size is sealed: a child that shrank it would crash us when we read the mapping.
pub(crate) fn anonymous_file(len: u64) -> io::Result<File> {
    let flags = libc::MFD_CLOEXEC | libc::MFD_ALLOW_SEALING;
    // SAFETY: the name is a C string, and nothing else owns the new descriptor.
    let file = unsafe { File::from_raw_fd(check(libc::memfd_create(c"pathsmith".as_ptr(), flags))?) };
    file.set_len(len)?;
    // SAFETY: the call takes no pointers.
    check(unsafe {
        libc::fcntl(file.as_raw_fd(), libc::F_ADD_SEALS, libc::F_SEAL_SHRINK | libc::F_SEAL_GROW)
    })?;
    Ok(file)
}
