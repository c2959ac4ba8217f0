//! Finds the JSON or the code in a reply, and saves what it can of one that is flawed or cut off.

use serde_json::{Map, Value as Json};

const DEEPEST: usize = 48;
/// How many opening braces are tried as the start of the answer.
const MOST_STARTS: usize = 64;

/// The last object that has this key, or else the first object of any kind.
pub fn json_in(text: &str, key: &str) -> Option<Json> {
    let (mut objects, mut from) = (Vec::new(), 0);
    for _ in 0..MOST_STARTS {
        let Some(start) = text[from..].find('{').map(|at| from + at) else { break };
        let mut reader = Reader { rest: &text[start..] };
        let object = reader.value(0).filter(|it| it.as_object().is_some_and(|fields| !fields.is_empty()));
        let is_answer = object.as_ref().is_some_and(|it| it.get(key).is_some());
        from = if is_answer { text.len() - reader.rest.len() } else { start + 1 };
        objects.extend(object);
    }
    objects.iter().rfind(|it| it.get(key).is_some()).or(objects.first()).cloned()
}

/// The longest fenced block, even one that is never closed; without a fence, the whole text.
pub fn code_in(text: &str) -> &str {
    let blocks = text.split("```").skip(1).step_by(2);
    let bodies = blocks.map(|block| block.split_once('\n').map_or(block, |(_language, body)| body));
    bodies.max_by_key(|body| body.len()).unwrap_or(text).trim()
}

/// Takes comments, either quote, bare words and stray commas. At anything else, or at the end of the text, the
/// open lists and objects close with what they have.
struct Reader<'a> {
    rest: &'a str,
}

impl Reader<'_> {
    fn peek(&mut self) -> Option<char> {
        loop {
            self.rest = self.rest.trim_start_matches(|it: char| it.is_whitespace() || it == ',');
            let end = match self.rest.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => return self.rest.chars().next(),
            };
            self.rest = self.rest.split_once(end).map_or("", |(_, rest)| rest);
        }
    }

    fn eat(&mut self, wanted: char) -> bool {
        let is_next = self.peek() == Some(wanted);
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    fn value(&mut self, depth: usize) -> Option<Json> {
        if depth > DEEPEST {
            self.rest = "";
            return None;
        }
        if self.eat('[') {
            let items = std::iter::from_fn(|| self.value(depth + 1)).collect();
            self.eat(']');
            Some(Json::Array(items))
        } else if self.eat('{') {
            let fields: Map<_, _> = std::iter::from_fn(|| self.field(depth + 1)).collect();
            self.eat('}');
            Some(Json::Object(fields))
        } else {
            self.scalar()
        }
    }

    fn field(&mut self, depth: usize) -> Option<(String, Json)> {
        let key = match self.scalar()? {
            Json::String(key) => key,
            other => other.to_string(),
        };
        self.eat(':').then(|| Some((key, self.value(depth)?)))?
    }

    fn scalar(&mut self) -> Option<Json> {
        if let quote @ ('"' | '\'') = self.peek()? {
            return self.text(quote).map(Json::String);
        }
        // A word that runs to the end of the text may have been cut short.
        let end = self
            .rest
            .find(|it: char| !it.is_alphanumeric() && !"_.+-$".contains(it))
            .filter(|end| *end > 0)?;
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest;
        Some(match word {
            "nil" | "None" => Json::Null,
            _ => serde_json::from_str(word).unwrap_or_else(|_| word.into()),
        })
    }

    fn text(&mut self, quote: char) -> Option<String> {
        let mut literal = String::from('"');
        let mut characters = self.rest[1..].chars();
        loop {
            match characters.next()? {
                character if character == quote => break,
                '\\' => match characters.next()? {
                    escape @ ('"' | '\\' | '/' | 'b' | 'f' | 'n' | 'r' | 't' | 'u') => {
                        literal.extend(['\\', escape])
                    }
                    '\'' => literal.push('\''),
                    other => literal.extend(['\\', '\\', other]),
                },
                character @ ('"' | '\0'..' ') => literal += &format!("\\u{:04x}", character as u32),
                character => literal.push(character),
            }
        }
        self.rest = characters.as_str();
        Some(serde_json::from_str(&format!("{literal}\"")).unwrap_or_else(|_| literal[1..].to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_answer_is_found_among_prose_and_fences() {
        let text =
            "Since `if x {` holds, {\"a\": 1} fails.\n```json\n{\"inputs\": {\"Y1\": \"é\\n\"}}\n```\nDone.";
        assert_eq!(json_in(text, "inputs"), Some(json!({"inputs": {"Y1": "é\n"}})));
        assert_eq!(json_in("I cannot help with that.", "inputs"), None);
    }

    #[test]
    fn sloppy_json_is_read() {
        let text = r#"{inputs: {Y1: Y7, /* why */ 'Y2': [1, 2.5,], Y3: nil, Y4: "\d+", // done
            }}"#;
        let expected = json!({"inputs": {"Y1": "Y7", "Y2": [1, 2.5], "Y3": null, "Y4": "\\d+"}});
        assert_eq!(json_in(text, "inputs"), Some(expected));
    }

    #[test]
    fn a_reply_cut_anywhere_keeps_its_whole_values_and_invents_none() {
        let text = r#"{"inputs": {"Y1": "größe", "Y2": 731905, "Y3": true}}"#;
        let whole = json_in(text, "inputs").unwrap();
        for (end, _) in text.char_indices() {
            let kept = json_in(&text[..end], "inputs").unwrap_or_default();
            let fields = kept["inputs"].as_object().cloned().unwrap_or_default();
            assert!(fields.iter().all(|(key, value)| whole["inputs"][key] == *value), "{kept}");
            assert_eq!(fields.contains_key("Y2"), text[..end].contains("905,"));
        }
    }

    #[test]
    fn endless_nesting_is_cut_off() {
        let kept = json_in(&format!("{{\"inputs\": {}", "[".repeat(1 << 20)), "inputs").unwrap();
        assert_eq!(kept.to_string().matches('[').count(), DEEPEST);
    }

    #[test]
    fn code_is_the_longest_block() {
        assert_eq!(code_in("Use\n```\nx\n```\nso:\n```go\nfunc Test() {\n"), "func Test() {");
        assert_eq!(code_in("func Test() {}\n"), "func Test() {}");
    }
}
