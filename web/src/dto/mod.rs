//! What the API takes and gives. The command line prints these very types with `--json`.

mod approval;
mod artifact;
mod attachment;
mod board;
mod chat;
mod daemon;
mod diagnosis;
mod evidence;
mod job;
mod notification;
mod release;
mod requirement;
mod settings;
mod upkeep;
mod usage;
mod web;

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::ToSchema;
use workspace_core::Error;
use workspace_core::git::Diff;
use workspace_core::model::{Branch, RepoName, Sha};
use workspace_core::store::Page;

pub use approval::*;
pub use artifact::*;
pub use attachment::*;
pub use board::*;
pub use chat::*;
pub use daemon::*;
pub use diagnosis::*;
pub use evidence::*;
pub use job::*;
pub use notification::*;
pub use release::*;
pub use requirement::*;
pub use settings::*;
pub use upkeep::*;
pub use usage::*;
pub use web::*;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct List<T> {
    pub items: Vec<T>,
    /// The `cursor` of the next page, or null on the last one.
    pub next: Option<i64>,
}

impl<T> List<T> {
    pub(crate) fn of<R>(page: Page<R>, view: impl FnMut(R) -> T) -> Self {
        Self { items: page.items.into_iter().map(view).collect(), next: page.next }
    }
}

impl<T> FromIterator<T> for List<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self { items: items.into_iter().collect(), next: None }
    }
}

/// The body of every reply that is not a success.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ErrorReply {
    pub error: Error,
    /// With `stale_revision`: the requirement or release as it is now.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub current: Option<Box<Current>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
pub enum Current {
    Requirement(Box<RequirementDetail>),
    Release(Box<ReleaseDetail>),
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Reason {
    pub reason: String,
}

/// What a branch adds to its target in one repo, with secrets redacted.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RepoDiff {
    pub repo: RepoName,
    pub branch: Option<Branch>,
    pub target: Branch,
    pub base: Sha,
    pub head: Sha,
    #[serde(flatten)]
    pub diff: Diff,
}

/// An action that is not allowed now.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Locked<Action> {
    pub action: Action,
    /// Words that follow "it", such as "is paused".
    pub why: String,
}

impl<Action: VariantArray + Copy> Locked<Action> {
    fn all(refusal: impl Fn(Action) -> Option<&'static str>) -> Vec<Self> {
        let locked = |&action: &Action| Some(Self { action, why: refusal(action)?.into() });
        Action::VARIANTS.iter().filter_map(locked).collect()
    }
}
