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
    pub fn list(leaks: &[Self]) -> String {
        const MOST: usize = 20;
        let named =
            |it: &Self| format!("{} in commit {} of {}", it.place, it.commit.short(), it.repo);
        let mut list: Vec<_> = leaks.iter().take(MOST).map(named).collect();
        list.extend((leaks.len() > MOST).then(|| format!("and {} more", leaks.len() - MOST)));
        list.join("; ")
    }

    pub fn refusal(leaks: &[Self]) -> String {
        format!("Nothing was pushed, because a commit adds a secret: {}.", Self::list(leaks))
    }
}
