//! Turns a chat's stream into lines that are printed once each, whatever is sent again.

use std::collections::BTreeMap;

use workspace_core::model::*;
use workspace_web::dto::{CardView, ChatFrame, MessageView};

use super::CardId;
use crate::terminal::Page;
use crate::terminal::text::{list, maybe, one_line};
use crate::{gates, views};

#[derive(Default)]
pub struct Screen {
    /// As each was last shown.
    pub messages: BTreeMap<JobId, MessageView>,
    /// The start of the agent's next words, which a draft has already shown.
    drafted: String,
    /// The agent's last words, which are often its reply too.
    said: String,
}

impl Screen {
    pub fn show(&mut self, page: &mut Page, frame: &ChatFrame) {
        match frame {
            ChatFrame::Message { message } => self.message(page, message),
            ChatFrame::Line { line, .. } => match line.kind {
                RunEventKind::Message => self.say(page, &line.text),
                RunEventKind::Tool => page.dim(format_args!("  → {:.200}", one_line(&line.text))),
                RunEventKind::Steer => views::event::transcript(page, line),
                _ => {}
            },
            ChatFrame::Draft { text, .. } => {
                let lines = &text[..text.rfind('\n').map_or(0, |it| it + 1)];
                if let Some(more) = lines.strip_prefix(&self.drafted) {
                    more.lines().for_each(|line| quote(page, line));
                    self.drafted = lines.into();
                }
            }
            ChatFrame::Chat { .. } | ChatFrame::Live => {}
        }
    }

    pub fn open(&self) -> impl Iterator<Item = &MessageView> {
        self.messages.values().filter(|it| it.is_open())
    }

    fn say(&mut self, page: &mut Page, text: &str) {
        let drafted = std::mem::take(&mut self.drafted);
        let rest = text.trim().strip_prefix(drafted.trim()).unwrap_or(text);
        rest.strip_prefix('\n').unwrap_or(rest).lines().for_each(|line| quote(page, line));
        self.said = text.trim().into();
    }

    fn message(&mut self, page: &mut Page, it: &MessageView) {
        let was = self.messages.insert(it.id, it.clone());
        if was.is_none() {
            asked(page, it);
        }
        for approval in it.approvals.iter().filter(|it| it.status != ApprovalStatus::Pending) {
            let mut known = was.iter().flat_map(|it| &it.approvals);
            if !known.any(|it| it.id == approval.id && it.status == approval.status) {
                page.dim(format_args!("  {}", gates::outcome(approval)));
            }
        }
        match was {
            Some(was) if it.is_open() && was.attempt < it.attempt => {
                page.warn(format_args!("  Trying again after this: {}", maybe(it.error.as_ref())))
            }
            _ if it.is_open() => {}
            Some(was) if was.finished_at == it.finished_at => {
                let settled = it.actions.iter().filter(|card| !was.actions.contains(card));
                settled.for_each(|settled| card(page, it, settled));
            }
            _ => {
                if let Some(reply) = it.reply.as_ref().filter(|it| **it != self.said) {
                    self.say(page, reply);
                }
                (self.said, self.drafted) = Default::default();
                outcome(page, it);
            }
        }
    }
}

/// Unlike [`Page::quote`], it keeps an empty line.
fn quote(page: &mut Page, line: &str) {
    page.line(format!("  {line}").trim_end());
}

pub fn whole(page: &mut Page, it: &MessageView) {
    asked(page, it);
    answer(page, it);
}

pub fn answer(page: &mut Page, it: &MessageView) {
    page.quote(maybe(it.reply.as_ref()));
    outcome(page, it);
}

pub fn scope(attached: &[Ref], workspace: bool) -> String {
    list(
        workspace
            .then(|| "whole workspace".into())
            .into_iter()
            .chain(attached.iter().map(Ref::to_string)),
    )
}

fn asked(page: &mut Page, it: &MessageView) {
    let scope = scope(&it.scope.attached, it.scope.workspace);
    let scope = if scope.is_empty() { scope } else { format!(" [{scope}]") };
    page.heading(format_args!("You ({}){scope}: {}", it.id, it.text));
}

fn outcome(page: &mut Page, it: &MessageView) {
    if it.is_open() {
        return page.dim(format_args!("  ({})", it.status));
    }
    if let Some(error) = &it.error {
        page.warn(format_args!("  {error}"));
        page.next(
            error
                .next
                .iter()
                .map(ToString::to_string)
                .chain([format!("workspace chat retry {}", it.id)]),
        );
    }
    cards(page, it);
}

pub fn cards(page: &mut Page, it: &MessageView) {
    it.actions.iter().for_each(|action| card(page, it, action));
}

fn card(page: &mut Page, message: &MessageView, it: &CardView) {
    let (id, title) = (CardId(message.id, it.id), &it.title);
    match it.status {
        CardStatus::Done => return page.good(format_args!("[{id}] {title}: done")),
        CardStatus::Dismissed => return page.dim(format_args!("[{id}] {title}: dismissed")),
        CardStatus::Proposed => page.warn(format_args!("[{id}] {title}")),
    }
    [&it.why, &it.action.description].into_iter().flatten().for_each(|text| page.quote(text));
    let link = it.target.as_ref().filter(|_| it.action.kind == ProposalKind::Open);
    page.next([link.map_or_else(|| format!("workspace chat confirm {id}"), Ref::command)]);
}
