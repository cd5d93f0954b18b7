//! How the API's objects read for a person. Those that one command alone shows stay with it.

pub mod event;
pub mod evidence;
pub mod release;
pub mod requirement;

use workspace_core::model::*;
use workspace_web::dto::{List, RepoDiff};

use crate::terminal::Page;
use crate::terminal::text::{count, maybe, words};

pub fn more<T>(page: &mut Page, list: &List<T>) {
    if let Some(next) = list.next {
        page.dim(format_args!("There is more: add --cursor {next}"));
    }
}

pub fn health(health: Health) -> String {
    match health {
        Health::WaitingUserInput => "waiting for you".into(),
        other => words(other),
    }
}

/// A stage, and how the work fares in it unless nothing is going on.
fn state(stage: String, health: Health) -> String {
    if health == Health::Idle { stage } else { format!("{stage}, {}", self::health(health)) }
}

pub fn yes_no(value: bool) -> String {
    if value { "yes" } else { "no" }.into()
}

/// The requirement, release or chat that a row belongs to.
pub fn owner(requirement: &Option<Key>, release: &Option<Key>, chat: Option<ChatId>) -> String {
    let release = release.as_ref().map(|key| format!("release {key}"));
    let chat = chat.map(|id| format!("chat {id}"));
    maybe(requirement.as_ref().map(Key::to_string).or(release).or(chat))
}

/// What stops an entity, or else what moves it on.
fn ways_on(
    page: &mut Page,
    owner: &Owner,
    block: Option<&Block>,
    approval: Option<ApprovalId>,
    next: Option<String>,
) {
    let Some(block) = block else {
        return page.next(approval.map(|id| format!("workspace approval respond {id}")).or(next));
    };
    page.gap();
    page.warn(format_args!("The {} {} is blocked:", owner.noun(), owner.key()));
    page.quote(&block.message);
    let cancel = owner.command("cancel") + " --reason TEXT";
    page.next(block.next.iter().chain(Some(&cancel).filter(|it| !block.next.contains(it))));
    page.next([format!("To ask the coordinator: workspace chat repair {owner}")]);
}

pub fn waivers(page: &mut Page, waivers: &[Waiver]) {
    for Waiver { what, reason, .. } in waivers {
        page.warn(format_args!("  Waived: {what} ({reason})"));
    }
}

/// Empty when nothing was used.
pub fn usage(usage: &Usage) -> String {
    let cost = maybe(usage.cost_usd.map(|cost| format!(", ${cost:.2}")));
    let used = format!("{} tokens in, {} out{cost}", usage.input_tokens, usage.output_tokens);
    if *usage == Usage::default() { String::new() } else { used }
}

/// A repo's commits and changed files.
pub fn change(page: &mut Page, it: &RepoDiff) {
    let (commits, files) = (&it.diff.commits, &it.diff.files);
    let (many, changed) = (count(commits.len(), "commit"), count(files.len(), "file"));
    page.heading(format_args!("{} → {}: {many}, {changed}", it.repo, it.target));
    for commit in commits {
        page.quote(format_args!("{} {}", commit.sha.short(), commit.subject));
    }
    for file in files {
        let lines = if file.binary {
            "binary".into()
        } else {
            format!("+{} -{}", file.added, file.removed)
        };
        let from = maybe(file.old_path.as_ref().map(|old| format!("{old} → ")));
        page.field(&words(file.status), format_args!("{from}{}  {lines}", file.path));
    }
}

pub fn patches(page: &mut Page, it: &RepoDiff) {
    for file in &it.diff.files {
        page.patch(&file.patch);
        if file.truncated {
            page.warn(format_args!("The diff of {} is too large to show whole.", file.path));
        }
    }
}
