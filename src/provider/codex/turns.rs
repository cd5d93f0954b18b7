//! A Codex thread at work: its turns, their items, and the requests that come up in them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::thread;
use crate::model::{Permission, Question, RunEnd, RunEventKind, Usage};
use crate::provider::asks::Wish;
use crate::provider::confinement::Confinement;
use crate::provider::program::{no_model, signed_out, unbillable};
use crate::provider::wire::{Incoming, Wire};
use crate::provider::{Control, Step, Task, items, lines, text};

/// Starts the id of the call that tells the model why a request is about to be refused.
const REASON: &str = "reason-";
/// Codex sleeps through a `Retry-After` of any length, and does not say how long that is.
const RETRY_PATIENCE: Duration = Duration::from_secs(20);

/// Runs turns until one ends with no question open and no answer untold.
pub async fn converse(
    wire: &mut Wire,
    task: &Task<'_>,
    confinement: &Confinement,
    thread: &str,
) -> Step<Value> {
    let images = task.assignment.extras.read_images().await?.into_iter().map(
        |it| json!({"type": "image", "url": format!("data:{};base64,{}", it.media_type, it.data)}),
    );
    let mut talk = Talk {
        wire,
        task,
        confinement,
        thread,
        turn: Turn::None,
        untold: vec![task.assignment.prompt.clone()],
        images: images.collect(),
        steering: HashMap::new(),
        questions: HashMap::new(),
        edits: HashMap::new(),
        last_message: String::new(),
        tokens: Value::Null,
        limit_resets: None,
        retry_by: None,
    };
    loop {
        if talk.turn == Turn::None && talk.steering.is_empty() && !talk.wire.is_waiting() {
            if talk.untold.is_empty() {
                return task.output_in(&talk.last_message);
            }
            talk.start_turn();
        }
        let incoming = match talk.retry_by {
            None => talk.wire.next().await?,
            Some(deadline) => timeout_at(deadline, talk.wire.next())
                .await
                .map_err(|_| RunEnd::RateLimited(None))??,
        };
        match incoming {
            Incoming::Control(control) => talk.answer(control),
            Incoming::Message(message) => {
                let params = &message["params"];
                match (message["method"].as_str(), message.get("id")) {
                    (Some(method), Some(id)) => talk.requested(id, method, params).await?,
                    (Some(method), None) => talk.notified(method, params).await?,
                    (None, _) => talk.replied(&message)?,
                }
            }
        }
    }
}

struct Talk<'a> {
    wire: &'a mut Wire,
    task: &'a Task<'a>,
    confinement: &'a Confinement,
    thread: &'a str,
    turn: Turn,
    /// The input of the next turn.
    untold: Vec<String>,
    images: Vec<Value>,
    /// What was sent into the running turn, by call, until Codex says whether it took it.
    steering: HashMap<String, String>,
    /// The text of each open question, by request.
    questions: HashMap<String, String>,
    /// The files of each patch under way, by item: the request for permission does not name them.
    edits: HashMap<String, Vec<PathBuf>>,
    last_message: String,
    /// The thread's total as last reported.
    tokens: Value,
    limit_resets: Option<Timestamp>,
    /// Set from a rate-limited request until the model is heard again.
    retry_by: Option<Instant>,
}

#[derive(PartialEq)]
enum Turn {
    None,
    Starting,
    Running(String),
}

impl Talk<'_> {
    fn start_turn(&mut self) {
        let text = std::mem::take(&mut self.untold).join("\n\n");
        let input = self.images.drain(..).chain([json!({"type": "text", "text": text})]).collect();
        let params = thread::turn_params(self.task, self.confinement, self.thread, input);
        self.wire.request("turn/start", "turn/start", params);
        self.turn = Turn::Starting;
        self.last_message.clear();
    }

    fn answer(&mut self, control: Control) {
        match control {
            // A refusal has no place for its reason, so that goes into the history first.
            Control::Permission { request, decision: Permission::Deny, reason: Some(reason) } => {
                let note = format!("Permission denied. {reason}");
                let content = json!([{"type": "input_text", "text": note}]);
                let items = json!([{"type": "message", "role": "user", "content": content}]);
                let params = json!({"threadId": self.thread, "items": items});
                self.wire.request(&format!("{REASON}{request}"), "thread/inject_items", params);
            }
            Control::Permission { request, decision, .. } => self.decide(&request, decision),
            Control::Answer { request, text } => {
                let question = self.questions.remove(&request).unwrap_or_default();
                let told = format!(
                    "You asked:\n{question}\n\nThe answer:\n{text}\n\n\
                     Act on it, then give your whole result as JSON."
                );
                self.tell(told);
            }
            Control::Steer { text } => self.tell(self.task.steering(&text)),
        }
    }

    /// Into the running turn, or else into the next.
    fn tell(&mut self, told: String) {
        let Turn::Running(turn) = &self.turn else { return self.untold.push(told) };
        let (id, input) =
            (uuid::Uuid::new_v4().to_string(), json!([{"type": "text", "text": told}]));
        let params = json!({"threadId": self.thread, "expectedTurnId": turn, "input": input});
        self.wire.request(&id, "turn/steer", params);
        self.steering.insert(id, told);
    }

    fn decide(&mut self, request: &str, decision: Permission) {
        let decision = if decision == Permission::Deny { "decline" } else { "accept" };
        self.wire.respond(request, json!({"decision": decision}));
    }

    fn replied(&mut self, reply: &Value) -> Step {
        if let Some(request) = text(&reply["id"]).strip_prefix(REASON) {
            self.decide(request, Permission::Deny);
            return Ok(());
        }
        match (self.steering.remove(text(&reply["id"])), reply["error"]["message"].as_str()) {
            // The turn ended just before it got there.
            (Some(told), Some(_)) => self.untold.push(told),
            (None, Some(cause)) => Err(self.wire.failed(&format!("refused the turn: {cause}")))?,
            (_, None) => {}
        }
        Ok(())
    }

    async fn requested(&mut self, id: &Value, method: &str, params: &Value) -> Step {
        let (tool, action, ruling) = match method {
            "item/commandExecution/requestApproval" => {
                let (command, folder) = (text(&params["command"]), Path::new(text(&params["cwd"])));
                let mut action = command.to_owned();
                if folder != self.task.assignment.folder {
                    action += &format!("\n(in {})", folder.display());
                }
                if let Some(host) = params["networkApprovalContext"]["host"].as_str() {
                    action += &format!("\n(to reach {host})");
                }
                ("shell", action, self.confinement.rule_on_command(command, folder))
            }
            "item/fileChange/requestApproval" => {
                let paths = self.edits.get(text(&params["itemId"])).map_or(&[][..], Vec::as_slice);
                ("edit", self.task.editing(paths), self.confinement.rule_on_edit(paths).await)
            }
            _ => {
                self.wire.decline(id);
                return Ok(());
            }
        };
        let (request, why) = (id.to_string(), text(&params["reason"]));
        self.wire.permit(Wish { request, tool, action: &action, why }, ruling).await
    }

    async fn notified(&mut self, method: &str, params: &Value) -> Step {
        // A subagent's thread shares the stream.
        if params["threadId"].as_str().is_some_and(|thread| thread != self.thread) {
            return Ok(());
        }
        if method.starts_with("item/") || method.starts_with("turn/") {
            self.retry_by = None;
        }
        match method {
            "turn/started" => {
                self.turn = Turn::Running(text(&params["turn"]["id"]).to_owned());
                self.wire.steerable = true;
            }
            "item/agentMessage/delta" if self.task.is_conversation() => {
                self.wire.delta(text(&params["delta"])).await;
            }
            "turn/completed" if params["turn"]["status"] == "completed" => self.turn = Turn::None,
            "turn/completed" => return Err(self.end_of(&params["turn"]["error"])),
            "item/started" => self.started(&params["item"]).await,
            "item/completed" => self.completed(&params["item"]).await?,
            "serverRequest/resolved" => self.wire.withdraw(params["requestId"].to_string()).await,
            "thread/tokenUsage/updated" => self.count(params).await,
            // An update is about one limit of several, and may leave out what it said before.
            "account/rateLimits/updated" => {
                self.limit_resets = self.limit_resets.max(resets(&params["rateLimits"]));
            }
            "error" if status(&params["error"]) == Some(401) => {
                return Err(self.end_of(&params["error"]));
            }
            "error" => {
                let is_limit = is_rate_limit(&params["error"]);
                self.retry_by = is_limit.then(|| Instant::now() + RETRY_PATIENCE);
                self.wire.say(RunEventKind::Log, &cause(&params["error"])).await;
            }
            "warning" => self.wire.say(RunEventKind::Log, text(&params["message"])).await,
            _ => {}
        }
        Ok(())
    }

    async fn started(&mut self, item: &Value) {
        let line = match text(&item["type"]) {
            "commandExecution" => {
                let command = text(&item["command"]);
                match shell_words::split(command).as_deref() {
                    Ok([_shell, flag, script]) if flag == "-c" => format!("$ {script}"),
                    _ => format!("$ {command}"),
                }
            }
            "fileChange" => {
                let named =
                    items(&item["changes"]).flat_map(|it| [&it["path"], &it["kind"]["move_path"]]);
                let paths: Vec<PathBuf> = named.filter_map(Value::as_str).map(Into::into).collect();
                let line = self.task.editing(&paths);
                self.edits.insert(text(&item["id"]).to_owned(), paths);
                line
            }
            "mcpToolCall" => format!("{} {}", text(&item["tool"]), item["arguments"]),
            "webSearch" => format!("Search the web: {}", text(&item["query"])),
            _ => return,
        };
        self.wire.say(RunEventKind::Tool, &line).await;
    }

    async fn completed(&mut self, item: &Value) -> Step {
        let (id, status) = (text(&item["id"]), text(&item["status"]));
        match text(&item["type"]) {
            // With the prompt in its history, the thread can be resumed.
            "userMessage" => self.wire.session(self.thread).await,
            "agentMessage" => self.spoke(item).await?,
            "commandExecution" => {
                let output = text(&item["aggregatedOutput"]);
                let result = match item["exitCode"].as_i64() {
                    Some(0) => output.to_owned(),
                    Some(exit) => format!("Exit code {exit}\n{output}"),
                    None => format!("The command was {status}."),
                };
                self.wire.say(RunEventKind::ToolResult, &result).await;
            }
            "fileChange" => {
                self.edits.remove(id);
                self.wire.say(RunEventKind::ToolResult, &format!("Edit {status}.")).await;
            }
            "mcpToolCall" => {
                let parts = items(&item["result"]["content"]).map(|it| &it["text"]);
                let result = lines(parts.chain([&item["error"]["message"]]));
                self.wire.say(RunEventKind::ToolResult, &result).await;
            }
            "contextCompaction" => self.wire.say(RunEventKind::Log, "Compacted the context.").await,
            _ => {}
        }
        Ok(())
    }

    async fn spoke(&mut self, item: &Value) -> Step {
        let message = text(&item["text"]);
        // A message for the user in mid-turn also calls itself the final answer.
        let is_answer = item["delivery"] != "async" && item["phase"] != "commentary";
        let converses = self.task.is_conversation();
        if is_answer || converses {
            message.clone_into(&mut self.last_message);
        }
        if converses || !(is_answer && message.starts_with('{')) {
            self.wire.say(RunEventKind::Message, message).await;
        }
        let questions: Vec<Question> = items(&item["questions"])
            .map(|it| Question {
                text: text(&it["title"]).to_owned(),
                choices: items(&it["options"]).map(|it| text(it).to_owned()).collect(),
            })
            .collect();
        // In a conversation, the next message is the answer.
        if questions.is_empty() || converses {
            return Ok(());
        }
        let request = format!("question-{}", text(&item["id"]));
        self.questions.insert(request.clone(), message.to_owned());
        self.wire.ask(request, questions).await
    }

    /// A resume reports the old turn's usage again, and a turn may repeat its own.
    async fn count(&mut self, params: &Value) {
        let (total, last) = (&params["tokenUsage"]["total"], &params["tokenUsage"]["last"]);
        let is_ours = matches!(&self.turn, Turn::Running(turn) if params["turnId"] == **turn);
        if std::mem::replace(&mut self.tokens, total.clone()) != *total && is_ours {
            let usage = Usage {
                input_tokens: last["inputTokens"].as_u64().unwrap_or(0),
                output_tokens: last["outputTokens"].as_u64().unwrap_or(0),
                cost_usd: None,
            };
            self.wire.used(usage).await;
        }
    }

    fn end_of(&self, error: &Value) -> RunEnd {
        let cause = if error.is_null() { "the turn was interrupted.".into() } else { cause(error) };
        let (agent, kind) = (self.task.launch.agent, text(&error["codexErrorInfo"]));
        let is_refused = kind == "unauthorized" || status(error) == Some(401);
        match kind {
            // An account that is out of credit has the code of a limit that passes.
            _ if kind.ends_with("SpendLimitExceeded") || cause.starts_with("Quota exceeded") => {
                unbillable(agent, &cause).into()
            }
            "usageLimitExceeded" => RunEnd::RateLimited(self.limit_resets),
            "serverOverloaded" | "flexUnavailable" => RunEnd::RateLimited(None),
            _ if is_rate_limit(error) => RunEnd::RateLimited(None),
            _ if is_refused || cause.starts_with("Missing environment variable") => {
                signed_out(agent, &cause).into()
            }
            "modelNotFound" => no_model(agent, &cause).into(),
            "contextWindowExceeded" => {
                RunEnd::SessionLost(self.wire.failed(&format!("ran out of context: {cause}")))
            }
            _ => self.wire.failed(&format!("failed: {cause}")).into(),
        }
    }
}

fn cause(error: &Value) -> String {
    format!("{} {}", text(&error["message"]), text(&error["additionalDetails"])).trim().to_owned()
}

/// `codexErrorInfo` is a word, or an object with one member that may hold an HTTP status.
fn status(error: &Value) -> Option<u64> {
    error["codexErrorInfo"].as_object()?.values().next()?["httpStatusCode"].as_u64()
}

fn is_rate_limit(error: &Value) -> bool {
    error["codexErrorInfo"] == "rateLimitExceeded" || status(error) == Some(429)
}

/// When the last of the windows that are used up starts anew.
fn resets(limits: &Value) -> Option<Timestamp> {
    let windows = [&limits["primary"], &limits["secondary"]].into_iter();
    let full = windows.filter(|it| it["usedPercent"].as_f64().is_some_and(|used| used >= 100.0));
    Timestamp::from_second(full.filter_map(|it| it["resetsAt"].as_i64()).max()?).ok()
}
