//! What the crates say to each other.

mod cache;
mod case;
mod catalog;
mod detail;
mod draft;
mod earlier;
mod error;
mod inputs;
mod language;
mod licence;
mod listing;
mod model_report;
mod mutation;
mod observation;
mod outline;
mod place;
mod progress;
mod recording;
mod rehearsal;
mod report;
mod review;
mod scan;
mod seams;
mod secrets;
mod sharing;
mod shell;
mod style;
mod suggestions;
mod suite;
mod text;
pub mod upkeep;
mod value;
mod written;

pub use cache::cache_directory;
pub use case::Case;
pub use catalog::{Callable, CallableId, Catalog, Form, Param, Recipe, Setting, Variable};
pub use detail::{
    Arrow, Branch, BranchKind, BranchState, Ending, FileDetail, FunctionDetail, NearMiss, Node, Visit,
    plain_text, source_hash,
};
pub use draft::{Adopted, Examination, Examiner, Flaw, FlawKind, Template, Trial};
pub use error::{Error, Result};
pub use inputs::{InputFiles, InputUnit, Inputs};
pub use language::{BuildEdit, Diagnosis, Harness, Language, LoadOptions, Project, Runner, Surroundings};
pub use licence::licence_header;
pub use listing::{DecidingInput, Feasibility, InputKind, ListedPath, PathCondition, PathEnd, PathListing};
pub use model_report::{ModelReport, Task, TaskReport};
pub use mutation::{Emphasis, Hit, MutantKind, MutantReport, Mutation, Survivor};
pub use observation::{Depth, Effects, End, FakeCall, Observation, Operands, Reading, Step, TRACE_LIMIT};
pub use outline::{Declaration, Extent, Outline, Statement, StatementKind, SymbolId, Vocabulary};
pub use place::{Part, Place, Root, Scope, Slot};
pub use progress::{Progress, Silent};
pub use recording::{COLLECTOR_VARIABLE, Deployment, Launch, Recorder};
pub use rehearsal::{Expected, Inserted, Insertion, Look, Performance, Rehearsal, Sighting, Take};
pub use report::{
    Coverage, FileReport, Finding, FindingKind, InputValue, MissingLibrary, OpenBranch, Origin,
    REPORT_VERSION, Reason, Report, Source, TargetReport, TargetStatus, TestReport, Warning,
};
pub use review::{DiffReport, Gate};
pub use scan::{Blocker, Scan, ScannedFunction};
pub use seams::{Remedy, Seams, fits, names};
pub use secrets::without_secrets;
pub use sharing::Sharing;
pub use shell::shell_line;
pub use style::{
    Assertions, ClassNames, Identifier, Mocks, Style, Subtests, Survey, TestNames, Testify, commonest,
};
pub use suggestions::{
    Replacement, RetrievedAssertion, SUGGESTIONS_VERSION, Suggestion, SuggestionOrigin, Suggestions,
    TestPlace, TriedMutant,
};
pub use suite::{Conformity, Suite, Test, TestFile, Verdict};
pub use text::{edited, line_at, quoted_length};
pub use value::{ContextState, Fake, Float, Invocation, Value};
pub use written::{Assertion, Callees, TestVariable, VariablePart, WrittenTest, mentions};
