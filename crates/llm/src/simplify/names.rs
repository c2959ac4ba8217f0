//! The placeholders of one conversation, and the hiding of names, strings and source behind them.

use std::sync::Arc;

use ir::{Kind, TypeId, Types};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lexicon::Lexicon;
use super::tokens::{Token, TokenKind, is_letter, tokens};
use super::{JOINER, restore, text};

/// Stands `Y0`, `Y1`, … in for what is private, in the order met, and puts the originals back.
///
/// Whether a name is hidden depends on the symbol that it resolves to. Its placeholder depends on its spelling,
/// so a method keeps the name of the one that it implements, and a message agrees with the code.
#[derive(Clone)]
pub struct Names {
    pub(super) lexicon: Arc<Lexicon>,
    pub(super) entries: Vec<Entry>,
    /// By [`Entry::spelling`].
    pub(super) numbers: FxHashMap<String, usize>,
    /// How the model wrote each literal, comment and compound name of its source, by what that was restored to.
    pub(super) echoes: FxHashMap<String, String>,
    /// The qualifiers and words of the model's source that it spelled out.
    pub(super) spelled_out: FxHashSet<(String, String)>,
    /// Those that it wrote a placeholder for.
    pub(super) stood_in_for: FxHashSet<(String, String)>,
}

#[derive(Clone)]
pub(super) struct Entry {
    /// As it stands in source.
    pub spelling: String,
    /// The same, with escapes decoded.
    pub value: Vec<u8>,
    hint: Hint,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Hint {
    Needless,
    Due,
    Given,
}

impl Names {
    pub(super) fn new(lexicon: Arc<Lexicon>) -> Self {
        let (entries, numbers, echoes, spelled_out, stood_in_for) = Default::default();
        Self { lexicon, entries, numbers, echoes, spelled_out, stood_in_for }
    }

    /// Hides the name of a project's parameter, field, method, constant, type, package or file.
    /// Each word of a qualified name gets a placeholder of its own.
    pub fn hide_name(&mut self, name: &str) -> String {
        self.hide_tokens(tokens(name), |_, _| false)
    }

    /// Like [`Self::hide_name`], unless the package that declares it is a standard one. For a field or a method,
    /// that is the package of its type. Parameter types after an overloaded method's name are hidden as code.
    pub fn hide_member(&mut self, package: &str, name: &str) -> String {
        let (name, params) = name.split_at(name.find('(').unwrap_or(name.len()));
        let is_standard = self.lexicon.is_standard_package(package) && !package.is_empty();
        self.hide_tokens(tokens(name), |_, token| is_standard && token.is_word()) + &self.hide_code(params)
    }

    /// A type's name with its arguments, or else its structure. Only a standard type keeps its package.
    pub fn hide_type(&mut self, types: &Types, id: TypeId) -> String {
        let (open, close) = if types.nominal { ("<", ">") } else { ("[", "]") };
        let Some(name) = &types[id].name else {
            return match *types.kind(id) {
                Kind::Slice(element) if types.nominal => self.hide_type(types, element) + "[]",
                _ if types.nominal => self.hide_code(&types[id].key),
                Kind::Pointer(element) => format!("*{}", self.hide_type(types, element)),
                Kind::Slice(element) => format!("[]{}", self.hide_type(types, element)),
                Kind::Array(element, length) => format!("[{length}]{}", self.hide_type(types, element)),
                Kind::Map(key, value) => {
                    format!("map[{}]{}", self.hide_type(types, key), self.hide_type(types, value))
                }
                _ => self.hide_code(&types[id].key),
            };
        };
        // In a language with a default package, a project's class may have no package either.
        let is_own = matches!(types.kind(id), Kind::Parameter { .. })
            || name.package.is_empty() && types.nominal
            || !self.lexicon.is_standard_package(&name.package);
        let mut hidden = match name.package.rsplit('/').next() {
            _ if is_own => self.hide_name(&name.name),
            Some(package) if !package.is_empty() && !types.nominal => format!("{package}.{}", name.name),
            _ => name.name.clone(),
        };
        if !name.arguments.is_empty() {
            let arguments: Vec<_> = name.arguments.iter().map(|it| self.hide_type(types, *it)).collect();
            hidden += &format!("{open}{}{close}", arguments.join(", "));
        }
        hidden
    }

    /// Hides the words of a text value, and keeps its separators. [`Self::restore_text`] undoes it.
    pub fn hide_text(&mut self, value: &[u8]) -> String {
        match str::from_utf8(value) {
            Ok(text) if self.lexicon.is_standard_literal(text) => text.to_owned(),
            Ok(text) => self.hide_content(text, false),
            Err(_) => {
                let escaped: String = value.iter().map(|byte| format!("\\x{byte:02x}")).collect();
                self.text_placeholder(&escaped, value.to_vec(), true)
            }
        }
    }

    /// Hides source that no compiler has resolved, such as a test. A name stays only if it is known to be the
    /// language's or a test library's, or if the model itself wrote it. [`Self::restore_code`] undoes it.
    pub fn hide_code(&mut self, code: &str) -> String {
        let (mut standard_until, imports_end) = (0, code.find('{').unwrap_or(0));
        self.hide_tokens(tokens(code), |names, token| {
            if !token.is_word() {
                return token.start < imports_end && names.lexicon.is_standard_package(token.unquote().1);
            }
            if token.qualifier.is_empty() && names.lexicon.starts_with_standard_root(&code[token.start..]) {
                standard_until = token.start + dotted_length(&code[token.start..]);
            }
            token.start < standard_until || names.is_harmless(token.qualifier, token.text)
        })
    }

    pub(crate) fn is_standard_package(&self, path: &str) -> bool {
        self.lexicon.is_standard_package(path)
    }

    /// Hints for the placeholders of text that have had none yet, one to a line: `Y3: an email address`.
    pub fn take_hints(&mut self) -> String {
        let mut hints = String::new();
        for (number, entry) in self.entries.iter_mut().enumerate().filter(|it| it.1.hint == Hint::Due) {
            entry.hint = Hint::Given;
            hints.extend(text::hint(&entry.value).map(|hint| format!("Y{number}: {hint}\n")));
        }
        hints
    }

    /// Each placeholder with what it stands for. This is for the user, and never for a prompt.
    pub fn table(&self) -> Vec<(String, String)> {
        let row = |(number, entry): (usize, &Entry)| (format!("Y{number}"), entry.spelling.clone());
        self.entries.iter().enumerate().map(row).collect()
    }

    /// Keywords stay, and so do the words and literals that `is_shown` vouches for.
    pub(super) fn hide_tokens<'a>(
        &mut self,
        tokens: impl Iterator<Item = Token<'a>>,
        mut is_shown: impl FnMut(&Self, &Token) -> bool,
    ) -> String {
        let mut hidden = String::new();
        for token in tokens {
            let stays = match token.kind {
                TokenKind::Word => self.lexicon.is_keyword(token.text) || is_shown(self, &token),
                TokenKind::Literal { .. } => {
                    self.lexicon.is_standard_literal(token.unquote().1) || is_shown(self, &token)
                }
                TokenKind::Comment => false,
                _ => true,
            };
            match token.kind {
                _ if stays && !restore::holds_placeholder(token.text) => hidden += token.text,
                _ if self.echoes.contains_key(token.text) => hidden += &self.echoes[token.text],
                TokenKind::Word => hidden += &self.placeholder(token.text),
                kind => {
                    let (open, content, close) = token.unquote();
                    let escapes = matches!(kind, TokenKind::Literal { escapes: true, .. });
                    hidden.extend([open, &self.hide_content(content, escapes), close]);
                }
            }
        }
        hidden
    }

    /// Whether a name that no compiler has resolved may be shown.
    pub(super) fn is_harmless(&self, qualifier: &str, word: &str) -> bool {
        let lexicon = &self.lexicon;
        let key = (qualifier.to_owned(), word.to_owned());
        if self.stood_in_for.contains(&key) {
            return false;
        }
        let is_own = lexicon.is_own_name(word) || self.numbers.contains_key(word);
        if self.spelled_out.contains(&key) {
            return !is_own || word.len() == 1 || lexicon.is_standard_word(word);
        }
        lexicon.is_standard_member(qualifier, word) || lexicon.is_standard_word(word) && !is_own
    }

    pub(super) fn placeholder(&mut self, name: &str) -> String {
        format!("Y{}", self.number(name, || name.into()))
    }

    fn hide_content(&mut self, content: &str, escapes: bool) -> String {
        let (mut hidden, mut done) = (String::new(), 0);
        for part in text::private_parts(content, escapes) {
            hidden += &content[done..part.start];
            done = part.end;
            let spelling = &content[part];
            let value = if escapes { text::unescape(spelling) } else { spelling.into() };
            if hidden.ends_with(|c: char| c.is_ascii_uppercase() || c == JOINER) {
                hidden.push(JOINER);
            }
            hidden += &self.text_placeholder(spelling, value, !content.contains(' ') || spelling == content);
            if content[done..].starts_with(|c: char| c.is_ascii_digit() || c == JOINER) {
                hidden.push(JOINER);
            }
        }
        hidden + &content[done..]
    }

    fn text_placeholder(&mut self, spelling: &str, value: Vec<u8>, needs_hint: bool) -> String {
        let number = self.number(spelling, || value);
        let hint = &mut self.entries[number].hint;
        if needs_hint && *hint == Hint::Needless {
            *hint = Hint::Due;
        }
        format!("Y{number}")
    }

    fn number(&mut self, spelling: &str, value: impl FnOnce() -> Vec<u8>) -> usize {
        *self.numbers.entry(spelling.to_owned()).or_insert_with(|| {
            self.entries.push(Entry { spelling: spelling.to_owned(), value: value(), hint: Hint::Needless });
            self.entries.len() - 1
        })
    }
}

pub(super) fn dotted_length(text: &str) -> usize {
    super::tokens::run_length(text, |c| is_letter(c) || c == '.' || c == '$')
}
