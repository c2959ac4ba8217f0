//! Checks the simplifier's output with a tokenizer and a name resolver that are not the simplifier's.

use std::collections::BTreeSet;
use std::error::Error;
use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use ir::{Const, FunctionId, FunctionKind, Operand, Program, SiteId};
use llm::{Names, Simplifier, TARGET_MARK};
use regex::Regex;

/// A comment, a literal, a word or a mark.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"//.*|(?s:/\*.*?\*/)|"""(?s:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|[\w$]+|\S"#,
    )
});
/// What has letters in a string and yet is no word: placeholders, ranges, escapes and format verbs.
static STRUCTURE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"Y[0-9]+|[a-z]-[a-z]|[A-Z]-[A-Z]|\\u00[017][0-9a-fA-F]|\\x[017][0-9a-fA-F]|\\[0-7]{1,3}|\\+[a-zA-Z]|%[-+#0-9.,*$\[\]]*[a-zA-Z]|0-9",
    )
});
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern("^Y[0-9]+$"));
static QUALIFIED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\w+(\.\w+)?"));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[a-zA-Z]{2,}|[^\x00-\x7f]+|[0-9]{5,}"));
/// The words of charsets, algorithms, dates' layouts and the languages' own constants.
const TECHNICAL: &str = "true false nil null NaN Inf Infinity UTF utf US ASCII ISO BE LE MD SHA UTC GMT \
    yyyy yy MMMM MMM MM dd EEE HH hh mm ss SSS Jan January Mon Monday MST PM";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

fn is_comment(token: &str) -> bool {
    token.starts_with("//") || token.starts_with("/*")
}

fn tokens(text: &str) -> Vec<&str> {
    TOKEN.find_iter(text).map(|token| token.as_str()).collect()
}

fn private_words(text: &str) -> Vec<String> {
    let text = STRUCTURE.replace_all(text, " ");
    let words = WORD.find_iter(&text).map(|word| word.as_str().to_owned());
    words.filter(|word| !TECHNICAL.split(' ').any(|it| it == word)).collect()
}

pub struct Audit<'a> {
    program: &'a Program,
    declared: BTreeSet<String>,
    /// Files and offsets where a name is not the project's.
    foreign: BTreeSet<(usize, usize)>,
    /// Each such name, after the two tokens that lead up to it.
    foreign_uses: BTreeSet<[&'a str; 3]>,
    foreign_words: BTreeSet<&'a str>,
    /// Such as `reflect.Type`, which a variable may have though no source names it.
    library_types: BTreeSet<String>,
    pub faults: Vec<String>,
}

pub fn written_functions(program: &Program) -> Vec<FunctionId> {
    let is_written = |id: &FunctionId| {
        let function = &program[*id];
        matches!(function.kind, FunctionKind::Function | FunctionKind::Method)
            && function.span.start < function.span.end
    };
    program.function_ids().filter(is_written).collect()
}

/// A member is known by what it is selected from, and any other name by itself.
fn usage<'a>(tokens: &[&'a str], at: usize) -> [&'a str; 3] {
    match tokens[..at] {
        [.., owner, mark @ ("." | ":")] => [owner, mark, tokens[at]],
        _ => ["", "", tokens[at]],
    }
}

impl<'a> Audit<'a> {
    pub fn new(program: &'a Program) -> Result<Self, Box<dyn Error>> {
        let scratch = tempfile::tempdir()?;
        let (tool, arguments, source): (_, &[_], _) = match program.types.nominal {
            true => ("java", &["-Xss64m", "Resolve.java"], include_str!("Resolve.java")),
            false => ("go", &["run", "resolve.go"], include_str!("resolve.go")),
        };
        fs::write(scratch.path().join(arguments[1]), source)?;
        let mut resolver = Command::new(tool);
        resolver.args(arguments).current_dir(scratch.path());
        for file in &program.files {
            // The suffix keeps `go run` from taking the file for a part of the resolver.
            let copy = scratch.path().join("project").join(file.path.replace(".go", ".go.txt"));
            fs::create_dir_all(copy.parent().ok_or("a file has no directory")?)?;
            fs::write(&copy, &file.text)?;
            resolver.arg(&program[file.package].path).arg(copy);
        }
        let output = resolver.output()?;
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into());
        }
        let (declared, foreign, foreign_uses, foreign_words, faults) = Default::default();
        let library_types = (program.types.iter().filter_map(|(_, ty)| ty.name.as_ref()))
            .filter(|name| program.packages.iter().all(|own| own.path != name.package))
            .map(|name| format!("{}.{}", name.package.rsplit('/').next().unwrap_or_default(), name.name))
            .collect();
        let mut audit =
            Self { program, declared, foreign, foreign_uses, foreign_words, library_types, faults };
        for line in String::from_utf8(output.stdout)?.lines() {
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["declared", name] => _ = audit.declared.insert(name.to_owned()),
                ["foreign", file, offset] => _ = audit.foreign.insert((file.parse()?, offset.parse()?)),
                _ => return Err(format!("the resolver printed {line:?}").into()),
            }
        }
        // A project's own `Y0` looks like a placeholder, and only restoring shows whether it got one.
        audit.declared.retain(|name| {
            !["this", "super", "class"].contains(&name.as_str()) && !PLACEHOLDER.is_match(name)
        });
        for (number, file) in program.files.iter().enumerate() {
            let code = TOKEN.find_iter(&file.text).filter(|token| !is_comment(token.as_str()));
            let (starts, texts): (Vec<_>, Vec<_>) = code.map(|token| (token.start(), token.as_str())).unzip();
            let foreign = (0..texts.len()).filter(|at| audit.foreign.contains(&(number, starts[*at])));
            audit.foreign_uses.extend(foreign.map(|at| usage(&texts, at)));
        }
        audit.foreign_words = audit.foreign_uses.iter().map(|[.., word]| *word).collect();
        Ok(audit)
    }

    /// Checks the function renamed in full, then simplified for its last branch, and each of its conditions.
    pub fn function(&mut self, simplifier: &Simplifier, id: FunctionId, sites: &[SiteId]) {
        let function = &self.program[id];
        let original = self.program.source(id, function.span);
        let mut names = simplifier.names();
        let renamed = simplifier.rename(function.file, (function.span.start, function.span.end), &mut names);
        let starts: Vec<_> =
            TOKEN.find_iter(original).map(|it| function.span.start as usize + it.start()).collect();
        let mut faults = self
            .leaks(original, &renamed, |_, at| self.foreign.contains(&(function.file.index(), starts[at])));
        if names.restore_code(&renamed) != original {
            faults.push("renaming is not undone".to_owned());
        }

        let target = sites.last().map(|site| ir::Edge::new(*site, true));
        let mut names = simplifier.names();
        let (shown, plain) = (simplifier.simplify(id, target, &mut names), simplifier.shorten(id, target));
        let mut rest = tokens(original).into_iter();
        let mut kept =
            tokens(&plain.function).into_iter().filter(|token| ![TARGET_MARK, "print"].contains(token));
        if !kept.all(|token| rest.any(|it| it == token)) {
            faults.push("shortening adds text".to_owned());
        }
        let mut pairs = vec![(plain.function, shown.function), (plain.context, shown.context)];
        for edge in sites.iter().flat_map(|site| self.program[*site].edges(*site)) {
            let wording = self.program[edge.site()].describe(edge.taken());
            if self.program[edge.site()].kind == ir::SiteKind::Condition {
                let code = TOKEN.replace_all(wording, |token: &regex::Captures| {
                    if is_comment(&token[0]) { String::new() } else { token[0].to_owned() }
                });
                pairs.push((code.into_owned(), simplifier.condition(edge, &mut names)));
            }
        }
        for (plain, shown) in pairs {
            faults.extend(self.leaks_in_prompt(&plain, &shown));
            if names.clone().restore_code(&shown) != plain {
                faults.push(format!("this is not restored: {shown}"));
            }
        }
        faults.extend(self.leaks_beside_the_code(id, &mut names));
        self.faults.extend(faults.into_iter().map(|fault| format!("{}: {fault}", function.key)));
    }

    /// Checks the types of the function's variables, and each of its strings as a value and as a message.
    fn leaks_beside_the_code(&self, id: FunctionId, names: &mut Names) -> Vec<String> {
        let (function, mut leaks) = (&self.program[id], Vec::new());
        for variable in function.locals.iter().filter(|local| local.name.is_some()) {
            let shown = names.hide_type(&self.program.types, variable.ty);
            let is_own = |word: &&str| self.declared.contains(*word) && !self.foreign_words.contains(word);
            let words = QUALIFIED
                .find_iter(&shown)
                .map(|it| it.as_str())
                .filter(|it| !self.library_types.contains(*it));
            let own = words.flat_map(|name| name.split('.')).filter(is_own);
            leaks.extend(own.map(|word| format!("{word} is in {shown}")));
        }
        for operand in function.instructions().flat_map(|step| step.op.operands()) {
            let Operand::Const(Const::Text(text), _) = operand else { continue };
            let value = names.hide_text(text);
            if names.restore_text(&value) != *text {
                leaks.push(format!("the value {value:?} is not restored"));
            }
            leaks.extend(
                private_words(&value).iter().map(|word| format!("{word:?} is in the value {value:?}")),
            );
            let message = names.hide_message(&String::from_utf8_lossy(text));
            // The JDK's own properties, such as `java.io.tmpdir`, read as names in its packages.
            if message.as_bytes() == text
                && private_words(&message).len() > 1
                && !message.starts_with("java.")
            {
                leaks.push(format!("the message {message:?} is shown"));
            }
        }
        leaks
    }

    /// A prompt's text has lost its places, so a name passes if a use of the same form is not the project's.
    pub fn leaks_in_prompt(&self, plain: &str, shown: &str) -> Vec<String> {
        let (plain, shown) = (plain.replace(TARGET_MARK, ""), shown.replace(TARGET_MARK, ""));
        let mut leaks = self.leaks(&plain, &shown, |tokens, at| {
            self.foreign_uses.contains(&usage(tokens, at))
                || matches!(usage(tokens, at), [_, "" | ":", "print"])
        });
        leaks.extend(
            tokens(&shown).into_iter().filter(|it| is_comment(it)).map(|it| format!("{it} is shown")),
        );
        leaks
    }

    fn leaks(&self, plain: &str, shown: &str, is_foreign: impl Fn(&[&str], usize) -> bool) -> Vec<String> {
        let (plain, shown) = (tokens(plain), tokens(shown));
        if plain.len() != shown.len() {
            return vec![format!("{} tokens became {}", plain.len(), shown.len())];
        }
        let mut leaks = Vec::new();
        for (at, token) in shown.into_iter().enumerate() {
            if token.starts_with(['"', '\'', '`']) || is_comment(token) {
                leaks.extend(private_words(token).iter().map(|word| format!("{word:?} is shown in {token}")));
            } else if matches!(plain[at..], ["record", name, "(" | "<", ..] if self.declared.contains(name)) {
                // Here it is a keyword.
            } else if self.declared.contains(token) && !is_foreign(&plain, at) {
                leaks.push(format!("{} is shown", usage(&plain, at).concat()));
            }
        }
        leaks
    }

    /// Checks every function, and gives their number.
    pub fn all(&mut self, simplifier: &Simplifier) -> usize {
        let mut sites = vec![Vec::new(); self.program.functions.len()];
        for (id, site) in (0..).map(SiteId).zip(&self.program.sites) {
            sites[self.program.outermost(site.function).index()].push(id);
        }
        let functions = written_functions(self.program);
        functions.iter().for_each(|id| self.function(simplifier, *id, &sites[id.index()]));
        functions.len()
    }
}
