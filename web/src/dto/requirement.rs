use std::ops::Deref;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workspace_core::home::Home;
use workspace_core::limits::{KIB, excerpt};
use workspace_core::model::*;
use workspace_core::rules::requirement::{RequirementAction, actions, refusal};

use super::Locked;

/// A requirement as a list shows it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RequirementSummary {
    pub key: Key,
    pub title: String,
    /// In a list it is cut to about 1 KiB.
    pub description: String,
    pub mode: Mode,
    pub status: RequirementStatus,
    /// Null for a manual requirement.
    pub workflow_status: Option<Stage>,
    pub health: Health,
    pub priority: u32,
    pub labels: Vec<String>,
    pub due: Option<Date>,
    /// The requirements that have yet to be released before its development starts.
    pub waiting_for: Vec<Key>,
    /// What `If-Match` is compared with.
    pub revision: u64,
    pub release: Option<Key>,
    pub repos: Vec<FeatureView>,
    pub archived: bool,
    /// What a person may do now, with what moves the work on first.
    pub actions: Vec<RequirementAction>,
    pub block: Option<Block>,
    /// What `unblock` can be asked for. Empty when it is not blocked.
    pub ways_on: Vec<WayOn>,
    /// The question that waits for a person: its own, or its release's.
    pub approval: Option<ApprovalId>,
    pub job: Option<JobId>,
    /// The running operation. In the reply to a write: the one that the write left running,
    /// which may have ended since.
    pub operation: Option<OperationId>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// A requirement's part in one repo.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct FeatureView {
    pub name: RepoName,
    pub target: Branch,
    /// Null until the branch is made.
    pub branch: Option<Branch>,
    /// The worktree. Null while there is none.
    pub path: Option<String>,
    /// The branch's commit when the engine last looked.
    pub head_sha: Option<Sha>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RequirementDetail {
    #[serde(flatten)]
    pub summary: RequirementSummary,
    pub locked: Vec<Locked<RequirementAction>>,
    pub acceptance_criteria: Vec<String>,
    pub attachments: Vec<Attachment>,
    /// The folder that holds the worktrees. Null while there are none.
    pub folder: Option<String>,
    pub assigned: Assigned,
    pub autopilot: bool,
    pub ship: bool,
    pub quick: bool,
    pub after: Vec<Key>,
    pub budget: Budget,
    pub clarifications: Vec<Clarification>,
    /// Null for a manual requirement.
    pub design: Option<DesignView>,
    /// The last one is current.
    pub cycles: Vec<CycleView>,
    /// One for each repo.
    pub evidence: Vec<Evidence>,
    pub waivers: Vec<Waiver>,
    /// Agent jobs started, against the run cap.
    pub runs: Rounds,
    pub usage: Usage,
}

/// What is known about the change in one repo.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Evidence {
    pub repo: RepoName,
    /// How the target fares without the change.
    pub baseline: Option<Baseline>,
    /// Whether its `setup`, `check` and tests are confined.
    pub sandboxed: bool,
    /// The result of the last `check`.
    pub check: Option<TestResult>,
    /// The tree that passed the final review.
    pub reviewed_tree: Option<Sha>,
    /// The commit that `finish` last pushed.
    pub pushed_sha: Option<Sha>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DesignView {
    pub work: WorkView,
    pub latest: Option<Designs>,
    /// What a person chose.
    pub finals: Option<Designs>,
    /// After a change to the requirement: the designs that were built from so far.
    pub previous: Option<Designs>,
    /// The finals gate offers the quick way.
    pub small: bool,
    /// The steps that were imported with the designs, until the finals are chosen.
    pub imported_plan: Vec<PlannedStep>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CycleView {
    pub number: u32,
    pub designs: Designs,
    pub note: Option<String>,
    pub plan: Option<ArtifactId>,
    pub steps: Vec<StepView>,
    pub final_review: WorkView,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct StepView {
    pub id: String,
    pub title: String,
    pub instructions: String,
    pub depends_on: Vec<String>,
    /// Outermost first.
    pub headings: Vec<String>,
    pub read_only: bool,
    pub started: bool,
    pub skipped: Option<Skip>,
    /// The folder of its own worktrees, while it runs beside other steps.
    pub folder: Option<String>,
    pub work: WorkView,
}

/// Where the designs, a step or the whole change stands between its author and its reviewers.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct WorkView {
    pub phase: WorkPhase,
    pub author: Option<AgentName>,
    /// The author's own account of its last run.
    pub summary: Option<String>,
    /// The passing reviews of what is there now.
    pub passes: u32,
    /// The last review that failed.
    pub findings: Option<ArtifactId>,
    pub failed_reviews: Rounds,
    pub failed_checks: Rounds,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum WorkPhase {
    Write,
    Ask,
    Commit,
    Review,
    Merge,
    Passed,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Finish {
    /// The message for what is still uncommitted.
    pub message: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ChangeRequest {
    /// What is to be different.
    pub text: String,
}

impl RequirementSummary {
    pub(crate) fn new(it: &Requirement, home: &Home) -> Self {
        let feature = |feature: &Feature| FeatureView {
            name: feature.repo.clone(),
            target: feature.target.clone(),
            branch: feature.branch.clone(),
            path: (it.worktrees != Worktrees::Absent)
                .then(|| home.worktree(&it.owner(), &feature.repo).display().to_string()),
            head_sha: feature.change.as_ref().map(|change| change.head.commit.clone()),
        };
        Self {
            key: it.key.clone(),
            title: it.title.clone(),
            description: excerpt(&it.description, KIB),
            mode: it.mode,
            status: it.status,
            workflow_status: it.stage,
            health: it.standing.health,
            priority: it.priority,
            labels: it.labels.clone(),
            due: it.due,
            waiting_for: it.waiting_for.clone(),
            revision: it.standing.revision,
            release: it.release.clone(),
            repos: it.repos.iter().map(feature).collect(),
            archived: it.archived,
            actions: actions(it),
            block: it.block.clone(),
            ways_on: it.block.iter().flat_map(Block::ways_on).copied().collect(),
            approval: it.standing.approval,
            job: it.standing.job,
            operation: it.standing.operation,
            created_at: it.standing.created_at,
            updated_at: it.standing.updated_at,
        }
    }
}

impl RequirementDetail {
    pub(crate) fn new(it: Requirement, usage: Usage, home: &Home, settings: &Settings) -> Self {
        let summary = RequirementSummary::new(&it, home);
        let locked = Locked::all(|action| refusal(&it, action));
        let folder = (it.worktrees != Worktrees::Absent).then(|| home.folder(&it.owner()));
        let cycles = it.cycles.iter().map(|cycle| CycleView::new(cycle, &it, home)).collect();
        let Design { work, latest, finals, small, plan } = it.design;
        let design = DesignView {
            work: work.into(),
            latest,
            finals,
            previous: it.cycles.last().filter(|_| finals.is_none()).map(|cycle| cycle.designs),
            small: small && !it.quick,
            imported_plan: plan,
        };
        let evidence = |feature: Feature| Evidence {
            sandboxed: settings.repo(&feature.repo).is_ok_and(workspace_core::tools::is_confined),
            repo: feature.repo,
            baseline: feature.baseline,
            check: feature.check,
            reviewed_tree: feature.reviewed,
            pushed_sha: feature.pushed,
        };
        Self {
            summary: RequirementSummary { description: it.description, ..summary },
            locked,
            acceptance_criteria: it.criteria,
            attachments: it.attachments,
            folder: folder.map(|it| it.display().to_string()),
            assigned: it.assigned,
            autopilot: it.autopilot,
            ship: it.ship,
            quick: it.quick,
            after: it.after,
            budget: it.budget,
            clarifications: it.clarifications,
            design: it.stage.map(|_| design),
            cycles,
            evidence: it.repos.into_iter().map(evidence).collect(),
            waivers: it.waivers,
            runs: it.runs,
            usage,
        }
    }
}

impl Deref for RequirementDetail {
    type Target = RequirementSummary;
    fn deref(&self) -> &RequirementSummary {
        &self.summary
    }
}

impl CycleView {
    fn new(it: &Cycle, requirement: &Requirement, home: &Home) -> Self {
        let step = |step: &Step| {
            let PlannedStep { id, title, instructions, depends_on, headings, read_only } =
                step.plan.clone();
            let track = step
                .track
                .as_ref()
                .filter(|it| requirement.spent_tracks().all(|spent| spent != *it));
            let folder = track.map(|_| home.on_track(track).folder(&requirement.owner()));
            StepView {
                id,
                title,
                instructions,
                depends_on,
                headings,
                read_only,
                started: !step.from.is_empty(),
                skipped: step.skipped,
                folder: folder.map(|it| it.display().to_string()),
                work: step.work.clone().into(),
            }
        };
        Self {
            number: it.number,
            designs: it.designs,
            note: it.note.clone(),
            plan: it.plan,
            steps: it.steps.iter().map(step).collect(),
            final_review: it.closing.clone().into(),
        }
    }
}

impl From<Work> for WorkView {
    fn from(it: Work) -> Self {
        Self {
            phase: match it.phase {
                Phase::Write => WorkPhase::Write,
                Phase::Ask(_) => WorkPhase::Ask,
                Phase::Commit => WorkPhase::Commit,
                Phase::Review => WorkPhase::Review,
                Phase::Merge | Phase::TakeIn => WorkPhase::Merge,
                Phase::Passed => WorkPhase::Passed,
            },
            author: it.author,
            summary: it.summary,
            passes: it.passes,
            findings: it.findings,
            failed_reviews: it.failed_reviews,
            failed_checks: it.failed_checks,
        }
    }
}
