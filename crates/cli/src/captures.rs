//! `pathsmith traffic`, and the reading of captures for other commands.

pub mod arguments;
mod output;
mod show;

use std::path::{Path, PathBuf};
use std::time::Instant;

use api::{Error, Result, Warning};
use mask::{Holdback, Masker};
use report::{count, printable};
use traffic::{Capture, Distiller, Quota};

use self::arguments::{Conversion, Traffic};
use self::output::Output;
use crate::{Exit, masking, terminal};

pub fn run(command: &Traffic) -> Result<Exit> {
    match command {
        Traffic::Show(arguments) => show::run(arguments),
        Traffic::Distil { conversion, per_path } => {
            distil(conversion, Quota { per_path: per_path.get(), spare: 0 })
        }
        Traffic::Import(conversion) => import(conversion),
    }?;
    Ok(Exit::Done)
}

/// One capture for each file, distilled if it is large. What is not masked yet is masked in memory.
pub fn for_seeds(directory: &Path, files: &[PathBuf], is_masking: bool) -> Result<Vec<Capture>> {
    let masker = (is_masking && !files.is_empty()).then(|| masking::masker(directory)).transpose()?;
    let read = |file| read(std::slice::from_ref(file), Quota::SEEDS, masker.as_ref());
    let mut captures = files.iter().map(read).collect::<Result<Vec<_>>>()?;
    if let Some((file, _)) = files.iter().zip(&captures).find(|(_, it)| !is_masking && !it.is_native()) {
        return Err(Error::input(
            format!("{} is another tool's recording, and those are always masked", file.display()),
            "Leave out --no-mask. A rule in pathsmith.toml can keep a field as it is.",
        ));
    }
    // Only now, since what one file gives away is masked in the others too.
    if let Some(masker) = masker {
        captures.iter_mut().for_each(|capture| masker.mask_records(capture.records_mut()));
    }
    Ok(captures)
}

/// The masker learns from every record, and has only those that are kept left to mask.
fn read(files: &[PathBuf], quota: Quota, masker: Option<&Masker>) -> Result<Capture> {
    let mut distiller = Distiller::new(quota);
    for file in files {
        distiller.read(file, |record| masker.into_iter().for_each(|masker| masker.learn(record)))?;
    }
    Ok(distiller.finish())
}

fn read_masked(directory: &Path, files: &[PathBuf], quota: Quota) -> Result<Capture> {
    let masker = masking::masker(directory)?;
    let mut capture = read(files, quota, Some(&masker))?;
    masker.mask_records(capture.records_mut());
    Ok(capture)
}

fn distil(arguments: &Conversion, quota: Quota) -> Result<()> {
    let mut output = Output::create(arguments)?;
    let capture = read_masked(&arguments.directory, &arguments.files, quota)?;
    let pool = capture.pool();
    capture.records().iter().chain(&pool).try_for_each(|record| output.write(record))?;
    output.finish()?;
    warn(&capture.reading_warnings());
    terminal::print(&format!(
        "Kept {} of {}, and the values of {}, in {}.\n",
        capture.records().len(),
        count(capture.calls_read() as usize, "record"),
        count(pool.len(), "field"),
        printable(&arguments.out.display().to_string())
    ))
}

fn import(arguments: &Conversion) -> Result<()> {
    let (mut output, masker) = (Output::create(arguments)?, masking::masker(&arguments.directory)?);
    // With the clock stopped, what is masked does not depend on how fast the files are read.
    let (mut holdback, now, mut readings) = (Holdback::new(&masker), Instant::now(), Vec::new());
    for file in &arguments.files {
        readings.push(traffic::stream(file, &mut |record, size| {
            holdback.push(record, size, now);
            holdback.ready(now).try_for_each(|record| output.write(&record))
        })?);
    }
    holdback.rest().try_for_each(|record| output.write(&record))?;
    output.finish()?;
    readings.iter().for_each(|reading| warn(&reading.warnings()));
    let records = count(readings.iter().map(|reading| reading.records as usize).sum(), "masked record");
    terminal::print(&format!("Wrote {records} to {}.\n", printable(&arguments.out.display().to_string())))
}

fn warn(warnings: &[Warning]) {
    let label = terminal::style(&std::io::stderr()).caution("warning:");
    for Warning { subject, message } in warnings {
        terminal::note(&format!("{label} {}: {}", printable(subject), printable(message)));
    }
}
