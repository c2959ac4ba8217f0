//! Progress on standard error: a bar on a terminal, and plain lines elsewhere.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use report::printable;

use crate::terminal;

/// How often a log gets a line about coverage, at most.
const LOG_INTERVAL: Duration = Duration::from_secs(5);

pub struct Meter {
    bar: ProgressBar,
    started: Instant,
    last_logged: Mutex<Instant>,
}

impl Meter {
    pub fn start() -> Self {
        let bar = ProgressBar::no_length().with_style(template("{spinner} {elapsed:>3} {wide_msg}"));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        Self { bar, started: Instant::now(), last_logged: Mutex::new(Instant::now()) }
    }

    fn log(&self, text: &str) {
        terminal::note(&format!("[{:5.1}s] {text}", self.started.elapsed().as_secs_f64()));
    }
}

impl api::Progress for Meter {
    fn stage(&self, description: &str) {
        if self.bar.is_hidden() {
            self.log(&printable(description));
        } else {
            self.bar.set_message(printable(description));
        }
    }

    fn covered(&self, covered: usize, total: usize) {
        if self.bar.is_hidden() {
            let mut last = self.last_logged.lock().unwrap_or_else(PoisonError::into_inner);
            if last.elapsed() >= LOG_INTERVAL {
                *last = Instant::now();
                self.log(&format!("{covered} of {total} branches covered"));
            }
            return;
        }
        if self.bar.length().is_none() {
            self.bar
                .set_style(template("{spinner} {elapsed:>3} [{bar:24}] {pos}/{len} branches  {wide_msg}"));
        }
        self.bar.set_length(total as u64);
        self.bar.set_position(covered as u64);
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn template(layout: &str) -> ProgressStyle {
    ProgressStyle::with_template(layout).expect("the layout is valid").progress_chars("=> ")
}
