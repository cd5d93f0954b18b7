//! The requests of one run that wait for an answer, and what a person has granted for all of it.

use std::collections::{HashMap, HashSet};

use sha2::{Digest, Sha256};

use super::Control;
use crate::model::Permission;

/// Something that an agent wants permission for.
pub struct Wish<'a> {
    pub request: String,
    pub tool: &'a str,
    /// What it would do. A grant for the session covers the same tool and action.
    pub action: &'a str,
    /// The agent's reason, or `""`.
    pub why: &'a str,
}

#[derive(Clone, Copy)]
pub enum Ruling {
    Grant,
    Deny(&'static str),
    Ask,
}

#[derive(Default)]
pub struct Asks {
    /// By request. A question has no fingerprint.
    pub open: HashMap<String, Option<Fingerprint>>,
    /// Kept here because the CLIs' own ways either write settings files or grant a whole pattern.
    pub granted: HashSet<Fingerprint>,
}

pub type Fingerprint = [u8; 32];

impl Wish<'_> {
    pub fn fingerprint(&self) -> Fingerprint {
        Sha256::new_with_prefix(Sha256::digest(self.tool))
            .chain_update(self.action)
            .finalize()
            .into()
    }
}

impl Asks {
    /// Closes the request that `control` answers, and says whether there was one.
    pub fn settle(&mut self, control: &Control) -> bool {
        let (request, decision) = match control {
            Control::Permission { request, decision, .. } => (request, Some(*decision)),
            Control::Answer { request, .. } => (request, None),
            Control::Steer { .. } => return false,
        };
        if self.open.get(request).is_none_or(|it| it.is_some() != decision.is_some()) {
            return false;
        }
        let wish = self.open.remove(request).flatten();
        self.granted.extend(wish.filter(|_| decision == Some(Permission::GrantSession)));
        true
    }
}
