//! A repo's own commands: which they are, what they need, and what they report.

mod copy;
mod environment;
mod folders;
mod output;
mod ports;
mod provision;
mod report;
mod run;
mod scan;
mod weakening;
mod writable;

pub(crate) use copy::copied_settings;
pub use copy::{check_globs, copied};
pub use environment::environment;
pub use provision::provision;
pub use run::{Purpose, run};
pub(crate) use scan::is_env_file;
pub use scan::{Files, Scan, infer_test, scan};
pub use weakening::Weakenings;
pub use writable::is_confined;

/// A file's text, with or without a BOM, in UTF-8 or UTF-16.
pub(crate) fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests;
