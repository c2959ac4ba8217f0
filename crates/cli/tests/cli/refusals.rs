use std::fs::{self, File};

use crate::support::{Project, Run};

#[test]
fn a_project_that_does_not_compile_is_refused_with_the_place() {
    for body in ["return missing", "return (", "return \"text\""] {
        let project = Project::new(&[("bad.go", &format!("package fees\n\nfunc F() int {{ {body} }}\n"))]);
        let before = project.files();
        project.run(&["generate"]).refuses("bad.go:3");
        assert_eq!(project.files(), before);
    }
}

#[test]
fn a_missing_toolchain_is_named() {
    let project = Project::fees();
    let without_go = |command| Run::from(project.command(&[command]).env("PATH", "").output().unwrap());
    without_go("generate").refuses("cannot run the go command");
    without_go("doctor").refuses("not ready: go").prints("FAIL  go").prints("ok    solver");
    fs::rename(project.root().join("go.mod"), project.root().join("pom.xml")).unwrap();
    let without_java = project.command(&["generate"]).env("PATH", "").env_remove("JAVA_HOME").output();
    Run::from(without_java.unwrap()).refuses("no JDK was found");
}

#[test]
fn doctor_passes_where_the_tests_do() {
    Project::fees().run(&["doctor"]).exits(0).prints("go1.").prints("ok    sandbox");
}

#[test]
fn what_is_not_a_module_is_refused() {
    let project = Project::fees();
    project.run(&["generate", "gone"]).refuses("cannot open gone");
    project.run(&["generate", "fees.go"]).refuses("--target FILE:LINE");
    fs::remove_file(project.root().join("go.mod")).unwrap();
    project.run(&["generate"]).refuses("no go.mod").refuses("go mod init");
    project.write("backend/go.mod", "module backend\n");
    project.run(&["generate"]).refuses("such as: ./backend");
}

#[test]
fn bad_usage_is_refused_and_help_has_examples() {
    let project = Project::fees();
    for budget in ["0", "-1", "NaN", "soon"] {
        project.run(&["generate", "--budget", budget]).refuses("a number of seconds above zero");
    }
    project.run(&["generate", "--jobs", "0"]).refuses("--jobs");
    project.run(&["generate", "--help"]).exits(0).prints("Examples:").prints("Exit codes:");
}

#[test]
fn only_one_run_at_a_time_may_write() {
    let project = Project::fees();
    let held = File::open(project.root()).unwrap();
    held.lock().unwrap();
    project.run(&["generate"]).refuses("another run of Pathsmith");
}
