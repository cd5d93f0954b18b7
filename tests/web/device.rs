//! A started web service, and the HTTP clients that stand for browsers.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use reqwest::Method;
use reqwest::blocking::{Client, ClientBuilder, RequestBuilder, Response};
use reqwest::header::{HeaderMap, HeaderValue};

use crate::harness::*;

/// It only turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(90);

pub struct Web {
    /// What `web start` printed.
    pub started: Value,
    pub url: String,
    pub http: Client,
}

pub fn client() -> ClientBuilder {
    let _ = (*workspace_web::crypto()).clone().install_default();
    Client::builder().no_proxy().timeout(PATIENCE).pool_idle_timeout(Duration::from_secs(2))
}

impl Web {
    #[track_caller]
    pub fn start(world: &World) -> Self {
        Self::start_with(world, "")
    }

    /// With `--tls-self-signed`, the client trusts that certificate alone.
    #[track_caller]
    pub fn start_with(world: &World, flags: &str) -> Self {
        let started = world.json(format!("web start --port 0 {flags}"));
        let pem = std::fs::read(world.path("home/self-signed.crt")).ok();
        let trusted = pem.map(|it| reqwest::Certificate::from_pem(&it).unwrap());
        let http = client().tls_certs_only(trusted).build().unwrap();
        Self { url: text(&started["urls"][0]), started, http }
    }

    /// `127.0.0.1:PORT`.
    pub fn address(&self) -> &str {
        self.url.split_once("://").unwrap().1
    }

    pub fn stranger(&self) -> Device {
        Device { http: self.http.clone(), url: self.url.clone(), headers: HeaderMap::new() }
    }

    pub fn try_code(&self, code: &Value) -> Reply {
        self.stranger().post("/api/pair", json!({"code": code, "label": "Phone"}))
    }

    #[track_caller]
    pub fn pair(&self, world: &World) -> Device {
        self.device(&self.try_code(&world.json("web pair")["pairing_code"]))
    }

    #[track_caller]
    pub fn device(&self, paired: &Reply) -> Device {
        assert_eq!(paired.status, 200, "{}", paired.text);
        self.stranger()
            .with("cookie", paired.header("set-cookie").split(';').next().unwrap())
            .with("x-csrf-token", &text(&paired.json()["csrf_token"]))
            .with("origin", &self.url)
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(self.address()).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    pub fn is_listening(&self) -> bool {
        TcpStream::connect(self.address()).is_ok()
    }
}

#[derive(Clone)]
pub struct Device {
    http: Client,
    url: String,
    headers: HeaderMap,
}

impl Device {
    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut changed = self.clone();
        changed.headers.insert(name, HeaderValue::from_str(value).unwrap());
        changed
    }

    pub fn without(&self, name: &str) -> Self {
        let mut changed = self.clone();
        changed.headers.remove(name);
        changed
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    /// With a new idempotency key, unless this device was given one.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.url));
        let key = uuid::Uuid::new_v4().to_string();
        request.header("idempotency-key", key).headers(self.headers.clone())
    }

    pub fn send(&self, method: Method, path: &str, body: Value) -> Reply {
        let request = self.request(method.clone(), path);
        Reply::to(if method.is_safe() { request } else { request.json(&body) })
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send(Method::GET, path, Value::Null)
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.send(Method::POST, path, body)
    }

    /// Every item of every page.
    #[track_caller]
    pub fn all(&self, path: &str) -> Vec<Value> {
        let (mut items, mut page) = (Vec::new(), self.get(path).ok());
        loop {
            items.append(page["items"].as_array_mut().unwrap());
            let Some(next) = page["next"].as_i64() else { return items };
            let joint = if path.contains('?') { '&' } else { '?' };
            page = self.get(&format!("{path}{joint}cursor={next}")).ok();
        }
    }

    #[track_caller]
    pub fn follow(&self, path: &str) -> Stream {
        let reply = self.request(Method::GET, path).send().unwrap();
        assert_eq!(reply.headers()["content-type"], "text/event-stream", "{reply:?}");
        Stream(BufReader::new(reply))
    }

    /// Sends the head of a write whose body is said to have `length` bytes.
    pub fn begin_write(&self, web: &Web, path: &str, length: usize) -> TcpStream {
        let mut stream = web.connect();
        let own =
            self.headers.iter().map(|(name, it)| format!("{name}: {}\r\n", it.to_str().unwrap()));
        let head = format!(
            "POST {path} HTTP/1.1\r\nhost: {}\r\n{}idempotency-key: by-hand\r\nconnection: close\r\n\
             content-type: application/json\r\ncontent-length: {length}\r\n\r\n",
            web.address(),
            own.collect::<String>()
        );
        stream.write_all(head.as_bytes()).unwrap();
        stream
    }
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    pub fn to(request: RequestBuilder) -> Self {
        let reply = request.send().unwrap();
        let (status, headers) = (reply.status().as_u16(), reply.headers().clone());
        Self { status, headers, text: reply.text().unwrap() }
    }

    /// Reads a connection to its end.
    pub fn on(mut stream: TcpStream) -> Self {
        let mut all = String::new();
        stream.read_to_string(&mut all).unwrap();
        let (head, body) =
            all.split_once("\r\n\r\n").unwrap_or_else(|| panic!("no reply: {all:?}"));
        Self { status: head[9..12].parse().unwrap(), headers: HeaderMap::new(), text: body.into() }
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |it| it.to_str().unwrap())
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("not JSON: {:?}", self.text))
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!((200..300).contains(&self.status), "{} {}", self.status, self.text);
        self.json()
    }

    /// Checks the standard error, and gives its message.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str) -> String {
        let error = self.json()["error"].take();
        assert_eq!((self.status, text(&error["code"])), (status, code.into()), "{}", self.text);
        let fields: Vec<_> = error.as_object().unwrap().keys().collect();
        assert_eq!(fields, ["code", "message", "entity", "state", "next"]);
        assert!(error["next"].is_string(), "{error}");
        text(&error["message"])
    }
}

pub struct Stream(BufReader<Response>);

#[derive(Debug, Default)]
pub struct Frame {
    pub id: Option<i64>,
    pub name: Option<String>,
    /// Null for a comment.
    pub data: Value,
}

impl Stream {
    /// `None` once the server has ended the stream.
    pub fn frame(&mut self) -> Option<Frame> {
        let mut frame = Frame::default();
        for line in self.0.by_ref().lines() {
            match line.expect("the stream to go on or to end").split_once(':') {
                None => return Some(frame),
                Some(("id", id)) => frame.id = Some(id.trim().parse().unwrap()),
                Some(("event", name)) => frame.name = Some(name.trim().into()),
                Some(("data", data)) => frame.data = serde_json::from_str(data).unwrap(),
                Some(_) => {}
            }
        }
        None
    }
}

/// The frames that hold data.
impl Iterator for Stream {
    type Item = Frame;
    fn next(&mut self) -> Option<Frame> {
        let began = std::time::Instant::now();
        std::iter::from_fn(|| self.frame()).find(|it| {
            assert!(began.elapsed() < PATIENCE, "the stream has only heartbeats");
            !it.data.is_null()
        })
    }
}

/// Each operation of the server's own OpenAPI document, as its method and its path's template.
pub fn operations(device: &Device) -> Vec<(Method, String)> {
    let document = device.get("/api/openapi.json").ok();
    let of_path = |(path, item): (&String, &Value)| {
        let methods = item.as_object().unwrap().keys().map(|it| it.to_uppercase().parse().unwrap());
        methods.map(|method| (method, path.clone())).collect::<Vec<_>>()
    };
    document["paths"].as_object().unwrap().iter().flat_map(of_path).collect()
}

/// Puts a value in the place of each `{parameter}`.
pub fn fill(template: &str, value: impl Fn(&str) -> String) -> String {
    let part =
        |it: &str| it.strip_prefix('{').map_or(it.into(), |it| value(it.trim_end_matches('}')));
    template.split('/').map(part).collect::<Vec<_>>().join("/")
}
