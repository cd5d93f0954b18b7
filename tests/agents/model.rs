//! A scripted model on loopback. It speaks the Responses API to Codex and the Messages API to
//! Claude Code and opencode, so that one script serves them all.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

/// What each reply that is no error counts as. 40 of the input tokens are cached.
pub const INPUT_TOKENS: u64 = 100;
pub const OUTPUT_TOKENS: u64 = 20;

/// What the model does with one request.
#[derive(Clone, Debug)]
pub enum Reply {
    Say(String),
    Shell(String),
    /// A command for which it asks to leave the sandbox.
    Escalate(String),
    /// Makes a new file with the CLI's own edit tool: the absolute path and the content.
    Write(PathBuf, String),
    /// Calls a tool of the coordinator's MCP server with these arguments.
    Mcp(&'static str, Value),
    /// Asks the user, with the choices `Red` and `Blue`.
    Ask(String),
    /// Ends the turn with the job's result.
    Output(Value),
    /// An HTTP error: the status, the error's type or code, and its message.
    Error(u16, &'static str, &'static str),
    /// A subscription's limit, which resets at that Unix time.
    UsageLimit(i64),
    /// The same, for that many seconds from the request.
    UsageLimitFor(i64),
    /// An API rate limit, with that many seconds in `Retry-After`.
    RetryAfter(u32),
    ContextOverflow,
    /// The reply comes only once the token is cancelled.
    Held(CancellationToken, Box<Reply>),
}

#[derive(Clone, Debug)]
pub struct Request {
    pub headers: HeaderMap,
    pub body: Value,
}

impl Request {
    /// Whether the text is anywhere in the prompts, the history or the tools.
    pub fn mentions(&self, text: &str) -> bool {
        let quoted = json!(text).to_string();
        self.body.to_string().contains(&quoted[1..quoted.len() - 1])
    }
}

#[derive(Clone)]
pub struct Model {
    pub url: String,
    script: Arc<Mutex<Script>>,
}

struct Script {
    reply: Box<dyn FnMut(&Request) -> Reply + Send>,
    requests: Vec<Request>,
    last_reset: i64,
}

impl Model {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let script =
            Script { reply: Box::new(|_| unscripted()), requests: Vec::new(), last_reset: 0 };
        let url = format!("http://{}", listener.local_addr().unwrap());
        let model = Self { url, script: Arc::new(Mutex::new(script)) };
        let router = Router::new()
            .route("/v1/responses", post(serve))
            .route("/v1/messages", post(serve))
            .fallback(async || (StatusCode::NOT_FOUND, "the scripted model's host"))
            .layer(DefaultBodyLimit::disable())
            .with_state(model.clone());
        tokio::spawn(async { axum::serve(listener, router).await.unwrap() });
        model
    }

    /// Answers each request from now on with `reply`.
    pub fn script(&self, reply: impl FnMut(&Request) -> Reply + Send + 'static) {
        self.script.lock().unwrap().reply = Box::new(reply);
    }

    /// Gives these replies in order, and then an error.
    pub fn queue(&self, replies: impl IntoIterator<Item = Reply>) {
        let mut replies: VecDeque<Reply> = replies.into_iter().collect();
        self.script(move |_| replies.pop_front().unwrap_or_else(unscripted));
    }

    pub fn requests(&self) -> Vec<Request> {
        self.script.lock().unwrap().requests.clone()
    }

    /// When the last [`Reply::UsageLimitFor`] said that the limit resets.
    pub fn last_reset(&self) -> i64 {
        self.script.lock().unwrap().last_reset
    }

    pub fn last_request(&self) -> Request {
        self.requests().pop().expect("the model got no request")
    }
}

/// A bare name is one of the coordinator's tools.
fn mcp_tool(name: &str) -> String {
    if name.starts_with("mcp__") { name.into() } else { format!("mcp__coordinator__{name}") }
}

fn unscripted() -> Reply {
    Reply::Error(400, "invalid_request_error", "the script has no reply left")
}

async fn serve(
    State(model): State<Model>,
    uri: Uri,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let request = Request { headers, body };
    let (number, mut reply) = {
        let mut script = model.script.lock().unwrap();
        let mut reply = (script.reply)(&request);
        if let Reply::UsageLimitFor(seconds) = reply {
            script.last_reset = jiff::Timestamp::now().as_second() + seconds;
            reply = Reply::UsageLimit(script.last_reset);
        }
        script.requests.push(request.clone());
        (script.requests.len(), reply)
    };
    if let Reply::Held(token, held) = reply {
        token.cancelled().await;
        reply = *held;
    }
    match uri.path() {
        "/v1/responses" => responses(number, reply),
        _ => messages(number, reply, &request.body),
    }
}

fn responses(number: usize, reply: Reply) -> Response {
    let (id, call) = (format!("item_{number}"), format!("call_{number}"));
    let say = |text: String| {
        let content = json!([{"type": "output_text", "text": text}]);
        json!({"type": "message", "id": id, "role": "assistant", "phase": "final_answer", "content": content})
    };
    // Current models reach their tools through one tool that runs JavaScript.
    let exec = |tool: &str, argument: Value| {
        let input = format!("text(await tools.{tool}({argument}))");
        json!({"type": "custom_tool_call", "id": id, "call_id": call, "name": "exec", "input": input})
    };
    let item = match reply {
        Reply::Held(..) | Reply::UsageLimitFor(_) => unreachable!("`serve` replaces these"),
        Reply::Mcp(tool, arguments) => exec(&mcp_tool(tool), arguments),
        Reply::Say(text) => say(text),
        Reply::Output(output) => say(output.to_string()),
        Reply::Shell(command) => exec("exec_command", json!({"cmd": command})),
        Reply::Escalate(command) => exec(
            "exec_command",
            json!({"cmd": command, "sandbox_permissions": "require_escalated", "justification": "It must."}),
        ),
        Reply::Write(path, content) => {
            let lines: String = content.lines().map(|line| format!("+{line}\n")).collect();
            let file = path.display();
            exec(
                "apply_patch",
                json!(format!("*** Begin Patch\n*** Add File: {file}\n{lines}*** End Patch")),
            )
        }
        Reply::Ask(title) => {
            let arguments = json!({"questions": [{"title": title, "options": ["Red", "Blue"]}]});
            json!({
                "type": "function_call", "id": id, "call_id": call,
                "name": "request_user_input_async", "arguments": arguments.to_string(),
            })
        }
        Reply::Error(status, kind, message) => return error(status, kind, message, []),
        Reply::RetryAfter(seconds) => return retry_after(seconds),
        Reply::UsageLimit(resets) => {
            let headers = [
                ("x-codex-primary-used-percent", "100".into()),
                ("x-codex-primary-window-minutes", "300".into()),
                ("x-codex-primary-reset-at", resets.to_string()),
            ];
            return error(429, "usage_limit_reached", "The usage limit has been reached", headers);
        }
        Reply::ContextOverflow => {
            let error = json!({"code": "context_length_exceeded", "message": "Too long."});
            return stream([
                json!({"type": "response.failed", "response": {"id": id, "error": error}}),
            ]);
        }
    };
    let usage = json!({
        "input_tokens": INPUT_TOKENS, "input_tokens_details": {"cached_tokens": 40},
        "output_tokens": OUTPUT_TOKENS, "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    });
    let response = format!("resp_{number}");
    let mut events = vec![json!({"type": "response.created", "response": {"id": response}})];
    if let Some(text) = item["content"][0].get("text") {
        let mut empty = item.clone();
        empty["content"] = json!([]);
        events.extend([
            json!({"type": "response.output_item.added", "output_index": 0, "item": empty}),
            json!({"type": "response.output_text.delta", "item_id": id, "output_index": 0, "content_index": 0, "delta": text}),
        ]);
    }
    events.extend([
        json!({"type": "response.output_item.done", "output_index": 0, "item": item}),
        json!({"type": "response.completed", "response": {"id": response, "usage": usage}}),
    ]);
    stream(events)
}

fn messages(number: usize, reply: Reply, request: &Value) -> Response {
    let model = &request["model"];
    let is_opencode =
        request["tools"].as_array().is_some_and(|it| it.iter().any(|it| it["name"] == "bash"));
    let reply = match reply {
        Reply::Output(output) if is_opencode => Reply::Say(format!("```json\n{output}\n```")),
        reply => reply,
    };
    let tool = |name: &str, input: Value| {
        let block =
            json!({"type": "tool_use", "id": format!("toolu_{number}"), "name": name, "input": {}});
        (block, json!({"type": "input_json_delta", "partial_json": input.to_string()}), "tool_use")
    };
    let (block, delta, stop) = match reply {
        Reply::Held(..) | Reply::UsageLimitFor(_) => unreachable!("`serve` replaces these"),
        Reply::Mcp(name, arguments) => tool(&mcp_tool(name), arguments),
        Reply::Say(text) => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": text}),
            "end_turn",
        ),
        Reply::Output(output) => tool("StructuredOutput", output),
        Reply::Shell(command) if is_opencode => tool("bash", json!({"command": command})),
        Reply::Write(path, content) if is_opencode => {
            tool("write", json!({"filePath": path, "content": content}))
        }
        Reply::Shell(command) => tool("Bash", json!({"command": command})),
        Reply::Escalate(command) => {
            tool("Bash", json!({"command": command, "dangerouslyDisableSandbox": true}))
        }
        Reply::Write(path, content) => {
            tool("Write", json!({"file_path": path, "content": content}))
        }
        Reply::Ask(text) => {
            let options = ["Red", "Blue"].map(|it| json!({"label": it, "description": it}));
            let question = json!({"question": text, "header": "Pick", "options": options, "multiSelect": false});
            tool("AskUserQuestion", json!({"questions": [question]}))
        }
        Reply::Error(status, kind, message) => return error(status, kind, message, []),
        Reply::RetryAfter(seconds) => return retry_after(seconds),
        Reply::UsageLimit(resets) => {
            let headers = [
                ("anthropic-ratelimit-unified-status", "rejected".into()),
                ("anthropic-ratelimit-unified-representative-claim", "five_hour".into()),
                ("anthropic-ratelimit-unified-reset", resets.to_string()),
            ];
            return error(429, "rate_limit_error", "The usage limit has been reached", headers);
        }
        Reply::ContextOverflow => {
            let message = "prompt is too long: 2000000 tokens > 1000000 maximum";
            return error(400, "invalid_request_error", message, []);
        }
    };
    let usage = json!({"input_tokens": INPUT_TOKENS - 40, "cache_read_input_tokens": 40, "output_tokens": 1});
    let message = json!({
        "id": format!("msg_{number}"), "type": "message", "role": "assistant", "model": model,
        "content": [], "usage": usage,
    });
    stream([
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": OUTPUT_TOKENS}}),
        json!({"type": "message_stop"}),
    ])
}

fn stream(events: impl IntoIterator<Item = Value>) -> Response {
    let event = |it: Value| format!("event: {}\ndata: {it}\n\n", it["type"].as_str().unwrap());
    let body: String = events.into_iter().map(event).collect();
    ([("content-type", "text/event-stream")], body).into_response()
}

fn retry_after(seconds: u32) -> Response {
    error(429, "rate_limit_error", "Slow down", [("retry-after", seconds.to_string())])
}

fn error<const N: usize>(
    status: u16,
    kind: &str,
    message: &str,
    headers: [(&'static str, String); N],
) -> Response {
    let body = json!({"type": "error", "error": {"type": kind, "code": kind, "message": message}});
    (StatusCode::from_u16(status).unwrap(), AppendHeaders(headers), Json(body)).into_response()
}
