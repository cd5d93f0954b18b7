//! The command line of `workspace`. It is a client of the API, and decides no rule itself.

pub mod app;
mod arguments;
mod chat;
pub mod client;
mod commands;
pub mod daemon;
pub mod demo;
mod gates;
mod mcp;
pub mod ship;
pub mod terminal;
mod views;
mod wait;

use std::error::Error as _;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use workspace_core::{Error, Result};

use crate::app::{App, Exit};
use crate::commands::Command;
use crate::terminal::{Output, text};

/// Ship a requirement: from one sentence to a tested, confirmed, published commit
#[derive(Parser)]
#[command(
    name = "workspace",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  workspace ship \"Add a --dry-run flag\"    the whole job, in the checkout you are in
  workspace status                         what runs, and what waits for you
  workspace demo                           try it without an agent

Exit codes: 0 done, 1 refused or failed, 2 wrong usage, 3 waiting for a person"
)]
struct Cli {
    /// Where the state is kept [default: $WORKSPACE_CLI_HOME, else ~/.workspace-cli]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Global options")]
    home: Option<PathBuf>,
    /// Use another machine's daemon; pair first with `web login`
    #[arg(long, global = true, value_name = "URL", help_heading = "Global options")]
    server_url: Option<String>,
    /// Print one JSON document; progress goes to standard error
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

pub fn main(arguments: &[OsString]) -> ExitCode {
    let output = |json| if json { Output::json() } else { Output::default() };
    let exit = match Cli::try_parse_from(arguments) {
        Ok(cli) => {
            let json = cli.json;
            run(cli, output(json)).unwrap_or_else(|error| {
                output(json).fail(&error);
                Exit::Failed
            })
        }
        Err(error) => {
            let mut flags = arguments.iter().take_while(|it| *it != "--");
            explain(&error, &output(flags.any(|it| it == "--json")))
        }
    };
    ExitCode::from(exit as u8)
}

fn run(cli: Cli, output: Output) -> Result<Exit> {
    let flagged = cli.home.is_some();
    let mut app = App::new(app::find_home(cli.home)?, output);
    if let Some(url) = cli.server_url.as_deref().map(workspace_web::server_url).transpose()? {
        terminal::suggest_server(&workspace_web::origin(&url));
        app.client = app.client.at(url);
    }
    if flagged {
        terminal::suggest_home(app.home.root());
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|cause| Error::io("start", cause))?;
    let exit = runtime.block_on(cli.command.run(&app));
    // After Ctrl-C a thread may still be waiting for a lock.
    runtime.shutdown_background();
    exit
}

/// Reports a command line that did not parse, or prints the help that it asked for.
fn explain(error: &clap::Error, output: &Output) -> Exit {
    // A well-formed line with a bad key or name is refused, as the API would refuse it.
    if let Some(refusal) = error.source().and_then(|it| it.downcast_ref::<Error>()) {
        output.fail(&refusal.clone().next("Correct the name, and run the command again."));
        return Exit::Failed;
    }
    if !error.use_stderr() {
        // The reader may have gone away.
        let _ = error.print();
        return Exit::Done;
    }
    let message = text::clean(error.render());
    if output.is_json() {
        let message = message.trim_start_matches("error: ").trim_end();
        output.fail(&Error::invalid(message).next("workspace --help"));
    } else {
        terminal::note(|page| page.line(message.trim_end()));
    }
    Exit::Usage
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    fn examples(command: &clap::Command, path: &str) -> Vec<String> {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let lines = help.lines().filter_map(|line| line.strip_prefix("  ")?.split("   ").next());
        let mut found: Vec<_> =
            lines.filter(|it| it.starts_with("workspace ")).map(String::from).collect();
        assert!(found.iter().any(|it| it.starts_with(path)), "`{path}` has no example");
        for inner in command.get_subcommands().filter(|it| it.get_name() != "help") {
            found.extend(examples(inner, &format!("{path} {}", inner.get_name())));
        }
        found
    }

    #[test]
    fn every_command_has_examples_that_parse() {
        Cli::command().debug_assert();
        let mut command = Cli::command();
        command.build();
        for example in examples(&command, "workspace") {
            let words = shell_words::split(&example).unwrap();
            let parsed = Cli::try_parse_from(words.iter().take_while(|it| *it != ">"));
            assert_eq!(parsed.err().map(|it| it.to_string()), None, "{example}");
        }
    }
}
