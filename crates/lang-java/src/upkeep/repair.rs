//! Meets javac's objections to a test after a signature has changed.

use std::ops::Range;

use api::upkeep::{Edit, MemberKind, Objection, Repair, StaleCall};
use api::{Callees, line_at};
use driver::listed_types;

use super::members::members;
use super::tidy;
use crate::source::Sources;
use crate::text::Text;

/// Each widens to those after it.
const NUMBERS: [(&str, &str); 6] = [
    ("byte", "Byte"),
    ("short", "Short"),
    ("int", "Integer"),
    ("long", "Long"),
    ("float", "Float"),
    ("double", "Double"),
];
const TEST_LIBRARIES: [&str; 4] = ["org.mockito", "org.junit", "org.assertj", "org.hamcrest"];

struct Repairer<'t> {
    sources: &'t Sources,
    package: &'t str,
    text: &'t Text<'t>,
    objection: &'t Objection,
}

pub(super) fn repair(sources: &Sources, package: &str, text: &Text, objection: &Objection) -> Option<Repair> {
    let repairer = Repairer { sources, package, text, objection };
    match &*objection.message {
        message if TEST_LIBRARIES.iter().any(|library| message.contains(library)) => None,
        message
            if message.contains("cannot be applied to given types")
                || message.starts_with("no suitable ") =>
        {
            repairer.call()
        }
        message if message.starts_with("unreported exception") => repairer.throws(),
        message => repairer.declaration(message.strip_prefix("incompatible types: ")?),
    }
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0.trim())
}

fn erased(ty: &str) -> &str {
    ty.split('<').next().unwrap_or(ty)
}

fn unboxed(ty: &str) -> &str {
    let boxes = NUMBERS.into_iter().chain([("boolean", "Boolean"), ("char", "Character")]);
    boxes.filter(|it| ty.strip_prefix("java.lang.") == Some(it.1)).map(|it| it.0).next().unwrap_or(ty)
}

impl Repairer<'_> {
    /// A type with simple names, and the imports for those.
    fn simplified(&self, ty: &str) -> (String, Vec<String>) {
        let mut imports = Vec::new();
        let simple = |piece: &str| {
            let mut parts = piece.match_indices('.').map(|(at, _)| at + 1);
            let start = parts.find(|at| piece[*at..].starts_with(char::is_uppercase)).unwrap_or(0);
            let length = piece[start..]
                .find(|it: char| !it.is_alphanumeric() && it != '_')
                .unwrap_or(piece.len() - start);
            imports.extend(tidy::import_of(&piece[..start + length], self.package));
            piece[start..].replace(',', ", ")
        };
        (ty.split_inclusive(['<', ',', ' ']).map(simple).collect(), imports)
    }

    fn takes(&self, parameter: &str, argument: &str) -> bool {
        let (classes, rank) = (&self.sources.classes, |ty| NUMBERS.iter().position(|it| it.0 == ty));
        let is_null = argument.starts_with("<null");
        is_null && parameter.contains(char::is_uppercase)
            || unboxed(erased(parameter)) == unboxed(erased(argument))
            || parameter == "java.lang.Object"
            || rank(argument).zip(rank(parameter)).is_some_and(|(narrow, wide)| narrow <= wide)
            || classes
                .find(erased(argument))
                .is_some_and(|class| classes.is_subclass(class, erased(parameter)))
    }

    /// For a new parameter. One of them may well leave the method doing what it did.
    fn values(&self, ty: &str) -> (Vec<String>, Vec<String>) {
        let import = |class: &str| Vec::from_iter(tidy::import_of(class, self.package));
        let (values, imports): (&[&str], _) = match unboxed(erased(ty)) {
            "int" => (&["0", "1"], Vec::new()),
            "long" => (&["0L", "1L"], Vec::new()),
            "double" => (&["0.0", "1.0"], Vec::new()),
            "float" => (&["0f", "1f"], Vec::new()),
            "boolean" => (&["false", "true"], Vec::new()),
            "char" => (&["'a'"], Vec::new()),
            small @ ("byte" | "short") => {
                return (vec![format!("({small}) 0"), format!("({small}) 1")], Vec::new());
            }
            "java.lang.String" => (&["\"\"", "null"], Vec::new()),
            "java.math.BigDecimal" => (&["BigDecimal.ZERO", "BigDecimal.ONE"], import(ty)),
            "java.util.Optional" => (&["Optional.empty()"], import(erased(ty))),
            "java.util.List" | "java.util.Collection" => {
                (&["Collections.emptyList()"], import("java.util.Collections"))
            }
            "java.util.Set" => (&["Collections.emptySet()"], import("java.util.Collections")),
            "java.util.Map" => (&["Collections.emptyMap()"], import("java.util.Collections")),
            class => {
                let (program, (simple, mut imports)) = (&self.sources.program, self.simplified(class));
                let is_constant = |it: &&ir::NamedConst| program.types[it.ty].key.starts_with(class);
                let constants = program.constants.iter().filter(is_constant).take(2);
                let mut values: Vec<String> = constants
                    .map(|it| format!("{simple}.{}", it.name.rsplit('.').next().unwrap_or_default()))
                    .collect();
                // A test that has mocks may need one more, for a dependency that is now called.
                let is_mocked =
                    values.is_empty() && self.text.source.contains("org.mockito") && !class.ends_with(']');
                values.extend(is_mocked.then(|| format!("mock({simple}.class)")));
                imports.extend(is_mocked.then(|| "import static org.mockito.Mockito.mock;".to_owned()));
                values.push("null".to_owned());
                return (values, imports);
            }
        };
        (values.iter().map(|value| value.to_string()).collect(), imports)
    }

    fn has_line(&self, tokens: Range<usize>) -> bool {
        let bytes = self.text.bytes(tokens);
        (line_at(self.text.source, bytes.start)..=line_at(self.text.source, bytes.end))
            .contains(&self.objection.line)
    }

    fn done(&self, summary: String, edits: Vec<Edit>, imports: Vec<String>) -> Option<Repair> {
        Some(Repair { path: self.objection.path.clone(), summary, edits, call: None, imports })
    }

    /// The name, the arguments' types, and those of the parameters of the overload that is nearest.
    fn signatures(&self) -> Option<(&str, Vec<&str>, Vec<&str>)> {
        let message = &*self.objection.message;
        let types =
            |list| listed_types(list).into_iter().filter(|it| *it != "no arguments").collect::<Vec<_>>();
        let Some((_, rest)) = message.split_once(" found for ") else {
            let (want, have) =
                (between(message, "required:", "found:")?, between(message, "found:", "reason:")?);
            return Some((message.split(' ').nth(1)?, types(have), types(want)));
        };
        let (name, have) = (rest.split('(').next()?, types(between(rest, "(", ")")?));
        let overloads = rest
            .split(") is not applicable")
            .filter_map(|part| Some(types(part.rsplit_once(&format!("{name}("))?.1)));
        let nearness = |want: &Vec<&str>| {
            let taken = have.iter().filter(|argument| want.iter().any(|it| self.takes(it, argument))).count();
            (taken.min(want.len()), std::cmp::Reverse(want.len().abs_diff(have.len())))
        };
        let want = overloads.max_by_key(nearness)?;
        Some((name, have, want))
    }

    fn call(&self) -> Option<Repair> {
        let (text, (name, have, mut want)) = (self.text, self.signatures()?);
        let open = |at: usize| {
            (at + 1..at + 4).find(|open| text.word(*open) == "(" && matches!(text.word(at + 1), "(" | "<"))
        };
        let mut opens =
            text.indices().filter(|at| text.word(*at) == name).filter_map(|at| Some((at, open(at)?)));
        let (_, open) = opens.find(|(at, open)| {
            text.arguments(open - 1).len() == have.len()
                && self.has_line(at.saturating_sub(1)..text.close(*open))
        })?;
        let (program, callees) = (&self.sources.program, Callees::new(&self.sources.program));
        let names = program.function_ids().filter(|id| callees.name(*id) == name).map(|id| {
            let names =
                program[id].params.iter().filter_map(|local| program[id].locals[local.index()].name.clone());
            names.filter(|name| name != "this").collect::<Vec<_>>()
        });
        let names = names.into_iter().find(|names| names.len() == want.len()).unwrap_or_default();
        want.retain(|ty| !ty.ends_with("..."));
        let fits = |argument: &&str| {
            let exact: Vec<bool> =
                want.iter().map(|it| unboxed(erased(it)) == unboxed(erased(argument))).collect();
            let is_enough =
                exact.iter().filter(|it| **it).count() >= have.iter().filter(|it| *it == argument).count();
            if is_enough { exact } else { want.iter().map(|it| self.takes(it, argument)).collect() }
        };
        let (values, imports): (Vec<_>, Vec<_>) = want.iter().map(|ty| self.values(ty)).unzip();
        let close = text.close(open);
        let call = StaleCall {
            inside: text.bytes(open..open + 1).end..text.bytes(close..close + 1).start,
            arguments: text
                .arguments(open - 1)
                .into_iter()
                .map(|it| text.bytes(it))
                .zip(have.iter().map(fits))
                .collect(),
            parameters: names.into_iter().chain(std::iter::repeat(String::new())).zip(values).collect(),
        };
        let summary = format!("its call of {name} has the arguments that this now takes");
        Some(Repair { call: Some(call), ..self.done(summary, Vec::new(), imports.concat())? })
    }

    fn throws(&self) -> Option<Repair> {
        let (text, line) = (self.text, self.objection.line);
        let is_around = |range: &Range<usize>| {
            (line_at(text.source, range.start)..=line_at(text.source, range.end)).contains(&line)
        };
        let method = members(text.source)
            .into_iter()
            .find(|it| it.kind != MemberKind::Head && is_around(&it.range))?;
        let first = text.indices().find(|at| text.bytes(*at..*at).start >= method.range.start)?;
        let body = text.outer(first..text.indices().end).find(|at| matches!(text.word(*at), "{" | "="))?;
        let end = text.bytes(body - 1..body).end;
        let edits = vec![(end..end, " throws Exception".to_owned())];
        let is_bare = text.word(body) == "{" && text.before(body) == ")";
        is_bare.then(|| {
            self.done("it declares the exception that its call may now throw".to_owned(), edits, Vec::new())
        })?
    }

    /// For `int result = …`, where the call now gives something else.
    fn declaration(&self, why: &str) -> Option<Repair> {
        let lossy =
            why.strip_prefix("possible lossy conversion from ").and_then(|rest| rest.split_once(" to "));
        let (ty, _) = lossy.or_else(|| why.split_once(" cannot be converted to "))?;
        let text = self.text;
        let start_of =
            |sign: usize| (0..sign).rfind(|at| matches!(text.before(*at), ";" | "{" | "}")).unwrap_or(0);
        let end_of = |sign: usize| {
            text.outer(sign..text.indices().end).find(|at| text.word(*at) == ";").unwrap_or(sign)
        };
        let mut signs = text
            .indices()
            .filter(|at| text.word(*at) == "=" && matches!(text.before(*at), "result" | "actual"));
        let sign = signs.find(|sign| self.has_line(*sign..end_of(*sign)))?;
        let (simple, imports) = self.simplified(ty);
        let edits = vec![(text.bytes(start_of(sign)..sign - 1), simple.clone())];
        (ty != "void").then(|| self.done(format!("its result has the type {simple}"), edits, imports))?
    }
}
