//! Keploy's test cases, in YAML or JSON. Its mocks are of wire protocols, and have no place in a unit test.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use api::{Error, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{ENTRY_LIMIT, Exchange, status};
use crate::read::input::{Input, trimmed};
use crate::read::json::{Layout, object};
use crate::read::{Parsed, RECORD_LIMIT, Reader, too_large, unreadable};

/// From a project's directory: `keploy/test-set-0/tests/test-1.yaml`.
const DEEPEST: usize = 4;

#[derive(Deserialize)]
struct Envelope {
    kind: String,
    name: Option<String>,
}

#[derive(Deserialize)]
struct Case {
    spec: Spec,
}

#[derive(Deserialize)]
struct Spec {
    req: Request,
    resp: Option<Response>,
}

#[derive(Deserialize)]
struct Request {
    method: String,
    url: String,
    header: Option<BTreeMap<String, Option<String>>>,
    body: Option<String>,
    body_ref: Option<BodyReference>,
    form: Option<Vec<FormField>>,
}

#[derive(Deserialize)]
struct BodyReference {
    path: Option<String>,
}

#[derive(Deserialize)]
struct FormField {
    key: String,
    values: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Response {
    #[serde(default)]
    status_code: serde_json::Value,
}

/// The files in each `tests` folder of a test set. Nothing else is opened: `secret.yaml` lies beside them.
pub fn test_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut pending) = (Vec::new(), vec![(folder.to_owned(), 1)]);
    while let Some((folder, depth)) = pending.pop() {
        let holds_tests = folder.canonicalize().is_ok_and(|it| it.ends_with("tests"));
        let entries = folder.read_dir().map_err(|error| unreadable(&folder.display().to_string(), &error))?;
        for path in entries.flatten().map(|entry| entry.path()) {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let is_case = [".yaml", ".yml", ".json"].iter().any(|it| name.ends_with(it));
            if name.starts_with('.') || ["reports", "assets", "secret.yaml"].contains(&&*name) {
                continue;
            } else if path.is_dir() && depth < DEEPEST {
                pending.push((path, depth + 1));
            } else if holds_tests && is_case && path.is_file() {
                files.push(path);
            }
        }
    }
    // So that test-2 comes before test-10.
    files.sort_by_key(|path| (path.parent().map(Path::to_owned), path.as_os_str().len(), path.clone()));
    match files.is_empty() {
        true => Err(Error::input(
            format!("{} is a directory, and has no Keploy tests in it", folder.display()),
            "Give a capture file, or a folder such as keploy or keploy/test-set-0.",
        )),
        false => Ok(files),
    }
}

pub fn read(reader: &mut Reader, input: &mut Input) -> Result<()> {
    let start = input.peek(RECORD_LIMIT);
    if matches!(trimmed(start), [b'{' | b'[', ..]) {
        let layout = Layout::of(start);
        while let Some(piece) = layout.next(input, ENTRY_LIMIT) {
            let envelope = object(piece.bytes, ENTRY_LIMIT);
            accept(reader, piece.line, envelope, || object(piece.bytes, ENTRY_LIMIT))?;
        }
        return Ok(());
    }
    while !input.peek(1).is_empty() {
        let (line, document) = (input.line, next_document(input));
        let is_comment = |line: &[u8]| matches!(line.trim_ascii(), [] | [b'#', ..]);
        if document.as_ref().is_none_or(|it| !it.split(|byte| b"\r\n".contains(byte)).all(is_comment)) {
            accept(reader, line, from_yaml(document.as_deref()), || from_yaml(document.as_deref()))?;
        }
    }
    Ok(())
}

/// `None` if it is too large.
fn next_document(input: &mut Input) -> Option<Vec<u8>> {
    let mut document = Some(Vec::new());
    while let Some(piece) = input.take_line(ENTRY_LIMIT) {
        match (piece.bytes, &mut document) {
            (Some(line), _) if line.trim_ascii_end() == b"---" => break,
            (Some(line), Some(text)) if text.len() < ENTRY_LIMIT => text.extend(line),
            _ => document = None,
        }
    }
    document
}

fn from_yaml<T: DeserializeOwned>(document: Option<&[u8]>) -> Parsed<T> {
    // The parser's own message quotes the text.
    serde_saphyr::from_slice(document.ok_or_else(|| too_large(ENTRY_LIMIT))?).map_err(|error| {
        let place = error.location().map(|it| format!(" at its line {}", it.line()));
        format!("the document is not a test case in YAML{}", place.unwrap_or_default())
    })
}

fn accept(
    reader: &mut Reader,
    line: u64,
    envelope: Parsed<Envelope>,
    case: impl Fn() -> Parsed<Case>,
) -> Result<()> {
    let is_mock = |envelope: &Envelope| envelope.name.as_ref().is_some_and(|name| name.starts_with("mock"));
    if envelope.as_ref().is_ok_and(|it| it.kind != "Http" || is_mock(it)) {
        reader.leave_out("mocks, and tests of other kinds than Http");
        return Ok(());
    }
    let Spec { req, resp } = match envelope.and_then(|_| case()) {
        Ok(case) => case.spec,
        Err(problem) => return reader.skip_line(line, problem),
    };
    if req.body_ref.and_then(|it| it.path).is_some_and(|path| !path.is_empty()) {
        reader.leave_out("bodies over 256 KiB");
    }
    let values = |field: FormField| field.values.into_iter().flatten().map(move |it| (field.key.clone(), it));
    let exchange = Exchange {
        method: req.method,
        url: req.url,
        headers: req.header.into_iter().flatten().map(|(name, it)| (name, it.unwrap_or_default())).collect(),
        body: req.body.unwrap_or_default().into_bytes(),
        form: req.form.into_iter().flatten().flat_map(values).collect(),
        status: resp.and_then(|it| status(&it.status_code)),
    };
    match exchange.check() {
        Ok(exchange) => exchange.deliver(reader),
        Err(problem) => reader.skip_line(line, problem),
    }
}
