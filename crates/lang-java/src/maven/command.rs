//! The Maven command that runs new tests.

use std::collections::BTreeSet;

use super::surefire::Surefire;
use super::{selection, skipping};
use crate::build::NewClasses;
use crate::load::java_files;
use crate::source::{JUnit, Module, Sources};

/// It runs tests as Surefire does, and reads none of Surefire's configuration.
const FAILSAFE: &str = "org.apache.maven.plugins:maven-failsafe-plugin:3.5.2";

pub(crate) fn test_arguments(sources: &Sources, classes: &NewClasses) -> Vec<String> {
    let root = &sources.build.root;
    let modules = || classes.keys().map(|index| &sources.modules[*index]);
    let skips: Vec<_> = modules().map(|module| skipping::of(&module.root, root)).collect();
    let is_too_old = |it: &Module| it.junit == Some(JUnit::Five) && it.surefire != Surefire::Current;
    let needs_failsafe = skips.iter().any(|it| it.is_fixed) || modules().any(is_too_old);

    let mut words = Vec::new();
    match needs_failsafe {
        true => {
            words.push("test-compile".to_owned());
            words.extend(["integration-test", "verify"].map(|goal| format!("{FAILSAFE}:{goal}")));
        }
        false => words.push("test".to_owned()),
    }
    let selection = selection(root, &Vec::from_iter(modules()));
    let is_reactor = !selection.is_empty();
    words.extend(selection.into_iter().chain(is_reactor.then(|| "-am".to_owned())));
    let switches: BTreeSet<_> = skips.iter().flat_map(|it| &it.properties).collect();
    words.extend(switches.iter().map(|name| format!("-D{name}=false")));

    // Tests that were there before may need a database.
    if needs_failsafe || sources.modules.iter().any(|it| !java_files(&it.test_roots).is_empty()) {
        let (selector, plugin) = if needs_failsafe { ("it.test", "failsafe") } else { ("test", "surefire") };
        let names: BTreeSet<_> = classes.values().flatten().filter_map(|it| it.rsplit('.').next()).collect();
        words.push(format!("-D{selector}={}", Vec::from_iter(names).join(",")));
        words.extend(is_reactor.then(|| format!("-D{plugin}.failIfNoSpecifiedTests=false")));
    }
    words
}
