//! The values that Spring would give to what is marked `@Value`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use api::{Setting, Value};
use serde_json::Value as Json;

use crate::classes::Typed;

const EXTENSIONS: [&str; 3] = ["yaml", "yml", "properties"];
/// How deep placeholders may refer to others.
const MOST_DEPTH: u32 = 8;
const LONGEST_VALUE: usize = 200;
/// A setting whose name has one of these in its last part is never copied into a test.
const SECRETS: [&str; 8] = ["credential", "key", "pass", "private", "pwd", "salt", "secret", "signature"];

/// A module's `application` files, by key in its relaxed form. Each value comes with its file's name.
#[derive(Default)]
pub(super) struct Settings(BTreeMap<String, (String, String)>);

/// Spring takes `free-from`, `freeFrom` and `free_from` for one name.
fn relaxed(key: &str) -> String {
    key.trim().to_lowercase().replace(['-', '_'], "")
}

fn is_secret(key: &str) -> bool {
    let key = relaxed(key);
    SECRETS.iter().chain(&["token", "auth", "webhook", "cookie", "dsn"]).any(|word| key.contains(word))
        || key.split('.').any(|part| ["ak", "sk", "pin"].contains(&part))
}

/// A long run of letters and digits, or a password inside a longer text.
fn looks_secret(text: &str) -> bool {
    let is_mixed = |run: &str| run.contains(char::is_numeric) && run.contains(char::is_alphabetic);
    let is_random = |run: &str| run.len() >= 24 || run.len() >= 12 && is_mixed(run);
    text.split(|it: char| !it.is_ascii_alphanumeric()).any(is_random)
        || ["password=", "pwd=", "enc(", "basic ", "bearer "]
            .iter()
            .any(|it| text.to_lowercase().contains(it))
}

impl Settings {
    /// A later directory wins, and so does an active profile. A file that cannot be read has no settings.
    pub fn read<'a>(directories: impl Iterator<Item = &'a PathBuf> + Clone) -> Self {
        let mut settings = Self::default();
        directories.clone().for_each(|directory| settings.read_files(directory, "application"));
        let active =
            settings.expand("${spring.profiles.active}", 0).map(|(text, _)| text).unwrap_or_default();
        for profile in
            active.split(',').map(str::trim).filter(|it| !it.is_empty() && !it.contains(['/', '\\']))
        {
            directories.clone().for_each(|it| settings.read_files(it, &format!("application-{profile}")));
        }
        settings
    }

    fn read_files(&mut self, directory: &std::path::Path, stem: &str) {
        for name in EXTENSIONS.map(|extension| format!("{stem}.{extension}")) {
            let Ok(bytes) = std::fs::read(directory.join(&name)) else { continue };
            self.add(&name, String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'));
        }
    }

    fn add(&mut self, file: &str, text: &str) {
        let mut pairs = Vec::new();
        if file.ends_with(".properties") {
            // Escapes and continued lines are rare, and a value that has them is left out.
            let lines = text.lines().map(str::trim_start).filter(|it| !it.starts_with(['#', '!']));
            let split = lines.filter(|it| !it.contains('\\')).filter_map(|it| it.split_once(['=', ':']));
            pairs.extend(split.map(|(key, value)| (key.to_owned(), value.trim_start().to_owned())));
        } else {
            // Later documents are for other profiles.
            let mut lines = text.lines().skip_while(|it| it.trim().is_empty() || it.starts_with(['#', '-']));
            let first: Vec<_> = lines.by_ref().take_while(|it| !it.starts_with("---")).collect();
            let tree = serde_saphyr::from_str(&first.join("\n").replace(": @", ": at ")).unwrap_or_default();
            flatten("", &tree, &mut pairs);
        }
        self.0.extend(pairs.into_iter().map(|(key, value)| (relaxed(&key), (value, file.to_owned()))));
    }

    /// The text with its placeholders filled in, and where the first of them came from.
    fn expand(&self, text: &str, depth: u32) -> Option<(String, String)> {
        let Some((before, rest)) = text.split_once("${") else {
            return Some((text.to_owned(), String::new()));
        };
        let mut open = 1;
        let end = rest.find(|letter| {
            open += i32::from(letter == '{') - i32::from(letter == '}');
            open == 0
        })?;
        let (key, default) = rest[..end].split_once(':').map_or((&rest[..end], None), |(a, b)| (a, Some(b)));
        let (value, origin) = match self.0.get(&relaxed(key)) {
            _ if is_secret(key) || depth > MOST_DEPTH => return None,
            Some((value, file)) => (value.as_str(), format!("{key} in {file}")),
            None => (default?, format!("the default of {key}")),
        };
        let (value, after) = (self.expand(value, depth + 1)?.0, self.expand(&rest[end + 1..], depth + 1)?.0);
        Some((format!("{before}{value}{after}"), origin))
    }

    /// `None` if there is no value, or none that belongs in a test, as secrets and servers' addresses do not.
    pub fn value(&self, expression: &str, typed: &Typed) -> Option<Setting> {
        let (text, origin) = self.expand(expression, 0)?;
        let is_address = ["host", "addr", "endpoint", "server", "url", "uri"]
            .iter()
            .any(|it| relaxed(expression).contains(it));
        if is_address
            || looks_secret(&text)
            || text.len() > LONGEST_VALUE
            || ["#{", "://", "@"].iter().any(|it| text.contains(it))
        {
            return None;
        }
        let integer = |bits: u32| {
            text.trim().parse::<i128>().ok().filter(|it| (-1 << (bits - 1)..1 << (bits - 1)).contains(it))
        };
        let value = match typed.erased.trim_start_matches("java.lang.").to_lowercase().as_str() {
            "string" => Value::text(&text),
            "boolean" => Value::Bool(text.trim().parse().ok()?),
            "int" | "integer" => Value::Int(integer(32)?),
            "long" => Value::Int(integer(64)?),
            "double" => Value::float(text.trim().parse().ok()?),
            "float" => Value::float(text.trim().parse::<f32>().ok()?.into()),
            "java.math.bigdecimal" => {
                let (whole, fraction) = text.trim().split_once('.').unwrap_or((text.trim(), ""));
                let unscaled: i64 = format!("{whole}{fraction}").parse().ok()?;
                let scale = i8::try_from(fraction.len()).ok()?;
                Value::Struct([(0, Value::Int(unscaled.into())), (1, Value::Int(scale.into()))].into())
            }
            _ => return None,
        };
        let value = if typed.erased.contains('.') { Value::Pointer(Box::new(value)) } else { value };
        Some(Setting { value, origin })
    }
}

fn flatten(key: &str, tree: &Json, pairs: &mut Vec<(String, String)>) {
    match tree {
        Json::Object(members) => {
            for (name, member) in members {
                flatten(format!("{key}.{name}").trim_start_matches('.'), member, pairs);
            }
        }
        Json::String(text) => pairs.push((key.to_owned(), text.clone())),
        Json::Bool(_) | Json::Number(_) => pairs.push((key.to_owned(), tree.to_string())),
        Json::Null | Json::Array(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(expression: &str, erased: &str) -> Option<(Value, String)> {
        let mut settings = Settings::default();
        let yaml = "---\r\nshop:\r\n  free-from: '49.00' # euros\r\n  name: ${shop.brand} store\r\n  api-key: k3y\r\n  \
            cache: redis://cache\r\n  loop: ${shop.loop}\r\n  alias: ${shop.api-key}\r\n---\r\nshop:\r\n  name: other\r\n";
        settings.add("application.yml", yaml);
        settings.add("application.properties", "# limits\nshop.brand = Acme\nshop.limit: 3000000000\n");
        let typed =
            Typed { ty: ir::TypeId(0), erased: erased.to_owned(), declared: String::new(), variable: None };
        settings.value(expression, &typed).map(|it| (it.value, it.origin))
    }

    #[test]
    fn a_secret_is_known_by_any_part_of_its_key_or_by_its_form() {
        let hidden =
            ["${pay.api-keys.card:abc}", "${passwords.admin:abc}", "${pay.sk:abc}", "${pay.token-value:abc}"];
        for expression in
            hidden.into_iter().chain(["${pay.header:Basic YTpi}", "${pay.id:live_51Hq8xK2mZ9pLw}"])
        {
            assert_eq!(value(expression, "java.lang.String"), None, "{expression}");
        }
        assert!(value("${pay.currency:EUR}", "java.lang.String").is_some());
    }

    #[test]
    fn a_file_wins_over_the_default() {
        let object = |value| Value::Pointer(Box::new(value));
        let decimal = Value::Struct([(0, Value::Int(4900)), (1, Value::Int(2))].into());
        assert_eq!(
            value("${shop.freeFrom:10}", "java.math.BigDecimal"),
            Some((object(decimal), "shop.freeFrom in application.yml".to_owned()))
        );
        assert_eq!(value("${shop.name}!", "java.lang.String").unwrap().0, object(Value::text("Acme store!")));
        assert_eq!(
            value("${shop.days:${days:30}}", "int"),
            Some((Value::Int(30), "the default of shop.days".to_owned()))
        );
        assert_eq!(value("${shop.limit}", "long").unwrap().0, Value::Int(3_000_000_000));
    }

    #[test]
    fn secrets_addresses_and_what_does_not_fit_are_left_out() {
        for key in
            ["shop.api-key", "shop.alias", "shop.cache", "shop.loop", "shop.missing", "db.password:admin"]
        {
            assert_eq!(value(&format!("${{{key}}}"), "java.lang.String"), None, "{key}");
        }
        assert_eq!(value("${shop.limit}", "int"), None);
    }
}
