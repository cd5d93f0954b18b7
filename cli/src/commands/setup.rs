//! `init`, `completion`, `man` and `version`.

use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;
use workspace_core::{Error, Result};
use workspace_web::dto::{Detected, Probe};

use crate::app::{App, Exit, toolchain};
use crate::terminal::{Progress, text};
use crate::{Cli, daemon, ship};

pub async fn init(app: &App) -> Result<Exit> {
    let probe = Probe { toolchain: toolchain() };
    let detect = app.client.post::<Detected>("detect-agents", &probe);
    let found = Progress::during("Looking for Codex and Claude Code", detect).await?;
    app.out.show(&found, |page, Detected { agents, problems }| {
        page.line(format_args!("The home is {}.", app.home.root().display()));
        if agents.is_empty() {
            let none = ship::no_agent(problems);
            page.warn(&none.message);
            return page.next(none.next);
        }
        page.line(format_args!("Agents: {}", text::list(agents.iter().map(|it| &it.name))));
        problems.iter().for_each(|problem| page.warn(problem));
        page.next(problems.iter().flat_map(|it| &it.next));
        page.next(["In a checkout: workspace ship \"what to build\""]);
    })
}

pub fn completion(app: &App, shell: Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "workspace", &mut script);
    let script = String::from_utf8_lossy(&script);
    app.out.say(&json!({"shell": shell.to_string(), "script": script}), script.trim_end())
}

pub fn man(app: &App, folder: &Path) -> Result<Exit> {
    std::fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
        .map_err(|cause| Error::io(format!("write to {}", folder.display()), cause))?;
    let folder = folder.display().to_string();
    app.out.say(&json!({"folder": folder}), format_args!("Wrote the man pages to {folder}."))
}

pub fn version(app: &App) -> Result<Exit> {
    let version = env!("CARGO_PKG_VERSION");
    app.out.say(
        &json!({"version": version, "build": daemon::build()}),
        format_args!("workspace {version}"),
    )
}
