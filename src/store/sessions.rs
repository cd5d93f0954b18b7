//! What the web service keeps: its paired devices, and how it listens.

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::rows::{all, encode};
use super::save::event;
use super::{Reader, Store};
use crate::model::Caller;
use crate::rules::Origin;
use crate::{Code, Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WebSession {
    pub id: String,
    pub token_sha256: String,
    pub label: String,
    pub address: String,
    /// Its token crosses a network unencrypted.
    pub insecure: bool,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
}

pub enum Revocation {
    One(String),
    All,
    Insecure,
}

impl WebSession {
    pub fn caller(&self, address: String) -> Caller {
        Caller { who: self.id.clone(), device: Some(self.label.clone()), address: Some(address) }
    }

    pub fn is_live(&self) -> bool {
        Timestamp::now() < self.expires_at
    }
}

impl Store {
    pub async fn add_session(&self, session: WebSession) -> Result<()> {
        let by = Some(session.caller(session.address.clone()));
        self.audited(Origin { by: by.clone(), ..Origin::default() }, move |writes| {
            let expired =
                "DELETE FROM web_sessions WHERE unixepoch(body ->> 'expires_at') < unixepoch()";
            writes.execute("web_sessions", expired, [])?;
            let add = "INSERT INTO web_sessions VALUES (?, ?)";
            writes.execute("web_sessions", add, (&session.id, encode(&session)?))?;
            let message = format!("Paired {} at {}", session.label, session.address);
            writes.event(&event("session", &session.id, "paired", message, by))
        })
        .await
    }

    /// Gives the ids of the sessions that it ended.
    pub async fn revoke_sessions(&self, which: Revocation, origin: Origin) -> Result<Vec<String>> {
        let by = origin.by.clone();
        self.audited(origin, move |writes| {
            let mut sessions = Reader(writes.connection).sessions()?;
            sessions.retain(|it| match &which {
                Revocation::One(id) => it.id == *id,
                Revocation::All => true,
                Revocation::Insecure => it.insecure,
            });
            if let (Revocation::One(id), []) = (&which, sessions.as_slice()) {
                let error = Error::new(Code::NotFound, format!("There is no session `{id}`."));
                return Err(error.entity("session", id).next("workspace web sessions list"));
            }
            for WebSession { id, label, .. } in &sessions {
                writes.execute("web_sessions", "DELETE FROM web_sessions WHERE id = ?", [id])?;
                let message = format!("Revoked the session of {label}");
                writes.event(&event("session", id, "revoked", message, by.clone()))?;
            }
            Ok(sessions.into_iter().map(|it| it.id).collect())
        })
        .await
    }

    /// Records the listener's state with the event `web.{verb}`.
    pub async fn save_listener(
        &self,
        state: &impl Serialize,
        verb: &'static str,
        message: String,
        by: Option<Caller>,
    ) -> Result<()> {
        let body = encode(state)?;
        self.audited(Origin::default(), move |writes| {
            writes.execute("web_listener", "REPLACE INTO web_listener VALUES (1, ?)", [body])?;
            writes.event(&event("web", "listener", verb, message, by))
        })
        .await
    }
}

impl Reader<'_> {
    /// Those that have not expired, oldest first.
    pub fn sessions(&self) -> Result<Vec<WebSession>> {
        let mut sessions = all(self.0, "web_sessions")?;
        sessions.retain(WebSession::is_live);
        Ok(sessions)
    }

    pub fn listener<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        Ok(all(self.0, "web_listener")?.pop())
    }
}
