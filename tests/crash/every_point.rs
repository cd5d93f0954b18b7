//! The daemon names each point as it reaches it, and is killed at each that is new.
//!
//! So the points of recovery are tried too. The enumeration is complete when a whole flow passes
//! without a new point: every point of that undisturbed flow has then had its kill.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;
use std::time::Instant;

use regex::Regex;

use crate::harness::*;
use crate::scenario::Scenario;
use crate::{dice, setting};

#[derive(Default)]
struct Enumerator {
    one_in: u64,
    known: HashSet<String>,
    kills: usize,
    /// How often the present daemon has reached each kind of point.
    reached: HashMap<String, u32>,
    /// The command of the transaction that is under way.
    command: String,
}

impl Director for Enumerator {
    fn reach(&mut self, point: &str) -> Option<String> {
        let kind = match point.split(' ').next()? {
            "begin" => {
                self.command.clear();
                return None;
            }
            "decide" => {
                self.command = general(point).chars().take(110).collect();
                return None;
            }
            _ if point.ends_with("transcript") => point.into(),
            "commit" | "after" => format!("{point}: {}", self.command),
            "effect" => general(point),
            _ => return None,
        };
        let count = self.reached.entry(kind.clone()).or_default();
        *count += 1;
        let name = format!("{kind} ({count})");
        if !dice(&name).is_multiple_of(self.one_in) || !self.known.insert(name.clone()) {
            return None;
        }
        self.kills += 1;
        eprintln!("kill {}: {name}", self.known.len());
        Some("kill".into())
    }

    fn ended(&mut self) {
        self.reached.clear();
    }
}

/// A point without what differs from one try to the next: folders, hashes, times and run numbers.
fn general(point: &str) -> String {
    static PASSING: LazyLock<Regex> = LazyLock::new(|| {
        let kept = r"(#\d+|(?:Job|Operation|Approval)Id\(\d+)";
        let folder = r#"/[^"]*/(?:e2e|\.tmp|workspace-)[[:alnum:]]{6}|\.tmp[[:alnum:]]{6}"#;
        Regex::new(&format!(r"{kept}|{folder}|[0-9a-f]{{7,}}(?:-[0-9a-f]{{4,}})*|\d+")).unwrap()
    });
    PASSING.replace_all(point, "$1").into_owned()
}

#[test]
fn a_kill_before_or_after_any_commit_or_side_effect_loses_nothing() {
    let (one_in, began) = (setting("CRASH_ONE_IN", 40), Instant::now());
    let (mut enumerator, mut flows) = (Enumerator { one_in, ..Enumerator::default() }, 0);
    loop {
        enumerator = Scenario::play(&["pay"], Enumerator { kills: 0, ..enumerator });
        flows += 1;
        if enumerator.kills == 0 || one_in > 1 {
            break;
        }
    }
    let effects = enumerator.known.iter().filter(|it| it.starts_with("effect")).count();
    let commits = enumerator.known.len() - effects;
    assert!(effects > 0 && commits > 0, "{effects} effects and {commits} commits were tried");
    eprintln!(
        "{commits} kills at commits and {effects} at side effects, in {flows} flows and {:.0?}",
        began.elapsed()
    );
}
