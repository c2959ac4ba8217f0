//! HTTP Archive 1.2, as browsers and proxies export it.

use api::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::Value as Json;

use super::{ENTRY_LIMIT, Exchange, status, text};
use crate::http::Pairs;
use crate::read::input::Input;
use crate::read::json::{Layout, Scanner, object};
use crate::read::{Parsed, Reader};

/// A response whose type has one of these in it is part of a page, and no answer of a service.
const STATIC_TYPES: [&str; 6] = ["image/", "font", "text/css", "javascript", "video/", "audio/"];

#[derive(Deserialize)]
struct Entry {
    request: Request,
    response: Option<Response>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    method: String,
    url: String,
    #[serde(default)]
    headers: Json,
    #[serde(default)]
    query_string: Json,
    #[serde(default)]
    post_data: Json,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    status: Json,
    content: Option<Content>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Content {
    mime_type: Json,
}

pub fn read(reader: &mut Reader, input: &mut Input) -> Result<()> {
    let (mut scanner, mut is_found) = (Scanner::default(), false);
    input.take(0, |bytes| {
        let opens =
            |byte: &u8| scanner.step(*byte) == Some(b'[') && scanner.depth == 3 && scanner.text == b"entries";
        bytes.iter().position(opens).inspect(|_| is_found = true).map(|at| at + 1)
    });
    if !is_found {
        return reader.skip(reader.file.clone(), "the `log` has no list of `entries`".to_owned());
    }
    let (mut number, mut was_sound) = (0, true);
    while let Some(piece) = Layout::List.next(input, ENTRY_LIMIT) {
        number += 1;
        let entry = object::<Entry>(piece.bytes, ENTRY_LIMIT).and_then(Entry::exchange);
        was_sound = entry.is_ok();
        match entry {
            Ok(Some(exchange)) => exchange.deliver(reader)?,
            Ok(None) => reader.leave_out("requests for scripts, styles, fonts and media, or not over HTTP"),
            Err(problem) => {
                reader.skip(format!("{}:{}, entry {number}", reader.file, piece.line), problem)?
            }
        }
    }
    if was_sound && input.peek(1).is_empty() {
        reader.skip_line(input.line, "the file ends before its entries do".to_owned())?;
    }
    Ok(())
}

impl Entry {
    fn exchange(self) -> Parsed<Option<Exchange>> {
        let (Request { method, mut url, headers, query_string, post_data }, response) =
            (self.request, self.response.unwrap_or_default());
        let kind = text(&response.content.unwrap_or_default().mime_type);
        let is_http = url.starts_with('/') || url.get(..4).is_some_and(|it| it.eq_ignore_ascii_case("http"));
        if !is_http || method == "GET" && STATIC_TYPES.iter().any(|it| kind.contains(it)) {
            return Ok(None);
        }
        if !url.contains(['?', '#']) {
            url.push('?');
            url +=
                &form_urlencoded::Serializer::new(String::new()).extend_pairs(named(&query_string)).finish();
        }
        let mut headers = named(&headers);
        let kind = text(&post_data["mimeType"]);
        if !kind.is_empty() && !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("content-type")) {
            headers.push(("Content-Type".to_owned(), kind));
        }
        let body = text(&post_data["text"]);
        // The format has no encoding for requests, but exporters add one.
        let body = match [&post_data["encoding"], &post_data["_encoding"]].iter().any(|it| *it == "base64") {
            true => BASE64_STANDARD.decode(body).map_err(|_| "the body is not base64")?,
            false => body.into_bytes(),
        };
        let (form, status) = (named(&post_data["params"]), status(&response.status));
        Exchange { method, url, headers, body, form, status }.check().map(Some)
    }
}

/// A list of names and values, without uploaded files.
fn named(list: &Json) -> Pairs {
    let items = list.as_array().into_iter().flatten().filter(|item| text(&item["fileName"]).is_empty());
    items.map(|item| (text(&item["name"]), text(&item["value"]))).collect()
}
