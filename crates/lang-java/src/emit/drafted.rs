//! Tries the tests that a model writes: tidies, vets, compiles and runs them, and offers repairs.

mod fitness;
mod imports;
mod repair;
mod tidy;

use std::collections::BTreeSet;

use api::{Adopted, Catalog, Examination, Examiner, Flaw, FlawKind, Result, Template, TestFile, Trial};
use ir::Edge;

use self::imports::Index;
use super::file::{File, Placed};
use super::literal::ascii;
use super::package::Package;
use super::verify::{Fault, Faults, Trouble, Verifier};
use super::wording::Java;
use super::words::lower_camel;
use crate::run::coverage_of;
use crate::source::Sources;
use crate::text::Text;

const COMMENT: &str =
    "/** Written by a language model. Expected values record current behaviour; review before merging. */";
const CLASS: &str = "PathsmithDraftTest";
const METHOD: &str = "draft";
/// How often an adopted test stands in each of the verifier's four orders.
const REPEATS: usize = 16;

struct Drafts<'a> {
    package: &'a Package<'a>,
    verifier: Verifier<'a>,
    index: Index<'a>,
    /// The package's other new files.
    files: Vec<TestFile>,
}

pub fn examine(
    sources: &Sources,
    catalog: &Catalog,
    files: &[TestFile],
    work: &mut Examination,
) -> Result<()> {
    let package = &Package::new(sources, catalog);
    work(&mut Drafts {
        package,
        verifier: Verifier::new(package)?,
        index: Index::new(package),
        files: files.to_vec(),
    })
}

fn file(class: &str, text: &str, tests: impl IntoIterator<Item = String>) -> File {
    let placed = |name| Placed { index: 0, name, lines: 0..usize::MAX, statements: Vec::new() };
    File { class: class.to_owned(), text: ascii(text), tests: tests.into_iter().map(placed).collect() }
}

fn class_of(file: &TestFile) -> &str {
    file.path.rsplit('/').next().unwrap_or_default().trim_end_matches(".java")
}

/// The worst first. A stub that is never used fails nothing without Mockito's extension.
fn listed(faults: Faults) -> Vec<Fault> {
    let mut faults: Vec<_> =
        faults.into_values().flatten().filter(|it| it.trouble != Trouble::UnusedStub).collect();
    faults.sort_by_key(|fault| fault.trouble != Trouble::Harmful);
    faults
}

impl Examiner for Drafts<'_> {
    fn conventions(&self) -> String {
        let module = self.package.sources.module(self.package.catalog.package);
        format!(
            "Java {}, with JUnit {} and {}. The test is in the package of the code. Write imports and a class with \
            exactly one @Test method, which sets up all that it needs, and no other annotation.",
            module.release,
            if self.package.tools.is_jupiter { 5 } else { 4 },
            module.mockito.map_or("no mocking library".to_owned(), |version| format!("Mockito {version}")),
        )
    }

    fn try_out(&mut self, draft: &str) -> Result<Trial> {
        let test = tidy::tidied(draft, self.access());
        Ok(Trial { outcome: self.examine(&Text::new(&test))?, test })
    }

    fn adopt(&mut self, test: &str, purpose: Edge) -> Result<std::result::Result<Adopted, Flaw>> {
        let (class, method) = self.names(purpose);
        let (imports, members) = tidy::split(&Text::new(&Text::new(test).renamed(&method)));
        let imports = tidy::used(&imports, &Text::new(&members));
        let indented = members.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n");
        let body =
            format!("{COMMENT}\n{}class {class} {{\n\n{}}}\n", self.access(), indented.collect::<String>());
        let parts = [self.clause(), imports, body];
        let source = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n");
        let other = |it: &TestFile| file(class_of(it), &it.text, Text::new(&it.text).test_names());
        let own = file(&class, &source, vec![method.clone(); REPEATS]);
        let files: Vec<File> = self.files.iter().map(other).chain([own]).collect();
        let mut faults = listed(self.verifier.compile(&files)?);
        if faults.is_empty() {
            faults = listed(self.verifier.run(&files)?);
        }
        if let Some(fault) = faults.first() {
            let summary = "it does not pass every time together with the other tests";
            return Ok(Err(Flaw::new(FlawKind::FailsAssertion, summary).saying(detail(fault))));
        }
        let directory = super::relative_test_directory(self.package.sources, self.package.catalog);
        let file = TestFile { path: format!("{directory}{class}.java"), text: ascii(&source) };
        self.files.push(file.clone());
        Ok(Ok(Adopted { file, name: format!("{class}#{method}") }))
    }
}

impl Drafts<'_> {
    fn access(&self) -> &'static str {
        if self.package.tools.is_jupiter { "" } else { "public " }
    }

    fn clause(&self) -> String {
        if self.package.name.is_empty() { String::new() } else { format!("package {};", self.package.name) }
    }

    fn names(&self, purpose: Edge) -> (String, String) {
        let program = self.package.program;
        let function = &program[program.outermost(program[purpose.site()].function)];
        let subject = super::top_level(&function.name);
        let taken = self.package.neighbours.iter().map(String::as_str).chain(self.files.iter().map(class_of));
        let taken: BTreeSet<_> = taken.map(str::to_lowercase).collect();
        let infixes =
            [String::new(), "Paths".to_owned()].into_iter().chain((2..).map(|it| format!("Paths{it}")));
        let class = infixes
            .map(|infix| format!("{subject}{infix}Test"))
            .find(|it| !taken.contains(&it.to_lowercase()));
        let method = lower_camel(function.name.rsplit('.').next().unwrap_or_default());
        let condition = lower_camel(&naming::edge_in_words(&Java, program, purpose));
        let or = |name: String, fallback: &str| if name.is_empty() { fallback.to_owned() } else { name };
        (class.unwrap_or_default(), format!("{}_{}", or(method, "test"), or(condition, "runs")))
    }

    fn examine(&mut self, text: &Text) -> Result<std::result::Result<BTreeSet<Edge>, Flaw>> {
        if let Err(flaw) = fitness::check(text) {
            return Ok(Err(flaw));
        }
        // The file keeps the lines of the text.
        let renamed = text.renamed(METHOD);
        let (imports, members) = renamed.split_at(tidy::end_of_imports(text));
        let source = format!("{} {imports} {}class {CLASS} {{ {members}\n}}\n", self.clause(), self.access());
        let files = [file(CLASS, &source, [METHOD.to_owned()])];
        let errors = listed(self.verifier.compile(&files)?);
        if let Some(first) = errors.first() {
            let flaw = Flaw::does_not_compile(detail(first)).at(text.source, first.line);
            let repair = self.index.repair(text, &errors).map(|test| (Template::Import, test));
            return Ok(Err(Flaw { repair, ..flaw }));
        }
        if let Some(fault) = listed(self.verifier.run(&files)?).first() {
            return Ok(Err(match fault.trouble {
                Trouble::Harmful => Flaw::new(FlawKind::Crashes, "it hangs, or changes what lies outside it")
                    .saying(&fault.reason),
                _ => repair::diagnose(self.package, text, fault.line, detail(fault)),
            }));
        }
        let (sources, package) = (self.package.sources, self.package.catalog.package);
        let class = [format!("{}.{CLASS}", self.package.name).trim_start_matches('.').to_owned()];
        let probe =
            || coverage_of(sources, package, &self.verifier.classes(), &class).map(BTreeSet::from_iter);
        Ok(Ok(&probe()? & &probe()?))
    }
}

/// What the compiler or the exception said.
fn detail(fault: &Fault) -> &str {
    fault.reason.split_once(": ").map_or(&fault.reason, |(_, detail)| detail)
}
