//! One project with its agent, and a collector that shows what the agent sends.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

use api::{COLLECTOR_VARIABLE, Launch, Recorder};
use pathsmith_lang_java::Java;
use pathsmith_lang_java::toolchain::{QUICK_START, Toolchain};
use serde_json::Value as Json;
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(180);

pub static SHOP: LazyLock<Shop> = LazyLock::new(Shop::build);

pub struct Shop {
    pub root: PathBuf,
    /// Compiled apart from the agent, and with less debugging information.
    pub classes: PathBuf,
    pub launch: Launch,
}

impl Shop {
    fn build() -> Self {
        let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("recorded shop");
        fs::remove_dir_all(&home).ok();
        fs::create_dir_all(&home).unwrap();
        let (root, classes) = (home.join("project"), home.join("classes"));
        let original = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/record/project");
        succeed(Command::new("cp").arg("-R").args([&original, &root]));
        let sources = root.join("src/main/java/shop").read_dir().unwrap();
        succeed(javac().arg("-g:lines").arg("-d").arg(&classes).args(sources.map(|it| it.unwrap().path())));
        let launch = Java.attach(&root, &[], &home).unwrap();
        assert!(launch.warnings.is_empty(), "{:?}", launch.warnings);
        Self { root, classes, launch }
    }

    pub fn scene(&self, name: &str) -> Command {
        let mut java = tool("java");
        java.args(QUICK_START).arg("-cp").arg(&self.classes).args(["shop.Main", name]);
        java
    }
}

pub fn tool(name: &str) -> Command {
    Command::new(Toolchain::find().unwrap().home.join("bin").join(name))
}

pub fn javac() -> Command {
    let mut javac = tool("javac");
    javac.args(QUICK_START.map(|it| format!("-J{it}"))).args(["--release", "8", "-encoding", "UTF-8"]);
    javac
}

/// Gives what it printed.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    printed(command.output().unwrap())
}

#[track_caller]
pub fn printed(output: Output) -> String {
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{text}{}", String::from_utf8_lossy(&output.stderr));
    text
}

pub struct Collector {
    listener: TcpListener,
    home: TempDir,
}

pub struct Recorded {
    pub printed: String,
    pub lines: Vec<String>,
}

impl Collector {
    pub fn new(settings: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let collector = Self { listener, home: tempfile::tempdir().unwrap() };
        collector.publish(settings);
        collector
    }

    pub fn address_file(&self) -> PathBuf {
        self.home.path().join("address")
    }

    pub fn publish(&self, settings: &str) {
        let port = self.listener.local_addr().unwrap().port();
        let text = format!("version=1\nport={port}\nhello=knock\nwelcome=enter\n{settings}\n");
        fs::write(self.address_file(), text).unwrap();
    }

    pub fn attach<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.envs(SHOP.launch.environment.clone()).env(COLLECTOR_VARIABLE, self.address_file());
        command.stdout(Stdio::piped()).stderr(Stdio::piped())
    }

    /// Waits for an agent, and answers its greeting.
    pub fn accept(&self, answer: &str) -> BufReader<TcpStream> {
        let start = Instant::now();
        loop {
            if let Ok((stream, _)) = self.listener.accept() {
                return greet(stream, answer);
            }
            assert!(start.elapsed() < PATIENCE, "no agent connected");
            thread::sleep(Duration::from_millis(5));
        }
    }

    /// Runs a command to its end, and gathers from every JVM that it starts.
    pub fn record(&self, command: &mut Command) -> Recorded {
        let child = self.attach(command).spawn().unwrap();
        let (running, mut readers) = (thread::spawn(|| child.wait_with_output()), Vec::new());
        while !running.is_finished() {
            match self.listener.accept() {
                Ok((stream, _)) => readers.push(thread::spawn(|| rest(greet(stream, "enter")))),
                Err(_) => thread::sleep(Duration::from_millis(5)),
            }
        }
        let printed = printed(running.join().unwrap().unwrap());
        Recorded { printed, lines: readers.into_iter().flat_map(|it| it.join().unwrap()).collect() }
    }
}

fn greet(mut stream: TcpStream, answer: &str) -> BufReader<TcpStream> {
    stream.set_nonblocking(false).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let (mut reader, mut hello) = (BufReader::new(stream.try_clone().unwrap()), String::new());
    reader.read_line(&mut hello).unwrap();
    assert_eq!(hello, "knock\n");
    stream.write_all(format!("{answer}\n").as_bytes()).unwrap();
    reader
}

pub fn rest(connection: BufReader<TcpStream>) -> Vec<String> {
    connection.lines().map_while(Result::ok).collect()
}

impl Recorded {
    pub fn scene(name: &str, settings: &str) -> Self {
        Collector::new(settings).record(&mut SHOP.scene(name))
    }

    pub fn json(&self) -> Vec<Json> {
        self.lines.iter().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn calls(&self, function: &str) -> Vec<Json> {
        self.json().into_iter().filter(|record| record["function"] == function).collect()
    }
}
