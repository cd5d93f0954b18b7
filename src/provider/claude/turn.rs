//! Claude Code at work, from the prompt to the `result` that covers all it was told.

use std::collections::HashMap;

use jiff::Timestamp;
use serde_json::{Map, Value, json};

use super::{EXIT, cause, sandbox_problem};
use crate::Code;
use crate::model::{Permission, Question, RunEnd, RunEventKind, Usage};
use crate::provider::asks::{Ruling, Wish};
use crate::provider::confinement::Confinement;
use crate::provider::program::{failure, no_model, signed_out, unbillable};
use crate::provider::wire::{Incoming, Wire};
use crate::provider::{Control, McpServer, Step, Task, items, lines, text};

pub async fn converse(wire: &mut Wire, task: &Task<'_>, confinement: &Confinement) -> Step<Value> {
    let images = task.assignment.extras.read_images().await?.into_iter().map(|it| {
        let source = json!({"type": "base64", "media_type": it.media_type, "data": it.data});
        json!({"type": "image", "source": source})
    });
    let prompt = images.chain([json!({"type": "text", "text": task.assignment.prompt})]).collect();
    let mut turn = Turn {
        wire,
        task,
        confinement,
        questions: HashMap::new(),
        counted: Usage::default(),
        api_error: String::new(),
        limit_resets: None,
        unanswered: Vec::new(),
    };
    turn.tell(prompt);
    loop {
        match turn.wire.next().await? {
            Incoming::Control(control) => turn.answer(control),
            Incoming::Message(result) if result["type"] == "result" => {
                turn.count_rest(&result).await;
                // Claude Code can start turns by itself. A failure at its start names no message.
                let waiting = turn.unanswered.len();
                turn.unanswered
                    .retain(|id| items(&result["user_message_uuids"]).all(|it| it != id));
                let is_ours = turn.unanswered.len() < waiting;
                // Steering that came too late for this turn gets the next one.
                let goes_on = is_ours && !turn.unanswered.is_empty() && result["is_error"] == false;
                if !goes_on && (is_ours || result["origin"].is_null()) {
                    turn.wire.let_go(EXIT).await;
                    return turn.outcome(result);
                }
            }
            Incoming::Message(message) => turn.heard(&message).await?,
        }
    }
}

struct Turn<'a> {
    wire: &'a mut Wire,
    task: &'a Task<'a>,
    confinement: &'a Confinement,
    /// The tool input of each open question, by request.
    questions: HashMap<String, Value>,
    /// The tokens reported since the last result, so that a run that is cut short has some.
    counted: Usage,
    /// The kind of API failure that the last message stood for.
    api_error: String,
    limit_resets: Option<Timestamp>,
    /// The ids of our messages that no result has covered yet.
    unanswered: Vec<String>,
}

impl Turn<'_> {
    fn tell(&mut self, content: Value) {
        let id = uuid::Uuid::new_v4().to_string();
        self.wire.send(json!({
            "type": "user",
            "uuid": id,
            // Without this, `@/a/path` in the text inlines that file and a leading `/word` is run.
            "client_composed": true,
            "message": {"role": "user", "content": content},
        }));
        self.unanswered.push(id);
    }

    async fn heard(&mut self, message: &Value) -> Step {
        let request = || text(&message["request_id"]).to_owned();
        match (text(&message["type"]), text(&message["subtype"])) {
            ("system", "init") => self.began(message).await?,
            ("system", "api_retry") => self.retrying(message).await?,
            ("system", "compact_boundary") => {
                self.wire.say(RunEventKind::Log, "Compacted the context.").await;
            }
            ("assistant", _) => self.spoke(message).await,
            ("user", _) => self.tools_returned(message).await,
            ("stream_event", _) => {
                if self.task.is_conversation() {
                    self.wire.delta(text(&message["event"]["delta"]["text"])).await;
                }
                self.count(&message["event"]).await;
            }
            ("control_request", _) => self.requested(request(), &message["request"]).await?,
            ("control_cancel_request", _) => self.wire.withdraw(request()).await,
            ("rate_limit_event", _) => {
                let limit = &message["rate_limit_info"];
                let resets = limit["resetsAt"].as_i64().filter(|_| limit["status"] == "rejected");
                self.limit_resets = resets.and_then(|it| Timestamp::from_second(it).ok());
            }
            _ => {}
        }
        Ok(())
    }

    async fn began(&mut self, init: &Value) -> Step {
        // Claude Code goes on without a server that is broken, and the model would have to guess.
        let connected = |it: &Value| it["name"] == McpServer::NAME && it["status"] == "connected";
        if self.confinement.coordinates && !items(&init["mcp_servers"]).any(connected) {
            return Err(self.wire.failed("could not start the MCP server with its tools.").into());
        }
        self.wire.steerable = true;
        self.wire.session(text(&init["session_id"])).await;
        Ok(())
    }

    async fn retrying(&mut self, retry: &Value) -> Step {
        let error = text(&retry["error"]);
        // The first retry comes with a refreshed token or key. Later ones cannot help.
        if error == "authentication_failed" && retry["attempt"].as_u64() > Some(1) {
            return Err(signed_out(self.task.launch.agent, "its credential was refused.").into());
        }
        let line = format!("Model request failed ({error}); retry {}.", retry["attempt"]);
        self.wire.say(RunEventKind::Log, &line).await;
        Ok(())
    }

    async fn spoke(&mut self, message: &Value) {
        self.api_error = text(&message["error"]).to_owned();
        let kind =
            if self.api_error.is_empty() { RunEventKind::Message } else { RunEventKind::Log };
        for block in items(&message["message"]["content"]) {
            match (text(&block["type"]), text(&block["name"])) {
                ("text", _) => self.wire.say(kind, text(&block["text"])).await,
                ("tool_use", "StructuredOutput" | "AskUserQuestion") => {}
                ("tool_use", tool) => {
                    let action = action(&block["input"]);
                    let folder = format!("{}/", self.task.assignment.folder.display());
                    let server = format!("mcp__{}__", McpServer::NAME);
                    let line = match tool.strip_prefix(&server).unwrap_or(tool) {
                        "Bash" => format!("$ {action}"),
                        tool => {
                            format!("{tool} {}", action.strip_prefix(&folder).unwrap_or(&action))
                        }
                    };
                    self.wire.say(RunEventKind::Tool, &line).await;
                }
                _ => {}
            }
        }
    }

    async fn tools_returned(&mut self, message: &Value) {
        for block in items(&message["message"]["content"]).filter(|it| it["type"] == "tool_result")
        {
            let content = &block["content"];
            let result = lines(items(content).map(|part| &part["text"]).chain([content]));
            if message["tool_use_result"] != "Structured output provided successfully" {
                self.wire.say(RunEventKind::ToolResult, &result).await;
            }
        }
    }

    async fn requested(&mut self, request: String, body: &Value) -> Step {
        if body["subtype"] != "can_use_tool" {
            let error = "This client does not offer that.";
            let response = json!({"subtype": "error", "request_id": request, "error": error});
            self.wire.send(json!({"type": "control_response", "response": response}));
            return Ok(());
        }
        let (tool, input) = (text(&body["tool_name"]), &body["input"]);
        let mut action = action(input);
        let ruling = match tool {
            "AskUserQuestion" => {
                self.questions.insert(request.clone(), input.clone());
                let questions = items(&input["questions"]).map(question).collect();
                return self.wire.ask(request, questions).await;
            }
            "Bash" if input["dangerouslyDisableSandbox"] == true && self.confinement.sandboxed => {
                action += "\n(outside the sandbox)";
                self.confinement.rule()
            }
            "Bash" => self.confinement.rule_on_command(&action, &self.task.assignment.folder),
            // These run in the CLI's own process, which can read its key. A command cannot.
            "Read" | "Grep" | "Glob" if self.confinement.sandboxed => {
                Ruling::Deny("Use a shell command to read outside the repos.")
            }
            _ => self.confinement.rule(),
        };
        let why = text(&input["description"]);
        self.wire.permit(Wish { request, tool, action: &action, why }, ruling).await
    }

    fn answer(&mut self, control: Control) {
        let (request, answer) = match control {
            Control::Steer { text } => return self.tell(self.task.steering(&text).into()),
            Control::Permission { request, decision: Permission::Deny, reason } => {
                let message = format!("Permission denied. {}", reason.unwrap_or_default());
                (request, json!({"behavior": "deny", "message": message.trim()}))
            }
            Control::Permission { request, .. } => (request, json!({"behavior": "allow"})),
            Control::Answer { request, text: answer } => {
                let mut input = self.questions.remove(&request).unwrap_or_default();
                let asked = items(&input["questions"]).map(|it| text(&it["question"]).to_owned());
                let answers: Value = asked.map(|question| (question, answer.as_str())).collect();
                if let Some(input) = input.as_object_mut() {
                    input.insert("answers".into(), answers);
                }
                (request, json!({"behavior": "allow", "updatedInput": input}))
            }
        };
        let response = json!({"subtype": "success", "request_id": request, "response": answer});
        self.wire.send(json!({"type": "control_response", "response": response}));
    }

    async fn count(&mut self, event: &Value) {
        const INPUT: [&str; 3] =
            ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
        let mut usage = Usage::default();
        match text(&event["type"]) {
            "message_start" => usage.input_tokens = sum(&event["message"]["usage"], &INPUT),
            "message_delta" => usage.output_tokens = sum(&event["usage"], &["output_tokens"]),
            _ => return,
        }
        self.counted.add(usage);
        self.wire.used(usage).await;
    }

    /// The cost, and the tokens of requests that were not streamed. The result's other totals
    /// include the session's earlier runs.
    async fn count_rest(&mut self, result: &Value) {
        const INPUT: [&str; 3] =
            ["inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"];
        let mut rest = Usage::default();
        let models = result["model_usage_since_last_result"].as_object();
        for model in models.into_iter().flat_map(Map::values) {
            rest.add(Usage {
                input_tokens: sum(model, &INPUT),
                output_tokens: sum(model, &["outputTokens"]),
                cost_usd: model["costUSD"].as_f64(),
            });
        }
        let counted = std::mem::take(&mut self.counted);
        rest.input_tokens = rest.input_tokens.saturating_sub(counted.input_tokens);
        rest.output_tokens = rest.output_tokens.saturating_sub(counted.output_tokens);
        self.wire.used(rest).await;
    }

    /// An API failure has the subtype `success` too, and a real success may lack the output.
    fn outcome(&self, mut result: Value) -> Step<Value> {
        let agent = self.task.launch.agent;
        if result["is_error"] == false && result["subtype"] == "success" {
            return match result["structured_output"].take() {
                Value::Null => self.task.output_in(text(&result["result"])),
                output => Ok(output),
            };
        }
        if let Some(problem) = sandbox_problem(agent, &result) {
            return Err(problem.into());
        }
        let cause = cause(&result);
        let failed = |what: &str| self.wire.failed(&format!("{what}: {cause}"));
        let resuming = self.task.assignment.session.is_some();
        Err(match self.api_error.as_str() {
            _ if resuming && result["startup_failure_reason"].is_string() => {
                RunEnd::SessionLost(failed("could not resume its session"))
            }
            _ if result["terminal_reason"] == "prompt_too_long" => {
                RunEnd::SessionLost(failed("ran out of context"))
            }
            _ if result["subtype"] == "error_max_structured_output_retries" => {
                failure(agent, Code::InvalidOutput, &format!("gave no valid result: {cause}"))
                    .into()
            }
            "rate_limit" => RunEnd::RateLimited(self.limit_resets),
            "overloaded" => RunEnd::RateLimited(None),
            _ if result["api_error_status"] == 529 => RunEnd::RateLimited(None),
            "authentication_failed" | "cloud_credential_error" | "verification_required" => {
                signed_out(agent, &cause).into()
            }
            "billing_error" | "oauth_org_not_allowed" | "account_on_hold" => {
                unbillable(agent, &cause).into()
            }
            "model_not_found" => no_model(agent, &cause).into(),
            _ => failed("failed").into(),
        })
    }
}

/// What a tool call acts on.
fn action(input: &Value) -> String {
    const MAIN: [&str; 7] =
        ["command", "file_path", "notebook_path", "url", "host", "query", "pattern"];
    match (MAIN.iter().find_map(|it| input[it].as_str()), input["path"].as_str()) {
        (Some(main), Some(path)) => format!("{main} in {path}"),
        (Some(main), None) => main.to_owned(),
        (None, _) => input.to_string(),
    }
}

fn question(asked: &Value) -> Question {
    let choices = items(&asked["options"]).map(|it| text(&it["label"]).to_owned()).collect();
    Question { text: text(&asked["question"]).to_owned(), choices }
}

fn sum(usage: &Value, members: &[&str]) -> u64 {
    members.iter().filter_map(|it| usage[it].as_u64()).fold(0, u64::saturating_add)
}
