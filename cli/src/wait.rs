//! Following a requirement or a release by its events.

use serde::Serialize;
use serde::de::DeserializeOwned;
use workspace_core::model::*;
use workspace_core::{Code, Error, Result};
use workspace_web::dto::{OperationView, ReleaseDetail, RequirementDetail};

use crate::app::{App, Exit};
use crate::client::{Client, Feed, path_of};
use crate::terminal::{Page, Progress};
use crate::{gates, views};

/// Wakes its user when an entity may have changed. It must be made before the entity is read.
pub struct Watch<'a>(Feed<'a>);

impl<'a> Watch<'a> {
    pub fn new(client: &'a Client, cursor: i64) -> Self {
        Self(Feed::new(client, "events", cursor))
    }

    pub async fn changed(&mut self, owners: &[Owner]) -> Result<()> {
        while let Some(event) = self.0.next::<Event>().await? {
            if owners.iter().any(|it| event.kind == it.noun() && event.key == it.key().as_str()) {
                break;
            }
        }
        self.0.skip_arrived();
        Ok(())
    }
}

/// Shows an entity's events after `cursor`, and moves that on. Called after a read of the entity,
/// it has shown everything that led to what was read.
pub async fn narrate(
    client: &Client,
    owner: &Owner,
    cursor: &mut i64,
    progress: &Progress,
) -> Result<()> {
    loop {
        let query = [(owner.noun(), owner.key().to_string()), ("cursor", cursor.to_string())];
        let events = client.list::<Event>("events/list", &query).await?;
        for event in events.items {
            *cursor = event.id;
            if event.name.ends_with(".started") || event.name == "operation.progress" {
                progress.doing(&event.message);
            } else if event.name.ends_with(".succeeded") {
                progress.doing("Waiting");
            }
            if event.name != "operation.progress" || !progress.is_live() {
                progress.note(|page| views::event::progress(page, &event));
            }
        }
        if events.next.is_none() {
            return Ok(());
        }
    }
}

/// How far a command follows what it asked for.
pub enum Until<T> {
    /// To the end of the operation that it started, whatever autopilot does after that.
    OperationEnds,
    /// Until the engine stops, having reached this goal or not.
    AtRest(fn(&T) -> bool),
}

/// What waiting needs to know of a requirement or a release.
pub struct Stand<'a> {
    owner: Owner,
    operation: Option<OperationId>,
    job: Option<JobId>,
    approval: Option<ApprovalId>,
    block: Option<&'a Block>,
    health: Health,
    cancelled: bool,
}

pub trait Entity: Serialize + DeserializeOwned {
    fn stand(&self) -> Stand<'_>;
    fn brief(page: &mut Page, it: &Self);
}

/// Sends a write, waits for it with progress, and shows the entity as it then is.
pub async fn perform<T: Entity>(
    app: &App,
    path: &str,
    body: &impl Serialize,
    until: Until<T>,
) -> Result<Exit> {
    let cursor = app.client.cursor().await?;
    let reply: T = app.client.post(path, body).await?;
    let (it, exit) = match follow(&app.client, cursor, &reply, &until).await {
        // A requirement that could not be created is gone, and its operation says why.
        Err(gone)
            if gone.code == Code::NotFound
                && let Some(id) = reply.stand().operation =>
        {
            let operation: OperationView = app.client.get(&format!("operations/{id}")).await?;
            return Err(operation.error.unwrap_or(gone));
        }
        followed => followed?,
    };
    if exit == Exit::Done {
        return app.out.show(&it, T::brief);
    }
    let Some(id) = it.stand().approval else {
        return app.out.hand_over(&it, |page| T::brief(page, &it));
    };
    let brief = gates::Brief::load(&app.client, app.client.approval(id).await?).await?;
    app.out.hand_over(&it, |page| brief.for_later(page))
}

async fn follow<T: Entity>(
    client: &Client,
    mut cursor: i64,
    reply: &T,
    until: &Until<T>,
) -> Result<(T, Exit)> {
    let Stand { owner, operation: first, .. } = reply.stand();
    let (mut watch, progress) = (Watch::new(client, cursor), Progress::new("Waiting"));
    loop {
        let it: T = client.get(&path_of(&owner)).await?;
        let mut operations =
            client.list::<OperationView>("operations", &[(owner.noun(), owner.key())]).await?.items;
        let own = |it: &OperationView| it.requirement.as_ref() == owner.requirement();
        operations.retain(|it| own(it) && first.is_some_and(|first| it.id >= first));
        narrate(client, &owner, &mut cursor, &progress).await?;
        if let Some(exit) = verdict(&it, &operations, until)? {
            return Ok((it, exit));
        }
        watch.changed(std::slice::from_ref(&owner)).await?;
    }
}

/// `None` while it goes on. `operations` are those since the request, newest first.
fn verdict<T: Entity>(
    it: &T,
    operations: &[OperationView],
    until: &Until<T>,
) -> Result<Option<Exit>> {
    let stand = it.stand();
    let Until::AtRest(reached) = until else {
        // An operation that finds git changed under it may be started again.
        let same =
            |it: &&OperationView| operations.last().is_some_and(|first| first.kind == it.kind);
        return match operations.iter().find(same) {
            None => Ok(Some(Exit::Done)),
            Some(last)
                if last.status == OperationStatus::Running || stand.operation == Some(last.id) =>
            {
                Ok(None)
            }
            Some(last) => failure(last, &stand.owner).map_or(Ok(Some(Exit::Done)), Err),
        };
    };
    let working = stand.operation.is_some() || stand.job.is_some();
    if reached(it) && !working {
        return Ok(Some(Exit::Done));
    }
    let failed = operations.first().and_then(|last| failure(last, &stand.owner));
    match stand.block {
        Some(block) => Err(blocked(&stand.owner, block)),
        None if stand.approval.is_some() || stand.health == Health::Paused => {
            Ok(Some(Exit::Waiting))
        }
        None if stand.cancelled => Err(cancelled(&stand.owner)),
        None if working => Ok(None),
        None => failed.map_or(Ok(Some(Exit::Waiting)), Err),
    }
}

fn failure(operation: &OperationView, owner: &Owner) -> Option<Error> {
    let stopped =
        || Error::new(Code::WrongState, format!("{} was stopped before its end.", operation.title));
    let error = operation
        .error
        .clone()
        .or_else(|| (operation.status == OperationStatus::Cancelled).then(stopped))?;
    Some(Error { next: error.next.or(Some(owner.command("show").into())), ..error })
}

fn blocked(owner: &Owner, block: &Block) -> Error {
    Error::new(block.code.unwrap_or(Code::WrongState), &block.message)
        .entity(owner.noun(), owner.key())
        .state(Health::Blocked)
        .next(block.next.join("\n"))
}

pub fn cancelled(owner: &Owner) -> Error {
    Error::new(Code::WrongState, format!("`{}` was cancelled.", owner.key()))
        .entity(owner.noun(), owner.key())
        .state("cancelled")
        .next(owner.command("show"))
}

impl Entity for RequirementDetail {
    fn stand(&self) -> Stand<'_> {
        Stand {
            owner: Owner::Requirement(self.key.clone()),
            operation: self.operation,
            job: self.job,
            approval: self.approval,
            block: self.block.as_ref(),
            health: self.health,
            cancelled: self.status == RequirementStatus::Cancelled,
        }
    }

    fn brief(page: &mut Page, it: &Self) {
        views::requirement::brief(page, it);
    }
}

impl Entity for ReleaseDetail {
    fn stand(&self) -> Stand<'_> {
        Stand {
            owner: Owner::Release(self.key.clone()),
            operation: self.operation,
            job: self.job,
            approval: self.approval,
            block: self.block.as_ref(),
            health: self.health,
            cancelled: self.status == ReleaseStatus::Cancelled,
        }
    }

    fn brief(page: &mut Page, it: &Self) {
        views::release::brief(page, it);
    }
}
