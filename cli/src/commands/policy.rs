use clap::Subcommand;
use workspace_core::Result;
use workspace_core::model::{PolicyKind, PolicyName, Severity};
use workspace_core::rules::settings::PolicyFields;
use workspace_web::dto::{NewPolicy, PolicyView};

use crate::app::{App, Exit};
use crate::arguments::{Paging, examples, word};
use crate::terminal::Page;

#[derive(Subcommand)]
pub enum Command {
    /// Add a policy; `req assign` puts it to use
    #[command(after_help = examples!("policy add strict --kind development --passes 2"))]
    Add {
        name: PolicyName,
        /// Whether it judges designs or code
        #[arg(long, value_parser = word::<PolicyKind>())]
        kind: PolicyKind,
        #[command(flatten)]
        flags: Flags,
    },
    /// List the policies; the oldest of each kind is the default
    #[command(after_help = examples!("policy list"))]
    List(Paging),
    /// Show a policy
    #[command(after_help = examples!("policy show strict"))]
    Show { name: PolicyName },
    /// Change a policy
    #[command(after_help = examples!("policy update default-analysis --max-rounds 5"))]
    Update {
        name: PolicyName,
        #[command(flatten)]
        flags: Flags,
    },
    /// Remove a policy that nothing uses
    #[command(after_help = examples!("policy remove strict"))]
    Remove { name: PolicyName },
}

#[derive(clap::Args)]
pub struct Flags {
    /// Failed reviews before a person is asked [at first: 3]
    #[arg(long, value_name = "N")]
    max_rounds: Option<u32>,
    /// Independent reviews that must pass [at first: 1]
    #[arg(long, value_name = "N")]
    passes: Option<u32>,
    /// The worst finding that still passes [at first: low]
    #[arg(long, value_name = "S", value_parser = word::<Severity>())]
    max_severity: Option<Severity>,
}

impl From<Flags> for PolicyFields {
    fn from(Flags { max_rounds, passes, max_severity }: Flags) -> Self {
        Self { max_rounds, passes, max_severity }
    }
}

pub async fn run(app: &App, command: Command) -> Result<Exit> {
    let client = &app.client;
    let policy = match command {
        Command::Add { name, kind, flags } => {
            client.post("policies", &NewPolicy { name, kind, settings: flags.into() }).await?
        }
        Command::Show { name } => client.get(&format!("policies/{name}")).await?,
        Command::Update { name, flags } => {
            client.patch(&format!("policies/{name}"), &PolicyFields::from(flags)).await?
        }
        Command::List(paging) => {
            let header = ["name", "kind", "max rounds", "passes", "max severity"];
            return app.table("policies", &paging, "No policies.", header, row).await;
        }
        Command::Remove { name } => return app.remove("policies", "policy", name).await,
    };
    app.out.show(&policy, show)
}

fn row(it: &PolicyView) -> [String; 5] {
    let (rounds, passes) = (it.max_rounds.to_string(), it.passes.to_string());
    [it.name.to_string(), it.kind.to_string(), rounds, passes, it.max_severity.to_string()]
}

fn show(page: &mut Page, it: &PolicyView) {
    page.heading(format_args!("Policy {}", it.name));
    page.field("Kind", it.kind);
    page.field("Max rounds", it.max_rounds);
    page.field("Passes", it.passes);
    page.field("Max severity", it.max_severity);
}
