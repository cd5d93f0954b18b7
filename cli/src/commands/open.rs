//! `dev` and `ide`: opening a requirement's worktrees in the user's own tools.

use std::io::stderr;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use clap::ValueEnum;
use workspace_core::model::{Key, Owner, RequirementStatus};
use workspace_core::{Code, Error, Result};
use workspace_web::dto::RequirementDetail;

use crate::app::{App, Exit};
use crate::arguments::examples;
use crate::terminal::note;
use crate::views;

#[derive(clap::Args)]
#[command(after_help = examples!("dev pay --tool claude"))]
pub struct DevArgs {
    key: Key,
    #[arg(long, value_parser = ["codex", "claude"])]
    tool: String,
}

#[derive(clap::Args)]
#[command(after_help = examples!("ide pay", "ide pay --tool zed"))]
pub struct IdeArgs {
    key: Key,
    /// [default: the first that is installed]
    #[arg(long)]
    tool: Option<Editor>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Editor {
    Vscode,
    Cursor,
    Zed,
}

impl Editor {
    fn program(&self) -> &'static str {
        match self {
            Self::Vscode => "code",
            Self::Cursor => "cursor",
            Self::Zed => "zed",
        }
    }
}

pub async fn dev(app: &App, args: DevArgs) -> Result<Exit> {
    let requirement = app.client.requirement(&args.key).await?;
    let folder = folder(&requirement)?;
    become_tool(app, &requirement, folder, Command::new(find(&[&args.tool])?))
}

pub async fn ide(app: &App, args: IdeArgs) -> Result<Exit> {
    let requirement = app.client.requirement(&args.key).await?;
    let folder = folder(&requirement)?;
    let editors = args.tool.as_ref().map_or(Editor::value_variants(), std::slice::from_ref);
    let mut editor = Command::new(find(&editors.iter().map(Editor::program).collect::<Vec<_>>())?);
    editor.arg(folder);
    become_tool(app, &requirement, folder, editor)
}

/// The one worktree, or the folder that holds them all.
fn folder(it: &RequirementDetail) -> Result<&str> {
    let folder = if let [only] = it.repos.as_slice() { &only.path } else { &it.folder };
    folder.as_deref().ok_or_else(|| {
        let state = views::requirement::state(it);
        let verb = if it.status == RequirementStatus::Ready { "reopen" } else { "show" };
        Error::new(Code::WrongState, format!("`{}` has no worktrees now ({state}).", it.key))
            .entity("requirement", &it.key)
            .state(it.status)
            .next(Owner::Requirement(it.key.clone()).command(verb))
    })
}

fn find(programs: &[&str]) -> Result<PathBuf> {
    programs.iter().find_map(|it| which::which(it).ok()).ok_or_else(|| {
        Error::new(Code::NotFound, format!("There is no `{}` on PATH.", programs.join("` or `")))
            .next("Install it, or choose another with --tool.")
    })
}

/// The tool takes this process over, and with it the terminal and its signals.
fn become_tool(app: &App, it: &RequirementDetail, folder: &str, mut tool: Command) -> Result<Exit> {
    if it.job.is_some() {
        note(|page| {
            page.warn("An agent has a job in these worktrees.");
            page.next([format!("Before you edit: workspace req pause {}", it.key)]);
        });
    }
    app.out.say(it, format_args!("Opening {folder}"))?;
    if app.out.is_json() {
        tool.stdout(stderr());
    }
    let cause = tool.current_dir(folder).env("PWD", folder).exec();
    Err(Error::io(format!("start {} in {folder}", tool.get_program().display()), cause))
}
