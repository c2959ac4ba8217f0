//! Parameter completion and path lifting: the answers become cases, which exploring builds on.

use std::collections::BTreeSet;

use api::{Case, Depth, Observation, Result, Source, Task};
use ir::Edge;
use llm::{Conversation, Prompt, Reply, TARGET_MARK};
use serde_json::{Value as Json, json};

use super::Consultant;
use super::agenda::{Agenda, Means, function_of, without_cases};
use super::edit::Editor;
use super::path::Path;
use super::show::Shower;
use super::tally::Mark;
use crate::explore::{Explorer, Lead};
use crate::select::minimise;

/// A function with fewer recorded calls than this, each by another way, has little traffic.
const ENOUGH_TRAFFIC: usize = 3;
const MOST_CASES: usize = 3;
const LONGEST_ANALYSIS: usize = 1500;
/// Servers write the keys in this order, which is alphabetical, so the analysis comes before the inputs.
const ANALYSIS: &str = "analysis";
const INPUTS: &str = "inputs";

/// What came of a reply.
#[derive(Default)]
struct Attempt {
    /// The first of its cases, and how that ran.
    first: Option<(Case, Observation)>,
    /// Its keys whose values could not be used, as the model wrote them.
    dropped: Vec<String>,
}

fn object(properties: Json) -> Json {
    let required: Vec<&String> = properties.as_object().into_iter().flat_map(|all| all.keys()).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

/// The sets of inputs in a reply, with or without the wrapping that was asked for.
fn answers(reply: &Reply) -> Vec<Json> {
    let Some(found) = llm::reply::json_in(&reply.text, INPUTS) else { return Vec::new() };
    match found.get(INPUTS).unwrap_or(&found) {
        Json::Array(sets) if sets.iter().all(Json::is_object) => {
            sets.iter().take(MOST_CASES).cloned().collect()
        }
        inputs => vec![inputs.clone()],
    }
}

/// Clears away what the search left in a case and the miss does not need, and gives its run.
fn tidy(explorer: &Explorer, lead: &mut Lead, path: &Path) -> Result<Observation> {
    explorer.workshop.with_bench(|bench| {
        let run = bench.run_one(&lead.case, Depth::Trace)?;
        let (Some(mut factory), true) = (explorer.factory(&lead.case), run.end.is_testable()) else {
            return Ok(run);
        };
        let Some(exit) = path.exit(&run) else { return Ok(run) };
        let is_as_near =
            |_: &Case, other: &Observation| other.end == run.end && path.exit(other) == Some(exit);
        let ordinary = factory.case(lead.case.callable);
        lead.case = minimise(bench, &mut factory, lead, &ordinary, &is_as_near, None)?;
        bench.run_one(&lead.case, Depth::Trace)
    })
}

impl Consultant<'_> {
    pub(super) fn lift_all(&mut self, explorer: &mut Explorer) -> Result<()> {
        let (program, open) = (self.project.program(), without_cases(explorer));
        let (mut agenda, mut completed) = (Agenda::new(Means::Case), BTreeSet::new());
        // Tests as source come later, and must not find the package's requests spent.
        let [own, later] =
            [Means::Case, Means::Source].map(|means| Agenda::new(means).pending(explorer, &open).len());
        let reserved = (self.allowance as usize * later / (own + later).max(1)) as u32;
        while let Some(edge) = agenda.next(explorer, &without_cases(explorer)) {
            let Some(nearest) = explorer.nearest_to(edge) else { continue };
            if !self.may_ask() || self.allowance <= reserved {
                break;
            }
            let name = &program[function_of(program, edge)].name;
            self.progress.stage(&format!("asking the model for inputs to {name}"));
            let callable = nearest.case.callable;
            if explorer.traffic_of(callable) < ENOUGH_TRAFFIC && completed.insert(callable) {
                self.complete(explorer, &nearest.case)?;
            }
            if explorer.archive.of(edge).is_empty() && !self.lift(explorer, edge)? {
                agenda.failed(program, edge);
            }
        }
        Ok(())
    }

    /// Shows no example, which a model would only imitate.
    fn complete(&mut self, explorer: &mut Explorer, case: &Case) -> Result<()> {
        let (scope, simplifier) = (explorer.workshop.scope, self.simplifier()?);
        let (Some(function), Some(mut factory)) =
            (scope.catalog[case.callable].function, explorer.factory(case))
        else {
            return Ok(());
        };
        let ordinary = Lead { case: factory.case(case.callable), source: Source::Search, record: None };
        let mut conversation = Conversation::new(simplifier.names());
        let code = simplifier.simplify(function, None, &mut conversation.names);
        let mut shower = Shower { scope, names: &mut conversation.names, is_recorded: explorer.has_traffic };
        let (parameters, schema) = (shower.parameters(case.callable), shower.schema(case.callable));
        conversation
            .expect(object(json!({INPUTS: {"type": "array", "items": schema, "maxItems": MOST_CASES}})));
        let count = MOST_CASES.to_string();
        conversation.say(
            Prompt::ParameterCompletion,
            &[
                ("code", &code.function),
                ("context", &code.context),
                ("parameters", &parameters),
                ("count", &count),
            ],
        );
        if let Some(reply) = self.ask(Task::ParameterCompletion, &conversation) {
            self.attempt(Task::ParameterCompletion, &reply, &mut conversation, &ordinary, explorer)?;
        }
        Ok(())
    }

    /// Says whether the edge got a case.
    fn lift(&mut self, explorer: &mut Explorer, edge: Edge) -> Result<bool> {
        let (scope, simplifier) = (explorer.workshop.scope, self.simplifier()?);
        let Some(mut base) = explorer.nearest_to(edge) else { return Ok(false) };
        let Some(function) = scope.catalog[base.case.callable].function else { return Ok(false) };
        let (path, is_recorded) =
            (Path::to(edge, explorer, scope.program, &simplifier), explorer.has_traffic);
        let run = tidy(explorer, &mut base, &path)?;
        let mut conversation = Conversation::new(simplifier.names());
        let names = &mut conversation.names;
        let code = simplifier.simplify(function, Some(edge), names);
        let (conditions, turn) = (path.conditions(names), path.turn(&run, is_recorded, names));
        let mut shower = Shower { scope, names, is_recorded };
        let (parameters, nearest) =
            (shower.parameters(base.case.callable), shower.case(&base.case).to_string());
        let (analysis, inputs) =
            (json!({"type": "string", "maxLength": LONGEST_ANALYSIS}), shower.schema(base.case.callable));
        conversation.expect(object(json!({ANALYSIS: analysis, INPUTS: inputs})));
        conversation.say(
            Prompt::PathLifting,
            &[
                ("mark", TARGET_MARK),
                ("code", &code.function),
                ("context", &code.context),
                ("parameters", &parameters),
                ("path", &conditions),
                ("nearest", &nearest),
                ("turn", &turn),
            ],
        );
        for _ in 0..self.model.rounds {
            let Some(reply) = self.ask(Task::PathLifting, &conversation) else { break };
            self.tally.of(Task::PathLifting).targets.insert(edge);
            let attempt = self.attempt(Task::PathLifting, &reply, &mut conversation, &base, explorer)?;
            if !explorer.archive.of(edge).is_empty() {
                return Ok(true);
            }
            let turn = match attempt.first {
                Some((case, run)) => {
                    base.case = case;
                    path.turn(&run, is_recorded, &mut conversation.names)
                }
                None => "The answer held no inputs that could be used.".to_owned(),
            };
            conversation.hear(&reply.text);
            conversation
                .say(Prompt::PathFeedback, &[("turn", &turn), ("dropped", &attempt.dropped.join(", "))]);
        }
        Ok(false)
    }

    /// Lays each answer over the base, runs it, and lets exploring go on from there.
    fn attempt(
        &mut self,
        task: Task,
        reply: &Reply,
        conversation: &mut Conversation,
        base: &Lead,
        explorer: &mut Explorer,
    ) -> Result<Attempt> {
        let Some(factory) = explorer.factory(&base.case) else { return Ok(Attempt::default()) };
        let shower = Shower {
            scope: factory.scope,
            names: &mut conversation.names,
            is_recorded: explorer.has_traffic,
        };
        let mut editor = Editor::new(shower, factory);
        let answers = answers(reply);
        let cases: Vec<Case> = answers.iter().filter_map(|answer| editor.case(&base.case, answer)).collect();
        let mut attempt = Attempt { first: None, dropped: editor.dropped };
        self.tally.of(task).marks.extend(vec![Mark::Unusable; answers.len().max(1) - cases.len()]);
        if cases.is_empty() {
            self.warn("a reply held no inputs that could be used");
        }
        for case in &cases {
            let (run, mark) = explorer.workshop.with_bench(|bench| {
                let run = bench.run_one(case, Depth::Full)?;
                let mark = match run.end.is_testable() {
                    true if bench.run_one(case, Depth::Full)?.effects == run.effects => Mark::Passed,
                    true => Mark::Ran,
                    false => Mark::Compiled,
                };
                Ok((run, mark))
            })?;
            self.tally.of(task).marks.push(mark);
            attempt.first.get_or_insert((case.clone(), run));
        }
        let open = without_cases(explorer);
        let lead = |case| Lead { case, source: Source::Model, record: base.record.clone() };
        explorer.build_on(cases.into_iter().map(lead).collect(), self.deadline)?;
        self.tally.of(task).gains.extend(&open - &without_cases(explorer));
        Ok(attempt)
    }
}
