//! The tools, and the request that each one makes. None answers an approval.

use std::time::Duration;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use workspace_core::model::*;
use workspace_core::rules::Submit;
use workspace_core::{Code, Error, Result};
use workspace_web::dto::{Capable, RequirementDetail};

use crate::app::App;
use crate::client::{Client, Transport};
use crate::wait::Watch;

/// Below the minute after which Codex gives up on a tool.
const FOLLOW_SECONDS: u64 = 50;

pub enum Toolbox {
    /// The user's own agent: it reads everything, and can submit.
    User(Box<Client>),
    /// It starts no daemon: one that is gone has taken the capability with it.
    Coordinator { daemon: Transport, capability: String },
}

pub struct Tool {
    pub name: &'static str,
    pub about: &'static str,
    pub input: Map<String, Value>,
    pub read_only: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SubmitArgs {
    /// One line.
    title: String,
    /// The names of the repos to change, as `overview` lists them.
    #[schemars(with = "Vec<String>")]
    repos: Vec<RepoName>,
    /// What the user wants and why. The agents that build it know nothing else.
    description: Option<String>,
    acceptance_criteria: Option<Vec<String>>,
    /// For a small change: no design review and no plan.
    quick: Option<bool>,
    /// Start its analysis at once. By default true.
    start: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FollowArgs {
    /// Its key.
    #[schemars(with = "String")]
    requirement: Key,
    /// The longest to wait, up to 50.
    seconds: Option<u64>,
}

fn tool<T: JsonSchema>(name: &'static str, about: &'static str) -> Tool {
    let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
    let mut input =
        std::mem::take(settings.into_generator().root_schema_for::<T>().ensure_object());
    input.retain(|field, _| !["$schema", "title"].contains(&field.as_str()));
    input.entry("properties").or_insert(json!({}));
    Tool { name, about, input, read_only: true }
}

impl Toolbox {
    pub fn of_user(app: &App) -> Self {
        let client = Client::new(app.home.clone());
        Self::User(Box::new(app.client.server().cloned().into_iter().fold(client, Client::at)))
    }

    pub fn of_coordinator(app: &App) -> Result<Self> {
        let capability = std::env::var(CAPABILITY_VARIABLE).map_err(|_| {
            Error::new(Code::Unauthorized, "Only the daemon starts the coordinator's server.")
                .next("workspace mcp serve")
        })?;
        Ok(Self::Coordinator { daemon: Transport::new(&app.home)?, capability })
    }

    pub fn tools(&self) -> Vec<Tool> {
        let mut tools = vec![
            tool::<OverviewArgs>("overview", "Start here: what you may read, and how it stands."),
            tool::<ListArgs>("list", "List things of one kind, newest first."),
            tool::<TargetArgs>(
                "show",
                "Show one thing in full, such as a requirement with its block, or an artifact with its text.",
            ),
            tool::<EventsArgs>("events", "What happened, newest first. For a run, its transcript."),
            tool::<TargetArgs>(
                "diagnose",
                "Why a requirement, release, job or run failed: its state, with the error, the last events and the logs of the run that matters.",
            ),
            tool::<TargetArgs>("diff", "The commits and patches of a requirement or a release."),
        ];
        let acting = |tool| Tool { read_only: false, ..tool };
        match self {
            Self::User(_) => tools.extend([
                acting(tool::<SubmitArgs>("submit", "Submit a requirement, to be designed, built, reviewed, tested and published. It runs agents, which costs money, and stops for the user at each gate.")),
                tool::<FollowArgs>("follow", "Wait until a requirement needs the user, is blocked or is over. If `state` is `working`, call it again."),
            ]),
            Self::Coordinator { .. } => tools.push(acting(tool::<Proposal>("propose", "Show the user a card with an action. It happens only if they confirm it."))),
        }
        tools
    }

    pub async fn call(&self, name: &str, arguments: Value) -> Result<Value> {
        let lookup = |arguments| parse::<Lookup>(json!({"tool": name, "arguments": arguments}));
        match (self, name) {
            (Self::User(client), "submit") => submit(client, parse(arguments)?).await,
            (Self::User(client), "follow") => follow(client, parse(arguments)?).await,
            (Self::User(client), _) => client.post("lookup", &lookup(arguments)?).await,
            (Self::Coordinator { daemon, capability }, _) => {
                let (path, request) = match name {
                    "propose" => ("coordinator/propose", arguments),
                    _ => ("coordinator/lookup", json!(lookup(arguments)?)),
                };
                daemon.post(path, &Capable { capability: capability.clone(), request }).await
            }
        }
    }
}

fn parse<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_json::from_value(arguments)
        .map_err(|cause| Error::invalid(cause.to_string()).next("See the tool's input schema."))
}

async fn submit(client: &Client, it: SubmitArgs) -> Result<Value> {
    let submit = Submit {
        title: it.title,
        repos: it.repos,
        description: it.description,
        acceptance_criteria: it.acceptance_criteria,
        quick: it.quick.unwrap_or_default(),
        accept: (it.start != Some(false)).then(Assigned::default),
        ship: true,
        ..Submit::default()
    };
    standing(client, client.post("requirements", &submit).await?).await
}

async fn follow(
    client: &Client,
    FollowArgs { requirement: key, seconds }: FollowArgs,
) -> Result<Value> {
    let mut watch = Watch::new(client, client.cursor().await?);
    let settled = async {
        while let it = client.requirement(&key).await?
            && is_working(&it)
        {
            let release = it.release.clone().map(Owner::Release);
            let owners: Vec<_> =
                release.into_iter().chain([Owner::Requirement(key.clone())]).collect();
            watch.changed(&owners).await?;
        }
        Ok::<_, Error>(())
    };
    let patience = Duration::from_secs(seconds.unwrap_or(FOLLOW_SECONDS).min(FOLLOW_SECONDS));
    tokio::time::timeout(patience, settled).await.unwrap_or(Ok(()))?;
    standing(client, client.requirement(&key).await?).await
}

fn is_working(it: &RequirementDetail) -> bool {
    matches!(it.health, Health::Queued | Health::Running)
}

/// How a requirement stands, and what to tell the user.
async fn standing(client: &Client, it: RequirementDetail) -> Result<Value> {
    let mut block = it.block.clone();
    if let Some(key) = it.release.as_ref().filter(|_| block.is_none()) {
        block = client.release(key).await?.block.clone();
    }
    let (state, tell) = match (it.approval, &block) {
        (Some(id), None) => {
            let asked = client.approval(id).await?;
            let command = Ref::new(RefKind::Approval, id).command();
            let tell = format!(
                "{}. Only the user can answer: in the console, or in their own terminal with `{command}`.",
                asked.title
            );
            ("needs_user", Some(tell))
        }
        (_, Some(_)) => ("blocked", None),
        _ if is_working(&it) => ("working", None),
        _ if matches!(it.status, RequirementStatus::Completed | RequirementStatus::Cancelled) => {
            ("over", None)
        }
        _ => ("idle", Some(format!("It waits for the user: `workspace req show {}`.", it.key))),
    };
    Ok(json!({"state": state, "tell_the_user": tell, "block": block, "requirement": it.summary}))
}
