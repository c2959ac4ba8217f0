//! One recorder's connection. It is read as fast as it is written, so that a slow disk never reaches the program.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::sync::atomic::Ordering;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use super::{Shared, TICK};
use crate::RECORD_LIMIT;

/// The bytes that may wait to be masked.
const QUEUE_LIMIT: usize = 128 << 20;
/// How long a stranger may hold a connection without the secret.
const HELLO_TIME: Duration = Duration::from_secs(10);
/// After the collector has closed: how long a silent connection is kept, and how long any.
const GRACE: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(5));

/// Ends at its deadline, or once the collector has closed and the grace has passed.
struct Patient<'a> {
    stream: &'a TcpStream,
    shared: &'a Shared,
    deadline: Option<Instant>,
}

impl Read for Patient<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let closed_for = |time| self.shared.closed.get().is_some_and(|closed| closed.elapsed() > time);
        while !closed_for(GRACE.1) && self.deadline.is_none_or(|deadline| Instant::now() < deadline) {
            match self.stream.read(buffer) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                    if closed_for(GRACE.0) {
                        break;
                    }
                }
                outcome => return outcome.or(Ok(0)),
            }
        }
        Ok(0)
    }
}

pub(super) fn serve(mut stream: &TcpStream, shared: &Shared, lines: &Sender<Vec<u8>>) {
    if stream.set_nonblocking(false).and_then(|()| stream.set_read_timeout(Some(10 * TICK))).is_err() {
        return;
    }
    let deadline = Some(Instant::now() + HELLO_TIME);
    let mut reader = BufReader::with_capacity(1 << 16, Patient { stream, shared, deadline });
    let hello = line(&mut reader, shared.hello.len() + 2);
    if !is_same_secret(hello.trim_ascii(), shared.hello.as_bytes())
        || stream.write_all(format!("{}\n", shared.welcome).as_bytes()).is_err()
    {
        return;
    }
    shared.programs.fetch_add(1, Ordering::Relaxed);
    reader.get_mut().deadline = None;
    loop {
        let line = line(&mut reader, RECORD_LIMIT);
        if line.is_empty() {
            return;
        } else if line.len() == RECORD_LIMIT && !line.ends_with(b"\n") {
            shared.unreadable.fetch_add(1, Ordering::Relaxed);
            let _ = reader.skip_until(b'\n');
        } else if let Some(count) = dropped_count(&line) {
            shared.dropped.fetch_add(count.into(), Ordering::Relaxed);
        } else if shared.queued_bytes.load(Ordering::Relaxed) > QUEUE_LIMIT {
            shared.dropped.fetch_add(1, Ordering::Relaxed);
        } else if !line.trim_ascii().is_empty() {
            shared.queued_bytes.fetch_add(line.len(), Ordering::Relaxed);
            let _ = lines.send(line);
        }
    }
}

fn line(reader: &mut impl BufRead, limit: usize) -> Vec<u8> {
    let mut line = Vec::new();
    // The reader turns every failure into an end.
    let _ = reader.take(limit as u64).read_until(b'\n', &mut line);
    line
}

/// Takes the same time wherever they differ.
fn is_same_secret(given: &[u8], secret: &[u8]) -> bool {
    given.len() == secret.len() && given.iter().zip(secret).fold(0, |all, (a, b)| all | (a ^ b)) == 0
}

fn dropped_count(line: &[u8]) -> Option<u32> {
    let digits = line.trim_ascii().strip_prefix(br#"{"dropped":"#)?.strip_suffix(b"}")?;
    str::from_utf8(digits).ok()?.parse().ok()
}
