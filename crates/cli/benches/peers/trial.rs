//! Which runs the benchmark is made of.

use std::num::NonZeroU32;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::options::Options;
use crate::project::Project;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Tool {
    Pathsmith,
    Evosuite,
    EvosuiteDefault,
    Fuzz,
    Handwritten,
    SearchOnly,
    SolverOnly,
    Traffic,
}

impl Tool {
    pub const COMPARED: [Tool; 5] =
        [Tool::Pathsmith, Tool::Evosuite, Tool::EvosuiteDefault, Tool::Fuzz, Tool::Handwritten];
    /// The peers that are given a time.
    pub const GENERATORS: [Tool; 3] = [Tool::Evosuite, Tool::EvosuiteDefault, Tool::Fuzz];
    pub const ABLATIONS: [Tool; 4] = [Tool::SearchOnly, Tool::SolverOnly, Tool::Pathsmith, Tool::Traffic];

    pub fn label(self) -> &'static str {
        match self {
            Tool::Pathsmith => "Pathsmith",
            Tool::Evosuite => "EvoSuite",
            Tool::EvosuiteDefault => "EvoSuite as shipped",
            Tool::Fuzz => "go test -fuzz",
            Tool::Handwritten => "handwritten",
            Tool::SearchOnly => "search only",
            Tool::SolverOnly => "solver only",
            Tool::Traffic => "with traffic",
        }
    }

    pub fn is_pathsmith(self) -> bool {
        Tool::ABLATIONS.contains(&self)
    }

    fn applies_to(self, project: &Project) -> bool {
        match self {
            Tool::Pathsmith => true,
            Tool::Evosuite | Tool::EvosuiteDefault => project.is_library() && project.is_java(),
            Tool::Fuzz | Tool::Handwritten => project.is_library() && !project.is_java(),
            Tool::SearchOnly | Tool::SolverOnly => project.is_small(),
            Tool::Traffic => !project.is_library(),
        }
    }
}

/// One run of one tool on one project.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub project: String,
    pub tool: Tool,
    pub seed: u64,
    /// The run gets the project's time allowance divided by this.
    pub divisor: u32,
}

impl Trial {
    /// Fit for a directory.
    pub fn name(&self) -> String {
        let tool = self.tool.to_possible_value().unwrap_or_else(|| unreachable!("no tool is hidden"));
        format!("{}-{}-seed{}-divisor{}", self.project, tool.get_name(), self.seed, self.divisor)
    }
}

/// Each tool's longest run comes first, so that a cold cache weighs least.
pub fn planned(options: &Options, project: &Project, seed: u64) -> Vec<Trial> {
    let is_chosen = |tool: &Tool| match options.tools.is_empty() {
        true => *tool != Tool::EvosuiteDefault,
        false => options.tools.contains(tool),
    };
    let mut curve: Vec<u32> = options.divisors.iter().copied().map(NonZeroU32::get).collect();
    curve.sort_unstable();
    curve.dedup();
    let mut trials = Vec::new();
    for &tool in Tool::value_variants().iter().filter(|tool| is_chosen(tool) && tool.applies_to(project)) {
        let is_peer = Tool::GENERATORS.contains(&tool);
        let is_compared = project.is_library() && (is_peer || tool == Tool::Pathsmith);
        if is_compared || seed == options.seeds[0] {
            let has_curve = is_compared && (!is_peer || options.peer_curves);
            let seed = if tool == Tool::Handwritten { 0 } else { seed };
            let trial = |&divisor| Trial { project: project.name().to_owned(), tool, seed, divisor };
            trials.extend(if has_curve { &curve[..] } else { &[1] }.iter().map(trial));
        }
    }
    trials
}
