//! A store and a git in memory, and a record of what was really seen by whom.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use jiff::SignedDuration;

use crate::model::*;
use crate::rules::*;
use crate::{Code, Result};

/// Spends one random number on a few choices.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, sides: u64) -> u64 {
        let roll = self.0 % sides;
        self.0 /= sides;
        roll
    }

    pub fn flip(&mut self) -> bool {
        self.below(2) == 0
    }

    pub fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<_> = items.into_iter().collect();
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len() as u64) as usize))
    }
}

pub fn tip(content: impl Hash) -> Tip {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    let sha: Sha = format!("{:040x}", hasher.finish()).parse().unwrap();
    Tip { commit: sha.clone(), tree: sha }
}

#[derive(Default)]
pub struct World {
    pub requirements: Vec<Requirement>,
    pub releases: Vec<Release>,
    pub ledger: Ledger,
    /// Counts the edits to each requirement's code.
    pub edits: BTreeMap<Key, u32>,
    pub targets: BTreeMap<RepoName, Sha>,
    /// The last pull request of each release in each repo.
    pub forge: BTreeMap<(Key, RepoName), PullRequest>,
    pub seen: Seen,
    pub pushes: u32,
    log: Vec<String>,
}

/// Kept from the commands that were sent, and not from what the rules made of them.
#[derive(Default)]
pub struct Seen {
    pub finals_chosen: BTreeSet<Key>,
    /// Trees that passed a final review, or whose review a person waived.
    pub reviewed: BTreeSet<Sha>,
    /// The trees that the engine's own tests passed, or that a person let go untested, by run.
    pub tested: BTreeSet<(TestRunId, Sha)>,
    pub confirmed: BTreeSet<TestRunId>,
    pub requests: BTreeSet<RequestState>,
}

impl World {
    /// The first `by_request` of its two repos take pull requests.
    pub fn new(by_request: usize) -> Self {
        let mut settings = settings::defaults();
        let mut world = Self::default();
        for (name, test) in [("api", Some("make test".to_owned())), ("web", None)] {
            let repo = Repo::new(name.parse().unwrap(), name.into(), "main".parse().unwrap());
            world.targets.insert(repo.name.clone(), tip(name).commit);
            settings.repos.push(Repo { check: test.clone(), test, ..repo });
        }
        settings.repos.iter_mut().take(by_request).for_each(|it| it.deliver = Deliver::Pr);
        settings.agents.push(Agent::new("agent".parse().unwrap(), Provider::Command));
        world.ledger.settings = Arc::new(settings);
        world
    }

    pub fn story(&self) -> String {
        self.log[self.log.len().saturating_sub(60)..].join("\n")
    }

    pub fn requirement(&self, key: &Key) -> &Requirement {
        self.requirements.iter().find(|it| it.key == *key).unwrap()
    }

    pub fn release(&self, key: &Key) -> &Release {
        self.releases.iter().find(|it| it.key == *key).unwrap()
    }

    /// What a requirement's branch holds in a repo, were everything committed now.
    pub fn change(&self, key: &Key, repo: &RepoName) -> Change {
        let edits = self.edits.get(key).copied().unwrap_or(0);
        Change { base: tip((key, repo, 0)), head: tip((key, repo, edits)) }
    }

    pub fn edit(&mut self, key: &Key) {
        *self.edits.entry(key.clone()).or_default() += 1;
    }

    /// The promise, checked at the moment that it matters: at a push, or as a pull request opens.
    pub fn check_promise(&mut self, key: &Key, repo: &ReleaseRepo) {
        let (release, seen, story) = (self.release(key), &self.seen, self.story());
        let Integration { target, features, release: built, by_hand, .. } =
            repo.integration.as_ref().unwrap();
        assert_eq!(target.commit, self.targets[&repo.repo]);
        let members =
            release.members.iter().filter(|it| self.requirement(it).feature(&repo.repo).is_some());
        assert!(members.eq(features.iter().map(|it| &it.requirement)), "not the members:\n{story}");
        for Merged { requirement, commit } in features {
            assert_eq!(self.requirement(requirement).status, RequirementStatus::Ready, "{story}");
            assert!(self.requirement(requirement).requested.is_empty(), "comments lost:\n{story}");
            assert!(seen.finals_chosen.contains(requirement), "no finals:\n{story}");
            assert!(seen.reviewed.contains(commit), "not reviewed:\n{story}");
        }
        assert!(!by_hand || seen.reviewed.contains(&built.tree), "not reviewed:\n{story}");
        let run = release.test_run.unwrap();
        assert!(seen.tested.contains(&(run, built.tree.clone())), "not tested:\n{story}");
        assert!(seen.confirmed.contains(&run), "not confirmed:\n{story}");
        self.pushes += 1;
    }

    /// Loads what the store would, decides, and keeps the result.
    pub fn send(&mut self, owner: &Owner, command: Command) -> Result<Receipt> {
        let release = match owner {
            Owner::Release(key) => Some(key.clone()),
            Owner::Chat(_) => None,
            Owner::Requirement(key) => {
                self.requirements.iter().find(|it| it.key == *key).and_then(|it| it.release.clone())
            }
        };
        let loaded = |it: &&Requirement| match owner {
            Owner::Release(_) => true,
            Owner::Chat(_) => false,
            Owner::Requirement(key) => it.key == *key || release.is_some() && it.release == release,
        };
        let (own, rivals) = self
            .releases
            .iter()
            .cloned()
            .partition::<Vec<_>, _>(|it| Some(&it.key) == release.as_ref());
        let mut state = State {
            talk: Default::default(),
            requirements: self.requirements.iter().filter(loaded).cloned().collect(),
            release: own.into_iter().next(),
            rivals: rivals.into_iter().filter(|it| it.queue != QueuePlace::Out).collect(),
            taken: self
                .releases
                .iter()
                .map(Release::owner)
                .chain(self.requirements.iter().map(Requirement::owner))
                .collect(),
            ledger: self.ledger.clone(),
        };
        let has_prerequisites = state.requirements.iter().any(|it| !it.after.is_empty())
            || matches!(command, Command::Requirement(RequirementCommand::Update(_)));
        state.ledger.prerequisites =
            self.requirements.iter().filter(|_| has_prerequisites).cloned().collect();
        if owner.release().is_some() {
            let named =
                |it: &Requirement| it.release.is_none() && it.status == RequirementStatus::Ready;
            let folds = matches!(command, Command::Release(ReleaseCommand::Fold));
            state
                .requirements
                .retain(|it| it.release == release || named(it) || folds && it.release.is_some());
        }
        let now = self.ledger.now + SignedDuration::from_mins(5);
        self.ledger.now = now;
        let shown = format!("{owner} <- {command:.200?}").chars().take(160).collect();
        let request = Request { owner: owner.clone(), command, origin: Origin::default() };
        let (after, receipt) = decide(&state, request, now).inspect_err(|error| {
            assert_ne!(error.code, Code::Internal, "{error}: {shown}\n{}", self.story());
        })?;
        self.log.push(shown);
        self.keep(after);
        Ok(receipt)
    }

    fn keep(&mut self, State { requirements, release, rivals, mut ledger, .. }: State) {
        for it in requirements {
            self.requirements.retain(|old| old.key != it.key);
            self.requirements.push(it);
        }
        for it in release.into_iter().chain(rivals) {
            self.releases.retain(|old| old.key != it.key);
            self.releases.push(it);
        }
        self.requirements.sort_by_key(|it| it.id);
        self.releases.sort_by_key(|it| it.id);
        self.log
            .extend(ledger.events.drain(..).map(|it| format!("    {}: {}", it.key, it.message)));
        ledger.texts.clear();
        ledger.jobs.retain(|it| it.status != JobStatus::Succeeded);
        ledger.runs.retain(|it| it.status == RunStatus::Running);
        ledger.approvals.retain(|it| it.status == ApprovalStatus::Pending);
        ledger.operations.retain(|it| it.status == OperationStatus::Running);
        ledger.artifacts.retain(|it| it.kind <= ArtifactKind::TechnicalDesign);
        ledger.test_runs.retain(|run| self.releases.iter().any(|it| it.test_run == Some(run.id)));
        self.ledger = ledger;
    }
}
