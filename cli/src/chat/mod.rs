//! `workspace chat`: the terminal's view of a chat session.

mod live;
mod screen;

use std::fmt::{self, Display};
use std::path::PathBuf;
use std::str::FromStr;

use clap::Subcommand;
use workspace_core::model::*;
use workspace_core::rules::chat::{ChatFields, NewChat, NewMessage};
use workspace_core::{Error, Result};
use workspace_web::dto::*;

use crate::app::{App, Exit};
use crate::arguments::{Paging, examples, text_or_file};
use crate::client::Client;
use crate::terminal::text::ago;
use crate::terminal::{self, Page};
use crate::views;

#[derive(clap::Args)]
#[command(after_help = examples!(
    "chat",
    "chat 3",
    "chat diagnose requirement:pay",
    "chat send 3 \"What needs me?\" --workspace"
))]
pub struct Args {
    /// The chat to join [default: the coordinator's newest]
    session: Option<ChatId>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Open a chat
    #[command(after_help = examples!("chat new", "chat new --req search"))]
    New {
        title: Option<String>,
        /// A work chat: with the coder, in this manual or paused requirement's worktrees
        #[arg(long = "req", value_name = "KEY")]
        requirement: Option<Key>,
        /// The agent to talk to [default: that of the role]
        #[arg(long, value_name = "A")]
        agent: Option<AgentName>,
    },
    /// List chats
    #[command(after_help = examples!("chat list --all"))]
    List {
        /// Archived ones too
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        paging: Paging,
    },
    /// Print a chat's messages
    #[command(after_help = examples!("chat show 3", "chat show 3 --follow"))]
    Show {
        session: ChatId,
        /// Go on printing what happens in it
        #[arg(long, conflicts_with_all = ["limit", "cursor"])]
        follow: bool,
        #[command(flatten)]
        paging: Paging,
    },
    /// Send a message, and wait for the reply
    #[command(after_help = examples!("chat send 3 \"Why is this stuck?\" --context requirement:pay"))]
    Send {
        session: ChatId,
        #[arg(required_unless_present = "file")]
        text: Option<String>,
        /// Read the message from a file; - is standard input
        #[arg(long, value_name = "F", conflicts_with = "text")]
        file: Option<PathBuf>,
        /// Let the coordinator read this: a requirement, release, job, run, approval, artifact, test_run or bug
        #[arg(long, value_name = "KIND:ID")]
        context: Vec<Ref>,
        /// Let it read everything
        #[arg(long)]
        workspace: bool,
        /// Only queue it
        #[arg(long)]
        no_wait: bool,
    },
    /// Open a chat about something
    #[command(after_help = examples!("chat ask release:may"))]
    Ask(About),
    /// Have the coordinator explain a failure
    #[command(after_help = examples!("chat diagnose run:31"))]
    Diagnose(About),
    /// Have the coordinator propose a way on
    #[command(after_help = examples!("chat repair requirement:pay"))]
    Repair(About),
    /// Carry out an action card
    #[command(after_help = examples!("chat confirm 52.1"))]
    Confirm { card: CardId },
    /// Turn an action card down
    #[command(after_help = examples!("chat dismiss 52.1"))]
    Dismiss { card: CardId },
    /// Stop a message that is not answered yet
    #[command(after_help = examples!("chat cancel 52"))]
    Cancel { message: JobId },
    /// Run a failed or cancelled message again, and wait for the reply
    #[command(after_help = examples!("chat retry 52"))]
    Retry { message: JobId },
    /// Change a chat's title
    #[command(after_help = examples!("chat rename 3 \"Refund bugs\""))]
    Rename { session: ChatId, title: String },
    /// Take a chat out of the list; its history stays
    #[command(after_help = examples!("chat archive 3"))]
    Archive { session: ChatId },
    /// Bring an archived chat back
    #[command(after_help = examples!("chat unarchive 3"))]
    Unarchive { session: ChatId },
}

#[derive(clap::Args)]
struct About {
    #[arg(value_name = "KIND:ID")]
    about: Ref,
}

/// `MESSAGE.CARD`.
#[derive(Clone, Copy)]
struct CardId(JobId, u32);

pub async fn run(app: &App, Args { session, command }: Args) -> Result<Exit> {
    let client = &app.client;
    let command = match (command, session) {
        (Some(_), Some(_)) => {
            return Err(Error::invalid("The chat's id goes after the command.")
                .next("workspace chat --help"));
        }
        (Some(command), None) => command,
        (None, _) if is_live(app) => {
            return live::join(client, latest(client, session).await?).await;
        }
        (None, Some(session)) => {
            Command::Show { session, follow: false, paging: Paging::default() }
        }
        (None, None) => Command::List { all: false, paging: Paging::default() },
    };
    let update = async |id: ChatId, fields| {
        app.out.show(&client.patch(&format!("chats/{id}"), &fields).await?, opened)
    };
    let archive = |archived| ChatFields { archived: Some(archived), title: None };
    match command {
        Command::New { title, requirement, agent } => {
            let new = NewChat { title, requirement, agent, ..NewChat::default() };
            app.out.show(&client.post("chats", &new).await?, opened)
        }
        Command::List { all, paging } => {
            let header = ["id", "with", "state", "updated", "title"];
            app.table(&format!("chats?all={all}"), &paging, "No chats.", header, row).await
        }
        Command::Show { session, follow: true, .. } => live::watch(app, session).await,
        Command::Show { session, paging, .. } => {
            app.lines(&format!("chats/{session}/messages"), &paging, screen::whole).await
        }
        Command::Send { session, text, file, context, workspace, no_wait } => {
            let text = text_or_file(text, file)?.unwrap_or_default();
            let sent = send(client, session, &NewMessage { text, context, workspace }).await?;
            if !no_wait {
                return live::wait(app, sent).await;
            }
            app.out.say(&sent, format_args!("Message {} is queued.", sent.id))
        }
        Command::Ask(it) => open_about(app, it, Intent::Ask).await,
        Command::Diagnose(it) => open_about(app, it, Intent::Diagnose).await,
        Command::Repair(it) => open_about(app, it, Intent::Repair).await,
        Command::Confirm { card } => {
            app.out.show(&card.settle(client, "confirm").await?, screen::cards)
        }
        Command::Dismiss { card } => {
            app.out.show(&card.settle(client, "dismiss").await?, screen::cards)
        }
        Command::Cancel { message } => {
            let it: MessageView = client.act(&format!("messages/{message}/cancel")).await?;
            app.out.say(&it, format_args!("Message {message} is cancelled."))
        }
        Command::Retry { message } => {
            live::wait(app, client.act(&format!("messages/{message}/retry")).await?).await
        }
        Command::Rename { session, title } => {
            update(session, ChatFields { title: Some(title), archived: None }).await
        }
        Command::Archive { session } => update(session, archive(true)).await,
        Command::Unarchive { session } => update(session, archive(false)).await,
    }
}

fn is_live(app: &App) -> bool {
    terminal::is_interactive() && !app.out.is_json()
}

async fn latest(client: &Client, named: Option<ChatId>) -> Result<ChatView> {
    if let Some(id) = named {
        return client.get(&format!("chats/{id}")).await;
    }
    let chats = client.get::<List<ChatView>>("chats").await?.items;
    match chats.into_iter().find(|it| it.requirement.is_none()) {
        Some(chat) => Ok(chat),
        None => client.act("chats").await,
    }
}

async fn send(client: &Client, chat: ChatId, message: &NewMessage) -> Result<MessageView> {
    client.post(&format!("chats/{chat}/messages"), message).await
}

async fn open_about(app: &App, About { about }: About, intent: Intent) -> Result<Exit> {
    let new = NewChat { about: Some(about), intent: Some(intent), ..NewChat::default() };
    let chat: ChatView = app.client.post("chats", &new).await?;
    if is_live(app) {
        return live::join(&app.client, chat).await;
    }
    match app.client.all(&format!("chats/{}/messages", chat.id)).await?.pop() {
        Some(first) => live::wait(app, first).await,
        None => app.out.show(&chat, opened),
    }
}

fn row(it: &ChatView) -> [String; 5] {
    let with =
        it.requirement.as_ref().map_or("coordinator".into(), |key| format!("coder of {key}"));
    let state = if it.archived { "archived".into() } else { views::health(it.health) };
    [it.id.to_string(), with, state, ago(it.updated_at), it.title.clone()]
}

fn opened(page: &mut Page, it: &ChatView) {
    let archived = if it.archived { " (archived)" } else { "" };
    page.heading(format_args!("Chat {}: {}{archived}", it.id, it.title));
    page.next((!it.archived).then(|| format!("workspace chat {}", it.id)));
}

impl CardId {
    async fn settle(self, client: &Client, verb: &str) -> Result<MessageView> {
        client.act(&format!("messages/{}/actions/{}/{verb}", self.0, self.1)).await
    }
}

impl FromStr for CardId {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        let parsed =
            text.split_once('.').and_then(|it| Some(Self(it.0.parse().ok()?, it.1.parse().ok()?)));
        parsed.ok_or_else(|| {
            Error::invalid("A card is named by its message and its number, such as 52.1.")
        })
    }
}

impl Display for CardId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}
