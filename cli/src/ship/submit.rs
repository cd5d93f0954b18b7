//! From a checkout and a text to an accepted requirement. Nothing is made until all is checked.

use std::path::Path;

use workspace_core::limits::check_text;
use workspace_core::model::*;
use workspace_core::rules::Submit;
use workspace_core::rules::settings::RepoFields;
use workspace_core::{Code, Error, Result};
use workspace_web::dto::*;

use super::Args;
use crate::app::{App, absolute, toolchain};
use crate::arguments::{given, text_or_file};
use crate::client::Client;
use crate::terminal::text::{self, maybe};
use crate::terminal::{self, Progress, note, prompt};

/// The title becomes a commit's subject.
const TITLE_CHARS: usize = 72;

/// The title, and the whole text as the description when that is more.
pub fn describe(args: &Args) -> Result<(String, Option<String>)> {
    let text = text_or_file(args.text.clone(), args.file.clone())?.unwrap_or_default();
    check_text("text", &text)?;
    let text = text.trim();
    let title = title_of(text).ok_or_else(|| {
        Error::invalid("There is nothing to ship: the text is empty.")
            .next("workspace ship \"Add a --dry-run flag\"")
    })?;
    let description = (title != text).then(|| text.to_owned());
    Ok((title, description))
}

fn title_of(text: &str) -> Option<String> {
    let unmarked = |line: &str| {
        let line = text::one_line(line);
        line.trim_start_matches('#').strip_prefix(' ').unwrap_or(&line).to_owned()
    };
    let line = text.lines().map(unmarked).find(|it| !it.is_empty() && it != "---")?;
    if line.chars().count() <= TITLE_CHARS {
        return Some(line);
    }
    let start: String = line.chars().take(TITLE_CHARS - 1).collect();
    let late = |end: &usize| *end > start.len() / 3;
    Some(match start.rfind(". ").or(start.rfind('。')).filter(late) {
        Some(end) => start[..end].to_owned(),
        None => format!("{}…", &start[..start.rfind(' ').filter(late).unwrap_or(start.len())]),
    })
}

pub async fn submit(
    app: &App,
    args: &Args,
    title: String,
    description: Option<String>,
) -> Result<Key> {
    let client = &app.client;
    let mut known = Vec::new();
    for name in &args.repos {
        known.push(client.get::<RepoView>(&format!("repos/{name}")).await?);
    }
    let checkout = if known.is_empty() { Some(inspect(client).await?) } else { None };
    check_free(client, args.key.as_ref()).await?;
    let assigned = assign(client, args.agent.as_ref()).await?;
    let attachments = args.attach.upload(client).await?;

    known.extend(checkout.as_ref().and_then(|it| it.repo.clone()));
    let mut repos: Vec<RepoView> = Vec::new();
    for repo in &known {
        let settings = RepoFields { toolchain: client.toolchain(), ..flags(args, Some(repo)) };
        let update = RepoUpdate { url: None, settings };
        repos.push(client.patch(&format!("repos/{}", repo.name), &update).await?);
    }
    let new = checkout.as_ref().filter(|it| it.repo.is_none());
    if let Some(new) = new {
        repos.push(register(client, args, new).await?);
    }
    let submit = Submit {
        title,
        description,
        key: args.key.clone(),
        repos: repos.iter().map(|it| it.name.clone()).collect(),
        target: checkout.as_ref().and_then(|it| it.branch.clone()),
        ship: true,
        quick: args.quick,
        budget: args.budget.body(),
        attachments,
        accept: Some(assigned),
        ..Submit::default()
    };
    let submitted = client.post::<RequirementDetail>("requirements", &submit).await;
    if let Some(new) = new.filter(|_| submitted.is_err()) {
        // The refusal is what the person has to hear.
        let _ = client.delete::<Removed>(&format!("repos/{}", new.free_name)).await;
    }
    let requirement = submitted?;
    introduce(&requirement, &repos);
    Ok(requirement.summary.key)
}

async fn inspect(client: &Client) -> Result<InspectionView> {
    client.check_local("Shipping this checkout", "Name a repo of that daemon with --repo.")?;
    let inspect = Inspect { path: absolute(Path::new("."))?, toolchain: toolchain() };
    let found: InspectionView = client.post("inspect", &inspect).await?;
    if found.branch.is_none() {
        let message =
            format!("{} has a detached HEAD, so there is no branch to ship to.", found.url);
        return Err(
            Error::new(Code::WrongState, message).next("Check out a branch: git switch BRANCH")
        );
    }
    Ok(found)
}

async fn check_free(client: &Client, key: Option<&Key>) -> Result<()> {
    let Some(key) = key else { return Ok(()) };
    match client.requirement(key).await {
        Ok(_) => {
            Err(Error::new(Code::Duplicate, format!("The requirement `{key}` already exists."))
                .entity("requirement", key)
                .next(format!(
                    "Choose another key, or attach to it: workspace ship --resume {key}"
                )))
        }
        Err(error) if error.code == Code::NotFound => Ok(()),
        Err(error) => Err(error),
    }
}

/// Makes sure that there is an agent, and gives `chosen` every role that it has.
async fn assign(client: &Client, chosen: Option<&AgentName>) -> Result<Assigned> {
    let fits = |it: &AgentView| chosen.map_or(it.enabled, |name| it.name == *name);
    let mut agents = client.get::<List<AgentView>>("agents").await?.items;
    let mut problems = Vec::new();
    if !agents.iter().any(fits)
        && chosen.is_none_or(|name| name.as_str().parse::<Provider>().is_ok())
    {
        let probe = Probe { toolchain: client.toolchain().unwrap_or_default() };
        let detect = client.post("detect-agents", &probe);
        Detected { agents, problems } =
            Progress::during("Looking for Codex and Claude Code", detect).await?;
    }
    let Some(agent) = agents.into_iter().find(fits) else {
        return Err(chosen
            .filter(|_| problems.is_empty())
            .map_or_else(|| no_agent(&problems), |name| Error::not_found("agent", name)));
    };
    let has = |role| chosen.filter(|_| agent.roles.contains(&role)).cloned();
    Ok(Assigned {
        analysis_agent: has(Role::Analysis),
        coding_agent: has(Role::Coding),
        review_agent: has(Role::Review),
        testing_agent: has(Role::Testing),
        ..Assigned::default()
    })
}

pub(crate) fn no_agent(problems: &[Error]) -> Error {
    let causes: String = problems.iter().map(|it| format!("\n{it}")).collect();
    let mut next: Vec<&str> = problems.iter().filter_map(|it| it.next.as_deref()).collect();
    if next.is_empty() {
        next.push(
            "Install Codex or Claude Code and sign in, or add your own with `workspace agent add`.",
        );
    }
    next.push("To try it without an agent: workspace demo");
    Error::new(Code::NoAgent, format!("No coding agent is ready.{causes}")).next(next.join("\n"))
}

/// What the command line says about a repo. A check that was the test command follows it.
fn flags(args: &Args, known: Option<&RepoView>) -> RepoFields {
    let follows = known.is_none_or(|it| it.check == it.test);
    RepoFields {
        setup: args.setup.clone(),
        check: args.check.clone().or(args.test.clone().filter(|_| follows)),
        test: args.test.clone(),
        copy: given(args.copy.clone()),
        toolchain: Some(toolchain()),
        ..RepoFields::default()
    }
}

async fn register(client: &Client, args: &Args, checkout: &InspectionView) -> Result<RepoView> {
    let (given, scan) = (flags(args, None), &checkout.scan);
    let copy = match given.copy {
        Some(globs) => globs,
        None => offer_to_copy(&checkout.free_name, &scan.env_files).await?,
    };
    let settings = RepoFields {
        setup: given.setup.or(scan.setup.clone()),
        check: given.check.or(scan.test.clone()),
        test: given.test.or(scan.test.clone()),
        copy: Some(copy),
        ..given
    };
    let repo = NewRepo { name: checkout.free_name.clone(), url: checkout.url.clone(), settings };
    Progress::during(
        format_args!("Registering {} as {}", repo.url, repo.name),
        client.post("repos", &repo),
    )
    .await
}

async fn offer_to_copy(repo: &RepoName, files: &[String]) -> Result<Vec<String>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let globs: Vec<_> = files.iter().map(|it| globset::escape(it)).collect();
    note(|page| {
        page.line(format_args!("Git ignores {}, which the tests may need.", text::list(files)))
    });
    let question =
        "Copy into the worktrees? Agents can read what is copied; it is never committed.";
    if terminal::is_interactive() && prompt::confirm(question).await? {
        return Ok(globs);
    }
    let flags = shell_words::join(globs.iter().flat_map(|it| ["--copy", it]));
    note(|page| {
        page.next([format!("Not copied. To change that: workspace repo update {repo} {flags}")])
    });
    Ok(Vec::new())
}

fn introduce(requirement: &RequirementDetail, repos: &[RepoView]) {
    note(|page| {
        page.heading(format_args!("Shipping {}: {}", requirement.key, requirement.title));
        for feature in &requirement.repos {
            let Some(repo) = repos.iter().find(|it| it.name == feature.name) else { continue };
            page.field("Repo", format_args!("{} → {} ({})", repo.name, feature.target, repo.url));
            page.field("Setup", maybe(repo.setup.as_ref()));
            page.field("Check", maybe(repo.check.as_ref().filter(|_| repo.check != repo.test)));
            page.field("Test", repo.test.as_deref().unwrap_or("none found yet"));
            page.field("Copied", text::list(&repo.copy));
        }
        if repos.iter().any(|it| it.checkout) {
            page.dim(
                "Agents start from the last commit: they do not see or touch uncommitted edits.",
            );
        }
        page.gap();
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_of_any_shape_gives_a_short_title() {
        let long =
            "Let the importer skip rows. It should count them, and say so when it has finished.";
        for (text, title) in [
            ("Fix #12", Some("Fix #12".to_owned())),
            ("#12 is back", Some("#12 is back".into())),
            ("\n## Dry run\n\nIt prints only.", Some("Dry run".into())),
            (long, Some("Let the importer skip rows".into())),
            (&"word ".repeat(40), Some(["word"; 14].join(" ") + "…")),
            (&"支".repeat(80), Some("支".repeat(71) + "…")),
            (" \n\x1b[2J\n", None),
        ] {
            assert_eq!(title_of(text), title);
        }
    }
}
