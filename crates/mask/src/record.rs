//! Goes through a record. Results and the arguments of dependencies have no names, so functions' names speak
//! for them.

use traffic::wire::{Datum, DependencyCall, Record};

use crate::Kind;
use crate::field::{Hint, Meaning, meaning};
use crate::pass::Pass;
use crate::place::{Place, Siblings};
use crate::walk::{as_text, is_identifier};

impl Pass<'_> {
    pub fn record(&mut self, record: &mut Record) {
        // With no `..`, so that a new field cannot go unmasked by oversight.
        let Record {
            version: _,
            package: _,
            function,
            receiver,
            arguments,
            globals,
            calls,
            results,
            thrown,
            trace: _,
            masked: _,
        } = record;
        let rules = self.rules;
        let (owner, name) = function.rsplit_once('.').unwrap_or(("", function));
        let owner = owner.rsplit('.').next().unwrap_or(owner);
        let of_type = Place::function(None, owner, rules);
        let of_function = Place::function(Some(&of_type), name, rules);
        let purpose = purpose(name, &of_function);
        if let Some(receiver) = receiver {
            self.datum(receiver, &of_type.receiver());
        }
        let siblings = Siblings::of(arguments.iter().map(|argument| argument.name.as_str()));
        let hints = unnamed_hints(purpose, arguments.iter().map(|argument| &argument.value));
        for (argument, hint) in arguments.iter_mut().zip(hints) {
            let name = if argument.name.is_empty() { "arg" } else { &argument.name };
            let mut place = of_function.field(name, || siblings, rules);
            if place.meaning.is_neutral || name.len() == 1 {
                place.meaning.owner = of_function.meaning.owner;
                place = place.told(hint);
            }
            self.datum(&mut argument.value, &place);
        }
        for (name, value) in globals {
            self.datum(
                value,
                &Place::ROOT.field(name.rsplit('.').next().unwrap_or(name), Siblings::default, rules),
            );
        }
        calls.iter_mut().for_each(|call| self.call(call));
        let answer = if purpose.is_getter { purpose.hint } else { Hint::None };
        self.outcome(results, thrown, answer, &of_function);
    }

    fn call(&mut self, call: &mut DependencyCall) {
        let DependencyCall { dependency, method, arguments, results, thrown } = call;
        let rules = self.rules;
        let root = Place::ROOT;
        self.dependency(dependency);
        let of_dependency = root
            .field(dependency.rsplit('.').next().unwrap_or(dependency), Siblings::default, rules)
            .told(Hint::None);
        let name = if method.is_empty() { "answer" } else { method.as_str() };
        let mut of_method = of_dependency.field(name, Siblings::default, rules).told(Hint::None);
        of_method.meaning.owner = of_method.meaning.owner.or(of_dependency.meaning.owner);
        let purpose = purpose(if method.is_empty() { dependency } else { name }, &of_method);
        // `Get("password")` says what its answer is.
        let asked = arguments.iter().filter_map(as_text).next_back().map(label);
        let hints = unnamed_hints(purpose, arguments.iter());
        for (argument, hint) in arguments.iter_mut().zip(hints) {
            let mut place = of_method.field("arg", Siblings::default, rules).told(hint);
            place.meaning.owner = of_method.meaning.owner;
            self.datum(argument, &place);
        }
        let answer = match asked {
            Some(hint) if hint.kind().is_some() => hint,
            _ if purpose.is_getter || arguments.iter().all(|it| as_text(it).is_none()) => purpose.hint,
            _ => Hint::None,
        };
        self.outcome(results, thrown, answer, &of_method);
    }

    fn outcome(&mut self, results: &mut [Datum], thrown: &mut Option<Datum>, hint: Hint, function: &Place) {
        let place = function.field("result", Siblings::default, self.rules);
        for (at, result) in results.iter_mut().enumerate() {
            let is_answer = at == 0 && !matches!(result, Datum::Int(_));
            self.datum(result, &place.told(if is_answer { hint } else { Hint::None }));
        }
        if let Some(thrown) = thrown {
            self.datum(thrown, &function.field("thrown", Siblings::default, self.rules));
        }
    }
}

/// What a function is about: `checkPassword` about a password.
fn purpose(name: &str, place: &Place) -> Meaning {
    let mut purpose = meaning(name);
    purpose.hint = match purpose.hint {
        _ if purpose.is_bare_name => Siblings::default().hint(place.meaning.owner),
        // The argument of `sendEmail` or of `LoadPlan` is as likely anything else.
        Hint::Sure(Kind::Email) | Hint::Business => Hint::None,
        // As a whole name it is the verb.
        _ if name.eq_ignore_ascii_case("handle") => Hint::None,
        hint => hint,
    };
    purpose
}

/// What a text says of the value after it, if it is the name of one.
fn label(text: &str) -> Hint {
    match Some(text).filter(|text| is_identifier(text)).map(|text| meaning(text).hint) {
        Some(hint @ (Hint::Sure(_) | Hint::Maybe(Kind::Token))) => hint,
        _ => Hint::None,
    }
}

/// A hint for each argument: from the one before, as in `Set("password", x)`, or from the function's purpose,
/// if only one argument is text.
fn unnamed_hints<'a>(purpose: Meaning, arguments: impl Iterator<Item = &'a Datum> + Clone) -> Vec<Hint> {
    let is_sole = !purpose.is_getter && arguments.clone().filter_map(as_text).count() == 1;
    let mut before = Hint::None;
    let hint = |argument: &Datum| {
        let own = as_text(argument).map_or(Hint::None, label);
        match std::mem::replace(&mut before, own) {
            Hint::None if is_sole && own == Hint::None && as_text(argument).is_some() => purpose.hint,
            _ if own != Hint::None => Hint::None,
            told => told,
        }
    };
    arguments.map(hint).collect()
}
