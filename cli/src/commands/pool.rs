use clap::Subcommand;
use workspace_core::Result;
use workspace_core::model::Role;
use workspace_core::rules::settings::PoolFields;
use workspace_web::dto::PoolView;

use crate::app::{App, Exit};
use crate::arguments::{Paging, examples, word};
use crate::terminal::text::maybe;

#[derive(Subcommand)]
pub enum Command {
    /// List the pools, one for each role
    #[command(after_help = examples!("pool list"))]
    List(Paging),
    /// Change a pool; no running job is stopped
    #[command(after_help = examples!("pool set review --agent claude", "pool set coding --parallelism 8 --max-workers 8", "pool set coding --launcher \"srun -c 4\""))]
    Set {
        #[arg(value_parser = word::<Role>())]
        role: Role,
        /// The role's agent; "" for the oldest one that has the role
        #[arg(long, value_name = "A")]
        agent: Option<String>,
        /// How many jobs may run at once
        #[arg(long, value_name = "N")]
        parallelism: Option<u32>,
        /// A ceiling on that number
        #[arg(long, value_name = "N")]
        max_workers: Option<u32>,
        /// Start its agents, and the testing pool's tests, through this command; "" for none
        #[arg(long, value_name = "CMD")]
        launcher: Option<String>,
    },
    /// Let a pool take jobs
    #[command(after_help = examples!("pool enable coding"))]
    Enable {
        #[arg(value_parser = word::<Role>())]
        role: Role,
    },
    /// Keep a pool from taking new jobs
    #[command(after_help = examples!("pool disable coding"))]
    Disable {
        #[arg(value_parser = word::<Role>())]
        role: Role,
    },
}

const HEADER: [&str; 6] = ["role", "agent", "at once", "running", "queued", "launcher"];

pub async fn run(app: &App, command: Command) -> Result<Exit> {
    let (role, fields) = match command {
        Command::List(paging) => {
            return app.table("pools", &paging, "No pools.", HEADER, row).await;
        }
        Command::Set { role, agent, parallelism, max_workers, launcher } => {
            (role, PoolFields { agent, parallelism, max_workers, launcher, enabled: None })
        }
        Command::Enable { role } => {
            (role, PoolFields { enabled: Some(true), ..PoolFields::default() })
        }
        Command::Disable { role } => {
            (role, PoolFields { enabled: Some(false), ..PoolFields::default() })
        }
    };
    let pool = app.client.patch(&format!("pools/{role}"), &fields).await?;
    app.out.show(&pool, |page, it| page.table(HEADER, [row(it)]))
}

fn row(it: &PoolView) -> [String; 6] {
    let agent = it.agent.as_ref().map_or("(default)", |it| it.as_str());
    let capacity = match it.capacity {
        0 => "disabled".into(),
        capacity if capacity < it.parallelism => format!("{capacity} (max workers)"),
        capacity => capacity.to_string(),
    };
    let (running, queued) = (it.running.to_string(), it.queued.to_string());
    [it.role.to_string(), agent.into(), capacity, running, queued, maybe(it.launcher.as_ref())]
}
