//! One POST to the user's URL. That URL is often a credential, so no error names it.

use reqwest::redirect::Policy;
use reqwest::{Client, StatusCode};
use serde_json::json;
use workspace_core::model::WebhookFormat;
use workspace_core::{Code, Error, Result};

use super::{Note, PATIENCE};
use crate::client::{builder, root_cause};

pub(super) async fn send(url: &str, format: WebhookFormat, note: &Note) -> Result<()> {
    let request = client(url).await?.post(url);
    let request = match format {
        WebhookFormat::Json => request.json(note),
        // ntfy takes these as parameters too, where a title can be in any script.
        WebhookFormat::Ntfy => request
            .query(&[("title", Some(&note.title)), ("click", note.url.as_ref())])
            .header("content-type", "text/plain; charset=utf-8")
            .body(note.body()),
        WebhookFormat::Slack => request.json(&json!({
            "text": format!("*{}*\n{}", escape(&note.title), escape(&note.body())),
            "unfurl_links": false,
        })),
    };
    let status = request.send().await.map_err(unreachable)?.status();
    if status.is_success() {
        return Ok(());
    }
    let passing = status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS;
    let code = if passing { Code::Unavailable } else { Code::Remote };
    Err(Error::new(code, format!("The webhook answered {status}.")))
}

/// Building one reads the system's certificates, which plain HTTP can do without.
async fn client(url: &str) -> Result<Client> {
    let builder = builder().timeout(PATIENCE).redirect(Policy::none());
    let builder = if url.starts_with("http:") { builder.tls_certs_only([]) } else { builder };
    tokio::task::spawn_blocking(|| builder.build()).await?.map_err(unreachable)
}

fn unreachable(error: reqwest::Error) -> Error {
    let cause = root_cause(&error.without_url());
    Error::new(Code::Unavailable, format!("The webhook could not be reached: {cause}"))
}

/// So that an agent's words cannot become a link or a mention.
pub(super) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
