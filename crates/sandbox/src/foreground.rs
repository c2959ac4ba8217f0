//! The user's own command. Unlike every other child it has our streams, terminal and process group, and no
//! limits, and it outlives us if we are killed.

use std::ffi::OsString;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use libc::{c_int, pid_t};

use crate::{Error, Result};

pub struct Foreground {
    process: Child,
    /// An idle member of our group. A signal does not say whether the whole group got it, but this does, by dying.
    witness: Option<Child>,
}

impl Foreground {
    /// A variable with no value is removed from the environment.
    pub fn start(
        program: &OsString,
        arguments: &[OsString],
        directory: &Path,
        environment: &[(OsString, Option<OsString>)],
    ) -> Result<Self> {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(directory).env("PWD", directory);
        for (name, value) in environment {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        let witness = witness();
        let process = command
            .spawn()
            .map_err(|cause| Error::Spawn { program: program.display().to_string(), cause })?;
        Ok(Self { process, witness })
    }

    /// `None` while it runs. Death by a signal is 128 and the signal's number, as in a shell.
    pub fn exit_code(&mut self) -> Result<Option<u8>> {
        let status = self.process.try_wait()?;
        Ok(status.map(|status| status.code().or(status.signal().map(|it| 128 + it)).unwrap_or(1) as u8))
    }

    /// Passes on a signal that we got, unless the command got it too. As from a terminal, it goes to all that
    /// the command has started, since launchers such as `go run` pass nothing on.
    pub fn forward(&mut self, signal: c_int) {
        // The members of a group get a signal one after another.
        std::thread::sleep(Duration::from_millis(10));
        let fate = std::mem::replace(&mut self.witness, witness()).and_then(|mut it| it.wait().ok());
        if fate.is_some_and(|fate| fate.signal() == Some(signal)) || !matches!(self.exit_code(), Ok(None)) {
            return;
        }
        let mut family = vec![self.process.id() as pid_t];
        let mut next = 0;
        while let Some(&member) = family.get(next) {
            family.extend(children_in_our_group(member));
            next += 1;
        }
        for member in family {
            // SAFETY: the call takes no pointers.
            unsafe { libc::kill(member, signal) };
        }
    }
}

/// It ends when its input is closed, which waiting for it does.
fn witness() -> Option<Child> {
    let mut command = Command::new("cat");
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: the closure neither allocates nor locks.
    unsafe {
        command.pre_exec(|| {
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
            Ok(())
        })
    };
    command.spawn().ok()
}

/// Empty where there is no `/proc`.
fn children_in_our_group(parent: pid_t) -> Vec<pid_t> {
    // SAFETY: the call takes no arguments.
    let wanted = [parent, unsafe { libc::getpgrp() }].map(|id| id.to_string());
    let child = |entry: std::fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let status = std::fs::read(entry.path().join("stat")).ok()?;
        // The state, the parent and the group follow the name, which may hold any character.
        let status = String::from_utf8_lossy(&status);
        status.rsplit_once(')')?.1.split_whitespace().skip(1).take(2).eq(&wanted).then_some(id)
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
}
