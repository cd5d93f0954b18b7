//! The OpenAPI document: what the routes declare, and what all of them have in common.

use utoipa::OpenApi as _;
use utoipa::openapi::path::{Operation, Parameter, ParameterBuilder, ParameterIn};
use utoipa::openapi::security::{ApiKey, ApiKeyValue, SecurityScheme};
use utoipa::openapi::{
    Content, ObjectBuilder, OpenApi, Ref, RefOr, Required, ResponseBuilder, Type,
};

use crate::dto::ErrorReply;
use crate::intake::{IDEMPOTENCY_KEY, KEY_BYTES};
use crate::network::guard::CSRF_TOKEN;
use crate::network::sessions::COOKIE_NAME;
use crate::{router, routes};

#[derive(utoipa::OpenApi)]
#[openapi(
    info(
        title = "workspace",
        description = "Pair with `POST /api/pair`, which sets the session cookie. \
                       A write also carries this server's own URL as `Origin`."
    ),
    components(schemas(crate::dto::ChatFrame, workspace_core::model::UsageGroup, ErrorReply)),
    security(("session" = []))
)]
struct Common;

pub(crate) fn document() -> OpenApi {
    let mut api = Common::openapi().merge_from(router::describe(routes::all()));
    let about = "Set by pairing, under this name followed by a suffix for the home.";
    let cookie = ApiKey::Cookie(ApiKeyValue::with_description(COOKIE_NAME, about));
    let components = api.components.get_or_insert_default();
    components.add_security_scheme("session", SecurityScheme::ApiKey(cookie));
    let error = ResponseBuilder::new()
        .description("The request was refused, or failed.")
        .content("application/json", Content::new(Some(Ref::from_schema_name("ErrorReply"))));
    components.responses.insert("Error".into(), error.build().into());

    for (path, item) in &mut api.paths.paths {
        item.get.iter_mut().for_each(|read| complete(path, read));
        for write in [&mut item.post, &mut item.patch, &mut item.delete].into_iter().flatten() {
            complete(path, write);
            // A route that needs no session says so with a `security` of its own.
            if write.security.is_none() {
                write.parameters.get_or_insert_default().extend(write_headers().map(Into::into));
            }
        }
    }
    api
}

/// Adds the replies and the path parameters that no route spells out.
fn complete(path: &str, operation: &mut Operation) {
    let responses = &mut operation.responses.responses;
    for response in responses.values_mut() {
        if let RefOr::T(response) = response {
            response.description = "Done.".into();
        }
    }
    responses.insert("default".into(), Ref::from_response_name("Error").into());
    for name in path.split('/').filter_map(|it| it.strip_prefix('{')?.strip_suffix('}')) {
        let parameters = operation.parameters.get_or_insert_default();
        if !parameters.iter().any(|it| matches!(it, RefOr::T(it) if it.name == name)) {
            parameters.push(path_parameter(path, name).into());
        }
    }
}

/// For one that its route does not declare: a row's id is a number, and every other name is text.
fn path_parameter(path: &str, name: &str) -> Parameter {
    let number = ["id", "other", "card"].contains(&name) && !path.starts_with("/api/sessions");
    let schema =
        ObjectBuilder::new().schema_type(if number { Type::Integer } else { Type::String });
    let parameter = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Path);
    parameter.required(Required::True).schema(Some(schema)).build()
}

fn write_headers() -> [Parameter; 3] {
    let text = || ObjectBuilder::new().schema_type(Type::String);
    let header = |name: &str, required, schema: ObjectBuilder, about: &str| {
        let header = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Header);
        header.required(required).schema(Some(schema)).description(Some(about)).build()
    };
    [
        header(CSRF_TOKEN, Required::True, text(), "The session's `csrf_token`."),
        header(
            IDEMPOTENCY_KEY,
            Required::True,
            text().min_length(Some(1)).max_length(Some(KEY_BYTES)),
            "New for each request. A retry with the same key changes nothing again.",
        ),
        header(
            "If-Match",
            Required::False,
            text().pattern(Some("^[0-9]{1,18}$")),
            "The `revision` of the requirement or release that the write concerns.",
        ),
    ]
}
