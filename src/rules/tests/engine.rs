//! Plays the agents and the operations, well or badly.

use serde_json::{Value, json};

use super::world::{Dice, World, tip};
use crate::model::*;
use crate::rules::{Command, JobCommand};
use crate::{Code, Error, Result};

/// How a job or an operation goes: 0 is well, and each other number is one way of going wrong.
type Luck = u64;

impl World {
    pub fn misbehave(&mut self, dice: &mut Dice) {
        let luck = 1 + dice.below(6);
        self.work(dice, luck);
    }

    /// Moves one job or operation on, and says whether there was any.
    pub fn work(&mut self, dice: &mut Dice, luck: Luck) -> bool {
        let jobs: Vec<_> =
            self.ledger.jobs.iter().filter(|it| it.is_open() && !it.held).cloned().collect();
        let Some(choice) = dice.pick(0..jobs.len() + self.ledger.operations.len()) else {
            return false;
        };
        match jobs.get(choice) {
            Some(job) => self.run(job, luck),
            None => {
                let operation = self.ledger.operations[choice - jobs.len()].clone();
                if let Some(result) = self.perform(&operation, luck) {
                    self.send(&operation.owner, Command::Performed(operation.id, result)).unwrap();
                }
            }
        }
        true
    }

    fn run(&mut self, job: &Job, luck: Luck) {
        let Some(run) = job.active_run() else {
            self.send(&job.owner, Command::Job(job.id, JobCommand::Claim)).unwrap();
            return;
        };
        let end = match (luck, job.kind.role()) {
            (4, _) => RunEnd::Failed(Error::new(Code::AgentFailed, "crashed")),
            (5, Role::Review) => RunEnd::Moved,
            (5, _) => RunEnd::Failed(Error::new(Code::SignIn, "signed out")),
            (6, Role::Coding) => {
                let subject =
                    Subject::ProviderPermission { tool: "shell".into(), summary: "curl".into() };
                let ask = JobCommand::Ask { run, request: "1".into(), subject };
                self.send(&job.owner, Command::Job(job.id, ask)).unwrap();
                return;
            }
            (6, _) => RunEnd::Output(json!("nonsense")),
            _ => RunEnd::Output(self.output(job, luck)),
        };
        let end = JobCommand::End { run, end, told: 0 };
        self.send(&job.owner, Command::Job(job.id, end)).unwrap();
    }

    fn output(&mut self, job: &Job, luck: Luck) -> Value {
        let key = job.owner.key();
        match (job.kind, luck) {
            (JobKind::Analysis, 0) => {
                json!({"requirement_design": "what", "technical_design": "how"})
            }
            (JobKind::Analysis, _) => json!({"questions": [{"text": "Which?"}]}),
            (JobKind::Plan, 0) => json!({"steps": [{"id": "a", "title": "A"}]}),
            (JobKind::Plan, 1) => json!({"steps": [
                {"id": "r", "title": "R", "read_only": true},
                {"id": "a", "title": "A"},
                {"id": "b", "title": "B"},
                {"id": "c", "title": "C", "depends_on": ["a", "r"]},
            ]}),
            (JobKind::Plan, 2) => {
                json!({"steps": [{"id": "a", "title": "A"}, {"id": "b", "title": "B"}]})
            }
            (JobKind::Plan, _) => {
                json!({"steps": [{"id": "b", "title": "B", "depends_on": ["a"]}, {"id": "a", "title": "A"}]})
            }
            (kind, 1) if kind.role() == Role::Coding => {
                json!({"blocker": "It cannot be done."})
            }
            (kind, _) if kind.role() == Role::Coding => {
                if luck == 0 && kind.writes() && job.owner.requirement().is_some() {
                    self.edit(key);
                }
                json!({"summary": "Done."})
            }
            (JobKind::InferTestCommand, _) => json!({"command": null}),
            (JobKind::Test, 1) => json!({"passed": true, "tests_ran": false}),
            (JobKind::Test, 2) => json!({"passed": true}),
            (JobKind::Test, _) => {
                let run = self.ledger.test_runs.iter().find(|it| it.release == *key).unwrap();
                let bug = json!({"requirement": run.members[0], "repo": run.repos[0].repo, "title": "Wrong"});
                let good = luck == 0 && self.release(key).is_green(run);
                json!({"passed": good, "bugs": if good { vec![] } else { vec![bug] }})
            }
            (_, 1) => json!({"passed": true, "issues": [{"severity": "high", "title": "Wrong"}]}),
            (_, 2 | 3) => json!({"passed": false}),
            (kind, _) => {
                if kind == JobKind::FinalReview {
                    self.vouch(&job.owner);
                }
                json!({"passed": true})
            }
        }
    }

    /// A reviewer, or a person who waives the review, has looked at what is committed now.
    pub fn vouch(&mut self, owner: &Owner) {
        let trees: Vec<_> = match owner {
            Owner::Requirement(key) => self
                .requirement(key)
                .repos
                .iter()
                .filter_map(|it| Some(it.change.clone()?.head.tree))
                .collect(),
            Owner::Chat(_) => Vec::new(),
            Owner::Release(key) => self
                .release(key)
                .repos
                .iter()
                .filter_map(|it| Some(it.integration.clone()?.release.tree))
                .collect(),
        };
        self.seen.reviewed.extend(trees);
    }

    /// `None` leaves the operation running, as a crash would.
    fn perform(&mut self, operation: &Operation, luck: Luck) -> Option<Result<Outcome>> {
        let key = operation.owner.key();
        if luck == 6 {
            return Some(Err(Error::new(Code::Dirty, "dirt")));
        }
        let changes = |world: &Self| -> PerRepo<Change> {
            world
                .requirement(key)
                .repos
                .iter()
                .map(|it| (it.repo.clone(), world.change(key, &it.repo)))
                .collect()
        };
        Some(Ok(match &operation.task {
            Task::Prepare { .. } => Outcome::Prepared(changes(self)),
            Task::Baseline => Outcome::Baselines(PerRepo::new()),
            Task::Commit { .. } => {
                let check = Some(result(
                    "make test",
                    if luck == 0 { Verdict::Passed } else { Verdict::Failed },
                ));
                let committed = |(repo, change)| (repo, Committed { change, check: check.clone() });
                Outcome::Committed(changes(self).into_iter().map(committed).collect())
            }
            Task::Merge { .. } if luck == 0 => Outcome::Merged(changes(self)),
            Task::Merge { .. } => Outcome::Clashed(changes(self)),
            Task::TakeIn { .. } => {
                let files = if luck == 1 { Vec::new() } else { vec!["a".to_owned()] };
                Outcome::TakenIn(changes(self).into_keys().map(|it| (it, files.clone())).collect())
            }
            // Careless on purpose: the rules must notice an unreviewed tree by themselves.
            Task::Finish { .. } => Outcome::Pushed(changes(self)),
            Task::Cleanup | Task::Shelve | Task::Retire => Outcome::Done,
            Task::Integrate { how } => self.integrate(key, *how, luck),
            Task::Test { test_run } => self.test(*test_run, luck),
            Task::Blame { .. } => {
                let members = &self.release(key).members;
                let culprits = members.iter().take(luck as usize % 3).cloned().collect();
                let broken = self.unpublished(key).into_iter().filter(|_| luck == 3);
                let broken_targets = broken.map(|it| it.repo).collect();
                let blame = Blame { culprits, broken_targets, ..Blame::default() };
                Outcome::Blamed { blame, on_target: PerRepo::new() }
            }
            Task::Verify => self.drifts(key).map_or(Outcome::Done, Outcome::Drifted),
            Task::Publish => return self.publish(operation, luck),
        }))
    }

    pub fn unpublished(&self, key: &Key) -> Vec<ReleaseRepo> {
        self.release(key).repos.iter().filter(|it| it.published.is_none()).cloned().collect()
    }

    fn features(&self, key: &Key, repo: &RepoName) -> Vec<Merged> {
        let merged = |key: &Key| {
            let commit = self.requirement(key).feature(repo)?.pushed.clone()?;
            Some(Merged { requirement: key.clone(), commit })
        };
        self.release(key).members.iter().filter_map(merged).collect()
    }

    fn moved_features(&self, key: &Key, repos: &[ReleaseRepo]) -> Vec<Drift> {
        let mut drifts = Vec::new();
        for ReleaseRepo { repo, .. } in repos {
            for Merged { requirement, commit } in self.features(key, repo) {
                let head = self.change(&requirement, repo).head;
                if head.commit != commit {
                    drifts.push(Drift::Feature { repo: repo.clone(), requirement, head });
                }
            }
        }
        drifts
    }

    pub fn drifts(&self, key: &Key) -> Option<Vec<Drift>> {
        self.drifts_in(key, &self.unpublished(key))
    }

    fn drifts_in(&self, key: &Key, repos: &[ReleaseRepo]) -> Option<Vec<Drift>> {
        let moved = |it: &&ReleaseRepo| {
            it.integration.as_ref().is_some_and(|was| was.target.commit != self.targets[&it.repo])
        };
        let targets = repos.iter().filter(moved).map(|it| Drift::Target { repo: it.repo.clone() });
        let drifts: Vec<_> = targets.chain(self.moved_features(key, repos)).collect();
        (!drifts.is_empty()).then_some(drifts)
    }

    pub fn note(&mut self, operation: &Operation, repo: &RepoName, note: Note) {
        self.send(&operation.owner, Command::Note(operation.id, repo.clone(), note)).unwrap();
    }

    fn integrate(&self, key: &Key, how: Rebuild, luck: Luck) -> Outcome {
        let moved = self.moved_features(key, &self.unpublished(key));
        if !moved.is_empty() {
            return Outcome::Drifted(moved);
        }
        let merge = |ReleaseRepo { repo, .. }| {
            let (features, commit) = (self.features(key, &repo), self.targets[&repo].clone());
            let by_hand = matches!(how, Rebuild::Continue | Rebuild::Resolved) || luck == 2;
            let release =
                tip((&commit, by_hand, features.iter().map(|it| &it.commit).collect::<Vec<_>>()));
            let target = Tip { tree: commit.clone(), commit };
            let requirement =
                features.last().filter(|_| luck != 1).map(|it| it.requirement.clone());
            let record = release.commit.clone();
            let resolution =
                Resolution { record, requirement: requirement.clone(), by_agent: true };
            let conflict = Conflict {
                requirement,
                with: Vec::new(),
                files: vec!["a".into()],
                target: (luck == 3).then(|| target.commit.clone()),
                refusal: None,
            };
            let integration = Integration {
                target,
                features,
                release,
                by_hand,
                resolutions: Vec::from_iter((how == Rebuild::Resolved).then_some(resolution)),
                weakened: Vec::new(),
                inferred_test: None,
            };
            (repo, if matches!(luck, 1 | 3 | 4) { Err(conflict) } else { Ok(integration) })
        };
        Outcome::Integrated(self.unpublished(key).into_iter().map(merge).collect())
    }

    fn test(&mut self, id: TestRunId, luck: Luck) -> Outcome {
        let run = self.ledger.test_runs.iter().find(|it| it.id == id).unwrap();
        let verdict =
            [Verdict::Passed, Verdict::NoTests, Verdict::TimedOut].get(luck as usize).copied();
        let mut results = PerRepo::new();
        for repo in run.repos.iter().filter(|it| it.result.is_none() && it.untested.is_none()) {
            let result =
                result(&repo.command.as_ref().unwrap().command, verdict.unwrap_or(Verdict::Failed));
            if result.verdict == Verdict::Passed {
                self.seen.tested.insert((id, repo.integration.release.tree.clone()));
            }
            results
                .insert(repo.repo.clone(), Tested { result, flaky: None, counts_on_target: None });
        }
        Outcome::Tested(results)
    }

    /// One repo a call, so that anything can happen between two pushes.
    fn publish(&mut self, operation: &Operation, luck: Luck) -> Option<Result<Outcome>> {
        let key = operation.owner.key();

        let left = match self.follow_requests(operation) {
            Ok(left) => left,
            Err(closed) => return Some(Err(closed)),
        };
        let Some(repo) = left.first().cloned() else {
            let is_out = self.unpublished(key).is_empty();
            return Some(Ok(if is_out { Outcome::Done } else { Outcome::AwaitsMerge }));
        };
        if repo.pushing.is_some() {
            self.note(operation, &repo.repo, Note::NotPushed);
        }
        if let Some(drifts) = self.drifts_in(key, &left) {
            return Some(Ok(Outcome::Drifted(drifts)));
        }
        if self.ledger.settings.repo(&repo.repo).unwrap().deliver == Deliver::Pr {
            return self.open_request(operation, &repo, luck).err().map(Err);
        }
        let commit = repo.integration.clone().unwrap().release.commit;
        self.note(operation, &repo.repo, Note::Pushing(commit.clone()));
        match luck {
            0 => {
                self.check_promise(key, &repo);
                self.targets.insert(repo.repo.clone(), commit.clone());
            }
            1 => return Some(Err(Error::new(Code::Timeout, "no answer"))),
            _ => {
                self.note(operation, &repo.repo, Note::NotPushed);
                return Some(Err(Error::new(Code::PushRefused, "refused")));
            }
        }
        self.note(operation, &repo.repo, Note::Published(commit));
        None
    }
}

fn result(command: &str, verdict: Verdict) -> TestResult {
    let (command, output) = (command.into(), String::new());
    TestResult {
        command,
        verdict,
        exit_code: None,
        counts: None,
        failing: Vec::new(),
        all_named: false,
        output,
        duration_ms: 0,
    }
}
