//! Loads real Maven projects, with the real Maven and JDK.

mod catalog;
mod fixture;

use api::Error;
use fixture::{JUNIT_5, SHOP, pom, settings, write};
use ir::{Const, Kind, Role};
use pathsmith_lang_java::load;
use pathsmith_lang_java::source::JUnit;

#[test]
fn a_module_comes_with_the_sibling_that_it_needs() {
    let sources = &SHOP.1;
    let [model, app] = &sources.modules[..] else { panic!("{:?}", sources.modules) };
    assert_eq!((&*model.name, model.release, &*model.encoding, model.junit), ("app-model", 8, "GBK", None));
    assert_eq!((&*app.name, app.release, app.junit, app.mockito), ("app", 11, Some(JUnit::Four), Some(5)));
    assert!(app.class_path.contains(&model.classes));
    assert!(app.classes.join("shop/app/Desk.class").is_file());
    let packages: Vec<_> = sources.program.packages.iter().map(|it| (&*it.path, it.selected)).collect();
    assert_eq!(packages, [("shop.app", true), ("shop.model", false)]);
    assert!(sources.modules.iter().all(|module| !module.root.join("target").exists()));
}

#[test]
fn sources_are_decoded() {
    let program = &SHOP.1.program;
    assert!(program.files.iter().all(|file| file.text.starts_with("package")));
    let greeting = program.constants.iter().find(|it| it.name == "Greeting.TEXT").unwrap();
    assert_eq!(greeting.value, Const::Text("你好".into()));
}

#[test]
fn containers_keep_their_arguments_and_mocks_see_their_supertype_s() {
    let types = &SHOP.1.program.types;
    let find = |key| types.find(key).unwrap();
    let items = find("java.util.List<shop.model.Item>");
    let carts = find("java.util.Map<java.lang.String,java.util.List<shop.model.Item>>");
    assert_eq!(*types.kind(carts), Kind::Map(find("#text"), items));
    assert_eq!(*types.kind(items), Kind::Pointer(find("shop.model.Item[]")));
    assert_eq!(types[types.element(find("shop.app.Desk.Tier")).unwrap()].role, Some(Role::Enumerated));
    let signature = types.seam_signature(find("shop.app.Desk.Items"), "find(long)").unwrap();
    assert_eq!(signature.results, [find("java.util.Optional<shop.model.Item>")]);
}

fn refusal(pom: &str, source: &str) -> (String, String) {
    let root = tempfile::tempdir().unwrap();
    write(root.path(), "pom.xml", pom);
    write(root.path(), "src/main/java/A.java", source);
    match load::check(root.path(), &Default::default()).err() {
        Some(Error::Input { cause, advice }) => (cause, advice),
        other => panic!("{other:?}"),
    }
}

#[test]
fn without_junit_the_dependency_to_add_is_given() {
    let (cause, advice) = refusal(&pom("bare", &[], &settings(17, "UTF-8", "")), "class A {}");
    assert_eq!(cause, "bare has no JUnit 4 or 5 for its tests");
    assert!(advice.contains("<artifactId>junit-jupiter</artifactId>"), "{advice}");
}

#[test]
fn code_that_does_not_compile_is_refused_with_the_place() {
    let pom = pom("broken", &[JUNIT_5], &settings(17, "UTF-8", ""));
    let (cause, _) = refusal(&pom, "class A {\n int f() { return missing; } }");
    assert!(cause.contains("\nsrc/main/java/A.java:2: cannot find symbol"), "{cause}");
}

#[test]
fn a_broken_pom_is_refused_with_maven_s_reason() {
    let (cause, advice) = refusal("<project>", "class A {}");
    assert!(cause.contains("Non-readable POM") && !cause.contains("maven/project"), "{cause}");
    assert!(advice.contains("mvn test-compile"), "{advice}");
}
