use std::io::{IsTerminal, stdout};
use std::path::Path;

use futures_util::StreamExt;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, Response};
use serde_json::Value;
use sse_stream::SseStream;
use workspace_core::{Code, Error, Result};

use crate::app::{App, Exit};
use crate::arguments::examples;
use crate::gates;
use crate::terminal::text;

#[derive(clap::Args)]
#[command(after_help = examples!(
    "api GET /api/dashboard",
    "api POST /api/requirements --data '{\"title\": \"Add refunds\", \"repos\": [\"api\"]}'",
    "api GET /api/events"
))]
pub struct Args {
    #[arg(value_parser = ["GET", "POST", "PATCH", "DELETE"], ignore_case = true)]
    method: String,
    /// With or without the leading /api/
    path: String,
    /// The body of a write, or @FILE
    #[arg(long, value_name = "JSON")]
    data: Option<String>,
}

pub async fn run(app: &App, args: Args) -> Result<Exit> {
    let method: Method = args.method.to_ascii_uppercase().parse().map_err(Error::internal)?;
    let path = match args.path.trim_start_matches('/') {
        "healthz" => "../healthz",
        path => path.strip_prefix("api/").unwrap_or(path),
    };
    let body = match args.data {
        Some(_) if method.is_safe() => {
            return Err(Error::invalid("A GET has no body.").next("Put its filters in the path."));
        }
        Some(data) => {
            data.strip_prefix('@').map_or(Ok(data.clone()), |it| text::read(Path::new(it)))?
        }
        None => String::new(),
    };
    if let Some((_, rest)) = path.split_once("approvals/").filter(|_| !method.is_safe()) {
        gates::check_person(rest.split('/').next().unwrap_or_default().parse().map_err(|_| {
            Error::invalid("That is not the id of an approval.").next("workspace approval list")
        })?)?;
    }
    let reply = app.client.raw(method, path, body.into()).await?;
    let exit = Exit::of(reply.status().is_success());
    if reply.headers().get(CONTENT_TYPE).is_some_and(|it| it == "text/event-stream") {
        follow(app, reply).await?;
    } else {
        print(app, &reply.text().await.map_err(broke_off)?)?;
    }
    Ok(exit)
}

/// One line for each event.
async fn follow(app: &App, reply: Response) -> Result<()> {
    let mut frames = SseStream::from_bytes_stream(reply.bytes_stream()).boxed();
    while let Some(frame) =
        app.out.while_open(async { frames.next().await.transpose().map_err(broke_off) }).await?
    {
        frame.data.map(|data| print(app, &data)).transpose()?;
    }
    Ok(())
}

fn print(app: &App, json: &str) -> Result<Exit> {
    if !stdout().is_terminal() {
        return app.out.raw(&format!("{json}\n"));
    }
    let value: Value = serde_json::from_str(json).map_err(broke_off)?;
    app.out.say(&value, format_args!("{value:#}"))
}

fn broke_off(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Unavailable, format!("The reply broke off: {cause}")).next("Ask again.")
}
