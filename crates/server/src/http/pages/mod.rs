//! Pages, rendered on the server.

use super::routes::Routes;

pub fn routes() -> Routes {
    Routes::default()
}
