//! Looks at all that work depends on, with the variables and the rights that the daemon has.

use futures_util::future::join_all;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::git::Git;
use crate::model::*;
use crate::process::{Environment, sandbox};
use crate::store::Store;
use crate::work::repo::{self, Located};
use crate::{Code, Error, Machine, Result, provider, space};

const OLDEST_GIT: (u32, u32) = (2, 36);
const RESTART: &str = "run `workspace daemon restart` in a terminal where it works";

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Checkup {
    /// No check failed. There may be warnings.
    pub ok: bool,
    pub checks: Vec<Check>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Check {
    /// `daemon`, `database`, `git`, `identity`, `agent`, `sandbox`, `port` or `disk`.
    pub name: String,
    pub status: CheckStatus,
    pub message: String,
    /// What to do. Null when all is well.
    pub remedy: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CheckStatus {
    Ok,
    Warning,
    Failed,
}

impl Check {
    pub fn new(name: &str, found: Result<String>) -> Self {
        let (status, message, remedy) = match found {
            Ok(message) => (CheckStatus::Ok, message, None),
            Err(Error { message, next, .. }) => {
                let remedy = next.map_or("See `workspace daemon log`.".into(), String::from);
                (CheckStatus::Failed, message, Some(remedy))
            }
        };
        Self { name: name.into(), status, message, remedy }
    }

    pub fn warning(name: &str, problem: Error) -> Self {
        Self { status: CheckStatus::Warning, ..Self::new(name, Err(problem)) }
    }
}

impl From<Vec<Check>> for Checkup {
    fn from(checks: Vec<Check>) -> Self {
        Self { ok: checks.iter().all(|it| it.status != CheckStatus::Failed), checks }
    }
}

pub async fn examine(machine: &Machine, store: &Store) -> Vec<Check> {
    let settings = store.settings();
    // A repo's work runs with the toolchain that was recorded for it.
    let mut toolchains = Vec::new();
    for toolchain in settings.repos.iter().map(|it| it.toolchain.clone()) {
        if !toolchains.contains(&toolchain) {
            toolchains.push(toolchain);
        }
    }
    toolchains.extend(toolchains.is_empty().then(Toolchain::default));

    let mut checks = vec![Check::new("database", database(store).await)];
    for toolchain in &toolchains {
        checks.push(Check::new("git", git(machine, toolchain).await));
    }
    if checks[1..].iter().all(|it| it.status == CheckStatus::Ok) {
        checks.extend(identities(machine, &settings).await);
    }
    let pauses = store.read(|it| it.pauses()).await.unwrap_or_default();
    let enabled: Vec<_> = settings.agents.iter().filter(|it| it.enabled).collect();
    let pairs = enabled.iter().flat_map(|agent| toolchains.iter().map(move |it| (agent, it)));
    checks.extend(
        join_all(pairs.map(|(it, toolchain)| agent(machine, it, toolchain, &pauses))).await,
    );
    checks.extend(enabled.is_empty().then(no_agent));
    checks.push(confinement(&settings));
    checks.push(Check::new("disk", disk(machine)));
    checks.dedup_by(|one, two| one.message == two.message);
    checks
}

async fn database(store: &Store) -> Result<String> {
    let rows = store.read(|it| it.check_records()).await.map_err(|error| {
        error.next("Go back to a backup with `workspace restore PATH`. It keeps this file too.")
    })?;
    Ok(format!("It is sound, and its {rows} records can be read."))
}

async fn git(machine: &Machine, toolchain: &Toolchain) -> Result<String> {
    let remedy = format!("Install git {}.{} or later, and {RESTART}.", OLDEST_GIT.0, OLDEST_GIT.1);
    let git = Git::at_top(machine, toolchain, machine.home.root());
    let said = git.run(&["--version"]).await.map_err(|it| it.next(&remedy))?.text();
    let mut numbers = said.split([' ', '.']).filter_map(|it| it.parse().ok());
    match numbers.next().zip(numbers.next()) {
        Some(version) if version >= OLDEST_GIT => Ok(said),
        _ => Err(Error::new(Code::Git, format!("{said} is too old.")).next(remedy)),
    }
}

async fn identities(machine: &Machine, settings: &Settings) -> Vec<Check> {
    if settings.repos.is_empty() {
        let git = Git::at_top(machine, &Toolchain::default(), machine.home.root());
        return vec![match git.check_identity(None).await {
            Ok(()) => Check::new("identity", Ok("Git has a name and an email.".into())),
            // A checkout may have its own.
            Err(problem) => Check::warning("identity", problem),
        }];
    }
    let checks = settings.repos.iter().map(|it| async move {
        let Repo { url, kind, checkout, .. } = it.clone();
        let located = Located { url, kind, checkout, branch: None };
        let source = std::path::Path::new(&it.url);
        let found = if source.is_absolute() && !source.exists() {
            let next =
                format!("Put it back, or run `workspace repo update {} --url URL`.", it.name);
            Err(Error::new(Code::Remote, format!("{} is gone.", it.url)).next(next))
        } else {
            repo::check_identity(machine, &located, &it.toolchain).await
        };
        let mut check =
            Check::new("identity", found.map(|()| "Git has a name and an email.".into()));
        check.message = format!("Repo `{}`: {}", it.name, check.message);
        check
    });
    join_all(checks).await
}

async fn agent(machine: &Machine, agent: &Agent, toolchain: &Toolchain, pauses: &[Pause]) -> Check {
    let environment = Environment::clone(&machine.environment).with_toolchain(toolchain);
    let (name, health) = (&agent.name, provider::health(machine, agent, &environment).await);
    let pause = pauses.iter().find(|it| it.agent == *name && it.until > Timestamp::now());
    match (health.usable(), health.problem, pause) {
        (true, Some(problem), _) => Check::warning("agent", problem),
        (_, Some(mut problem), _) => {
            if problem.code == Code::NoAgent {
                let path = environment.get("PATH").unwrap_or_default().display();
                problem.message += &format!("\nIts PATH is {path}");
                let (how, own) = match toolchain.variables().is_empty() {
                    true => (RESTART, "the daemon's"),
                    false => (
                        "run `workspace repo update NAME --toolchain` in such a terminal",
                        "a repo's",
                    ),
                };
                let next = problem.next.as_deref().unwrap_or_default();
                let next =
                    format!("If it works in a terminal, {own} PATH lacks it: {how}.\n{next}");
                problem = problem.next(next);
            }
            Check::new("agent", Err(problem))
        }
        (_, None, Some(Pause { until, .. })) => {
            let message = format!("Agent `{name}` is at its usage limit until {until:.0}.");
            let next = format!("Wait, or run `workspace agent update {name} --fallback OTHER`.");
            Check::warning("agent", Error::new(Code::RateLimited, message).next(next))
        }
        (_, None, None) => {
            let version = health.version.map(|it| format!(" {it}")).unwrap_or_default();
            let ready = format!("Agent `{name}` ({}{version}) is ready.", agent.provider);
            Check::new("agent", Ok(ready))
        }
    }
}

fn no_agent() -> Check {
    let next = "Install Codex or Claude Code, sign in, and run `workspace init`.";
    Check::warning("agent", Error::new(Code::NoAgent, "No agent is enabled.").next(next))
}

fn confinement(settings: &Settings) -> Check {
    let problem = |message: String, next: String| {
        Check::warning("sandbox", Error::new(Code::Sandbox, message).next(next))
    };
    let reach = "can write wherever you can";
    if !sandbox::is_available() {
        let next = "Use Linux 5.19 or later with Landlock switched on, or macOS.";
        return problem(format!("Setup, checks and tests {reach}."), next.into());
    }
    match settings.repos.iter().find(|it| !it.sandbox) {
        Some(Repo { name, .. }) => problem(
            format!("The commands of repo `{name}` {reach}."),
            format!("workspace repo update {name} --sandbox"),
        ),
        None => Check::new("sandbox", Ok("Setup, checks and tests are confined.".into())),
    }
}

fn disk(machine: &Machine) -> Result<String> {
    space::check(machine)?;
    super::backup::scratch(machine).map_err(|it| it.next("Give the home's owner write access."))?;
    Ok(space::free(machine).map_or("Writable.".into(), |free| format!("{free} MiB are free.")))
}
