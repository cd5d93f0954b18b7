//! An ACP session at work: its prompts, their updates, and the requests for permission.

use std::collections::HashMap;

use agent_client_protocol_schema::v1::{
    self as acp, CLIENT_METHOD_NAMES, PermissionOptionKind, RequestPermissionOutcome,
    SessionUpdate, StopReason, ToolCallStatus,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{METHODS, result, tools};
use crate::limits::PROVIDER_LINE_BYTES;
use crate::model::{Permission, RunEventKind, Usage};
use crate::provider::asks::Wish;
use crate::provider::confinement::Confinement;
use crate::provider::wire::{Incoming, Wire};
use crate::provider::{Control, Step, Task, schema};

/// The most tool calls that are remembered while they run.
const OPEN_CALLS: usize = 256;

/// Prompts until a turn ends with nothing left to tell.
pub async fn converse(
    wire: &mut Wire,
    task: &Task<'_>,
    confinement: &Confinement,
    abilities: &acp::AgentCapabilities,
    session: acp::SessionId,
) -> Step<Value> {
    let mut prompt = vec![first_prompt(task, confinement).into()];
    if abilities.prompt_capabilities.image {
        let images = task.assignment.extras.read_images().await?.into_iter();
        let images = images.map(|it| acp::ImageContent::new(it.data, it.media_type));
        prompt.extend(images.map(acp::ContentBlock::Image));
    } else if !task.assignment.extras.images.is_empty() {
        let note = "This agent takes no images, so it does not see the attached ones.";
        wire.say(RunEventKind::Log, note).await;
    }
    let mut talk = Talk {
        wire,
        task,
        confinement,
        session,
        resumable: abilities.load_session || abilities.session_capabilities.resume.is_some(),
        message: String::new(),
        calls: HashMap::new(),
        options: HashMap::new(),
        untold: Vec::new(),
        refusals: Vec::new(),
        // A cost is the whole session's, so that of a resumed one includes its earlier runs.
        cost: task.assignment.session.is_none().then_some(0.0),
    };
    loop {
        let stop = talk.turn(prompt).await?;
        let last = std::mem::take(&mut talk.message);
        // Some agents end their turn at a refusal.
        let refusals = std::mem::take(&mut talk.refusals);
        if last.trim().is_empty() {
            talk.untold.extend(refusals);
        }
        if task.is_conversation() || !last.trim_start().starts_with(['{', '`']) {
            talk.wire.say(RunEventKind::Message, &last).await;
        }
        if talk.untold.is_empty() {
            return match stop {
                StopReason::EndTurn => task.output_in(&last),
                stop => Err(talk.wire.failed(&format!("stopped early: {}.", json!(stop))).into()),
            };
        }
        prompt = vec![std::mem::take(&mut talk.untold).join("\n\n").into()];
    }
}

/// The protocol has neither a system prompt nor an output schema.
fn first_prompt(task: &Task, confinement: &Confinement) -> String {
    let form = (!task.is_conversation()).then(|| {
        let schema = schema::plain(task.assignment.kind).to_value();
        format!(
            "Your last message must be one JSON object of this schema, and nothing else:\n{schema}"
        )
    });
    // An agent would take a leading `/word` for one of its commands.
    let prompt = task.assignment.prompt.clone();
    let lead = prompt.trim_start().starts_with('/').then(|| "The user says:".into());
    let parts = [confinement.instructions(task.launch.agent), lead, Some(prompt), form];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

struct Talk<'a> {
    wire: &'a mut Wire,
    task: &'a Task<'a>,
    confinement: &'a Confinement,
    session: acp::SessionId,
    resumable: bool,
    /// What it has said since its last tool call.
    message: String,
    /// The calls under way, and whether each is in the transcript yet.
    calls: HashMap<acp::ToolCallId, (acp::ToolCall, bool)>,
    /// The choices of each open request for permission.
    options: HashMap<String, Vec<acp::PermissionOption>>,
    untold: Vec<String>,
    refusals: Vec<String>,
    /// The session's cost as last reported, in dollars.
    cost: Option<f64>,
}

impl Talk<'_> {
    async fn turn(&mut self, prompt: Vec<acp::ContentBlock>) -> Step<StopReason> {
        let method = METHODS.session_prompt;
        self.wire.request(method, method, acp::PromptRequest::new(self.session.clone(), prompt));
        let mut cancelled = false;
        loop {
            // A turn takes no more input, so steering ends it and becomes the next prompt.
            if !self.untold.is_empty() && self.options.is_empty() && !cancelled {
                let params = acp::CancelNotification::new(self.session.clone());
                self.wire.notify(METHODS.session_cancel, params);
                cancelled = true;
            }
            let message = match self.wire.next().await? {
                Incoming::Message(message) => message,
                Incoming::Control(control) => {
                    self.answer(control);
                    continue;
                }
            };
            match (message["method"].as_str(), message.get("id")) {
                (Some(name), Some(id))
                    if name == CLIENT_METHOD_NAMES.session_request_permission =>
                {
                    match cancelled {
                        // The protocol has every request of a cancelled turn answered as cancelled.
                        true => self.choose(&id.to_string(), None),
                        false => self.requested(id, &message["params"]).await?,
                    }
                }
                (Some(_), Some(id)) => self.wire.decline(id),
                (Some(name), None) if name == CLIENT_METHOD_NAMES.session_update => {
                    // Newer agents have kinds of update that are unknown here.
                    if let Ok(it) = acp::SessionNotification::deserialize(&message["params"])
                        && it.session_id == self.session
                    {
                        self.updated(it.update).await?;
                    }
                }
                (None, Some(id)) if id == method => {
                    let end: acp::PromptResponse = result(self.wire, method, message)?;
                    self.wire.withdraw_all().await;
                    self.options.clear();
                    self.wire.used(end.usage.map(tokens).unwrap_or_default()).await;
                    return Ok(end.stop_reason);
                }
                _ => {}
            }
        }
    }

    async fn updated(&mut self, update: SessionUpdate) -> Step {
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => {
                let text = tools::text(&chunk.content).unwrap_or_default();
                self.message += text;
                if self.message.len() > PROVIDER_LINE_BYTES {
                    return Err(self.wire.failed("wrote a message of more than 64 MiB.").into());
                }
                if self.task.is_conversation() {
                    self.wire.delta(text).await;
                }
            }
            SessionUpdate::ToolCall(call) => drop(self.track(call.into()).await),
            SessionUpdate::ToolCallUpdate(update) => drop(self.track(update).await),
            SessionUpdate::UsageUpdate(usage) => {
                let now = usage.cost.filter(|it| it.currency == "USD").map(|it| it.amount);
                if let Some((now, before)) = now.zip(self.cost).filter(|(now, before)| now > before)
                {
                    self.cost = Some(now);
                    let spent = Usage { cost_usd: Some(now - before), ..Usage::default() };
                    self.wire.used(spent).await;
                }
            }
            SessionUpdate::AgentThoughtChunk(_) => {}
            _ => return Ok(()),
        }
        // The agent is at work, so the prompt is in its history.
        self.wire.steerable = true;
        if self.resumable {
            self.wire.session(&self.session.0).await;
        }
        Ok(())
    }

    /// Gives all that is known of the call.
    async fn track(&mut self, update: acp::ToolCallUpdate) -> acp::ToolCall {
        let id = update.tool_call_id;
        let known = self.calls.remove(&id);
        if known.is_none() {
            self.wire.say(RunEventKind::Message, &std::mem::take(&mut self.message)).await;
        }
        let (mut call, shown) =
            known.unwrap_or_else(|| (acp::ToolCall::new(id.clone(), ""), false));
        call.update(update.fields);
        // Until it begins, its input may be incomplete.
        let begun = call.status != ToolCallStatus::Pending;
        if begun && !shown {
            let (_, line) = tools::describe(&call, self.task);
            self.wire.say(RunEventKind::Tool, &line).await;
        }
        if matches!(call.status, ToolCallStatus::Completed | ToolCallStatus::Failed) {
            self.wire.say(RunEventKind::ToolResult, &tools::output(&call)).await;
        } else if self.calls.len() < OPEN_CALLS {
            self.calls.insert(id, (call.clone(), begun || shown));
        }
        call
    }

    async fn requested(&mut self, id: &Value, params: &Value) -> Step {
        let asked = acp::RequestPermissionRequest::deserialize(params).map_err(|cause| {
            self.wire.failed(&format!("asked for a permission wrongly: {cause}"))
        })?;
        // The request may leave out the folder that an earlier update gave for the command.
        let known =
            self.calls.get(&asked.tool_call.tool_call_id).and_then(|it| it.0.raw_input.clone());
        let mut call = self.track(asked.tool_call).await;
        if let (Some(Value::Object(input)), Some(Value::Object(known))) =
            (&mut call.raw_input, known)
        {
            known.into_iter().for_each(|(name, value)| {
                input.entry(name).or_insert(value);
            });
        }
        let (tool, action) = tools::describe(&call, self.task);
        let ruling = tools::rule(&call, self.confinement, &self.task.assignment.folder).await;
        self.options.insert(id.to_string(), asked.options);
        let wish = Wish { request: id.to_string(), tool, action: &action, why: "" };
        self.wire.permit(wish, ruling).await
    }

    fn answer(&mut self, control: Control) {
        let (request, wanted) = match control {
            Control::Steer { text } => return self.untold.push(self.task.steering(&text)),
            Control::Answer { .. } => return,
            Control::Permission { request, decision: Permission::Deny, reason } => {
                let reason = reason.unwrap_or_default();
                self.refusals.push(format!("Permission denied. {reason}\nGo on without it."));
                (request, PermissionOptionKind::RejectOnce)
            }
            // Never "always": the agent might save that in the user's settings.
            Control::Permission { request, .. } => (request, PermissionOptionKind::AllowOnce),
        };
        let mut options = self.options.remove(&request).into_iter().flatten();
        self.choose(&request, options.find(|it| it.kind == wanted));
    }

    fn choose(&mut self, request: &str, option: Option<acp::PermissionOption>) {
        let selected = option.map(|it| acp::SelectedPermissionOutcome::new(it.option_id));
        let outcome = selected
            .map_or(RequestPermissionOutcome::Cancelled, RequestPermissionOutcome::Selected);
        self.wire.respond(request, acp::RequestPermissionResponse::new(outcome));
    }
}

fn tokens(usage: acp::Usage) -> Usage {
    let input = [Some(usage.input_tokens), usage.cached_read_tokens, usage.cached_write_tokens];
    Usage {
        input_tokens: input.into_iter().flatten().fold(0, u64::saturating_add),
        output_tokens: usage.output_tokens,
        cost_usd: None,
    }
}
