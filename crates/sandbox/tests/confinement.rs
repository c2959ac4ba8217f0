//! What a confined process can and cannot do.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use pathsmith_sandbox::{Command, Confinement, Output, private_network_support};
use tempfile::TempDir;

/// A working directory with `keep.txt`, and the writable directory `own`, which has a link to that file.
struct Yard {
    root: TempDir,
    confinement: Confinement,
}

impl Yard {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        fs::write(root.path().join("keep.txt"), "kept").unwrap();
        fs::create_dir(root.path().join("own")).unwrap();
        symlink("../keep.txt", root.path().join("own/link")).unwrap();
        Self { confinement: Confinement::new([root.path().join("own")]), root }
    }

    fn run(&self, words: &[&str]) -> Output {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(self.root.path()).timeout(Duration::from_secs(60));
        command.confine(self.confinement.clone()).output().unwrap()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.path().join(name)).unwrap()
    }
}

#[test]
fn changes_inside_the_writable_directory_go_through() {
    let yard = Yard::new();
    let commands: [&[&str]; 6] = [
        &["mkdir", "own/sub"],
        &["cp", "keep.txt", "own/sub/a"],
        &["mv", "own/sub/a", "own/b"],
        &["chmod", "600", "own/b"],
        &["rm", "-r", "own/sub", "own/link"],
        &["tee", "/dev/null"],
    ];
    for words in commands {
        let output = yard.run(words);
        assert!(output.status.success() && output.attempts.is_empty(), "{words:?}: {output:?}");
    }
    assert_eq!(yard.read("own/b"), "kept");
}

#[test]
fn changes_outside_it_are_denied_and_reported() {
    let yard = Yard::new();
    let commands: [(&[&str], &str); 9] = [
        (&["tee", "keep.txt"], "write keep.txt"),
        (&["tee", "own/../keep.txt"], "write own/../keep.txt"),
        (&["tee", "own/link"], "write own/link"),
        (&["unlink", "keep.txt"], "delete keep.txt"),
        (&["mv", "keep.txt", "own/taken"], "rename keep.txt"),
        (&["link", "keep.txt", "own/hard"], "link keep.txt"),
        (&["chmod", "0", "keep.txt"], "change the permissions of keep.txt"),
        (&["mkdir", "new"], "create new"),
        (&["rmdir", "own"], "delete own"),
    ];
    for (words, attempt) in commands {
        let output = yard.run(words);
        assert!(!output.status.success(), "{words:?}");
        assert_eq!(output.attempts, [attempt]);
    }
    assert_eq!(yard.read("keep.txt"), "kept");
    assert_eq!(fs::read_dir(yard.root.path()).unwrap().count(), 2);
}

#[test]
fn it_cannot_connect_start_or_signal() {
    let yard = Yard::new();
    let tried = |script: &str, attempt: &str| {
        let output = yard.run(&["bash", "-c", script]);
        assert!(!output.status.success() && output.attempts.contains(&attempt.to_owned()), "{output:?}");
    };
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    tried(&format!("echo >/dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port()), "use the network");
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);

    tried("(exit 0)", "start a process");
    tried("exec true", "start a process");

    let neighbour = Command::new("sleep").arg("600").spawn().unwrap();
    tried(&format!("kill {}", neighbour.id()), "signal another process");
    assert!(!neighbour.has_ended());
}

#[test]
fn a_private_network_does_not_reach_ours() {
    let mut yard = Yard::new();
    yard.confinement.private_network = true;
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let script = format!("LC_ALL=C; echo >/dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());
    let output = yard.run(&["bash", "-c", &script]);
    let error = if private_network_support() { "Connection refused" } else { "Operation not permitted" };
    assert!(String::from_utf8_lossy(&output.stderr).contains(error), "{output:?}");
    assert!(output.attempts.contains(&"use the network".to_owned()));
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert!(yard.run(&["cp", "keep.txt", "own/copy"]).status.success());
}

#[test]
fn each_attempt_is_announced_and_listed_once() {
    let mut yard = Yard::new();
    let heard = Arc::new(Mutex::new(Vec::new()));
    let ear = Arc::clone(&heard);
    yard.confinement.on_attempt = Some(Arc::new(move |attempt| ear.lock().unwrap().push(attempt.to_owned())));
    assert_eq!(yard.run(&["tee", "a", "b", "a"]).attempts, ["write a", "write b"]);
    assert_eq!(*heard.lock().unwrap(), ["write a", "write b", "write a"]);
}

#[test]
fn memory_and_file_size_are_capped() {
    let mut yard = Yard::new();
    (yard.confinement.memory, yard.confinement.file_size) = (32 << 20, 1024);
    let hog = "text=x; for _ in 1 2 3; do for _ in 1 2 3 4 5 6 7 8 9; do text=$text$text; done; done; while :; do :; done";
    assert!(yard.run(&["sh", "-c", hog]).out_of_memory);
    assert!(!yard.run(&["dd", "if=/dev/zero", "of=own/big", "count=8"]).status.success());
    assert_eq!(yard.read("own/big").len(), 1024);
}

#[test]
fn waived_confinement_forbids_nothing() {
    let mut yard = Yard::new();
    yard.confinement.enforced = false;
    assert!(yard.run(&["tee", "keep.txt"]).attempts.is_empty());
    assert_eq!(yard.read("keep.txt"), "");
}
