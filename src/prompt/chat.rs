//! What the coordinator is handed for one message. A work chat's coder gets a [`super::Briefing`].

use serde_json::{Value, json};

use super::{bare_assignment, is_resumed, rejection, render};
use crate::limits::{KIB, excerpt};
use crate::model::*;
use crate::provider::{Assignment, Extras, McpServer};
use crate::store::{Paging, Reader};
use crate::{Machine, Result};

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
        let prompt = render("chat", &json!({"turn": self.view()}))?;
        Ok(Assignment {
            extras: Extras { mcp: Some(mcp), conversation: true, ..Extras::default() },
            ..bare_assignment(machine, &self.job, &self.run, prompt)
        })
    }

    pub(super) fn view(&self) -> Value {
        let Self { message, job, run, earlier } = self;
        let resumed = is_resumed(job, run);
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
            "rejected": rejection(job),
        })
    }
}
