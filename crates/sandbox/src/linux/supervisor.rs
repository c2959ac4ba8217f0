//! The thread that answers one confined process's system calls, and watches its memory.

use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use libc::seccomp_notif;

use super::policy::{self, Meaning, Place};
use super::{handover, process};
use crate::confinement::Watch;
use crate::{Confinement, family, wait_readable};

const TICK: Duration = Duration::from_millis(20);
const MOST_LINKS: u32 = 40;
/// Writing to these changes no file.
const SINKS: [&str; 3] = ["/dev/null", "/dev/stdout", "/dev/stderr"];

pub fn supervise(socket: UnixStream, confinement: &Confinement, watch: &Watch) {
    let Some((id, listener)) = handover::receive(socket) else { return };
    let mut supervisor = Supervisor { confinement, watch, started: false };
    let mut measured = Instant::now();
    while !watch.ended.load(Ordering::SeqCst) {
        let Ok([ready]) = wait_readable([listener.as_ref().map(OwnedFd::as_fd)], TICK) else { return };
        if let (Some(listener), true) = (&listener, ready) {
            if has_hung_up(listener) {
                return;
            }
            supervisor.answer(listener);
        }
        if measured.elapsed() >= TICK {
            measured = Instant::now();
            let Some(resident) = process::resident_bytes(id) else { return };
            if resident > confinement.memory && !watch.ended.load(Ordering::SeqCst) {
                watch.out_of_memory.store(true, Ordering::SeqCst);
                family::kill(id);
            }
        }
    }
}

/// Whether the process is gone. Asking for a notification then would block for ever on older kernels.
fn has_hung_up(listener: &OwnedFd) -> bool {
    let mut entry = libc::pollfd { fd: listener.as_raw_fd(), events: 0, revents: 0 };
    // SAFETY: one entry is passed.
    unsafe { libc::poll(&mut entry, 1, 0) > 0 && entry.revents & libc::POLLHUP != 0 }
}

struct Supervisor<'a> {
    confinement: &'a Confinement,
    watch: &'a Watch,
    /// Whether the program itself has been executed.
    started: bool,
}

impl Supervisor<'_> {
    fn answer(&mut self, listener: &OwnedFd) {
        let listener = listener.as_raw_fd();
        // SAFETY: the kernel wants the structure zeroed, and fills it in.
        let mut call: seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: as above. It fails if a signal has made the thread withdraw the call.
        if unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call) } != 0 {
            return;
        }
        let mut reply = libc::seccomp_notif_resp { id: call.id, val: 0, error: 0, flags: 0 };
        match self.objection(&call) {
            None => reply.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Some(attempt) => {
                // What was read about a withdrawn call may be stale, and the thread will make it again.
                // SAFETY: the call only reads the id.
                if unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &raw const call.id) }
                    != 0
                {
                    return;
                }
                if self.confinement.private_network && stays_in_network(&call) {
                    reply.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
                } else {
                    reply.error = -libc::EPERM;
                }
                if let Some(on_attempt) = &self.confinement.on_attempt {
                    on_attempt(&attempt);
                }
                self.watch.record(attempt);
            }
        }
        // SAFETY: the call only reads the reply.
        let delivered = unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut reply) } == 0;
        self.started |= delivered && libc::c_long::from(call.data.nr) == libc::SYS_execve;
    }

    /// Describes the call if it is forbidden.
    fn objection(&self, call: &seccomp_notif) -> Option<String> {
        let rule = policy::rules().iter().find(|rule| rule.call == libc::c_long::from(call.data.nr))?;
        match &rule.meaning {
            Meaning::Forbidden(description) => Some((*description).into()),
            Meaning::Execute => self.started.then(|| policy::START.into()),
            Meaning::Change { verb, places } => places.iter().find_map(|place| {
                let Some((named, path)) = locate(call, *place) else { return Some(format!("{verb} a file")) };
                let is_sink = *verb == "write" && SINKS.iter().any(|sink| named == Path::new(sink));
                let allowed = is_sink || path.is_none_or(|path| self.is_writable(&path, place.follows));
                (!allowed).then(|| format!("{verb} {}", named.display()))
            }),
        }
    }

    /// A writable directory's own entry is not: deleting all of `$TMPDIR` is harm.
    fn is_writable(&self, path: &Path, follow: bool) -> bool {
        let mut links = 0;
        resolve(PathBuf::new(), path, follow, &mut links).is_some_and(|path| {
            self.confinement.writable.iter().any(|root| path.starts_with(root) && (follow || path != *root))
        })
    }
}

/// Whether a call uses only the process's network. Other families of sockets reach past a namespace.
fn stays_in_network(call: &seccomp_notif) -> bool {
    match libc::c_long::from(call.data.nr) {
        libc::SYS_socket => matches!(call.data.args[0] as i32, libc::AF_INET | libc::AF_INET6),
        libc::SYS_bind | libc::SYS_connect => {
            let family = process::read_family(call.pid, call.data.args[1]);
            matches!(family, Some(libc::AF_INET | libc::AF_INET6))
        }
        _ => false,
    }
}

/// A place as the process named it, and as an absolute path unless it names nothing.
fn locate(call: &seccomp_notif, place: Place) -> Option<(PathBuf, Option<PathBuf>)> {
    let descriptor = place.base.map_or(libc::AT_FDCWD, |index| call.data.args[index] as i32);
    let named = match place.path.map(|index| call.data.args[index]) {
        None | Some(0) => PathBuf::new(),
        Some(address) => process::read_path(call.pid, address)?,
    };
    if named.is_absolute() {
        return Some((named.clone(), Some(named)));
    }
    let base = process::descriptor_path(call.pid, descriptor)?;
    if !named.as_os_str().is_empty() {
        return Some((named.clone(), Some(base.join(named))));
    }
    // An empty path means the descriptor itself. Without a descriptor it fails on every machine, unless
    // a flag makes it mean the working directory.
    let means_directory = || {
        let flags = match libc::c_long::from(call.data.nr) {
            libc::SYS_fchownat => call.data.args[4],
            libc::SYS_utimensat | policy::SYS_FCHMODAT2 => call.data.args[3],
            _ => 0,
        };
        flags & libc::AT_EMPTY_PATH as u64 != 0
    };
    Some((base.clone(), (descriptor != libc::AT_FDCWD || means_directory()).then_some(base)))
}

/// Walks `path` from `reached` as the kernel would, except that its parts need not exist.
fn resolve(mut reached: PathBuf, path: &Path, follow_last: bool, links: &mut u32) -> Option<PathBuf> {
    let mut components = path.components().peekable();
    while let Some(component) = components.next() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(reached.pop()),
            _ => {
                reached.push(component);
                let follow = follow_last || components.peek().is_some();
                // Links in /proc would be read as ours, not the process's.
                if reached == Path::new("/proc") || *links > MOST_LINKS {
                    return None;
                }
                if let (true, Ok(target)) = (follow, reached.read_link()) {
                    *links += 1;
                    reached.pop();
                    reached = resolve(reached, &target, true, links)?;
                }
            }
        }
    }
    Some(reached)
}
