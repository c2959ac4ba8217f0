//! Results go to standard output, and all else to standard error.

use std::io::{ErrorKind, IsTerminal, Write};

use api::{Error, Result};
use report::{Style, printable};

pub fn style(stream: &impl IsTerminal) -> Style {
    let declined = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
        || std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    if stream.is_terminal() && !declined { Style::Colour } else { Style::Plain }
}

/// A reader that has seen enough, such as `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::input(
            format!("cannot write to standard output: {error}"),
            "Check the file or device that it is sent to.",
        )),
        _ => Ok(()),
    }
}

pub fn note(line: &str) {
    // There is nowhere left to report a failure to write here.
    let _ = writeln!(std::io::stderr(), "{line}");
}

pub fn print_error(error: &Error) {
    let advice = match error {
        Error::Input { advice, .. } => advice,
        Error::Internal(_) => {
            "Run `pathsmith doctor`. If it finds nothing wrong, this is a bug in Pathsmith."
        }
    };
    let style = style(&std::io::stderr());
    note(&format!("{} {}", style.bad("error:"), indented(&error.to_string())));
    if !advice.is_empty() {
        note(&format!("{} {}", style.heading("help:"), indented(&sentence(advice))));
    }
}

/// Advice comes from several crates, and should not look it.
pub fn sentence(advice: &str) -> String {
    let mut rest = advice.chars();
    let first = rest.next().into_iter().flat_map(char::to_uppercase);
    let stop = (!advice.ends_with('.') && !advice.contains('\n')).then_some('.');
    first.chain(rest).chain(stop).collect()
}

fn indented(text: &str) -> String {
    text.trim_end().lines().map(printable).collect::<Vec<_>>().join("\n  ")
}
