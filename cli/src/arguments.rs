//! Flags and value types that several commands share.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use jiff::Timestamp;
use serde::Serialize;
use strum::VariantArray;
use workspace_core::Result;
use workspace_core::model::{AgentName, Health, Key, Mode, RepoName};
use workspace_core::rules::Unblock;

use crate::terminal::text;

/// The examples at the end of a command's help.
macro_rules! examples {
    ($($line:literal),+) => { concat!("Examples:", $("\n  workspace ", $line),+) };
}
pub(crate) use examples;

/// Parses one of the model's words, written with `_` as in JSON or with `-` as in flags.
pub fn word<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + Copy + Into<&'static str> + Send + Sync,
{
    let dashed = |name: &str| &*name.replace('_', "-").leak();
    let names = T::VARIANTS.iter().map(|it| (*it).into());
    let values = names.map(|name: &'static str| PossibleValue::new(name).alias(dashed(name)));
    PossibleValuesParser::new(values).map(|given| {
        let mut all = T::VARIANTS.iter().copied();
        all.find(|it| (*it).into() == given.replace('-', "_")).expect("clap checked the word")
    })
}

#[derive(Args, Clone, Copy, Default, Serialize)]
pub struct Paging {
    /// The most to list, up to 200
    #[arg(long, value_name = "N")]
    pub limit: Option<u32>,
    /// Go on from the `next` of the page before
    #[arg(long, value_name = "C")]
    pub cursor: Option<i64>,
}

#[derive(Args, Clone, Default, Serialize)]
pub struct Of {
    /// Only those of this requirement, and of its release
    #[arg(long = "req", value_name = "KEY")]
    pub requirement: Option<Key>,
    /// Only those of this release
    #[arg(long, value_name = "KEY")]
    pub release: Option<Key>,
}

/// What requirements and releases are both listed by.
#[derive(Args, Serialize)]
pub struct StandingFilter {
    #[arg(long, value_parser = word::<Health>())]
    health: Option<Health>,
    #[arg(long, value_parser = word::<Mode>())]
    mode: Option<Mode>,
    /// Only those that change this repo
    #[arg(long, value_name = "R")]
    repo: Option<RepoName>,
    /// Only those that this agent is assigned to or has run for
    #[arg(long, value_name = "A")]
    agent: Option<AgentName>,
    /// Only those of this priority
    #[arg(long, value_name = "N")]
    priority: Option<u32>,
    /// Only those changed since, such as 2027-01-31T09:00:00Z
    #[arg(long, value_name = "TIME")]
    updated_after: Option<Timestamp>,
    /// Only those that are blocked or have failed
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    blocked: bool,
    /// Only those whose key or text holds this
    #[arg(long = "search", short, value_name = "TEXT")]
    q: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Args)]
pub struct UnblockArgs {
    pub key: Key,
    /// Allow this many more rounds
    #[arg(long, value_name = "N", conflicts_with = "waive")]
    rounds: Option<u32>,
    /// Let it through, and record why; the publish gate shows the reason
    #[arg(long, value_name = "REASON")]
    waive: Option<String>,
}

impl UnblockArgs {
    pub fn body(&self) -> Unblock {
        Unblock { rounds: self.rounds, waive: self.waive.clone() }
    }
}

/// A text that is given on the command line or in a file.
pub fn text_or_file(inline: Option<String>, file: Option<PathBuf>) -> Result<Option<String>> {
    file.map_or(Ok(inline), |file| text::read(&file).map(Some))
}

/// A repeatable flag that was never given leaves its setting as it is.
pub fn given<T>(values: Vec<T>) -> Option<Vec<T>> {
    Some(values).filter(|it| !it.is_empty())
}
