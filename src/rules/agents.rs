//! Which agent and which policy a piece of work gets.

use jiff::Timestamp;

use super::Ledger;
use crate::model::*;
use crate::{Code, Error, Result};

/// The assigned agent, else the pool's, else the oldest enabled one that has the role.
/// Among those, a reviewer is by choice not the `author` of what it reviews.
pub(super) fn choose<'a>(
    settings: &'a Settings,
    role: Role,
    assigned: Option<&AgentName>,
    author: Option<&AgentName>,
) -> Result<&'a Agent> {
    if let Some(name) = assigned.or(settings.pool(role)?.agent.as_ref()) {
        return able(settings, name, role);
    }
    let able = || settings.agents.iter().filter(|it| it.enabled && it.roles.contains(&role));
    let oldest = able().next().ok_or_else(|| {
        Error::new(Code::NoAgent, format!("No enabled agent has the {role} role.")).next(
            "Install Codex or Claude Code, sign in and run `workspace init`, or add your own with \
             `workspace agent add`. `workspace demo` needs no agent.",
        )
    })?;
    if role != Role::Review || Some(&oldest.name) != author || oldest.provider == Provider::Command
    {
        return Ok(oldest);
    }
    let other_cli = |it: &&Agent| ![oldest.provider, Provider::Command].contains(&it.provider);
    Ok(able().find(other_cli).unwrap_or(oldest))
}

pub(super) fn able<'a>(settings: &'a Settings, name: &AgentName, role: Role) -> Result<&'a Agent> {
    let agent = settings.agent(name)?;
    let (problem, next) = if !agent.enabled {
        ("is disabled".into(), format!("workspace agent enable {name}"))
    } else if !agent.roles.contains(&role) {
        (
            format!("does not have the {role} role"),
            format!("workspace agent update {name} --role …"),
        )
    } else {
        return Ok(agent);
    };
    let message = format!("The agent `{name}` {problem}.");
    Err(Error::new(Code::NoAgent, message).entity("agent", name).next(next))
}

/// The assigned policy, else the oldest of that kind.
pub(super) fn policy<'a>(
    settings: &'a Settings,
    kind: PolicyKind,
    assigned: Option<&PolicyName>,
) -> Result<&'a Policy> {
    let mut of_kind = settings.policies.iter().filter(|it| it.kind == kind);
    match assigned {
        Some(name) => of_kind.find(|it| it.name == *name).ok_or_else(|| {
            Error::new(Code::NotFound, format!("There is no {kind} policy `{name}`."))
                .next("workspace policy list")
        }),
        None => of_kind.next().ok_or_else(|| Error::not_found("policy", kind)),
    }
}

/// The policy that judges one requirement, or a release on behalf of its members.
pub fn policy_for<'a, 'r>(
    settings: &'a Settings,
    kind: PolicyKind,
    requirements: impl IntoIterator<Item = &'r Requirement>,
) -> Result<&'a Policy> {
    policy(settings, kind, requirements.into_iter().find_map(|it| it.assigned.policy(kind)))
}

/// The agent itself, or while it waits out a usage limit, its fallback. Otherwise, when to look again.
pub(super) fn available<'a>(
    settings: &'a Settings,
    ledger: &Ledger,
    agent: &'a Agent,
    role: Role,
) -> Result<&'a Agent, Timestamp> {
    let paused = |agent: &Agent| {
        let pause = ledger.pauses.iter().find(|it| it.agent == agent.name);
        pause.map(|it| it.until).filter(|until| *until > ledger.now)
    };
    let Some(until) = paused(agent) else { return Ok(agent) };
    match agent.fallback.as_ref().and_then(|name| able(settings, name, role).ok()) {
        Some(fallback) => paused(fallback).map_or(Ok(fallback), |its| Err(its.min(until))),
        None => Err(until),
    }
}
