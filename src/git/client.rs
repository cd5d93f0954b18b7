//! Runs one of the user's other clients, such as `svn` or `gh`, as git is run: with the repo's
//! toolchain, a time limit, and no terminal.

use std::ffi::OsStr;
use std::path::Path;

use super::command::{OUTPUT_BYTES, environment};
use crate::limits::{EXCERPT_BYTES, excerpt};
use crate::model::Repo;
use crate::process::Spec;
use crate::{Code, Error, Machine, Result};

pub struct Client<'a> {
    pub machine: &'a Machine,
    pub repo: &'a Repo,
    pub folder: &'a Path,
    pub program: &'static str,
    pub variables: &'static [(&'static str, &'static str)],
    /// How to get the program.
    pub remedy: &'static str,
}

impl Client<'_> {
    /// Gives its output, or what it said when it failed.
    pub async fn run<S: AsRef<OsStr> + Sync>(
        &self,
        words: &[S],
        input: &[u8],
    ) -> Result<Result<String, String>> {
        let Self { machine, repo, program, .. } = self;
        let spec = Spec {
            words: [program.into()].into_iter().chain(words.iter().map(Into::into)).collect(),
            folder: self.folder.to_owned(),
            environment: environment(machine, &repo.toolchain, self.variables),
            // The client of a daemon that has crashed may still be dying.
            exclusive: Some(self.folder.to_owned()),
        };
        let limit = machine.config.git_timeout;
        let output = machine.launcher.run(&spec, input, limit, OUTPUT_BYTES).await?;
        let said = excerpt(String::from_utf8_lossy(&output.stderr).trim(), EXCERPT_BYTES);
        match output.exit {
            Some(0) => Ok(Ok(String::from_utf8_lossy(&output.stdout).into_owned())),
            Some(126 | 127) if said.starts_with("Could not start") => {
                let next = format!(
                    "{} If it is installed, record your PATH: workspace repo update {} --toolchain",
                    self.remedy, repo.name
                );
                let message = format!("The program `{program}` is not on the PATH.");
                Err(Error::new(Code::NoClient, message).next(next))
            }
            Some(_) => {
                let printed = excerpt(&String::from_utf8_lossy(&output.stdout), EXCERPT_BYTES);
                Ok(Err(format!("{said}\n{printed}").trim().to_owned()))
            }
            None => {
                Err(Error::new(Code::Timeout, format!("`{program}` did not end within {limit:?}."))
                    .next("Check the network, or raise `git_timeout` in config.toml."))
            }
        }
    }
}
