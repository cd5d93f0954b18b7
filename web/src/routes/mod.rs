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

use axum::Router;

use crate::app::App;
use crate::router::Routes;

/// What the socket and the network both serve, and the OpenAPI document describes.
pub(crate) fn all() -> Routes {
    let groups = [
        ("agents", agents::routes()),
        ("approvals", approvals::routes()),
        ("artifacts", artifacts::routes()),
        ("attachments", attachments::routes()),
        ("board", board::routes()),
        ("bugs", bugs::routes()),
        ("chats", chats::routes()),
        ("daemon", daemon::routes()),
        ("dashboard", dashboard::routes()),
        ("diffs", diffs::routes()),
        ("events", events::routes()),
        ("evidence", evidence::routes()),
        ("folders", folders::routes()),
        ("jobs", jobs::routes()),
        ("lookups", lookups::routes()),
        ("notifications", notifications::routes()),
        ("operations", operations::routes()),
        ("policies", policies::routes()),
        ("pools", pools::routes()),
        ("releases", releases::routes()),
        ("repos", repos::routes()),
        ("requirements", requirements::routes()),
        ("runs", runs::routes()),
        ("sessions", sessions::routes()),
        ("upkeep", upkeep::routes()),
        ("usage", usage::routes()),
    ];
    groups.into_iter().fold(Routes::default(), Routes::with)
}

/// What only the socket serves.
pub(crate) fn local() -> Router<App> {
    daemon::local().merge(lookups::local()).merge(web::local()).merge(folders::local())
}
