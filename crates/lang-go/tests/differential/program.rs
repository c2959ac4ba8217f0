//! Writes random Go functions that always end.

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

const PRELUDE: &str = r#"package random

import (
	"errors"
	"strconv"
	"strings"
	"unicode"
)

var errLow = errors.New("low")
var counter = 3
var table = [4]int{7, -2, 0, 9}
var prices = map[string]int{"a": 1, "ab": 5}

type Box struct {
	N    int
	Tag  string
	Next *Box
}

func (b *Box) grow(by int) { b.N += by }

func (b Box) twice() int { return 2 * b.N }

func check(n int) error {
	if n < 2 {
		return errLow
	}
	return nil
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func number(s string) int {
	n, err := strconv.Atoi(s)
	if err != nil {
		return -1
	}
	return n
}

func boxed(n int, s string) any {
	if n%2 == 0 {
		return n
	}
	return s
}

var _, _ = strings.Index, unicode.IsDigit
"#;

/// In these, `#` is an integer, `$` text, `?` a condition, and `@` a block.
const INTEGERS: &[&str] = &[
    "(# + #)",
    "(# - #)",
    "(# * 3)",
    "(# / (b | 1))",
    "(# % 5)",
    "(a / b)",
    "(# & 6)",
    "(# ^ #)",
    "(# >> 1)",
    "(a << (u & 7))",
    "int(int8(# + a))",
    "int(u + 200)",
    "-(#)",
    "min(#, a)",
    "max(#, b)",
    "len($)",
    "len(xs)",
    "xs[0]",
    "xs[len(xs)-1]",
    "table[a&3]",
    "prices[$]",
    "m[$]",
    "len(m)",
    "p.N",
    "q.N",
    "p.twice()",
    "local.N",
    "counter",
    "int(s[0])",
    "number($)",
    "strings.Index($, $)",
    "strings.LastIndex($, $)",
    "strings.Count($, \",\")",
    "strings.IndexAny($, \"b1\")",
    "len(strings.Fields($))",
    "len(strings.Split($, \",\"))",
    "len([]rune($))",
    "pick(?, #, #)",
];
const INTEGER_LEAVES: &[&str] = &["a", "a", "b", "b", "n", "0", "1", "2", "7", "-3", "p.N"];
const TEXTS: &[&str] = &[
    "($ + $)",
    "s[1:]",
    "t[:len(t)/2]",
    "strings.ToUpper($)",
    "strings.ToLower($)",
    "strings.TrimSpace($)",
    "strings.TrimLeft($, \"a \")",
    "strings.TrimRight($, \"1,\")",
    "strings.TrimPrefix($, \"a\")",
    "strings.Split($, \",\")[0]",
    "strings.ReplaceAll($, \"a\", \"1\")",
    "strings.Join(strings.Fields($), \",\")",
    "strconv.Itoa(#)",
    "string([]byte($))",
    "pick(?, $, $)",
];
const TEXT_LEAVES: &[&str] = &["s", "s", "t", "t", "p.Tag", "\"a\"", "\"ab\"", "\"12\""];
const CONDITIONS: &[&str] = &[
    "(? && ?)",
    "(? || ?)",
    "!(?)",
    "a < #",
    "b == #",
    "n >= #",
    "# != a",
    "# <= b",
    "# > n",
    "s == $",
    "$ < t",
    "$ != s",
    "strings.HasPrefix($, $)",
    "strings.HasSuffix($, $)",
    "strings.Contains($, $)",
    "strings.EqualFold($, $)",
    "check(#) != nil",
    "errors.Is(check(#), errLow)",
    "f > float64(#)",
    "!(f <= 1.5)",
];
const CONDITION_LEAVES: &[&str] = &[
    "ok",
    "a > 0",
    "a > 3",
    "a < b",
    "u > 100",
    "p.Next != nil",
    "q == nil",
    "p == q",
    "len(xs) > 1",
    "s == \"\"",
    "len(s) > 2",
];
const STATEMENTS: &[&str] = &[
    "if ? @",
    "if ? @",
    "if ? @",
    "if ? @ else @",
    "if ? @ else @",
    "if ? { return n }",
    "if ? { panic(\"no\") }",
    "switch n + # { case 0, 1: @; case 2: @; fallthrough; default: @ }",
    "switch { case ?: @; case ?: @ }",
    "for i := 0; i < 3; i++ { n += i; if ? { continue }; @; if ? { break } }",
    "for _, x := range xs { n += x; @ }",
    "for i, r := range s { if unicode.IsDigit(r) || r == 'a' { n += i; @ } }",
    "for range u & 3 @",
    "switch v := boxed(#, $).(type) { case int: n += v; @; case string: t = v }",
    "if v, found := m[$]; found { n = v; @ }",
    "func() { n++; if ? { return }; a-- }()",
    "defer func() { if recover() != nil && ? { n = 0 } }()",
];
const STATEMENT_LEAVES: &[&str] = &[
    "a = #",
    "b += #",
    "n = #",
    "n++",
    "a, b = b, a",
    "s = $",
    "t += $",
    "ok = ?",
    "p.N = #",
    "q.grow(#)",
    "local = *p",
    "local.N--",
    "xs = append(xs, #)",
    "xs[0] = #",
    "xs = xs[1:]",
    "m[$] = #",
    "delete(m, $)",
    "u *= 3",
];

fn expand(template: &str, depth: u32, random: &mut ChaCha8Rng, out: &mut String) {
    for character in template.chars() {
        let (inner, leaves, odds) = match character {
            '#' => (INTEGERS, INTEGER_LEAVES, 0.5),
            '$' => (TEXTS, TEXT_LEAVES, 0.3),
            '?' => (CONDITIONS, CONDITION_LEAVES, 0.6),
            '~' => (STATEMENTS, STATEMENT_LEAVES, 0.7),
            '@' => (&["{\n~\n~\n}"][..], &["{\n~\n}"][..], 0.3),
            _ => {
                out.push(character);
                continue;
            }
        };
        let options = if depth < 4 && random.random_bool(odds) { inner } else { leaves };
        expand(options.choose(random).unwrap(), depth + 1, random, out);
    }
}

pub fn module(functions: usize, random: &mut ChaCha8Rng) -> String {
    let mut text = PRELUDE.to_owned();
    for index in 0..functions {
        text += &format!(
            "\nfunc F{index}(a, b int, u uint8, f float64, ok bool, s, t string, xs []int, m map[string]int, p, q *Box) (n int) {{\n"
        );
        expand("var local Box\n~\n~\n~\n~\nreturn n + local.N\n}\n", 0, random, &mut text);
    }
    text
}
