//! The core of `workspace`. It knows no actor, no HTTP and no terminal.

pub mod attachment;
pub mod config;
mod disk;
pub mod error;
pub mod faults;
pub mod folders;
#[cfg(test)]
mod fuzz;
pub mod git;
pub mod home;
pub mod limits;
pub mod machine;
pub mod model;
pub mod process;
pub mod prompt;
pub mod provider;
pub mod rules;
pub mod secret;
pub mod space;
pub mod store;
pub mod text;
pub mod tools;
pub mod upkeep;
pub mod work;

pub use error::{Code, Error, Result};
pub use machine::Machine;
