//! The one error type: a stable code, the cause, and the next step.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Error {
    pub code: Code,
    /// The cause, in words.
    pub message: String,
    /// What it concerns, such as `requirement:pay` or `repo:api`.
    pub entity: Option<Box<str>>,
    /// The state that the entity is in.
    pub state: Option<Box<str>>,
    /// What to do about it, usually a command.
    pub next: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    // The request is at fault.
    Invalid,
    TooLarge,
    NotFound,
    Duplicate,
    WrongState,
    InUse,
    AlreadyAnswered,
    StaleRevision,
    Forbidden,
    Unauthorized,
    RateLimited,
    // Agents.
    NoAgent,
    SignIn,
    Sandbox,
    Launcher,
    AgentFailed,
    InvalidOutput,
    // Repos.
    NotARepo,
    Git,
    GitIdentity,
    Signing,
    Remote,
    PushRefused,
    /// `gh`, `glab` or `svn` is missing.
    NoClient,
    RequestClosed,
    Dirty,
    Conflict,
    Setup,
    // The machine, or a bug of ours.
    Timeout,
    Io,
    DiskFull,
    Database,
    Unavailable,
    Internal,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), entity: None, state: None, next: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::Invalid, message)
    }

    pub fn internal(message: impl Display) -> Self {
        Self::new(Code::Internal, message.to_string())
            .next("See `workspace daemon log` for details.")
    }

    /// `noun` is the name of the entity's command group, so the hint can list what does exist.
    pub fn not_found(noun: &str, name: impl Display) -> Self {
        let group = if noun == "requirement" { "req" } else { noun };
        Self::new(Code::NotFound, format!("There is no {noun} `{name}`."))
            .entity(noun, name)
            .next(format!("workspace {group} list"))
    }

    /// A failed file operation; `doing` reads as "Could not {doing}".
    pub fn io(doing: impl Display, cause: impl Display) -> Self {
        Self::new(Code::Io, format!("Could not {doing}: {cause}"))
    }

    pub fn entity(mut self, noun: &str, name: impl Display) -> Self {
        self.entity = Some(format!("{noun}:{name}").into());
        self
    }

    pub fn state(mut self, state: impl Display) -> Self {
        self.state = Some(state.to_string().into());
        self
    }

    pub fn next(mut self, next: impl Into<String>) -> Self {
        self.next = Some(next.into().into());
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<tokio::task::JoinError> for Error {
    fn from(cause: tokio::task::JoinError) -> Self {
        Self::internal(cause)
    }
}
