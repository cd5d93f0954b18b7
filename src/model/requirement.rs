//! One change across one or more repos.

use std::collections::BTreeMap;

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
    /// Lower goes first.
    pub priority: u32,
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
    pub waivers: Vec<Waiver>,
    pub block: Option<Block>,
    pub standing: Standing,
}

impl Requirement {
    pub fn owner(&self) -> Owner {
        Owner::Requirement(self.key.clone())
    }

    pub fn feature(&self, repo: &RepoName) -> Option<&Feature> {
        self.repos.iter().find(|it| it.repo == *repo)
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.status, RequirementStatus::Completed | RequirementStatus::Cancelled)
    }

    /// The step that is being worked on.
    pub fn step(&self) -> Option<&Step> {
        self.cycles.last()?.steps.iter().find(|it| it.work.phase != Phase::Passed)
    }

    /// What is being worked on: the designs, then each step, then the whole change.
    pub fn work(&self) -> &Work {
        let Some(cycle) = self.cycles.last() else { return &self.design.work };
        self.step().map_or(&cycle.closing, |step| &step.work)
    }

    pub fn work_mut(&mut self) -> &mut Work {
        let Some(cycle) = self.cycles.last_mut() else { return &mut self.design.work };
        let mut steps = cycle.steps.iter_mut().map(|step| &mut step.work);
        steps.find(|it| it.phase != Phase::Passed).unwrap_or(&mut cycle.closing)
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

words!(DevelopmentGoal { Prepare, Develop, Finish });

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Design {
    pub work: Work,
    pub latest: Option<Designs>,
    /// What a person chose.
    pub finals: Option<Designs>,
}

/// One attempt at one final technical design.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cycle {
    pub number: u32,
    pub designs: Designs,
    /// What a person said when asking for this cycle.
    pub note: Option<String>,
    pub plan: Option<ArtifactId>,
    /// In an order that puts each step after those it depends on.
    pub steps: Vec<Step>,
    /// The final review, and the fixes that it, a bug or a person asks for.
    pub closing: Work,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub plan: PlannedStep,
    /// Each repo's commit when the step began. Empty until then.
    pub from: BTreeMap<RepoName, Sha>,
    pub work: Work,
}

/// Something that an author writes and reviewers judge: the designs, a step, or the whole change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub phase: Phase,
    /// What the author has to address next.
    pub feedback: Option<Feedback>,
    /// The agent that wrote it last.
    pub author: Option<AgentName>,
    pub session: Option<Session>,
    /// The author's own account of its last run.
    pub summary: Option<String>,
    /// The passing reviews of what is there now.
    pub passes: u32,
    /// The last review that failed.
    pub findings: Option<ArtifactId>,
    pub failed_reviews: Rounds,
    pub failed_checks: Rounds,
}

impl Work {
    pub fn new(phase: Phase) -> Self {
        Self {
            phase,
            feedback: None,
            author: None,
            session: None,
            summary: None,
            passes: 0,
            findings: None,
            failed_reviews: Rounds::default(),
            failed_checks: Rounds::default(),
        }
    }

    pub fn send_back(&mut self, feedback: Feedback) {
        self.phase = Phase::Write;
        self.feedback = Some(feedback);
    }

    pub fn reset_rounds(&mut self) {
        self.failed_reviews = Rounds::default();
        self.failed_checks = Rounds::default();
    }

    /// There is a new version, which no review has seen.
    pub fn await_review(&mut self) {
        self.phase = Phase::Review;
        self.passes = 0;
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Phase {
    Write,
    /// The author needs a person's answer before it goes on.
    Ask(Subject),
    /// The engine commits the code and checks it.
    Commit,
    Review,
    Passed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Feedback {
    Review(ArtifactId),
    /// A repo's `check` or one of its git hooks refused the work.
    Check {
        repo: RepoName,
        command: String,
        output: String,
    },
    NoChange,
    Person(String),
    Bugs(Vec<BugId>),
}
