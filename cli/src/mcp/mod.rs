//! The MCP server. Only this module knows the SDK, and every tool is a request to the daemon.

mod tools;

use std::process::Stdio;
use std::time::Duration;

use clap::Subcommand;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use workspace_core::limits::{KIB, excerpt};
use workspace_core::{Code, Error, Result};
use workspace_web::dto::McpHealth;

use self::tools::Toolbox;
use crate::app::{App, Exit};
use crate::arguments::examples;
use crate::terminal::text::list;

/// Claude Code reserves the name `workspace`.
pub const SERVER_NAME: &str = "workspace-cli";
/// Agent CLIs refuse or cut a result of much more than this.
const RESULT_BYTES: usize = 60 * KIB;

#[derive(Subcommand)]
pub enum Command {
    /// Serve the tools on standard input and output
    #[command(after_help = examples!("mcp serve"))]
    Serve {
        /// Only the scope of the chat message whose capability is in the environment
        #[arg(long, hide = true)]
        coordinator: bool,
    },
    /// Start the server, list its tools and call one
    #[command(after_help = examples!("mcp health"))]
    Health,
}

pub async fn run(app: &App, command: Command) -> Result<Exit> {
    match command {
        Command::Serve { coordinator } => {
            let toolbox =
                if coordinator { Toolbox::of_coordinator(app)? } else { Toolbox::of_user(app) };
            let running = Server(toolbox).serve(rmcp::transport::stdio()).await.map_err(broken)?;
            running.waiting().await.map(|_| Exit::Done).map_err(Error::from)
        }
        Command::Health => {
            let report = tokio::time::timeout(Duration::from_secs(60), health(app)).await;
            app.out.show(&report.map_err(broken)??, |page, it| {
                page.good("The MCP server works, and reaches the daemon.");
                page.field("Transport", &it.transport);
                page.field("Tools", format!("{}: {}", it.tool_count, list(&it.tools)));
                page.next(["workspace skill install"]);
            })
        }
    }
}

/// The program and arguments that an agent's configuration needs in order to reach this daemon.
pub fn command_line(app: &App) -> Result<Vec<String>> {
    let [program, home] = [crate::daemon::binary()?, app.home.root()].map(crate::app::absolute);
    let server = app.client.server().map(|url| format!("--server-url={url}"));
    let start = [program?, "--home".into(), home?].into_iter().chain(server);
    Ok(start.chain(["mcp".into(), "serve".into()]).collect())
}

async fn health(app: &App) -> Result<McpHealth> {
    let words = command_line(app)?;
    let mut command = tokio::process::Command::new(&words[0]);
    command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
    let mut child = command.spawn().map_err(broken)?;
    let pipes = child.stdout.take().zip(child.stdin.take()).expect("both are piped");
    let client = ().serve(pipes).await.map_err(broken)?;
    let tools = client.list_all_tools().await.map_err(broken)?;
    let overview =
        client.call_tool(CallToolRequestParams::new("overview")).await.map_err(broken)?;
    if overview.is_error == Some(true) {
        return Err(broken(json!(overview.content)[0]["text"].as_str().unwrap_or_default()));
    }
    Ok(McpHealth {
        ok: true,
        name: SERVER_NAME.into(),
        transport: "stdio".into(),
        tool_count: tools.len(),
        tools: tools.into_iter().map(|it| it.name.into()).collect(),
        command: words,
    })
}

fn broken(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Unavailable, format!("The MCP connection failed: {cause}")).next(
        "An agent starts `workspace mcp serve` itself. Check the daemon: workspace daemon status",
    )
}

struct Server(Toolbox);

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(SERVER_NAME, env!("CARGO_PKG_VERSION")))
            .with_instructions("No tool answers an approval: only the user does.")
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.0.tools().into_iter().map(|it| {
            let hints = ToolAnnotations::new().read_only(it.read_only).destructive(false);
            Tool::new(it.name, it.about, it.input).with_annotations(hints.open_world(false))
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if self.0.tools().iter().all(|it| it.name != request.name) {
            let message = format!("There is no tool `{}`.", excerpt(&request.name, 80));
            return Err(ErrorData::invalid_params(message, None));
        }
        let call = self.0.call(&request.name, request.arguments.unwrap_or_default().into());
        let text = |it: Value| vec![ContentBlock::text(excerpt(&it.to_string(), RESULT_BYTES))];
        match context.ct.run_until_cancelled(call).await {
            Some(Ok(found)) => Ok(CallToolResult::success(text(found)).into()),
            Some(Err(error)) => Ok(CallToolResult::error(text(json!({"error": error}))).into()),
            None => Err(ErrorData::internal_error("The call was cancelled.", None)),
        }
    }
}
