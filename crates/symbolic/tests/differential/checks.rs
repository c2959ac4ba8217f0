//! The differential test, which each front end includes and gives random programs and arguments.
//!
//! `PATHSMITH_SEED` picks other programs.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use api::{Case, Depth, End, Harness, Observation, Project, Scope, Surroundings, Value};
use ir::Edge;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use symbolic::{DecisionKind, Effort, Flip, Links, Solver, follow, predict, prove};

use crate::{CASES, FUNCTIONS, SUBJECT_PREFIX, random_arguments, random_project};

struct World {
    project: Box<dyn Project + Send>,
    harness: Box<dyn Harness>,
    links: Links,
    runs: Vec<(Case, Observation)>,
    _directory: tempfile::TempDir,
}

static WORLD: LazyLock<World> = LazyLock::new(|| {
    let seed = std::env::var("PATHSMITH_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (directory, project) = random_project(&mut random);
    assert_eq!(ir::verify(project.program()), [""; 0]);
    let harness = project.harness(Default::default()).unwrap();
    let catalog = harness.catalog();
    let subjects = catalog
        .callable_ids()
        .filter(|id| catalog[*id].focal && catalog[*id].name.starts_with(SUBJECT_PREFIX));
    let cases: Vec<Case> =
        subjects.flat_map(|id| [id; CASES]).map(|id| Case::new(id, random_arguments(&mut random))).collect();
    assert_eq!(cases.len(), FUNCTIONS * CASES, "{:?}", catalog.uncallable.values().next());
    let runs = harness.start(Surroundings::Here).unwrap().run(&cases, Depth::Trace).unwrap();
    let links = Links::new(project.program());
    World { project, harness, links, runs: cases.into_iter().zip(runs).collect(), _directory: directory }
});

impl World {
    fn scope(&self) -> Scope<'_> {
        Scope { program: self.project.program(), catalog: self.harness.catalog() }
    }

    fn describe(&self, case: &Case) -> String {
        let (program, function) =
            (self.project.program(), self.harness.catalog()[case.callable].function.unwrap());
        format!(
            "{}\n{}",
            self.project.spell(self.harness.catalog(), case),
            program.source(function, program[function].span)
        )
    }
}

#[test]
fn the_ir_predicts_the_path_of_every_native_run() {
    let mut panics = 0;
    for (case, run) in &WORLD.runs {
        let predicted = predict(WORLD.scope(), &WORLD.links, case);
        assert_eq!(predicted.edges, run.edges().collect::<Vec<_>>(), "{}", WORLD.describe(case));
        assert_eq!(predicted.panics, Some(run.end != End::Returned), "{}", WORLD.describe(case));
        panics += usize::from(run.end != End::Returned);
    }
    assert!((1..WORLD.runs.len() / 2).contains(&panics), "{panics} runs panicked");
}

/// Flips every branch of one run of each function, and gives the proposals with whether they went as asked.
fn flips() -> Vec<(Case, Observation, bool)> {
    let mut runner = WORLD.harness.start(Surroundings::Here).unwrap();
    let mut flips = Vec::new();
    for (case, run) in WORLD.runs.iter().step_by(CASES) {
        let execution = follow(WORLD.scope(), &WORLD.links, case, run);
        assert_eq!(execution.disagreements, 0, "{}", WORLD.describe(case));
        let (decisions, mut solver) = (execution.decisions.clone(), Solver::new(execution));
        for (index, decision) in decisions.iter().enumerate().take(20) {
            let mut fresh = |ty, _: &str| match WORLD.project.program().types.kind(ty) {
                ir::Kind::Pointer(_) => Value::Pointer(Box::default()),
                _ => Value::Zero,
            };
            if let DecisionKind::Branch { other: Some(wanted), .. } = decision.kind
                && let Flip::Proposed(case) = solver.flip(index, Effort::Full, &mut fresh)
            {
                let run = runner.run(std::slice::from_ref(&case), Depth::Trace).unwrap().remove(0);
                let arrived = run.edges().any(|edge| edge == wanted);
                flips.push((case, run, arrived));
            }
        }
    }
    flips
}

static FLIPS: LazyLock<Vec<(Case, Observation, bool)>> = LazyLock::new(flips);

/// Not every one: the solver may break a pin, such as an index, or add an element that the code then rejects.
#[test]
fn nearly_every_solution_takes_the_branch_that_it_was_solved_for() {
    let missed: Vec<String> =
        FLIPS.iter().filter(|(.., arrived)| !arrived).map(|(case, ..)| WORLD.describe(case)).collect();
    assert!(FLIPS.len() > FUNCTIONS, "only {} flips", FLIPS.len());
    assert!(
        missed.len() * 20 <= FLIPS.len(),
        "{} of {} missed:\n{}",
        missed.len(),
        FLIPS.len(),
        missed.join("\n")
    );
}

#[test]
fn no_run_takes_a_branch_that_is_proved_unreachable() {
    let program = WORLD.project.program();
    let dead: BTreeSet<Edge> =
        program.function_ids().flat_map(|id| prove(program, id, &|_| true).edges).collect();
    assert!(dead.len() >= 5, "only {} branches were proved unreachable", dead.len());
    let runs = WORLD
        .runs
        .iter()
        .map(|(case, run)| (case, run))
        .chain(FLIPS.iter().map(|(case, run, _)| (case, run)));
    for (case, run) in runs {
        let taken = run.edges().find(|edge| dead.contains(edge));
        assert_eq!(
            taken.map(|edge| program[edge.site()].describe(edge.taken())),
            None,
            "{}",
            WORLD.describe(case)
        );
    }
}
