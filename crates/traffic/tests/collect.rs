//! The collector, as a recorder meets it.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use pathsmith_traffic::RECORD_LIMIT;
use pathsmith_traffic::collect::{Arrival, Collector, Settings, Tally};

fn setting(collector: &Collector, key: &str) -> String {
    let address = collector.address();
    address.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('=')).unwrap().to_owned()
}

/// Gives the connection, and the collector's answer.
fn connect(collector: &Collector, hello: &str) -> (TcpStream, String) {
    let mut stream = TcpStream::connect(format!("127.0.0.1:{}", setting(collector, "port"))).unwrap();
    stream.write_all(format!("{hello}\n").as_bytes()).unwrap();
    let answer = BufReader::new(&stream).lines().next().and_then(Result::ok).unwrap_or_default();
    (stream, answer)
}

fn drain(collector: &Collector) -> Vec<Arrival> {
    collector.close();
    let arrivals = std::iter::repeat_with(|| collector.next()).take_while(|it| *it != Arrival::End);
    arrivals.filter(|it| *it != Arrival::Pause).collect()
}

fn record(function: &str) -> String {
    format!(r#"{{"version":1,"package":"shop","function":"{function}","masked":{{}}}}"#)
}

#[test]
fn a_stranger_learns_no_secret_and_is_not_heard() {
    let collector = Collector::start(Settings::DEFAULT).unwrap();
    let (mut stream, answer) = connect(&collector, &"0".repeat(32));
    let _ = writeln!(stream, "{}", record("Total"));
    assert_eq!((answer.as_str(), drain(&collector), collector.tally()), ("", Vec::new(), Tally::default()));
}

#[test]
fn good_lines_arrive_as_unmasked_and_the_rest_are_counted() {
    let settings = Settings { exclude: vec!["*.Secret".to_owned()], ..Settings::DEFAULT };
    let collector = Collector::start(settings).unwrap();
    let (mut stream, answer) = connect(&collector, &setting(&collector, "hello"));
    assert_eq!(answer, setting(&collector, "welcome"));
    let lines = [
        &record("Secret"),
        "",
        r#"{"dropped":3}"#,
        &"x".repeat(3 * RECORD_LIMIT),
        &"[".repeat(100_000),
        &record("Newer").replace(":1,", ":2,"),
        r#"{"warning":"Cart is not recorded"}"#,
        &record("Total"),
        &record("Cut")[..30],
    ];
    stream.write_all(lines.join("\r\n").as_bytes()).unwrap();
    drop(stream);

    let arrivals = drain(&collector);

    let [Arrival::Warning(warning), Arrival::Record(record, _)] = &arrivals[..] else {
        panic!("{arrivals:?}")
    };
    assert_eq!(
        (warning.as_str(), record.function.as_str(), &record.masked),
        ("Cart is not recorded", "Total", &None)
    );
    assert_eq!(collector.tally(), Tally { programs: 1, dropped: 3, unreadable: 4 });
}
