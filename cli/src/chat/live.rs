//! Following a chat as it happens. Whatever is typed goes to the daemon, and is shown only when it
//! comes back in the stream, so every view shows the same.

use std::pin::pin;

use workspace_core::model::*;
use workspace_core::rules::JobAction;
use workspace_core::rules::chat::NewMessage;
use workspace_core::{Error, Result};
use workspace_web::dto::*;

use super::CardId;
use super::screen::{self, Screen};
use crate::app::{App, Exit};
use crate::client::{Client, Feed};
use crate::gates;
use crate::terminal::{self, Page, note, prompt};

const HELP: &str = "\
/attach KIND:ID  let the coordinator read that    /confirm CARD  carry out a card, such as 52.1
/workspace       let it read everything           /dismiss CARD  turn one down
/detach          let it read nothing              /cancel        stop the current message
/quit            leave; the chat goes on          /retry         run the last failed one again";

fn feed(client: &Client, chat: ChatId) -> Feed<'_> {
    Feed::new(client, format!("chats/{chat}/stream"), 0)
}

async fn next(feed: &mut Feed<'_>) -> Result<ChatFrame> {
    feed.next().await?.ok_or_else(|| Error::internal("The chat's stream has ended."))
}

pub async fn watch(app: &App, chat: ChatId) -> Result<Exit> {
    let mut screen = Screen::default();
    app.follow(feed(&app.client, chat), |page, frame| screen.show(page, frame)).await
}

/// Waits for one message's end, with its tool calls as progress.
pub async fn wait(app: &App, mut it: MessageView) -> Result<Exit> {
    let (mut feed, mut asked) = (feed(&app.client, it.chat), None);
    while it.is_open() {
        match pending(&it) {
            Some(open) if !terminal::is_interactive() => {
                return app.out.hand_over(&it, |page| {
                    page.warn(&open.title);
                    page.next(gates::ways_to_answer(open));
                });
            }
            Some(open) if asked.replace(open.id) != Some(open.id) => {
                gates::ask(&app.client, open.id).await?;
            }
            _ => {}
        }
        match next(&mut feed).await? {
            ChatFrame::Message { message } if message.id == it.id => it = *message,
            frame
            @ ChatFrame::Line { message, line: RunEvent { kind: RunEventKind::Tool, .. } }
                if message == it.id =>
            {
                note(|page| Screen::default().show(page, &frame))
            }
            _ => {}
        }
    }
    app.out.show(&it, screen::answer)?;
    Ok(Exit::of(it.status == JobStatus::Succeeded))
}

fn pending(it: &MessageView) -> Option<&ApprovalView> {
    it.approvals.iter().find(|it| it.status == ApprovalStatus::Pending)
}

struct Session<'a> {
    client: &'a Client,
    chat: ChatId,
    feed: Feed<'a>,
    screen: Screen,
    /// The scope of the next message, which the prompt shows.
    next: NewMessage,
    /// The last approval whose form was shown.
    asked: Option<ApprovalId>,
}

pub async fn join(client: &Client, chat: ChatView) -> Result<Exit> {
    note(|page| {
        page.heading(format_args!("Chat {}: {}", chat.id, chat.title));
        page.dim("Type a message. /help lists the commands, and Ctrl-D leaves.");
    });
    let mut session = Session {
        client,
        chat: chat.id,
        feed: feed(client, chat.id),
        screen: Screen::default(),
        next: NewMessage { context: chat.about.into_iter().collect(), ..NewMessage::default() },
        asked: None,
    };
    while let frame = next(&mut session.feed).await?
        && !matches!(frame, ChatFrame::Live)
    {
        note(|page| session.screen.show(page, &frame));
    }
    while let Some(line) = session.read().await?.filter(|it| it != "/quit") {
        if let Err(error) = session.obey(&line).await {
            note(|page| page.error(&error));
        }
    }
    Ok(Exit::Done)
}

impl Session<'_> {
    /// Shows what happens until a line is typed. An approval's form takes the prompt's place.
    async fn read(&mut self) -> Result<Option<String>> {
        loop {
            let scope = screen::scope(&self.next.context, self.next.workspace);
            let label = if scope.is_empty() { ">".into() } else { format!("[{scope}] >") };
            let (mut typed, mut at_prompt) = (pin!(prompt::line(&label)), true);
            let approval = loop {
                let open = self.screen.open().find_map(pending).map(|it| it.id);
                if let Some(id) = open.filter(|_| open != self.asked) {
                    break id;
                }
                let frame = tokio::select! {
                    biased;
                    line = &mut typed => return line,
                    frame = next(&mut self.feed) => frame?,
                };
                let mut page = Page::for_stderr();
                self.screen.show(&mut page, &frame);
                let idle = self.screen.open().next().is_none();
                if !page.as_str().is_empty() || idle && !at_prompt {
                    prompt::print_between(at_prompt, &page, idle.then_some(&label));
                    at_prompt = idle;
                }
            };
            self.asked = Some(approval);
            gates::ask(self.client, approval).await?;
        }
    }

    async fn obey(&mut self, line: &str) -> Result<()> {
        let (word, rest) = line.split_once(' ').map_or((line, ""), |it| (it.0, it.1.trim()));
        match word {
            "" => {}
            "/help" => note(|page| page.line(HELP)),
            "/attach" => self.next.context.push(rest.parse()?),
            "/workspace" => self.next.workspace = true,
            "/detach" => self.next = NewMessage::default(),
            "/confirm" | "/dismiss" => {
                drop(rest.parse::<CardId>()?.settle(self.client, &word[1..]).await?)
            }
            "/cancel" => self.act("cancel", self.screen.open().next()).await?,
            "/retry" => {
                let mut all = self.screen.messages.values();
                self.act("retry", all.rfind(|it| it.allowed.contains(&JobAction::Retry))).await?
            }
            // A path is a message.
            _ if word.starts_with('/') && !word[1..].contains(['/', '.']) => {
                return Err(Error::invalid(format!("There is no command {word}.")).next("/help"));
            }
            _ => {
                let message = NewMessage { text: line.into(), ..self.next.clone() };
                super::send(self.client, self.chat, &message).await?;
            }
        }
        Ok(())
    }

    async fn act(&self, verb: &str, message: Option<&MessageView>) -> Result<()> {
        let it =
            message.ok_or_else(|| Error::invalid(format!("There is no message to {verb}.")))?;
        self.client.act::<MessageView>(&format!("messages/{}/{verb}", it.id)).await.map(drop)
    }
}
