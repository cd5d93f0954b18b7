//! One transition: load, decide, write and commit, and only then tell anyone.

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::rows::{decode, encode};
use super::save::{Writes, changed};
use super::{Shared, Store, load};
use crate::model::*;
use crate::rules::release::share_a_target;
use crate::rules::{self, Idempotency, Origin, Receipt, Request, State};
use crate::{Error, Result};

/// What a commit means for those who do the work. Nothing is lost if nobody hears it: a start
/// drives every unfinished row again.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Its operations changed, or it is a release that changed.
    Entity(Owner),
    /// A job, or a question of its run, changed.
    Job(Role, JobId),
    /// A place ahead of this waiting release changed.
    Queue(Key),
    /// This release has moved its targets.
    Published(Key),
    /// A requirement is over, and others may have been waiting for it.
    Closed(Key),
    Settings,
}

impl Store {
    pub async fn transition(&self, request: Request) -> Result<Receipt> {
        self.write(move |connection, shared| {
            let idempotency = request.origin.idempotency.clone();
            let (mut changes, mut noticed) = (Vec::new(), false);
            let receipt = commit_once(connection, shared, idempotency, |writes| {
                shared
                    .faults
                    .reach(format_args!("decide {} {:?}", request.owner, request.command))?;
                let before = load::state(writes.connection, shared.settings(), &request)?;
                let (after, receipt) = rules::decide(&before, request, Timestamp::now())?;
                writes.state(&before, &after)?;
                for notice in rules::notification::notices(&before, &after) {
                    writes.notify(notice, after.ledger.now)?;
                    noticed = true;
                }
                changes = changes_between(&before, &after);
                Ok(receipt)
            })?;
            shared.announce(changes);
            shared.notifications.send_if_modified(|()| noticed);
            Ok(receipt)
        })
        .await
    }

    /// For a write outside the rules, which records its own events.
    pub(super) async fn audited<T: Serialize + DeserializeOwned + Send + 'static>(
        &self,
        origin: Origin,
        apply: impl FnOnce(&Writes) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.write(move |connection, shared| {
            let result = commit_once(connection, shared, origin.idempotency, apply)?;
            shared.announce([]);
            Ok(result)
        })
        .await
    }

    /// Whether a command with this key has been applied, for work that precedes its transaction.
    pub async fn is_replay(&self, idempotency: Option<Idempotency>) -> Result<bool> {
        let Some(idempotency) = idempotency else { return Ok(false) };
        self.read(move |reader| Ok(replay::<serde_json::Value>(reader.0, &idempotency)?.is_some()))
            .await
    }
}

impl Shared {
    pub(super) fn announce(&self, changes: impl IntoIterator<Item = Change>) {
        self.events.send_replace(());
        for change in changes {
            // Nobody listens once the daemon is stopping.
            let _ = self.changes.send(change);
        }
    }
}

/// Runs `apply` in one transaction, unless its idempotency key shows that it has already run.
pub(super) fn commit_once<T: Serialize + DeserializeOwned>(
    connection: &mut Connection,
    shared: &Shared,
    idempotency: Option<Idempotency>,
    apply: impl FnOnce(&Writes) -> Result<T>,
) -> Result<T> {
    shared.faults.reach(format_args!("begin"))?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if let Some(idempotency) = &idempotency
        && let Some(earlier) = replay(&transaction, idempotency)?
    {
        return Ok(earlier);
    }
    let writes = Writes { connection: &transaction, faults: &shared.faults };
    let receipt = apply(&writes)?;
    if let Some(Idempotency { key, fingerprint }) = idempotency {
        let sql = "INSERT INTO receipts (key, fingerprint, body) VALUES (?, ?, ?)";
        writes.execute("receipts", sql, (key, fingerprint, encode(&receipt)?))?;
    }
    shared.faults.reach(format_args!("commit"))?;
    transaction.commit()?;
    let _ = shared.faults.reach(format_args!("after commit"));
    Ok(receipt)
}

fn replay<T: DeserializeOwned>(
    connection: &Connection,
    idempotency: &Idempotency,
) -> Result<Option<T>> {
    let mut statement =
        connection.prepare_cached("SELECT fingerprint, body FROM receipts WHERE key = ?")?;
    let earlier = statement
        .query_row([&idempotency.key], |row| Ok((row.get::<_, String>(0)?, decode(row, 1))));
    match earlier.optional()? {
        None => Ok(None),
        Some((fingerprint, receipt)) if fingerprint == idempotency.fingerprint => receipt.map(Some),
        Some(_) => Err(Error::invalid("That idempotency key was used for a different request.")
            .next("Send a new key with each new request.")),
    }
}

fn changes_between(before: &State, after: &State) -> Vec<Change> {
    let (old, new) = (&before.ledger, &after.ledger);
    let mut changes = Vec::new();
    for (was, is) in changed(&old.operations, &new.operations) {
        if was.is_none_or(|was| was.status != is.status) {
            changes.push(Change::Entity(is.owner.clone()));
        }
    }
    let asking = changed(&old.approvals, &new.approvals).filter_map(|(_, it)| it.asker.as_ref());
    let asking = asking.filter_map(|asker| new.jobs.iter().find(|it| it.id == asker.job));
    let jobs = changed(&old.jobs, &new.jobs).map(|(_, job)| job).chain(asking);
    changes.extend(jobs.map(|job| Change::Job(job.role, job.id)));

    for (was, is) in changed(&before.requirements, &after.requirements) {
        if is.is_closed() && was.is_some_and(|was| !was.is_closed()) {
            changes.push(Change::Closed(is.key.clone()));
        }
    }
    for (was, is) in changed(before.release.as_slice(), after.release.as_slice()) {
        changes.push(Change::Entity(is.owner()));
        if is.status == ReleaseStatus::Published && was.is_some_and(|was| !was.is_closed()) {
            changes.push(Change::Published(is.key.clone()));
        }
        let place = |it: &Release| (it.queue, it.priority, it.members.clone());
        if let Some(was) = was.filter(|was| was.queue != QueuePlace::Out && place(was) != place(is))
        {
            let waiting = after.rivals.iter().filter(|it| it.queue == QueuePlace::Waiting);
            changes.extend(
                waiting
                    .filter(|it| share_a_target(was, it))
                    .map(|it| Change::Queue(it.key.clone())),
            );
        }
    }
    if changed(&before.rivals, &after.rivals).next().is_some() {
        let waiting = after.rivals.iter().filter(|it| it.queue == QueuePlace::Waiting);
        changes.extend(waiting.map(|it| Change::Queue(it.key.clone())));
    }
    changes.dedup();
    changes
}
