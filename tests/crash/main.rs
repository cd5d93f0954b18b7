//! Kills the daemon with SIGKILL, at each of its commits and side effects and at random moments.
//!
//! | Variable | Default | Meaning |
//! | --- | --- | --- |
//! | `CRASH_ONE_IN` | 40 | The share of the points that is tried; 1 is all of them |
//! | `CRASH_KILLS` | 20 | The random kills of the soak |
//! | `CRASH_SEED` | 1 | Chooses the sample, and the moments of the soak |

#[path = "../harness/mod.rs"]
mod harness;

mod every_point;
mod scenario;
mod soak;

use std::hash::{DefaultHasher, Hash, Hasher};

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |it| it.parse().expect("a number"))
}

/// A number that depends on the seed and on `about` alone.
fn dice(about: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    (setting("CRASH_SEED", 1), about).hash(&mut hasher);
    hasher.finish()
}

#[test]
fn every_file_is_a_module() {
    harness::assert_no_forgotten_modules("crash");
}
