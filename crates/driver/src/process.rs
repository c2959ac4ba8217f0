//! One process of a harness, and the memory and pipes through which it is driven.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::os::unix::process::ExitStatusExt;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use api::End;
use sandbox::{Child, SharedMemory, Sink, Usage};

use crate::{Host, Limits};

// The layout of the shared memory, as the runners in instrumentation/ have it.
const TRACE_AT: usize = 64;
/// Where the trace keeps its steps: after five counts and the overflowed edges.
const STEPS_AT: usize = TRACE_AT + 4 * (5 + 8192);
const REQUEST_AT: usize = 1 << 20;
const REPLY_AT: usize = 5 << 20;
const MEMORY: usize = 21 << 20;
pub(crate) const LARGEST_REQUEST: usize = REPLY_AT - REQUEST_AT;

/// The words of the header, and two of the trace.
#[derive(Clone, Copy)]
enum Word {
    RequestBytes,
    Finished,
    ReplyBytes,
    Crowded,
    Spent,
    StepBytes = TRACE_AT as isize / 4 + 1,
    OverflowCount = TRACE_AT as isize / 4 + 3,
}

const TICK: Duration = Duration::from_millis(5);
const START_LIMIT: Duration = Duration::from_secs(30);
const LOG_LIMIT: u64 = 1 << 20;
const LOG_TAIL: u64 = 64 << 10;

pub(crate) struct Process {
    child: Child,
    limits: Limits,
    /// The resident bytes at which it is killed.
    resident_limit: u64,
    memory: Arc<SharedMemory>,
    requests: PipeWriter,
    replies: PipeReader,
    /// Its standard error.
    log: Arc<File>,
    /// The first forbidden attempt of each case of the request that made one.
    attempts: Arc<Mutex<Vec<(usize, String)>>>,
}

pub(crate) struct Exchange {
    /// The replies to the first `finished` cases.
    pub replies: Vec<u8>,
    pub finished: usize,
    pub attempts: Vec<(usize, String)>,
    /// The cases that were seen to take more than a moment, each with its processor time.
    pub slow: Vec<(usize, Duration)>,
    /// Of the process, during the next case.
    pub death: Option<Death>,
    /// Whether the process can take another request.
    pub reusable: bool,
}

pub(crate) struct Death {
    pub end: End,
    /// As a reply would have held it.
    pub trace: Vec<u8>,
    /// Whether a thread that an earlier case left behind may be to blame.
    pub crowded: bool,
}

/// The case in progress, since it was first seen.
struct Sighting {
    case: usize,
    at: Instant,
    first: Option<Usage>,
    last_busy: Instant,
}

impl Process {
    /// The inner error says how the process ended before it was ready.
    pub fn start(host: &impl Host, log: Arc<File>) -> sandbox::Result<Result<Self, End>> {
        let memory = Arc::new(SharedMemory::new(MEMORY)?);
        let attempts = Arc::new(Mutex::new(Vec::new()));
        let ((their_requests, requests), (replies, their_replies)) = (io::pipe()?, io::pipe()?);
        let (mut command, mut confinement) = host.command();
        let (limits, resident_limit) = (host.limits(), confinement.memory);
        confinement.on_attempt = Some(Arc::new({
            let (memory, attempts) = (Arc::clone(&memory), Arc::clone(&attempts));
            move |attempt| {
                let case = read(&memory, Word::Finished);
                let mut attempts = attempts.lock().unwrap_or_else(PoisonError::into_inner);
                if attempts.last().is_none_or(|(last, _)| *last != case) && !(limits.is_harmless)(attempt) {
                    attempts.push((case, attempt.to_owned()));
                }
            }
        }));
        command.confine(confinement).inherit("PATHSMITH_MEMORY", memory.descriptor()?);
        command.inherit("PATHSMITH_REQUESTS", their_requests).inherit("PATHSMITH_REPLIES", their_replies);
        log.set_len(0)?;
        command.stdout(Sink::Discarded).stderr(Sink::File(Arc::clone(&log)));
        let child = command.spawn()?;
        // Its copies of the pipes would hide the death of the process.
        drop(command);

        let mut process = Self { child, limits, resident_limit, memory, requests, replies, log, attempts };
        let started = Instant::now();
        while started.elapsed() < START_LIMIT {
            match process.listen()? {
                Some(true) => return Ok(Ok(process)),
                Some(false) => return Ok(Err(process.inquest(host)?)),
                None => {}
            }
        }
        Ok(Err(End::Hung))
    }

    /// Sends a request, and watches it through. `allowance` gives each case's processor time.
    pub fn exchange(
        &mut self,
        host: &impl Host,
        request: &[u8],
        allowance: impl Fn(usize) -> Duration,
    ) -> sandbox::Result<Exchange> {
        self.memory.write(REQUEST_AT, request);
        for (word, value) in [(Word::RequestBytes, request.len()), (Word::Finished, 0), (Word::ReplyBytes, 0)]
        {
            self.memory.word(word as usize).store(value as u32, Ordering::SeqCst);
        }
        self.take_attempts();
        // If the process has died, listening tells.
        self.requests.write_all(&[0]).ok();
        let mut slow = Vec::new();
        let mut sighting = None;
        let end = loop {
            match self.listen()? {
                Some(true) => break None,
                Some(false) => break Some(self.inquest(host)?),
                None => {}
            }
            if let Some((case, end)) = self.inspect(&mut sighting, &mut slow, &allowance) {
                self.child.stop()?;
                // The case may have finished at the last moment, and the next is innocent.
                break (read(&self.memory, Word::Finished) == case).then_some(end);
            }
        };
        let crowded = read(&self.memory, Word::Crowded) != 0;
        let death = end.map(|end| Death { end, trace: self.last_trace(), crowded });
        Ok(Exchange {
            replies: self.memory.read(REPLY_AT, read(&self.memory, Word::ReplyBytes)),
            finished: read(&self.memory, Word::Finished),
            attempts: self.take_attempts(),
            slow,
            death,
            reusable: !self.child.is_stopped() && read(&self.memory, Word::Spent) == 0,
        })
    }

    /// Waits a tick for the process to ring (`true`) or to die (`false`).
    fn listen(&mut self) -> io::Result<Option<bool>> {
        if sandbox::wait_readable([Some(self.replies.as_fd())], TICK)? == [true] {
            return Ok(Some(self.replies.read(&mut [0])? == 1));
        }
        // The code under test may write there too, and a full log would have no room for a crash.
        if self.log.metadata()?.len() > LOG_LIMIT {
            self.log.set_len(0)?;
        }
        Ok(None)
    }

    /// Says which case has passed a limit, if one has.
    fn inspect(
        &self,
        sighting: &mut Option<Sighting>,
        slow: &mut Vec<(usize, Duration)>,
        allowance: impl Fn(usize) -> Duration,
    ) -> Option<(usize, End)> {
        let (case, now) = (read(&self.memory, Word::Finished), Instant::now());
        let usage = self.child.usage();
        let Some(seen) = sighting.as_mut().filter(|seen| seen.case == case) else {
            *sighting = Some(Sighting { case, at: now, first: usage, last_busy: now });
            return None;
        };
        let Some((first, usage)) = seen.first.zip(usage) else {
            return (now - seen.at > self.limits.wall).then_some((case, End::Hung));
        };
        if usage.busy {
            seen.last_busy = now;
        }
        let cpu = usage.cpu.saturating_sub(first.cpu);
        slow.pop_if(|(last, _)| *last == case);
        slow.push((case, cpu));
        let is_stuck = cpu > allowance(case)
            || now - seen.last_busy > self.limits.stall
            || now - seen.at > self.limits.wall;
        let mapped = usage.data.saturating_sub(first.data);
        if mapped > self.limits.growth || is_stuck && usage.data > self.limits.growth + self.resident_limit {
            return Some((case, End::OutOfMemory));
        }
        is_stuck.then_some((case, End::Hung))
    }

    /// Finds out why the process has closed its pipe.
    fn inquest(&mut self, host: &impl Host) -> sandbox::Result<End> {
        let status = self.child.stop()?;
        Ok(match (status.code(), status.signal()) {
            _ if self.child.out_of_memory() => End::OutOfMemory,
            (Some(code), _) => host.explain_exit(code, &tail(&self.log)?),
            (None, signal) => End::Crashed(format!("killed by signal {}", signal.unwrap_or_default())),
        })
    }

    fn last_trace(&self) -> Vec<u8> {
        let head = self.memory.read(TRACE_AT, 4 * (5 + read(&self.memory, Word::OverflowCount)));
        [head, self.memory.read(STEPS_AT, read(&self.memory, Word::StepBytes))].concat()
    }

    pub fn take_attempts(&self) -> Vec<(usize, String)> {
        std::mem::take(&mut self.attempts.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

pub(crate) fn tail(log: &File) -> io::Result<String> {
    let length = log.metadata()?.len();
    let mut tail = vec![0; length.min(LOG_TAIL) as usize];
    log.read_exact_at(&mut tail, length.saturating_sub(LOG_TAIL))?;
    Ok(String::from_utf8_lossy(&tail).into_owned())
}

fn read(memory: &SharedMemory, word: Word) -> usize {
    memory.word(word as usize).load(Ordering::SeqCst) as usize
}
