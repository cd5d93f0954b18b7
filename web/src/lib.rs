//! The HTTP API of `workspace`: one router, on the daemon's Unix socket and on the network.
//!
//! A handler turns a request into one call of the engine or one read of the store, and the result
//! into a [`dto`]. It holds no rule, no SQL and no git.

#[macro_use]
mod router;

mod app;
pub mod client;
mod connection;
mod conversation;
pub mod dto;
mod failure;
mod intake;
mod network;
mod notify;
mod openapi;
mod routes;
mod schema;
mod socket;
mod sse;
mod until;

pub use app::Build;
pub use network::guard::CSRF_TOKEN;
pub use network::site::{is_exposed, origin, server_url};
pub use network::tls::{crypto, fingerprint};
pub use schema::schema_of;
pub use socket::serve;
