//! `workspace ship`: from one sentence to a published commit.

mod follow;
mod submit;
mod ways_on;

use std::path::PathBuf;

use clap::ArgGroup;
use tokio::signal::unix::SignalKind;
use workspace_core::model::{AgentName, Key, RepoName};
use workspace_core::{Code, Result};

use crate::app::{App, Exit, signalled};
use crate::arguments::examples;
pub(crate) use submit::no_agent;

#[derive(clap::Args, Default)]
#[command(group(ArgGroup::new("what").required(true)), after_help = examples!(
    "ship \"Add a --dry-run flag to the import command\"",
    "ship --file feature.md --test \"make test\" --copy .env",
    "ship \"Rename the customer field\" --repo api --repo web",
    "ship --resume add-a-dry-run-flag"
))]
pub struct Args {
    /// What to build
    #[arg(group = "what")]
    pub text: Option<String>,
    /// Read what to build from a file; `-` is standard input
    #[arg(long, value_name = "F", group = "what")]
    pub file: Option<PathBuf>,
    /// Attach to a requirement, at whatever stage it is
    #[arg(long, value_name = "KEY", group = "what")]
    #[arg(conflicts_with_all = ["repos", "key", "agent", "quick", "attach", "budget_tokens", "budget_usd", "setup", "check", "test", "copy"])]
    pub resume: Option<Key>,
    /// A registered repo, in place of this checkout; repeat it for more
    #[arg(long = "repo", value_name = "R")]
    pub repos: Vec<RepoName>,
    /// The requirement's key [default: made from the text]
    #[arg(long, value_name = "K")]
    pub key: Option<Key>,
    /// The agent for every role that it has
    #[arg(long, value_name = "A")]
    pub agent: Option<AgentName>,
    /// For a small change: three agent runs, with the same gates
    #[arg(long)]
    pub quick: bool,
    #[command(flatten)]
    pub budget: crate::commands::BudgetArgs,
    #[command(flatten)]
    pub attach: crate::commands::Attach,
    /// Installs the dependencies in a new worktree [default: inferred]
    #[arg(long, value_name = "CMD")]
    pub setup: Option<String>,
    /// Runs after each step, before its review [default: the test command]
    #[arg(long, value_name = "CMD")]
    pub check: Option<String>,
    /// Runs the tests [default: inferred]
    #[arg(long, value_name = "CMD")]
    pub test: Option<String>,
    /// Untracked files to copy into every worktree, such as .env
    #[arg(long, value_name = "GLOB")]
    pub copy: Vec<String>,
}

pub async fn run(app: &App, args: Args) -> Result<Exit> {
    let (cursor, key) = match args.resume.clone() {
        Some(key) => (app.client.cursor().await?, key),
        None => {
            let (title, description) = submit::describe(&args)?;
            (app.client.cursor().await?, submit::submit(app, &args, title, description).await?)
        }
    };
    let interrupt = signalled(&[SignalKind::interrupt()])?;
    tokio::select! {
        exit = follow::follow(app, &key, cursor) => exit.map_err(|error| match error.code {
            Code::Unavailable => error.next(follow::resume(&key)),
            _ => error,
        }),
        () = interrupt => detach(app, &key).await,
    }
}

async fn detach(app: &App, key: &Key) -> Result<Exit> {
    // A person is let go at once, even when the daemon is not there to be asked.
    let requirement =
        if app.out.is_json() { Some(app.client.requirement(key).await?) } else { None };
    app.out.hand_over(&requirement, |page| {
        page.line("\nDetached. The work goes on.");
        page.next([follow::resume(key)]);
    })
}
