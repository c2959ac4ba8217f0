//! Writes random Java methods that always end.

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

const PRELUDE: &str = r#"package random;

import java.math.*;
import java.util.*;

public class Subject {
    enum Tier { LOW, MID, HIGH }
    static class Refusal extends RuntimeException {
        final int code;
        Refusal(int code) { this.code = code; }
    }
    interface Shape { int size(); }
    record Square(int side) implements Shape { public int size() { return side > 3 ? side * 2 : side; } }
    static class Box implements Shape, AutoCloseable {
        int n = 2;
        Box(int n) { if (n > 0) this.n = n; }
        public int size() { return n; }
        public void close() { if (n > 4) n = 0; }
    }
    static class Crate extends Box {
        Crate(int n) { super(n < 0 ? 1 : n); }
        @Override public int size() { return super.size() + 1; }
    }
    static final int[] TABLE = {7, -2, 0, 9};

    static int refuse(int n) { if (n < 2) throw new Refusal(n); return n; }
    static <T> T pick(boolean first, T a, T b) { return first ? a : b; }
    static int count(int... all) { return all.length; }
    static Shape shape(int n) { return n < 1 ? new Square(n) : n < 4 ? new Box(n) : new Crate(n); }
    static int width(CharSequence text) { return text.length(); }
"#;

const PARAMETERS: &str = "int a, int b, long w, boolean flag, String s, String t, Integer boxed, int[] xs, List<Integer> list, Tier tier";

/// In a form, `#i` stands for an int, `#c` for a condition, `#s` for a string, `#d` for a decimal, `#r` for a
/// rounding mode, `#b` for statements, and `@` for a number that makes a name unique.
const INTS: [&[&str]; 2] = [
    &[
        "a",
        "b",
        "a",
        "b",
        "0",
        "1",
        "3",
        "-2",
        "box.n",
        "xs.length",
        "s.length()",
        "list.size()",
        "tier.ordinal()",
    ],
    &[
        "(#i + #i)",
        "(#i - #i)",
        "(#i * 3)",
        "(#i / (b | 1))",
        "(#i % 3)",
        "(#i << #i)",
        "(#i >>> #i)",
        "(#i >> 33)",
        "(#i ^ ~#i)",
        "(int) (byte) (#i * 50)",
        "(int) (char) #i",
        "(int) (w + #i)",
        "(#c ? #i : #i)",
        "(a++ + a)",
        "(b += #i)",
        "TABLE[#i & 3]",
        "(xs.length > 1 ? xs[1] : #i)",
        "(boxed == null ? #i : boxed)",
        "(int) pick(#c, #i, #i)",
        "count(#i, #i)",
        "shape(#i).size()",
        "Math.abs(#i)",
        "Math.max(#i, #i)",
        "Math.floorMod(#i, -3)",
        "Integer.compare(#i, #i)",
        "#s.indexOf('b')",
        "#s.indexOf(\"a\", #i)",
        "#s.lastIndexOf(#s)",
        "width(#s)",
        "Tier.valueOf(#c ? \"MID\" : tier.name()).ordinal()",
        "#d.intValue()",
        "#d.movePointRight(3).intValue()",
        "#d.scale()",
        "#s.split(\",\").length",
        "(int) (#s + 'x').charAt(0)",
        "(int) ((#i & 7) * 1e9)",
        "list.indexOf(#i)",
        "(int) Optional.ofNullable(boxed).map(v@ -> v@ + 1).orElse(#i)",
        "(int) map.getOrDefault(#s + 1, #i)",
        "(int) list.stream().filter(v@ -> v@ > 1).count()",
        "(switch (tier) { case LOW -> #i; case MID, HIGH -> #i; })",
    ],
];
const CONDITIONS: [&[&str]; 2] = [
    &[
        "flag",
        "a < b",
        "a == 3",
        "w > b",
        "boxed == null",
        "tier == Tier.MID",
        "s.equals(t)",
        "list.isEmpty()",
    ],
    &[
        "#i < #i",
        "#i == #i",
        "#i >= #i",
        "#i != #i",
        "(#c && #c)",
        "(#c || #c)",
        "!(#c)",
        "(#c ? #c : #c)",
        "((#c) ^ (#c))",
        "#s.equals(#s)",
        "#s.startsWith(#s)",
        "#s.endsWith(\"a\")",
        "#s.contains(#s)",
        "#s.isEmpty()",
        "#s.equalsIgnoreCase(#s)",
        "#s.compareTo(#s) < 0",
        "Objects.equals(boxed, #i)",
        "map.containsKey(#s + 1)",
        "(shape(#i) instanceof Box v@ && v@.n > #i)",
        "Character.isDigit((#s + 'x').charAt(0))",
        "list.stream().anyMatch(v@ -> v@ == 3)",
        "(a > 5 && a < 2)",
        "#d.compareTo(#d) > 0",
        "#d.equals(BigDecimal.TEN)",
    ],
];
const STRINGS: [&[&str]; 2] = [
    &["s", "t", "s", "\"a\"", "\"ab\"", "\"\""],
    &[
        "(#s + #s)",
        "(#s + #i)",
        "#s.trim()",
        "#s.toUpperCase()",
        "(#s + \"ab\").substring(1)",
        "tier.name()",
        "new StringBuilder(#s).append(#c).insert(0, 'a').toString()",
        "(#c ? #s : #s)",
    ],
];
const DECIMALS: [&[&str]; 2] = [
    &[
        "BigDecimal.valueOf((byte) a * 25, 2)",
        "BigDecimal.valueOf((byte) b)",
        "new BigDecimal(\"-2.5\")",
        "BigDecimal.TEN",
    ],
    &[
        "#d.add(#d)",
        "#d.subtract(#d)",
        "#d.multiply(#d)",
        "#d.min(#d)",
        "#d.setScale(0, #r)",
        "#d.movePointLeft(1)",
        "#d.divide(BigDecimal.valueOf((byte) b * 4 | 2, 1), 1, #r)",
    ],
];
const ROUNDINGS: [&str; 7] = ["UP", "DOWN", "CEILING", "FLOOR", "HALF_UP", "HALF_DOWN", "HALF_EVEN"];
const STATEMENTS: [&[&str]; 2] = [
    &[
        "a = #i;",
        "b -= #i;",
        "box.n = #i;",
        "t = #s;",
        "map.put(#s + 1, #i);",
        "if (#c) return #i;",
        "if (#c) a = 7 / b;",
    ],
    &[
        "if (#c) { #b } else { #b }",
        "if (#c) { #b }",
        "for (int v@ = 0; v@ < 2; v@++) { if (#c) continue; #b }",
        "l@: for (int v@ : xs) { for (int u@ : TABLE) { if (u@ == v@) continue l@; if (#c) break l@; } #b }",
        "for (int v@ : list) { if (v@ > #i) break; #b }",
        "switch (#i) { case 0: case 1: #b case 3: #b break; default: #b case -2: #b }",
        "switch (#s) { case \"a\" -> { #b } case \"\", \"ab\" -> { #b } }",
        "try { #b a = refuse(#i); } catch (Refusal v@) { b = v@.code; #b }",
        "try { #b } finally { #b }",
        "try (Box v@ = new Crate(#i)) { #b }",
        "{ int v@ = #i; java.util.function.IntPredicate p@ = u@ -> u@ > v@; if (p@.test(#i)) { #b } }",
    ],
];

struct Writer<'a> {
    random: &'a mut ChaCha8Rng,
    names: usize,
}

impl Writer<'_> {
    fn write(&mut self, forms: [&[&str]; 2], depth: u32) -> String {
        let is_compound = depth > 0 && self.random.random_ratio(2, 3);
        self.names += 1;
        let form = forms[usize::from(is_compound)]
            .choose(self.random)
            .unwrap()
            .replace('@', &self.names.to_string());
        let (mut pieces, below) = (form.split('#'), depth.saturating_sub(1));
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let operands = if forms == STATEMENTS { 2 } else { below };
            text += &match &piece[..1] {
                "i" => format!("({})", self.write(INTS, operands)),
                "c" => self.write(CONDITIONS, operands),
                "s" => self.write(STRINGS, operands),
                "d" => self.write(DECIMALS, if forms == DECIMALS { below } else { 2 }),
                "r" => format!("RoundingMode.{}", ROUNDINGS.choose(self.random).unwrap()),
                _ => self.write(STATEMENTS, below),
            };
            text += &piece[1..];
        }
        text
    }
}

pub fn class(methods: usize, random: &mut ChaCha8Rng) -> String {
    let mut writer = Writer { random, names: 0 };
    let mut text = PRELUDE.to_owned();
    for number in 0..methods {
        let body: Vec<_> = (0..4).map(|_| writer.write(STATEMENTS, 2)).collect();
        text += &format!(
            "\n    static int subject{number}({PARAMETERS}) {{\n        Box box = new Box(b);\n        \
             Map<String, Integer> map = new HashMap<>();\n        {}\n        return a;\n    }}\n",
            body.join("\n        ")
        );
    }
    text + "}\n"
}
