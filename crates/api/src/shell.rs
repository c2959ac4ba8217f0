//! Commands as people type them.

/// The words as one line for a POSIX shell, each quoted if it needs to be.
pub fn shell_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_./:=,+@%".contains(it);
    let quoted = |word: &str| match !word.is_empty() && word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    };
    words.into_iter().map(|word| quoted(word.as_ref())).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_a_shell_would_change_is_quoted() {
        let line = super::shell_line(["go", "-tags=a,b", "./my proj (copy)", "it's", "^(A|B)$", ""]);
        assert_eq!(line, r"go -tags=a,b './my proj (copy)' 'it'\''s' '^(A|B)$' ''");
    }
}
