//! Starting, watching and ending processes.

use std::io::{BufRead, BufReader, Read};
use std::sync::atomic::Ordering;
use std::time::Duration;

use pathsmith_sandbox::{Command, SharedMemory, Sink};

fn shell(script: &str) -> Command {
    let mut command = Command::new("bash");
    command.args(["-c", script]);
    command
}

#[test]
fn passes_input_and_captures_each_stream() {
    let mut command = shell("read -r line; echo \"$line $NAME\"; echo oops >&2; exit 3");
    let output = command.env("NAME", "there").stdin_bytes("hello\n").output().unwrap();
    assert_eq!((&output.stdout[..], &output.stderr[..]), (&b"hello there\n"[..], &b"oops\n"[..]));
    assert_eq!(output.status.code(), Some(3));
    assert!(command.stdout(Sink::Discarded).output().unwrap().stdout.is_empty());
}

#[test]
fn a_flood_is_cut_and_timed_out() {
    let output = Command::new("yes").output_limit(10).timeout(Duration::from_millis(500)).output().unwrap();
    assert!(output.timed_out);
    assert_eq!(output.stdout, b"y\ny\ny\ny\ny\n");
}

#[test]
fn a_missing_program_is_named() {
    let error = Command::new("no-such-program").output().unwrap_err();
    assert!(error.is_not_found() && error.to_string().starts_with("cannot start no-such-program"));
}

#[test]
fn dropping_a_child_ends_what_it_started() {
    let mut child = shell("sleep 600 & echo ready; wait").spawn().unwrap();
    let mut stdout = BufReader::new(child.stdout.take().unwrap());
    stdout.read_line(&mut String::new()).unwrap();
    drop(child);
    // The pipe ends only when the grandchild has let go of it too.
    assert_eq!(stdout.read(&mut [0]).unwrap(), 0);
}

#[test]
fn a_child_outlives_the_thread_that_started_it() {
    let mut child = std::thread::spawn(|| shell("sleep 0.1; echo alive").spawn().unwrap()).join().unwrap();
    assert_eq!(std::io::read_to_string(child.stdout.take().unwrap()).unwrap(), "alive\n");
}

#[test]
fn shared_memory_outlasts_the_child() {
    let memory = SharedMemory::new(8).unwrap();
    memory.write(4, b"ours");
    let mut command = shell("printf 'AAAA' >&$MEMORY; kill -9 $$");
    assert!(!command.inherit("MEMORY", memory.descriptor().unwrap()).output().unwrap().status.success());
    assert_eq!(memory.word(0).load(Ordering::SeqCst), 0x4141_4141);
    assert_eq!(memory.read(2, 100), b"AAours");
}
