//! Projects that are kept as one text, in which a line `-- path --` starts each file.

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;

use crate::support::{Project, Run};

impl Project {
    pub fn unpack(archive: &str) -> Self {
        let project = Self::new(&[]);
        project.remove("go.mod");
        for file in format!("\n{archive}").split("\n-- ").skip(1) {
            let (name, text) = file.split_once(" --\n").unwrap();
            project.write(name, text.trim_end().to_owned() + "\n");
        }
        project
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.root().join(name)).expect(name)).into_owned()
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.root().join(name)).unwrap();
    }

    /// As [`Project::run`], with more in its environment.
    #[track_caller]
    pub fn run_with(&self, variables: &[(&str, &str)], arguments: &[&str]) -> Run {
        let run = Run::from(self.command(arguments).envs(variables.iter().copied()).output().unwrap());
        assert_eq!(self.scratch().read_dir().unwrap().count(), 0, "scratch files are left");
        run
    }

    /// What the report says to run.
    pub fn test_command(&self) -> String {
        self.report()["test_command"].as_str().unwrap().to_owned()
    }

    /// The report's warnings and reasons, uncut.
    pub fn explanations(&self) -> String {
        let report = self.report();
        format!("{:#}\n{:#}", report["warnings"], report["files"])
    }

    /// The numbers of the lines of a file that end with `// reach`.
    pub fn marked_lines(&self, name: &str) -> Vec<u32> {
        let text = self.read(name);
        (1..)
            .zip(text.lines())
            .filter(|(_, line)| line.ends_with("// reach"))
            .map(|(number, _)| number)
            .collect()
    }
}

/// Stands for a developer's database, which no run may reach.
pub struct Server(TcpListener);

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self(listener)
    }

    /// The text with its port in place of `PORT`.
    pub fn fill_in(&self, text: &str) -> String {
        text.replace("PORT", &self.0.local_addr().unwrap().port().to_string())
    }

    pub fn was_reached(&self) -> bool {
        !self.0.accept().is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} is in:\n{text}");
    }
}
