//! Masks one text: gathers what every detector finds, in it and in its encodings, and settles overlaps.

use std::ops::Range;

use base64::Engine;

use crate::detect::{self, Census, Finding, fitting};
use crate::encoded::base64 as base64_text;
use crate::encoded::escapes::{Style, Unescaped};
use crate::encoded::json::Document;
use crate::field::Hint;
use crate::letters::{count_digits, runs};
use crate::pass::Pass;
use crate::place::Place;
use crate::replace::scramble;
use crate::{Kind, Rule};

/// The lengths at which letters in no order are taken for a token. Longer ones are files.
const RANDOM_LENGTHS: std::ops::RangeInclusive<usize> = 20..=512;

struct Edit {
    range: Range<usize>,
    new: String,
}

enum Claim {
    Found(Kind),
    /// Masked already, inside an encoding.
    Made(String),
}

type Claims = Vec<(Range<usize>, Claim)>;

impl Pass<'_> {
    pub fn text(&mut self, text: &str, place: &Place) -> Option<String> {
        if text.is_empty() || self.keeps(text) {
            return None;
        }
        if text.starts_with(['{', '[', ' ', '\n', '\r', '\t', '\u{feff}'])
            && !matches!(place.hint, Hint::Sure(Kind::Password) if text.len() < 24)
            && let Some(mut document) = Document::parse(text)
            && let Some(new) = self.inside(|pass| {
                pass.datum(&mut document.root, place);
                Some((!pass.is_learning).then(|| document.write()))
            })
        {
            return new.filter(|new| new != text);
        }
        // Times are the commonest text that has digits and colons, and only a date of birth is personal.
        if place.is_kept
            || is_time(text) && place.hint.kind().is_none() && self.memory.kind_of(text).is_none()
        {
            return None;
        }
        if text.starts_with("-----BEGIN PUBLIC KEY")
            && !text.contains("PRIVATE")
            && !self.denies()
            && place.hint.kind().is_none()
        {
            return None;
        }
        let edits = self.edits(text, place);
        if edits.is_empty() {
            return None;
        }
        let mut new = text.to_owned();
        edits.into_iter().for_each(|edit| new.replace_range(edit.range, &edit.new));
        Some(new)
    }

    /// In order, and with no overlap.
    fn edits(&mut self, text: &str, place: &Place) -> Vec<Edit> {
        let census = Census::of(text);
        let whole = fitting(text, place.hint)
            .filter(|it| !self.spares(it.kind) || matches!(place.hint, Hint::Ruled(_)));
        let has_layers =
            census.has_context() || census.has_escape_mark || census.capitals >= 2 && text.len() >= 16;
        if self.is_learning && whole.is_none() && !has_layers {
            return Vec::new();
        }
        // Of findings in the same place the first wins, so that a value's kind depends least on where it is.
        let mut found = Vec::new();
        detect::by_form(text, census, place.hint, &mut found);
        if !self.is_learning {
            self.memory.find(text, &mut found);
        }
        if let Some(whole) = whole {
            let same = found.iter().find(|it| it.range == whole.range && !self.spares(it.kind));
            let (range, kind) = (whole.range, same.map_or(whole.kind, |it| it.kind));
            return Vec::from_iter(
                self.found(&text[range.clone()], kind, place).map(|new| Edit { range, new }),
            );
        }
        let mut made = Vec::new();
        let style = if text.contains('=') && !census.has_space { Style::Query } else { Style::Path };
        if census.has_context() {
            self.labelled(text, style, place, &mut found, &mut made);
        }
        detect::by_looks(text, census, place.hint, &mut found);
        if census.capitals >= 2 {
            base64_text::candidates(text)
                .for_each(|run| self.base64(text, run, place, &mut found, &mut made));
        }
        let spared: Vec<_> = found.extract_if(.., |it| self.spares(it.kind)).map(|it| it.range).collect();
        self.patterns(text, &mut found);
        let unescaped =
            census.has_escape_mark.then(|| Unescaped::new(text, style)).filter(|it| it.text != text);
        let mut is_denied_inside = false;
        if let Some(unescaped) = &unescaped {
            found.retain(|finding| unescaped.is_whole(&finding.range));
            made.retain(|edit| unescaped.is_whole(&edit.range));
            let inner = self.inside(|pass| Some(pass.edits(&unescaped.text, place)));
            is_denied_inside = inner.is_some();
            let escaped = inner.into_iter().flatten().map(|edit| unescaped.escape(edit.range, &edit.new));
            made.splice(..0, escaped.map(|(range, new)| Edit { range, new }));
        }
        let made = made.into_iter().map(|edit| (edit.range, Claim::Made(edit.new)));
        let claims = made.chain(found.into_iter().map(|it| (it.range, Claim::Found(it.kind)))).collect();
        let (edits, claimed) = self.settle(text, claims, place);
        match self.denies() && !is_denied_inside {
            true => self.deny_rest(text, edits, &[spared, claimed].concat(), place),
            false => edits,
        }
    }

    fn spares(&self, kind: Kind) -> bool {
        self.rules.keep_kinds.contains(&kind)
    }

    fn patterns(&self, text: &str, found: &mut Vec<Finding>) {
        for rule in &self.rules.rules {
            if let Rule::Pattern(regex, kind) = rule {
                let matches = regex.captures_iter(text).filter_map(|groups| groups.get(1).or(groups.get(0)));
                found.extend(
                    matches.filter(|it| !it.is_empty()).map(|it| Finding { range: it.range(), kind: *kind }),
                );
            }
        }
    }

    fn labelled(
        &mut self,
        text: &str,
        style: Style,
        place: &Place,
        found: &mut Vec<Finding>,
        made: &mut Vec<Edit>,
    ) {
        let unnamed =
            if place.hint.kind() == Some(Kind::Token) { Hint::Maybe(Kind::Token) } else { Hint::None };
        let rules = self.rules;
        let ruled = |name: &str| {
            let is_possible = !name.is_empty() && !rules.rules.is_empty();
            let hint = is_possible.then(|| place.field(name, Default::default, rules).hint);
            hint.filter(|hint| matches!(hint, Hint::Ruled(_)))
        };
        detect::labelled(text, unnamed, ruled, |range, hint| {
            let (raw, shift) = (&text[range.clone()], |inner: Range<usize>| {
                range.start + inner.start..range.start + inner.end
            });
            let unescaped = Unescaped::new(raw, style);
            let Some(finding) = fitting(&unescaped.text, hint) else { return false };
            if unescaped.text == raw {
                found.push(Finding { range: shift(finding.range), kind: finding.kind });
            } else {
                // Read before the whole text is, since an escaped `&` does not end a value.
                for edit in self
                    .inside(|pass| Some(pass.edits(&unescaped.text, &place.told(hint))))
                    .into_iter()
                    .flatten()
                {
                    let (inner, new) = unescaped.escape(edit.range, &edit.new);
                    made.push(Edit { range: shift(inner), new });
                }
            }
            true
        });
    }

    fn base64(
        &mut self,
        text: &str,
        run: Range<usize>,
        place: &Place,
        found: &mut Vec<Finding>,
        made: &mut Vec<Edit>,
    ) {
        let written = &text[run.clone()];
        let decoded = base64_text::decode(written);
        let is_text = decoded.as_ref().is_some_and(|(bytes, _)| str::from_utf8(bytes).is_ok());
        if let Some((bytes, form)) = decoded.filter(|_| is_text || !self.denies()) {
            let hint = if is_text && run.len() == text.len() { place.hint } else { Hint::None };
            if let Some(new) = self.inside(|pass| pass.bytes(&bytes, &place.told(hint))) {
                return made.push(Edit { range: run, new: form.encode(new) });
            }
        }
        // `cus_NffrFeUfNV2Hib7aQx91` is an id, as its prefix says.
        let word = written.bytes().take_while(|it| it.is_ascii_lowercase() || it.is_ascii_digit()).count();
        let is_id = place.hint == Hint::Business || word >= 2 && written[word..].starts_with(['_', '-']);
        let is_path =
            written.starts_with('/') || text[..run.start].ends_with(['.', ':']) && written.contains('/');
        if !is_text && !is_id && !is_path && RANDOM_LENGTHS.contains(&run.len()) && detect::is_random(written)
        {
            found.push(Finding { range: run, kind: Kind::Token });
        } else if written.contains('/') && run.len() <= *RANDOM_LENGTHS.end() {
            for step in runs(written, |letter| letter != '/').filter(|step| step.len() >= 12) {
                self.base64(text, run.start + step.start..run.start + step.end, place, found, made);
            }
        }
    }

    /// The earliest and longest claim wins. Gives the edits, and the ranges that are dealt with.
    fn settle(&mut self, text: &str, mut claims: Claims, place: &Place) -> (Vec<Edit>, Vec<Range<usize>>) {
        claims.sort_by_key(|(range, _)| (range.start, usize::MAX - range.end));
        let (mut edits, mut claimed, mut end) = (Vec::new(), Vec::new(), 0);
        for (whole, claim) in claims {
            if whole.end <= end {
                continue;
            }
            let range = whole.start.max(end)..whole.end;
            let new = match claim {
                Claim::Found(kind) => self.found(&text[whole.clone()], kind, place),
                Claim::Made(new) => Some(new),
            };
            // What sticks out from under an earlier claim is replaced all the same.
            let new = new.map(|new| new[range.start - whole.start..].to_owned());
            end = range.end;
            edits.extend(new.map(|new| Edit { range: range.clone(), new }));
            claimed.push(range);
        }
        (edits, claimed)
    }

    /// Adds an edit for every word that is not dealt with.
    fn deny_rest(
        &mut self,
        text: &str,
        mut edits: Vec<Edit>,
        done: &[Range<usize>],
        place: &Place,
    ) -> Vec<Edit> {
        if is_harmless(text) {
            return edits;
        }
        let mut is_done = vec![false; text.len()];
        let kept = self.rules.keep_values.iter().flat_map(|value| text.match_indices(value.as_str()));
        let kept =
            kept.map(|(at, value)| at..at + value.len()).filter(|it| crate::letters::stands_alone(text, it));
        done.iter().cloned().chain(kept).for_each(|range| is_done[range].fill(true));
        let mut at = 0;
        for stretch in is_done.chunk_by(|a, b| a == b) {
            let (start, gap) = (at, &text[at..at + stretch.len()]);
            at += stretch.len();
            for word in runs(gap, char::is_alphanumeric)
                .filter(|word| !stretch[0] && !gap[word.end..].starts_with("://"))
            {
                let new = scramble(self.key, &gap[word.clone()]);
                edits.push(Edit { range: start + word.start..start + word.end, new });
                self.note(Kind::Other, place);
            }
        }
        edits.sort_by_key(|edit| edit.range.start);
        edits
    }
}

fn is_time(text: &str) -> bool {
    matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _, rest @ ..] if matches!(rest, [] | [b'T', _, _, b':', ..]))
        && text.len() <= 35
        && text.bytes().all(|byte| byte.is_ascii_digit() || b"-:.+TZ".contains(&byte))
}

/// What a capture spells as text although it is not: a time, a flag or a small decimal.
fn is_harmless(text: &str) -> bool {
    is_time(text)
        || count_digits(text) <= 4 && text.parse::<f64>().is_ok()
        || matches!(text, "true" | "false")
}
