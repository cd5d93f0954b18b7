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
    open: HashMap<String, Open>,
    /// Kept here because the CLIs' own ways either write settings files or grant a whole pattern.
    granted: HashSet<Fingerprint>,
}

enum Open {
    Permission(Fingerprint),
    Question,
}

type Fingerprint = [u8; 32];

impl Wish<'_> {
    fn fingerprint(&self) -> Fingerprint {
        Sha256::new_with_prefix(Sha256::digest(self.tool))
            .chain_update(self.action)
            .finalize()
            .into()
    }
}

impl Asks {
    pub fn waiting(&self) -> impl ExactSizeIterator<Item = &String> {
        self.open.keys()
    }

    pub fn is_open(&self, request: &str) -> bool {
        self.open.contains_key(request)
    }

    pub fn is_granted(&self, wish: &Wish) -> bool {
        self.granted.contains(&wish.fingerprint())
    }

    pub fn open_permission(&mut self, wish: &Wish) {
        self.open.insert(wish.request.clone(), Open::Permission(wish.fingerprint()));
    }

    pub fn open_question(&mut self, request: &str) {
        self.open.insert(request.to_owned(), Open::Question);
    }

    /// Says whether the request was open.
    pub fn withdraw(&mut self, request: &str) -> bool {
        self.open.remove(request).is_some()
    }

    /// Closes the request that `control` answers, and says whether there was one.
    pub fn settle(&mut self, control: &Control) -> bool {
        let (Control::Permission { request, .. } | Control::Answer { request, .. }) = control
        else {
            return false;
        };
        match (control, self.open.get(request)) {
            (Control::Permission { decision, .. }, Some(Open::Permission(fingerprint))) => {
                if *decision == Permission::GrantSession {
                    self.granted.insert(*fingerprint);
                }
            }
            (Control::Answer { .. }, Some(Open::Question)) => {}
            _ => return false,
        }
        self.withdraw(request)
    }
}
