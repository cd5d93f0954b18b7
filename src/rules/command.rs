//! Everything that can be asked of a requirement, a release or a chat.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::Result;
use crate::model::*;

#[derive(Clone, Debug)]
pub struct Request {
    pub owner: Owner,
    pub command: Command,
    pub origin: Origin,
}

/// Where a command came from. The default is the engine itself.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub by: Option<Caller>,
    /// The command is refused unless its entity is at this revision.
    pub revision: Option<u64>,
    pub idempotency: Option<Idempotency>,
}

/// A command that repeats an earlier one's key gets the earlier receipt, and does nothing.
#[derive(Clone, Debug)]
pub struct Idempotency {
    pub key: String,
    /// Identifies the request, so that a key reused for another one is refused.
    pub fingerprint: String,
}

/// What a command made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub owner: Owner,
    /// The owner's operation that is running once the command is applied.
    pub operation: Option<OperationId>,
    pub artifact: Option<ArtifactId>,
    pub run: Option<RunId>,
    pub job: Option<JobId>,
}

impl Receipt {
    pub fn new(owner: Owner) -> Self {
        Self { owner, operation: None, artifact: None, run: None, job: None }
    }
}

#[derive(Clone, Debug)]
pub enum Command {
    Requirement(RequirementCommand),
    Release(ReleaseCommand),
    Chat(super::chat::ChatCommand),
    Job(JobId, JobCommand),
    Answer(ApprovalId, Value),
    Note(OperationId, RepoName, Note),
    Performed(OperationId, Result<Outcome>),
    /// Look again at what comes next, since a setting or a queue has changed.
    Advance,
}

#[derive(Clone, Debug)]
pub enum RequirementCommand {
    Submit(Box<Submit>),
    Accept(Assigned),
    Assign(Assigned),
    Update(Update),
    Revise { artifact: ArtifactId, content: String },
    AddRepo(AddRepo),
    Comment(Comments),
    PrepareWorkspace,
    Develop(Develop),
    WaiveStep(WaiveStep),
    Change { text: String },
    Finish { message: Option<String> },
    Reopen,
    Pause,
    Resume,
    Unblock(Unblock),
    Cancel { reason: String },
    Archive,
    Unarchive,
}

#[derive(Clone, Debug)]
pub enum ReleaseCommand {
    Create(CreateRelease),
    AddRequirement(Key),
    RemoveRequirement(Key),
    /// Removes the culprits, and takes the rest to the gate.
    DropCulprits,
    /// Takes in the members of every release that waits in the same queue.
    Fold,
    Integrate(Rebuild),
    Test(RunTests),
    Publish(Publish),
    Reconcile,
    /// A pull request that it waits for is no longer open.
    RequestChanged,
    Unblock(Unblock),
    DismissBug {
        bug: BugId,
        reason: String,
    },
    Cancel {
        reason: String,
    },
    /// What a look at git found, begun when the release was at `revision`.
    Observed {
        revision: u64,
        drifts: Vec<Drift>,
    },
}

#[derive(Clone, Debug)]
pub enum JobCommand {
    Claim,
    Steer {
        text: String,
    },
    Session {
        run: RunId,
        id: String,
    },
    Ask {
        run: RunId,
        request: String,
        subject: Subject,
    },
    Withdraw {
        run: RunId,
        request: String,
    },
    /// All that the run has used so far.
    Used {
        run: RunId,
        usage: Usage,
    },
    End {
        run: RunId,
        end: RunEnd,
        /// How much of the job's steering reached the agent.
        told: usize,
    },
    Cancel {
        reason: String,
    },
    Retry,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Submit {
    pub title: String,
    pub repos: Vec<RepoName>,
    /// By default it is made from the title.
    pub key: Option<Key>,
    pub description: Option<String>,
    pub acceptance_criteria: Option<Vec<String>>,
    /// A positive integer; lower goes first. By default 100.
    pub priority: Option<u32>,
    pub labels: Option<Vec<String>>,
    /// `YYYY-MM-DD`.
    pub due: Option<String>,
    /// Its development starts once these requirements are released.
    pub after: Option<Vec<Key>>,
    pub budget: Option<Budget>,
    /// Uploaded files to add.
    #[serde(default)]
    pub attachments: Vec<AttachmentId>,
    /// Three agent runs: no design review and no planning; one step, and one review.
    #[serde(default)]
    pub quick: bool,
    /// By default `ai_native`.
    pub mode: Option<Mode>,
    /// The target branch in every repo. By default each repo's own.
    pub target: Option<Branch>,
    /// Continue `feature/<key>` where that branch exists.
    #[serde(default)]
    pub adopt: bool,
    /// Give it a release of its own when development completes.
    #[serde(default)]
    pub ship: bool,
    /// On by default.
    pub autopilot: Option<bool>,
    /// Accept it in the same transaction, with these agents and policies.
    pub accept: Option<Assigned>,
    #[serde(skip)]
    pub agreed: Option<Agreed>,
}

/// A requirement whose designs and plan are already agreed. It goes straight to the finals gate.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Import {
    pub requirement: Submit,
    /// Markdown: what changes for the user.
    pub requirement_design: String,
    /// Markdown: how to build it.
    pub technical_design: String,
    /// From 1 to 200.
    pub steps: Vec<PlannedStep>,
}

#[derive(Clone, Debug)]
pub struct Agreed {
    pub requirement_design: String,
    pub technical_design: String,
    pub steps: Vec<PlannedStep>,
}

impl From<Import> for Submit {
    fn from(Import { requirement, requirement_design, technical_design, steps }: Import) -> Self {
        Self {
            accept: requirement.accept.clone().or(Some(Assigned::default())),
            agreed: Some(Agreed { requirement_design, technical_design, steps }),
            ..requirement
        }
    }
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Update {
    pub title: Option<String>,
    pub description: Option<String>,
    pub acceptance_criteria: Option<Vec<String>>,
    pub priority: Option<u32>,
    pub labels: Option<Vec<String>>,
    /// `YYYY-MM-DD`, or `""` for none.
    pub due: Option<String>,
    pub after: Option<Vec<Key>>,
    /// A bound that is left out stays, and 0 removes one.
    pub budget: Option<Budget>,
    /// Uploaded files to add.
    #[serde(default)]
    pub attachments: Vec<AttachmentId>,
    /// Attachments to take off.
    #[serde(default)]
    pub detach: Vec<AttachmentId>,
}

/// With neither field: the whole plan.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Develop {
    /// Run only this step, with the steps that it depends on.
    pub step: Option<String>,
    /// Make the plan, and start no step.
    #[serde(default)]
    pub plan_only: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WaiveStep {
    pub step: String,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AddRepo {
    pub repo: RepoName,
    pub target: Option<Branch>,
}

/// Remarks on a change, which go back to its coder as one fix.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Comments {
    #[serde(default)]
    pub comments: Vec<LineComment>,
    /// About the change as a whole.
    pub message: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LineComment {
    /// Needed only where the requirement has several.
    pub repo: Option<RepoName>,
    pub path: String,
    pub line: u32,
    /// By default `new`.
    pub side: Option<Side>,
    /// The line's text, by which the coder finds it if the numbers have moved.
    pub code: Option<String>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Old,
    New,
}

/// With neither field: try again, or grant one more round.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Unblock {
    pub rounds: Option<u32>,
    /// The reason to record for letting it through.
    pub waive: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateRelease {
    pub title: String,
    /// In merge order.
    pub requirements: Vec<Key>,
    pub key: Option<Key>,
    /// The test command for every repo, ahead of the repos' own.
    pub test: Option<String>,
    /// The testing agent.
    pub agent: Option<AgentName>,
    /// On by default. A manual release has none.
    pub autopilot: Option<bool>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RunTests {
    pub command: Option<String>,
    /// The repo that `command` is for. By default every repo.
    pub repo: Option<RepoName>,
    pub agent: Option<AgentName>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Publish {
    /// A manual release's confirmation: you have tested what is integrated.
    #[serde(default)]
    pub tested: bool,
    /// The message of the commit on each target.
    pub message: Option<String>,
    /// Make every check, and push nothing.
    #[serde(default)]
    pub dry_run: bool,
}
