//! The SQL that a run sent: its text, the name that it gets if it is repeated, and what became of it in words.

use std::collections::{BTreeMap, BTreeSet};

use api::{FakeCall, Test, Value};
use ir::Database;

use super::names::capitalised;
use super::package::Package;

/// What the code sent, and what it got: an error, and then a write's result or a query's rows.
#[derive(Clone, Copy)]
pub(super) struct Operation<'a> {
    pub sent: &'a FakeCall,
    pub got: &'a [Value],
}

impl<'a> Operation<'a> {
    pub fn all(test: &'a Test) -> impl Iterator<Item = Self> {
        let calls = test.expected.effects.as_ref().map_or(&[][..], |effects| &effects.calls);
        let is_answer = |call: &FakeCall| Database::is_question(&call.method) && !call.args.is_empty();
        calls.windows(2).filter(move |it| is_answer(&it[1])).map(|it| Self { sent: &it[0], got: &it[1].args })
    }

    pub fn fails(&self) -> bool {
        self.got[0] != Value::Zero
    }

    /// `None` if it goes as usual.
    fn in_words(&self) -> Option<String> {
        let Summary { verb, table, .. } = Summary::of(&self.statement().unwrap_or_default());
        let subject = match (&*self.sent.method, &*verb) {
            ("Query" | "Exec", "select" | "exists" | "with") => format!("the {table} query"),
            ("Query" | "Exec", _) => format!("the {table} {verb}"),
            (operation, _) => operation.to_lowercase(),
        };
        let event = match &self.got[1..] {
            _ if self.fails() => "fails",
            [_, Value::Int(0)] => "changes no row",
            [_, _, interruption] if *interruption != Value::Zero => "breaks off",
            [_, Value::List(rows), _] => match rows.first() {
                None => "finds nothing",
                Some(row) if row.parts().iter().all(|cell| **cell == Value::Zero) => "gives NULL",
                Some(_) => return None,
            },
            _ => return None,
        };
        Some(format!("{subject} {event}").replace("  ", " "))
    }

    /// With its blanks squeezed, as go-sqlmock compares it.
    pub fn statement(&self) -> Option<String> {
        let Some(Value::Text(text)) = self.sent.args.first() else { return None };
        Some(str::from_utf8(text).ok()?.split_ascii_whitespace().collect::<Vec<_>>().join(" "))
    }
}

/// The statements that the tests expect more than once, which are worth naming.
pub(super) fn repeated_statements(tests: &[&Test]) -> BTreeSet<String> {
    let mut counts = BTreeMap::<String, u32>::new();
    for statement in tests.iter().flat_map(|test| Operation::all(test)).filter_map(|it| it.statement()) {
        *counts.entry(statement).or_default() += 1;
    }
    counts.into_iter().filter(|(_, count)| *count > 1).map(|(statement, _)| statement).collect()
}

/// What a test's database does that the others' do not, in words: the last failure, or else the last thing missing.
pub(super) fn turning_point(test: &Test, all: &[&Test]) -> Option<String> {
    let events = |test| Operation::all(test).filter_map(|it| Some((it.fails(), it.in_words()?)));
    let is_shared = |words: &String| all.iter().all(|other| events(other).any(|it| it.1 == *words));
    events(test)
        .filter(|(_, words)| !is_shared(words))
        .max_by_key(|(fails, _)| *fails)
        .map(|(_, words)| words)
}

/// Without the conditions that only say whether a chain of gorm's calls, which has no one name, had an error.
pub(super) fn clarified(test: &Test, mut conditions: Vec<String>) -> Vec<String> {
    let is_vague = |it: &String| {
        ["a step ", "Error is nil", "Error is not nil"].iter().any(|start| it.starts_with(start))
    };
    let Some(first) = conditions.first().filter(|_| Operation::all(test).next().is_some()) else {
        return conditions;
    };
    if is_vague(first) && !naming::ends_badly(test) && Operation::all(test).all(|it| it.in_words().is_none())
    {
        conditions[0] = "every statement succeeds".to_owned();
    }
    if !conditions.iter().all(is_vague) {
        conditions.retain(|it| !is_vague(it));
    }
    conditions
}

/// The words that tell one statement from another.
struct Summary {
    verb: String,
    table: String,
    /// The first column that it selects or sets, if it names any.
    column: String,
    /// The first columns that it filters by.
    filters: Vec<String>,
}

impl Summary {
    fn of(statement: &str) -> Self {
        let lower = statement.to_lowercase().replace(['"', '`', '[', ']'], "").replace('=', " = ");
        let words: Vec<_> = lower.split([' ', '(', ')', ',', ';']).filter(|it| !it.is_empty()).collect();
        let name = |word: &str| {
            word.rsplit('.').next().unwrap_or(word).replace(|it: char| !it.is_alphanumeric() && it != '_', "")
        };
        let after = |keywords: &[&str]| {
            words
                .windows(2)
                .find(|pair| keywords.contains(&pair[0]))
                .map_or(String::new(), |pair| name(pair[1]))
        };
        let verb = words.iter().take(2).rfind(|word| ["count", "exists"].contains(word)).or(words.first());
        let filters = words.iter().position(|word| *word == "where").map_or(&[][..], |at| &words[at..]);
        let filters = filters.windows(2).filter(|pair| ["=", "in", "like"].contains(&pair[1]));
        // gorm deletes a row by marking it.
        let verb = if after(&["set"]) == "deleted_at" { Some(&"delete") } else { verb };
        Self {
            verb: verb.map_or(String::new(), |word| name(word)),
            table: after(&["from", "into", "update", "table", "on"]),
            column: after(&["select", "set"]),
            filters: filters.map(|pair| name(pair[0])).filter(|it| !it.is_empty()).take(2).collect(),
        }
    }

    /// Names for a constant, the shortest first.
    fn names(&self) -> Vec<String> {
        let camel = |name: &String| name.split('_').map(capitalised).collect::<String>();
        if !self.verb.starts_with(char::is_alphabetic) || self.table.is_empty() {
            return vec!["statement".to_owned()];
        }
        let by = |count: usize| match self.filters.iter().take(count).map(camel).collect::<Vec<_>>() {
            columns if columns.is_empty() => String::new(),
            columns => format!("By{}", columns.join("And")),
        };
        let (stem, column) = (self.verb.clone() + &camel(&self.table), camel(&self.column));
        [by(1), by(2), column + &by(1)].map(|rest| format!("{stem}{rest}")).into()
    }
}

impl Package<'_> {
    /// A literal, or the name of a constant.
    pub fn statement(&self, text: &str) -> String {
        let is_raw =
            text.contains('"') && !text.contains(|it: char| "`\u{feff}".contains(it) || it.is_control());
        let literal = if is_raw { format!("`{text}`") } else { self.string(text.as_bytes()) };
        if !self.repeated_statements.contains(text) {
            return literal;
        }
        let names = Summary::of(text).names();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        self.declare(&format!("sql {text}"), &names, |name| format!("const {name} = {literal}"))
    }
}
