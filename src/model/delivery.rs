//! Where a repo's code lives, and how a confirmed release gets there.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Sha;

words!(
    #[derive(Default)]
    RepoKind {
        #[default]
        Git,
        /// A folder with no version control.
        Plain,
        /// A Subversion working copy.
        Svn,
    }
);

words!(
    #[derive(Default)]
    Deliver {
        /// The target itself gets the change.
        #[default]
        Merge,
        /// A pull request, which someone merges on the forge.
        Pr,
        /// The report and a patch series. No target changes.
        Document,
    }
);

words!(Forge { Github, Gitlab });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PullRequest {
    pub state: RequestState,
    /// The tested commit that it offers.
    pub head: Sha,
    /// Null while it is being opened.
    pub number: Option<u64>,
    pub url: Option<String>,
    /// It was merged, and the target's tree at the merge is not the tested one.
    pub differs: bool,
}

words!(RequestState {
    /// Recorded before the forge is asked, so that a retry looks for it.
    Opening,
    Open,
    Merged,
    /// Closed without a merge.
    Closed,
});

/// What a repo got in place of a push to its target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Handover {
    Pr(PullRequest),
    /// The folder of its patch series. `REPORT.md` is beside that folder.
    Document {
        path: String,
    },
}

impl Handover {
    pub fn request(&self) -> Option<&PullRequest> {
        match self {
            Self::Pr(request) => Some(request),
            Self::Document { .. } => None,
        }
    }

    pub fn words(&self) -> String {
        let request = match self {
            Self::Document { path } => return format!("delivered as patches in {path}"),
            Self::Pr(request) => request,
        };
        let url = request.url.as_deref().unwrap_or("a pull request");
        match request.state {
            RequestState::Opening => format!("opening {url}"),
            RequestState::Open => format!("waiting for the merge of {url}"),
            RequestState::Closed => format!("{url} was closed without a merge"),
            RequestState::Merged if request.differs => {
                format!("merged in {url}, and what was merged differs from what was tested")
            }
            RequestState::Merged => format!("merged in {url}, exactly as tested"),
        }
    }
}
