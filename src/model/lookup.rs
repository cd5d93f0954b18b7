//! What an agent can read through MCP. The doc comments reach the model, in the tools' schemas.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Ref, RefKind};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "tool", content = "arguments", rename_all = "snake_case")]
pub enum Lookup {
    Overview(OverviewArgs),
    List(ListArgs),
    Show(TargetArgs),
    Events(EventsArgs),
    Diagnose(TargetArgs),
    Diff(TargetArgs),
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OverviewArgs {}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListArgs {
    pub kind: RefKind,
    /// Only those of this requirement or release, such as `requirement:pay`.
    pub of: Option<Ref>,
    /// Only those with this status, stage, health or type, such as `failed` or `pending`.
    pub state: Option<String>,
    /// Only requirements, releases and bugs whose title holds this text.
    pub search: Option<String>,
    /// The `next` of the page before.
    pub cursor: Option<i64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TargetArgs {
    /// `requirement:KEY`, `release:KEY`, or an id after `job:`, `run:`, `approval:`, `artifact:`,
    /// `test_run:` or `bug:`.
    pub target: Ref,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EventsArgs {
    /// Only what happened to this, such as `requirement:pay`. For `run:ID`, the run's transcript.
    pub target: Option<Ref>,
    /// The `next` of the page before.
    pub cursor: Option<i64>,
}
