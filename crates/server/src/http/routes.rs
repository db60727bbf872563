//! A router that remembers its paths, so that no route can escape the tests that ask every route.

#![expect(clippy::disallowed_methods, reason = "this is the builder that the rule sends everyone to")]

use axum::Router;
use axum::routing::MethodRouter;
use utoipa_axum::router::OpenApiRouter;

use crate::app::App;

#[derive(Default)]
pub struct Routes {
    router: Router<App>,
    paths: Vec<String>,
}

impl Routes {
    pub fn add(mut self, path: &str, methods: MethodRouter<App>) -> Self {
        self.paths.push(path.to_owned());
        Self { router: self.router.route(path, methods), ..self }
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.paths.extend(other.paths);
        Self { router: self.router.merge(other.router), ..self }
    }

    pub fn documented(api: OpenApiRouter<App>) -> Self {
        let (router, document) = api.split_for_parts();
        Self { router, paths: document.paths.paths.into_keys().collect() }
    }

    pub fn into_router(self) -> Router<App> {
        self.router
    }

    pub fn into_paths(self) -> Vec<String> {
        self.paths
    }
}
