//! `pathsmith scan`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use api::{LoadOptions, Progress, Result};
use clap::Args;

use crate::arguments::{ReportFormat, Workers};
use crate::filter::{Filter, FilterFlags};
use crate::progress::Meter;
use crate::{Exit, config, locate, session, terminal};

pub const EXAMPLES: &str = "\
Examples:
  pathsmith scan
  pathsmith scan shop --top 50 --exclude '**/dto'
  pathsmith scan billing --format json";

#[derive(Args)]
pub struct Scan {
    /// The project, or a directory in it; all packages below it are included
    #[arg(value_name = "DIR", default_value = ".")]
    directory: PathBuf,
    /// How many functions to list as text
    #[arg(long, value_name = "N", default_value = "20")]
    top: NonZeroUsize,
    /// What to print on standard output
    #[arg(long, value_enum, default_value = "text")]
    format: ReportFormat,
    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    workers: Workers,
}

pub fn run(arguments: &Scan) -> Result<Exit> {
    let (directory, language) = locate::project(&arguments.directory)?;
    let config = config::load(&directory)?;
    let meter = Meter::start();
    meter.stage(&format!("loading {}", directory.display()));
    let loading = LoadOptions {
        unconfined: arguments.workers.unconfined,
        seams: config.seams.clone(),
        ..LoadOptions::default()
    };
    let project = language.load(&directory, &loading)?;
    let filter = Filter::new(project.program(), &directory, &config, &arguments.filter)?;
    let options =
        engine::Options { jobs: arguments.workers.count(), left_out: filter.left_out, ..Default::default() };
    let mut scan = engine::scan(&*project, &options, &meter)?;
    scan.warnings.extend(filter.warnings);
    drop(meter);
    drop(session::uninterrupted());
    terminal::print(&match arguments.format {
        ReportFormat::Text => {
            report::scan_text(&scan, arguments.top.get(), terminal::style(&std::io::stdout()))
        }
        ReportFormat::Json => report::scan_json(&scan),
    })?;
    Ok(Exit::Done)
}
