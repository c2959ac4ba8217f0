//! Keeps the user's credentials out of what is quoted from other programs.

const NAMES: [&str; 11] =
    ["TOKEN", "SECRET", "PASS", "_PWD", "KEY", "CREDENTIAL", "AUTH", "DSN", "_URL", "_URI", "CONNECTION"];
/// A shorter value would match by chance.
const SHORTEST: usize = 8;

/// The text with `$NAME` in place of the value of each environment variable whose name suggests a secret.
pub fn without_secrets(text: &str) -> String {
    let variables =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let mut secrets: Vec<_> = variables
        .filter(|(name, value)| {
            value.len() >= SHORTEST && NAMES.iter().any(|it| name.to_uppercase().contains(it))
        })
        .collect();
    // One value may lie inside another.
    secrets.sort_by(|one, other| (other.1.len(), &one.0).cmp(&(one.1.len(), &other.0)));
    secrets.iter().fold(text.to_owned(), |text, (name, value)| text.replace(value, &format!("${name}")))
}
