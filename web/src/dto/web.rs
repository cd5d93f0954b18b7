use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workspace_core::store::WebSession;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Pair {
    /// From `workspace web start` or `workspace web pair`.
    pub code: String,
    /// A name for this device.
    #[schema(max_length = 100)]
    pub label: Option<String>,
}

/// What a browser needs before it shows anything.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Welcome {
    /// The connection crosses a network unencrypted.
    pub insecure: bool,
    /// Null until the device is paired.
    pub paired: Option<Paired>,
    /// The newest event, to follow `/api/events?after=` from. Null until the device is paired.
    pub cursor: Option<i64>,
}

/// The caller's own session.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Paired {
    /// Every write sends it as `X-CSRF-Token`.
    pub csrf_token: String,
    pub session: SessionView,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SessionView {
    pub id: String,
    pub label: String,
    /// Where it was paired from.
    pub address: String,
    /// It crosses a network unencrypted.
    pub insecure: bool,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Revoked {
    /// The ids of the sessions.
    pub revoked: Vec<String>,
}

/// How to listen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WebOptions {
    /// An address or a name of this machine.
    pub host: String,
    /// 0 takes a free one.
    pub port: u16,
    pub tls: Option<Tls>,
    pub allow_insecure_http: bool,
    /// Where a tunnel or a proxy serves it.
    pub public_url: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Tls {
    SelfSigned,
    /// The absolute paths of PEM files.
    Files {
        cert: String,
        key: String,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StartWeb {
    pub options: WebOptions,
    /// Leave a daemon that only queues jobs as it is.
    pub no_dispatch: bool,
    /// Also give a `browser_link`.
    pub open: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct WebStatus {
    pub running: bool,
    /// The public URL if there is one, else the one for this machine.
    pub url: Option<String>,
    /// Every URL, with the one for this machine first.
    pub urls: Vec<String>,
    /// It crosses a network unencrypted.
    pub insecure: bool,
    /// The SHA-256 of its certificate.
    pub fingerprint: Option<String>,
    /// How it was last started.
    pub options: Option<WebOptions>,
    /// Why it did not come back with the daemon.
    pub problem: Option<workspace_core::Error>,
    /// The daemon's.
    pub pid: Option<u32>,
    /// False when jobs only queue.
    pub dispatch: bool,
    pub log: String,
}

/// A running listener, and a new way in. Codes given earlier no longer work.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Invitation {
    #[serde(flatten)]
    pub status: WebStatus,
    /// It was on before this request.
    pub already_running: bool,
    pub pairing_code: String,
    pub expires_at: Timestamp,
    /// Pairs another device with `pairing_code`. Null when only this machine can connect.
    pub device_link: Option<String>,
    /// Pairs this machine's browser with a code of its own, which leaves `pairing_code` unspent.
    pub browser_link: Option<String>,
}

impl Default for WebOptions {
    fn default() -> Self {
        Self {
            host: "127.0.0.1".into(),
            port: 8080,
            tls: None,
            allow_insecure_http: false,
            public_url: None,
        }
    }
}

impl From<WebSession> for SessionView {
    fn from(it: WebSession) -> Self {
        Self {
            id: it.id,
            label: it.label,
            address: it.address,
            insecure: it.insecure,
            created_at: it.created_at,
            expires_at: it.expires_at,
        }
    }
}
