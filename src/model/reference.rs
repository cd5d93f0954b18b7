//! Names one thing of any kind, for a person, a model or a link.

use std::fmt::{self, Display};
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Key, Owner};
use crate::limits::excerpt;
use crate::{Error, Result};

words!(
    #[derive(JsonSchema)]
    #[schemars(inline)]
    RefKind { Requirement, Release, Job, Run, Approval, Artifact, TestRun, Bug }
);

/// `KIND:ID`, such as `requirement:pay` or `run:31`.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema, JsonSchema,
)]
#[serde(try_from = "String")]
#[schemars(inline)]
#[schema(examples("requirement:pay"))]
pub struct Ref(String);

impl Ref {
    pub fn new(kind: RefKind, name: impl Display) -> Self {
        Self(format!("{kind}:{name}"))
    }

    /// `None` for a chat.
    pub fn of(owner: &Owner) -> Option<Self> {
        owner.to_string().parse().ok()
    }

    /// `None` for anything but a requirement or a release.
    pub fn owner(&self) -> Option<Owner> {
        match self.kind() {
            RefKind::Requirement => self.key().ok().map(Owner::Requirement),
            RefKind::Release => self.key().ok().map(Owner::Release),
            _ => None,
        }
    }

    pub fn kind(&self) -> RefKind {
        self.parts().0.parse().expect("it was checked")
    }

    /// The key, or the id as text.
    pub fn name(&self) -> &str {
        self.parts().1
    }

    pub fn id(&self) -> Result<i64> {
        self.name().parse().map_err(Error::internal)
    }

    pub fn key(&self) -> Result<Key> {
        self.name().parse()
    }

    /// Its page in the console.
    pub fn path(&self) -> String {
        format!("/{}s/{}", self.parts().0.replace('_', "-"), self.name())
    }

    /// The command that leads to it.
    pub fn command(&self) -> String {
        let name = self.name();
        match self.kind() {
            RefKind::Requirement => format!("workspace req show {name}"),
            RefKind::Approval => format!("workspace approval respond {name}"),
            RefKind::TestRun => format!("workspace api GET test-runs/{name}"),
            kind => format!("workspace {kind} show {name}"),
        }
    }

    fn parts(&self) -> (&str, &str) {
        self.0.split_once(':').expect("it was checked")
    }
}

impl FromStr for Ref {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        let parsed = || {
            let (kind, name) = text.split_once(':')?;
            let kind = if kind == "req" { "requirement".into() } else { kind.replace('-', "_") };
            Some(match kind.parse().ok()? {
                kind @ (RefKind::Requirement | RefKind::Release) => {
                    Self::new(kind, name.parse::<Key>().ok()?)
                }
                kind => Self::new(kind, name.parse::<i64>().ok()?),
            })
        };
        parsed().ok_or_else(|| {
            Error::invalid(format!(
                "{:?} is not KIND:ID. Write requirement:KEY or release:KEY, or a number after \
                 job:, run:, approval:, artifact:, test_run: or bug:.",
                excerpt(text, 80)
            ))
        })
    }
}

impl TryFrom<String> for Ref {
    type Error = Error;
    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_has_one_spelling() {
        for (text, canonical) in [("req:pay", "requirement:pay"), ("test-run:+07", "test_run:7")] {
            assert_eq!(text.parse::<Ref>().unwrap().to_string(), canonical);
        }
        for text in ["", "pay", "job:pay", "job:", "chat:1", "release:../x", "run:1:2"] {
            assert!(text.parse::<Ref>().is_err(), "{text}");
        }
    }
}
