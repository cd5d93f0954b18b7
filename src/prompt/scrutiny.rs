//! What the engine found by itself, for whoever judges a change.

use std::path::Path;

use serde_json::{Value, json};

use crate::model::*;
use crate::work::Scope;
use crate::{Result, git};

/// Adds `weakened` and `dropped` to a repo's view. `span` is what is being judged.
pub(super) fn add(
    view: &mut Value,
    scope: &Scope,
    job: &Job,
    repo: &Repo,
    mirror: &Path,
    (from, to): (&Sha, &Sha),
) -> Result<()> {
    let (mut weakened, mut dropped) = (Vec::new(), Vec::new());
    let mut add_dropped = |result: &Sha, theirs: Option<&Sha>, sides: [&str; 2]| {
        for it in git::dropped(mirror, result, theirs)? {
            dropped.push(json!({"side": sides[usize::from(it.theirs)], "of": it}));
        }
        Ok::<_, crate::Error>(())
    };
    if let Scope::Requirement(requirement) = scope {
        let commands = [&repo.test, &repo.check].map(|it| it.as_deref().unwrap_or_default());
        weakened = git::weakened(mirror, from, to, &commands.join("\n"))?;
        weakened.extend(requirement.feature(&repo.name).and_then(fewer_tests));
        if let Some(merging) = &requirement.work(job.part()).merging
            && let Some(theirs) = merging.commits.get(&repo.name)
        {
            add_dropped(to, Some(theirs), ["this change", &merging.with])?;
        }
    } else if let Scope::Release { release, test_run, .. } = scope {
        let found = release.weakened(test_run.as_deref()).into_iter();
        weakened.extend(found.filter(|(name, _)| **name == repo.name).map(|(_, it)| it));
        let integration = release.repo(&repo.name).and_then(|it| it.integration.as_ref());
        for it in integration.into_iter().flat_map(|it| &it.resolutions) {
            if let Some(member) = it.requirement.as_ref().filter(|_| job.kind != JobKind::Test) {
                let earlier = format!("what was merged before {member}");
                add_dropped(&it.record, None, [&earlier, member.as_str()])?;
            }
        }
    }
    view["weakened"] = json!(weakened);
    view["dropped"] = json!(dropped);
    Ok(())
}

/// The counts can be compared only if one command gave both, and on the change's own base.
fn fewer_tests(feature: &Feature) -> Option<Weakening> {
    let (baseline, check) = (feature.baseline.as_ref()?, feature.check.as_ref()?);
    let before = baseline.result.as_ref().filter(|it| it.command == check.command)?;
    let is_base = baseline.commit == feature.change.as_ref()?.base.commit;
    Weakening::fewer_tests(before.counts.filter(|_| is_base), check.counts)
}
