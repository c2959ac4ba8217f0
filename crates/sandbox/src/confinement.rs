//! What a confined process may do, and the record of what else it tried.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};

/// A process that tries forbidden things in a loop must not fill our memory with them.
const MOST_ATTEMPTS: usize = 64;

/// A confined process may read anything. It may not use the network, start or signal another
/// process, or change a file outside `writable`.
#[derive(Clone)]
pub struct Confinement {
    /// Directories whose contents may be changed. They must exist.
    pub writable: Vec<PathBuf>,
    /// The resident bytes at which the process is killed.
    pub memory: u64,
    /// The size of the largest file that it may write.
    pub file_size: u64,
    /// Where [`crate::private_network_support`] holds, lets the process talk to itself over a loopback
    /// device of its own. Doing so is still reported as an attempt.
    pub private_network: bool,
    /// When false only the limits apply, and nothing is forbidden.
    pub enforced: bool,
    pub on_attempt: Option<OnAttempt>,
}

/// Told of each forbidden attempt, while the thread that made it is still held.
pub type OnAttempt = Arc<dyn Fn(&str) + Send + Sync>;

impl Confinement {
    pub fn new(writable: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self {
            writable: writable.into_iter().map(Into::into).collect(),
            memory: 1 << 30,
            file_size: 64 << 20,
            private_network: false,
            enforced: true,
            on_attempt: None,
        }
    }
}

/// Shared between a child's handle and its supervisor.
#[derive(Default)]
pub(crate) struct Watch {
    attempts: Mutex<Vec<String>>,
    pub out_of_memory: AtomicBool,
    pub ended: AtomicBool,
}

impl Watch {
    pub fn record(&self, attempt: String) {
        let mut attempts = self.attempts.lock().unwrap_or_else(PoisonError::into_inner);
        if attempts.len() < MOST_ATTEMPTS && !attempts.contains(&attempt) {
            attempts.push(attempt);
        }
    }

    pub fn take_attempts(&self) -> Vec<String> {
        std::mem::take(&mut self.attempts.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
