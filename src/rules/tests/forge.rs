//! Plays a forge, its maintainers, and the part of a publish that talks to it.

use super::world::{Dice, World};
use crate::model::*;
use crate::rules::{Command, ReleaseCommand};
use crate::{Code, Error, Result};

impl World {
    /// Records what became of earlier requests, and gives the repos that are yet to be sent.
    pub fn follow_requests(&mut self, operation: &Operation) -> Result<Vec<ReleaseRepo>> {
        let (key, mut left) = (operation.owner.key(), Vec::new());
        for repo in self.unpublished(key) {
            let found = self.forge.get(&(key.clone(), repo.repo.clone())).cloned();
            let (Some(known), Some(found)) = (repo.request(), found) else {
                if repo.request().is_some() {
                    self.note(operation, &repo.repo, Note::HandedOver(None));
                }
                left.push(repo);
                continue;
            };
            self.record_request(operation, &repo.repo, &found);
            match found.state {
                RequestState::Merged => {
                    self.note(operation, &repo.repo, Note::Published(found.head))
                }
                RequestState::Closed if known.state != found.state => {
                    return Err(Error::new(Code::RequestClosed, "closed"));
                }
                RequestState::Open if found.head == tested_commit(&repo) => {}
                _ => left.push(repo),
            }
        }
        Ok(left)
    }

    /// With `luck` 1 the forge's answer is lost, and with 2 the question is.
    pub fn open_request(
        &mut self,
        operation: &Operation,
        repo: &ReleaseRepo,
        luck: u64,
    ) -> Result<()> {
        let (key, state, head) =
            (operation.owner.key(), RequestState::Opening, tested_commit(repo));
        self.check_promise(key, repo);
        let intent = PullRequest { state, head, number: None, url: None, differs: false };
        self.record_request(operation, &repo.repo, &intent);
        if luck != 2 {
            let open = PullRequest { state: RequestState::Open, ..intent };
            self.forge.insert((key.clone(), repo.repo.clone()), open);
        }
        if matches!(luck, 1 | 2) { Err(Error::new(Code::Timeout, "no answer")) } else { Ok(()) }
    }

    fn record_request(&mut self, operation: &Operation, repo: &RepoName, request: &PullRequest) {
        self.seen.requests.insert(request.state);
        self.note(operation, repo, Note::HandedOver(Some(Handover::Pr(request.clone()))));
    }

    pub fn has_open_request(&self) -> bool {
        self.forge.values().any(|it| it.state == RequestState::Open)
    }

    /// A maintainer merges or closes one, whatever its release is doing.
    pub fn settle_request(&mut self, state: RequestState, dice: &mut Dice) {
        let open = self.forge.iter_mut().filter(|(_, it)| it.state == RequestState::Open);
        let Some(((_, repo), request)) = dice.pick(open) else { return };
        request.state = state;
        if state == RequestState::Merged {
            self.targets.insert(repo.clone(), request.head.clone());
        }
    }

    /// Tells a waiting release that a request is no longer open, and says whether there was one.
    pub fn bring_news(&mut self) -> bool {
        let has_news = |it: &&Release| {
            let state = |repo: &ReleaseRepo| self.forge[&(it.key.clone(), repo.repo.clone())].state;
            it.awaits_merge()
                && self.unpublished(&it.key).iter().any(|it| state(it) != RequestState::Open)
        };
        let Some(owner) = self.releases.iter().find(has_news).map(Release::owner) else {
            return false;
        };
        self.send(&owner, Command::Release(ReleaseCommand::RequestChanged)).unwrap();
        true
    }
}

fn tested_commit(repo: &ReleaseRepo) -> Sha {
    repo.integration.as_ref().unwrap().release.commit.clone()
}
