use clap::Subcommand;
use serde::Serialize;
use workspace_core::model::{ApprovalId, ApprovalKind, ApprovalStatus};
use workspace_core::{Code, Error, Result};
use workspace_web::dto::ApprovalView;

use crate::app::{App, Exit};
use crate::arguments::{Of, Paging, examples, word};
use crate::gates::{self, Asked, Brief};
use crate::terminal::text::{ago, words};
use crate::{terminal, views};

#[derive(Subcommand)]
pub enum Command {
    /// List the questions that are open
    #[command(after_help = examples!("approval list", "approval list --all --req pay"))]
    List(Filter),
    /// Show a question, with what you need to answer it
    #[command(after_help = examples!("approval show 7"))]
    Show { id: ApprovalId },
    /// Answer a question, in a form or with JSON
    #[command(after_help = examples!("approval respond 7", "approval respond 7 --data '{\"confirm\": true}'"))]
    #[command(mut_arg("attach", |it| it.requires("data")))]
    Respond {
        id: ApprovalId,
        /// The answer; `approval show` gives its shape
        #[arg(long, value_name = "JSON")]
        data: Option<String>,
        #[command(flatten)]
        attach: super::Attach,
    },
}

#[derive(clap::Args, Serialize)]
pub struct Filter {
    /// Answered and withdrawn ones too
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    #[serde(flatten)]
    of: Of,
    #[arg(long, value_parser = word::<ApprovalKind>())]
    r#type: Option<ApprovalKind>,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

pub async fn run(app: &App, command: Command) -> Result<Exit> {
    match command {
        Command::List(filter) => {
            let header = ["id", "status", "for", "asked", "question"];
            app.table("approvals", &filter, "No question is open.", header, row).await
        }
        Command::Show { id } => {
            let it = app.client.approval(id).await?;
            if it.status != ApprovalStatus::Pending || app.out.is_json() {
                return app.out.say(&it, format_args!("{}\n{}", it.title, gates::outcome(&it)));
            }
            let brief = Brief::load(&app.client, it).await?;
            app.out.show(&brief.approval, |page, _| brief.for_later(page))
        }
        Command::Respond { id, data, attach } => respond(app, id, data, attach).await,
    }
}

async fn respond(
    app: &App,
    id: ApprovalId,
    data: Option<String>,
    attach: super::Attach,
) -> Result<Exit> {
    let asked = match data {
        Some(data) => {
            let mut response: serde_json::Value = serde_json::from_str(&data).map_err(|cause| {
                Error::invalid(format!("--data is not JSON: {cause}."))
                    .next(format!("workspace approval show {id}"))
            })?;
            let attachments = attach.upload(&app.client).await?;
            if response.is_object() && !attachments.is_empty() {
                response["attachments"] = serde_json::json!(attachments);
            }
            Asked::Answered(gates::respond(&app.client, id, &response).await?)
        }
        None if terminal::is_interactive() => gates::ask(&app.client, id).await?,
        None => match app.client.approval(id).await? {
            it if it.status == ApprovalStatus::Pending => Asked::Left(it),
            it => Asked::Closed(it),
        },
    };
    match asked {
        Asked::Answered(it) => app.out.show(&it, |page, it| {
            page.line(format_args!("Answered approval {id}."));
            page.next([match (it.chat, &it.requirement) {
                (Some(chat), _) => format!("workspace chat {chat}"),
                (None, Some(key)) => format!("workspace ship --resume {key}"),
                (None, None) => "workspace status".into(),
            }]);
        }),
        Asked::Left(it) => app.out.hand_over(&it, |page| {
            page.line(format_args!("Approval {id} is still open: {}", it.title));
            page.next(gates::ways_to_answer(&it));
        }),
        Asked::Closed(it) => {
            let code = if it.response.is_some() { Code::AlreadyAnswered } else { Code::WrongState };
            Err(Error::new(code, gates::outcome(&it))
                .entity("approval", id)
                .state(it.status)
                .next("workspace approval list"))
        }
    }
}

fn row(it: &ApprovalView) -> [String; 5] {
    [
        it.id.to_string(),
        words(it.status),
        views::owner(&it.requirement, &it.release, it.chat),
        ago(it.created_at),
        it.title.clone(),
    ]
}
