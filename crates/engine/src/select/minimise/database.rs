//! What a case with a scripted database may lose, and what it should keep.

use api::{Case, Place, Value};

use super::{Keep, Minimiser};
use crate::inputs::database;

impl Minimiser<'_, '_, '_> {
    /// What a query was sent is worth keeping, however long the case is.
    pub(super) fn has_queried(&self) -> bool {
        let mut calls = self.run.effects.iter().flat_map(|effects| &effects.calls);
        calls.any(|call| ir::Database::is_question(&call.method) && !call.args.is_empty())
    }

    /// Tests that all have a database can share a table, whether or not each one uses it.
    pub(super) fn loses_database(&self, case: &Case) -> bool {
        let has_script = |case: &Case| database::has_script(self.factory.scope, case);
        let gives_fake = self.run.effects.iter().any(|it| matches!(it.results[..], [Value::Fake(_), ..]));
        let is_entry = |edge: ir::Edge| self.factory.scope.program[edge.site()].kind == ir::SiteKind::Entry;
        let may_query = !self.factory.words.questions.is_empty() && !self.run.edges().all(is_entry);
        (gives_fake || may_query || self.has_queried()) && has_script(&self.case) && !has_script(case)
    }

    /// What must be kept for a value `depth` levels into an answer to go, if it may. An error goes if it can, and
    /// a column if it shows nowhere.
    pub(super) fn removal_from_answer(&self, value: &Value, place: &Place, depth: usize) -> Option<Keep> {
        match (value, depth) {
            (Value::List(_), 0) => None,
            (_, 0) => Some(Keep::Edges),
            _ => database::is_optional_column(self.factory.scope, place).then_some(Keep::Outcome),
        }
    }
}
