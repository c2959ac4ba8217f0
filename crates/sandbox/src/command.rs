//! The description of a process to start.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use crate::confinement::Watch;
use crate::{Child, Confinement, Output, Result, family, platform};

/// Like [`std::process::Command`], but the child leads its own process group and never outlives us.
/// Its input is empty unless given, and its output is captured.
#[derive(Clone)]
pub struct Command {
    program: OsString,
    args: Vec<OsString>,
    clear_env: bool,
    env: Vec<(OsString, Option<OsString>)>,
    directory: Option<PathBuf>,
    stdin: Option<Vec<u8>>,
    stdout: Sink,
    stderr: Sink,
    inherited: Vec<Arc<OwnedFd>>,
    timeout: Option<Duration>,
    output_limit: usize,
    confinement: Option<Confinement>,
}

/// Where a stream of output goes.
#[derive(Clone)]
pub enum Sink {
    Captured,
    Discarded,
    File(Arc<File>),
}

impl Sink {
    fn open(&self) -> io::Result<Stdio> {
        Ok(match self {
            Self::Captured => Stdio::piped(),
            Self::Discarded => Stdio::null(),
            Self::File(file) => file.try_clone()?.into(),
        })
    }
}

impl Command {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self {
            program: program.as_ref().to_owned(),
            args: Vec::new(),
            clear_env: false,
            env: Vec::new(),
            directory: None,
            stdin: None,
            stdout: Sink::Captured,
            stderr: Sink::Captured,
            inherited: Vec::new(),
            timeout: None,
            output_limit: 1 << 30,
            confinement: None,
        }
    }

    pub fn arg(&mut self, arg: impl AsRef<OsStr>) -> &mut Self {
        self.args([arg])
    }

    pub fn args(&mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> &mut Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    pub fn env(&mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> &mut Self {
        self.env.push((name.as_ref().to_owned(), Some(value.as_ref().to_owned())));
        self
    }

    pub fn env_remove(&mut self, name: impl AsRef<OsStr>) -> &mut Self {
        self.env.push((name.as_ref().to_owned(), None));
        self
    }

    pub fn env_clear(&mut self) -> &mut Self {
        self.clear_env = true;
        self.env.clear();
        self
    }

    pub fn current_dir(&mut self, directory: impl AsRef<Path>) -> &mut Self {
        self.directory = Some(directory.as_ref().to_owned());
        self
    }

    pub fn stdin_bytes(&mut self, bytes: impl Into<Vec<u8>>) -> &mut Self {
        self.stdin = Some(bytes.into());
        self
    }

    pub fn stdout(&mut self, sink: Sink) -> &mut Self {
        self.stdout = sink;
        self
    }

    pub fn stderr(&mut self, sink: Sink) -> &mut Self {
        self.stderr = sink;
        self
    }

    /// Leaves a descriptor open in the child, and puts its number in the environment variable `name`.
    /// Our own copy is closed when the command is dropped.
    pub fn inherit(&mut self, name: &str, descriptor: impl Into<OwnedFd>) -> &mut Self {
        let descriptor = descriptor.into();
        self.env(name, descriptor.as_raw_fd().to_string());
        self.inherited.push(Arc::new(descriptor));
        self
    }

    /// After this long [`Self::output`] kills the process, and says so in [`Output::timed_out`].
    pub fn timeout(&mut self, timeout: Duration) -> &mut Self {
        self.timeout = Some(timeout);
        self
    }

    /// [`Self::output`] keeps this many bytes from the start of each stream, and drops the rest.
    pub fn output_limit(&mut self, bytes: usize) -> &mut Self {
        self.output_limit = bytes;
        self
    }

    pub fn confine(&mut self, confinement: Confinement) -> &mut Self {
        self.confinement = Some(confinement);
        self
    }

    /// Runs the process to its end. Failure and timing out are reported in the [`Output`].
    pub fn output(&self) -> Result<Output> {
        self.spawn()?.collect(self.timeout, self.output_limit)
    }

    pub fn spawn(&self) -> Result<Child> {
        let mut command = self.standard()?;
        let watch = Arc::new(Watch::default());
        self.detach(&mut command);
        platform::die_with_parent(&mut command);
        if let Some(confinement) = &self.confinement {
            platform::confine(&mut command, confinement, &watch)?;
        }
        let mut process = family::spawn(command)?;
        if let (Some(mut stdin), Some(bytes)) = (process.stdin.take(), self.stdin.clone()) {
            // A process is free to end without reading its input.
            std::thread::spawn(move || stdin.write_all(&bytes).ok());
        }
        Ok(Child::new(process, watch))
    }

    fn standard(&self) -> io::Result<std::process::Command> {
        let mut command = std::process::Command::new(self.located_program());
        command.args(&self.args);
        if self.clear_env {
            command.env_clear();
        }
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        if let Some(directory) = &self.directory {
            command.current_dir(directory);
        }
        command.stdin(if self.stdin.is_some() { Stdio::piped() } else { Stdio::null() });
        command.stdout(self.stdout.open()?).stderr(self.stderr.open()?);
        Ok(command)
    }

    /// A confined process gets one `exec`, so it cannot search the path by trying each entry.
    fn located_program(&self) -> PathBuf {
        let program = PathBuf::from(&self.program);
        if self.confinement.is_none() || program.components().count() > 1 {
            return program;
        }
        let path = std::env::var_os("PATH").unwrap_or_default();
        let mut candidates = std::env::split_paths(&path).map(|directory| directory.join(&program));
        candidates.find(|candidate| candidate.is_file()).unwrap_or(program)
    }

    /// Gives the child its own process group, its descriptors and its limits.
    fn detach(&self, command: &mut std::process::Command) {
        let inherited = self.inherited.clone();
        let file_size = self.confinement.as_ref().map(|confinement| confinement.file_size);
        let prepare = move || {
            // SAFETY: these calls only read their arguments.
            unsafe {
                // A session as well as a group, so that nothing can prompt on the user's terminal.
                check(libc::setsid())?;
                for descriptor in &inherited {
                    check(libc::fcntl(descriptor.as_raw_fd(), libc::F_SETFD, 0))?;
                }
                if let Some(size) = file_size {
                    // This fails only where the limit is lower already.
                    libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: size, rlim_max: size });
                    check(libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }))?;
                }
            }
            Ok(())
        };
        // SAFETY: the closure neither allocates nor locks.
        unsafe { command.pre_exec(prepare) };
    }
}

/// Turns the result of a system call into an error if it is negative.
pub(crate) fn check<T: Default + PartialOrd>(result: T) -> io::Result<T> {
    if result < T::default() { Err(io::Error::last_os_error()) } else { Ok(result) }
}
