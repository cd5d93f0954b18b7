use std::path::Path;

use clap::Subcommand;
use futures_util::future::join_all;
use workspace_core::Result;
use workspace_core::model::{Branch, Deliver, Forge, RepoKind, RepoName};
use workspace_core::rules::settings::RepoFields;
use workspace_core::tools::Scan;
use workspace_web::dto::*;

use crate::app::{App, Exit, absolute};
use crate::arguments::{Paging, examples, given, word};
use crate::terminal::text::{self, maybe};
use crate::terminal::{Page, Progress};
use crate::views;

#[derive(Subcommand)]
pub enum Command {
    /// Add a checkout, a remote, an SVN working copy or a plain folder, and record this terminal's toolchain for it
    #[command(after_help = examples!(
        "repo add api . --test \"cargo test\"",
        "repo add web git@example.com:shop/web.git --base develop --setup \"npm ci\"",
        "repo add api git@github.com:shop/api.git --deliver pr",
        "repo add site ~/site --plain"
    ))]
    Add {
        name: RepoName,
        #[arg(value_name = "URL|PATH")]
        location: String,
        /// The path is a folder with no version control
        #[arg(long)]
        plain: bool,
        #[command(flatten)]
        flags: Flags,
    },
    /// List the repos
    #[command(after_help = examples!("repo list"))]
    List(Paging),
    /// Show a repo
    #[command(after_help = examples!("repo show api"))]
    Show { name: RepoName },
    /// Find a repo's stack, install and test commands, instruction files and ignored env files
    #[command(after_help = examples!("repo scan api"))]
    Scan { name: RepoName },
    /// Fetch a repo, or all of them
    #[command(after_help = examples!("repo sync", "repo sync api"))]
    Sync { name: Option<RepoName> },
    /// Change a repo; "" clears a setting
    #[command(after_help = examples!("repo update api --test \"make test\" --copy .env", "repo update api --squash=false"))]
    Update {
        name: RepoName,
        /// Point it somewhere else
        #[arg(long, value_name = "URL|PATH")]
        url: Option<String>,
        /// Record this terminal's PATH, virtual environment and SSH agent again
        #[arg(long)]
        toolchain: bool,
        #[command(flatten)]
        flags: Flags,
    },
    /// Remove a repo that nothing uses; your checkout and the remote stay as they are
    #[command(after_help = examples!("repo remove api"))]
    Remove { name: RepoName },
}

#[derive(clap::Args)]
pub struct Flags {
    /// The default target branch [at first: the repo's HEAD]
    #[arg(long, value_name = "B")]
    base: Option<Branch>,
    /// The remote's name in the worktrees [at first: origin]
    #[arg(long, value_name = "N")]
    remote: Option<String>,
    /// Installs the dependencies in a new worktree
    #[arg(long, value_name = "CMD")]
    setup: Option<String>,
    /// Runs after each step, before its review
    #[arg(long, value_name = "CMD")]
    check: Option<String>,
    /// Runs the tests
    #[arg(long, value_name = "CMD")]
    test: Option<String>,
    /// Untracked files to copy into every worktree, such as .env; repeat it for more
    #[arg(long, value_name = "GLOB")]
    copy: Vec<String>,
    /// The folder that --copy reads from [at first: the checkout]
    #[arg(long, value_name = "DIR")]
    copy_from: Option<String>,
    /// Publish one plain commit, in place of a merge
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    squash: Option<bool>,
    /// Publish to the target, as a pull request, or as a report with patches [at first: merge]
    #[arg(long, value_name = "HOW", value_parser = word::<Deliver>())]
    deliver: Option<Deliver>,
    /// Where pull requests go [at first: gitlab if the host's name says so, else github]
    #[arg(long, value_name = "F", value_parser = word::<Forge>())]
    forge: Option<Forge>,
    /// How many of its test runs may go at once [at first: 1]
    #[arg(long, value_name = "N")]
    parallel_tests: Option<u32>,
    /// Let setup, check and tests write only to their worktree, temp and caches [at first: true]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    sandbox: Option<bool>,
    /// One more folder that they may write to; repeat it for more
    #[arg(long, value_name = "DIR")]
    writable: Vec<String>,
}

impl Flags {
    fn fields(self) -> Result<RepoFields> {
        let folder = |it: String| if it.is_empty() { Ok(it) } else { absolute(Path::new(&it)) };
        Ok(RepoFields {
            base: self.base,
            remote: self.remote,
            setup: self.setup,
            check: self.check,
            test: self.test,
            copy: given(self.copy),
            copy_from: self.copy_from.map(folder).transpose()?,
            squash: self.squash,
            deliver: self.deliver,
            forge: self.forge,
            plain: None,
            parallel_tests: self.parallel_tests,
            sandbox: self.sandbox,
            writable: given(self.writable.into_iter().map(folder).collect::<Result<_>>()?),
            toolchain: None,
        })
    }
}

/// As git tells them apart: a URL has a colon before its first slash.
fn located(location: String) -> Result<String> {
    let is_url = location.split('/').next().is_some_and(|it| it.contains(':'));
    if is_url { Ok(location) } else { absolute(Path::new(&location)) }
}

pub async fn run(app: &App, command: Command) -> Result<Exit> {
    let client = &app.client;
    match command {
        Command::Add { name, location, plain, flags } => {
            let settings =
                RepoFields { plain: Some(plain), toolchain: client.toolchain(), ..flags.fields()? };
            let new = NewRepo { name, url: located(location)?, settings };
            let added = client.post("repos", &new);
            let added = Progress::during(format_args!("Fetching {}", new.name), added).await?;
            app.out.show(&added, |page, it| {
                show(page, it);
                let scan = format!("To find its setup and tests: workspace repo scan {}", it.name);
                page.next(it.test.is_none().then_some(scan));
            })
        }
        Command::List(paging) => {
            let none = "No repos. `workspace ship` adds the checkout that it runs in.";
            let row = |it: &RepoView| [it.name.to_string(), it.base.to_string(), it.url.clone()];
            app.table("repos", &paging, none, ["name", "target", "location"], row).await
        }
        Command::Show { name } => app.out.show(&client.get(&format!("repos/{name}")).await?, show),
        Command::Scan { name } => {
            app.out.show(&client.act(&format!("repos/{name}/scan")).await?, |page, it| {
                scan(page, &name, it)
            })
        }
        Command::Sync { name: Some(name) } => app.out.show(&sync(app, &name).await?, synced),
        Command::Sync { name: None } => {
            let repos = client.all::<RepoView>("repos").await?;
            // One remote that fails does not keep the others from being fetched.
            let all =
                Progress::during("Fetching", join_all(repos.iter().map(|it| sync(app, &it.name))))
                    .await;
            let all: List<Synced> = all.into_iter().collect::<Result<_>>()?;
            app.out.show(&all, |page, all| all.items.iter().for_each(|it| synced(page, it)))
        }
        Command::Update { name, url, toolchain: record, flags } => {
            let settings =
                RepoFields { toolchain: client.toolchain().filter(|_| record), ..flags.fields()? };
            let update = RepoUpdate { url: url.map(located).transpose()?, settings };
            app.out.show(&client.patch(&format!("repos/{name}"), &update).await?, show)
        }
        Command::Remove { name } => app.remove("repos", "repo", name).await,
    }
}

async fn sync(app: &App, name: &RepoName) -> Result<Synced> {
    app.client.act(&format!("repos/{name}/sync")).await
}

fn synced(page: &mut Page, it: &Synced) {
    page.line(format_args!("{}: {} is at {}", it.name, it.base, it.tip.commit.short()));
}

fn show(page: &mut Page, it: &RepoView) {
    page.heading(format_args!("Repo {}", it.name));
    let place = match it.kind {
        RepoKind::Git if it.checkout => "Checkout",
        RepoKind::Git => "Remote",
        RepoKind::Plain => "Folder",
        RepoKind::Svn => "Working copy",
    };
    page.field(place, &it.url);
    page.field("Target", &it.base);
    page.field("Setup", maybe(it.setup.as_ref()));
    page.field("Check", maybe(it.check.as_ref()));
    page.field("Test", maybe(it.test.as_ref()));
    page.field("Copy", text::list(&it.copy));
    page.field("Copy from", maybe(it.copy_from.as_ref().filter(|from| **from != it.url)));
    page.field("Publishes", views::release::delivery(it));
    page.field("Test runs", format_args!("{} at once", it.parallel_tests));
    let sandbox = match (it.sandboxed, it.sandbox) {
        (true, _) => "on",
        (false, true) => "none on this machine",
        (false, false) => "off",
    };
    page.field("Sandbox", sandbox);
    page.field("Writable", text::list(&it.writable));
}

fn scan(page: &mut Page, name: &RepoName, it: &Scan) {
    page.heading(format_args!("Repo {name}"));
    page.field(
        "Stack",
        if it.stacks.is_empty() { "not recognised".into() } else { text::list(&it.stacks) },
    );
    page.field("Setup", maybe(it.setup.as_ref()));
    page.field("Test", maybe(it.test.as_ref()));
    page.field("Instructions", text::list(&it.instruction_files));
    page.field("Env files", text::list(&it.env_files));
    let commands = [("--setup", it.setup.clone()), ("--test", it.test.clone())];
    let copies = it.env_files.iter().map(|file| ("--copy", Some(globset::escape(file))));
    let flags = commands
        .into_iter()
        .chain(copies)
        .filter_map(|(flag, value)| Some([flag.to_owned(), value?]));
    let flags = shell_words::join(flags.flatten());
    page.next(
        (!flags.is_empty()).then(|| format!("To use these: workspace repo update {name} {flags}")),
    );
}
