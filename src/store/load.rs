//! Gathers the [`State`] that a command is decided on.

use std::collections::HashSet;
use std::sync::Arc;

use rusqlite::Connection;

use super::Reader;
use super::rows::{encode, select};
use crate::Result;
use crate::model::*;
use crate::rules::*;

pub(super) fn state(
    connection: &Connection,
    settings: Arc<Settings>,
    request: &Request,
) -> Result<State> {
    let reader = Reader(connection);
    let Request { owner, command, .. } = request;
    let mut state = State::default();
    let release = match owner {
        Owner::Release(key) => Some(key.clone()),
        Owner::Chat(_) => {
            state.talk = reader.talk(owner, command)?;
            None
        }
        Owner::Requirement(key) => {
            state.requirements.extend(reader.find_requirement(key)?);
            state.requirements.first().and_then(|it| it.release.clone())
        }
    };
    if let Some(key) = &release {
        state.release = reader.find_release(key)?;
    }
    let ships = release.is_none() && state.requirements.iter().any(|it| it.ship);
    if release.is_some() || ships {
        let key = release.as_ref().map(Key::as_str);
        state.rivals = select(connection, "queue != 'out' AND key IS NOT ?", [key])?;
    }
    if ships {
        state.taken = reader.keys_like(&Owner::Release(owner.key().clone()))?;
    }

    let mut owners = vec![owner.clone()];
    let mut wanted: Vec<Key> = state.release.iter().flat_map(|it| it.members.clone()).collect();
    match command {
        Command::Requirement(RequirementCommand::Submit(_)) => {
            state.taken.extend(reader.same_key(owner)?)
        }
        Command::Release(ReleaseCommand::Create(create)) => {
            state.taken.extend(reader.same_key(owner)?);
            wanted.extend(create.requirements.clone());
        }
        Command::Release(ReleaseCommand::AddRequirement(key)) => wanted.push(key.clone()),
        Command::Release(ReleaseCommand::Fold) => {
            wanted.extend(state.rivals.iter().flat_map(|it| it.members.clone()));
            owners.extend(state.rivals.iter().map(Release::owner));
        }
        _ => {}
    }
    for key in &wanted {
        if state.requirement(key).is_err() {
            state.requirements.extend(reader.find_requirement(key)?);
        }
    }
    owners.extend(state.release.iter().map(Release::owner));
    owners.extend(state.requirements.iter().map(Requirement::owner));
    state.ledger = ledger(connection, &state, &owners, command)?;
    if let Some(release) =
        state.release.as_ref().filter(|it| it.stage >= Some(ReleaseStage::PendingRelease))
    {
        let owners =
            release.members.iter().cloned().map(Owner::Requirement).chain([release.owner()]);
        let costs = owners.map(|it| reader.usage(&it).map(|usage| (it, usage)));
        state.ledger.costs = costs.collect::<Result<_>>()?;
    }
    state.ledger.settings = settings;
    Ok(state)
}

fn ledger(
    connection: &Connection,
    state: &State,
    owners: &[Owner],
    command: &Command,
) -> Result<Ledger> {
    let (mut job, mut run, mut approval, mut bug) = (None, None, None, None);
    match command {
        Command::Job(
            id,
            JobCommand::End { run: ended, .. } | JobCommand::Used { run: ended, .. },
        ) => (job, run) = (Some(*id), Some(ended.0)),
        Command::Job(id, _) => job = Some(*id),
        Command::Answer(id, _) => approval = Some(id.0),
        Command::Release(ReleaseCommand::DismissBug { bug: id, .. }) => bug = Some(id.0),
        _ => {}
    }
    let blocks = state.requirements.iter().flat_map(Requirement::blocks);
    let blocks = blocks.chain(state.release.iter().flat_map(|it| &it.block));
    let jobs = encode(&blocks.filter_map(|it| it.job).chain(job).collect::<Vec<_>>())?;
    let releases =
        state.release.iter().chain(state.rivals.iter().filter(|it| owners.contains(&it.owner())));
    let test_runs = encode(&releases.filter_map(|it| it.test_run).collect::<Vec<_>>())?;
    let keys = encode(&state.requirements.iter().map(|it| &it.key).collect::<Vec<_>>())?;
    let owners = encode(&owners.iter().map(Owner::to_string).collect::<Vec<_>>())?;

    // The unary plus keeps SQLite on the owner's index, whatever the number of open rows.
    let owned =
        |rest: &str| format!("owner IN (SELECT value FROM json_each(?1)) AND ({rest}) ORDER BY id");
    let open_job = "+status IN ('queued', 'running', 'waiting_user_input') OR id IN (SELECT value FROM json_each(?2))";
    let live_bug = "requirement IN (SELECT value FROM json_each(?1)) AND status != 'closed' OR id = ?2 ORDER BY id";
    Ok(Ledger {
        last: last_ids(connection)?,
        jobs: select(connection, &owned(open_job), (&owners, jobs))?,
        runs: select(connection, &owned("+status = 'running' OR id = ?2"), (&owners, run))?,
        approvals: select(
            connection,
            &owned("+status = 'pending' OR id = ?2"),
            (&owners, approval),
        )?,
        operations: select(connection, &owned("+status = 'running'"), [&owners])?,
        artifacts: select(connection, &owned("TRUE"), [&owners])?,
        test_runs: select(connection, "id IN (SELECT value FROM json_each(?))", [test_runs])?,
        bugs: select(connection, live_bug, (keys, bug))?,
        pauses: Reader(connection).pauses()?,
        prerequisites: prerequisites(&Reader(connection), state, command)?,
        used: used(&Reader(connection), state, command)?,
        uploads: Reader(connection).attachments(&named_uploads(command))?,
        ..Ledger::default()
    })
}

fn named_uploads(command: &Command) -> Vec<AttachmentId> {
    match command {
        Command::Requirement(RequirementCommand::Submit(it)) => it.attachments.clone(),
        Command::Requirement(RequirementCommand::Update(it)) => it.attachments.clone(),
        // The rules refuse an answer of the wrong shape.
        Command::Answer(_, it) => {
            serde_json::from_value(it["attachments"].clone()).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

fn prerequisites(reader: &Reader, state: &State, command: &Command) -> Result<Vec<Requirement>> {
    let named = match command {
        Command::Requirement(RequirementCommand::Submit(it)) => it.after.clone(),
        Command::Requirement(RequirementCommand::Update(it)) => it.after.clone(),
        _ => None,
    };
    // Only a new prerequisite can close a cycle, so only then are the chains followed.
    let follows = named.is_some();
    let mut wanted = named.unwrap_or_default();
    wanted.extend(state.requirements.iter().flat_map(|it| it.after.clone()));
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    while let Some(key) = wanted.pop() {
        if seen.insert(key.clone())
            && let Some(requirement) = reader.find_requirement(&key)?
        {
            wanted.extend(requirement.waiting_for.iter().filter(|_| follows).cloned());
            found.push(requirement);
        }
    }
    Ok(found)
}

fn used(reader: &Reader, state: &State, command: &Command) -> Result<Vec<(Key, Usage)>> {
    let updated = matches!(command, Command::Requirement(RequirementCommand::Update(_)));
    let bounded = state.requirements.iter().filter(|it| updated || it.budget != Budget::default());
    bounded.map(|it| Ok((it.key.clone(), reader.usage_with(&it.key)?))).collect()
}

fn last_ids(connection: &Connection) -> Result<LastIds> {
    let mut statement = connection.prepare_cached(
        "SELECT (SELECT max(id) FROM requirements), (SELECT max(id) FROM releases),
                (SELECT max(id) FROM jobs), (SELECT max(id) FROM runs),
                (SELECT max(id) FROM approvals), (SELECT max(id) FROM operations),
                (SELECT max(id) FROM artifacts), (SELECT max(id) FROM test_runs),
                (SELECT max(id) FROM bugs)",
    )?;
    Ok(statement.query_row([], |row| {
        let last = |column| row.get::<_, Option<i64>>(column).map(Option::unwrap_or_default);
        Ok(LastIds {
            requirement: last(0)?,
            release: last(1)?,
            job: last(2)?,
            run: last(3)?,
            approval: last(4)?,
            operation: last(5)?,
            artifact: last(6)?,
            test_run: last(7)?,
            bug: last(8)?,
        })
    })?)
}
