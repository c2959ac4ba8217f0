//! A test's source as tokens. It need not compile, or even have its brackets in order.

use std::ops::Range;

use api::{edited, line_at, quoted_length};

pub(crate) struct Text<'a> {
    pub source: &'a str,
    tokens: Vec<Range<usize>>,
    pub comments: Vec<Range<usize>>,
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

fn token_length(rest: &str, first: char) -> Option<usize> {
    let through = |end: &str, from: usize| rest[from..].find(end).map(|at| from + at + end.len());
    match first {
        '"' if rest.starts_with("\"\"\"") => through("\"\"\"", 3),
        '"' | '\'' => quoted_length(rest),
        '/' if rest.starts_with("//") => rest.find('\n'),
        '/' if rest.starts_with("/*") => through("*/", 2),
        '0'..='9' => rest.find(|it| !is_word(it) && it != '.'),
        _ if is_word(first) => rest.find(|it| !is_word(it)),
        _ => Some(first.len_utf8()),
    }
}

impl<'a> Text<'a> {
    pub fn new(source: &'a str) -> Self {
        let (mut text, mut at) = (Self { source, tokens: Vec::new(), comments: Vec::new() }, 0);
        while let Some(first) = source[at..].chars().next() {
            let range = at..token_length(&source[at..], first).map_or(source.len(), |length| at + length);
            at = range.end;
            if first == '/' && range.len() > 1 {
                text.comments.push(range);
            } else if !first.is_whitespace() {
                text.tokens.push(range);
            }
        }
        text
    }

    pub fn indices(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    /// Empty past either end.
    pub fn word(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |range| &self.source[range.clone()])
    }

    pub fn before(&self, index: usize) -> &'a str {
        self.word(index.wrapping_sub(1))
    }

    /// The bytes of some tokens.
    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        let start = self.tokens.get(tokens.start).map_or(self.source.len(), |first| first.start);
        let last = tokens.last().and_then(|last| self.tokens.get(last));
        start..last.map_or(start, |last| last.end)
    }

    pub fn code(&self, tokens: Range<usize>) -> &'a str {
        &self.source[self.bytes(tokens)]
    }

    pub fn line(&self, index: usize) -> usize {
        line_at(self.source, self.bytes(index..index).start)
    }

    /// What the token's line starts with.
    pub fn indent(&self, index: usize) -> &'a str {
        let line = self.source[..self.bytes(index..index).start].rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start().len()]
    }

    /// The bracket that closes the one at `open`; for any other token, itself.
    pub fn close(&self, open: usize) -> usize {
        let mut depth = 0;
        let closes = |index: &usize| {
            depth += i32::from(matches!(self.word(*index), "(" | "[" | "{"));
            depth -= i32::from(matches!(self.word(*index), ")" | "]" | "}"));
            depth <= 0
        };
        (open..self.tokens.len()).find(closes).unwrap_or(self.tokens.len())
    }

    /// The tokens of a range that lie in no brackets of its own, with the opening brackets.
    pub fn outer(&self, tokens: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(tokens.start), |at| Some(self.close(*at) + 1))
            .take_while(move |at| *at < tokens.end)
    }

    /// The inside of the brackets that open here.
    pub fn inside(&self, open: usize) -> Range<usize> {
        open + 1..self.close(open)
    }

    pub fn is_call(&self, name: usize) -> bool {
        self.word(name).starts_with(is_word) && self.word(name + 1) == "("
    }

    pub fn arguments(&self, name: usize) -> Vec<Range<usize>> {
        let inside = self.inside(name + 1);
        let ends = self.outer(inside.clone()).filter(|at| self.word(*at) == ",").chain([inside.end]);
        let mut start = inside.start;
        ends.map(|end| std::mem::replace(&mut start, end + 1)..end).filter(|it| !it.is_empty()).collect()
    }

    /// For each test: its `@`, and its name.
    pub fn tests(&self) -> Vec<(usize, usize)> {
        let is_mark = |at: &usize| {
            let last = (at + 1..).step_by(2).find(|part| self.word(part + 1) != ".");
            self.word(*at) == "@" && last.is_some_and(|last| self.word(last) == "Test")
        };
        let name =
            |mark| (mark..self.tokens.len()).find(|at| self.before(*at) == "void" && self.is_call(*at));
        self.indices().filter(is_mark).filter_map(|mark| Some((mark, name(mark)?))).collect()
    }

    pub fn test_names(&self) -> Vec<String> {
        self.tests().into_iter().map(|(_, name)| self.word(name).to_owned()).collect()
    }

    /// The brace that opens the first test's body.
    pub fn body(&self) -> Option<usize> {
        self.outer(self.tests().first()?.1..self.tokens.len()).find(|at| self.word(*at) == "{")
    }

    pub fn renamed(&self, new: &str) -> String {
        let names =
            self.tests().into_iter().take(1).map(|(_, name)| (self.bytes(name..name + 1), new.to_owned()));
        edited(self.source, names.collect())
    }

    /// For a `try`: the brace of its block, and that of each `catch`.
    pub fn attempt(&self, keyword: usize) -> Option<(usize, Vec<usize>)> {
        let block = self.outer(keyword..self.tokens.len()).find(|at| self.word(*at) == "{")?;
        let next = |brace: &usize| {
            let keyword = self.close(*brace) + 1;
            (self.word(keyword) == "catch").then(|| self.close(keyword + 1) + 1)
        };
        Some((block, std::iter::successors(next(&block), next).collect()))
    }
}
