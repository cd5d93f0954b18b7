//! What will conflict, and the proof of what was published.

use std::collections::BTreeMap;

use futures_util::future::try_join_all;
use serde::Deserialize;
use utoipa::IntoParams;
use workspace_core::limits::PAGE_ITEMS;
use workspace_core::store::{ArtifactFilter, OwnerFilter, Paging};
use workspace_core::work::Verification;
use workspace_core::{git, rules};

use super::prelude::*;

pub(super) fn routes() -> Routes {
    routes![forecast, release_forecast, report, verify]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Among {
    /// Keys, with commas between them. By default every open requirement.
    requirements: Option<String>,
}

/// Show which requirements will conflict with each other or with their targets.
///
/// It merges what is committed, in memory, onto the targets as they were last fetched.
#[utoipa::path(get, path = "/api/forecast", params(Among), responses((status = 200, body = Forecast)))]
async fn forecast(State(app): State<App>, Query(among): Query<Among>) -> Reply<Forecast> {
    let requirements = app.read(move |reader, _| {
        let Some(keys) = among.requirements else { return reader.with_branches(PAGE_ITEMS + 1) };
        let keys = keys.split(',').filter(|key| !key.is_empty());
        if keys.clone().count() > PAGE_ITEMS {
            let message = format!("A forecast compares at most {PAGE_ITEMS} requirements.");
            return Err(Error::new(Code::TooLarge, message).next("Name fewer."));
        }
        keys.map(|key| reader.requirement(&key.parse()?)).collect()
    });
    compare(&app, requirements.await?).await
}

/// Show which of a release's members will conflict with each other or with their targets.
#[utoipa::path(
    get, path = "/api/releases/{key}/forecast", responses((status = 200, body = Forecast))
)]
async fn release_forecast(State(app): State<App>, Path(key): Path<Key>) -> Reply<Forecast> {
    compare(&app, app.read(move |it, _| it.members(&it.release(&key)?)).await?).await
}

async fn compare(app: &App, requirements: Vec<Requirement>) -> Reply<Forecast> {
    let (settings, mut groups) = (&app.settings(), BTreeMap::<_, Vec<_>>::new());
    for it in requirements.iter().take(PAGE_ITEMS).filter(|it| !it.is_closed()) {
        for Feature { repo, target, branch, .. } in &it.repos {
            groups
                .entry((repo, target))
                .or_default()
                .extend(branch.clone().map(|branch| (&it.key, branch)));
        }
    }
    let mut trials = Vec::new();
    for ((repo, target), group) in groups {
        trials.push(async move {
            let (keys, branches): (Vec<_>, _) = group.into_iter().unzip();
            let clashes =
                git::clashes(app.engine.machine(), settings.repo(repo)?, target, branches);
            let named = |it: git::Clash| ForecastConflict {
                repo: repo.clone(),
                requirement: keys[it.branch].clone(),
                with: it.with.map(|other| keys[other].clone()),
                files: it.files,
            };
            Ok::<Vec<_>, Error>(clashes.await?.into_iter().map(named).collect())
        });
    }
    let conflicts = try_join_all(trials).await?.concat();
    Ok(Json(Forecast { conflicts, truncated: requirements.len() > PAGE_ITEMS }))
}

/// Export a published release's delivery report as Markdown.
#[utoipa::path(
    get, path = "/api/releases/{key}/report", responses((status = 200, body = DeliveryReport))
)]
async fn report(State(app): State<App>, Path(key): Path<Key>) -> Reply<DeliveryReport> {
    let report = app.read(move |reader, _| {
        let release = reader.release(&key)?;
        let of = OwnerFilter { release: Some(key.clone()), ..Default::default() };
        let filter =
            ArtifactFilter { kind: Some(ArtifactKind::DeliveryReport), ..Default::default() };
        let report =
            reader.artifacts(&of, &filter, Paging::default())?.items.pop().ok_or_else(|| {
                Error::new(
                    Code::WrongState,
                    format!("`{key}` is not published, so it has no report."),
                )
                .entity("release", &key)
                .state(release.status)
                .next(release.owner().command("show"))
            })?;
        let finals = reader.members(&release)?.into_iter().filter_map(|it| it.design.finals);
        let finals = finals.flat_map(Designs::ids);
        let designs = finals.map(|id| Ok((reader.get(id.0)?, reader.artifact_text(id)?)));
        let designs = designs.collect::<Result<Vec<_>>>()?;
        let markdown = rules::with_designs(&reader.artifact_text(report.id)?, &designs);
        Ok(DeliveryReport { artifact: report.id, sha256: report.sha256, markdown })
    });
    Ok(Json(report.await?))
}

/// Fetch, and check that each target holds the published commit, with the tested tree.
#[utoipa::path(
    post, path = "/api/releases/{key}/verify", responses((status = 200, body = Verification))
)]
async fn verify(State(app): State<App>, Path(key): Path<Key>) -> Reply<Verification> {
    Ok(Json(app.engine.release(key).verify().await?))
}
