//! A secret that a commit adds.

use serde::{Deserialize, Serialize};

use super::{RepoName, Sha};

/// Says where the secret is, and never what it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leak {
    pub repo: RepoName,
    pub commit: Sha,
    /// A file and a line, or the commit's message.
    pub place: String,
}

impl Leak {
    /// How many a message names, and so how many one waiver covers.
    pub const SHOWN: usize = 20;

    pub fn list(leaks: &[Self]) -> String {
        let named =
            |it: &Self| format!("{} in commit {} of {}", it.place, it.commit.short(), it.repo);
        let mut list: Vec<_> = leaks.iter().take(Self::SHOWN).map(named).collect();
        let more = leaks.len() - list.len();
        list.extend((more > 0).then(|| format!("and {more} more")));
        list.join("; ")
    }

    pub fn refusal(leaks: &[Self]) -> String {
        format!("Nothing was pushed, because a commit adds a secret: {}.", Self::list(leaks))
    }
}
