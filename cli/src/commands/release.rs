use clap::Subcommand;
use serde::Serialize;
use serde_json::json;
use workspace_core::Result;
use workspace_core::model::*;
use workspace_core::rules::{CreateRelease, Publish, RunTests};
use workspace_core::work::Verification;
use workspace_web::dto::*;

use crate::app::{App, Exit};
use crate::arguments::{StandingFilter, UnblockArgs, examples, word};
use crate::terminal::{Progress, note};
use crate::views::{evidence, release as view};
use crate::wait::{Until, perform};

#[derive(Subcommand)]
pub enum Command {
    /// Make a release of finished requirements, in the order they are merged
    #[command(after_help = examples!("release create \"May release\" --req pay --req refunds --key may"))]
    Create {
        title: String,
        /// A member; repeat it for more
        #[arg(long = "req", value_name = "KEY", required = true, num_args = 1..)]
        requirements: Vec<Key>,
        /// Its key, which also names its branch [default: made from the title]
        #[arg(long, value_name = "K")]
        key: Option<Key>,
        /// The test command for every repo, ahead of the repos' own
        #[arg(long, value_name = "CMD")]
        test: Option<String>,
        /// The testing agent
        #[arg(long, value_name = "A")]
        agent: Option<AgentName>,
        /// Let each step wait for its command
        #[arg(long)]
        no_autopilot: bool,
    },
    /// List releases, newest first
    #[command(after_help = examples!("release list", "release list --status stale"))]
    List(Filter),
    /// Show a release as it was last seen
    #[command(after_help = examples!("release show may"))]
    Show { key: Key },
    /// Fetch, see whether it has gone stale, and show it
    #[command(after_help = examples!("release status may"))]
    Status { key: Key },
    /// Add a finished requirement
    #[command(after_help = examples!("release add-req may invoices"))]
    AddReq { key: Key, req: Key },
    /// Take a requirement out
    #[command(after_help = examples!("release remove-req may invoices"))]
    RemoveReq { key: Key, req: Key },
    /// Take out the requirements that break it, and take the rest to the publish gate
    #[command(after_help = examples!("release drop-culprits may"))]
    DropCulprits { key: Key },
    /// Show which requirements will conflict with each other or with the target, without a fetch
    #[command(after_help = examples!("release forecast may", "release forecast --req pay --req refunds"))]
    Forecast {
        /// The release [default: every requirement that is being developed or is finished]
        key: Option<Key>,
        /// Compare these in place of a release; repeat it for more
        #[arg(long = "req", value_name = "KEY", num_args = 1.., conflicts_with = "key")]
        requirements: Vec<Key>,
    },
    /// Take in the releases that wait behind this one
    #[command(after_help = examples!("release fold may"))]
    Fold { key: Key },
    /// Rebuild the release branches from the targets' fresh tips
    #[command(after_help = examples!("release integrate may", "release integrate may --continue"))]
    Integrate {
        key: Key,
        /// List and discard whatever a person changed in its worktrees
        #[arg(long, conflicts_with = "resolved")]
        force: bool,
        /// Take the conflict resolution that you made in its worktree
        #[arg(long = "continue")]
        resolved: bool,
    },
    /// Start a test run
    #[command(after_help = examples!("release test may", "release test may --command \"make e2e\" --repo web"))]
    Test {
        key: Key,
        /// The test command, ahead of the release's and the repos' own
        #[arg(long, value_name = "CMD")]
        command: Option<String>,
        /// The repo that --command is for [default: every repo]
        #[arg(long, value_name = "R", requires = "command")]
        repo: Option<RepoName>,
        /// The testing agent
        #[arg(long, value_name = "A")]
        agent: Option<AgentName>,
    },
    /// Ask for the publish confirmation (exit 3), retry a confirmed publish, or publish a manual release
    #[command(after_help = examples!("release publish may --dry-run", "release publish may --tested -m \"May release\""))]
    Publish {
        key: Key,
        /// A manual release's confirmation: you have tested what is integrated
        #[arg(long)]
        tested: bool,
        /// The message of the commit on each target
        #[arg(short, long, value_name = "T")]
        message: Option<String>,
        /// Make every check, and push nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Print a published release's delivery report as Markdown
    #[command(after_help = examples!("release report may > may.md"))]
    Report { key: Key },
    /// Check against the remotes that what was published is what was tested; exit 1 if not
    #[command(after_help = examples!("release verify may"))]
    Verify { key: Key },
    /// Try again, allow more rounds, or waive what blocks it
    #[command(after_help = examples!("release unblock may", "release unblock may --waive \"red on main too\""))]
    Unblock(UnblockArgs),
    /// After a partial publish: integrate and test the remaining repos, and ask again
    #[command(after_help = examples!("release reconcile may"))]
    Reconcile { key: Key },
    /// Give it up; its requirements stay finished
    #[command(after_help = examples!("release cancel may --reason postponed"))]
    Cancel {
        key: Key,
        /// Why, for the record
        #[arg(long, value_name = "T")]
        reason: String,
    },
}

#[derive(clap::Args, Serialize)]
pub struct Filter {
    #[arg(long, value_parser = word::<ReleaseStatus>())]
    status: Option<ReleaseStatus>,
    #[arg(long, value_name = "STAGE", value_parser = word::<ReleaseStage>())]
    workflow_status: Option<ReleaseStage>,
    #[command(flatten)]
    #[serde(flatten)]
    standing: StandingFilter,
}

pub async fn run(app: &App, command: Command) -> Result<Exit> {
    let client = &app.client;
    let at = |key: &Key, verb: &str| format!("releases/{key}/{verb}");
    let published = Until::AtRest(|it: &ReleaseDetail| it.status == ReleaseStatus::Published);
    let changed: ReleaseDetail = match command {
        Command::Create { title, requirements, key, test, agent, no_autopilot } => {
            let autopilot = no_autopilot.then_some(false);
            let new = CreateRelease { title, requirements, key, test, agent, autopilot };
            client.post("releases", &new).await?
        }
        Command::AddReq { key, req } => {
            client.post(&at(&key, "requirements"), &Member { requirement: req }).await?
        }
        Command::RemoveReq { key, req } => {
            client.delete(&at(&key, &format!("requirements/{req}"))).await?
        }
        Command::DropCulprits { key } => client.act(&at(&key, "drop-culprits")).await?,
        Command::Fold { key } => client.act(&at(&key, "fold")).await?,
        Command::Test { key, command, repo, agent } => {
            client.post(&at(&key, "test"), &RunTests { command, repo, agent }).await?
        }
        Command::Unblock(it) => client.post(&at(&it.key, "unblock"), &it.body()).await?,
        Command::Cancel { key, reason } => {
            client.post(&at(&key, "cancel"), &Reason { reason }).await?
        }

        Command::Integrate { key, force, resolved } => {
            if force {
                announce_losses(&client.get(&at(&key, "losses")).await?);
            }
            let how = force.then_some(Rebuild::Force).or(resolved.then_some(Rebuild::Continue));
            let (path, body) = (at(&key, "integrate"), Integrate { how });
            return perform::<ReleaseDetail>(app, &path, &body, Until::OperationEnds).await;
        }
        Command::Publish { key, tested, message, dry_run } => {
            let until = if dry_run { Until::OperationEnds } else { published };
            let exit =
                perform(app, &at(&key, "publish"), &Publish { tested, message, dry_run }, until)
                    .await?;
            if dry_run {
                note(|page| page.good("Every check passed. Nothing was pushed."));
            }
            return Ok(exit);
        }
        Command::Reconcile { key } => {
            // An AI-native release goes on to its tests and its question.
            let until = match client.release(&key).await?.mode {
                Mode::Manual => Until::OperationEnds,
                Mode::AiNative => published,
            };
            return perform(app, &at(&key, "reconcile"), &json!({}), until).await;
        }

        Command::Forecast { key, requirements } => {
            let keys = requirements.iter().map(Key::as_str).collect::<Vec<_>>().join(",");
            let among = [("requirements", (!keys.is_empty()).then_some(keys))];
            let path = key.map_or("forecast".into(), |key| at(&key, "forecast"));
            return app.out.show(&client.query(&path, &among).await?, evidence::forecast);
        }
        Command::Report { key } => {
            let report: DeliveryReport = client.get(&at(&key, "report")).await?;
            return app.out.say(&report, report.markdown.trim_end());
        }
        Command::Verify { key } => {
            let it: Verification =
                Progress::during("Fetching", client.act(&at(&key, "verify"))).await?;
            app.out.show(&it, evidence::verification)?;
            return Ok(Exit::of(it.ok));
        }
        Command::List(filter) => {
            let header = ["key", "state", "requirements", "title"];
            return app.table("releases", &filter, "No releases.", header, view::row).await;
        }
        Command::Show { key } => {
            return app.out.show(&client.release(&key).await?, view::show);
        }
        Command::Status { key } => {
            let fresh = Progress::during("Fetching", client.act(&at(&key, "refresh"))).await?;
            return app.out.show(&fresh, view::show);
        }
    };
    app.out.show(&changed, view::brief)
}

fn announce_losses(losses: &List<String>) {
    note(|page| {
        page.warn(if losses.items.is_empty() {
            "--force has nothing to discard."
        } else {
            "--force discards:"
        });
        losses.items.iter().for_each(|loss| page.quote(loss));
    });
}
