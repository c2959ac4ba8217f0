//! Tells a file's format from its first bytes.

use api::{Error, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::input::trimmed;
use super::json::Scanner;
use crate::import::goreplay;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    Json,
    MessagePack,
    Har,
    Keploy,
    GoReplay,
    Arex,
}

impl Format {
    pub(super) fn of(name: &str, start: &[u8]) -> Result<Self> {
        let text = trimmed(start);
        Ok(match start {
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [b'P', b'K', 3, 4, ..] | [0xfd, b'7', b'z', b'X', b'Z', ..] => {
                let cause = format!("the capture {name} is compressed, and not with gzip");
                return Err(Error::input(cause, "Unpack it first."));
            }
            [first, ..] if starts_map(*first) => Self::MessagePack,
            _ if text.starts_with(b"{") || text.starts_with(b"[") => Self::of_json(text),
            _ if goreplay::heading(text).is_some() => Self::GoReplay,
            _ if text.split(|byte| b"\r\n".contains(byte)).any(is_keploy_version) => Self::Keploy,
            _ => Self::Json,
        })
    }

    /// Goes by the first key, of an outermost object, that only one format has.
    fn of_json(text: &[u8]) -> Self {
        let (mut scanner, depth) = (Scanner::default(), 1 + usize::from(text.starts_with(b"[")));
        let telling = text.iter().find_map(|byte| {
            let is_key = scanner.step(*byte) == Some(b':') && scanner.depth == depth;
            match &scanner.text[..] {
                _ if !is_key => None,
                b"package" | b"function" => Some(Self::Json),
                b"log" => Some(Self::Har),
                b"spec" => Some(Self::Keploy),
                b"categoryType" | b"operationName" | b"targetRequest" => Some(Self::Arex),
                _ => None,
            }
        });
        telling.unwrap_or_default()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "JSON capture",
            Self::MessagePack => "MessagePack capture",
            Self::Har => "HAR",
            Self::Keploy => "Keploy",
            Self::GoReplay => "GoReplay",
            Self::Arex => "AREX",
        }
    }

    pub(super) fn advice(self) -> &'static str {
        match self {
            Self::Json | Self::MessagePack => {
                "A capture has one JSON object on each line, or is a run of MessagePack maps; see \
                 docs/captures.md. HAR, Keploy, GoReplay and AREX files are read too."
            }
            Self::Har => "Export the requests to your service again, as HAR 1.2.",
            Self::Keploy => {
                "Give a test set's folder, or a file from its `tests` folder that is of kind Http."
            }
            Self::GoReplay => "Give what `gor --output-file` wrote of HTTP/1 traffic.",
            Self::Arex => {
                "Give mockers of the category DynamicClass or Servlet, as a JSON list or one on each line."
            }
        }
    }
}

fn is_keploy_version(line: &[u8]) -> bool {
    let value = line.strip_prefix(b"version:");
    value.is_some_and(|value| memchr::memmem::find(value, b"api.keploy").is_some())
}

pub(super) fn starts_map(byte: u8) -> bool {
    matches!(byte, 0x80..=0x8f | 0xde | 0xdf)
}
