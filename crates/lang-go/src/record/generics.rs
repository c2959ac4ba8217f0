//! Lets a file of an old module call the recorder's generic functions. A build line raises a file's language
//! version, and up to 1.21 no version changed the meaning of older code.

const FIRST_WITH_GENERICS: u32 = 18;

pub(super) fn allow(text: &str, language_version: u32) -> String {
    if language_version >= FIRST_WITH_GENERICS {
        return text.to_owned();
    }
    let text = text.trim_start_matches('\u{feff}');
    let header = || text.lines().map(str::trim).take_while(|line| !line.starts_with("package "));
    if let Some(condition) = header().find_map(|line| line.strip_prefix("//go:build ")) {
        let line = format!("//go:build {condition}");
        return text.replacen(&line, &format!("//go:build go1.21 && ({condition})"), 1);
    }
    let old_lines = header().filter_map(|line| line.strip_prefix("//")?.trim_start().strip_prefix("+build "));
    let condition = |line: &str| {
        format!(" && ({})", line.split_whitespace().collect::<Vec<_>>().join(" || ").replace(',', " && "))
    };
    format!("//go:build go1.21{}\n\n//line :1:1\n{text}", old_lines.map(condition).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::allow;

    #[test]
    fn keeps_the_conditions_of_a_file() {
        assert_eq!(
            allow("//go:build a || b\r\n\r\npackage p", 12),
            "//go:build go1.21 && (a || b)\r\n\r\npackage p"
        );
        assert_eq!(
            allow("// +build a,!b c\n\npackage p", 12),
            "//go:build go1.21 && (a && !b || c)\n\n//line :1:1\n// +build a,!b c\n\npackage p"
        );
    }
}
