//! The routes, one module for each of the product's nouns.

mod agents;
mod approvals;
mod artifacts;
mod attachments;
mod board;
mod bugs;
pub(crate) mod chats;
mod daemon;
mod dashboard;
mod diffs;
mod events;
mod evidence;
mod folders;
mod jobs;
pub(crate) mod lookups;
mod notifications;
pub(crate) mod opening;
mod operations;
mod policies;
mod pools;
pub(crate) mod releases;
mod repos;
pub(crate) mod requirements;
mod runs;
mod sessions;
mod upkeep;
mod usage;
mod web;

/// What handlers are written with.
mod prelude {
    pub(super) use axum::extract::{Path, Query, State};
    pub(super) use axum::response::Response;
    pub(super) use axum::{Extension, Json, Router};
    pub(super) use workspace_core::model::*;
    pub(super) use workspace_core::{Code, Error, Result};

    pub(super) use crate::app::App;
    pub(super) use crate::dto::*;
    pub(super) use crate::failure::{Created, Failure, Reply, created};
    pub(super) use crate::intake::By;
    pub(super) use crate::router::Routes;
}

use prelude::{App, Router, Routes};

/// What the socket and the network both serve, and the OpenAPI document describes.
pub(crate) fn all() -> Routes {
    let groups = [
        agents::routes(),
        approvals::routes(),
        artifacts::routes(),
        attachments::routes(),
        board::routes(),
        bugs::routes(),
        chats::routes(),
        daemon::routes(),
        dashboard::routes(),
        diffs::routes(),
        events::routes(),
        evidence::routes(),
        folders::routes(),
        jobs::routes(),
        lookups::routes(),
        notifications::routes(),
        operations::routes(),
        policies::routes(),
        pools::routes(),
        releases::routes(),
        repos::routes(),
        requirements::routes(),
        runs::routes(),
        sessions::routes(),
        upkeep::routes(),
        usage::routes(),
    ];
    groups.into_iter().flatten().collect()
}

/// What only the socket serves.
pub(crate) fn local() -> Router<App> {
    daemon::local().merge(lookups::local()).merge(web::local()).merge(folders::local())
}
