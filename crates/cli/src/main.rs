//! The `pathsmith` command: arguments, progress, files and exit codes.

mod arguments;
mod config;
mod doctor;
mod functions;
mod generate;
mod locate;
mod masking;
mod paths;
mod progress;
mod session;
mod terminal;
mod tree;

use std::process::ExitCode;

use api::{Error, Language, Result};
use clap::Parser;

use arguments::{Arguments, Command};
use session::Session;

const LANGUAGES: [&dyn Language; 2] = [&lang_go::Go, &lang_java::Java];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    TargetNotReached = 1,
    Failed = 2,
    TargetUnreachable = 3,
    Interrupted = 130,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // The session ends first, so that an error which an interrupt caused is never shown.
    let outcome = Session::start().and_then(|_session| {
        std::panic::catch_unwind(|| run(&arguments.command))
            .unwrap_or_else(|_| Err(Error::Internal("Pathsmith crashed".to_owned())))
    });
    let exit = outcome.unwrap_or_else(|error| {
        terminal::print_error(&error);
        Exit::Failed
    });
    ExitCode::from(exit as u8)
}

fn run(command: &Command) -> Result<Exit> {
    match command {
        Command::Generate(arguments) => generate::run(arguments),
        Command::Paths(arguments) => paths::run(arguments),
        Command::Doctor => doctor::run(),
    }
}
