//! A network of a process's own, which holds nothing but a loopback device.

use std::ffi::CStr;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::LazyLock;

use crate::command::check;
use crate::family;

/// Whether a process can have one. Containers and some distributions forbid the namespaces that it takes.
pub fn private_network_support() -> bool {
    static WORKS: LazyLock<bool> = LazyLock::new(|| {
        // Some systems refuse only a later step, so the only way to know is to take them all.
        let mut trial = Command::new("/bin/sh");
        isolate(trial.args(["-c", ":"]));
        family::spawn(trial).is_ok_and(|mut child| {
            family::dismiss(child.id());
            child.wait().is_ok()
        })
    });
    *WORKS
}

pub fn isolate(command: &mut Command) {
    // SAFETY: the calls take no pointers.
    let (user, group) = unsafe { (libc::geteuid(), libc::getegid()) };
    let [users, groups] = [user, group].map(|id| format!("{id} {id} 1"));
    let enter = move || {
        // Anyone but root needs a user namespace first, in which to keep their own ids.
        let spaces = if user == 0 { libc::CLONE_NEWNET } else { libc::CLONE_NEWNET | libc::CLONE_NEWUSER };
        // SAFETY: the call takes no pointers.
        check(unsafe { libc::unshare(spaces) })?;
        if user != 0 {
            write(c"/proc/self/setgroups", "deny")?;
            write(c"/proc/self/uid_map", &users)?;
            write(c"/proc/self/gid_map", &groups)?;
        }
        raise_loopback()
    };
    // SAFETY: the closure neither allocates nor locks.
    unsafe { command.pre_exec(enter) };
}

fn write(path: &CStr, text: &str) -> io::Result<()> {
    // SAFETY: both buffers outlive the calls, and nothing else owns the new descriptor.
    unsafe {
        let file = OwnedFd::from_raw_fd(check(libc::open(path.as_ptr(), libc::O_WRONLY))?);
        check(libc::write(file.as_raw_fd(), text.as_ptr().cast(), text.len())).map(drop)
    }
}

fn raise_loopback() -> io::Result<()> {
    // SAFETY: all zeros is a valid request, which outlives the call, and nothing else owns the socket.
    unsafe {
        let socket = OwnedFd::from_raw_fd(check(libc::socket(libc::AF_INET, libc::SOCK_DGRAM, 0))?);
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&b"lo".map(|byte| byte as libc::c_char));
        request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
        check(libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &raw const request)).map(drop)
    }
}
