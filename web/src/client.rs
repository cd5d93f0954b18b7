//! What every HTTP client here begins with: the webhook's, and the command line's.

use std::error::Error as _;

/// reqwest needs the process to have chosen its cryptography, even for a socket.
pub fn builder() -> reqwest::ClientBuilder {
    // It fails only when it has been done before.
    let _ = (*crate::crypto()).clone().install_default();
    reqwest::Client::builder()
}

pub fn root_cause(error: &reqwest::Error) -> String {
    std::iter::successors(error.source(), |it| (*it).source()).last().unwrap_or(error).to_string()
}
