//! The supervision tree of `workspace`, and the typed handles that front ends hold.
//!
//! ```text
//! Root
//! ├─ Entities ── Entity (one per active requirement, release or chat) ── PublishOperation
//! ├─ Pools ───── WorkerPool (one per role) ── Run (one per running job)
//! └─ Repos ───── Repo (one per repo in use)
//! ```
//!
//! No actor keeps anything that a restart would lose. Only entities are ever waited for, and they
//! wait only for the store, so no two actors can wait for each other.

mod agents;
mod chats;
mod engine;
mod entity;
mod operation;
mod pool;
mod publish;
mod repo;
mod repos;
mod root;
mod run;
mod supervisor;
mod tree;
mod upkeep;
mod watch;

pub use agents::AgentsHandle;
pub use chats::ChatsHandle;
pub use engine::{Engine, Options, ReleaseHandle, RequirementHandle};
pub use repos::{Inspection, ReposHandle};
