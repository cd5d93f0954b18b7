//! Builds one release branch: the target, each member, then a person's commits.
//!
//! It builds on a detached `HEAD` and moves the branch last, so a conflict or a crash leaves the
//! branch as it was.

use std::path::PathBuf;

use super::baseline::infer_test;
use super::finish::push_own;
use super::integrate::BUILDING;
use super::ledger::Ledger;
use super::resolution::{self, Step, Stop};
use super::site::hook_refusal;
use crate::git::{self, Attempt, Commit, Worktree, local};
use crate::model::*;
use crate::{Code, Error, Result, disk};

pub struct Build<'a> {
    pub ledger: Ledger<'a>,
    pub worktree: &'a Worktree,
    pub members: &'a [Requirement],
    pub features: &'a [Merged],
    pub target: &'a Tip,
}

enum Progress {
    Built { by_hand: bool, resolutions: Vec<Resolution> },
    Stopped(Step, Vec<PathBuf>),
    Refused(String),
}

impl Build<'_> {
    /// `last` is kept if nothing that it was built from has changed.
    pub async fn run(&self, last: Option<&Integration>) -> Result<Result<Integration, Conflict>> {
        let (Ledger { site, release, branch }, worktree) = (self.ledger, self.worktree);
        // A rebuild takes in whatever is at the source now, so the push may replace that.
        let seen = site.mirror.at_source(branch).await?;
        let foreign = self.ledger.foreign().await?;
        let integration = match last {
            Some(last) if foreign.is_none() && self.is_current(last).await? => last.clone(),
            _ => {
                worktree.mark(BUILDING).await?;
                match self.rebuild().await {
                    Ok(Ok(integration)) => integration,
                    Ok(conflict) => return Ok(conflict),
                    Err(cause) => {
                        if let Err(cause) = self.return_to_branch().await {
                            tracing::warn!(%cause, "could not undo a failed rebuild");
                        }
                        return Err(cause);
                    }
                }
            }
        };
        worktree.unmark(BUILDING).await?;
        // The members were scanned when they finished, and a person's commits never were.
        let mut leaks = match integration.by_hand {
            true => site.mirror.leaks(&integration.release.commit).await?,
            false => Vec::new(),
        };
        leaks.retain(|leak| self.members.iter().all(|it| !it.waived_leaks.contains(leak)));
        if !leaks.is_empty() {
            return Err(Error::new(Code::PushRefused, Leak::refusal(&leaks)).next(format!(
                "Rewrite it with `{}`, then integrate again. If it is no secret, commit it in a \
                 requirement, where the scan can be waived.",
                worktree.command()
            )));
        }
        if release.mode == Mode::Manual {
            if let Some(seen) = &seen {
                site.mirror.acknowledge(branch, seen).await?;
            }
            site.provision_for_hook(worktree, "pre-push").await?;
            push_own(worktree, branch, &integration.release.commit).await?;
        }
        Ok(Ok(integration))
    }

    async fn is_current(&self, last: &Integration) -> Result<bool> {
        let head = self.worktree.head().await?;
        let is_same = last.target == *self.target
            && last.features == self.features
            && !last.resolutions.iter().any(|it| self.ledger.is_rejected(&it.record));
        Ok(is_same && head.is_on(self.ledger.branch) && head.is_at(&last.release.commit))
    }

    async fn rebuild(&self) -> Result<Result<Integration, Conflict>> {
        let (Ledger { site, branch, .. }, worktree) = (self.ledger, self.worktree);
        let mut progress = self.apply_all().await?;
        if matches!(progress, Progress::Refused(_)) && site.repo().setup.is_some() {
            // A hook such as a message linter may need what `setup` installs.
            site.provision(worktree).await?;
            progress = self.apply_all().await?;
        }
        worktree.update_submodules().await?;
        worktree.claim_leftovers().await?;
        let (by_hand, resolutions) = match progress {
            Progress::Built { by_hand, resolutions } => (by_hand, resolutions),
            Progress::Refused(output) => return Err(hook_refusal("a merge", &output)),
            Progress::Stopped(step, files) => {
                let conflict = self.stop(step, files).await?;
                return worktree.unmark(BUILDING).await.map(|()| Err(conflict));
            }
        };
        let (objects, head) = (&site.mirror.objects, worktree.commit_at_head().await?);
        let replaced = site.mirror.ours(branch).await?;
        worktree.attach(&local(branch), &head).await?;
        self.ledger.drop_carried().await?;
        if let Some(replaced) = replaced {
            // Test runs and reviews refer to it.
            site.mirror.save_if_loose(&worktree.label(), &replaced).await?;
        }
        Ok(Ok(Integration {
            target: self.target.clone(),
            features: self.features.to_vec(),
            release: objects.tip(&head).await?,
            by_hand,
            resolutions,
            weakened: self.weakened(&head).await?,
            inferred_test: infer_test(site, &head).await?,
        }))
    }

    async fn weakened(&self, head: &Sha) -> Result<Vec<Weakening>> {
        let Ledger { site, release, .. } = self.ledger;
        let given = release.repo(site.name()).and_then(|it| it.command.as_ref());
        let commands =
            [given.map(|it| &it.command), release.test.as_ref(), site.repo().test.as_ref()];
        let commands = commands.into_iter().flatten().cloned().collect::<Vec<_>>().join("\n");
        let (mirror, from, to) =
            (site.mirror.path().to_owned(), self.target.commit.clone(), head.clone());
        disk::blocking(move || git::weakened(&mirror, &from, &to, &commands)).await
    }

    async fn apply_all(&self) -> Result<Progress> {
        let (objects, worktree) = (&self.worktree.mirror.objects, self.worktree);
        let hand_commits = self.ledger.hand_commits(&self.target.commit).await?;
        let head = worktree.head().await?;
        if head.is_at(&self.target.commit) && !head.is_busy() {
            worktree.detach(&self.target.commit).await?;
        } else {
            worktree.reset_to(&self.target.commit).await?;
        }

        let mut all = Vec::new();
        for (number, merged) in (1..).zip(self.features) {
            if objects.change(&self.target.commit, &merged.commit).await?.is_empty() {
                continue;
            }
            let (key, count) = (&merged.requirement, self.features.len());
            self.ledger.site.progress(format!("merging {key} ({number} of {count})")).await?;
            match self.apply(Step::Member(merged.clone())).await? {
                Progress::Built { resolutions, .. } => all.extend(resolutions),
                other => return Ok(other),
            }
        }
        let merged = worktree.commit_at_head().await?;
        self.ledger.mark(&merged).await?;
        let resolved = !all.is_empty();
        for commit in hand_commits {
            let pick = self.own_part(&commit).await?;
            match self.apply(Step::Hand { original: commit.id, pick }).await? {
                Progress::Built { resolutions, .. } => all.extend(resolutions),
                other => return Ok(other),
            }
        }
        let by_hand = resolved || worktree.commit_at_head().await? != merged;
        Ok(Progress::Built { by_hand, resolutions: all })
    }

    /// Applies a step, with earlier resolutions where it conflicts.
    async fn apply(&self, step: Step) -> Result<Progress> {
        let (worktree, mut resolutions) = (self.worktree, Vec::new());
        loop {
            let by_hand = !resolutions.is_empty();
            let attempt = match &step {
                Step::Member(merged) => {
                    worktree.merge(&merged.commit, &["--no-ff"], &self.message(merged)).await?
                }
                Step::Hand { .. } if by_hand => Attempt::Done,
                Step::Hand { pick, .. } => worktree.pick(pick).await?,
            };
            let files = match attempt {
                Attempt::Done => return Ok(Progress::Built { by_hand, resolutions }),
                Attempt::Refused(output) => return Ok(Progress::Refused(output)),
                Attempt::Conflict(files) => files,
            };
            let message = step.member().map(|merged| self.message(merged)).unwrap_or_default();
            match resolution::replay(&self.ledger, worktree, &step, &message).await? {
                None => return Ok(Progress::Stopped(step, files)),
                Some((Attempt::Refused(output), _)) => return Ok(Progress::Refused(output)),
                Some((_, resolution)) => resolutions.push(resolution),
            }
        }
    }

    /// It begins as git's own does, which message linters let pass.
    fn message(&self, merged: &Merged) -> String {
        let member = self.members.iter().find(|it| it.key == merged.requirement);
        let branch = member.and_then(|it| it.feature(self.ledger.site.name())?.branch.as_ref());
        let name = branch.map_or(merged.requirement.as_str(), Branch::as_str);
        let title = member.map_or("", |it| &it.title);
        format!("Merge branch '{name}' into {}\n\n{title}", self.ledger.branch)
    }

    /// A commit that holds a person's change alone. One who amends a merge of ours does not
    /// thereby become the author of that member's code.
    async fn own_part(&self, commit: &Commit) -> Result<Sha> {
        let objects = &self.worktree.mirror.objects;
        if let [first, _] = commit.parents.as_slice() {
            for mark in self.ledger.marks().await? {
                let ours = objects.line(&mark, std::slice::from_ref(first)).await?;
                if let Some(ours) = ours.first().filter(|it| it.parents == commit.parents) {
                    return objects.reparent(&commit.id, &ours.id, None).await;
                }
            }
        }
        Ok(commit.id.clone())
    }

    /// Leaves the conflict for a coder or a person.
    async fn stop(&self, step: Step, files: Vec<PathBuf>) -> Result<Conflict> {
        let objects = &self.worktree.mirror.objects;
        let earlier = self.features.iter().take_while(|it| step.member() != Some(it));
        let (all, mut with): (Vec<_>, _) = (earlier.cloned().collect(), Vec::new());
        for earlier in &all {
            let change = objects.change(&self.target.commit, &earlier.commit).await?;
            let changed = objects.changed(&change.base.tree, &change.head.tree).await?;
            if files.iter().any(|file| changed.contains_key(file)) {
                with.push(earlier.clone());
            }
        }
        let mut target = None;
        if let Some(merged) = step.member() {
            let Change { base, head } = objects.change(&self.target.commit, &merged.commit).await?;
            let alone = objects.transplant(&base.tree, &head.tree, &self.target.tree).await?;
            if alone.is_none() || all.is_empty() {
                target = Some(self.target.commit.clone());
            } else if with.is_empty() {
                // As when one of them renamed a folder that this one adds to.
                with = all;
            }
        }
        Stop::leave(self.worktree, step, with, target, &files).await
    }

    async fn return_to_branch(&self) -> Result<()> {
        let (worktree, name) = (self.worktree, local(self.ledger.branch));
        let tip = worktree.mirror.objects.get(&name).await?.unwrap_or(self.target.commit.clone());
        worktree.recover().await?;
        worktree.reset_to(&tip).await?;
        worktree.attach(&name, &tip).await?;
        worktree.unmark(BUILDING).await
    }
}
