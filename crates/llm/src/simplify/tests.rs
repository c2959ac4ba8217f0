use std::sync::Arc;

use api::Vocabulary;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::lexicon::Lexicon;
use super::names::Names;

fn names() -> Names {
    let vocabulary = Vocabulary {
        keywords: "if return",
        words: "errors.Is",
        literal_words: "UTF 8",
        ..Default::default()
    };
    Names::new(Arc::new(Lexicon::new(&ir::Program::default(), &[], vocabulary)))
}

#[test]
fn strings_keep_their_structure() {
    for (source, expected) in [
        (r#""Northwind Savings Bank""#, r#""Y0""#),
        (r#""stock of %s: %w""#, r#""Y0 %s: %w""#),
        (r#""%dms\tlate, %5.2f%%""#, r#""%dY0\tY1, %5.2f%%""#),
        (r#""SKU-204""#, r#""Y0-204""#),
        (r#""139-1287-4406""#, r#""Y0""#),
        (r#""^SKU-\\d{3}[a-zA-Z0-9_]+$""#, r#""^Y0-\\d{3}[a-zA-Z0-9_]+$""#),
        (r#"`json:"card,omitempty"`"#, r#"`Y0:"Y1,Y2"`"#),
        (r#""\u4e2d\u56fd\u0000""#, r#""Y0\u0000""#),
        (r#""q=%E4%B8%AD""#, r#""q=Y0""#),
        (r#""%Tier""#, r#""%T~Y0""#),
        (r#""UTF-8" + '元' + 'x' + "~>""#, r#""UTF-8" + 'Y0' + 'x' + "~>""#),
        ("\"unclosed rebate\nif", "\"Y0\nif"),
    ] {
        assert_eq!(names().hide_code(source), expected);
    }
}

#[test]
fn placeholders_are_not_confused_with_each_other_or_with_real_names() {
    let mut names = names();
    let source = "return Y1 + Y0 + c + d + e + f + g + h + i + j + tenth + \"Y0\"";

    let hidden = names.hide_code(source);

    assert_eq!(hidden, "return Y0 + Y1 + Y2 + Y3 + Y4 + Y5 + Y6 + Y7 + Y8 + Y9 + Y10 + \"Y1\"");
    assert_eq!(names.restore_code(&hidden), source);
    assert_eq!(names.restore_name("Y10.Y1"), "tenth.Y0");
    assert_eq!(names.restore_text("Y1~0 Y10 DAY1 Y01 Y11"), b"Y00 tenth DAY1 Y01 Y11");
    assert_eq!(names.unknown_placeholders("Y10, Y999"), ["Y999"]);
}

#[test]
fn a_value_shares_its_placeholders_with_the_code() {
    let mut names = names();
    assert_eq!(names.hide_code(r#""SKU-" + "\xe4\xb8\xad\ud842\udfb7""#), r#""Y0-" + "Y1""#);

    assert_eq!(names.hide_text(b"SKU-204"), "Y0-204");
    assert_eq!(names.hide_text(b"m.q@orchid-mail.example"), "Y2");
    assert_eq!(names.hide_text(b"\xff\"\n"), "Y3");

    assert_eq!(names.restore_text("Y0-999 Y1"), "SKU-999 中𠮷".as_bytes());
    assert_eq!(names.restore_code("\"Y3\""), r#""\xff\x22\x0a""#);
    assert_eq!(
        names.take_hints(),
        "Y0: 3 capitals\nY1: 2 non-ASCII characters\nY2: an email address\nY3: 3 bytes\n"
    );
    assert_eq!(names.take_hints(), "");
}

#[test]
fn a_right_guess_is_not_confirmed_by_an_echo() {
    let mut names = names();
    names.hide_code("rebate(\"gold\")");

    let restored = names.restore_code("errors.Is(rebate(\"gold\"), mine(\"tin\"))");

    assert_eq!(names.hide_code(&restored), "errors.Is(Y0(\"Y1\"), mine(\"tin\"))");
}

#[test]
fn any_text_is_hidden_and_comes_back() {
    const PARTS: [&str; 36] = [
        "secret", "秘密", "Y", "Y0", "Y1", "X", "0", "12", "98765", "~", "_", " ", "\n", "\"", "'", "`",
        "\"\"\"", "\\", "\\n", "\\u79d8", "\\x", "%", "%5", "%E4", "[", "]", "A-Y", "-", ".", "@", "://",
        "//", "/*", "*/", "$", "d",
    ];
    let mut random = ChaCha8Rng::seed_from_u64(5);
    for _ in 0..20_000 {
        let text: String =
            (0..random.random_range(1..10)).map(|_| *PARTS.choose(&mut random).unwrap()).collect();
        let mut names = names();
        names.hide_code("first second");

        let (as_value, as_code, as_message) =
            (names.hide_text(text.as_bytes()), names.hide_code(&text), names.hide_message(&text));

        assert_eq!(names.restore_text(&as_value), text.as_bytes(), "{text:?} as {as_value:?}");
        assert_eq!(names.restore_code(&as_code), text, "as {as_code:?}");
        for hidden in [as_value, as_code, as_message] {
            assert!(!hidden.contains("cret") && hidden.is_ascii(), "{text:?} as {hidden:?}");
        }
    }
}
