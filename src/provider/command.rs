//! Any executable as an agent, over the JSON lines that `docs/agents.md` describes.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::asks::{Ruling, Wish};
use super::program::failure;
use super::wire::{Incoming, Wire};
use super::{Control, Driver, Step, Task, text};
use crate::Code;
use crate::model::{Permission, RunEnd, RunEventKind, Usage};

pub struct Command;

impl Driver for Command {
    async fn work(wire: &mut Wire, task: &Task<'_>) -> Step<Value> {
        wire.start(&task.launch.spec)?;
        wire.send(job_line(task));
        wire.steerable = true;
        let end = loop {
            let message = match wire.next().await? {
                Incoming::Message(message) => message,
                Incoming::Control(Control::Permission { request, decision, reason }) => {
                    let id: Value = serde_json::from_str(&request).unwrap_or_default();
                    let decision = if decision == Permission::Deny { "deny" } else { "grant" };
                    let mut line = json!({"type": "permission", "id": id, "decision": decision});
                    if let Some(reason) = reason {
                        line["reason"] = reason.into();
                    }
                    wire.send(line);
                    continue;
                }
                Incoming::Control(Control::Steer { text }) => {
                    wire.send(json!({"type": "steer", "text": text}));
                    continue;
                }
                // The protocol has no questions in mid-run.
                Incoming::Control(Control::Answer { .. }) => continue,
            };
            match Line::deserialize(&message) {
                Ok(Line::Session { id }) => wire.session(&id).await,
                Ok(Line::Message { text }) => wire.say(RunEventKind::Message, &text).await,
                Ok(Line::Delta { text }) => wire.delta(&text).await,
                Ok(Line::Usage { input_tokens, output_tokens, cost_usd }) => {
                    let usage = Usage {
                        input_tokens: input_tokens.unwrap_or(0),
                        output_tokens: output_tokens.unwrap_or(0),
                        cost_usd: cost_usd.filter(|cost| *cost >= 0.0),
                    };
                    wire.used(usage).await;
                }
                Ok(Line::Permission { id, tool, summary }) => {
                    let tool = tool.as_deref().unwrap_or("a tool");
                    let action = summary.as_deref().unwrap_or_default();
                    // As JSON, so that a number goes back as a number.
                    let request = id.to_string();
                    wire.permit(Wish { request, tool, action, why: "" }, Ruling::Ask).await?;
                }
                Ok(Line::RateLimited { retry_at }) => {
                    break Err(RunEnd::RateLimited(text(&retry_at).parse().ok()));
                }
                Ok(Line::Result { output: Some(output) }) => break Ok(output),
                Ok(Line::Result { output: None }) => {
                    let what = "printed a result with no `output`.";
                    break Err(failure(task.launch.agent, Code::InvalidOutput, what).into());
                }
                Err(_) => wire.say(RunEventKind::Log, &message.to_string()).await,
            }
        };
        wire.let_go(Duration::from_secs(1)).await;
        end
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Line {
    Session {
        id: String,
    },
    Message {
        text: String,
    },
    Delta {
        text: String,
    },
    Usage {
        input_tokens: Option<u64>,
        output_tokens: Option<u64>,
        cost_usd: Option<f64>,
    },
    Permission {
        id: Value,
        tool: Option<String>,
        summary: Option<String>,
    },
    RateLimited {
        #[serde(default)]
        retry_at: Value,
    },
    Result {
        output: Option<Value>,
    },
}

fn job_line(Task { assignment: job, launch }: &Task) -> Value {
    let repos = job.repos.iter().map(|it| json!({"name": it.name, "path": it.path.to_str()}));
    let mut line = json!({
        "type": "job",
        "kind": job.kind,
        "job": job.job.to_string(),
        "attempt": job.attempt,
        "session": job.session,
        "prompt": job.prompt,
        "schema": job.kind.schema(),
        "repos": repos.collect::<Value>(),
        "requirement": job.requirement.as_ref().map(|it| json!({"key": it.0, "title": it.1})),
        "step": job.step.as_ref().map(|it| json!({"id": it.0, "title": it.1})),
        "requirements": job.requirements,
        "model": launch.agent.model,
        "system_prompt": launch.agent.system_prompt,
    });
    if let Some(passed) = job.tests_passed {
        line["test"] = json!({"passed": passed});
    }
    if let Some(server) = &job.extras.mcp {
        line["mcp"] = json!(server);
    }
    if !job.extras.images.is_empty() {
        line["images"] = job.extras.images.iter().map(|it| it.to_str()).collect();
    }
    line
}
