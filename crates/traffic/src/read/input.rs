//! A window on a stream of bytes, unpacked and in UTF-8.

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

const CHUNK: usize = 1 << 20;
pub const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub struct Input<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    start: usize,
    /// Once the source has no more, whether it ended well.
    end: Option<io::Result<()>>,
    newline: u8,
    pub is_compressed: bool,
    /// Of the next byte: the line from 1, and the offset from 0.
    pub line: u64,
    pub offset: u64,
}

pub struct Piece<'a> {
    pub line: u64,
    /// `None` if it is longer than was allowed.
    pub bytes: Option<&'a [u8]>,
}

impl<'a> Input<'a> {
    pub fn open(mut source: impl Read + 'a) -> io::Result<Self> {
        let mut magic = Vec::new();
        source.by_ref().take(2).read_to_end(&mut magic)?;
        let is_compressed = magic == [0x1f, 0x8b];
        let source = Cursor::new(magic).chain(source);
        let unpacked: Box<dyn Read> =
            if is_compressed { Box::new(MultiGzDecoder::new(source)) } else { Box::new(source) };
        // Without a byte order mark of UTF-16, bytes pass as they are.
        let source = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(unpacked);
        let mut input = Self {
            source: Box::new(source),
            buffer: Vec::new(),
            start: 0,
            end: None,
            newline: b'\n',
            is_compressed,
            line: 1,
            offset: 0,
        };
        let start = input.peek(CHUNK);
        if !start.contains(&b'\n') && start.contains(&b'\r') {
            input.newline = b'\r';
        }
        Ok(input)
    }

    /// What ended the stream early.
    pub fn failure(&self) -> Option<&io::Error> {
        self.end.as_ref()?.as_ref().err()
    }

    /// The bytes ahead: at least `wanted`, unless the stream ends first.
    pub fn peek(&mut self, wanted: usize) -> &[u8] {
        let held = self.buffer.len() - self.start;
        if held < wanted && self.end.is_none() {
            self.buffer.drain(..std::mem::take(&mut self.start));
            let more = wanted - held + CHUNK;
            self.end = match self.source.by_ref().take(more as u64).read_to_end(&mut self.buffer) {
                Ok(count) if count == more => None,
                outcome => Some(outcome.map(drop)),
            };
        }
        &self.buffer[self.start..]
    }

    pub fn consume(&mut self, count: usize) -> &[u8] {
        let bytes = &self.buffer[self.start..][..count];
        self.start += count;
        self.offset += count as u64;
        self.line += memchr::memchr_iter(self.newline, bytes).count() as u64;
        bytes
    }

    /// The bytes up to where `find_end` says, or else all that are left. It is shown each byte once, a
    /// stretch at a time. Little more than `limit` bytes are ever held.
    pub fn take(
        &mut self,
        limit: usize,
        mut find_end: impl FnMut(&[u8]) -> Option<usize>,
    ) -> Option<Piece<'_>> {
        let (line, mut seen, mut is_too_long) = (self.line, 0, false);
        self.peek(1).first()?;
        let length = loop {
            let fresh = &self.peek(seen + 1)[seen..];
            match find_end(fresh) {
                Some(end) => break seen + end,
                None if fresh.is_empty() => break seen,
                None => seen += fresh.len(),
            }
            if seen > limit {
                is_too_long = true;
                self.consume(std::mem::take(&mut seen));
            }
        };
        Some(Piece { line, bytes: Some(self.consume(length)).filter(|_| !is_too_long && length <= limit) })
    }

    /// With its line break.
    pub fn take_line(&mut self, limit: usize) -> Option<Piece<'_>> {
        let newline = self.newline;
        self.take(limit + b"\r\n".len(), |bytes| memchr::memchr(newline, bytes).map(|at| at + 1))
    }

    /// Passes over the bytes that satisfy `test`, and gives the next one.
    pub fn skip_while(&mut self, test: impl Fn(u8) -> bool) -> Option<u8> {
        self.take(0, |bytes| bytes.iter().position(|byte| !test(*byte)));
        self.peek(1).first().copied()
    }
}

/// Files that were joined end to end have a byte order mark on later lines too.
pub fn trimmed(line: &[u8]) -> &[u8] {
    line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii()
}
