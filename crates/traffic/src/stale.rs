//! Counts the parts of a capture that the code no longer has a place for.

use std::collections::{BTreeMap, BTreeSet};

/// How many names a message gives for one kind of loss.
const NAMED: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loss {
    Package,
    Function,
    Request,
    TooLarge,
    Argument,
    Field,
    Method,
    Type,
    Global,
    Misfit,
}

#[derive(Debug, Default)]
pub struct Losses(BTreeMap<Loss, (usize, BTreeSet<String>)>);

impl Losses {
    /// `name` is from the code, never one of the recorded values.
    pub fn add(&mut self, loss: Loss, name: impl Into<String>) {
        let (count, names) = self.0.entry(loss).or_default();
        *count += 1;
        names.insert(name.into());
    }

    pub fn total(&self) -> usize {
        self.0.values().map(|(count, _)| count).sum()
    }

    pub fn messages(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(loss, (count, names))| {
            let (noun, why) = match loss {
                Loss::Package => ("record", "of packages that are not part of this run"),
                Loss::Function => ("record", "of functions that no longer exist"),
                Loss::Request => ("request", "that no handler or parameter type fits"),
                Loss::TooLarge => ("record", "with too many values to make a test of"),
                Loss::Argument => ("argument", "for parameters that no longer exist"),
                Loss::Field => ("value", "of fields that no longer exist"),
                Loss::Method => ("answer", "from dependencies or methods that no longer exist"),
                Loss::Type => ("value", "of types that no longer exist"),
                Loss::Global => ("value", "of globals that no longer exist"),
                Loss::Misfit => ("value", "that the declared type cannot hold"),
            };
            let mut listed = names.iter().take(NAMED).map(String::as_str).collect::<Vec<_>>().join(", ");
            if names.len() > NAMED {
                listed += &format!(" and {} more", names.len() - NAMED);
            }
            format!("dropped {count} {noun}{} {why}: {listed}", if *count == 1 { "" } else { "s" })
        })
    }
}
