//! An ACP agent's tool calls: how each is shown, and what may be granted without a person.

use std::path::{Path, PathBuf};

use agent_client_protocol_schema::v1::{ContentBlock, ToolCall, ToolCallContent, ToolKind};

use crate::provider::Task;
use crate::provider::asks::Ruling;
use crate::provider::confinement::Confinement;

/// The name of the tool, and what it acts on.
pub fn describe(call: &ToolCall, task: &Task) -> (&'static str, String) {
    let (folder, paths) = (&task.assignment.folder, paths(call));
    match (call.kind, command(call)) {
        (ToolKind::Execute, Some(command)) => match workdir(call).filter(|it| *it != folder) {
            Some(elsewhere) => ("shell", format!("$ {command}\n(in {})", elsewhere.display())),
            None => ("shell", format!("$ {command}")),
        },
        (ToolKind::Edit, _) if !paths.is_empty() => ("edit", task.editing(&paths)),
        _ => {
            let input = call.raw_input.as_ref().map(ToString::to_string).unwrap_or_default();
            ("tool", format!("{} {input}", call.title))
        }
    }
}

pub async fn rule(call: &ToolCall, confinement: &Confinement, folder: &Path) -> Ruling {
    match (call.kind, command(call)) {
        (ToolKind::Read | ToolKind::Search | ToolKind::Think, _) => Ruling::Grant,
        (ToolKind::Fetch, _) if confinement.network => Ruling::Grant,
        (ToolKind::Execute, Some(command)) => {
            confinement.rule_on_command(command, &folder.join(workdir(call).unwrap_or(folder)))
        }
        (ToolKind::Edit | ToolKind::Delete, _) => confinement.rule_on_edit(&paths(call)).await,
        _ => confinement.rule(),
    }
}

pub fn output(call: &ToolCall) -> String {
    let texts = call.content.iter().filter_map(|it| match it {
        ToolCallContent::Content(it) => text(&it.content),
        _ => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}

pub fn text(block: &ContentBlock) -> Option<&str> {
    let ContentBlock::Text(it) = block else { return None };
    Some(&it.text)
}

fn command(call: &ToolCall) -> Option<&str> {
    call.raw_input.as_ref()?["command"].as_str()
}

fn workdir(call: &ToolCall) -> Option<&Path> {
    let input = call.raw_input.as_ref()?;
    input["workdir"].as_str().or(input["cwd"].as_str()).map(Path::new)
}

fn paths(call: &ToolCall) -> Vec<PathBuf> {
    let changed = call.content.iter().filter_map(|it| match it {
        ToolCallContent::Diff(diff) => Some(diff.path.clone()),
        _ => None,
    });
    let mut paths: Vec<_> =
        call.locations.iter().map(|it| it.path.clone()).chain(changed).collect();
    paths.sort();
    paths.dedup();
    paths
}
