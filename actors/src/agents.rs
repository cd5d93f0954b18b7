//! Finding the agents that are installed, and asking how they are.

use std::sync::Arc;

use futures_util::future::join_all;
use workspace_core::model::*;
use workspace_core::process::Environment;
use workspace_core::provider::{self, AgentHealth};
use workspace_core::rules::Origin;
use workspace_core::rules::settings::{AgentFields, SettingsChange};
use workspace_core::{Code, Error, Result};

use crate::tree::Tree;

pub struct AgentsHandle(pub(crate) Arc<Tree>);

impl AgentsHandle {
    /// Registers Codex and Claude Code, in that order, where they are on the toolchain's PATH,
    /// signed in and not yet known. Gives the problem with each one that is installed but unfit.
    pub async fn detect(&self, toolchain: &Toolchain, origin: Origin) -> Result<Vec<Error>> {
        let (known, environment) = (self.0.store.settings(), self.environment(toolchain));
        let mut found = Vec::new();
        for provider in [Provider::Codex, Provider::Claude] {
            if known.agents.iter().all(|it| it.provider != provider)
                && let Some(path) = provider::locate(provider, &environment)
            {
                let command = Some(shell_words::quote(&path.to_string_lossy()).into());
                found
                    .push(Agent { command, ..Agent::new(provider.to_string().parse()?, provider) });
            }
        }
        let checks =
            found.iter().map(|agent| provider::health(&self.0.machine, agent, &environment));
        let mut problems = Vec::new();
        for (health, agent) in join_all(checks).await.into_iter().zip(found) {
            if !health.usable() {
                problems.extend(health.problem);
                continue;
            }
            let fields = AgentFields { command: agent.command, ..Default::default() };
            let add = SettingsChange::AddAgent(agent.name, agent.provider, fields);
            match self
                .0
                .store
                .configure(add, Origin { by: origin.by.clone(), ..Origin::default() })
                .await
            {
                // Another caller was first.
                Err(error) if error.code == Code::Duplicate => {}
                result => result?,
            }
        }
        Ok(problems)
    }

    /// Gives a home that has no agent its default ones, as `repo`'s toolchain finds them.
    pub(crate) async fn detect_if_none(&self, repo: Option<&RepoName>) -> Result<()> {
        let settings = self.0.store.settings();
        if !settings.agents.is_empty() {
            return Ok(());
        }
        let toolchain =
            repo.and_then(|name| settings.repo(name).ok()).map(|it| it.toolchain.clone());
        let problems = self.detect(&toolchain.unwrap_or_default(), Origin::default()).await?;
        let none_fit = self.0.store.settings().agents.is_empty();
        problems.into_iter().find(|_| none_fit).map_or(Ok(()), Err)
    }

    pub async fn health(&self, name: &AgentName, toolchain: &Toolchain) -> Result<AgentHealth> {
        let settings = self.0.store.settings();
        Ok(provider::health(&self.0.machine, settings.agent(name)?, &self.environment(toolchain))
            .await)
    }

    fn environment(&self, toolchain: &Toolchain) -> Environment {
        Environment::clone(&self.0.machine.environment).with_toolchain(toolchain)
    }
}
