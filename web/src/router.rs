//! A group of routes, which can also describe itself.
//!
//! `utoipa_axum` builds each route's schemas as it is added. That takes most of the daemon's start
//! and of its memory, so here they are built only when the OpenAPI document is asked for.

use axum::Router;
use axum::routing::MethodRouter;
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};

use crate::app::App;

/// Takes the handlers of one path. Each has a `#[utoipa::path]`.
macro_rules! routes {
    ($($handler:ident),+) => {
        utoipa_axum::paste! {{
            use utoipa::Path as _;
            use utoipa_axum::PathItemExt as _;
            let handlers = axum::routing::MethodRouter::new()
                $(.on([<__path_ $handler>]::methods()[0].to_method_filter(), $handler))+;
            let [path, ..] = [$([<__path_ $handler>]::path),+];
            $crate::router::Route { path: path(), handlers, describe: || utoipa_axum::routes!($($handler),+) }
        }}
    };
}

pub(crate) struct Route {
    pub path: String,
    pub handlers: MethodRouter<App>,
    pub describe: fn() -> UtoipaMethodRouter<App>,
}

#[derive(Default)]
pub(crate) struct Routes(Vec<(&'static str, Route)>);

impl Routes {
    pub fn routes(mut self, route: Route) -> Self {
        self.0.push(("", route));
        self
    }

    /// Takes in the routes about one noun.
    pub fn with(mut self, (noun, group): (&'static str, Self)) -> Self {
        self.0.extend(group.0.into_iter().map(|(_, route)| (noun, route)));
        self
    }

    pub fn into_openapi(self) -> utoipa::openapi::OpenApi {
        let described = self.0.into_iter().map(|(noun, route)| {
            let mut one = OpenApiRouter::default().routes((route.describe)());
            for operation in crate::openapi::operations(one.get_openapi_mut()) {
                operation.tags = Some(vec![noun.into()]);
                operation.operation_id =
                    operation.operation_id.take().map(|it| format!("{noun}_{it}"));
            }
            one
        });
        described.fold(OpenApiRouter::default(), OpenApiRouter::merge).into_openapi()
    }
}

impl From<Routes> for Router<App> {
    fn from(routes: Routes) -> Self {
        routes
            .0
            .into_iter()
            .fold(Self::new(), |router, (_, it)| router.route(&it.path, it.handlers))
    }
}
