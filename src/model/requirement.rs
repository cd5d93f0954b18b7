//! One change across one or more repos.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Requirement {
    pub id: RequirementId,
    pub key: Key,
    pub title: String,
    pub description: String,
    pub criteria: Vec<String>,
    pub attachments: Vec<Attachment>,
    /// Lower goes first.
    pub priority: u32,
    pub labels: Vec<String>,
    pub due: Option<Date>,
    /// The requirements that must be released before its development starts.
    pub after: Vec<Key>,
    /// Derived: those of `after` that are not released yet.
    pub waiting_for: Vec<Key>,
    pub budget: Budget,
    pub mode: Mode,
    pub status: RequirementStatus,
    /// `None` for a manual requirement.
    pub stage: Option<Stage>,
    pub repos: Vec<Feature>,
    pub worktrees: Worktrees,
    pub assigned: Assigned,
    pub autopilot: bool,
    /// It gets a release of its own when development completes.
    pub ship: bool,
    /// No design review and no planning run; one step, and one review.
    pub quick: bool,
    /// It continues a feature branch that already exists.
    pub adopt: bool,
    /// How far the engine may take development before it waits for a command.
    pub goal: Option<DevelopmentGoal>,
    /// The commit message that `finish` was given.
    pub finish_message: Option<String>,
    pub paused: bool,
    pub archived: bool,
    /// Its open release, or the one that published it.
    pub release: Option<Key>,
    /// Its release is publishing, so nothing about it may change.
    pub locked: bool,
    pub clarifications: Vec<Clarification>,
    /// Changes that a person asked for while the coder was busy. They are its next task.
    pub requested: Vec<String>,
    pub design: Design,
    /// The last one is current, and the others are read-only.
    pub cycles: Vec<Cycle>,
    /// Agent jobs started, against the run cap.
    pub runs: Rounds,
    /// How many more jobs a person has allowed although the budget is spent.
    pub runs_over_budget: u32,
    pub waivers: Vec<Waiver>,
    /// What the last finish refused to push.
    pub leaks: Vec<Leak>,
    /// False alarms.
    pub waived_leaks: Vec<Leak>,
    pub block: Option<Block>,
    /// Steps run at once, so several can be blocked. These come up once `block` is lifted.
    pub later_blocks: Vec<Block>,
    pub standing: Standing,
}

impl Requirement {
    pub fn new(id: RequirementId, key: Key, title: String, mode: Mode, now: Timestamp) -> Self {
        let ai_native = mode == Mode::AiNative;
        Self {
            id,
            key,
            title,
            description: String::new(),
            criteria: Vec::new(),
            attachments: Vec::new(),
            priority: 100,
            labels: Vec::new(),
            due: None,
            after: Vec::new(),
            waiting_for: Vec::new(),
            budget: Budget::default(),
            mode,
            status: RequirementStatus::Active,
            stage: ai_native.then_some(Stage::PendingAcceptance),
            repos: Vec::new(),
            worktrees: Worktrees::Absent,
            assigned: Assigned::default(),
            autopilot: ai_native,
            ship: false,
            quick: false,
            adopt: false,
            goal: None,
            finish_message: None,
            paused: false,
            archived: false,
            release: None,
            locked: false,
            clarifications: Vec::new(),
            requested: Vec::new(),
            design: Design::default(),
            cycles: Vec::new(),
            runs: Rounds::default(),
            runs_over_budget: 0,
            waivers: Vec::new(),
            leaks: Vec::new(),
            waived_leaks: Vec::new(),
            block: None,
            later_blocks: Vec::new(),
            standing: Standing::new(now),
        }
    }

    pub fn owner(&self) -> Owner {
        Owner::Requirement(self.key.clone())
    }

    pub fn feature(&self, repo: &RepoName) -> Option<&Feature> {
        self.repos.iter().find(|it| it.repo == *repo)
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.status, RequirementStatus::Completed | RequirementStatus::Cancelled)
    }

    /// The cycle that is being built. There is none while designs are being written.
    pub fn cycle(&self) -> Option<&Cycle> {
        self.cycles.last().filter(|_| self.design.finals.is_some())
    }

    pub fn cycle_mut(&mut self) -> Option<&mut Cycle> {
        self.cycles.last_mut().filter(|_| self.design.finals.is_some())
    }

    pub fn steps(&self) -> &[Step] {
        self.cycle().map_or(&[], |cycle| &cycle.steps)
    }

    pub fn step(&self, part: Part) -> Option<&Step> {
        self.steps().iter().find(|it| it.is(part))
    }

    pub fn step_mut(&mut self, part: Part) -> Option<&mut Step> {
        self.cycle_mut()?.steps.iter_mut().find(|it| it.is(part))
    }

    pub fn steps_left(&self) -> usize {
        self.steps().iter().filter(|it| !it.is_done()).count()
    }

    /// A step's work, or with no step that on the whole: first the designs, later the change.
    pub fn work(&self, part: Part) -> &Work {
        let Some(cycle) = self.cycle() else { return &self.design.work };
        self.step(part).map_or(&cycle.closing, |step| &step.work)
    }

    pub fn work_mut(&mut self, part: Part) -> &mut Work {
        let Some(cycle) = self.cycles.last_mut().filter(|_| self.design.finals.is_some()) else {
            return &mut self.design.work;
        };
        let step = cycle.steps.iter_mut().find(|it| it.is(part));
        step.map_or(&mut cycle.closing, |step| &mut step.work)
    }

    pub fn track(&self, part: Part) -> Option<&Track> {
        self.step(part)?.track.as_ref()
    }

    /// The tracks that no step works on any more, whose worktrees may go.
    pub fn spent_tracks(&self) -> impl Iterator<Item = &Track> {
        let current = self.cycle().filter(|_| !self.is_closed()).map(|it| it.number);
        self.cycles.iter().flat_map(move |cycle| {
            let spent = move |step: &&Step| step.is_done() || Some(cycle.number) != current;
            cycle.steps.iter().filter(spent).filter_map(|step| step.track.as_ref())
        })
    }

    /// The repos as a part works in them: on the feature branches, or on those of its track.
    pub fn features(&self, part: Part) -> Vec<Feature> {
        let mut features = self.repos.clone();
        let Some(track) = self.track(part) else { return features };
        for feature in &mut features {
            feature.branch = Some(track.branch(&self.key));
            if let Some(Committed { change, check }) = track.repos.get(&feature.repo).cloned() {
                (feature.change, feature.check) = (Some(change), check);
            }
        }
        features
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.block.iter().chain(&self.later_blocks)
    }

    pub fn is_unchanged(&self) -> bool {
        self.repos.iter().all(|it| it.change.as_ref().is_none_or(Change::is_empty))
    }

    /// Whether every branch has the very tree that the final review passed.
    pub fn is_reviewed(&self) -> bool {
        self.repos.iter().all(|it| {
            it.reviewed.is_some()
                && it.reviewed.as_ref() == it.change.as_ref().map(|it| &it.head.tree)
        })
    }

    pub fn begin_developing(&mut self) {
        if self.stage == Some(Stage::PendingDevelopment) {
            self.stage = Some(Stage::Developing);
        }
    }
}

words!(
    /// The git-level stage, which manual requirements have too.
    RequirementStatus { Active, CleanupPending, Ready, Completed, Cancelled }
);

words!(
    /// The business stage of an AI-native requirement.
    Stage {
        PendingAcceptance,
        Analyzing,
        AnalysisCompleted,
        PendingDevelopment,
        Developing,
        DevelopmentCompleted,
        Testing,
        TestingCompleted,
        PendingRelease,
        Releasing,
        Released,
    }
);

words!(Worktrees {
    Absent,
    /// Good for reading. They may lag behind the target, and `setup` may not have run.
    CheckedOut,
    Ready,
});

words!(DevelopmentGoal {
    Prepare,
    /// The plan, and only those of its steps that a person has asked for.
    Plan,
    Develop,
    Finish,
});

/// What a requirement's agent runs may use before a person is asked. Null is no bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    /// Input and output together.
    pub tokens: Option<u64>,
    /// Counts only the runs whose provider reports a cost.
    pub cost_usd: Option<f64>,
}

/// A requirement's part in one repo.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    pub repo: RepoName,
    pub target: Branch,
    /// The branch that is ours. Recorded before it is created.
    pub branch: Option<Branch>,
    /// Where the branch stood when the engine last looked.
    pub change: Option<Change>,
    /// The tree that passed the final review. Integration accepts no other.
    pub reviewed: Option<Sha>,
    /// The commit that `finish` last pushed.
    pub pushed: Option<Sha>,
    /// The result of the last `check`.
    pub check: Option<TestResult>,
    /// How the target fares without the change.
    pub baseline: Option<Baseline>,
}

impl Feature {
    pub fn new(repo: RepoName, target: Branch) -> Self {
        Self {
            repo,
            target,
            branch: None,
            change: None,
            reviewed: None,
            pushed: None,
            check: None,
            baseline: None,
        }
    }
}

/// What a feature branch adds to its target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The merge base with the target.
    pub base: Tip,
    pub head: Tip,
}

impl Change {
    pub fn is_empty(&self) -> bool {
        self.base.tree == self.head.tree
    }
}

/// Choices that override the pools and the default policies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Assigned {
    pub analysis_agent: Option<AgentName>,
    pub coding_agent: Option<AgentName>,
    pub review_agent: Option<AgentName>,
    pub testing_agent: Option<AgentName>,
    pub analysis_policy: Option<PolicyName>,
    pub development_policy: Option<PolicyName>,
}

impl Assigned {
    pub fn agent(&self, role: Role) -> Option<&AgentName> {
        match role {
            Role::Analysis => self.analysis_agent.as_ref(),
            Role::Coding => self.coding_agent.as_ref(),
            Role::Review => self.review_agent.as_ref(),
            Role::Testing => self.testing_agent.as_ref(),
            Role::Coordinator => None,
        }
    }

    pub fn policy(&self, kind: PolicyKind) -> Option<&PolicyName> {
        match kind {
            PolicyKind::Analysis => self.analysis_policy.as_ref(),
            PolicyKind::Development => self.development_policy.as_ref(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Clarification {
    pub questions: Vec<Question>,
    pub answer: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Design {
    pub work: Work,
    pub latest: Option<Designs>,
    /// What a person chose.
    pub finals: Option<Designs>,
    /// The analysis found the change small enough for the quick way.
    pub small: bool,
    /// An imported plan. It holds until an agent writes other designs.
    pub plan: Vec<PlannedStep>,
}
