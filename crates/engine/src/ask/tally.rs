//! Counts what each task asked, and what came of it.

use std::collections::{BTreeMap, BTreeSet};

use api::{ModelReport, Task, TaskReport, Template};
use ir::Edge;
use llm::Reply;

/// How far an answer got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Unusable,
    Compiled,
    Ran,
    Passed,
}

#[derive(Default)]
pub struct Tally {
    tasks: BTreeMap<Task, Count>,
    pub templates: BTreeMap<Template, u32>,
}

#[derive(Default)]
pub struct Count {
    requests: u32,
    cached: u32,
    prompt_tokens: u64,
    reply_tokens: u64,
    pub marks: Vec<Mark>,
    pub targets: BTreeSet<Edge>,
    /// The edges that were open until one of its answers.
    pub gains: BTreeSet<Edge>,
}

impl Tally {
    pub fn of(&mut self, task: Task) -> &mut Count {
        self.tasks.entry(task).or_default()
    }

    pub fn asked(&mut self, task: Task, was_made: bool, reply: Option<&Reply>) {
        let count = self.of(task);
        count.requests += u32::from(was_made);
        match reply {
            Some(reply) if reply.cached => count.cached += 1,
            Some(reply) => {
                count.prompt_tokens = count.prompt_tokens.saturating_add(reply.prompt_tokens);
                count.reply_tokens = count.reply_tokens.saturating_add(reply.reply_tokens);
            }
            None => {}
        }
    }

    /// A gain counts only if a test that was kept covers it.
    pub fn report(self, model: &str, covered: &BTreeSet<Edge>) -> ModelReport {
        let report = |(task, count): (Task, Count)| {
            let reached = |least: Mark| count.marks.iter().filter(|mark| **mark >= least).count() as u32;
            let (answers, gains) = (reached(Mark::Unusable), &count.gains & covered);
            let rate = |least| (answers > 0).then(|| f64::from(reached(least)) / f64::from(answers));
            TaskReport {
                task,
                requests: count.requests,
                cached: count.cached,
                answers,
                compiled: reached(Mark::Compiled),
                ran: reached(Mark::Ran),
                passed: reached(Mark::Passed),
                compile_rate: rate(Mark::Compiled),
                run_pass_rate: rate(Mark::Ran),
                assertion_pass_rate: rate(Mark::Passed),
                branches_covered: gains.len() as u32,
                paths_targeted: count.targets.len() as u32,
                paths_lifted: gains.intersection(&count.targets).count() as u32,
                prompt_tokens: count.prompt_tokens,
                reply_tokens: count.reply_tokens,
            }
        };
        let tasks = self.tasks.into_iter().map(report).collect();
        ModelReport { model: model.to_owned(), tasks, templates: self.templates }
    }
}
