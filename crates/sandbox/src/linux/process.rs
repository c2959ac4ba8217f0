//! What the kernel tells about another process.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::Duration;

use crate::Usage;

pub(crate) fn usage(id: u32) -> Option<Usage> {
    Some(Usage { cpu: cpu_time(id)?, busy: is_busy(id)?, data: memory_field(id, 5)? })
}

pub fn resident_bytes(id: u32) -> Option<u64> {
    memory_field(id, 1)
}

fn memory_field(id: u32, index: usize) -> Option<u64> {
    let fields = fs::read_to_string(format!("/proc/{id}/statm")).ok()?;
    let pages: u64 = fields.split_whitespace().nth(index)?.parse().ok()?;
    // SAFETY: the call takes no pointers.
    Some(pages * unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64)
}

fn cpu_time(id: u32) -> Option<Duration> {
    let mut clock = 0;
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: each call fills in the variable that it is given.
    let known = unsafe {
        libc::clock_getcpuclockid(id as libc::pid_t, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    known.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

fn is_busy(id: u32) -> Option<bool> {
    let mut threads = fs::read_dir(format!("/proc/{id}/task")).ok()?.flatten();
    Some(threads.any(|thread| {
        let status = fs::read(thread.path().join("stat")).unwrap_or_default();
        // The state follows the name, which is in parentheses and may hold any character.
        let state = status.iter().rposition(|byte| *byte == b')').and_then(|end| status.get(end + 2));
        matches!(state, Some(b'R' | b'D'))
    }))
}

/// The C string at an address in a thread's memory.
pub fn read_path(thread: u32, address: u64) -> Option<PathBuf> {
    let mut bytes = vec![0; libc::PATH_MAX as usize];
    let count = fs::File::open(format!("/proc/{thread}/mem")).ok()?.read_at(&mut bytes, address).ok()?;
    bytes.truncate(bytes[..count].iter().position(|byte| *byte == 0)?);
    Some(OsString::from_vec(bytes).into())
}

/// The family of the socket address at an address in a thread's memory.
pub fn read_family(thread: u32, address: u64) -> Option<i32> {
    let mut bytes = [0; size_of::<libc::sa_family_t>()];
    fs::File::open(format!("/proc/{thread}/mem")).ok()?.read_exact_at(&mut bytes, address).ok()?;
    Some(libc::sa_family_t::from_ne_bytes(bytes).into())
}

/// The file behind one of a thread's descriptors, or its working directory for `AT_FDCWD`.
pub fn descriptor_path(thread: u32, descriptor: i32) -> Option<PathBuf> {
    let link = if descriptor == libc::AT_FDCWD { "cwd".into() } else { format!("fd/{descriptor}") };
    fs::read_link(format!("/proc/{thread}/{link}")).ok()
}
