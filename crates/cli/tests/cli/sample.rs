//! The sample services as running servers, and HTTP load on them. The traffic benchmark uses this too.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

pub struct Sample {
    pub name: &'static str,
    pub build: &'static [&'static str],
    pub serve: &'static [&'static str],
}

pub const ORDERS: Sample =
    Sample { name: "orders", build: &["go", "vet", "./..."], serve: &["go", "run", "./cmd/server"] };

pub const BILLING: Sample = Sample {
    name: "billing",
    build: &["mvn", "--batch-mode", "--quiet", "compile"],
    serve: &["java", "-cp", "target/classes", "com.example.billing.http.Server"],
};

/// A process group of its own, which is killed when this is dropped.
pub struct Server {
    process: Child,
    address: String,
    requests: Vec<String>,
}

impl Sample {
    fn source(&self) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../samples").join(self.name)
    }

    /// Copies and builds it.
    pub fn install(&self, directory: &Path) {
        let mut pending = vec![PathBuf::new()];
        while let Some(path) = pending.pop() {
            let (from, to) = (self.source().join(&path), directory.join(&path));
            if from.is_file() {
                fs::copy(from, to).unwrap();
            } else if !path.ends_with("target") && !path.ends_with(".pathsmith") {
                fs::create_dir_all(to).unwrap();
                pending.extend(from.read_dir().unwrap().map(|entry| path.join(entry.unwrap().file_name())));
            }
        }
        let built =
            Command::new(self.build[0]).args(&self.build[1..]).current_dir(directory).output().unwrap();
        assert!(built.status.success(), "{built:?}");
    }

    /// Runs the server, under `pathsmith record` if there is a capture to write, and waits until it listens.
    pub fn start(&self, directory: &Path, capture: Option<&Path>) -> Server {
        let recorder = |capture: &Path| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_pathsmith"));
            command.args(["record", "--out"]).arg(capture).args(["--", self.serve[0]]);
            command
        };
        let mut command = capture.map_or_else(|| Command::new(self.serve[0]), recorder);
        command.args(&self.serve[1..]).current_dir(directory).stdin(Stdio::null()).stdout(Stdio::piped());
        let mut server = Server {
            process: command.process_group(0).spawn().unwrap(),
            address: String::new(),
            requests: Vec::new(),
        };
        let mut line = String::new();
        BufReader::new(server.process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        server.address =
            line.trim().strip_prefix("listening on ").expect("the server did not start").to_owned();
        server.requests =
            fs::read_to_string(self.source().join("requests.txt")).unwrap().lines().map(request).collect();
        server
    }
}

impl Server {
    /// Each client sends the sample's requests in turn, on one connection, for as long as `goes_on` says when
    /// given the number of its rounds so far. Gives the number of replies.
    pub fn load(&self, clients: usize, goes_on: impl Fn(usize) -> bool + Sync) -> usize {
        let client = || {
            let mut connection = BufReader::new(TcpStream::connect(&self.address).unwrap());
            let rounds = (0..).take_while(|round| goes_on(*round));
            rounds
                .flat_map(|_| &self.requests)
                .map(|request| exchange(&mut connection, request))
                .fold(0, |n, ()| n + 1)
        };
        std::thread::scope(|scope| {
            let clients: Vec<_> = (0..clients).map(|_| scope.spawn(client)).collect();
            clients.into_iter().map(|client| client.join().unwrap()).sum()
        })
    }

    /// As Ctrl-C does.
    pub fn interrupt(mut self) -> ExitStatus {
        self.signal(libc::SIGINT);
        self.process.wait().unwrap()
    }

    pub fn signal(&self, signal: i32) {
        // SAFETY: the call takes no pointers.
        unsafe { libc::killpg(self.process.id() as i32, signal) };
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if matches!(self.process.try_wait(), Ok(None)) {
            self.signal(libc::SIGKILL);
            let _ = self.process.wait();
        }
    }
}

fn request(line: &str) -> String {
    let mut parts = line.splitn(3, ' ');
    let [method, path, body] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let kind = if body.starts_with('{') { "json" } else { "x-www-form-urlencoded" };
    format!(
        "{method} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/{kind}\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

fn exchange(connection: &mut BufReader<TcpStream>, request: &str) {
    connection.get_mut().write_all(request.as_bytes()).unwrap();
    let head: Vec<_> = connection.lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    assert!(head.first().is_some_and(|status| !status.starts_with("HTTP/1.1 5")), "{request}: {head:?}");
    let length =
        head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    connection.read_exact(&mut vec![0; length.unwrap()]).unwrap();
}
