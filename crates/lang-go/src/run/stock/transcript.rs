//! Reads what a test program prints under `-test.v=test2json`.

use std::collections::BTreeMap;

use super::{Outcome, TestRun};

/// Starts each line that the testing package itself prints, even in the middle of a test's own line.
const FRAME: u8 = 0x16;
const MOST_OUTPUT: usize = 2048;

#[derive(Default)]
struct Reader {
    run: TestRun,
    /// The output so far of the tests that have started and not ended.
    running: BTreeMap<String, String>,
    current: String,
}

/// Each attempt comes with the length that the output had when it was made.
pub(super) fn read(output: &[u8], attempts: &[(usize, String)]) -> TestRun {
    let mut reader = Reader::default();
    let mut attempts = attempts.iter().peekable();
    let mut end = 0;
    for (index, frame) in output.split(|byte| *byte == FRAME).enumerate() {
        end += frame.len() + usize::from(index > 0);
        let text = String::from_utf8_lossy(&frame[..frame.len().min(2 * MOST_OUTPUT)]);
        let (line, rest) = text.split_once('\n').unwrap_or((&text, ""));
        let printed = if index > 0 && reader.announce(line.trim()) { rest } else { &text };
        if let Some(kept) = reader.running.get_mut(&reader.current) {
            kept.extend(printable(printed).take(MOST_OUTPUT.saturating_sub(kept.len())));
        }
        while let Some((_, attempt)) = attempts.next_if(|(at, _)| *at <= end) {
            reader.blame(attempt);
        }
    }
    while let Some(name) = reader.running.keys().next().cloned() {
        reader.finish(&name, Outcome::Unfinished);
    }
    let tail = String::from_utf8_lossy(&output[output.len().saturating_sub(MOST_OUTPUT)..]);
    TestRun { tail: printable(&tail).collect(), ..reader.run }
}

impl Reader {
    /// Whether the line is one of the testing package's.
    fn announce(&mut self, line: &str) -> bool {
        let mut words = line.split_whitespace();
        let (rule, event, name) = (words.next(), words.next(), words.next().unwrap_or_default());
        match (rule.unwrap_or_default(), event.unwrap_or_default()) {
            ("===", "RUN") => {
                self.run.tests.entry(name.to_owned()).or_default();
                self.running.insert(name.to_owned(), String::new());
                self.current = name.to_owned();
            }
            ("===", "NAME") => self.current = name.to_owned(),
            ("===", event @ ("PAUSE" | "CONT")) => {
                self.run.tests.entry(name.to_owned()).or_default().paused = event == "PAUSE";
                self.current = name.to_owned();
            }
            ("---", "PASS:") => self.finish(name, Outcome::Passed),
            ("---", "SKIP:") => self.finish(name, Outcome::Skipped),
            ("---", "FAIL:") => self.finish(name, Outcome::Failed),
            _ => return false,
        }
        true
    }

    fn finish(&mut self, name: &str, outcome: Outcome) {
        let Some(output) = self.running.remove(name) else { return };
        let result = self.run.tests.entry(name.to_owned()).or_default();
        if outcome > result.outcome || result.outcome == Outcome::Passed {
            (result.outcome, result.output) = (outcome, output);
        }
        self.current = name.rsplit_once('/').map_or("", |(parent, _)| parent).to_owned();
    }

    fn blame(&mut self, attempt: &String) {
        let attempts = match self.run.tests.get_mut(&self.current) {
            Some(test) => &mut test.attempts,
            None => &mut self.run.attempts,
        };
        if !attempts.contains(attempt) {
            attempts.push(attempt.clone());
        }
    }
}

fn printable(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|character| !character.is_control() || matches!(character, '\n' | '\t'))
}
