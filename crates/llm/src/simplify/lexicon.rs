//! Which words are the project's and which are the language's, for text that no compiler has resolved.

use api::{Outline, Vocabulary};
use ir::Program;
use rustc_hash::FxHashSet;

use super::tokens::{Token, TokenKind, is_letter, tokens};

/// They hold a message together, and alone they mean nothing.
const GRAMMAR: &str = "a an and are as at be been but by can cannot does from has have in is it may must no not \
    of on or than that the to too was were with";

#[derive(Default)]
pub struct Lexicon {
    keywords: FxHashSet<&'static str>,
    literal_words: FxHashSet<&'static str>,
    /// The longest first.
    phrases: Vec<&'static str>,
    packages: Vec<String>,
    /// Bare, or with a standard qualifier: `errors.Is`.
    standard: FxHashSet<String>,
    /// Every name that is not the standard library's somewhere in the project.
    own_names: FxHashSet<String>,
    /// Every word of the project's strings.
    own_words: FxHashSet<String>,
}

impl Lexicon {
    pub fn new(program: &Program, outlines: &[Outline], vocabulary: Vocabulary) -> Self {
        let mut lexicon = Self {
            keywords: vocabulary.keywords.split_whitespace().collect(),
            literal_words: vocabulary.literal_words.split_whitespace().collect(),
            phrases: vocabulary.phrases.lines().map(str::trim).filter(|it| !it.is_empty()).collect(),
            packages: vocabulary.packages,
            ..Self::default()
        };
        // A project that is itself one of the test libraries keeps its names.
        lexicon.packages.retain(|root| !program.packages.iter().any(|own| covers(root, &own.path)));
        lexicon.phrases.sort_by_key(|phrase| std::cmp::Reverse(phrase.len()));
        for word in vocabulary.words.split_whitespace() {
            lexicon.standard.extend(word.split('.').chain([word]).map(str::to_owned));
        }
        for (file, outline) in program.files.iter().zip(outlines) {
            lexicon.read(&file.text, outline);
        }
        lexicon
    }

    fn read(&mut self, text: &str, outline: &Outline) {
        let add =
            |set: &mut FxHashSet<String>, word: &str| !set.contains(word) && set.insert(word.to_owned());
        let mut follows_standard = false;
        for token in tokens(text) {
            match token.kind {
                TokenKind::Word if self.is_keyword(token.text) => follows_standard = false,
                TokenKind::Word if is_standard(outline, &token) => {
                    add(&mut self.standard, token.text);
                    if follows_standard && token.qualifier.starts_with(is_letter) {
                        self.standard.insert(format!("{}.{}", token.qualifier, token.text));
                    }
                    follows_standard = true;
                }
                TokenKind::Word => {
                    add(&mut self.own_names, token.text);
                    follows_standard = false;
                }
                TokenKind::Literal { .. } if !self.is_standard_literal(token.unquote().1) => {
                    words(token.text).for_each(|word| _ = add(&mut self.own_words, word));
                }
                _ => {}
            }
        }
    }

    pub fn is_keyword(&self, word: &str) -> bool {
        self.keywords.contains(word)
    }

    /// Whether a word says no more than a keyword does, and yet could be a name.
    pub fn is_slight(word: &str) -> bool {
        word.len() == 1 || GRAMMAR.split(' ').any(|it| it == word)
    }

    pub fn is_own_name(&self, word: &str) -> bool {
        self.own_names.contains(word)
    }

    pub fn is_own_word(&self, word: &str) -> bool {
        self.own_words.contains(word)
    }

    pub fn is_standard_word(&self, word: &str) -> bool {
        self.standard.contains(word)
    }

    /// Whether `qualifier.word` is the standard library's, whatever `word` means alone.
    pub fn is_standard_member(&self, qualifier: &str, word: &str) -> bool {
        !qualifier.is_empty()
            && !self.is_own_name(qualifier)
            && self.standard.contains(&format!("{qualifier}.{word}"))
    }

    pub fn is_standard_package(&self, path: &str) -> bool {
        path.is_empty() || self.packages.iter().any(|package| covers(package, path))
    }

    /// Whether the text starts with a name that is qualified by a standard package in full.
    pub fn starts_with_standard_root(&self, text: &str) -> bool {
        self.packages.iter().any(|package| package.ends_with('.') && text.starts_with(package))
    }

    /// Such as a date's layout or a charset's name.
    pub fn is_standard_literal(&self, content: &str) -> bool {
        words(content).all(|word| self.literal_words.contains(word)) && !content.contains(super::JOINER)
    }

    /// The length of the tool's phrase that the text starts with.
    pub fn phrase_length(&self, text: &str) -> Option<usize> {
        self.phrases.iter().find(|phrase| starts_with_words(text, phrase)).map(|phrase| phrase.len())
    }
}

/// See [`Vocabulary::packages`].
fn covers(package: &str, path: &str) -> bool {
    package.strip_suffix('.').map_or(path == package, |root| path == root || path.starts_with(package))
}

pub fn is_standard(outline: &Outline, token: &Token) -> bool {
    outline.standard.binary_search(&(token.start as u32)).is_ok()
}

/// Whether the text starts with `prefix`, and no word is cut in two by that.
pub fn starts_with_words(text: &str, prefix: &str) -> bool {
    text.strip_prefix(prefix)
        .is_some_and(|rest| !(prefix.ends_with(is_letter) && rest.starts_with(is_letter)))
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_letter(c)).filter(|word| !word.is_empty())
}
