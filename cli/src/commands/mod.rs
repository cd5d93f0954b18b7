//! One module for each group of commands.

mod agent;
mod api;
mod approval;
mod artifact;
mod attachment;
mod bug;
mod daemon;
mod events;
mod job;
mod notify;
mod open;
mod policy;
mod pool;
mod release;
mod repo;
mod requirement;
mod roots;
mod run;
mod setup;
mod skill;
mod status;
mod upkeep;
mod usage;
mod web;

use std::path::PathBuf;

use clap::Subcommand;
use workspace_core::Result;

pub use self::attachment::Attach;
pub use self::requirement::BudgetArgs;
use crate::app::{App, Exit};
use crate::arguments::examples;
use crate::{chat, demo, mcp, ship};

// Only the command that was typed has its flags built, which saves a millisecond of each start.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Take a change from one sentence to a tested, confirmed, published commit
    ///
    /// In a checkout it needs no set-up: it finds the agent, the install step and the tests, and
    /// targets the branch that is checked out. You choose the designs and confirm the publish.
    /// Without a terminal it stops at the first question with exit 3. Ctrl-C detaches, and the work
    /// goes on.
    Ship(ship::Args),
    /// Try it on a sample repo, with a scripted agent and no account
    Demo(demo::Args),
    /// Show what waits for you and what runs
    Status(status::Args),
    /// Ask the coordinator, or work with the coder turn by turn
    Chat(chat::Args),
    /// Make the home, and find Codex and Claude Code
    #[command(after_help = examples!("init"))]
    Init,
    /// Requirements: one change across one or more repos
    #[command(subcommand, after_help = examples!("req submit \"Add refunds\" --repo api", "req show add-refunds"))]
    Req(requirement::Command),
    /// Questions that wait for a person
    #[command(subcommand, after_help = examples!("approval list", "approval respond 7"))]
    Approval(approval::Command),
    /// Designs, plans, reviews and reports
    #[command(subcommand, after_help = examples!("artifact list --req pay", "artifact show 12"))]
    Artifact(artifact::Command),
    /// Releases: requirements that are tested and published together
    #[command(subcommand, after_help = examples!("release create May --req pay --req refunds", "release status may"))]
    Release(release::Command),
    /// Failures that test runs found
    #[command(subcommand, after_help = examples!("bug list --release may"))]
    Bug(bug::Command),
    /// Work for agents
    #[command(subcommand, after_help = examples!("job list --req pay"))]
    Job(job::Command),
    /// Attempts at jobs, and their transcripts
    #[command(subcommand, after_help = examples!("run events 31 --follow"))]
    Run(run::Command),
    /// List what has happened, oldest first
    Events(events::Args),
    /// Show the tokens, cost and time that agents have used
    Usage(usage::Args),
    /// Start Codex or Claude Code in a requirement's worktrees
    Dev(open::DevArgs),
    /// Open a requirement's worktrees in an editor
    Ide(open::IdeArgs),
    /// Git repos, and how to install and test them
    #[command(subcommand, after_help = examples!("repo add api ../api --test \"cargo test\"", "repo list"))]
    Repo(repo::Command),
    /// Coding agents
    #[command(subcommand, after_help = examples!("agent add codex --provider codex", "agent health"))]
    Agent(agent::Command),
    /// Which agent serves each role, and how many jobs run at once
    #[command(subcommand, after_help = examples!("pool set review --agent claude"))]
    Pool(pool::Command),
    /// Review rules
    #[command(subcommand, after_help = examples!("policy update default-development --passes 2"))]
    Policy(policy::Command),
    /// The background process that does the work
    #[command(subcommand, after_help = examples!("daemon status", "daemon log -n 100"))]
    Daemon(daemon::Command),
    /// The API on the network, and the devices that are paired with it
    #[command(subcommand, after_help = examples!("web start", "web sessions list"))]
    Web(web::Command),
    /// Word of what needs you: on the desktop, or by webhook
    #[command(subcommand, after_help = examples!("notify set --webhook https://ntfy.sh/my-topic --format ntfy", "notify list"))]
    Notify(notify::Command),
    /// Tools with which your own agent can submit, follow and diagnose requirements
    #[command(subcommand, after_help = examples!("mcp health"))]
    Mcp(mcp::Command),
    /// Teach your own Codex or Claude Code to use workspace
    #[command(subcommand, after_help = examples!("skill install"))]
    Skill(skill::Command),
    /// Check the database, git, agents, sandbox, disk and port, as the daemon sees them
    #[command(after_help = examples!("doctor"))]
    Doctor,
    /// Save the database, attachments and branches in one file, while work goes on
    #[command(after_help = examples!("backup", "backup /mnt/usb/workspace.db"))]
    Backup {
        /// A new file, or a folder [default: the home's backups folder]
        path: Option<PathBuf>,
    },
    /// Go back to a backup; the present state is saved first
    #[command(after_help = examples!("restore /mnt/usb/workspace.db"))]
    Restore {
        /// A file that `backup` wrote
        path: PathBuf,
    },
    /// Remove expired logs and unused worktrees; unsaved work always stays
    #[command(after_help = examples!("gc --dry-run"))]
    Gc {
        /// Only say what would be removed
        #[arg(long)]
        dry_run: bool,
    },
    /// Send one request to the API, and print its reply; /api/openapi.json describes the routes
    Api(api::Args),
    /// Print a completion script for a shell
    #[command(after_help = examples!("completion zsh > ~/.zfunc/_workspace"))]
    Completion { shell: clap_complete::Shell },
    /// Write the man pages to a folder
    #[command(after_help = examples!("man ~/.local/share/man/man1"))]
    Man { folder: PathBuf },
    /// Print the version
    #[command(after_help = examples!("version --json"))]
    Version,
}

impl Command {
    pub async fn run(self, app: &App) -> Result<Exit> {
        if self.is_local() {
            app.client.check_local("This command", "Run it on the daemon's machine.")?;
        }
        match self {
            Self::Api(args) => api::run(app, args).await,
            Self::Chat(args) => chat::run(app, args).await,
            Self::Notify(command) => notify::run(app, command).await,
            Self::Mcp(command) => mcp::run(app, command).await,
            Self::Skill(command) => skill::run(app, command),
            Self::Ship(args) => ship::run(app, args).await,
            Self::Demo(args) => demo::run(args, app).await,
            Self::Req(command) => requirement::run(app, command).await,
            Self::Release(command) => release::run(app, command).await,
            Self::Approval(command) => approval::run(app, command).await,
            Self::Agent(command) => agent::run(app, command).await,
            Self::Doctor => upkeep::doctor(app).await,
            Self::Restore { path } => upkeep::restore(app, path).await,
            Self::Backup { path } => upkeep::backup(app, path).await,
            Self::Gc { dry_run } => upkeep::gc(app, dry_run).await,
            Self::Status(args) => status::run(app, args).await,
            Self::Init => setup::init(app).await,
            Self::Artifact(command) => artifact::run(app, command).await,
            Self::Bug(command) => bug::run(app, command).await,
            Self::Job(command) => job::run(app, command).await,
            Self::Run(command) => run::run(app, command).await,
            Self::Events(args) => events::run(app, args).await,
            Self::Usage(args) => usage::run(app, args).await,
            Self::Dev(args) => open::dev(app, args).await,
            Self::Ide(args) => open::ide(app, args).await,
            Self::Repo(command) => repo::run(app, command).await,
            Self::Pool(command) => pool::run(app, command).await,
            Self::Policy(command) => policy::run(app, command).await,
            Self::Daemon(command) => daemon::run(app, command).await,
            Self::Web(command) => web::run(app, command).await,
            Self::Completion { shell } => setup::completion(app, shell),
            Self::Man { folder } => setup::man(app, &folder),
            Self::Version => setup::version(app),
        }
    }

    /// It needs the daemon's own processes or files.
    fn is_local(&self) -> bool {
        match self {
            Self::Web(command) => !command.works_remotely(),
            Self::Demo(_) | Self::Init | Self::Dev(_) | Self::Ide(_) | Self::Daemon(_) => true,
            Self::Restore { .. } | Self::Backup { path: Some(_) } => true,
            _ => false,
        }
    }
}
