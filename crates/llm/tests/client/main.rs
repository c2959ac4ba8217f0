//! The client, against a scripted server.

mod server;

use std::time::{Duration, Instant};

use pathsmith_llm::{Api, Caps, Client, Endpoint, Failure, Message, Reply, Request, Settings, Speaker};
use serde_json::{Value as Json, json};

use self::server::{Server, response, says};

const KEY: &str = "key-0123456789";

fn playing<const N: usize>(responses: [String; N]) -> Server {
    let mut responses = responses.into_iter();
    Server::start(move |_| responses.next().unwrap_or_default())
}

fn settings(server: &Server) -> Settings {
    Settings {
        endpoint: Endpoint::parse(&server.url, None).unwrap(),
        model: "small".to_owned(),
        key: Some(KEY.to_owned()),
        caps: Caps { requests: 10, tokens: 10_000, reply_tokens: 50, timeout: Duration::from_secs(60) },
        cache: None,
        log: None,
    }
}

fn client(server: &Server) -> Client {
    Client::new(settings(server)).unwrap()
}

fn ask(client: &mut Client, question: &str) -> Result<Reply, Failure> {
    let request = Request {
        system: "Be brief.".to_owned(),
        messages: vec![Message { role: Speaker::User, content: question.to_owned() }],
        schema: Some(
            json!({"type": "object", "properties": {"a": {"type": "string", "maxLength": 9}, "b": {}}}),
        ),
    };
    client.ask(&request, Instant::now() + Duration::from_secs(600))
}

fn refusal(status: u16, headers: &str, message: &str) -> String {
    response(status, headers, &json!({"error": {"message": message}}))
}

#[test]
fn an_openai_server_gets_the_nested_schema_and_thoughts_are_dropped() {
    let server = playing([says("so, well</think>\n{}")]);
    let reply = ask(&mut client(&server), "Y0?").unwrap();
    assert_eq!(reply, Reply { text: "{}".into(), prompt_tokens: 100, reply_tokens: 10, ..Reply::default() });
    let (head, body) = (&server.received()[0].head, server.received()[0].json());
    assert!(
        head.starts_with("post /v1/chat/completions ")
            && head.contains(&format!("authorization: bearer {KEY}"))
    );
    assert_eq!(
        body["messages"],
        json!([{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Y0?"}])
    );
    assert_eq!(
        (&body["max_tokens"], &body["response_format"]["json_schema"]["schema"]["type"]),
        (&json!(50), &json!("object"))
    );
}

#[test]
fn anthropic_gets_its_own_form_and_a_cut_reply_is_marked() {
    let content = json!([{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "{\"a"}]);
    let usage = json!({"input_tokens": 7, "output_tokens": 50});
    let server = playing([response(
        200,
        "",
        &json!({"content": content, "stop_reason": "max_tokens", "usage": usage}),
    )]);
    let endpoint = Endpoint::parse(&server.url, Some(Api::Anthropic)).unwrap();
    let reply = ask(&mut Client::new(Settings { endpoint, ..settings(&server) }).unwrap(), "Y0?").unwrap();
    assert_eq!(
        reply,
        Reply { text: "{\"a".into(), truncated: true, prompt_tokens: 7, reply_tokens: 50, cached: false }
    );
    let (head, body) = (&server.received()[0].head, server.received()[0].json());
    assert!(head.starts_with("post /v1/messages ") && head.contains("anthropic-version: 2023-06-01"));
    assert!(head.contains(&format!("x-api-key: {KEY}")) && body["system"] == "Be brief.");
    let properties = &body["output_config"]["format"]["schema"]["properties"];
    assert_eq!((&properties["a"], &properties["b"]["type"]), (&json!({"type": "string"}), &json!("string")));
}

#[test]
fn a_retry_waits_as_long_as_it_is_told() {
    let server = playing([refusal(429, "Retry-After: 1\r\n", "slow down"), says("yes")]);
    let start = Instant::now();
    assert_eq!(ask(&mut client(&server), "Y0?").unwrap().text, "yes");
    assert!(start.elapsed() >= Duration::from_secs(1));
}

#[test]
fn what_no_retry_can_mend_ends_the_asking() {
    let hopeless = [
        refusal(429, "Retry-After: 86400\r\n", "come back tomorrow"),
        refusal(429, "", "insufficient_quota"),
        refusal(401, "", "bad key"),
        refusal(307, "Location: /elsewhere\r\n", "moved"),
    ];
    for refusal in hopeless {
        let server = playing([refusal]);
        let mut client = client(&server);
        assert!(matches!(
            [ask(&mut client, "1"), ask(&mut client, "2")],
            [Err(Failure::Final(_)), Err(Failure::Final(_))]
        ));
        assert_eq!(server.received().len(), 1);
    }
}

#[test]
fn a_server_that_keeps_failing_is_given_up() {
    let server = Server::start(|_| refusal(503, "retry-after-ms: 1\r\n", "busy"));
    let mut client = client(&server);
    let outcomes =
        ["1", "2", "3", "4"].map(|question| matches!(ask(&mut client, question), Err(Failure::Final(_))));
    assert_eq!((outcomes, server.received().len()), ([false, false, true, true], 9));
}

#[test]
fn a_server_that_never_answers_times_out() {
    let server = Server::start(|_| {
        loop {
            std::thread::park()
        }
    });
    let mut settings = settings(&server);
    settings.caps.timeout = Duration::from_millis(50);
    let failure = ask(&mut Client::new(settings).unwrap(), "Y0?").unwrap_err();
    assert_eq!(failure, Failure::Passing("the server did not answer in time".to_owned()));
}

#[test]
fn what_a_server_refuses_is_left_out_from_then_on() {
    let (cap, schema) = ("use max_completion_tokens", "response_format is not supported");
    let server = playing([refusal(400, "", cap), refusal(400, "", schema), says("1"), says("2")]);
    let mut client = client(&server);
    assert_eq!(["1", "2"].map(|question| ask(&mut client, question).unwrap().text), ["1", "2"]);
    let last = server.received()[3].json();
    assert_eq!(
        last.as_object().unwrap().keys().collect::<Vec<_>>(),
        ["max_completion_tokens", "messages", "model"]
    );
}

#[test]
fn caps_stop_a_request_before_it_is_sent() {
    for (requests, tokens) in [(2, 10_000), (10, 250)] {
        let server = Server::start(|_| says("yes"));
        let mut settings = settings(&server);
        (settings.caps.requests, settings.caps.tokens) = (requests, tokens);
        let mut client = Client::new(settings).unwrap();
        assert_eq!(["1", "2", "3"].map(|question| ask(&mut client, question).is_ok()), [true, true, false]);
        assert_eq!(server.received().len(), 2);
    }
}

#[test]
fn a_rerun_is_free_and_the_log_has_the_very_bytes_but_no_key() {
    let (server, directory) =
        (Server::start(|_| says(&format!("your key is {KEY}"))), tempfile::tempdir().unwrap());
    let (cache, log) = (directory.path().join("cache"), directory.path().join("log"));
    let run = |question| {
        let settings = Settings { cache: Some(cache.clone()), log: Some(log.clone()), ..settings(&server) };
        ask(&mut Client::new(settings).unwrap(), question).unwrap()
    };
    assert_eq!(
        ["\"größe\"\n", "\"größe\"\n", "other"].map(|question| run(question).cached),
        [false, true, false]
    );
    let logged = std::fs::read_to_string(&log).unwrap();
    assert_eq!((server.received().len(), logged.lines().count()), (2, 4));
    assert!(server.received().iter().all(|request| logged.contains(&request.body)));
    assert!(logged.lines().all(|line| serde_json::from_str::<Json>(line).unwrap()["version"] == 1));
    assert!(!logged.contains(KEY) && run("other").text == "your key is [key]");
}
