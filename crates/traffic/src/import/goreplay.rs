//! GoReplay's files: raw HTTP messages, each after a heading and before a line of three monkeys.

use std::collections::VecDeque;
use std::io::Read;

use api::Result;
use flate2::read::{MultiGzDecoder, ZlibDecoder};
use httparse::Status;

use super::{BODY_LIMIT, ENTRY_LIMIT, Exchange};
use crate::read::input::{Input, trimmed};
use crate::read::{Parsed, Reader, too_large};

const SEPARATOR: &str = "\u{1f435}\u{1f648}\u{1f649}";
const REQUEST: u8 = b'1';
const RESPONSE: u8 = b'2';
const MOST_HEADERS: usize = 256;
/// How many requests wait for their responses, which a file need not have.
const MOST_WAITING: usize = 200;

/// The kind and the id in a line such as `1 8e0912f 1741948200000000000 0`, and what follows the line.
pub fn heading(payload: &[u8]) -> Option<(u8, &[u8], &[u8])> {
    let (line, rest) = payload.split_at(memchr::memchr(b'\n', payload)?);
    let mut words = line.trim_ascii().split(|byte| *byte == b' ');
    match (words.next()?, words.next()?, words.next()?) {
        (&[kind @ b'1'..=b'3'], id, time) if !time.is_empty() && time.iter().all(u8::is_ascii_digit) => {
            Some((kind, id, &rest[1..]))
        }
        _ => None,
    }
}

pub fn read(reader: &mut Reader, input: &mut Input) -> Result<()> {
    let mut waiting: VecDeque<(Vec<u8>, Exchange)> = VecDeque::new();
    while input.skip_while(|byte| byte.is_ascii_whitespace()).is_some() {
        let (line, payload) = (input.line, next_payload(input));
        let outcome = payload.and_then(|payload| {
            let (kind, id, message) =
                heading(&payload).ok_or("the record has no heading of kind, id and time")?;
            if kind == REQUEST {
                waiting.push_back((id.to_owned(), request(message)?));
            } else if let Some((_, exchange)) = waiting.iter_mut().rfind(|it| kind == RESPONSE && it.0 == id)
            {
                exchange.status = status(message);
            }
            Ok(())
        });
        outcome.or_else(|problem| reader.skip_line(line, problem))?;
        while waiting.len() > MOST_WAITING || waiting.front().is_some_and(|it| it.1.status.is_some()) {
            waiting.pop_front().map_or(Ok(()), |(_, exchange)| exchange.deliver(reader))?;
        }
    }
    waiting.into_iter().try_for_each(|(_, exchange)| exchange.deliver(reader))
}

fn next_payload(input: &mut Input) -> Parsed<Vec<u8>> {
    let mut payload = Ok(Vec::new());
    while let Some(piece) = input.take_line(ENTRY_LIMIT) {
        match (piece.bytes, &mut payload) {
            (Some(line), _) if trimmed(line) == SEPARATOR.as_bytes() => break,
            (Some(line), Ok(bytes)) if bytes.len() < ENTRY_LIMIT => bytes.extend(line),
            _ => payload = Err(too_large(ENTRY_LIMIT)),
        }
    }
    payload
}

fn status(message: &[u8]) -> Option<u16> {
    let code = message.strip_prefix(b"HTTP/")?.split(u8::is_ascii_whitespace).nth(1)?;
    str::from_utf8(code).ok()?.parse().ok().filter(|code| *code >= 200)
}

fn request(message: &[u8]) -> Parsed<Exchange> {
    const CUT_SHORT: &str = "the request is cut short";
    let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
    let mut head = httparse::Request::new(&mut headers);
    let Status::Complete(length) =
        head.parse(message).map_err(|error| format!("the request has an {error}"))?
    else {
        return Err(CUT_SHORT.to_owned());
    };
    let text = |header: &httparse::Header| String::from_utf8_lossy(header.value).into_owned();
    let header = |name: &str| {
        let found = head.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        found.map(text).unwrap_or_default().to_lowercase()
    };
    let rest = &message[length..];
    let body = match (header("content-length").parse(), header("content-encoding").is_empty()) {
        _ if header("transfer-encoding").contains("chunked") => unchunked(rest).ok_or(CUT_SHORT)?,
        (Ok(length), _) if rest.len() < length => return Err(CUT_SHORT.to_owned()),
        // An editor that changes line breaks does not mend the length.
        (_, true) => rest.trim_ascii_end().to_vec(),
        (length, false) => rest[..length.unwrap_or(rest.len())].to_vec(),
    };
    let body = match &*header("content-encoding") {
        "gzip" => unpacked(MultiGzDecoder::new(&body[..]))?,
        "deflate" => unpacked(ZlibDecoder::new(&body[..]))?,
        _ => body,
    };
    Exchange {
        method: head.method.unwrap_or_default().to_owned(),
        url: head.path.unwrap_or_default().to_owned(),
        headers: head.headers.iter().map(|header| (header.name.to_owned(), text(header))).collect(),
        body: body[..body.len().min(BODY_LIMIT + 1)].to_vec(),
        ..Exchange::default()
    }
    .check()
}

fn unchunked(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    loop {
        let (line, after) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
        let size = str::from_utf8(line).ok()?.split(';').next()?.trim();
        match usize::from_str_radix(size, 16).ok()? {
            0 => return Some(body),
            size => {
                body.extend(after.get(..size)?);
                rest = after[size..].trim_ascii_start();
            }
        }
    }
}

/// Stops just past the limit, however much more there is.
fn unpacked(packed: impl Read) -> Parsed<Vec<u8>> {
    let mut body = Vec::new();
    let outcome = packed.take(BODY_LIMIT as u64 + 1).read_to_end(&mut body);
    outcome.map(|_| body).map_err(|_| "the request's body cannot be unpacked".to_owned())
}
