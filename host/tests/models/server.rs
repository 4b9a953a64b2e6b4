//! A scripted HTTP server on loopback.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
    time::Instant,
};

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Seen {
    pub path: String,
    pub headers: HashMap<String, String>,
    /// A form is a list of pairs.
    pub body: Value,
    pub at: Instant,
}

impl Seen {
    pub fn is_preflight(&self) -> bool {
        self.mentions("the one word OK") || self.mentions("\"Hello\"")
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.body.to_string().contains(text)
    }

    /// A finished reply, in the format that the path asks for.
    pub fn say(&self, text: &str) -> Act {
        if self.path.ends_with("/messages") {
            anthropic(json!([{"type": "text", "text": text}]), "end_turn")
        } else if self.path.ends_with("/responses") {
            let content = json!([{"type": "output_text", "text": text, "annotations": []}]);
            responses(
                json!([{"type": "message", "id": "msg_1", "role": "assistant", "content": content}]),
            )
        } else {
            openai(json!({"content": text}), "stop")
        }
    }
}

#[derive(Clone)]
pub enum Act {
    Send {
        status: u16,
        headers: String,
        body: Vec<u8>,
    },
    /// Closes the connection halfway through a reply.
    Drop,
    /// Says nothing until the client leaves.
    Hang,
}

impl Act {
    pub fn with(mut self, header: &str) -> Self {
        if let Self::Send { headers, .. } = &mut self {
            *headers += &format!("{header}\r\n");
        }
        self
    }
}

pub fn send(status: u16, body: impl ToString) -> Act {
    send_bytes(status, body.to_string().into())
}

pub fn send_bytes(status: u16, body: Vec<u8>) -> Act {
    Act::Send {
        status,
        headers: String::new(),
        body,
    }
}

pub fn error(status: u16, kind: &str, message: &str) -> Act {
    let error = json!({"type": kind, "message": message, "code": null});
    send(status, json!({"type": "error", "error": error}))
}

pub fn openai(message: Value, finish: &str) -> Act {
    let choices = json!([{"index": 0, "message": message, "finish_reason": finish}]);
    let usage = json!({"prompt_tokens": 100, "completion_tokens": 10});
    send(200, json!({"choices": choices, "usage": usage}))
}

pub fn anthropic(content: Value, stop: &str) -> Act {
    let usage = json!({"input_tokens": 70, "cache_read_input_tokens": 30, "output_tokens": 10});
    let message = json!({"content": content, "stop_reason": stop, "usage": usage});
    send(200, message)
}

pub fn responses(output: Value) -> Act {
    let usage = json!({"input_tokens": 100, "output_tokens": 10});
    send(
        200,
        json!({"status": "completed", "error": null, "output": output, "usage": usage}),
    )
}

pub struct Server {
    port: u16,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Server {
    pub fn new(script: impl Fn(&Seen) -> Act + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            port: listener.local_addr().unwrap().port(),
            seen: Arc::default(),
        };
        let log = server.seen.clone();
        let script = Arc::new(move |seen: Seen| {
            log.lock().unwrap().push(seen.clone());
            script(&seen)
        });
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let script = script.clone();
                thread::spawn(move || serve(&stream, &*script));
            }
        });
        server
    }

    /// A model or a chatbot that passes its preflight, and then follows `script`.
    pub fn working(script: impl Fn(&Seen) -> Act + Send + Sync + 'static) -> Self {
        Self::new(move |seen| match seen.is_preflight() {
            true if seen.path.starts_with("/bot") => send(200, json!({"response": "Hi"})),
            true => seen.say("OK"),
            false => script(seen),
        })
    }

    pub fn fine() -> Self {
        Self::working(|seen| seen.say("fine"))
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn all(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    /// The requests that cases made.
    pub fn calls(&self) -> Vec<Seen> {
        let all = self.all().into_iter();
        all.filter(|seen| !seen.is_preflight()).collect()
    }
}

fn serve(mut stream: &TcpStream, script: &dyn Fn(Seen) -> Act) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let lines = reader.by_ref().lines().map_while(Result::ok);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else {
            return Ok(());
        };
        let headers: HashMap<String, String> = (head.iter())
            .filter_map(|line| line.split_once(": "))
            .map(|(name, value)| (name.to_lowercase(), value.into()))
            .collect();
        let length = headers.get("content-length");
        let mut body = vec![0; length.map_or(0, |it| it.parse().unwrap())];
        reader.read_exact(&mut body)?;
        let is_form = (headers.get("content-type")).is_some_and(|it| it.ends_with("urlencoded"));
        match script(Seen {
            path: path.into(),
            headers,
            body: match body.is_empty() {
                true => Value::Null,
                false if is_form => (url::form_urlencoded::parse(&body))
                    .map(|(name, value)| json!([name, value]))
                    .collect(),
                false => serde_json::from_slice(&body).unwrap(),
            },
            at: Instant::now(),
        }) {
            Act::Send {
                status,
                headers,
                body,
            } => {
                let length = body.len();
                let head = format!("HTTP/1.1 {status} X\r\n{headers}Content-Length: {length}");
                stream.write_all(&[head.as_bytes(), b"\r\n\r\n", &body].concat())?;
            }
            Act::Drop => return stream.write_all(b"HTTP/1.1 200 X\r\nContent-Length: 99\r\n\r\n{"),
            Act::Hang => return io::copy(&mut reader, &mut io::sink()).map(drop),
        }
    }
}
