use std::path::{Path, PathBuf};

use clap::Subcommand;
use futures_util::future::try_join_all;
use workspace_core::Result;
use workspace_core::model::*;
use workspace_core::rules::settings::AgentFields;
use workspace_web::dto::*;

use crate::app::{App, Exit, absolute};
use crate::arguments::{Paging, examples, given, text_or_file, word};
use crate::terminal::Page;
use crate::terminal::text::{self, maybe, words};
use crate::views::yes_no;

#[derive(Subcommand)]
pub enum Command {
    /// Add an agent
    #[command(after_help = examples!(
        "agent add reviewer --provider claude --role review --model opus",
        "agent add mine --provider command --command \"./agent.py --fast\""
    ))]
    Add {
        name: AgentName,
        /// A `command` agent is your own program, and is not sandboxed
        #[arg(long, value_parser = word::<Provider>())]
        provider: Provider,
        #[command(flatten)]
        flags: Flags,
    },
    /// List the agents
    #[command(after_help = examples!("agent list"))]
    List(Paging),
    /// Show an agent
    #[command(after_help = examples!("agent show codex"))]
    Show { name: AgentName },
    /// Change an agent; "" clears a setting
    #[command(after_help = examples!("agent update codex --network", "agent update codex --model \"\""))]
    Update {
        name: AgentName,
        #[command(flatten)]
        flags: Flags,
    },
    /// Let an agent take jobs
    #[command(after_help = examples!("agent enable codex"))]
    Enable { name: AgentName },
    /// Keep an agent from taking new jobs
    #[command(after_help = examples!("agent disable codex"))]
    Disable { name: AgentName },
    /// Check that an agent, or each one, can take jobs; exit 1 if not
    #[command(after_help = examples!("agent health codex"))]
    Health { name: Option<AgentName> },
    /// Remove an agent that nothing uses
    #[command(after_help = examples!("agent remove codex"))]
    Remove { name: AgentName },
}

#[derive(clap::Args)]
pub struct Flags {
    /// A role that it serves; repeat it for more [at first: every role]
    #[arg(long = "role", value_name = "R", value_parser = word::<Role>())]
    roles: Vec<Role>,
    /// The program and its first arguments [at first: the provider's CLI]
    #[arg(long, value_name = "CMD")]
    command: Option<String>,
    /// The model [at first: the CLI's own setting]
    #[arg(long, value_name = "M")]
    model: Option<String>,
    /// How far its coding jobs may reach; every other role only reads
    #[arg(long, value_name = "S", value_parser = word::<Sandbox>())]
    sandbox: Option<Sandbox>,
    /// Let its coding jobs use the network
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    network: Option<bool>,
    /// When it asks for a permission
    #[arg(long, value_name = "P", value_parser = word::<ApprovalPolicy>())]
    approval_policy: Option<ApprovalPolicy>,
    /// The test command for repos that have none
    #[arg(long, value_name = "CMD")]
    test: Option<String>,
    /// Standing instructions
    #[arg(long, value_name = "T", conflicts_with = "system_prompt_file")]
    system_prompt: Option<String>,
    /// The same from a file; `-` is standard input
    #[arg(long, value_name = "F")]
    system_prompt_file: Option<PathBuf>,
    /// The agent that takes its jobs while it waits for a usage limit to reset
    #[arg(long, value_name = "A")]
    fallback: Option<String>,
}

impl Flags {
    fn fields(self) -> Result<AgentFields> {
        Ok(AgentFields {
            roles: given(self.roles),
            command: self.command.map(anchored).transpose()?,
            model: self.model,
            sandbox: self.sandbox,
            network: self.network,
            approval_policy: self.approval_policy,
            test: self.test,
            system_prompt: text_or_file(self.system_prompt, self.system_prompt_file)?,
            fallback: self.fallback,
            enabled: None,
        })
    }
}

/// An agent runs in its job's folder, where a program's relative path would mean another file.
fn anchored(command: String) -> Result<String> {
    let mut words = shell_words::split(&command).unwrap_or_default();
    let Some(program) = words.first_mut().filter(|it| it.contains('/') && !it.starts_with('/'))
    else {
        return Ok(command);
    };
    *program = absolute(Path::new(program))?;
    Ok(shell_words::join(words))
}

pub async fn run(app: &App, command: Command) -> Result<Exit> {
    let client = &app.client;
    let update =
        async |name: AgentName, fields| client.patch(&format!("agents/{name}"), &fields).await;
    let enabled = |enabled| AgentFields { enabled: Some(enabled), ..AgentFields::default() };
    let agent = match command {
        Command::Add { name, provider, flags } => {
            client.post("agents", &NewAgent { name, provider, settings: flags.fields()? }).await?
        }
        Command::Show { name } => client.get(&format!("agents/{name}")).await?,
        Command::Update { name, flags } => update(name, flags.fields()?).await?,
        Command::Enable { name } => update(name, enabled(true)).await?,
        Command::Disable { name } => update(name, enabled(false)).await?,
        Command::List(paging) => return app.table("agents", &paging, NONE, HEADER, row).await,
        Command::Health { name } => return health(app, name).await,
        Command::Remove { name } => return app.remove("agents", "agent", name).await,
    };
    app.out.show(&agent, show)
}

async fn health(app: &App, name: Option<AgentName>) -> Result<Exit> {
    let probe = Probe { toolchain: app.client.toolchain().unwrap_or_default() };
    let check = async |name: AgentName| {
        app.client.post::<AgentHealthView>(&format!("agents/{name}/health"), &probe).await
    };
    let usable = if let Some(name) = name {
        let health = check(name).await?;
        app.out.show(&health, show_health)?;
        health.usable
    } else {
        let agents = app.client.all::<AgentView>("agents").await?;
        let all: List<_> =
            try_join_all(agents.into_iter().map(|it| check(it.name))).await?.into_iter().collect();
        app.out.show(&all, |page, all| match all.items.as_slice() {
            [] => page.line(NONE),
            all => all.iter().for_each(|it| show_health(page, it)),
        })?;
        all.items.iter().all(|it| it.usable)
    };
    Ok(Exit::of(usable))
}

const NONE: &str = "No agents. `workspace init` finds Codex and Claude Code.";
const HEADER: [&str; 4] = ["name", "provider", "enabled", "roles"];

fn row(it: &AgentView) -> [String; 4] {
    [it.name.to_string(), provider(it.provider), yes_no(it.enabled), text::list(&it.roles)]
}

fn provider(provider: Provider) -> String {
    if matches!(provider, Provider::Acp | Provider::Command) {
        format!("{provider} (not sandboxed)")
    } else {
        provider.to_string()
    }
}

fn show(page: &mut Page, it: &AgentView) {
    page.heading(format_args!("Agent {}{}", it.name, if it.enabled { "" } else { " (disabled)" }));
    page.field("Provider", provider(it.provider));
    page.field("Roles", text::list(&it.roles));
    page.field("Command", maybe(it.command.as_ref()));
    page.field("Model", maybe(it.model.as_ref()));
    if it.provider != Provider::Command {
        page.field("Sandbox", words(it.sandbox));
        page.field("Network", yes_no(it.network));
        page.field("Asks", words(it.approval_policy));
    }
    page.field("Fallback", maybe(it.fallback.as_ref()));
    page.field("Limited till", maybe(it.paused_until.map(text::time)));
    page.field("Test", maybe(it.test.as_ref()));
    page.field("Prompt", maybe(it.system_prompt.as_ref()));
}

fn show_health(page: &mut Page, it: &AgentHealthView) {
    page.heading(format_args!(
        "Agent {} {} take jobs",
        it.name,
        if it.usable { "can" } else { "cannot" }
    ));
    page.field("Installed", it.version.clone().unwrap_or_else(|| yes_no(it.installed)));
    page.field("Signed in", maybe(it.signed_in.map(yes_no)));
    page.field("Sandboxed", yes_no(it.sandboxed));
    page.field("Problem", maybe(it.problem.as_ref()));
    page.next(it.problem.iter().flat_map(|it| &it.next));
}
