//! Leaves out the files that do not compile, so that the others can still get tests.

use std::fs;

use api::{Error, Result, Warning};

use super::facts_program::{self, Compiled, Rejection};
use super::plan::{PlannedFile, relative};
use crate::source::Sources;

/// Each round finds the files that needed those of the last. After this many, whole modules go.
const MOST_ROUNDS: usize = 12;
const ERRORS_SHOWN: usize = 5;

/// Fails with javac's first errors if nothing that was asked for is left. `only` are the files that must stay.
pub(super) fn compile(
    sources: &mut Sources,
    plan: &mut Vec<PlannedFile>,
    only: &[String],
) -> Result<Compiled> {
    let (mut first_errors, mut round) = (None, 0);
    loop {
        let rejection = match facts_program::run(sources, plan)? {
            Ok(compiled) => return Ok(compiled),
            Err(rejection) => rejection,
        };
        let errors = first_errors.get_or_insert_with(|| {
            let errors = Vec::from_iter(rejection.errors.iter().take(ERRORS_SHOWN).cloned()).join("\n");
            errors.replace(&format!("{}/", sources.directory.display()), "")
        });
        round += 1;
        let count = plan.len() + sources.modules[rejection.module].generated_roots.len();
        leave_out(sources, plan, &rejection, round);
        let is_stuck = count == plan.len() + sources.modules[rejection.module].generated_roots.len();
        let stays = |name: &String| plan.iter().any(|file| file.path == sources.directory.join(name));
        if is_stuck || !plan.iter().any(|file| file.selected) || !only.iter().all(stays) {
            let advice = format!("mend it, until `{}` succeeds", sources.build.tool.compile_command());
            return Err(Error::input(format!("the project does not compile:\n{errors}"), advice));
        }
        for classes in sources.modules.iter().map(|module| &module.classes) {
            (fs::remove_dir_all(classes.with_file_name("")).and_then(|()| fs::create_dir_all(classes)))
                .map_err(|cause| Error::internal("making a temporary directory", cause))?;
        }
    }
}

fn leave_out(sources: &mut Sources, plan: &mut Vec<PlannedFile>, rejection: &Rejection, round: usize) {
    let warning = |subject: String, error: &str| Warning {
        subject,
        message: format!(
            "skipped, because it does not compile ({error}); no test of its module runs until it does"
        ),
    };
    let count = plan.len();
    plan.retain(|file| {
        let prefix = format!("{}:", file.path.display());
        let error = rejection
            .errors
            .iter()
            .find_map(|line| line.strip_prefix(&prefix))
            .filter(|_| round <= MOST_ROUNDS);
        let subject = relative(&file.path, &sources.directory);
        sources.warnings.extend(error.map(|error| warning(subject, &format!("line {error}"))));
        error.is_none()
    });
    if plan.len() == count {
        let module = &mut sources.modules[rejection.module];
        plan.retain(|file| file.module != rejection.module);
        module.generated_roots.clear();
        sources
            .warnings
            .push(warning(module.name.clone(), rejection.errors.first().map_or("", String::as_str)));
    }
}
