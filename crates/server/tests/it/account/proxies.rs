use std::net::SocketAddr;

use axum::Extension;
use axum::extract::ConnectInfo;
use axum::http::StatusCode;
use serde_json::json;

use super::PASSWORD;
use crate::support::{Client, TestApp};

/// A request's peer, and its `X-Forwarded-For`.
type Origin = (&'static str, &'static str);

/// Whether two requests share a rate limit. They go straight to the router: no address here is contacted.
async fn count_as_one(trusted: &[&str], origins: [Origin; 2]) -> bool {
    let test = TestApp::with(|settings| {
        settings.connections.trusted_proxies = trusted.iter().map(|range| range.parse().unwrap()).collect();
        settings.limits.sign_ups_per_address.hits = 1;
    })
    .await;
    let mut statuses = Vec::new();
    for ((peer, forwarded), name) in origins.into_iter().zip(["ada", "bob"]) {
        let peer = ConnectInfo(SocketAddr::new(peer.parse().unwrap(), 1));
        let client = Client::new(tallyard::http::router(&test.app).unwrap().layer(Extension(peer)));
        let form = json!({"name": name, "password": PASSWORD});
        statuses
            .push(client.with_header("x-forwarded-for", forwarded).post("/api/v1/users", form).await.status);
    }
    assert_eq!(statuses[0], StatusCode::CREATED);
    statuses[1] == StatusCode::TOO_MANY_REQUESTS
}

#[tokio::test]
async fn no_proxy_is_trusted_by_default() {
    assert!(count_as_one(&[], [("127.0.0.1", "192.0.2.1"), ("127.0.0.1", "192.0.2.2")]).await);
}

#[tokio::test]
async fn a_client_is_the_last_hop_that_is_not_a_trusted_proxy() {
    for (origins, as_one) in [
        ([("10.0.0.1", "192.0.2.1"), ("10.0.0.1", "192.0.2.2")], false),
        ([("10.0.0.1", "198.51.100.1, 192.0.2.1"), ("10.0.0.1", "nonsense, 192.0.2.1")], true),
        ([("10.0.0.1", "192.0.2.1, 10.0.0.2"), ("::ffff:10.0.0.3", "192.0.2.1:4711")], true),
        ([("192.0.2.1", "198.51.100.1"), ("192.0.2.1", "198.51.100.2")], true),
        ([("10.0.0.1", "192.0.2.1, unknown"), ("10.0.0.1", "192.0.2.2, unknown")], true),
        ([("2001:db8::1", ""), ("10.0.0.1", "2001:db8::2:0:0:7")], true),
        ([("2001:db8::1", ""), ("2001:db8:0:1::1", "")], false),
        ([("::ffff:192.0.2.1", ""), ("::ffff:192.0.2.2", "")], false),
    ] {
        assert_eq!(count_as_one(&["10.0.0.0/8"], origins).await, as_one, "{origins:?}");
    }
}
