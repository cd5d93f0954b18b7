//! The OpenAPI document: what the routes declare, and what all of them have in common.

use utoipa::OpenApi as _;
use utoipa::openapi::OpenApi;
use utoipa::openapi::path::Operation;

use crate::dto::ErrorReply;
use crate::routes;

#[derive(utoipa::OpenApi)]
#[openapi(info(title = "workspace"), components(schemas(ErrorReply)))]
struct Common;

pub(crate) fn document() -> OpenApi {
    Common::openapi().merge_from(routes::all().into_openapi())
}

pub(crate) fn operations(api: &mut OpenApi) -> impl Iterator<Item = &mut Operation> {
    let paths = api.paths.paths.values_mut();
    paths.flat_map(|it| [&mut it.get, &mut it.post, &mut it.patch, &mut it.delete]).flatten()
}
