//! The HTTP API of `workspace`: one router, on the daemon's Unix socket and on the network.
//!
//! A handler turns a request into one call of the engine or one read of the store, and the result
//! into a [`dto`]. It holds no rule, no SQL and no git.

mod app;
mod connection;
pub mod dto;
mod failure;
mod intake;
mod openapi;
mod routes;
mod socket;
mod sse;

pub use app::Build;
pub use socket::serve;
