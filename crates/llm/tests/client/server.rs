//! A scripted model on a port of its own on the loopback interface.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value as Json, json};

#[derive(Clone, Debug)]
pub struct Received {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: String,
}

pub struct Server {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

/// A whole HTTP response. Each extra header ends with CRLF.
pub fn response(status: u16, headers: &str, body: &Json) -> String {
    let body = body.to_string();
    format!(
        "HTTP/1.1 {status} X\r\n{headers}Content-Length: {}\r\nConnection: close\r\n\r\n{body}",
        body.len()
    )
}

pub fn says(text: &str) -> String {
    let choice = json!({"finish_reason": "stop", "message": {"role": "assistant", "content": text}});
    response(200, "", &json!({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}))
}

impl Received {
    pub fn json(&self) -> Json {
        serde_json::from_str(&self.body).unwrap()
    }

    fn read(stream: &TcpStream) -> Self {
        let (mut reader, mut head) = (BufReader::new(stream), String::new());
        while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head).unwrap() > 0 {}
        let head = head.to_lowercase();
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap()];
        reader.read_exact(&mut body).unwrap();
        Self { head, body: String::from_utf8(body).unwrap() }
    }
}

impl Server {
    /// An empty response hangs up.
    pub fn start(mut script: impl FnMut(&Received) -> String + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { url: format!("http://{}/v1", listener.local_addr().unwrap()), received: Arc::default() };
        let received = Arc::clone(&server.received);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let request = Received::read(&stream);
                received.lock().unwrap().push(request.clone());
                stream.write_all(script(&request).as_bytes()).ok();
            }
        });
        server
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}
