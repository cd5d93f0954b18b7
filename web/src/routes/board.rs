//! The requirements by lane, from one snapshot.

use strum::VariantArray;
use workspace_core::store::{Paging, RequirementFilter};

use super::prelude::*;

pub(super) fn routes() -> Routes {
    routes![show]
}

/// Show each lane's count, and a page of its requirements.
///
/// `GET /api/requirements` with `lane` and the lane's `next` as `cursor` gives the rest.
#[utoipa::path(
    get, path = "/api/board", params(RequirementFilter, Paging),
    responses((status = 200, body = List<LaneView>))
)]
pub(super) async fn show(
    State(app): State<App>,
    Query(filter): Query<RequirementFilter>,
    Query(paging): Query<Paging>,
) -> Reply<List<LaneView>> {
    let board = app.read(move |reader, home| {
        let view = |&lane: &Lane| {
            let filter = RequirementFilter { lane: Some(lane), ..filter.clone() };
            let page = reader.requirements(&filter, paging)?;
            let List { items, next } = List::of(page, |it| RequirementSummary::new(&it, home));
            Ok(LaneView { lane, count: reader.count_requirements(&filter)?, items, next })
        };
        let asked = |lane: &&Lane| filter.lane.is_none_or(|it| it == **lane);
        Lane::VARIANTS.iter().filter(asked).map(view).collect::<Result<_>>()
    });
    Ok(Json(board.await?))
}
