mod flags;
mod import;

use clap::Subcommand;
use serde_json::json;
use workspace_core::Result;
use workspace_core::model::*;
use workspace_core::rules::{AddRepo, Comments, Develop, LineComment, Submit, Update, WaiveStep};
use workspace_web::dto::*;

pub use self::flags::BudgetArgs;
use self::flags::{Assignment, Content, Filter, New, line_comment};
use crate::app::{App, Exit};
use crate::arguments::{UnblockArgs, examples};
use crate::views::{self, requirement as view};
use crate::wait::{Until, perform};

#[derive(Subcommand)]
pub enum Command {
    /// Submit a requirement for agents; it waits until it is accepted
    #[command(after_help = examples!(
        "req submit \"Add refunds\" --repo api --repo web --criterion \"A refund is logged\"",
        "req submit \"Add refunds\" --repo api --description-file refunds.md --accept --ship"
    ))]
    Submit {
        #[command(flatten)]
        new: New,
        /// Accept it at once, which starts its analysis
        #[arg(long)]
        accept: bool,
        /// Give it a release of its own when development completes
        #[arg(long)]
        ship: bool,
        /// Let each step wait for its command
        #[arg(long)]
        no_autopilot: bool,
        /// For a small change: three agent runs, with the same gates
        #[arg(long)]
        quick: bool,
    },
    Import(import::Args),
    Attachment(super::attachment::Args),
    /// Accept a requirement, and start its analysis
    #[command(after_help = examples!("req accept pay", "req accept pay --review-agent claude"))]
    Accept(Assignment),
    /// Choose a requirement's agents and policies
    #[command(after_help = examples!("req assign pay --coding-agent codex --development-policy strict"))]
    Assign(Assignment),
    /// Start development from the final designs
    #[command(after_help = examples!("req develop pay", "req develop pay --step s3"))]
    Develop {
        key: Key,
        /// Only this step, with the steps that it depends on
        #[arg(long, value_name = "ID")]
        step: Option<String>,
        /// Make the plan, and start no step
        #[arg(long, conflicts_with = "step")]
        plan_only: bool,
    },
    /// Leave out a step of its plan
    #[command(after_help = examples!("req waive-step pay s3 --reason \"done by hand\""))]
    WaiveStep {
        key: Key,
        step: String,
        /// Why; the publish gate shows it
        #[arg(long, value_name = "T")]
        reason: String,
    },
    /// Change what is wanted: new designs to choose from, and what still holds is kept
    #[command(after_help = examples!("req change pay \"Refunds may be partial\""))]
    Change {
        key: Key,
        text: String,
    },
    /// Make the worktrees, and run each repo's setup
    #[command(after_help = examples!("req prepare-workspace pay"))]
    PrepareWorkspace {
        key: Key,
    },
    /// Stop its runs, and keep their sessions
    #[command(after_help = examples!("req pause pay"))]
    Pause {
        key: Key,
    },
    /// Go on after a pause
    #[command(after_help = examples!("req resume pay"))]
    Resume {
        key: Key,
    },
    /// Try again, allow more rounds, or waive a review
    #[command(after_help = examples!("req unblock pay --rounds 2", "req unblock pay --waive \"style only\""))]
    Unblock(UnblockArgs),
    /// Stop it for good; its branches keep all the work
    #[command(after_help = examples!("req cancel pay --reason \"not needed\""))]
    Cancel {
        key: Key,
        /// Why, for the record
        #[arg(long, value_name = "T")]
        reason: String,
    },
    /// Make a manual requirement: a branch and a worktree in each repo, for your own work
    #[command(after_help = examples!("req create \"Add refunds\" --repo api --repo web --key pay"))]
    Create(New),
    /// List requirements, newest first
    #[command(after_help = examples!("req list", "req list --blocked --repo api"))]
    List(Filter),
    /// Show a requirement, and what it waits for
    #[command(after_help = examples!("req show pay"))]
    Show {
        key: Key,
    },
    /// Show what its branches add to their targets
    #[command(after_help = examples!("req diff pay", "req diff pay --stat"))]
    Diff {
        key: Key,
        /// Only the commits and the names of the files
        #[arg(long)]
        stat: bool,
    },
    /// Change what a requirement says
    #[command(after_help = examples!("req update pay --priority 10"))]
    Update {
        key: Key,
        /// A new title; the key stays
        #[arg(long, value_name = "T")]
        title: Option<String>,
        /// Wait for no other requirement
        #[arg(long, conflicts_with = "after")]
        no_after: bool,
        /// Take this attachment off; repeat it for more
        #[arg(long, value_name = "ID")]
        detach: Vec<AttachmentId>,
        #[command(flatten)]
        content: Content,
    },
    /// Send remarks on its diff to the coder, who addresses them in one run
    #[command(after_help = examples!(
        "req comment pay \"Keep the old flag working\"",
        "req comment pay --line \"src/a.rs:12:Name this\" --line \"web:app.ts:7:Drop it\""
    ))]
    Comment {
        key: Key,
        /// About the change as a whole
        #[arg(required_unless_present = "lines")]
        text: Option<String>,
        /// About one line of a changed file; repeat it for more
        #[arg(long = "line", value_name = "[REPO:]PATH:LINE:TEXT", value_parser = line_comment)]
        lines: Vec<LineComment>,
    },
    /// Add a repo to a requirement
    #[command(after_help = examples!("req add-repo pay docs"))]
    AddRepo {
        key: Key,
        repo: RepoName,
        /// The target branch [default: the repo's own]
        #[arg(long, value_name = "B")]
        target: Option<Branch>,
    },
    /// Commit, push the feature branches, and remove the worktrees
    #[command(after_help = examples!("req finish pay -m \"Add refunds\""))]
    Finish {
        key: Key,
        /// The message for what is still uncommitted [default: the title]
        #[arg(short, long, value_name = "T")]
        message: Option<String>,
    },
    /// Bring back a finished requirement's worktrees
    #[command(after_help = examples!("req reopen pay"))]
    Reopen {
        key: Key,
    },
    /// Hide a published or cancelled requirement from lists
    #[command(after_help = examples!("req archive pay"))]
    Archive {
        key: Key,
    },
    /// Show it in lists again
    #[command(after_help = examples!("req unarchive pay"))]
    Unarchive {
        key: Key,
    },
}

pub async fn run(app: &App, command: Command) -> Result<Exit> {
    let client = &app.client;
    let at = |key: &Key, verb: &str| format!("requirements/{key}/{verb}");
    let prepare = async |path: &str, body| {
        perform::<RequirementDetail>(app, path, &body, Until::OperationEnds).await
    };
    let changed: RequirementDetail = match command {
        Command::Submit { new, accept, ship, quick, no_autopilot } => {
            let (accept, autopilot) = (accept.then(Assigned::default), Some(!no_autopilot));
            let submit = Submit { accept, ship, quick, autopilot, ..new.body(client).await? };
            client.post("requirements", &submit).await?
        }
        Command::Accept(it) => client.post(&at(&it.key, "accept"), &it.body()).await?,
        Command::Assign(it) => client.post(&at(&it.key, "assign"), &it.body()).await?,
        Command::Import(args) => return import::run(app, args).await,
        Command::Attachment(args) => return super::attachment::run(app, args).await,
        Command::Develop { key, step, plan_only } => {
            client.post(&at(&key, "develop"), &Develop { step, plan_only }).await?
        }
        Command::WaiveStep { key, step, reason } => {
            client.post(&at(&key, "waive-step"), &WaiveStep { step, reason }).await?
        }
        Command::Change { key, text } => {
            client.post(&at(&key, "change"), &ChangeRequest { text }).await?
        }
        Command::Pause { key } => client.act(&at(&key, "pause")).await?,
        Command::Resume { key } => client.act(&at(&key, "resume")).await?,
        Command::Unblock(it) => client.post(&at(&it.key, "unblock"), &it.body()).await?,
        Command::Cancel { key, reason } => {
            client.post(&at(&key, "cancel"), &Reason { reason }).await?
        }
        Command::Comment { key, text, lines } => {
            client.post(&at(&key, "comments"), &Comments { comments: lines, message: text }).await?
        }
        Command::Archive { key } => client.act(&at(&key, "archive")).await?,
        Command::Unarchive { key } => client.act(&at(&key, "unarchive")).await?,
        Command::Update { key, title, no_after, detach, content } => {
            let mut update = Update { title, detach, ..content.body(client).await? };
            update.after = update.after.or(no_after.then(Vec::new));
            client.patch(&format!("requirements/{key}"), &update).await?
        }

        Command::Create(new) => {
            let manual = Submit { mode: Some(Mode::Manual), ..new.body(client).await? };
            return prepare("requirements", json!(manual)).await;
        }
        Command::AddRepo { key, repo, target } => {
            return prepare(&at(&key, "repos"), json!(AddRepo { repo, target })).await;
        }
        Command::PrepareWorkspace { key } => {
            return prepare(&at(&key, "prepare-workspace"), json!({})).await;
        }
        Command::Reopen { key } => return prepare(&at(&key, "reopen"), json!({})).await,
        Command::Finish { key, message } => {
            let finished = |it: &RequirementDetail| {
                matches!(it.status, RequirementStatus::Ready | RequirementStatus::Completed)
            };
            return perform(app, &at(&key, "finish"), &Finish { message }, Until::AtRest(finished))
                .await;
        }

        Command::List(filter) => {
            let (none, header) = ("No requirements.", view::HEADER);
            return app.table("requirements", &filter, none, header, view::row).await;
        }
        Command::Show { key } => return app.out.show(&client.requirement(&key).await?, view::show),
        Command::Diff { key, stat } => {
            let changes: List<RepoDiff> = client.get(&at(&key, "diff")).await?;
            return app.out.show(&changes, |page, changes| {
                if changes.items.is_empty() {
                    page.line("It has no branch yet.");
                }
                for change in &changes.items {
                    views::change(page, change);
                    if !stat {
                        page.gap();
                        views::patches(page, change);
                    }
                }
            });
        }
    };
    app.out.show(&changed, view::brief)
}
