//! `pathsmith generate`.

use std::path::PathBuf;

use api::{Language, LoadOptions, Progress, Report, Result, TargetStatus};
use engine::{Generated, Target};
use ir::Program;
use report::Files;

use crate::arguments::Generate;
use crate::config::Config;
use crate::diff::Changes;
use crate::filter::Filter;
use crate::progress::Meter;
use crate::shard::Basis;
use crate::state::{self, State};
use crate::tree::{Change, REPORT, Tree};
use crate::{Exit, captures, config, functions, locate, session};

/// What a run is asked to do, as far as that is known before loading.
struct Request<'a> {
    arguments: &'a Generate,
    directory: PathBuf,
    language: &'static dyn Language,
    config: Config,
    targets: Vec<Target>,
    /// Targets typed as `Class#method`. Where a method is declared is known only after loading.
    methods: Vec<&'a String>,
}

pub fn run(arguments: &Generate) -> Result<Exit> {
    let mut request = Request::new(arguments)?;
    let (directory, language) = (request.directory.clone(), request.language);
    let captures = captures::for_seeds(&directory, &arguments.traffic, !arguments.no_mask)?;
    let is_shard = arguments.review.prepare_shard(&directory)?;
    let tree = if arguments.dry_run || is_shard { None } else { Some(Tree::lock(&directory)?) };
    let model = arguments.model.connect(tree.as_ref())?;

    let meter = Meter::start();
    let changes = arguments.review.changes(&directory, language, &request.config, &arguments.filter)?;
    let files = request.files(changes.as_ref());
    let settings = state::settings(&request.config, &captures);
    let occasion = format!("{:?} {changes:?}", request.targets);
    let state = State::open(&directory, language, tree.as_ref(), arguments, &files, settings, occasion);
    if let Some(report) = state.unchanged() {
        drop(meter);
        return conclude(arguments, &Generated { report, files: Vec::new() }, Basis::default());
    }
    if let Some(changes) = changes.as_ref().filter(|changes| changes.files.is_empty()) {
        drop(meter);
        let mut generated = Generated::nothing(arguments.exploring.seed);
        arguments.review.judge(&mut generated.report, Some(changes), &Program::default());
        if let Some(tree) = &tree {
            generated.report.earlier_tests = state.earlier_tests();
            state.write(tree, language, Vec::new(), &generated.report)?;
        }
        return conclude(arguments, &generated, Basis::default());
    }

    meter.stage(&format!("loading {}", directory.display()));
    let loading = request.load_options(files, tree.is_some())?;
    for edit in &loading.edits {
        meter.stage(&format!("adding {} to {}", edit.additions.join(", "), edit.path.display()));
    }
    let project = language.load(&directory, &loading)?;
    request.locate_methods(project.program())?;
    let filter = request.filter(project.program(), changes.is_some())?;
    let mut options = engine::Options {
        left_out: filter.left_out,
        keeper: state.keeper(),
        without: arguments.without.map(Into::into),
        ..arguments.exploring.options(request.targets, captures)
    };
    let basis = arguments.review.confine(&directory, &*project, changes.as_ref(), &mut options)?;
    let mut generated = engine::generate_with(&*project, &options, model, &meter)?;
    generated.report.warnings.extend(filter.warnings);
    let is_wanted = |path: &str| arguments.filter.admits(&directory, &request.config, path);
    generated.report.unloaded =
        arguments.review.unloaded(&directory, language, project.program(), is_wanted)?;
    arguments.review.judge(&mut generated.report, changes.as_ref(), project.program());
    if !is_shard {
        generated.report.earlier_tests = state.earlier_tests();
    }
    drop(meter);
    // What an interrupted run found is not worth showing.
    drop(session::uninterrupted());

    if let Some(tree) = &tree {
        let mut changes = Change::for_build(&loading.edits, &generated.files);
        changes.extend(generated.files.iter().map(Change::from));
        state.write(tree, language, changes, &generated.report)?;
    }
    conclude(arguments, &generated, basis)
}

impl<'a> Request<'a> {
    fn new(arguments: &'a Generate) -> Result<Self> {
        let (directory, language) = locate::project(&arguments.directory)?;
        let mut targets = Vec::new();
        let (methods, lines): (Vec<_>, Vec<_>) =
            arguments.targets.iter().partition(|typed| typed.contains('#') && !typed.contains(':'));
        for typed in lines {
            add(&mut targets, locate::target(&directory, typed)?);
        }
        let config = config::load(&directory)?;
        Ok(Self { arguments, directory, language, config, targets, methods })
    }

    /// See [`LoadOptions::files`].
    fn files(&self, changes: Option<&Changes>) -> Vec<String> {
        let targets = self.targets.iter().filter(|_| self.methods.is_empty()).map(|target| &target.path);
        targets.chain(changes.into_iter().flat_map(|changes| changes.files.keys())).cloned().collect()
    }

    fn load_options(&self, files: Vec<String>, may_write: bool) -> Result<LoadOptions> {
        let (arguments, mut seams, mut edits) = (self.arguments, self.config.seams.clone(), Vec::new());
        arguments.with.iter().for_each(|library| library.turn_on(&mut seams));
        if arguments.add_dependencies {
            edits.extend(self.language.missing_dependencies(&self.directory)?);
        }
        if may_write {
            edits.extend(self.language.seam_dependencies(&self.directory, &seams)?);
        }
        let mutants = !arguments.no_mutants && arguments.targets.is_empty();
        let (unconfined, style) = (arguments.exploring.workers.unconfined, self.config.style.clone());
        Ok(LoadOptions { files, unconfined, seams, mutants, style, edits })
    }

    fn locate_methods(&mut self, program: &Program) -> Result<()> {
        for typed in &self.methods {
            functions::branches(program, typed)?.into_iter().for_each(|it| add(&mut self.targets, it));
        }
        Ok(())
    }

    /// A target is wanted whatever the includes and excludes say.
    fn filter(&self, program: &Program, is_diff: bool) -> Result<Filter> {
        let Self { arguments, directory, config, .. } = self;
        match self.targets[..] {
            [] if is_diff => Ok(Filter::of_part(program, directory, config, &arguments.filter)),
            [] => Filter::new(program, directory, config, &arguments.filter),
            _ => Ok(Filter::default()),
        }
    }
}

fn conclude(arguments: &Generate, generated: &Generated, basis: Basis) -> Result<Exit> {
    let typed = locate::without_pattern(&arguments.directory);
    let stored = arguments.review.store_shard(typed, generated, basis)?.unwrap_or_else(|| typed.join(REPORT));
    let stored = stored.strip_prefix(".").unwrap_or(&stored).to_string_lossy();
    let files = match arguments.review.shard {
        Some(_) => Files::Shard { file: &stored },
        None if arguments.dry_run => Files::DryRun,
        None => Files::Written { report: &stored },
    };
    arguments.format.print(&generated.report, files)?;
    Ok(exit(&generated.report))
}

fn add(targets: &mut Vec<Target>, target: Target) {
    if !targets.contains(&target) {
        targets.push(target);
    }
}

fn exit(report: &Report) -> Exit {
    let statuses = || report.targets.iter().map(|target| &target.status);
    if statuses().any(|status| matches!(status, TargetStatus::Open { .. })) {
        Exit::TargetNotReached
    } else if statuses().any(|status| *status == TargetStatus::Unreachable) {
        Exit::TargetUnreachable
    } else if report.gate.is_some_and(|gate| !gate.passed) {
        Exit::BelowLimit
    } else {
        Exit::Done
    }
}
