//! Finds out why a release is red: its targets by themselves, or which of its members.
//!
//! Parts of the release are merged in memory and tested in the baseline worktrees, side by side as
//! the release's own are. The release's worktrees are not touched.

use std::collections::HashMap;

use super::baseline::{self, check_out};
use super::ledger::Ledger;
use super::resolution::{self, Step};
use super::site::{Site, each, integrated};
use super::{Context, Lane};
use crate::model::*;
use crate::{Code, Error, Result, tools};

/// More members than this that fail only together are no useful answer.
const MOST_CULPRITS: usize = 3;

pub async fn blame(context: &Context, release: &Release, run: &TestRun) -> Result<Outcome> {
    // Always in one order, so that two releases never wait for each other.
    let mut names: Vec<_> = release.repos.iter().map(|it| &it.repo).collect();
    names.sort();
    let mut turns = Vec::new();
    for name in names {
        turns.push(context.host.turn(name, Lane::Baseline).await?);
    }
    let red = run.repos.iter().filter(|it| !release.accepts(it, &[])).cloned().collect();
    let mut search =
        Search { context, release, run, red, seen: HashMap::new(), blame: Blame::default() };
    let mut on_target = PerRepo::new();
    let found = async {
        search.try_targets(&mut on_target).await?;
        search.bisect().await
    };
    match found.await {
        Ok(culprits) => search.blame.culprits = culprits,
        // The testing agent can still trace the failure.
        Err(cause) => search.blame.gave_up = Some(cause.message),
    }
    Ok(Outcome::Blamed { blame: search.blame, on_target })
}

struct Search<'a> {
    context: &'a Context,
    release: &'a Release,
    run: &'a TestRun,
    /// The repos whose failure is yet to be explained.
    red: Vec<TestedRepo>,
    /// Whether each set of trees shows the failure.
    seen: HashMap<Vec<Sha>, bool>,
    blame: Blame,
}

impl Search<'_> {
    /// Afresh, since what broke a target may be no commit: a service, or the date.
    async fn try_targets(&mut self, on_target: &mut PerRepo<Vec<String>>) -> Result<()> {
        let targets = self.merged(&[]).await?;
        let results = self.test(&targets, "the target alone").await?;
        for mut repo in std::mem::take(&mut self.red) {
            let (Some(alone), Some(result)) = (results.get(&repo.repo), &repo.result) else {
                continue;
            };
            let site = Site::new(self.context, &self.release.owner(), &repo.repo)?;
            baseline::remember(&site, &repo.integration.target, &repo.command, alone).await?;
            let shared = result.failing.iter().filter(|name| alone.failing.contains(name));
            on_target.insert(repo.repo.clone(), shared.cloned().collect());
            repo.failing_on_target = alone.failing.clone();
            if self.release.accepts(&repo, &repo.failing_on_target) {
                continue;
            }
            match self.shows(&repo, alone) {
                true => self.blame.broken_targets.push(repo.repo),
                false => self.red.push(repo),
            }
        }
        self.seen.insert(trees(&targets), false);
        Ok(())
    }

    /// Whether a result has the release's failure, and not just some failure.
    fn shows(&self, repo: &TestedRepo, result: &TestResult) -> bool {
        let waived = self.release.repo(&repo.repo).map(|it| &it.waived_tests);
        let is_known = |name: &String| {
            repo.failing_on_target.contains(name) || waived.is_some_and(|it| it.contains(name))
        };
        let failing = repo.result.iter().flat_map(|it| &it.failing);
        let sought: Vec<_> = failing.filter(|name| !is_known(name)).collect();
        match sought.is_empty() {
            true => result.is_red() && !result.fails_only(is_known),
            false => result.failing.iter().any(|name| sought.contains(&name)),
        }
    }

    /// Finds the member at which the merges turn red. If that passes alone, finds the earlier one
    /// that it needs, and so on.
    async fn bisect(&mut self) -> Result<Vec<Key>> {
        let (mut before, mut culprits) = (self.run.members.as_slice(), Vec::new());
        if self.red.is_empty() {
            return Ok(culprits);
        }
        // Where the release is just this member, it has failed twice already.
        if before.len() == 1 && self.run.repos.iter().all(|it| !it.integration.by_hand) {
            return Ok(before.to_vec());
        }
        while !before.is_empty() && culprits.len() < MOST_CULPRITS {
            let with = |count: usize| [&before[..count], &culprits].concat();
            let (mut green, mut red) = (0, before.len());
            while red - green > 1 {
                let middle = green.midpoint(red);
                *if self.fails(&with(middle)).await? { &mut red } else { &mut green } = middle;
            }
            let suspects = with(red);
            culprits.insert(0, before[green].clone());
            before = &before[..green];
            if self.fails(&culprits).await? {
                return Ok(culprits);
            }
            if !self.fails(&suspects).await? {
                return Err(no_answer(
                    "The members pass together in another worktree. The cause may be a commit \
                     made by hand, or a file that an earlier run left in the release's worktree.",
                ));
            }
        }
        Err(no_answer("No member, pair or three of them fail by themselves."))
    }

    async fn fails(&mut self, members: &[Key]) -> Result<bool> {
        let tips = self.merged(members).await?;
        if let Some(known) = self.seen.get(&trees(&tips)) {
            return Ok(*known);
        }
        let what = format!("{} of the {} requirements", members.len(), self.run.members.len());
        let results = self.test(&tips, &what).await?;
        let shows =
            |repo: &TestedRepo| results.get(&repo.repo).is_some_and(|it| self.shows(repo, it));
        let fails = self.red.iter().any(shows);
        self.seen.insert(trees(&tips), fails);
        Ok(fails)
    }

    /// What each repo would hold with only these members.
    async fn merged(&self, members: &[Key]) -> Result<PerRepo<Tip>> {
        let release = self.release;
        let repos: Vec<_> = release.repos.iter().map(|it| (&it.repo, it)).collect();
        each(self.context, &release.owner(), repos, |site, repo| async move {
            let (branch, integration) = integrated(repo)?;
            if repo.published.is_some() {
                return Ok(integration.release.clone());
            }
            let (ledger, mut tip) =
                (Ledger { site: &site, release, branch }, integration.target.clone());
            for merged in integration.features.iter().filter(|it| members.contains(&it.requirement))
            {
                tip = merge(&ledger, tip, merged).await?;
            }
            Ok(tip)
        })
        .await
    }

    async fn test(&mut self, tips: &PerRepo<Tip>, what: &str) -> Result<PerRepo<TestResult>> {
        let (context, owner) = (self.context, self.release.owner());
        let worktrees = &each(context, &owner, tips, check_out).await?;
        self.blame.runs += 1;
        let red = self.red.iter().filter_map(|it| Some((&it.repo, &it.command.as_ref()?.command)));
        each(context, &owner, red.collect::<Vec<_>>(), |site, command| async move {
            let _turn = site.turn(Lane::Tests).await?;
            site.progress(format!("running the tests on {what}")).await?;
            site.judge(&worktrees[site.name()], command, tools::Purpose::Test).await
        })
        .await
    }
}

/// Merges a member in memory, with the release's resolutions where it conflicts.
async fn merge(ledger: &Ledger<'_>, mut tip: Tip, merged: &Merged) -> Result<Tip> {
    let objects = &ledger.site.mirror.objects;
    while !objects.contains(&tip.commit, &merged.commit).await? {
        let Change { base, head } = objects.change(&tip.commit, &merged.commit).await?;
        let (applied, tree) = match objects.transplant(&base.tree, &head.tree, &tip.tree).await? {
            Some(tree) => (head.commit, tree),
            None => resolution::fitting(ledger, &tip, &Step::Member(merged.clone()))
                .await?
                .map(|fit| (fit.applied, fit.tree))
                .ok_or_else(|| {
                    no_answer(&format!("{} does not merge without the others.", merged.requirement))
                })?,
        };
        let commit = objects.record(&tree, &[tip.commit, applied], "A trial merge").await?;
        tip = Tip { commit, tree };
    }
    Ok(tip)
}

fn trees(tips: &PerRepo<Tip>) -> Vec<Sha> {
    tips.values().map(|it| it.tree.clone()).collect()
}

fn no_answer(why: &str) -> Error {
    Error::new(Code::Conflict, why)
}
