//! Turns other tools' recordings into records. `docs/importing.md` says what is taken from each.

pub mod arex;
pub mod goreplay;
pub mod har;
pub mod keploy;

use api::Result;
use serde_json::Value as Json;

use crate::http::{Pairs, Request};
use crate::read::{Parsed, RECORD_LIMIT, Reader};
use crate::wire::Datum;

/// The most bytes of one entry in another tool's file. Most of it may be a response, which is not kept.
const ENTRY_LIMIT: usize = 16 << 20;
/// The most bytes of a request's body, or of a method's arguments. Their record then stays within its limit.
const BODY_LIMIT: usize = RECORD_LIMIT / 4;

/// A request as some tool recorded it.
#[derive(Default)]
struct Exchange {
    method: String,
    url: String,
    headers: Pairs,
    body: Vec<u8>,
    /// Where the tool has taken the body apart.
    form: Pairs,
    status: Option<u16>,
}

impl Exchange {
    fn check(self) -> Parsed<Self> {
        let sizes = self.headers.iter().chain(&self.form).map(|(name, value)| name.len() + value.len());
        if self.method.is_empty()
            || !self.method.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-')
        {
            Err("the request has no method".to_owned())
        } else if self.url.len() + sizes.sum::<usize>() > BODY_LIMIT {
            Err(format!("the URL, headers and form are larger than the limit of {} KiB", BODY_LIMIT >> 10))
        } else {
            Ok(self)
        }
    }

    fn deliver(self, reader: &mut Reader) -> Result<()> {
        let size = self.url.len() + self.body.len() + 64 * (self.headers.len() + self.form.len());
        let mut request = Request::new(&self.method, &self.url, self.headers);
        request.form = self.form;
        if self.body.len() > BODY_LIMIT {
            reader.leave_out("bodies over 256 KiB");
        } else if !request.set_body(&self.body) && request.form.is_empty() {
            reader.leave_out("bodies that are not JSON, a form or plain text");
        }
        reader.accept(request.into_record(self.status), size)
    }
}

/// Tools differ in whether they quote numbers, and in what they write for nothing.
fn text(json: &Json) -> String {
    match json {
        Json::String(text) => text.clone(),
        Json::Null => String::new(),
        Json::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

fn status(json: &Json) -> Option<u16> {
    let code = crate::scalar::integer(&Datum::Text(text(json).trim_end_matches(".0").to_owned()))?;
    code.try_into().ok().filter(|code| (100..1000).contains(code))
}

fn pairs(json: &Json) -> Pairs {
    json.as_object().into_iter().flatten().map(|(name, value)| (name.clone(), text(value))).collect()
}
