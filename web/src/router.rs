//! Routes, which can also describe themselves.
//!
//! `utoipa_axum` builds each route's schemas as it is added. That takes most of the daemon's start
//! and of its memory, so here they are built only when the OpenAPI document is asked for.

use axum::Router;
use axum::routing::MethodRouter;
use utoipa::openapi::OpenApi;
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};

use crate::app::App;

/// Takes the handlers of a module. Each has a `#[utoipa::path]`.
macro_rules! routes {
    ($($handler:ident),+) => {
        utoipa_axum::paste! {{
            use utoipa::Path as _;
            use utoipa_axum::PathItemExt as _;
            vec![$($crate::router::Route {
                module: module_path!(),
                path: [<__path_ $handler>]::path(),
                handler: axum::routing::on([<__path_ $handler>]::methods()[0].to_method_filter(), $handler),
                describe: || utoipa_axum::routes!($handler),
            }),+]
        }}
    };
}

/// Writes the handlers that give one command to the module's `send`, and reply with its `$view`.
macro_rules! commands {
    ($view:ident; $(
        $(#[doc = $doc:tt])+
        $method:ident $path:tt
        $name:ident($($body:ident: $type:ident)?) => $command:expr;
    )+) => {$(
        $(#[doc = $doc])+
        #[utoipa::path($method, path = $path, responses((status = 200, body = $view)))]
        async fn $name(
            State(app): State<App>,
            Path(key): Path<Key>,
            By(by): By,
            $(Json($body): Json<$type>,)?
        ) -> Reply<$view> {
            send(&app, key, $command, by).await
        }
    )+};
}

pub(crate) struct Route {
    /// Its last part is the noun that the route is about.
    pub module: &'static str,
    pub path: String,
    pub handler: MethodRouter<App>,
    pub describe: fn() -> UtoipaMethodRouter<App>,
}

pub(crate) type Routes = Vec<Route>;

pub(crate) fn serve(routes: Routes) -> Router<App> {
    routes.into_iter().fold(Router::new(), |router, it| router.route(&it.path, it.handler))
}

pub(crate) fn describe(routes: Routes) -> OpenApi {
    let described = routes.into_iter().map(|route| {
        let noun = route.module.rsplit("::").next().unwrap_or_default();
        let mut one = OpenApiRouter::default().routes((route.describe)());
        let paths = one.get_openapi_mut().paths.paths.values_mut();
        let methods =
            paths.flat_map(|it| [&mut it.get, &mut it.post, &mut it.patch, &mut it.delete]);
        for operation in methods.flatten() {
            operation.tags = Some(vec![noun.into()]);
            operation.operation_id = operation.operation_id.take().map(|it| format!("{noun}_{it}"));
        }
        one
    });
    described.fold(OpenApiRouter::default(), OpenApiRouter::merge).into_openapi()
}
