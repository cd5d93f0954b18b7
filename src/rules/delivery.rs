//! The delivery report: what was asked for, who judged it, what was tested, and who said yes.

use super::Ledger;
use super::reports::test_results;
use super::text::one_line;
use crate::model::*;

/// It can be written before the pushes, and then says what is to be published.
pub(super) fn report(
    release: &Release,
    members: &[&Requirement],
    run: Option<&TestRun>,
    ledger: &Ledger,
) -> String {
    let by = release.confirmation.as_ref().and_then(|it| it.by.as_ref());
    let confirmed = by.map(|by| format!("\nConfirmed by {}.\n", by.name())).unwrap_or_default();
    let weakened =
        release.weakened(run).into_iter().map(|(repo, it)| format!("{repo}: {}", it.message));
    let waivers = members.iter().flat_map(|it| &it.waivers).chain(&release.waivers);
    let is_out = release.repos.iter().all(|it| it.published.is_some());
    let sections = [
        (
            if is_out { "Published" } else { "What this delivers" },
            bullets(release.repos.iter().filter_map(published)) + &confirmed,
        ),
        ("Tests", run.map_or("Tested by hand.\n".into(), |run| tests(run, ledger))),
        ("Weakened tests", bullets(weakened)),
        ("Waived", bullets(waivers.map(|it| format!("{}: {}", it.what, it.reason)))),
        ("Conflicts and commits by hand", resolved(release, ledger)),
        (
            "Requirements",
            members.iter().map(|it| requirement(it, ledger)).collect::<Vec<_>>().join("\n"),
        ),
        ("Cost", cost(ledger)),
    ];
    let filled = sections.into_iter().filter(|(_, body)| !body.is_empty());
    let body: String = filled.map(|(name, body)| format!("\n## {name}\n\n{body}")).collect();
    format!("# {}\n\nRelease {}, {:.0}\n{body}", release.title, release.key, ledger.now)
}

fn published(repo: &ReleaseRepo) -> Option<String> {
    let Integration { target, release, .. } = repo.integration.as_ref()?;
    let commit = repo.published.as_ref().map(|it| format!("commit {it}, ")).unwrap_or_default();
    let how = repo.handover.as_ref().filter(|_| repo.published.is_some());
    let how = how.map(|it| format!("; {}", it.words())).unwrap_or_default();
    let (name, branch) = (&repo.repo, &repo.target);
    Some(format!(
        "{name} `{branch}`: {commit}tree {}, on top of {}{how}",
        release.tree, target.commit
    ))
}

fn tests(run: &TestRun, ledger: &Ledger) -> String {
    let report = ledger.artifacts.iter().filter(|it| Some(it.id) == run.report);
    format!("Test run {}:\n\n{}{}", run.id, test_results(run), bullets(report.map(cite)))
}

fn resolved(release: &Release, ledger: &Ledger) -> String {
    let resolutions = release.repos.iter().flat_map(|repo| {
        let all = repo.integration.iter().flat_map(|it| &it.resolutions);
        all.map(|it| format!("{}: {}", repo.repo, it.words()))
    });
    bullets(resolutions.chain(reviews(&release.owner(), ledger)))
}

fn requirement(it: &Requirement, ledger: &Ledger) -> String {
    let mut text = format!("### {}: {}\n\n", it.key, it.title);
    if !it.description.is_empty() {
        text += &format!("{}\n", quoted(&it.description));
    }
    let criteria = it.criteria.iter().map(|it| format!("Criterion: {it}"));
    let said = it.clarifications.iter().map(|it| format!("Said later: {}", it.answer));
    let commits = it.repos.iter().filter_map(|it| {
        Some(format!("{}: `{}` at {}", it.repo, it.branch.as_ref()?, it.pushed.as_ref()?))
    });
    let finals = it.design.finals.iter().flat_map(|it| it.ids());
    let finals = finals.filter_map(|id| ledger.artifacts.iter().find(|it| it.id == id));
    let judged = finals.map(cite).chain(reviews(&it.owner(), ledger));
    text + &bullets(criteria.chain(said).chain(commits).chain(judged))
}

fn reviews(owner: &Owner, ledger: &Ledger) -> Vec<String> {
    use ArtifactKind::*;
    let is_review =
        |it: &&Artifact| matches!(it.kind, AnalysisReview | StepReview | ImplementationReview);
    ledger.artifacts.iter().filter(|it| it.owner == *owner).filter(is_review).map(cite).collect()
}

fn cite(it: &Artifact) -> String {
    let step = it.step.as_ref().map(|step| format!(" of {step}")).unwrap_or_default();
    let verdict = it.passed.map_or("", |passed| if passed { ", passed" } else { ", failed" });
    let (kind, version) = (it.kind.to_string().replace('_', " "), it.version);
    format!(
        "{kind} v{version}{step} by {}{verdict} (artifact {}, sha256 {})",
        it.created_by, it.id, it.sha256
    )
}

fn cost(ledger: &Ledger) -> String {
    let line = |name: &str, it: &Usage| {
        let cost = it.cost_usd.map_or("no cost reported".into(), |it| format!("${it:.2}"));
        format!("{name}: {} tokens in, {} out, {cost}", it.input_tokens, it.output_tokens)
    };
    let mut total = Usage::default();
    ledger.costs.iter().for_each(|(_, usage)| total.add(*usage));
    let each = ledger.costs.iter().map(|(of, it)| line(&format!("{} {}", of.noun(), of.key()), it));
    bullets(each.chain((!ledger.costs.is_empty()).then(|| line("Total", &total))))
}

fn bullets(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("- {}\n", one_line(&line))).collect()
}

/// Quoted, a text's own headings cannot pass for the report's.
fn quoted(text: &str) -> String {
    text.split(['\n', '\r']).map(|line| format!("> {line}").trim_end().to_owned() + "\n").collect()
}

/// The report as it is exported: with the text of each final design after it.
pub fn with_designs(report: &str, designs: &[(Artifact, String)]) -> String {
    let design = |(it, text): &(Artifact, String)| {
        format!("\n## {}: {}\n\n{}", it.owner.key(), cite(it), quoted(text.trim_end()))
    };
    format!("{report}{}", designs.iter().map(design).collect::<String>())
}
