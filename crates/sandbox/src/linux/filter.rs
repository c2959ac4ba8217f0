//! The seccomp program that picks the system calls for the supervisor to see. All others run untouched.

use std::io;
use std::mem::offset_of;
use std::os::fd::{FromRawFd, OwnedFd, RawFd};

use libc::{BPF_ABS, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, seccomp_data, sock_filter};

use super::policy::{self, Trigger};
use crate::command::check;

#[cfg(target_arch = "x86_64")]
const ARCHITECTURE: u32 = 0xC000_003E;
#[cfg(target_arch = "aarch64")]
const ARCHITECTURE: u32 = 0xC000_00B7;

/// Calls from this number on are newer than the policy (or belong to the x32 interface).
const FIRST_UNKNOWN_CALL: u32 = 463;

const ALLOW: u32 = libc::SECCOMP_RET_ALLOW;
const NOTIFY: u32 = libc::SECCOMP_RET_USER_NOTIF;
const ABSENT: u32 = libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32;

pub struct Filter {
    program: Vec<sock_filter>,
    /// The instructions that compare with the process's id, which is known only after the fork.
    own_id_at: Vec<usize>,
}

impl Filter {
    pub fn new() -> Self {
        let mut program = vec![
            load(offset_of!(seccomp_data, arch)),
            jump(BPF_JEQ, ARCHITECTURE, 1, 0),
            finish(ABSENT),
            load(offset_of!(seccomp_data, nr)),
            jump(BPF_JGE, FIRST_UNKNOWN_CALL, 0, 1),
            finish(ABSENT),
        ];
        let mut own_id_at = Vec::new();
        for call in policy::UNINSPECTABLE {
            program.extend([jump(BPF_JEQ, call as u32, 0, 1), finish(ABSENT)]);
        }
        for rule in policy::rules() {
            let test = |argument: usize, test, value, then, otherwise| {
                let low_half = load(offset_of!(seccomp_data, args) + 8 * argument);
                vec![low_half, jump(test, value, 0, 1), finish(then), finish(otherwise)]
            };
            let body = match rule.trigger {
                Trigger::Always => vec![finish(NOTIFY)],
                Trigger::AnyFlag { argument, flags } => test(argument, BPF_JSET, flags, NOTIFY, ALLOW),
                Trigger::NoFlag { argument, flags } => test(argument, BPF_JSET, flags, ALLOW, NOTIFY),
                Trigger::OtherProcess => {
                    own_id_at.push(program.len() + 2);
                    test(0, BPF_JEQ, 0, ALLOW, NOTIFY)
                }
            };
            program.push(jump(BPF_JEQ, rule.call as u32, 0, body.len() as u8));
            program.extend(body);
        }
        program.push(finish(ALLOW));
        Self { program, own_id_at }
    }

    /// Applies the filter to the calling process and returns its listener. Safe between `fork` and `exec`.
    pub fn install(&mut self) -> io::Result<OwnedFd> {
        for index in &self.own_id_at {
            self.program[*index].k = std::process::id();
        }
        let program = libc::sock_fprog { len: self.program.len() as u16, filter: self.program.as_mut_ptr() };

        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        // SAFETY: the program outlives the call, and nothing else owns the new descriptor.
        unsafe {
            let listener =
                libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program);
            Ok(OwnedFd::from_raw_fd(check(listener)? as RawFd))
        }
    }
}

fn load(offset: usize) -> sock_filter {
    sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k: offset as u32 }
}

/// Skips `then` instructions if the test holds, and `otherwise` instructions if not.
fn jump(test: u32, value: u32, then: u8, otherwise: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | test) as u16, jt: then, jf: otherwise, k: value }
}

fn finish(action: u32) -> sock_filter {
    sock_filter { code: BPF_RET as u16, jt: 0, jf: 0, k: action }
}
