//! Stores repos, agents, pools and policies.

use std::sync::Arc;

use rusqlite::Connection;

use super::rows::{all, select};
use super::save::{Writes, event};
use super::transition::commit_once;
use super::{Change, Store};
use crate::Result;
use crate::faults::Faults;
use crate::model::*;
use crate::rules::Origin;
use crate::rules::settings::{SettingsChange, configure, defaults};

impl Store {
    pub async fn configure(&self, change: SettingsChange, origin: Origin) -> Result<()> {
        self.write(move |connection, shared| {
            let before = shared.settings();
            let mut after = None;
            commit_once(connection, shared, origin.idempotency, |writes| {
                let (noun, name, verb) = change.subject();
                let user = user(writes.connection, &change)?;
                save(writes, &before, after.insert(configure(&before, change, user.as_ref())?))?;
                let message = format!("The {noun} {name} was {verb}");
                writes.event(&event(noun, &name, verb, message, origin.by))
            })?;
            if let Some(after) = after {
                *shared.settings.write().expect("no holder panics") = Arc::new(after);
                shared.announce([Change::Settings]);
            }
            Ok(())
        })
        .await
    }

    /// Whether a change would be allowed now, for work that has to come before it.
    pub async fn check_configure(&self, change: SettingsChange) -> Result<()> {
        let settings = self.settings();
        self.read(move |reader| {
            let user = user(reader.0, &change)?;
            configure(&settings, change, user.as_ref()).map(drop)
        })
        .await
    }
}

pub(super) fn load(connection: &Connection) -> Result<Settings> {
    Ok(Settings {
        repos: all(connection, "repos")?,
        agents: all(connection, "agents")?,
        pools: all(connection, "pools")?,
        policies: all(connection, "policies")?,
        roots: all(connection, "roots")?,
    })
}

/// Gives a new home its pools and policies.
pub(super) fn seed(connection: &mut Connection) -> Result<()> {
    let transaction = connection.transaction()?;
    if !transaction.prepare("SELECT 1 FROM pools")?.exists([])? {
        let writes = Writes { connection: &transaction, faults: &Faults::default() };
        save(&writes, &Settings::default(), &defaults())?;
    }
    Ok(transaction.commit()?)
}

fn save(writes: &Writes, before: &Settings, after: &Settings) -> Result<()> {
    writes.named("roots", &before.roots, &after.roots, String::as_str)?;
    writes.named("repos", &before.repos, &after.repos, |it| it.name.as_str())?;
    writes.named("agents", &before.agents, &after.agents, |it| it.name.as_str())?;
    writes.named("pools", &before.pools, &after.pools, |it| it.role.into())?;
    writes.named("policies", &before.policies, &after.policies, |it| it.name.as_str())
}

/// An open requirement or release that uses what is about to change.
fn user(connection: &Connection, change: &SettingsChange) -> Result<Option<Owner>> {
    let assigned = |suffix: &str| {
        format!(
            "EXISTS (SELECT 1 FROM json_each(body, '$.assigned') AS a WHERE a.key LIKE '%{suffix}' AND a.value = ?1)"
        )
    };
    let (name, uses) = match change {
        // An open release's members are open too, so they stand for it.
        SettingsChange::UpdateRepo(Repo { name, .. }) | SettingsChange::RemoveRepo(name) => (
            name.as_str(),
            "id IN (SELECT requirement FROM requirement_repos WHERE repo = ?1)".into(),
        ),
        SettingsChange::RemovePolicy(name) => (name.as_str(), assigned("policy")),
        SettingsChange::RemoveAgent(name) => {
            let clause =
                "status NOT IN ('published', 'cancelled') AND body ->> 'agent' = ? LIMIT 1";
            if let Some(release) = select::<Release>(connection, clause, [name.as_str()])?.first() {
                return Ok(Some(release.owner()));
            }
            (name.as_str(), assigned("agent"))
        }
        _ => return Ok(None),
    };
    let open = "(status NOT IN ('completed', 'cancelled') OR health = 'running')";
    let users = select::<Requirement>(connection, &format!("{open} AND {uses} LIMIT 1"), [name])?;
    Ok(users.first().map(Requirement::owner))
}
