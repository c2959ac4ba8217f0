//! Signals that wait to be asked for, instead of ending the process.

use std::sync::atomic::{AtomicU64, Ordering};

use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, c_int};

/// One bit for each signal.
static PENDING: AtomicU64 = AtomicU64::new(0);

/// Dropping it brings the earlier handlers back.
pub struct Signals {
    replaced: Vec<(c_int, libc::sigaction)>,
}

impl Signals {
    /// Leaves alone a signal that is ignored, as under `nohup`.
    pub fn catch() -> Self {
        extern "C" fn note(signal: c_int) {
            PENDING.fetch_or(1 << signal, Ordering::SeqCst);
        }
        // SAFETY: all zeros is a valid `sigaction`, and the handler touches only an atomic.
        let replace = |signal| unsafe {
            let (mut ours, mut earlier): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
            ours.sa_sigaction = note as extern "C" fn(c_int) as libc::sighandler_t;
            ours.sa_flags = libc::SA_RESTART;
            libc::sigaction(signal, std::ptr::null(), &mut earlier);
            let is_replaced = earlier.sa_sigaction != libc::SIG_IGN
                && libc::sigaction(signal, &ours, std::ptr::null_mut()) == 0;
            is_replaced.then_some((signal, earlier))
        };
        let signals = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];
        Self { replaced: signals.into_iter().filter_map(replace).collect() }
    }

    /// Those that have arrived since this was last asked.
    pub fn take(&self) -> Vec<c_int> {
        let pending = PENDING.swap(0, Ordering::SeqCst);
        self.replaced.iter().map(|(signal, _)| *signal).filter(|signal| pending >> signal & 1 == 1).collect()
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        for (signal, earlier) in &self.replaced {
            // SAFETY: the action is one that the system gave.
            unsafe { libc::sigaction(*signal, earlier, std::ptr::null_mut()) };
        }
    }
}
