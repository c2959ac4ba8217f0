//! A line of JSON for each body that is sent, written before it is, and one for what came back.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use api::{Error, Result};
use serde_json::json;

use super::transport::Response;

const VERSION: u32 = 1;

pub(super) struct Log(File);

impl Log {
    /// Adds to what earlier runs have logged.
    pub fn create(path: &Path) -> Result<Self> {
        File::options().create(true).append(true).open(path).map(Self).map_err(|cause| {
            let advice = "Pass --llm-log with a file that you can write to.";
            Error::input(format!("cannot write the log {}: {cause}", path.display()), advice)
        })
    }

    /// The body is JSON on one line, and goes in byte for byte.
    pub fn sent(&mut self, url: &str, body: &str) -> io::Result<()> {
        let (time, url) = (jiff::Timestamp::now(), json!(url));
        let line =
            format!("{{\"version\":{VERSION},\"time\":\"{time:.0}\",\"url\":{url},\"sent\":{body}}}\n");
        self.0.write_all(line.as_bytes())
    }

    pub fn received(&mut self, response: &std::result::Result<Response, String>) {
        let entry = match response {
            Ok(response) => json!({"version": VERSION, "status": response.status, "received": response.body}),
            Err(cause) => json!({"version": VERSION, "error": cause}),
        };
        // If the disk is full, the next request finds out.
        self.0.write_all(format!("{entry}\n").as_bytes()).ok();
    }
}
