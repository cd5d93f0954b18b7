//! What one transition sees and may change.

use super::Ledger;
use super::chat::Talk;
use crate::model::*;
use crate::{Code, Error, Result};

/// A requirement alone, a release with all of its members, or a chat.
#[derive(Clone, Debug, Default)]
pub struct State {
    pub requirements: Vec<Requirement>,
    pub release: Option<Release>,
    /// The other releases that have a place in a queue.
    pub rivals: Vec<Release>,
    /// Keys in use that a new entity's key could collide with, letter case aside.
    pub taken: Vec<Owner>,
    pub talk: Talk,
    pub ledger: Ledger,
}

impl State {
    pub fn requirement(&self, key: &Key) -> Result<&Requirement> {
        let found = self.requirements.iter().find(|it| it.key == *key);
        found.ok_or_else(|| Error::not_found("requirement", key))
    }

    pub(super) fn requirement_mut(&mut self, key: &Key) -> Result<(&mut Requirement, &mut Ledger)> {
        let found = self.requirements.iter_mut().find(|it| it.key == *key);
        Ok((found.ok_or_else(|| Error::not_found("requirement", key))?, &mut self.ledger))
    }

    pub fn standing(&self, owner: &Owner) -> Result<&Standing> {
        match (owner, &self.release) {
            (Owner::Requirement(key), _) => Ok(&self.requirement(key)?.standing),
            (Owner::Release(_), Some(release)) => Ok(&release.standing),
            (Owner::Release(key), None) => Err(Error::not_found("release", key)),
            (Owner::Chat(key), _) => {
                let chat = self.talk.chat.as_ref();
                chat.map(|it| &it.standing).ok_or_else(|| Error::not_found("chat", key))
            }
        }
    }

    pub(super) fn is_taken(&self, owner: &Owner) -> bool {
        let name = owner.to_string();
        self.taken.iter().any(|it| it.to_string().eq_ignore_ascii_case(&name))
    }

    pub(super) fn check_free(&self, owner: &Owner) -> Result<()> {
        if !self.is_taken(owner) {
            return Ok(());
        }
        let message =
            format!("There is already a {} with the key `{}`.", owner.noun(), owner.key());
        Err(Error::new(Code::Duplicate, message)
            .entity(owner.noun(), owner.key())
            .next("Choose another --key, or leave it out."))
    }

    /// Brings every derived field up to date, and counts a revision for each entity that changed.
    pub(super) fn derive(&mut self, before: &Self) {
        let ledger = &self.ledger;
        if let Some(chat) = &mut self.talk.chat {
            observe(&mut chat.standing, &chat.id.owner(), None, ledger);
            if before.talk.chat.as_ref() != Some(chat) {
                touch(&mut chat.standing, ledger);
            }
        }
        if let Some(release) = &mut self.release {
            derive_release(release, ledger);
            if before.release.as_ref() != Some(release) {
                touch(&mut release.standing, ledger);
            }
        }
        for rival in self.rivals.iter_mut().filter(|it| it.is_closed()) {
            derive_release(rival, ledger);
            touch(&mut rival.standing, ledger);
        }
        for requirement in &mut self.requirements {
            let release = self
                .release
                .as_ref()
                .filter(|it| !it.is_closed() && requirement.release.as_ref() == Some(&it.key));
            derive_requirement(requirement, release, ledger);
            if before.requirement(&requirement.key).ok() != Some(requirement) {
                touch(&mut requirement.standing, ledger);
            }
        }
    }
}

fn touch(standing: &mut Standing, ledger: &Ledger) {
    standing.revision += 1;
    standing.updated_at = ledger.now;
}

fn derive_release(release: &mut Release, ledger: &Ledger) {
    if !release.is_closed() {
        let begun = release.has_pushed();
        release.status = if begun { ReleaseStatus::PublishInProgress } else { release.build };
    }
    let owner = release.owner();
    observe(&mut release.standing, &owner, release.block.as_ref(), ledger);
    if release.standing.health == Health::Idle && release.queue == QueuePlace::Waiting {
        release.standing.health = Health::Queued;
    }
}

fn derive_requirement(requirement: &mut Requirement, release: Option<&Release>, ledger: &Ledger) {
    let owner = requirement.owner();
    observe(&mut requirement.standing, &owner, requirement.block.as_ref(), ledger);
    let waits = requirement.stage == Some(Stage::PendingDevelopment)
        && requirement.status == RequirementStatus::Active
        && !requirement.waiting_for.is_empty();
    if waits && requirement.standing.health == Health::Idle {
        requirement.standing.health = Health::Queued;
    }
    if requirement.paused {
        requirement.standing.health = Health::Paused;
    }
    requirement.locked = release.is_some_and(Release::is_locked);
    if requirement.status != RequirementStatus::Ready {
        return;
    }
    // A finished requirement fares as its release does.
    requirement.stage = requirement.stage.map(|_| match release.and_then(|it| it.stage) {
        None | Some(ReleaseStage::PendingTest) => Stage::DevelopmentCompleted,
        Some(ReleaseStage::Testing) => Stage::Testing,
        Some(ReleaseStage::TestingCompleted) => Stage::TestingCompleted,
        Some(ReleaseStage::PendingRelease) => Stage::PendingRelease,
        Some(ReleaseStage::Releasing | ReleaseStage::Released) => Stage::Releasing,
    });
    if let Some(release) = release {
        requirement.standing.health = release.standing.health;
        requirement.standing.approval = release.standing.approval;
    }
}

fn observe(standing: &mut Standing, owner: &Owner, block: Option<&Block>, ledger: &Ledger) {
    let job = ledger.job_of(owner);
    standing.job = job.map(|it| it.id);
    standing.operation = ledger.operation_of(owner).map(|it| it.id);
    standing.approval = ledger.approval_of(owner).map(|it| it.id);
    standing.health = match (block.map(|it| it.reason), job.map(|it| it.status)) {
        (Some(BlockReason::AttemptsUsedUp), _) => Health::Failed,
        (Some(_), _) => Health::Blocked,
        _ if standing.approval.is_some() => Health::WaitingUserInput,
        (None, Some(JobStatus::Queued)) => Health::Queued,
        _ if job.is_some() || standing.operation.is_some() => Health::Running,
        _ => Health::Idle,
    };
}
