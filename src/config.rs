//! Limits on time and space, from the home's optional `config.toml`.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Deserializer, de};

use crate::{Error, Result};

/// Each time is written as a duration such as `"90s"`, `"5m"` or `"2h"`.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// An unanswered permission is denied after this long.
    #[serde(deserialize_with = "duration")]
    pub permission_timeout: Duration,
    /// A run that prints nothing for this long has hung.
    #[serde(deserialize_with = "duration")]
    pub silence_timeout: Duration,
    /// The longest a run may work. Waiting for a person does not count.
    #[serde(deserialize_with = "duration")]
    pub run_timeout: Duration,
    /// The longest that `setup`, `check` or the tests may take.
    #[serde(deserialize_with = "duration")]
    pub command_timeout: Duration,
    /// The longest that one git command may take, its hooks included.
    #[serde(deserialize_with = "duration")]
    pub git_timeout: Duration,
    /// How often a release that waits for its confirmation looks at its targets.
    #[serde(deserialize_with = "duration")]
    pub watch_interval: Duration,
    /// How long the transcripts and the raw output of closed work are kept.
    #[serde(deserialize_with = "duration")]
    pub retention: Duration,
    /// With less room than this on the home's disk, no run or operation starts.
    pub min_free_mib: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            permission_timeout: Duration::from_mins(5),
            silence_timeout: Duration::from_mins(15),
            run_timeout: Duration::from_hours(2),
            command_timeout: Duration::from_mins(30),
            git_timeout: Duration::from_mins(10),
            watch_interval: Duration::from_mins(1),
            retention: Duration::from_hours(30 * 24),
            min_free_mib: 256,
        }
    }
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = match std::fs::read(path) {
            Ok(bytes) => bytes,
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            Err(cause) => return Err(Error::io(format!("read {}", path.display()), cause)),
        };
        toml::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|cause| {
            Error::invalid(format!("{} is not valid: {cause}", path.display()))
                .next("Correct the file, or remove it to get the defaults.")
        })
    }
}

fn duration<'de, D: Deserializer<'de>>(input: D) -> Result<Duration, D::Error> {
    let span = jiff::SignedDuration::deserialize(input)?;
    if !span.is_positive() || span.as_hours() > 365 * 24 {
        return Err(de::Error::custom("the duration must be above zero and at most a year"));
    }
    Ok(span.unsigned_abs())
}
