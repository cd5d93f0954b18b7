//! A plan's steps, and the work that an author and its reviewers pass between them.

use serde::{Deserialize, Serialize};

use super::*;

/// What a job, an operation or a block is about: a step by its id, or else the whole requirement.
pub type Part<'a> = Option<&'a str>;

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
    /// The commit in each repo that its own change starts from. Empty until it begins.
    pub from: PerRepo<Sha>,
    /// `None` for a step that has the requirement's own worktrees to itself.
    pub track: Option<Track>,
    /// A person asked for it, or for a step that needs it.
    pub wanted: bool,
    pub skipped: Option<Skip>,
    pub work: Work,
}

impl Step {
    pub fn new(plan: PlannedStep) -> Self {
        let (from, work) = (PerRepo::new(), Work::default());
        Self { plan, from, track: None, wanted: false, skipped: None, work }
    }

    pub fn is(&self, part: Part) -> bool {
        Some(self.plan.id.as_str()) == part
    }

    pub fn is_done(&self) -> bool {
        self.work.phase == Phase::Passed
    }

    pub fn is_under_way(&self) -> bool {
        !self.from.is_empty() && !self.is_done()
    }
}

words!(
    /// Why a step is done without having passed a review in its cycle.
    Skip {
        Waived,
        /// The very same step passed in the cycle before.
        Kept,
    }
);

/// The branches and worktrees of a step that runs beside others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track {
    /// Unique within the requirement.
    pub number: u32,
    /// Where each branch stood when the engine last looked. Emptied once the step is done.
    pub repos: PerRepo<Committed>,
}

impl Track {
    /// Names its folder. No key has a `+`, so it is nobody else's.
    pub fn name(key: &Key, number: u32) -> String {
        format!("{key}+{number}")
    }

    pub fn branch(&self, key: &Key) -> Branch {
        let name = format!("step/{}", Self::name(key, self.number));
        name.try_into().expect("a key makes a valid branch name")
    }
}

/// Something that an author writes and reviewers judge: the designs, a step, or the whole change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub phase: Phase,
    /// What the author has to address next.
    pub feedback: Option<Feedback>,
    /// Commits that it has to hold, since it conflicted with them. Kept until it passes.
    pub merging: Option<Merging>,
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
        Self { phase, ..Self::default() }
    }

    pub fn send_back(&mut self, feedback: Feedback) {
        self.phase = Phase::Write;
        self.feedback = Some(feedback);
    }

    /// Has the commits merged in. The coder resolves what conflicts, and the result is reviewed.
    pub fn take_in(&mut self, with: String, commits: PerRepo<Sha>) {
        self.phase = Phase::TakeIn;
        self.merging = Some(Merging { with, commits, conflicts: PerRepo::new() });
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Merging {
    /// The other side, in words that follow "conflicts with".
    pub with: String,
    pub commits: PerRepo<Sha>,
    /// The files that git could not merge.
    pub conflicts: PerRepo<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Phase {
    #[default]
    Write,
    /// The author needs a person's answer before it goes on.
    Ask(Subject),
    /// The engine commits the code and checks it.
    Commit,
    Review,
    /// The engine merges a reviewed step's track into the feature branches.
    Merge,
    /// The engine begins the merge of `merging`.
    TakeIn,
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
    /// Its commits add secrets, in these places.
    Secret(String),
    /// The merge of `merging` stopped at conflicts.
    Conflict,
    Person(String),
    Bugs(Vec<BugId>),
}
