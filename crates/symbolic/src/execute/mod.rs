//! Interprets a case over the IR, and records the conditions on its inputs that decided its path.
//!
//! A native trace, where there is one, has the last word at every branch. A gap in a model therefore
//! loses one condition, and not the rest of the path.

mod calls;
mod control;
mod database;
mod globals;
mod inputs;
mod interfaces;
mod intrinsics;
mod lists;
mod maps;
mod memory;
mod models;
mod objects;
mod operations;
mod patches;
mod request;
mod text;
mod value;

use api::{Case, Observation, Place, Scope, Step};
use control::Halt;
pub use inputs::{Alternative, Input, InputKind};
use ir::{BlockId, Edge, Fault, FunctionId, GlobalId, PackageId, Program, Span, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};
pub use value::Cause;
use value::{TypeArgs, Val};

use crate::term::{Term, Terms};

const MOST_DECISIONS: usize = 600;
const MOST_STEPS: u32 = 60_000;

/// Finds the parts of a program by name.
pub struct Links {
    functions: FxHashMap<String, FunctionId>,
    packages: FxHashMap<String, PackageId>,
    /// For each call that can be patched, an index into the program's patches.
    patches: FxHashMap<(FunctionId, Span), usize>,
}

/// An instruction. The one after a block's last is its terminator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub function: FunctionId,
    pub block: BlockId,
    pub instruction: usize,
    pub span: Span,
}

/// A condition on the inputs that held in a run.
#[derive(Clone, Debug)]
pub struct Decision {
    pub kind: DecisionKind,
    pub position: Position,

    /// How much of the trace came before it.
    pub step: usize,
    pub(crate) condition: Term,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DecisionKind {
    /// With the edge that the other way leads straight to, if there is one.
    Branch {
        taken: bool,
        other: Option<Edge>,
    },
    Check {
        fault: Fault,
        passed: bool,
    },
    /// The interpreter went by a value's concrete worth, as with an index. The solver may break it.
    Pin,
}

/// What interpreting one case found.
pub struct Execution<'a> {
    pub decisions: Vec<Decision>,
    /// Edges not taken, whose conditions hang on something unknown.
    pub blocked: Vec<(Edge, Cause<'a>)>,
    /// The last check that failed.
    pub fault: Option<Position>,
    /// The conditions that came out otherwise than in the native run.
    pub disagreements: usize,
    /// Whether anything panicked, even if it was recovered from.
    pub has_panicked: bool,
    pub statements: FxHashSet<(FunctionId, Span)>,
    /// For each result, the call that makes it differ from run to run, if one does.
    pub variations: Vec<Option<&'a str>>,
    /// The catalog's patches for the real calls that it made, in order. Calls inside such a call do not count.
    pub unpatched: Vec<GlobalId>,
    pub steps: u32,
    pub(crate) scope: Scope<'a>,
    pub(crate) terms: Terms,
    /// The seed, with a place for every answer and map entry that the code asked for.
    pub(crate) case: Case,
    pub(crate) inputs: Vec<Input<'a>>,
    /// Terms that went into library calls, whose outcome may change with them.
    pub(crate) exposed: Vec<Term>,
}

/// The path that the IR alone gives a case.
#[derive(Debug)]
pub struct Prediction {
    pub edges: Vec<Edge>,
    /// Whether it panics; `None` if the interpreter met a branch that it could not decide.
    pub panics: Option<bool>,
}

struct Machine<'a> {
    out: Execution<'a>,
    links: &'a Links,
    guide: Option<&'a [Step]>,
    cursor: usize,
    predicted: Vec<Edge>,
    /// Set in code whose probes are not at this point of the trace, such as initializers.
    muted: bool,
    /// Set once the inputs have been built.
    is_in_call: bool,
    /// The depth of the outermost call under way that could have been patched.
    patchable_depth: Option<u32>,
    decided: FxHashSet<Term>,
    here: Position,
    depth: u32,
    type_args: TypeArgs,
    panic: Option<Val<'a>>,
    cells: Vec<Val<'a>>,
    /// The pointer type that each object was allocated as.
    classes: FxHashMap<usize, TypeId>,
    maps: Vec<maps::MapObject<'a>>,
    channels: Vec<intrinsics::ChannelObject<'a>>,
    globals: FxHashMap<GlobalId, globals::GlobalCell>,
    /// For each package whose initializer has started, whether it stopped short.
    initialized: FxHashMap<PackageId, bool>,
    /// For each fake's method, how often it has been called, and its last answer.
    answers: FxHashMap<(Place, &'a str), (usize, Vec<Val<'a>>)>,
    errors_made: i64,
    session: database::Session<'a>,
    requests: Vec<request::Request<'a>>,
}

impl Links {
    pub fn new(program: &Program) -> Self {
        Self {
            functions: program.function_ids().map(|id| (program[id].key.clone(), id)).collect(),
            packages: program.package_ids().map(|id| (program[id].path.clone(), id)).collect(),
            patches: (program.patches.iter().enumerate())
                .flat_map(|(index, patch)| patch.calls.iter().map(move |call| (*call, index)))
                .collect(),
        }
    }

    pub fn function(&self, key: &str) -> Option<FunctionId> {
        self.functions.get(key).copied()
    }
}

/// Interprets a case along the path that a native run of it took.
pub fn follow<'a>(scope: Scope<'a>, links: &'a Links, case: &Case, run: &'a Observation) -> Execution<'a> {
    let mut machine = Machine::new(scope, links, case, Some(&run.trace));
    let _ = machine.run_case(run.call_start);
    machine.out
}

pub fn predict(scope: Scope<'_>, links: &Links, case: &Case) -> Prediction {
    let mut machine = Machine::new(scope, links, case, None);
    let panics = match machine.run_case(0) {
        Ok(()) => Some(false),
        Err(Halt::Panic) => Some(true),
        Err(Halt::Lost(_) | Halt::End) => None,
    };
    Prediction { edges: machine.predicted, panics }
}

impl<'a> Machine<'a> {
    fn new(scope: Scope<'a>, links: &'a Links, case: &Case, guide: Option<&'a [Step]>) -> Self {
        Self {
            out: Execution {
                decisions: Vec::new(),
                blocked: Vec::new(),
                fault: None,
                disagreements: 0,
                has_panicked: false,
                statements: FxHashSet::default(),
                variations: Vec::new(),
                unpatched: Vec::new(),
                steps: 0,
                scope,
                terms: Terms::default(),
                case: case.clone(),
                inputs: Vec::new(),
                exposed: Vec::new(),
            },
            links,
            guide,
            cursor: 0,
            predicted: Vec::new(),
            muted: false,
            is_in_call: false,
            patchable_depth: None,
            decided: FxHashSet::default(),
            here: Default::default(),
            depth: 0,
            type_args: TypeArgs::default(),
            panic: None,
            // The first cell backs every nil slice.
            cells: vec![Val::record(Vec::new())],
            classes: FxHashMap::default(),
            maps: Vec::new(),
            channels: Vec::new(),
            globals: FxHashMap::default(),
            initialized: FxHashMap::default(),
            answers: FxHashMap::default(),
            errors_made: 0,
            session: database::Session::default(),
            requests: Vec::new(),
        }
    }

    fn program(&self) -> &'a Program {
        self.out.scope.program
    }

    fn terms(&mut self) -> &mut Terms {
        &mut self.out.terms
    }

    fn holds(&self, condition: Term) -> bool {
        self.out.terms.value(condition).as_bool()
    }

    fn run_case(&mut self, call_start: usize) -> Result<(), Halt<'a>> {
        let case = self.out.case.clone();
        let args = self.build_case(&case)?;
        (self.cursor, self.is_in_call) = (call_start, true);
        let results = self.invoke(&self.out.scope.catalog[case.callable], args)?;
        self.out.variations = results.iter().map(|result| self.whole_variation(result)).collect();
        Ok(())
    }

    /// Parts of a larger value are left to repeated runs, which can tell one field from another.
    fn whole_variation(&mut self, result: &Val<'a>) -> Option<&'a str> {
        let value = if result.address().is_ok() { self.deref(result) } else { result.clone() };
        if let Val::Unknown(Cause::Varies(call)) = value { Some(call) } else { None }
    }

    /// Records that `condition` came out as it did on the seed.
    fn decide(&mut self, condition: Term, kind: DecisionKind) {
        let condition = if self.holds(condition) { condition } else { self.terms().not(condition) };

        if !self.out.terms.is_const(condition)
            && self.out.decisions.len() < MOST_DECISIONS
            && (kind == DecisionKind::Pin || self.decided.insert(condition))
        {
            self.out.decisions.push(Decision { kind, position: self.here, step: self.cursor, condition });
        }
    }

    /// The concrete worth of a length or index.
    fn pin(&mut self, term: Term) -> usize {
        let same = self.terms().unchanged(term);
        self.decide(same, DecisionKind::Pin);
        self.out.terms.position(term) as usize
    }
}
