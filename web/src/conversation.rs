//! One view of a chat: first its history, then whatever changes.

use std::collections::BTreeSet;

use workspace_core::Result;
use workspace_core::model::*;
use workspace_core::store::{Paging, Reader};

use crate::app::App;
use crate::dto::ChatFrame;
use crate::routes::chats::view;
use crate::sse::{self, Batch};

/// Messages can be large, so few are held at a time.
const HISTORY_BATCH: u32 = 10;

pub(crate) struct Follower {
    app: App,
    chat: ChatId,
    /// The next page of the history, until all of it has been sent.
    history: Option<Paging>,
    last_event: i64,
    /// The client's cursor.
    last_line: i64,
    /// Messages that have ended. Each is sent after the last of its lines.
    ended: BTreeSet<JobId>,
    draft: Option<String>,
}

impl Follower {
    pub fn new(reader: &Reader, app: App, chat: ChatId, after: Option<i64>) -> Result<Self> {
        reader.get::<Chat>(chat.0)?;
        let live = reader.before_live_lines(chat)?;
        Ok(Self {
            app,
            chat,
            history: Some(Paging { limit: Some(HISTORY_BATCH), ..Paging::default() }),
            last_event: reader.last_event()?,
            last_line: after.filter(|it| *it > 0).unwrap_or(live),
            ended: BTreeSet::new(),
            draft: None,
        })
    }

    pub fn look(&mut self, reader: &Reader) -> Result<Batch> {
        let mut cursor = self.last_line;
        let frames = match self.history {
            Some(paging) => self.recall(reader, paging)?,
            None => self.catch_up(reader)?,
        };
        let numbered = frames.iter().map(|frame| {
            if let ChatFrame::Line { line, .. } = frame {
                cursor = line.id;
            }
            Ok(sse::frame(frame)?.id(cursor.to_string()))
        });
        numbered.collect::<Result<_>>().map(Batch::More)
    }

    fn recall(&mut self, reader: &Reader, paging: Paging) -> Result<Vec<ChatFrame>> {
        let page = reader.messages(self.chat, paging)?;
        self.history = page.next.map(|next| Paging { cursor: Some(next), ..paging });
        let mut frames = Vec::new();
        if paging.cursor.is_none() {
            frames.push(ChatFrame::Chat { chat: reader.get::<Chat>(self.chat.0)?.into() });
        }
        for message in page.items {
            frames.push(ChatFrame::Message { message: view(&self.app, reader, message)?.into() });
        }
        frames.extend(self.history.is_none().then_some(ChatFrame::Live));
        Ok(frames)
    }

    fn catch_up(&mut self, reader: &Reader) -> Result<Vec<ChatFrame>> {
        let chat: Chat = reader.get(self.chat.0)?;
        let message = |id: JobId| -> Result<_> {
            Ok(ChatFrame::Message { message: view(&self.app, reader, reader.get(id.0)?)?.into() })
        };
        let events = reader.chat_events(self.chat, sse::rows_after(Some(self.last_event)))?.items;
        let mut frames = Vec::new();
        for id in changed_messages(reader, &events)? {
            if reader.get::<Job>(id.0)?.is_open() {
                frames.push(message(id)?);
            } else {
                self.ended.insert(id);
            }
        }
        let lines = reader.chat_lines(self.chat, sse::rows_after(Some(self.last_line)))?;
        for line in lines.items {
            self.last_line = line.id;
            frames.push(ChatFrame::Line { message: reader.get::<Run>(line.run.0)?.job, line });
        }
        if lines.next.is_none() {
            for id in std::mem::take(&mut self.ended) {
                frames.push(message(id)?);
            }
            let draft = chat
                .turn
                .and_then(|id| self.app.engine.chats().draft(id))
                .filter(|it| !it.is_empty());
            if let (Some(message), Some(text)) = (chat.turn, draft.clone())
                && draft != self.draft
            {
                frames.push(ChatFrame::Draft { message, text });
            }
            self.draft = draft;
        }
        if let Some(last) = events.last() {
            self.last_event = last.id;
            frames.push(ChatFrame::Chat { chat: chat.into() });
        }
        Ok(frames)
    }
}

fn changed_messages(reader: &Reader, events: &[Event]) -> Result<BTreeSet<JobId>> {
    let mut changed = BTreeSet::new();
    for event in events {
        match (event.name.split('.').next(), event.subject) {
            (Some("job" | "card"), Some(id)) => drop(changed.insert(JobId(id))),
            (Some("approval"), Some(id)) => {
                changed.extend(reader.get::<Approval>(id)?.asker.map(|it| it.job));
            }
            _ => {}
        }
    }
    Ok(changed)
}
