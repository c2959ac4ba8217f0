//! Colour, and the safe display of text that comes from a user's project.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Colour,
}

impl Style {
    pub fn heading(self, text: &str) -> String {
        self.paint("1", text)
    }

    pub fn good(self, text: &str) -> String {
        self.paint("32", text)
    }

    pub fn bad(self, text: &str) -> String {
        self.paint("1;31", text)
    }

    pub fn caution(self, text: &str) -> String {
        self.paint("33", text)
    }

    pub fn faint(self, text: &str) -> String {
        self.paint("2", text)
    }

    fn paint(self, code: &str, text: &str) -> String {
        match self {
            Self::Plain => text.to_owned(),
            Self::Colour => format!("\x1b[{code}m{text}\x1b[0m"),
        }
    }
}

/// Escapes whatever could move a terminal's cursor, change its state or reorder its text, line breaks included.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' => shown.push(' '),
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => shown.extend(c.escape_default()),
            _ if c.is_control() => shown.extend(c.escape_default()),
            _ => shown.push(c),
        }
    }
    shown
}

/// The first line, printable, and cut to `width` characters.
pub(crate) fn brief(text: &str, width: usize) -> String {
    let text = text.trim();
    let first: String = text.lines().next().unwrap_or_default().chars().take(width).collect();
    printable(&first) + if first.len() < text.len() { "…" } else { "" }
}

/// A call on one line. If it is long, the middle goes, since its arguments come last.
pub(crate) fn call(text: &str) -> String {
    const KEPT: usize = 200;
    let characters: Vec<char> = text.chars().collect();
    match characters.len().checked_sub(KEPT).filter(|tail| *tail > KEPT) {
        Some(tail) => printable(&String::from_iter(
            [&characters[..KEPT], &[' ', '…', ' '], &characters[tail..]].concat(),
        )),
        None => printable(text),
    }
}

pub fn count(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}
