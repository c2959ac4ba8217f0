//! The command line.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use clap::Parser;

use crate::trial::Tool;

/// Runs Pathsmith and its peers side by side. See docs/peers.md.
#[derive(Parser)]
#[command(bin_name = "scripts/benchmark")]
pub struct Options {
    /// Projects, or `go` or `java` [default: all]
    pub names: Vec<String>,
    /// Run only these [default: all but evosuite-default]
    #[arg(long, value_delimiter = ',')]
    pub tools: Vec<Tool>,
    /// Ablations and handwritten tests run with the first one only
    #[arg(long, value_delimiter = ',', default_value = "1,2,3")]
    pub seeds: Vec<u64>,
    /// Multiply every time allowance by this
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = positive)]
    pub scale: f64,
    /// The size of the sample from a large Java project
    #[arg(long, value_name = "N", default_value = "10")]
    pub classes: NonZeroUsize,
    /// For coverage over time, run Pathsmith at the allowance divided by each of these
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "1,3,10")]
    pub divisors: Vec<NonZeroU32>,
    /// Run the peers at the shorter times too
    #[arg(long)]
    pub peer_curves: bool,
    /// Have PIT score the Java tests of each full-length run
    #[arg(long)]
    pub mutants: bool,
    /// Run nothing, and print the results so far
    #[arg(long)]
    pub report: bool,
    /// Where the results, the plot and the peers' jars are kept [default: target/peers]
    #[arg(long, value_name = "DIRECTORY")]
    out: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    /// Cargo starts a benchmark in its crate's directory, and a relative path is meant from the repository's root.
    pub fn directory(&self) -> PathBuf {
        let default = || Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("peers");
        self.out.as_ref().map_or_else(default, |out| repository().join(out))
    }
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it| (0.001..=1000.0).contains(it)).ok_or("give a number from 0.001 to 1000")
}
