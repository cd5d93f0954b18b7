//! What the coordinator is handed for one message. A work chat's coder gets a [`super::Briefing`].

use minijinja::value::Serde;
use serde_json::{Value, json};

use crate::limits::{KIB, excerpt};
use crate::model::*;
use crate::provider::{Assignment, Extras, McpServer};
use crate::store::{Paging, Reader};
use crate::{Code, Error, Machine, Result};

/// How much of the conversation an agent with no session is told.
const RECALLED: u32 = 12;
const RECALLED_BYTES: usize = 4 * KIB;

pub struct Turn {
    pub message: ChatMessage,
    job: Job,
    run: Run,
    /// Oldest first.
    earlier: Vec<ChatMessage>,
}

impl Turn {
    pub fn load(reader: &Reader, job: JobId, run: RunId) -> Result<Self> {
        let message: ChatMessage = reader.get(job.0)?;
        let before = Paging { limit: Some(RECALLED), cursor: Some(job.0), reverse: Some(true) };
        let earlier = reader.messages(message.chat, before)?.items.into_iter().rev().collect();
        Ok(Self { message, job: reader.get(job.0)?, run: reader.get(run.0)?, earlier })
    }

    pub fn agent(&self) -> &AgentName {
        &self.run.agent
    }

    pub fn assignment(&self, machine: &Machine, mcp: McpServer) -> Result<Assignment> {
        let Self { job, run, .. } = self;
        let template = super::TEMPLATES.get_template("chat");
        let prompt = template.and_then(|it| it.render(Serde(&json!({"turn": self.view()}))));
        Ok(Assignment {
            job: job.id,
            kind: job.kind,
            attempt: job.attempt,
            session: job.session.as_ref().map(|it| it.id.clone()),
            prompt: prompt.map_err(|cause| Error::internal(format!("{cause:#}")))?,
            folder: machine.home.folder(&job.owner),
            exclusive: machine.home.folder(&job.owner),
            repos: Vec::new(),
            requirement: None,
            step: None,
            requirements: Vec::new(),
            tests_passed: None,
            environment: (*machine.environment).clone(),
            raw_output: machine.home.raw_output(run.id),
            extras: Extras { mcp: Some(mcp), conversation: true, ..Extras::default() },
        })
    }

    pub(super) fn view(&self) -> Value {
        let Self { message, job, run, earlier } = self;
        // A real CLI's session already holds the conversation. A `command` agent may keep nothing.
        let resumed = job.session.is_some() && run.provider != Provider::Command;
        let short = |text: &String| excerpt(text, RECALLED_BYTES);
        let said = |it: &ChatMessage| Some([short(&it.text), short(it.reply.as_ref()?)]);
        let card = |it: &Card| format!("{}: {}", it.proposal.words(), it.status);
        let cards = earlier.iter().flat_map(|it| &it.cards);
        json!({
            "text": message.text,
            "scope": message.scope,
            "resumed": resumed,
            "earlier": earlier.iter().filter(|_| !resumed).filter_map(said).collect::<Vec<_>>(),
            "cards": cards.map(card).collect::<Vec<_>>(),
            "rejected": job.error.as_ref().filter(|it| it.code == Code::InvalidOutput).map(|it| &it.message),
        })
    }
}
