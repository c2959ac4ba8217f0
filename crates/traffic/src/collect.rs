//! Receives records from recorders, on loopback. `docs/recording.md` describes the protocol.
//!
//! What it gives out is not masked, and it keeps nothing on a disk.

mod connection;
mod settings;

use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use serde::Deserialize;

pub use self::settings::Settings;
use crate::wire::{Record, VERSION};

const PROTOCOL_VERSION: u32 = 1;
/// How often a waiting thread looks whether the collector has closed.
const TICK: Duration = Duration::from_millis(10);
/// Past this many at once, a connection is refused.
const CONNECTION_LIMIT: usize = 512;

pub struct Collector {
    port: u16,
    settings: Settings,
    shared: Arc<Shared>,
    lines: Receiver<Vec<u8>>,
}

struct Shared {
    hello: String,
    welcome: String,
    closed: OnceLock<Instant>,
    queued_bytes: AtomicUsize,
    open_connections: AtomicUsize,
    programs: AtomicU64,
    dropped: AtomicU64,
    unreadable: AtomicU64,
}

#[derive(Debug, PartialEq)]
pub enum Arrival {
    /// With the bytes that it took.
    Record(Box<Record>, usize),
    Warning(String),
    /// Nothing of note came.
    Pause,
    /// The collector is closed, and has given out all that it got.
    End,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The recorders that connected.
    pub programs: u64,
    /// The records that found a queue full, here or in a recorder.
    pub dropped: u64,
    /// The lines that were broken, cut short or too long.
    pub unreadable: u64,
}

#[derive(Deserialize)]
struct Notice {
    warning: String,
}

impl Collector {
    pub fn start(settings: Settings) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let port = listener.local_addr()?.port();
        let (closed, queued_bytes, open_connections, programs, dropped, unreadable) = Default::default();
        let (hello, welcome) = (secret()?, secret()?);
        let shared = Arc::new(Shared {
            hello,
            welcome,
            closed,
            queued_bytes,
            open_connections,
            programs,
            dropped,
            unreadable,
        });
        let (sender, lines) = mpsc::channel();
        let theirs = Arc::clone(&shared);
        std::thread::Builder::new().spawn(move || accept(&listener, &theirs, &sender))?;
        Ok(Self { port, settings, shared, lines })
    }

    /// The text of the address file. Whoever can read it can send records, or pose as the collector.
    pub fn address(&self) -> String {
        let (Self { port, settings, .. }, Shared { hello, welcome, .. }) = (self, &*self.shared);
        format!("version={PROTOCOL_VERSION}\nport={port}\nhello={hello}\nwelcome={welcome}\n{settings}")
    }

    /// Waits only briefly, so that the caller can see to other things.
    pub fn next(&self) -> Arrival {
        match self.lines.recv_timeout(TICK) {
            Ok(line) => {
                self.shared.queued_bytes.fetch_sub(line.len(), Ordering::Relaxed);
                self.decode(&line)
            }
            Err(RecvTimeoutError::Timeout) => Arrival::Pause,
            Err(RecvTimeoutError::Disconnected) => Arrival::End,
        }
    }

    /// What has been sent already still arrives, and programs that are still running get a moment to end.
    pub fn close(&self) {
        self.shared.closed.get_or_init(Instant::now);
    }

    pub fn tally(&self) -> Tally {
        let Shared { programs, dropped, unreadable, .. } = &*self.shared;
        let [programs, dropped, unreadable] =
            [programs, dropped, unreadable].map(|count| count.load(Ordering::Relaxed));
        Tally { programs, dropped, unreadable }
    }

    /// Why a line is broken is never told, since the parser's message may quote a value.
    fn decode(&self, line: &[u8]) -> Arrival {
        match serde_json::from_slice::<Record>(line) {
            Ok(record) if record.version == VERSION => {
                if !self.settings.selects(&record.package, &record.function) {
                    return Arrival::Pause;
                }
                // Only the masker may say that a record is masked.
                return Arrival::Record(Box::new(Record { masked: None, ..record }), line.len());
            }
            _ => {}
        }
        if let Ok(Notice { warning }) = serde_json::from_slice(line) {
            return Arrival::Warning(warning);
        }
        self.shared.unreadable.fetch_add(1, Ordering::Relaxed);
        Arrival::Pause
    }
}

impl Drop for Collector {
    fn drop(&mut self) {
        self.close();
    }
}

fn accept(listener: &TcpListener, shared: &Arc<Shared>, lines: &Sender<Vec<u8>>) {
    loop {
        let is_closed = shared.closed.get().is_some();
        match listener.accept() {
            Ok(_) if shared.open_connections.load(Ordering::Relaxed) >= CONNECTION_LIMIT => {}
            Ok((stream, _)) => {
                let (theirs, lines) = (Arc::clone(shared), lines.clone());
                shared.open_connections.fetch_add(1, Ordering::Relaxed);
                let serve = move || {
                    connection::serve(&stream, &theirs, &lines);
                    theirs.open_connections.fetch_sub(1, Ordering::Relaxed);
                };
                if std::thread::Builder::new().spawn(serve).is_err() {
                    shared.open_connections.fetch_sub(1, Ordering::Relaxed);
                }
            }
            Err(_) => std::thread::sleep(TICK),
        }
        if is_closed {
            return;
        }
    }
}

fn secret() -> io::Result<String> {
    let mut bytes = [0; 16];
    std::fs::File::open("/dev/urandom")?.read_exact(&mut bytes)?;
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes)))
}
