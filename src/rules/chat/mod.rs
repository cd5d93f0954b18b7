//! A chat's messages take turns. Each is a job, so attempts, cancel and recovery are a job's.

mod cards;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

pub use self::cards::{Act, act_of};
use super::{Ledger, Receipt, State, agents, approval, job, text};
use crate::limits::{KIB, TEXT_BYTES, excerpt};
use crate::model::*;
use crate::{Code, Error, Result};

/// A person is waiting for the answer, so it goes ahead of other jobs.
const PRIORITY: u32 = 1;
const TITLE_START: usize = 60;
const ALWAYS_ALLOWED_BYTES: usize = 64 * KIB;

/// What a chat's transition sees.
#[derive(Clone, Debug, Default)]
pub struct Talk {
    pub chat: Option<Chat>,
    /// The one that the command names or makes.
    pub messages: Vec<ChatMessage>,
    /// A work chat's. Read only.
    pub requirement: Option<Requirement>,
}

#[derive(Clone, Debug)]
pub enum ChatCommand {
    /// The scope is that of the message that an intent sends.
    Create(NewChat, ChatScope),
    Update(ChatFields),
    Send(String, ChatScope),
    Propose {
        message: JobId,
        run: RunId,
        proposal: Box<Proposal>,
    },
    /// Cards count from 1.
    Settle {
        message: JobId,
        card: u32,
        status: CardStatus,
        result: Option<Ref>,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewChat {
    /// By default the start of its first message.
    pub title: Option<String>,
    /// Makes it a work chat: with the coding agent, in this manual or paused requirement's worktrees.
    pub requirement: Option<Key>,
    /// By default the agent of the coordinator role, or for a work chat that of the coding role.
    pub agent: Option<AgentName>,
    pub about: Option<Ref>,
    /// `diagnose` and `repair` also send a first message, with `about` attached.
    pub intent: Option<Intent>,
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ChatFields {
    pub title: Option<String>,
    pub archived: Option<bool>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMessage {
    pub text: String,
    /// What the coordinator may read for this message, up to 20. By default nothing.
    #[serde(default)]
    pub context: Vec<Ref>,
    /// Let it read everything.
    #[serde(default)]
    pub workspace: bool,
}

pub(super) fn apply(
    state: &mut State,
    owner: &Owner,
    command: ChatCommand,
    receipt: &mut Receipt,
) -> Result<()> {
    match command {
        ChatCommand::Create(new, scope) => {
            if let Some(text) = create(state, owner, new)? {
                receipt.job = Some(send(state, owner, &text, scope)?);
            }
        }
        ChatCommand::Update(fields) => update(state, owner, fields)?,
        ChatCommand::Send(text, scope) => receipt.job = Some(send(state, owner, &text, scope)?),
        ChatCommand::Propose { message, run, proposal } => {
            cards::propose(state, message, run, *proposal)?
        }
        ChatCommand::Settle { message, card, status, result } => {
            cards::settle(state, message, card, status, result)?
        }
    }
    Ok(())
}

/// Gives the message that it opens with.
fn create(state: &mut State, owner: &Owner, new: NewChat) -> Result<Option<String>> {
    if state.talk.chat.is_some() {
        return Err(Error::new(Code::Duplicate, format!("There is already a {owner}.")));
    }
    let NewChat { title, requirement, agent, about, intent } = new;
    if requirement.is_some() && about.is_some() || intent.is_some() && about.is_none() {
        let message = "An `intent` needs `about`, and a work chat takes neither.";
        return Err(Error::invalid(message).next("workspace chat --help"));
    }
    state.talk.requirement.iter().try_for_each(check_workable)?;
    if let Some(name) = &agent {
        agents::able(&state.ledger.settings, name, kind_of(&requirement).role())?;
    }
    let intent = intent.unwrap_or(Intent::Ask);
    let subject = about.as_ref().map(|it| it.to_string().replace(':', " "));
    let implied = match (&requirement, &subject) {
        (Some(key), _) => Some(format!("Work on {key}")),
        (_, Some(subject)) if intent == Intent::Ask => Some(format!("About {subject}")),
        (_, subject) => subject.as_ref().map(|it| format!("{intent:?} {it}")),
    };
    let title = title.as_deref().map(text::title).transpose()?.or(implied);
    state.talk.chat = Some(Chat {
        id: owner.chat().ok_or_else(|| Error::internal("a chat without a number"))?,
        named: title.is_some(),
        title: title.unwrap_or_else(|| "New chat".into()),
        requirement,
        about,
        agent,
        turn: None,
        session: None,
        always_allowed: Vec::new(),
        archived: false,
        standing: Standing::new(state.ledger.now),
    });
    state.ledger.record(owner, "chat.created", "Opened");
    Ok(subject.and_then(|it| match intent {
        Intent::Ask => None,
        Intent::Diagnose => Some(format!("What went wrong with {it}? Show me the evidence.")),
        Intent::Repair => {
            Some(format!("Find out what stops {it}, and propose how to get it going."))
        }
    }))
}

/// A work chat edits worktrees in which the engine is not going to start anything.
pub fn check_workable(it: &Requirement) -> Result<()> {
    let owner = it.owner();
    let developing = matches!(it.stage, None | Some(Stage::PendingDevelopment | Stage::Developing));
    let (problem, verb) = match it.status {
        RequirementStatus::Ready => ("is finished", "reopen"),
        RequirementStatus::Active if developing && it.worktrees == Worktrees::Ready => {
            if it.paused || it.mode == Mode::Manual {
                return Ok(());
            }
            ("is in its agents' hands", "pause")
        }
        _ => ("has no worktrees in development", "show"),
    };
    let message = format!("A work chat cannot edit `{}`: it {problem}.", it.key);
    let error = Error::new(Code::WrongState, message).entity("requirement", &it.key);
    Err(error.state(it.status).next(owner.command(verb)))
}

fn update(state: &mut State, owner: &Owner, fields: ChatFields) -> Result<()> {
    let (chat, ledger) = (state.talk.chat_mut(owner)?, &mut state.ledger);
    if let Some(title) = fields.title {
        (chat.title, chat.named) = (text::title(&title)?, true);
        ledger.record(owner, "chat.renamed", format!("Renamed to {}", chat.title));
    }
    match fields.archived.filter(|it| *it != chat.archived) {
        Some(true) if let Some(job) = ledger.job_of(owner) => {
            let error = Error::new(Code::InUse, format!("Message {} is not answered yet.", job.id));
            return Err(error.next(format!("workspace chat cancel {}", job.id)));
        }
        Some(true) => ledger.record(owner, "chat.archived", "Archived"),
        Some(false) => ledger.record(owner, "chat.unarchived", "Taken out of the archive"),
        None => {}
    }
    chat.archived = fields.archived.unwrap_or(chat.archived);
    Ok(())
}

fn send(state: &mut State, owner: &Owner, text: &str, scope: ChatScope) -> Result<JobId> {
    let text = text::required("message", text)?;
    check_open(state, owner)?;
    let chat = state.talk.chat_mut(owner)?;
    if chat.requirement.is_some() && scope != ChatScope::default() {
        let error = Error::invalid("A work chat reads its worktrees, and takes no other scope.");
        return Err(error.next("Ask the coordinator instead: workspace chat new"));
    }
    if !std::mem::replace(&mut chat.named, true) {
        let start: String = text.chars().take(TITLE_START).collect();
        chat.title = text::title(&start).unwrap_or_else(|_| chat.title.clone());
    }
    let id = state.ledger.enqueue(owner, kind_of(&chat.requirement), PRIORITY).id;
    let (chat, by) = (chat.id, state.ledger.by.clone());
    state.talk.messages.push(ChatMessage { id, chat, text, scope, by, reply: None, cards: vec![] });
    Ok(id)
}

fn kind_of(requirement: &Option<Key>) -> JobKind {
    if requirement.is_some() { JobKind::WorkChat } else { JobKind::Chat }
}

fn check_open(state: &mut State, owner: &Owner) -> Result<()> {
    if state.talk.chat_mut(owner)?.archived {
        let error = Error::new(Code::WrongState, format!("Chat {} is archived.", owner.key()));
        return Err(error.entity("chat", owner.key()).next(owner.command("unarchive")));
    }
    state.talk.requirement.iter().try_for_each(check_workable)
}

pub(super) fn can_retry(job: &Job) -> bool {
    job.owner.chat().is_some() && !job.is_open() && job.status != JobStatus::Succeeded
}

/// The message keeps its text, its scope and its earlier runs.
pub(super) fn retry(state: &mut State, job: &Job) -> Result<()> {
    check_open(state, &job.owner)?;
    state.ledger.requeue(job.id).map(drop)
}

pub(super) fn take_output(state: &mut State, job: &Job, output: Value) -> Result<()> {
    // Its `actions` have been taken one by one, as proposals are.
    let ChatOutput { reply, .. } = job::parse(output)?;
    state.talk.message_mut(job.id)?.reply = Some(excerpt(reply.trim(), TEXT_BYTES));
    Ok(())
}

pub(super) fn advance(state: &mut State) -> Result<()> {
    let Some(chat) = &mut state.talk.chat else { return Ok(()) };
    pass_turn(chat, &mut state.ledger);
    for id in standing_grants(chat, &state.ledger) {
        let grant = json!({"decision": "grant", "reason": "It is always allowed in this chat."});
        state.ledger.by = Some(Caller { who: "always allow".into(), device: None, address: None });
        approval::answer(state, id, grant)?;
        state.ledger.by = None;
    }
    Ok(())
}

/// The provider's session goes from each message to the next.
fn pass_turn(chat: &mut Chat, ledger: &mut Ledger) {
    if let Some(job) = ledger.jobs.iter().find(|it| Some(it.id) == chat.turn) {
        chat.session = job.session.clone();
        chat.turn.take_if(|_| !job.is_open());
    }
    for job in ledger.jobs.iter_mut().filter(|it| it.is_open()) {
        if chat.turn.is_none() {
            (chat.turn, job.session) = (Some(job.id), chat.session.clone());
        }
        job.held = chat.turn != Some(job.id);
    }
}

/// Remembers each "always allow", and gives the open requests that an earlier one covers.
fn standing_grants(chat: &mut Chat, ledger: &Ledger) -> Vec<ApprovalId> {
    for it in &ledger.approvals {
        let always = it.response.as_ref().is_some_and(|it| it["decision"] == "grant_session");
        // Two requests that were cut or redacted may differ in what is not shown.
        let is_whole = matches!(&it.subject, Subject::ProviderPermission { summary, .. }
            if summary.len() <= ALWAYS_ALLOWED_BYTES && !summary.contains(crate::secret::MARK));
        if always && is_whole && !chat.always_allowed.contains(&it.subject) {
            chat.always_allowed.push(it.subject.clone());
        }
    }
    let open = ledger.approvals.iter().filter(|it| it.status == ApprovalStatus::Pending);
    open.filter(|it| chat.always_allowed.contains(&it.subject)).map(|it| it.id).collect()
}

impl Talk {
    pub(super) fn agent(&self) -> Option<&AgentName> {
        let coder = || self.requirement.as_ref()?.assigned.agent(Role::Coding);
        self.chat.as_ref()?.agent.as_ref().or_else(coder)
    }

    fn chat_mut(&mut self, owner: &Owner) -> Result<&mut Chat> {
        self.chat.as_mut().ok_or_else(|| Error::not_found("chat", owner.key()))
    }

    fn message_mut(&mut self, id: JobId) -> Result<&mut ChatMessage> {
        let found = self.messages.iter_mut().find(|it| it.id == id);
        found.ok_or_else(|| Error::internal(format!("Message {id} was not loaded.")))
    }
}
