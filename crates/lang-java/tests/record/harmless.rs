//! The program goes on as it would have, whatever becomes of the collector.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use api::{COLLECTOR_VARIABLE, Recorder};
use pathsmith_lang_java::Java;
use serde_json::json;

use crate::fixture::{Collector, Recorded, SHOP, javac, printed, rest, succeed, tool};

#[test]
fn large_values_are_cut_and_an_overflowing_stack_spoils_no_later_record() {
    let recorded = Recorded::scene("large", "depth=3\nelements=40\nsize=4000\nexclude=*<init>");
    assert_eq!(recorded.printed, "near\n");
    let argument = |function, at: usize| recorded.calls(function)[at]["arguments"][0]["value"].clone();
    assert_eq!(argument("Values.link", 0)["next"]["next"]["next"], json!({"$": "omitted"}));
    assert_eq!(argument("Values.names", 0), json!(vec!["again"; 40]));
    assert_eq!(argument("Values.take", 0), json!({"$": "omitted"}));
    assert!((3500..4000).contains(&argument("Values.take", 1).to_string().len()));
    assert_eq!(recorded.calls("Values.depth")[0]["thrown"]["type"], "java.lang.StackOverflowError");
    assert_eq!(recorded.calls("Values.zone")[0]["results"], json!(["near"]));
}

#[test]
fn what_a_stalled_collector_cannot_take_is_dropped_and_counted() {
    let collector = Collector::new("first=5000\nqueue=100000");
    let mut child = collector.attach(&mut SHOP.scene("flood")).spawn().unwrap();
    let connection = collector.accept("enter");
    let done = BufReader::new(child.stdout.take().unwrap()).lines().next();
    assert_eq!(done.unwrap().unwrap(), "done");

    let recorded = Recorded { printed: String::new(), lines: rest(connection) };
    let dropped: u64 = recorded.json().iter().filter_map(|line| line["dropped"].as_u64()).sum();
    assert!(dropped > 0);
    assert_eq!(dropped + recorded.calls("Values.take").len() as u64, 5000);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_program_ends_though_its_collector_never_reads() {
    let collector = Collector::new("first=5000\nqueue=60000000");
    let child = collector.attach(&mut SHOP.scene("flood")).spawn().unwrap();
    let _stalled = collector.accept("enter");
    assert_eq!(printed(child.wait_with_output().unwrap()), "done\n");
}

#[test]
fn a_listener_that_lacks_the_secret_is_sent_nothing() {
    let collector = Collector::new("");
    let child = collector.attach(&mut SHOP.scene("flood")).spawn().unwrap();
    assert_eq!(rest(collector.accept("hello")), [""; 0]);
    assert_eq!(printed(child.wait_with_output().unwrap()), "done\n");
}

#[test]
fn a_service_outlives_its_collectors_and_is_sampled_by_each() {
    let collector = Collector::new("");
    fs::remove_file(collector.address_file()).unwrap();
    let mut child = collector.attach(&mut SHOP.scene("serve")).stdin(Stdio::piped()).spawn().unwrap();
    let (mut requests, mut replies) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut ask = || {
        requests.write_all(b"DE\n").unwrap();
        assert_eq!(replies.next().unwrap().unwrap(), "home");
    };
    ask();
    for settings in ["first=1\nrate=0", "first=0\nrate=20"] {
        collector.publish(settings);
        let (mut connection, (sender, first_line)) = (collector.accept("enter").lines(), mpsc::channel());
        thread::spawn(move || sender.send(connection.next()));
        let line = loop {
            ask();
            if let Ok(line) = first_line.recv_timeout(Duration::from_millis(10)) {
                break line.unwrap().unwrap();
            }
        };
        assert!(line.contains(r#""results":["home"]"#), "{line}");
        ask();
    }
    drop(requests);
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[test]
fn a_class_that_differs_from_the_sources_is_left_alone() {
    let edited = tempfile::tempdir().unwrap();
    let source = fs::read_to_string(SHOP.root.join("src/main/java/shop/Desk.java")).unwrap();
    let annotated = source.replace("public static class Item", "@Deprecated public static class Item");
    fs::write(edited.path().join("Desk.java"), annotated.replace("return 2;", "return 4;")).unwrap();
    succeed(javac().arg("Desk.java").args(["-d", "."]).current_dir(edited.path()));
    let path = format!("{}:{}", edited.path().display(), SHOP.classes.display());

    let recorded = Collector::new("").record(tool("java").args(["-cp", &path, "shop.Main", "dependencies"]));

    assert!(recorded.printed.starts_with("7 4\n"), "{}", recorded.printed);
    let lines = recorded.json();
    let warnings = lines.iter().filter_map(|line| line["warning"].as_str());
    let mut stale: Vec<_> =
        warnings.filter_map(|it| it.split_once(" is not recorded, because it differs")).collect();
    stale.sort();
    assert_eq!(stale.iter().map(|(class, _)| *class).collect::<Vec<_>>(), ["shop.Desk", "shop.Desk$Item"]);
    assert_eq!((recorded.calls("Desk.size").len(), recorded.calls("Desk.Bell.ringTwice").len()), (0, 1));
}

#[test]
fn a_renamed_agent_records_a_jar_and_is_silent_without_a_collector() {
    let home = tempfile::tempdir().unwrap();
    let (agent, jar) = (home.path().join("renamed.jar"), home.path().join("shop.jar"));
    fs::copy(SHOP.root.with_file_name("pathsmith-agent.jar"), &agent).unwrap();
    succeed(tool("jar").arg("cfe").arg(&jar).args(["shop.Main", "-C"]).arg(&SHOP.classes).arg("."));
    let mut java = Command::new("env");
    java.args(["-u", "JAVA_TOOL_OPTIONS"]).arg(tool("java").get_program());
    java.arg(format!("-javaagent:{}", agent.display())).arg("-jar").arg(&jar).arg("dependencies");

    let recorded = Collector::new("").record(&mut java);
    assert_eq!(recorded.calls("Desk.size").len(), 2);

    let alone = java.env_remove(COLLECTOR_VARIABLE).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&alone.stderr), "");
    assert_eq!(printed(alone), recorded.printed);
}

#[test]
fn a_path_that_java_would_misread_is_refused() {
    let refusal = Java.deploy(".".as_ref(), &[], "/agents/a=b.jar".as_ref()).unwrap_err();
    assert_eq!(refusal.to_string(), "Java cannot load an agent from /agents/a=b.jar, for its =");
}
