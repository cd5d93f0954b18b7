//! Kills at random moments, also in the middle of a command, while three requirements compete.

use std::time::Instant;

use crate::harness::*;
use crate::scenario::Scenario;
use crate::{dice, setting};

const KEYS: [&str; 3] = ["pay", "search", "tax"];

struct Sniper {
    wanted: u64,
    kills: u64,
    /// How many more points the present daemon passes. `None` once its kill is set.
    fuse: Option<u64>,
}

impl Sniper {
    /// Most lives are short, which hits recovery itself. Some are long, so that work gets done.
    fn load(&mut self) {
        let longest = if dice(("long", self.kills)).is_multiple_of(4) { 600 } else { 100 };
        self.fuse = (self.kills < self.wanted).then(|| dice(("fuse", self.kills)) % longest);
    }
}

impl Director for Sniper {
    fn reach(&mut self, _: &str) -> Option<String> {
        self.fuse = self.fuse?.checked_sub(1);
        if self.fuse.is_some() {
            return None;
        }
        self.kills += 1;
        Some(format!("kill-in-{}", dice(("delay", self.kills)) % 30_000))
    }

    fn ended(&mut self) {
        self.load();
    }
}

#[test]
fn random_kills_over_concurrent_requirements_lose_nothing() {
    let (wanted, began) = (setting("CRASH_KILLS", 20), Instant::now());
    let (mut sniper, mut homes) = (Sniper { wanted, kills: 0, fuse: None }, 0);
    while sniper.kills < wanted {
        sniper.load();
        sniper = Scenario::play(&KEYS, sniper);
        homes += 1;
        eprintln!(
            "{} kills, {} requirements released, {:.0?}",
            sniper.kills,
            homes * KEYS.len(),
            began.elapsed()
        );
    }
}
