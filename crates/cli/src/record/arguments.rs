//! The grammar and help of `record` and `instrument`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, value_parser};
use traffic::collect::Settings;

const RECORD_EXAMPLES: &str = "\
Examples:
  pathsmith record . --out capture.jsonl -- go run ./cmd/server
  pathsmith record . --out capture.jsonl --include '*/orders.*' -- go test ./...
  pathsmith record billing --out capture.jsonl -- mvn test
  pathsmith record . --out capture.jsonl --listen

The exit code is the command's.";

const INSTRUMENT_EXAMPLES: &str = "\
Examples:
  pathsmith instrument . --out server -- ./cmd/server
  pathsmith instrument billing --out agent.jar";

#[derive(Args)]
#[command(after_help = RECORD_EXAMPLES)]
pub struct Record {
    /// The project, or a directory in it; the command runs there
    #[arg(value_name = "DIR", default_value = ".")]
    pub directory: PathBuf,
    /// The capture to make or add to: JSON Lines if its name ends in .jsonl, and otherwise MessagePack
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Run no command, and wait for programs from `pathsmith instrument` [default: DIR/.pathsmith/collector]
    #[arg(long, value_name = "ADDRESS_FILE", require_equals = true, conflicts_with = "command")]
    pub listen: Option<Option<PathBuf>>,
    /// Record only functions whose `package.function` fits this, in which * is any text (repeatable)
    #[arg(long, value_name = "PATTERN", value_parser = pattern)]
    pub include: Vec<String>,
    /// Record no function that fits this (repeatable)
    #[arg(long, value_name = "PATTERN", value_parser = pattern)]
    pub exclude: Vec<String>,
    /// Record this many calls of each function before sampling it
    #[arg(long, value_name = "N", default_value_t = Settings::DEFAULT.first)]
    #[arg(value_parser = value_parser!(u32).range(..=1_000_000_000))]
    pub first: u32,
    /// After those, record about this many calls a second in each process
    #[arg(long, value_name = "N", default_value_t = Settings::DEFAULT.rate)]
    #[arg(value_parser = value_parser!(u32).range(..=1_000_000))]
    rate: u32,
    /// Leave out what lies deeper in a value
    #[arg(long, value_name = "LEVELS", default_value_t = Settings::DEFAULT.depth)]
    #[arg(value_parser = value_parser!(u32).range(1..=18))]
    max_depth: u32,
    /// Cut longer lists and maps
    #[arg(long, value_name = "N", default_value_t = Settings::DEFAULT.elements)]
    #[arg(value_parser = value_parser!(u32).range(1..=10_000))]
    max_elements: u32,
    /// Leave out longer texts and byte strings
    #[arg(long, value_name = "BYTES", default_value_t = Settings::DEFAULT.text)]
    #[arg(value_parser = value_parser!(u32).range(1..=131_072))]
    max_text: u32,
    /// Stop writing when the capture is this large
    #[arg(long, value_name = "N", default_value = "1024", value_parser = value_parser!(u64).range(1..))]
    pub max_megabytes: u64,
    /// What to run, such as `go test ./...`
    #[arg(last = true, required_unless_present = "listen")]
    pub command: Vec<OsString>,
}

#[derive(Args)]
#[command(after_help = INSTRUMENT_EXAMPLES)]
pub struct Instrument {
    /// The project, or a directory in it
    #[arg(value_name = "DIR", default_value = ".")]
    pub directory: PathBuf,
    /// The Go program or the Java agent to write
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// For Go, the flags and the package to give `go build`
    #[arg(last = true, value_name = "BUILD_ARGUMENT")]
    pub build: Vec<OsString>,
}

impl Record {
    pub fn settings(&self) -> Settings {
        Settings {
            include: self.include.clone(),
            exclude: self.exclude.clone(),
            first: self.first,
            rate: self.rate,
            depth: self.max_depth,
            elements: self.max_elements,
            text: self.max_text,
            ..Settings::DEFAULT
        }
    }
}

fn pattern(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        text if text.is_empty() || text.contains(char::is_control) => {
            Err("expected one line, such as '*/orders.Service.*'")
        }
        text => Ok(text.to_owned()),
    }
}
