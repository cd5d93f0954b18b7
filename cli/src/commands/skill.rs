//! Teaches the user's own agent to use this tool. No configuration file of theirs is changed.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use clap::{Subcommand, ValueEnum};
use serde::Serialize;
use workspace_core::{Code, Error, Result};
use workspace_web::dto::List;

use crate::app::{App, Exit, absolute, variable};
use crate::arguments::examples;
use crate::mcp;

const SKILL: &str = include_str!("skill.md");

#[derive(Subcommand)]
pub enum Command {
    /// Install the skill, and print how to add the MCP server
    #[command(after_help = examples!("skill install", "skill install --agent claude --force"))]
    Install {
        /// Only for this agent [default: both]
        #[arg(long)]
        agent: Option<Cli>,
        /// Replace a skill file that differs
        #[arg(long)]
        force: bool,
    },
}

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cli {
    Codex,
    Claude,
}

#[derive(Serialize)]
struct Installed {
    agent: Cli,
    path: String,
    changed: bool,
    /// The command that adds the MCP server to that agent.
    register: String,
}

pub fn run(app: &App, Command::Install { agent, force }: Command) -> Result<Exit> {
    let server = shell_words::join(mcp::command_line(app)?);
    let agents = agent.map_or(vec![Cli::Codex, Cli::Claude], |it| vec![it]);
    // Every file is checked before any is written.
    let planned = agents.into_iter().map(|agent| plan(agent, force, &server));
    let installed = planned.collect::<Result<List<_>>>()?;
    for Installed { path, .. } in installed.items.iter().filter(|it| it.changed) {
        let folder = std::path::Path::new(path).with_file_name("");
        let written = fs::create_dir_all(folder).and_then(|()| fs::write(path, SKILL));
        written.map_err(|cause| Error::io(format!("write {path}"), cause))?;
    }
    app.out.show(&installed, |page, installed| {
        for Installed { path, changed, .. } in &installed.items {
            page.line(format_args!("{} {path}", if *changed { "Wrote" } else { "Up to date:" }));
        }
        page.heading(
            "The skill works through the command line. To give the agent the MCP tools too:",
        );
        installed.items.iter().for_each(|it| page.quote(&it.register));
    })
}

fn plan(agent: Cli, force: bool, server: &str) -> Result<Installed> {
    let home =
        std::env::home_dir().ok_or_else(|| Error::invalid("This user has no home folder."))?;
    let (folder, add) = match agent {
        Cli::Codex => (home.join(".agents"), "codex mcp add"),
        Cli::Claude => {
            let moved = variable("CLAUDE_CONFIG_DIR").map(PathBuf::from);
            (moved.unwrap_or(home.join(".claude")), "claude mcp add --scope user")
        }
    };
    let path = absolute(&folder.join("skills/workspace/SKILL.md"))?;
    let changed = match fs::read(&path) {
        Ok(there) if there == SKILL.as_bytes() => false,
        Ok(_) if !force => {
            let error = Error::new(Code::Duplicate, format!("{path} exists, with other content."));
            return Err(error.next("To replace it: workspace skill install --force"));
        }
        Err(cause) if cause.kind() != ErrorKind::NotFound => {
            return Err(Error::io(format!("read {path}"), cause));
        }
        _ => true,
    };
    Ok(Installed {
        agent,
        path,
        changed,
        register: format!("{add} {} -- {server}", mcp::SERVER_NAME),
    })
}
