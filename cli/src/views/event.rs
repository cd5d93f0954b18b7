use workspace_core::model::{Event, RunEvent, RunEventKind};

use crate::terminal::Page;
use crate::terminal::text::{one_line, time};

/// A line of the audit trail.
pub fn line(page: &mut Page, it: &Event) {
    let (at, message) = (time(it.at), one_line(&it.message));
    page.line(format_args!("{:>5}  {at}  {} {}: {message}", it.id, it.kind, it.key));
}

/// A line for a person who is waiting. Bookkeeping is left out, and so is what ends the wait,
/// since the command goes on to show that in full.
pub fn progress(page: &mut Page, it: &Event) {
    let at = time(it.at);
    let clock = at.split_once(' ').map_or("", |it| it.1);
    let line = format!("{clock}  {}", it.message.lines().next().unwrap_or_default());
    match it.name.split_once('.').unwrap_or_default() {
        ("job", "queued" | "succeeded") | ("operation", "succeeded") => {}
        ("approval", "opened" | "answered") | (_, "blocked" | "requested") => {}
        ("operation", "started" | "progress") => page.dim(line),
        ("bug", "opened") | (_, "failed" | "check_failed" | "stale" | "void") => page.warn(line),
        _ => page.line(line),
    }
}

/// A line of a run's transcript.
pub fn transcript(page: &mut Page, it: &RunEvent) {
    let text = it.text.trim_end();
    match it.kind {
        RunEventKind::Message => page.line(text),
        RunEventKind::Tool => page.line(format_args!("→ {text}")),
        RunEventKind::ToolResult => page.quote(text),
        RunEventKind::Log => page.dim(text),
        RunEventKind::Steer => page.line(format_args!("You: {text}")),
    }
}
