//! Ids, names and hashes. A value of one of these types has been checked.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::limits::NAME_BYTES;
use crate::{Error, Result};

macro_rules! ids {
    ($($name:ident),+) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, ToSchema)]
        pub struct $name(pub i64);

        impl Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = std::num::ParseIntError;
            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.parse().map(Self)
            }
        }
    )+};
}

ids!(AttachmentId);
ids!(RequirementId, ReleaseId, JobId, RunId, ApprovalId, ArtifactId, OperationId, TestRunId, BugId);

ids!(ChatId, NotificationId);

macro_rules! checked_text {
    ($(#[$doc:meta])* $name:ident, $what:literal, $valid:path, $rule:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, ToSchema)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = Error;
            fn try_from(text: String) -> Result<Self> {
                if $valid(&text) {
                    return Ok(Self(text));
                }
                let shown: String = text.chars().take(80).collect();
                Err(Error::invalid(format!("{shown:?} is not a valid {}: {}", $what, $rule)))
            }
        }

        impl FromStr for $name {
            type Err = Error;
            fn from_str(text: &str) -> Result<Self> {
                text.to_owned().try_into()
            }
        }

        impl Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

const NAME_RULE: &str =
    "use up to 64 ASCII letters, digits, `-`, `_` and `.`, starting with a letter or a digit";

checked_text!(
    /// Names a requirement or a release, and with that its folder and its branch.
    Key, "key", is_name, NAME_RULE
);
checked_text!(RepoName, "repo name", is_name, NAME_RULE);
checked_text!(AgentName, "agent name", is_name, NAME_RULE);
checked_text!(PolicyName, "policy name", is_name, NAME_RULE);
checked_text!(
    /// A branch's short name, without `refs/heads/`.
    Branch, "branch", is_branch, "git does not allow that name"
);
checked_text!(
    /// The full hash of a git commit or tree.
    Sha, "git hash", is_sha, "expected 40 or 64 hexadecimal digits"
);

/// Safe as a folder name, as the last part of a ref and as a command's argument.
fn is_name(text: &str) -> bool {
    text.len() <= NAME_BYTES
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        && is_branch(text)
}

fn is_branch(text: &str) -> bool {
    text.len() <= 255 && git2::Branch::name_is_valid(text).unwrap_or(false)
}

fn is_sha(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'))
}

/// A valid name for a title in any script.
fn slug_of(title: &str, fallback: &str) -> String {
    const LONGEST: usize = 40;
    let slug = slug::slugify(title.chars().take(4 * LONGEST).collect::<String>());
    let end = if slug.len() <= LONGEST {
        slug.len()
    } else {
        slug[..=LONGEST].rfind('-').unwrap_or(LONGEST)
    };
    if end == 0 { fallback.to_owned() } else { slug[..end].to_owned() }
}

impl Key {
    pub fn from_title(title: &str) -> Self {
        Self(slug_of(title, "change"))
    }

    pub(super) fn from_number(number: i64) -> Self {
        Self(number.to_string())
    }

    /// This key, or if it is taken, the first of `key-2`, `key-3` and so on that is not.
    pub fn first_free(&self, taken: impl Fn(&Self) -> bool) -> Self {
        let mut key = self.clone();
        for n in 2.. {
            if !taken(&key) {
                break;
            }
            key = self.numbered(n);
        }
        key
    }

    pub fn numbered(&self, n: u32) -> Self {
        Self(format!("{}-{n}", self.stem()))
    }

    /// What every numbered form of this key starts with.
    pub fn stem(&self) -> &str {
        &self.0[..self.0.len().min(NAME_BYTES - "-4294967295".len())]
    }
}

impl RepoName {
    pub fn from_folder(folder: &str) -> Self {
        folder.parse().unwrap_or_else(|_| Self(slug_of(folder, "repo")))
    }
}

impl Sha {
    pub fn short(&self) -> &str {
        &self.0[..8]
    }
}

/// A commit together with its tree. Reviews and tests vouch for the tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Tip {
    pub commit: Sha,
    pub tree: Sha,
}

/// The requirement, release or chat that a job, an approval or an operation belongs to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", content = "key", rename_all = "snake_case")]
pub enum Owner {
    Requirement(Key),
    Release(Key),
    /// Its key is its id.
    Chat(Key),
}

impl Owner {
    pub fn key(&self) -> &Key {
        let (Self::Requirement(key) | Self::Release(key) | Self::Chat(key)) = self;
        key
    }

    pub fn noun(&self) -> &'static str {
        match self {
            Self::Requirement(_) => "requirement",
            Self::Release(_) => "release",
            Self::Chat(_) => "chat",
        }
    }

    /// The command line that applies `verb` to this entity.
    pub fn command(&self, verb: impl Display) -> String {
        let group = if self.requirement().is_some() { "req" } else { self.noun() };
        format!("workspace {group} {verb} {}", self.key())
    }

    pub fn requirement(&self) -> Option<&Key> {
        matches!(self, Self::Requirement(_)).then(|| self.key())
    }

    pub fn release(&self) -> Option<&Key> {
        matches!(self, Self::Release(_)).then(|| self.key())
    }

    pub fn chat(&self) -> Option<ChatId> {
        self.key().as_str().parse().ok().filter(|_| matches!(self, Self::Chat(_)))
    }
}

impl Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.noun(), self.key())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn titles_in_any_script_give_valid_keys() {
        for (title, key) in [
            ("Add a --dry-run flag!", "add-a-dry-run-flag"),
            ("支付功能", "zhi-fu-gong-neng"),
            ("???", "change"),
            (&"🚀".repeat(500), "rocket-rocket-rocket-rocket-rocket"),
            (&"x".repeat(500), &"x".repeat(40)),
        ] {
            assert_eq!(Ok(Key::from_title(title)), key.parse());
        }
    }

    #[test]
    fn names_that_would_act_as_paths_flags_or_bad_refs_are_refused() {
        for text in ["", "-x", "a/b", "a..b", "..", "a.lock", "a.", "a b", "é", &"a".repeat(65)] {
            assert!(text.parse::<Key>().is_err(), "{text}");
        }
        assert!("-x".parse::<Branch>().is_err());
        assert!("发布/v1".parse::<Branch>().is_ok());
    }
}
