//! A running process.

use std::fs::File;
use std::io::Read;
use std::os::fd::{AsFd, OwnedFd};
use std::process::ExitStatus;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crate::confinement::Watch;
use crate::{Error, Result, family, platform, wait_readable};

const TICK: Duration = Duration::from_millis(20);

/// Dropping it kills the process and all that it started.
pub struct Child {
    pub stdout: Option<File>,
    pub stderr: Option<File>,
    process: std::process::Child,
    status: Option<ExitStatus>,
    watch: Arc<Watch>,
}

#[derive(Clone, Debug)]
pub struct Output {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub timed_out: bool,
    pub out_of_memory: bool,
    /// What confinement denied, such as `write keep.txt`: once each, in order.
    pub attempts: Vec<String>,
}

/// What a process is doing at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub cpu: Duration,
    /// Whether any thread is running, or waits only for a processor or the disk.
    pub busy: bool,
    /// The bytes of private, writable memory that it has mapped, touched or not.
    pub data: u64,
}

impl Child {
    pub(crate) fn new(mut process: std::process::Child, watch: Arc<Watch>) -> Self {
        let stdout = process.stdout.take().map(|pipe| OwnedFd::from(pipe).into());
        let stderr = process.stderr.take().map(|pipe| OwnedFd::from(pipe).into());
        Self { stdout, stderr, process, status: None, watch }
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// The forbidden attempts since this was last asked.
    pub fn take_attempts(&self) -> Vec<String> {
        self.watch.take_attempts()
    }

    /// Whether the process was killed for passing [`crate::Confinement::memory`].
    pub fn out_of_memory(&self) -> bool {
        self.watch.out_of_memory.load(Ordering::SeqCst)
    }

    /// `None` where the platform does not tell.
    pub fn usage(&self) -> Option<Usage> {
        self.status.is_none().then(|| platform::usage(self.id()))?
    }

    /// Whether [`Self::stop`] has been called.
    pub fn is_stopped(&self) -> bool {
        self.status.is_some()
    }

    pub fn has_ended(&self) -> bool {
        if self.status.is_some() {
            return true;
        }
        // SAFETY: all zeros is a valid `siginfo_t`, which the call fills in.
        unsafe {
            let mut info: libc::siginfo_t = std::mem::zeroed();
            let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
            libc::waitid(libc::P_PID, self.id(), &mut info, options) != 0 || info.si_signo != 0
        }
    }

    /// Kills whatever is left of the process and its group, and says how the process ended.
    pub fn stop(&mut self) -> Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        family::dismiss(self.id());
        self.watch.ended.store(true, Ordering::SeqCst);
        let status = *self.status.insert(self.process.wait()?);
        if family::is_closed() { Err(Error::Interrupted) } else { Ok(status) }
    }

    pub(crate) fn collect(mut self, timeout: Option<Duration>, limit: usize) -> Result<Output> {
        let started = Instant::now();
        let mut streams =
            [self.stdout.take(), self.stderr.take()].map(|pipe| Stream { pipe, kept: Vec::new() });
        let mut pause = Duration::from_micros(100);
        let mut timed_out = false;
        while !self.has_ended() && !timed_out {
            if streams.iter().any(|stream| stream.pipe.is_some()) {
                read_ready(&mut streams, TICK, limit)?;
            } else {
                std::thread::sleep(pause);
                pause = TICK.min(pause * 2);
            }
            timed_out = timeout.is_some_and(|timeout| started.elapsed() > timeout) && !self.has_ended();
        }
        let status = self.stop()?;
        while read_ready(&mut streams, Duration::ZERO, limit)? {}
        let [stdout, stderr] = streams.map(|stream| stream.kept);
        let (out_of_memory, attempts) = (self.out_of_memory(), self.take_attempts());
        Ok(Output { status, stdout, stderr, timed_out, out_of_memory, attempts })
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.stop().ok();
    }
}

struct Stream {
    /// `None` once it has ended.
    pipe: Option<File>,
    kept: Vec<u8>,
}

/// Reads once from each stream that has something to say, and tells whether any had.
fn read_ready(streams: &mut [Stream; 2], timeout: Duration, limit: usize) -> Result<bool> {
    let ready =
        wait_readable(streams.each_ref().map(|stream| stream.pipe.as_ref().map(File::as_fd)), timeout)?;
    let mut buffer = [0; 1 << 16];
    for (stream, ready) in streams.iter_mut().zip(ready) {
        let (Some(pipe), true) = (&mut stream.pipe, ready) else { continue };
        match pipe.read(&mut buffer)? {
            0 => stream.pipe = None,
            count => stream.kept.extend_from_slice(&buffer[..count.min(limit - stream.kept.len())]),
        }
    }
    Ok(ready.contains(&true))
}
