//! `pathsmith record` and `instrument` as commands: streams, signals, exit codes, files and the collector's life.

use std::fs;
use std::io::{BufRead, BufReader, Lines, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::Value as Json;

use crate::support::{Project, Run, repository};

pub fn tour() -> Project {
    let (project, fixture) = (Project::new(&[]), repository().join("crates/cli/tests/cli/fixtures/tour"));
    for name in ["go.mod", "cmd/drive/main.go", "shop/calls.go", "shop/values.go", "shop/shop_test.go"] {
        project.write(name, fs::read(fixture.join(name)).unwrap());
    }
    project
}

/// Takes options and a command, with a space between words.
pub fn record(project: &Project, line: &str) -> Run {
    project.run(&[&["record", "--out", "calls.jsonl"], &line.split(' ').collect::<Vec<_>>()[..]].concat())
}

pub fn records(project: &Project, function: &str) -> Vec<Json> {
    let text = fs::read_to_string(project.root().join("calls.jsonl")).unwrap();
    let all = text.lines().map(|line| line.parse::<Json>().unwrap());
    all.filter(|record| record["function"] == function).collect()
}

/// A process that a test talks to.
struct Talker {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Talker {
    fn start(command: &mut Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.process_group(0).spawn().unwrap();
        Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    fn listen(project: &Project, options: &[&str]) -> Self {
        let mut collector =
            Self::start(project.command(&["record", "--out", "calls.jsonl", "--listen"]).args(options));
        let mut line = String::new();
        BufReader::new(collector.child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert!(line.contains("PATHSMITH_COLLECTOR="), "{line}");
        collector
    }

    fn hear(&mut self) -> String {
        self.lines.next().unwrap().unwrap()
    }

    fn make_calls(&mut self, count: usize) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{count}").unwrap();
        assert_eq!(self.hear(), format!("made {count}"));
    }

    fn signal(&self, signal: i32) {
        // SAFETY: the call takes no pointers.
        unsafe { libc::kill(self.child.id() as i32, signal) };
    }

    fn end(mut self) -> Run {
        drop(self.child.stdin.take());
        let stderr = std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap();
        Run { code: self.child.wait().unwrap().code(), stdout: String::new(), stderr }
    }
}

/// A test that fails leaves no process behind.
impl Drop for Talker {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            // SAFETY: the call takes no pointers.
            unsafe { libc::killpg(self.child.id() as i32, libc::SIGKILL) };
            let _ = self.child.wait();
        }
    }
}

#[test]
fn records_survive_every_way_of_ending_and_the_program_ends_as_it_would() {
    let project = tour();
    project.tool("go", &["build", "-o", "plain", "./cmd/drive"]);
    for (index, (ending, code)) in [("exit", 7), ("fatal", 1), ("panic", 2)].into_iter().enumerate() {
        let script = format!("go build -o drive ./cmd/drive && exec ./drive {ending}");
        let run = project.run(&["record", "--out", "calls.jsonl", "--", "sh", "-c", &script]).exits(code);
        assert_eq!(records(&project, "Split").len(), index + 1, "{}", run.stderr);
        if ending == "panic" {
            let plain = Run::from(Command::new(project.root().join("plain")).arg(ending).output().unwrap());
            let places = |text: &str| -> Vec<String> {
                let lines = text.lines().filter(|line| line.starts_with("panic") || line.starts_with('\t'));
                lines.map(|line| line.split(" +0x").next().unwrap().to_owned()).collect()
            };
            assert_eq!(places(&run.stderr), places(&plain.stderr));
        }
    }
    assert_eq!(records(&project, "Split")[2]["thrown"], "negative people");
}

#[test]
fn input_output_and_the_environment_pass_through_and_the_project_is_left_alone() {
    let project = tour();
    let before = project.files();
    let script = r#"echo "$TMPDIR"; echo own >&2; go run ./cmd/drive lines; kill -USR1 $$"#;
    let mut talker =
        Talker::start(&mut project.command(&["record", "--out", "../calls", "--", "sh", "-c", script]));
    assert_eq!(talker.hear(), project.scratch().to_str().unwrap());
    talker.make_calls(3);

    let run = talker.end().exits(128 + libc::SIGUSR1);

    assert_eq!(run.stderr, "own\npathsmith: wrote 3 masked records of 1 function to ../calls\n");
    assert!(project.files() == before && project.scratch().read_dir().unwrap().count() == 0);
    let capture = project.root().join("../calls");
    assert_eq!(fs::metadata(&capture).unwrap().permissions().mode() & 0o077, 0);
    assert_eq!(traffic::read(&capture).unwrap().records().len(), 3);
}

#[cfg(target_os = "linux")]
#[test]
fn the_program_gets_each_signal_once_whether_it_was_sent_to_pathsmith_or_to_the_group() {
    let project = tour();
    let arguments = ["record", "--out", "calls.jsonl", "--", "go", "run", "./cmd/drive", "signals"];
    let mut talker = Talker::start(&mut project.command(&arguments));
    assert_eq!(talker.hear(), "7");

    talker.signal(libc::SIGINT);
    assert_eq!(talker.hear(), "interrupt");
    // SAFETY: the call takes no pointers.
    unsafe { libc::killpg(talker.child.id() as i32, libc::SIGINT) };
    assert_eq!(talker.hear(), "interrupt");
    talker.signal(libc::SIGTERM);
    assert_eq!(talker.hear(), "terminated");

    talker.end();
    assert_eq!(records(&project, "Split").len(), 1);
}

#[test]
fn a_deployed_program_outlives_collectors_that_stall_die_and_come_back() {
    let project = tour();
    project.run(&["instrument", "--out", "drive", "--", "./cmd/drive"]).exits(0);
    let address = project.root().join(".pathsmith/collector");

    let collector = Talker::listen(&project, &["--first", "100000"]);
    assert_eq!(fs::metadata(&address).unwrap().permissions().mode() & 0o077, 0);
    let second = project.command(&["record", "--out", "other.jsonl", "--listen"]).output().unwrap();
    Run::from(second).refuses("another collector is listening");
    let mut drive = Command::new(project.root().join("drive"));
    let mut program = Talker::start(drive.arg("lines").env("PATHSMITH_COLLECTOR", &address));
    program.make_calls(1);
    collector.signal(libc::SIGSTOP);
    // Far more than the queue and the socket hold.
    program.make_calls(5000);
    collector.signal(libc::SIGKILL);
    collector.end();
    program.make_calls(10);

    let collector = Talker::listen(&project, &["--first", "2", "--rate", "0"]);
    // A record waits in the collector for some seconds before it is written.
    let started = std::time::Instant::now();
    while records(&project, "First").is_empty() {
        assert!(started.elapsed().as_secs() < 120, "the program did not find the new collector");
        program.make_calls(1);
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    program.end().exits(0);
    collector.signal(libc::SIGTERM);
    collector.end().exits(0);
    assert_eq!(records(&project, "First").len(), 2);
    assert!(!address.exists());
}

#[test]
fn filters_and_limits_choose_what_is_kept() {
    let project = tour();
    let run = record(
        &project,
        "--include */shop.Desk.* --exclude *.count --first 1 --rate 0 -- go run ./cmd/drive tour",
    );
    assert!(run.exits(0).stderr.contains("2 functions reached --first 1"));
    let counts =
        ["Desk.Reserve", "Desk.Audit", "Desk.count", "Split"].map(|name| records(&project, name).len());
    assert_eq!(counts, [1, 1, 0, 0]);

    let run = project.run(&[
        "record",
        "--out=big",
        "--max-megabytes=1",
        "--",
        "sh",
        "-c",
        "echo 200 | go run ./cmd/drive lines",
    ]);
    assert!(run.stderr.contains("larger than --max-megabytes"), "{}", run.stderr);
    assert!(fs::metadata(project.root().join("big")).unwrap().len() <= 1 << 20);
}

#[test]
fn tests_run_again_though_the_go_command_has_cached_their_result() {
    let project = tour();
    for runs in [1, 2] {
        record(&project, "--include *.Audit --first 1 --rate 0 -- go test ./shop").exits(0);
        assert_eq!(records(&project, "Desk.Audit").len(), runs);
    }
}

#[test]
fn mistakes_are_explained_and_cost_no_file() {
    let project = tour();
    project.write("notes.jsonl", "{\"mine\": true}\n");
    project.write("cut.msgpack", b"\x83\xa7version\x01\xa7package\xa1p\xa8function\xa1F\x83\xa7vers");
    let before = project.files();
    project.run(&["record", "--out", "cut.msgpack", "--", "true"]).refuses("ends in the middle of a record");
    project.run(&["record", "--out", "notes.jsonl", "--", "true"]).refuses("is not a capture");
    project.run(&["record", "--out", "no/such.jsonl", "--", "true"]).refuses("cannot write the capture");
    project.run(&["record", "--out", "calls.jsonl.gz", "--", "true"]).refuses("cannot be compressed");
    record(&project, "-- go test -coverpkg=./... ./...").refuses("cannot use -coverpkg");
    record(&project, "--listen=go.mod").refuses("is not a collector's address file");
    record(&project, "-- no-such-program").refuses("cannot start no-such-program");
    project.run(&["instrument", "--out", "built", "--", "./shop"]).refuses("is a library");
    assert!(project.files() == before);
    assert!(record(&project, "-- true").exits(0).stderr.contains("no instrumented program connected"));
}
