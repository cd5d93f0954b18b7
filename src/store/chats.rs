//! Chats and their messages.

use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::page::{Order, Query};
use super::rows::select;
use super::{Page, Paging, Reader};
use crate::Result;
use crate::model::*;
use crate::rules::Command;
use crate::rules::chat::{ChatCommand, Talk};

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ChatFilter {
    /// Only the work chats of this requirement.
    pub requirement: Option<Key>,
    /// Archived ones too.
    pub all: Option<bool>,
}

impl Reader<'_> {
    /// Newest first.
    pub fn chats(&self, filter: &ChatFilter, paging: Paging) -> Result<Page<Chat>> {
        Query::default()
            .text("body ->> 'requirement' = ?", filter.requirement.as_ref())
            .when(filter.all != Some(true), "NOT body ->> 'archived'")
            .page(self, Order::NewestFirst, paging)
    }

    pub fn next_chat(&self) -> Result<ChatId> {
        self.number("SELECT coalesce(max(id), 0) + 1 FROM chats", []).map(ChatId)
    }

    /// Oldest first.
    pub fn messages(&self, chat: ChatId, paging: Paging) -> Result<Page<ChatMessage>> {
        self.get::<Chat>(chat.0)?;
        Query::default().value("chat = ?", Some(chat.0)).page(self, Order::OldestFirst, paging)
    }

    /// What a message's runs have asked a person.
    pub fn approvals_of(&self, job: &Job) -> Result<Vec<Approval>> {
        let clause = "owner = ? AND body ->> '$.asker.job' = ? ORDER BY id";
        select(self.0, clause, (job.owner.to_string(), job.id.0))
    }

    pub fn chat_events(&self, chat: ChatId, paging: Paging) -> Result<Page<Event>> {
        Query::default().text("entity = ?", Some(chat.owner())).page(
            self,
            Order::OldestFirst,
            paging,
        )
    }

    /// The transcripts of all of its runs, as one.
    pub fn chat_lines(&self, chat: ChatId, paging: Paging) -> Result<Page<RunEvent>> {
        Query::default()
            .text("run IN (SELECT id FROM runs WHERE owner = ?)", Some(chat.owner()))
            .page(self, Order::OldestFirst, paging)
    }

    /// The cursor that is followed by the lines of the message that is being answered.
    pub fn before_live_lines(&self, chat: ChatId) -> Result<i64> {
        let sql = "SELECT coalesce(
            (SELECT min(id) - 1 FROM run_events
             WHERE run = (SELECT id FROM runs WHERE owner = ? AND status = 'running')),
            (SELECT max(id) FROM run_events), 0)";
        self.number(sql, [chat.owner().to_string()])
    }

    pub(super) fn talk(&self, owner: &Owner, command: &Command) -> Result<Talk> {
        let chat: Option<Chat> = select(self.0, "id = ?", [owner.chat().map(|it| it.0)])?.pop();
        let mut key = chat.as_ref().and_then(|it| it.requirement.as_ref());
        let mut message = None;
        match command {
            Command::Chat(ChatCommand::Create(new, _)) => key = new.requirement.as_ref(),
            Command::Chat(ChatCommand::Propose { message: id, .. })
            | Command::Chat(ChatCommand::Settle { message: id, .. })
            | Command::Job(id, _) => message = Some(id.0),
            _ => {}
        }
        Ok(Talk {
            messages: select(self.0, "id = ?", [message])?,
            requirement: key.map(|key| self.requirement(key)).transpose()?,
            chat,
        })
    }
}
