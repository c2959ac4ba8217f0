//! Misses and false alarms on the model-labelled sets. `--nocapture` lists them.

use std::ops::Range;

use crate::masker;

#[derive(Debug, Default, PartialEq)]
struct Score {
    marked: usize,
    missed: usize,
    lines: usize,
    /// Lines on which something that is not marked was changed.
    false_alarms: usize,
}

fn unmark(line: &str) -> (String, Vec<Range<usize>>) {
    let (mut text, mut marked) = (String::new(), Vec::new());
    for (at, part) in line.split(['«', '»']).enumerate() {
        marked.extend((at % 2 == 1).then(|| text.len()..text.len() + part.len()));
        text += part;
    }
    (text, marked)
}

/// A value is missed if it stays, or if a word of a name in it does.
fn is_missed(original: &str, new: &str) -> bool {
    let is_name = original.chars().all(|letter| letter.is_alphabetic() || letter == ' ');
    original == new || is_name && original.split(' ').zip(new.split(' ')).any(|(a, b)| a == b && a.len() > 3)
}

fn score(set: &str) -> Score {
    let mut score = Score::default();
    for line in set.lines().filter(|line| !line.starts_with('#')) {
        let (text, marked) = unmark(line);
        // Each line stands alone, so nothing that another taught can help.
        let new = masker().mask_text(&text);
        let missed = marked.iter().filter(|it| is_missed(&text[(*it).clone()], &new[(*it).clone()])).count();
        let mut changed = (0..text.len()).filter(|at| text.as_bytes()[*at] != new.as_bytes()[*at]);
        let is_false_alarm = changed.any(|at| !marked.iter().any(|range| range.contains(&at)));
        let verdict = if missed > 0 {
            "missed"
        } else if is_false_alarm {
            "false alarm"
        } else {
            ""
        };
        if !verdict.is_empty() {
            println!("{verdict}: {line}\n    {new}");
        }
        score.marked += marked.len();
        score.missed += missed;
        score.lines += 1;
        score.false_alarms += usize::from(is_false_alarm);
    }
    score
}

// docs/masking.md quotes these figures.

#[test]
fn the_development_set() {
    let expected = Score { marked: 208, missed: 16, lines: 236, false_alarms: 2 };
    assert_eq!(score(include_str!("labelled/development.txt")), expected);
}

#[test]
fn the_held_out_set() {
    let expected = Score { marked: 84, missed: 19, lines: 102, false_alarms: 9 };
    assert_eq!(score(include_str!("labelled/held_out.txt")), expected);
}
