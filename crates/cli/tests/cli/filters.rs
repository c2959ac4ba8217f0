//! Includes and excludes, from `pathsmith.toml` and the command line.

use crate::support::Project;

fn project(config: &str) -> Project {
    let source = |package: &str, names: &[&str]| {
        let function = |name: &&str| format!("\nfunc {name}(n int) int {{\n\treturn n + 1\n}}\n");
        format!("package {package}\n{}", names.iter().map(function).collect::<String>())
    };
    let project = Project::new(&[("pathsmith.toml", config)]);
    project.write("shop/cart.go", source("shop", &["Add", "Debug"]));
    project.write("shop/cart_gen.go", source("shop", &["Copy"]));
    project.write("shop/legacy/old.go", source("legacy", &["Old"]));
    project.write("tools/tool.go", source("tools", &["Tool"]));
    project
}

const CONFIG: &str = "\u{feff}version = 1\r\n\r\n[files]\r\ninclude = ['shop']\r\n\
    exclude = ['*_gen.go', 'shop/legacy', 'mocks']\r\n[functions]\r\nexclude = ['shop.Debug']\r\n";

fn scanned(project: &Project, arguments: &[&str]) -> Vec<String> {
    let scan = project.run(&[&["scan", "--format=json"], arguments].concat()).exits(0).json();
    scan["functions"].as_array().unwrap().iter().map(|it| it["function"].as_str().unwrap().into()).collect()
}

#[test]
fn only_what_is_included_gets_tests_unless_it_is_a_target() {
    let project = project(CONFIG);

    project.run(&["generate"]).exits(0).prints("the pattern `mocks` fits no code");

    let report = project.report();
    let tested: Vec<_> = report["tests"].as_array().unwrap().iter().map(|it| &it["function"]).collect();
    assert_eq!((tested, &report["branches"]["total"]), (vec![&"Add".into()], &1.into()));
    project.run(&["generate", "--target=tools/tool.go:4"]).exits(0).prints("reached by");
}

#[test]
fn the_files_paths_start_beside_it_and_those_of_flags_at_the_directory() {
    let project = project("version = 1\n[files]\nexclude = ['shop/legacy']\n");
    assert_eq!(scanned(&project, &["shop"]), ["Add", "Debug", "Copy"]);
    assert_eq!(scanned(&project, &["shop", "--exclude", "./cart.go"]), ["Copy"]);
    project.run(&["scan", "--include", "shops"]).refuses("the pattern `shops` fits no code");
}

#[test]
fn a_mistake_is_shown_with_its_line_and_what_to_write() {
    for (settings, cause) in [
        ("exclude = ['a']", "go below a line [files]"),
        ("[files]\nexclude = 'a'", "Write a list in brackets"),
        ("[files]\nexclude = ['!a']", "pathsmith.toml:3: `!a` is not a pattern"),
        ("[seams]\nsqlmok = true", "pathsmith.toml:3: unknown field `sqlmok`, expected one of `sqlmock`"),
    ] {
        project(&format!("version = 1\n{settings}\n")).run(&["generate"]).refuses(cause);
    }
}
