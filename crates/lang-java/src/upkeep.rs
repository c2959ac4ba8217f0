//! Reads, runs and repairs the generated tests that a project already has.

mod checks;
mod members;
mod repair;
mod runs;
mod tidy;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;

use api::upkeep::{
    Build, Environment, Mismatch, Objection, Repair, Showing, TestGroup, Upkeep, is_generated,
};
use api::{Conformity, Error, Result, TestFile};

pub(crate) use self::members::members;
use self::runs::Bench;
use crate::build::absolute;
use crate::load::{java_files, relative};
use crate::source::Sources;
use crate::text::Text;

pub(crate) struct Keeper<'a> {
    sources: &'a Sources,
    /// It stays warm for as long as groups are of its module.
    bench: Option<Bench<'a>>,
}

impl<'a> Keeper<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, bench: None }
    }
}

/// The index of the module that has a test file, and the name of the package that its directory stands for.
fn home(sources: &Sources, path: &Path) -> Option<(usize, String)> {
    sources.modules.iter().enumerate().find_map(|(index, module)| {
        let within = module.test_roots.iter().find_map(|root| path.parent()?.strip_prefix(root).ok())?;
        Some((index, within.to_str()?.replace('/', ".")))
    })
}

impl Upkeep for Keeper<'_> {
    fn groups(&self) -> Result<Vec<TestGroup>> {
        let (sources, program) = (self.sources, &self.sources.program);
        if let Some(it) = sources.warnings.iter().find(|it| it.message.contains("it does not compile")) {
            let error = it
                .message
                .split_once('(')
                .and_then(|it| it.1.rsplit_once(");"))
                .map_or(&*it.message, |it| it.0);
            let advice = format!("mend it, until `{}` succeeds", sources.build.tool.compile_command());
            return Err(Error::input(
                format!("the project does not compile:\n{}: {error}", it.subject),
                advice,
            ));
        }
        let mut groups = BTreeMap::<PathBuf, TestGroup>::new();
        let paths: BTreeSet<PathBuf> =
            sources.modules.iter().flat_map(|it| java_files(&it.test_roots)).collect();
        for path in paths {
            let text = driver::read_test_file(&path).filter(|text| is_generated(text));
            let Some((text, (index, name))) = text.zip(home(sources, &path)) else { continue };
            let package = program
                .package_ids()
                .find(|id| sources.module_index(*id) == index && program[*id].path == name);
            let is_below = sources.modules[index].root.starts_with(&sources.directory);
            if package.map_or(is_below, |id| program[id].selected) {
                let group = groups.entry(path.with_file_name("")).or_default();
                (group.name, group.package) = (name, package);
                group.files.push(TestFile { path: relative(&path, &sources.directory), text });
            }
        }
        Ok(groups.into_values().collect())
    }

    fn build(&mut self, group: &TestGroup, files: &[TestFile], build: Build) -> Result<Vec<Objection>> {
        let (module, package) = home(self.sources, &absolute(&self.sources.directory, &group.files[0].path))
            .ok_or_else(|| Error::internal("building generated tests", "they lie in no module"))?;
        let bench = match self.bench.take().filter(|bench| bench.module == module) {
            Some(bench) => bench,
            None => Bench::new(self.sources, module)?,
        };
        self.bench.insert(bench).build(package, files, build)
    }

    fn run(&mut self, tests: &[String], environment: Environment, times: u32) -> Result<Vec<Showing>> {
        self.bench.as_mut().map_or(Ok(Vec::new()), |bench| bench.run(tests, environment, times))
    }

    fn repair(&self, group: &TestGroup, files: &[TestFile], objection: &Objection) -> Option<Repair> {
        let file = files.iter().find(|file| file.path == objection.path)?;
        repair::repair(self.sources, &group.name, &Text::new(&file.text), objection)
    }

    fn importing(&self, source: &str, import: &str) -> String {
        tidy::importing(source, import)
    }

    fn retitle(&self, title: &str, mismatch: &Mismatch) -> Option<String> {
        tidy::retitled(title, mismatch)
    }

    fn format(&self, files: &mut [TestFile]) -> Result<Conformity> {
        // A file keeps its own licence header, and not the one that a new file would get.
        let start = |file: &TestFile| Text::new(&file.text).bytes(0..0).start;
        let headers: Vec<String> =
            files.iter_mut().map(|file| file.text.drain(..start(file)).collect()).collect();
        let conformity = crate::build::conform(self.sources, files)?;
        for (file, header) in files.iter_mut().zip(headers) {
            file.text.replace_range(..start(file), &header);
        }
        Ok(conformity)
    }

    fn assume(&self, group: &TestGroup, files: &[TestFile]) -> Result<()> {
        let failed = |cause| Error::internal("copying tests", cause);
        let directory = driver::scratch_directory(self.sources.scratch.path(), "assumed")?.keep();
        let mut assumed = self.sources.builds.assumed.lock().unwrap_or_else(PoisonError::into_inner);
        for old in &group.files {
            let path = absolute(&self.sources.directory, &old.path);
            let stand_in = directory.join(path.file_name().unwrap_or_default());
            let text = files.iter().find(|file| file.path == old.path).map_or("", |file| &file.text);
            fs::write(&stand_in, crate::emit::ascii(text)).map_err(failed)?;
            assumed.insert(path, stand_in);
        }
        Ok(())
    }
}
