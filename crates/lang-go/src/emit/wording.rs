//! Go's idioms, for putting a condition into words.

use naming::code::{Call, call, origin, top_level};
use naming::{Dialect, Relation, plain, term};

use crate::syntax::is_reserved;

const RELATIONS: [Relation; 12] = [
    ("HasPrefix", "starts with", "does not start with"),
    ("HasSuffix", "ends with", "does not end with"),
    ("Contains", "contains", "does not contain"),
    ("ContainsAny", "contains any of", "contains none of"),
    ("ContainsRune", "contains", "does not contain"),
    ("EqualFold", "is", "is not"),
    ("Equal", "equals", "differs from"),
    ("Is", "is", "is not"),
    ("As", "is a", "is not a"),
    ("After", "is after", "is not after"),
    ("Before", "is before", "is not before"),
    ("MatchString", "matches", "does not match"),
];

/// Functions whose result is, for a reader, their argument.
const TIDYING: [&str; 3] = ["ToLower", "ToUpper", "TrimSpace"];

/// Functions whose result is, for a reader, what their one argument names.
const LOOKUPS: [&str; 14] = [
    "FormValue",
    "Get",
    "GetBool",
    "GetHeader",
    "GetInt",
    "GetInt64",
    "GetUint",
    "GetString",
    "Getenv",
    "MustGet",
    "Param",
    "PathValue",
    "PostForm",
    "Query",
];

pub(super) struct Go;

impl Dialect for Go {
    fn null(&self) -> &'static str {
        "nil"
    }

    fn relations(&self) -> &'static [Relation] {
        &RELATIONS
    }

    fn measured<'a>(&self, code: &'a str) -> Option<&'a str> {
        call(code).filter(|it| matches!(it, ("", "len", _)))?.2.first().copied()
    }

    fn stands_for<'a>(&self, (receiver, name, args): &Call<'a>) -> Option<&'a str> {
        let is_lookup = LOOKUPS.contains(name) || *name == "Value" && !receiver.is_empty();
        if *name == "URLParam" {
            return args.last().copied();
        }
        let is_conversion = receiver.is_empty() && is_reserved(name);
        (args.len() == 1 && (is_lookup || is_conversion || TIDYING.contains(name))).then(|| args[0])
    }

    fn is_telling(&self, function: &str) -> bool {
        !is_reserved(function) && !TIDYING.contains(&function)
    }

    fn idiom(&self, condition: &str, holds: bool) -> Option<String> {
        let term = |code| term(self, code);
        let at = top_level(condition, "<-")?;
        let (sent_to, source) = (condition[..at].trim(), &condition[at + 2..]);
        Some(match source.strip_suffix(".Done()") {
            _ if !sent_to.is_empty() && !sent_to.ends_with('=') => format!("{} has room", term(sent_to)),
            Some(context) => format!("{} is done", term(context)),
            None if !holds => format!("{} delivers false", term(source)),
            None => format!("{} delivers", term(source)),
        })
    }

    fn operand(&self, code: &str) -> Option<String> {
        let (count, unit) = code.split_once("time.")?;
        count.trim_matches([' ', '*']).parse::<u32>().ok()?;
        Some(format!("{} {}s", plain(count), plain(unit).to_lowercase()))
    }

    fn comparison(&self, left: &str, operator: &str, right: &str, before: &str) -> Option<String> {
        let is_error = left.to_lowercase().ends_with("err") || left.starts_with("err") || left == "e";
        // A call that is handed a variable to fill gives an error.
        let filling = call(left).filter(|(.., args)| args.iter().any(|arg| arg.starts_with('&')));
        (right == "nil" && (is_error || filling.is_some())).then(|| {
            let source =
                filling.or_else(|| origin(left, before).and_then(call)).map_or("a step", |(_, name, _)| name);
            format!("{source} {}", if operator == "==" { "succeeds" } else { "fails" })
        })
    }

    fn flag(&self, name: &str, holds: bool, origin: &str) -> Option<String> {
        let choose = |yes: &'static str, no: &'static str| if holds { yes } else { no };
        if let Some((held, ty)) = origin.strip_suffix(')').and_then(|it| it.rsplit_once(".(")) {
            Some(format!("{} {} {}", term(self, held), choose("is", "is not"), self.type_in_words(ty)))
        } else if let Some((map, key)) = origin.strip_suffix(']').and_then(|it| it.split_once('[')) {
            Some(format!("{} {} {}", term(self, key), choose("is in", "is not in"), term(self, map)))
        } else if let Some((_, "Get" | "GetPostForm" | "GetQuery" | "LookupEnv", args)) = call(origin)
            && let [key] = args[..]
            && key.starts_with('"')
        {
            Some(format!("{} {}", term(self, key), choose("is set", "is missing")))
        } else {
            let (_, function, _) = call(origin).filter(|_| name.starts_with("ok"))?;
            Some(format!("{function} {}", choose("succeeds", "fails")))
        }
    }

    fn is_routine(&self, condition: &str) -> bool {
        condition.ends_with("err == nil")
    }

    fn type_in_words(&self, ty: &str) -> String {
        match ty.trim().trim_start_matches('*') {
            map if map.starts_with("map[") => "a map".to_owned(),
            function if function.starts_with("func") => "a function".to_owned(),
            list if list.starts_with("[]") => format!("a {} slice", self.type_in_words(&list[2..])),
            name => plain(name.rsplit('.').next().unwrap_or(name)),
        }
    }
}

#[cfg(test)]
mod tests {
    use naming::phrase;

    use super::Go;

    #[test]
    fn conditions_become_words() {
        let before =
            "o, err := s.orders.Find(ctx, id)\nbin, listed := stock[sku]\nif _, ok := event.(*Refund); ";
        for (condition, words) in [
            ("err != nil", "Find fails"),
            ("o == nil", "Find result is nil"),
            ("wait < 90*time.Second", "wait is below 90 seconds"),
            ("!listed", "sku is not in stock"),
            ("ok", "event is Refund"),
            ("o.Buyer.Shipping != nil", "Shipping is set"),
            ("len(o.Lines) == 0", "Lines is empty"),
            ("len(name) >= 11", "length of name is at least 11"),
            ("cents-35*days == 91234", "cents minus 35 times days is 91234"),
            ("!strings.HasPrefix(name, \"a == /b\")", "name does not start with a b"),
            ("s[0] != '*'", "first of s is not star"),
            ("!now.After(closes)", "now is not after closes"),
            ("!v.IsZero()", "v is not zero"),
            ("rate < 0.5", "rate is below 0.5"),
            ("event is *Refund", "event is Refund"),
            ("v.major != other.major", "major differs from the other"),
            ("n := <-s.jobs", "jobs delivers"),
            ("c.ShouldBindUri(&path) != nil", "ShouldBindUri fails"),
            ("range o.Lines", "Lines has items"),
        ] {
            assert_eq!(phrase(&Go, condition, before), words);
        }
    }
}
