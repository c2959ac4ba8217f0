//! `pathsmith record` and `pathsmith instrument`.

mod address;
pub mod arguments;
mod output;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;

use api::{COLLECTOR_VARIABLE, Error, Launch, Recorder, Result, Warning};
use mask::{Holdback, Masker};
use report::printable;
use sandbox::{Foreground, Signals};
use traffic::collect::{Arrival, Collector, Tally};

use self::address::AddressFile;
use self::arguments::{Instrument, Record};
use self::output::Output;
use crate::{Exit, locate, masking, session, terminal};

/// The most warnings of recorders that are shown.
const WARNING_LIMIT: usize = 20;

pub fn run(arguments: &Record) -> Result<Exit> {
    // A collector on a server has no project beside it.
    let (directory, recorder) = match arguments.listen {
        Some(_) => (locate::directory(&arguments.directory)?, None),
        None => project(&arguments.directory).map(|(directory, recorder)| (directory, Some(recorder)))?,
    };
    let masker = masking::masker(&directory)?;
    // Better to learn of a bad name now than after the project has been instrumented.
    Output::open(&arguments.out, 0)?.abandon();
    let scratch = tempfile::tempdir().map_err(|error| Error::internal("making a directory", error))?;
    let launch = recorder.map(|it| it.attach(&directory, &arguments.command, scratch.path())).transpose()?;
    launch.iter().flat_map(|launch| &launch.warnings).for_each(warn);

    let signals = Signals::catch();
    let collector = Collector::start(arguments.settings()).map_err(|error| {
        Error::input(format!("cannot listen on 127.0.0.1: {error}"), "Check that loopback is up.")
    })?;
    let address = match &arguments.listen {
        Some(Some(path)) => AddressFile::write(path, &collector)?,
        Some(None) => AddressFile::in_project(&directory, &collector)?,
        None => AddressFile::write(&scratch.path().join("collector"), &collector)?,
    };
    let mut output = Output::open(&arguments.out, arguments.max_megabytes.saturating_mul(1 << 20))?;
    let mut command = match launch.map(|launch| start(launch, &directory, address.path())).transpose() {
        Ok(command) => command,
        Err(error) => {
            output.abandon();
            return Err(error);
        }
    };
    if command.is_none() {
        let setting = format!("{COLLECTOR_VARIABLE}={}", address.path().display());
        note(&format!("listening; start the instrumented program with {setting}, and end this with Ctrl-C"));
    }

    let mut code = None;
    collect(&collector, &masker, &mut output, || {
        code = code.or_else(|| match &mut command {
            Some(command) => {
                signals.take().into_iter().for_each(|signal| command.forward(signal));
                command.exit_code().unwrap_or(Some(Exit::Failed.code()))
            }
            None => (!signals.take().is_empty()).then_some(0),
        });
        code.is_some()
    });
    summarise(&output, collector.tally(), arguments);
    match (output.finish(), code.unwrap_or_default()) {
        (Err(error), 0) => return Err(error),
        (Err(error), _) => terminal::print_error(&error),
        (Ok(()), _) => {}
    }
    Ok(Exit::OfCommand(code.unwrap_or_default()))
}

pub fn instrument(arguments: &Instrument) -> Result<Exit> {
    let (directory, recorder) = project(&arguments.directory)?;
    let out = absolute(&arguments.out)?;
    let deployment = recorder.deploy(&directory, &arguments.build, &out)?;
    deployment.warnings.iter().for_each(warn);
    terminal::print(&format!(
        "Wrote {}. To record, start `pathsmith record DIR --out FILE --listen`, set {COLLECTOR_VARIABLE} as it \
         says, and run:\n  {}\n",
        arguments.out.display(),
        deployment.usage
    ))?;
    Ok(Exit::Done)
}

fn project(typed: &Path) -> Result<(PathBuf, &'static dyn Recorder)> {
    let (directory, language) = locate::project(typed)?;
    let recorder = language.recorder().ok_or_else(|| {
        let cause = format!("there is no recorder for {}", language.name());
        Error::input(cause, "Write a capture with another agent, as docs/captures.md describes.")
    })?;
    Ok((directory, recorder))
}

fn start(launch: Launch, directory: &Path, address: &Path) -> Result<Foreground> {
    let (program, arguments) =
        launch.command.split_first().ok_or_else(|| Error::internal("starting the command", "it is empty"))?;
    let mut environment: Vec<(OsString, _)> = vec![
        ("TMPDIR".into(), session::users_temporary_directory()),
        (COLLECTOR_VARIABLE.into(), Some(address.into())),
    ];
    environment.extend(launch.environment.into_iter().map(|(name, value)| (name, Some(value))));
    Foreground::start(program, arguments, directory, &environment).map_err(|error| {
        let advice =
            format!("Give a program that is on your PATH, or its path from {}.", directory.display());
        Error::input(error.to_string(), advice)
    })
}

/// Masks and writes what arrives, until `has_ended` and all that was sent has been read.
fn collect(collector: &Collector, masker: &Masker, output: &mut Output, mut has_ended: impl FnMut() -> bool) {
    let (mut waiting, mut warned) = (Holdback::new(masker), BTreeSet::new());
    loop {
        if has_ended() {
            collector.close();
        }
        match collector.next() {
            Arrival::Record(record, bytes) => waiting.push(*record, bytes, Instant::now()),
            Arrival::Warning(text) if warned.len() < WARNING_LIMIT && warned.insert(text.clone()) => {
                note(&format!("warning: {text}"));
            }
            Arrival::Warning(_) | Arrival::Pause => {}
            Arrival::End => return output.append(waiting.rest()),
        }
        output.append(waiting.ready(Instant::now()));
    }
}

fn summarise(output: &Output, tally: Tally, arguments: &Record) {
    let count = |number: u64, noun: &str| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
    note(&format!(
        "{} {} of {} to {}",
        if output.existed { "added" } else { "wrote" },
        count(output.records, "masked record"),
        count(output.functions.len() as u64, "function"),
        arguments.out.display()
    ));
    let sampled = output.functions.values().filter(|records| **records >= arguments.first.into()).count();
    if sampled > 0 {
        let (functions, first) = (count(sampled as u64, "function"), arguments.first);
        note(&format!("{functions} reached --first {first}, after which calls are sampled"));
    }
    let losses = [
        (
            tally.dropped,
            "that came faster than they could be taken; lower --first or --rate, or use --include",
        ),
        (tally.unreadable, "that arrived broken or too large"),
        (output.over_limit, "that would have made the capture larger than --max-megabytes"),
    ];
    for (number, why) in losses.into_iter().filter(|(number, _)| *number > 0) {
        note(&format!("warning: dropped {} {why}", count(number, "record")));
    }
    if tally.programs == 0 {
        note(
            "warning: no instrumented program connected; docs/recording.md says which commands are recorded",
        );
    } else if output.records == 0 && !(arguments.include.is_empty() && arguments.exclude.is_empty()) {
        note("warning: no call passed --include and --exclude, which match a whole `package.function`");
    }
}

fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path)
        .map_err(|error| Error::input(format!("cannot use {}: {error}", path.display()), "Name a file."))
}

fn warn(warning: &Warning) {
    note(&format!("warning: {}: {}", warning.subject, warning.message));
}

/// The prefix tells our lines from the command's.
fn note(text: &str) {
    terminal::note(&format!("pathsmith: {}", printable(text)));
}
