use std::fs;

use ir::{Const, Kind, PackageId, Role};
use tempfile::TempDir;

use super::*;
use crate::facts::{Expression, Mode, Object, Selection};

const GO_MOD: (&str, &str) = ("go.mod", "module example.com/m\n\ngo 1.22\n");

/// A directory with these files, whose path has a space and a letter outside ASCII.
pub(crate) fn tree(files: &[(&str, &str)]) -> TempDir {
    let root = tempfile::Builder::new().prefix("my projé (copy) ").tempdir().unwrap();
    for (name, text) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

struct Checked {
    sources: Sources,
    facts: FileFacts,
}

impl Checked {
    fn new(text: &str) -> Self {
        let (sources, mut facts) =
            check(tree(&[GO_MOD, ("m.go", text)]).path(), &Default::default()).unwrap();
        assert!(sources.warnings.is_empty(), "{:?}", sources.warnings);
        Self { sources, facts: facts.remove(0) }
    }

    /// Of the last place where `text` stands.
    fn range(&self, text: &str) -> (u32, u32) {
        let start = self.sources.program.files[0].text.rfind(text).unwrap();
        (start as u32, (start + text.len()) as u32)
    }

    fn expression(&self, text: &str) -> &Expression {
        self.facts.expressions.get(&self.range(text)).unwrap_or_else(|| panic!("no facts for {text}"))
    }

    fn types(&self, text: &str) -> Vec<&str> {
        self.expression(text).types.iter().map(|ty| self.sources.program.types[*ty].key.as_str()).collect()
    }

    fn ty(&self, key: &str) -> &ir::Type {
        let types = &self.sources.program.types;
        &types[types.find(key).unwrap_or_else(|| panic!("no type {key}"))]
    }
}

fn packages(directory: &Path, files: &[&str]) -> (Vec<String>, Vec<String>) {
    let options =
        LoadOptions { files: files.iter().map(|it| it.to_string()).collect(), ..LoadOptions::default() };
    let (sources, _) = check(directory, &options).unwrap();
    let show = |it: &ir::Package| format!("{}{}", it.directory, if it.selected { "" } else { " (imported)" });
    let warnings = sources.warnings.iter().map(|it| format!("{}: {}", it.subject, it.message));
    (sources.program.packages.iter().map(show).collect(), warnings.collect())
}

fn refusal(files: &[(&str, &str)]) -> String {
    match check(tree(files).path(), &LoadOptions::default()) {
        Err(Error::Input { cause, .. }) => cause,
        Err(other) => panic!("{other}"),
        Ok(_) => panic!("it loaded"),
    }
}

#[test]
fn expressions_have_canonical_types_and_converted_constants() {
    let checked = Checked::new(
        "package m
        type ID = rune
        const Huge, Tiny = 1 << 63, -1 << 63
        func pair(name string, rest ...any) ([]byte, error) { return nil, nil }
        func f(m map[ID]any, x float32) {
            _, _ = pair(\"a\")
            _, _ = m[7]
            _ = x * 0.1
        }",
    );
    assert_eq!(checked.types("pair(\"a\")"), ["[]uint8", "error"]);
    assert_eq!(checked.types("pair"), ["func(string, ...interface{}) ([]uint8, error)"]);
    assert_eq!(checked.types("m[7]"), ["interface{}"]);
    assert_eq!(checked.types("7"), ["int32"]);
    assert_eq!(checked.expression("0.1").constant, Some(Const::Float(f64::from(0.1f32))));
    assert_eq!(checked.expression("nil").mode, Mode::Nil);
    let constants: Vec<_> = checked.sources.program.constants.iter().map(|it| it.value.clone()).collect();
    assert_eq!(constants, [Const::Int(1 << 63), Const::Int(-1 << 63)]);
    assert_eq!(checked.facts.language_version, 22);
}

#[test]
fn offsets_are_those_of_the_file_on_disk() {
    let checked = Checked::new(
        "\u{feff}package m\r\n//line other.y:900\r\nvar 名 = 1\r\nvar s = \"é\" + `a\r\nb\r\n`\r\nvar n = 名 + 2\r\n",
    );
    assert_eq!(checked.expression("\"é\" + `a\r\nb\r\n`").constant, Some(Const::Text("éa\nb\n".into())));
    assert_eq!(checked.types("名 + 2"), ["int"]);
    assert!(matches!(checked.facts.objects[&checked.range("名").0], Object::Global(_)));
}

#[test]
fn methods_are_resolved_through_embedding_and_generics() {
    let checked = Checked::new(
        "package m
        import (\"context\"; \"time\")
        type Box[T any] struct{ v T }
        func (b *Box[T]) Get() T { return b.v }
        type Outer struct { at time.Time; Box[string]; context.Context }
        func init() {}
        func init() {}
        func f(o Outer) { o.Get(); o.Err(); o.at.Add(1) }",
    );
    let method = |text| match &checked.facts.selections[&checked.range(text)] {
        Selection::Method(it) => {
            let receiver = &checked.sources.program.types[it.receiver].key;
            format!("{} on {receiver} via {:?}, dynamic {}", it.key, it.via, it.dynamic)
        }
        Selection::Field(_) => panic!("{text} is a field"),
    };
    assert_eq!(method("o.Get"), "example.com/m.Box.Get on *example.com/m.Box[string] via [1], dynamic false");
    assert_eq!(method("o.Err"), "context.Context.Err on context.Context via [2], dynamic true");
    assert_eq!(checked.facts.declarations[&checked.range("init").0].key, "example.com/m.init#2");
    let get = checked.ty("*example.com/m.Outer").methods.iter().find(|it| it.name == "Get").unwrap();
    assert_eq!((get.function.as_deref(), &get.via[..]), (Some("example.com/m.Box.Get"), &[1][..]));
    assert_eq!(checked.sources.program.types[get.signature].key, "func() string");
    assert_eq!(checked.ty("time.Time").kind, Kind::Time);
    assert_eq!(checked.ty("time.Duration").role, Some(Role::Duration));
    assert!(checked.sources.program.constants.iter().any(|it| it.name == "Second"));
}

#[test]
fn selects_packages_by_directory_or_file() {
    let root = tree(&[
        GO_MOD,
        ("a/a.go", "package a\nimport \"example.com/m/b\"\nvar A = b.B"),
        ("a/a_test.go", "package a\nfunc helper() {}"),
        ("a/other.go", "//go:build never\n\npackage a\nvar elsewhere = broken"),
        ("b/b.go", "package b\nvar B int"),
        ("c/c_test.go", "package c"),
        ("d/d.go", "package d\n// #include <no-such-header.h>\nimport \"C\""),
        ("d/pure.go", "package d"),
        ("e/go.mod", "module example.com/e"),
        ("e/e.go", "package e"),
    ]);
    let (all, warnings) = packages(root.path(), &[]);
    assert_eq!(all[..2], ["a", "b"]);
    assert_eq!(warnings[0], "example.com/m/c: skipped, because it has only tests");
    assert_eq!(packages(root.path(), &["a/a.go"]).0, ["a", "b (imported)"]);
    assert_eq!(packages(&root.path().join("a"), &[]).0, ["", "../b (imported)"]);

    let (sources, _) = check(&root.path().join("a"), &LoadOptions::default()).unwrap();
    assert_eq!(Vec::from_iter(sources.declared_names(PackageId(0))), ["A", "elsewhere", "helper"]);
    assert!(sources.test_files(PackageId(0))[0].ends_with("a/a_test.go"));
}

#[test]
fn a_profile_for_optimisation_adds_no_packages() {
    let root = tree(&[
        GO_MOD,
        ("a/main.go", "package main\nimport \"example.com/m/b\"\nfunc main() { b.B++ }"),
        ("a/default.pgo", ""),
        ("b/b.go", "package b\nvar B int"),
    ]);
    assert_eq!(packages(root.path(), &[]), (vec!["a".to_owned(), "b".to_owned()], vec![]));
}

#[test]
fn follows_workspaces_replacements_and_vendoring() {
    let user = "package m\nimport \"example.com/lib\"\nvar X lib.T";
    let requirer = "module example.com/m\ngo 1.22\nrequire example.com/lib v1.0.0\n";
    let replacer = format!("{requirer}replace example.com/lib => ../lib\n");
    let root = tree(&[
        ("go.work", "go 1.22\nuse ./lib\nuse ./member\n"),
        ("lib/go.mod", "module example.com/lib\n"),
        ("lib/lib.go", "package lib\ntype T int"),
        ("member/go.mod", GO_MOD.1),
        ("member/m.go", user),
        ("replacer/go.mod", &replacer),
        ("replacer/m.go", user),
        ("vendorer/go.mod", requirer),
        ("vendorer/m.go", user),
        ("vendorer/vendor/modules.txt", "# example.com/lib v1.0.0\n## explicit\nexample.com/lib\n"),
        ("vendorer/vendor/example.com/lib/lib.go", "package lib\ntype T int"),
    ]);
    for module in ["member", "replacer", "vendorer"] {
        assert_eq!(packages(&root.path().join(module), &[]), (vec![String::new()], vec![]), "{module}");
    }
    assert_eq!(fs::read_to_string(root.path().join("replacer/go.mod")).unwrap(), replacer);
}

#[test]
fn names_the_cause_when_it_cannot_load() {
    let cause = refusal(&[GO_MOD, ("m.go", "package m\nvar x int = missing\n")]);
    assert!(cause.contains("does not compile") && cause.contains("m.go:2:13: undefined: missing"), "{cause}");
    let cause = refusal(&[GO_MOD, ("m.go", "package m\nimport _ \"example.com/absent\"\n")]);
    assert!(cause.contains("example.com/absent"), "{cause}");
    assert!(refusal(&[("m.go", "package m")]).starts_with("no go.mod in "));
    assert!(refusal(&[GO_MOD]).starts_with("no Go packages to test in "));
    assert!(refusal(&[("go.mod", "modul x"), ("m.go", "package m")]).contains("unknown directive"));
}
