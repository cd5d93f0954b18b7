use clap::Subcommand;
use workspace_core::Result;
use workspace_core::model::*;
use workspace_core::rules::notification::NotificationFields;
use workspace_web::dto::{NotificationSettingsView, NotificationView, Tried};

use crate::app::{App, Exit};
use crate::arguments::{Paging, examples, word};
use crate::terminal::Page;
use crate::terminal::text::{ago, list, maybe};
use crate::views;

const SETTINGS: &str = "notification-settings";

#[derive(Subcommand)]
pub enum Command {
    /// List the notifications so far
    #[command(after_help = examples!("notify list"))]
    List(Paging),
    /// Show where notifications go
    #[command(after_help = examples!("notify show"))]
    Show,
    /// Change where they go
    #[command(after_help = examples!(
        "notify set --webhook https://ntfy.sh/my-topic --format ntfy",
        "notify set --desktop false --auto-diagnose true"
    ))]
    Set {
        /// Show them on the daemon's desktop
        #[arg(long, value_name = "BOOL")]
        desktop: Option<bool>,
        /// POST each to this URL; "" for none
        #[arg(long, value_name = "URL")]
        webhook: Option<String>,
        /// The form of the webhook's body
        #[arg(long, value_parser = word::<WebhookFormat>())]
        format: Option<WebhookFormat>,
        /// Have the coordinator diagnose each alert, at the cost of an agent run
        #[arg(long, value_name = "BOOL")]
        auto_diagnose: Option<bool>,
    },
    /// Send a test now
    #[command(after_help = examples!("notify test"))]
    Test,
}

pub async fn run(app: &App, command: Command) -> Result<Exit> {
    let client = &app.client;
    match command {
        Command::List(paging) => {
            let header = ["id", "when", "about", "not sent to", "what"];
            app.table("notifications", &paging, "No notifications.", header, row).await
        }
        Command::Show => app.out.show(&client.get(SETTINGS).await?, settings),
        Command::Set { desktop, webhook, format, auto_diagnose } => {
            let fields = NotificationFields { desktop, webhook, format, auto_diagnose };
            app.out.show(&client.patch(SETTINGS, &fields).await?, settings)
        }
        Command::Test => {
            let tried: Tried = client.act(&format!("{SETTINGS}/test")).await?;
            app.out.show(&tried, |page, it| {
                let places = if it.sent.is_empty() { "nowhere".into() } else { list(&it.sent) };
                page.line(format_args!("Sent to: {places}"));
                it.failed.iter().for_each(|it| page.warn(&it.why));
            })?;
            Ok(Exit::of(!tried.sent.is_empty() && tried.failed.is_empty()))
        }
    }
}

fn row(it: &NotificationView) -> [String; 5] {
    let times = if it.count > 1 { format!(" ({} times)", it.count) } else { String::new() };
    let chat = maybe(it.chat.map(|id| format!("; see chat {id}")));
    let failed = list(it.failed.iter().map(|it| it.channel));
    let what = format!("{}{times}{chat}", it.title);
    [it.id.to_string(), ago(it.created_at), it.about.to_string(), failed, what]
}

fn settings(page: &mut Page, it: &NotificationSettingsView) {
    page.heading("Notifications");
    page.field("Desktop", views::yes_no(it.desktop));
    page.field(
        "Webhook",
        it.webhook.as_ref().map_or("none".into(), |url| format!("{url}/… as {}", it.format)),
    );
    page.field("Diagnosis", if it.auto_diagnose { "of each alert" } else { "when you ask" });
    page.next(["workspace notify test"]);
}
