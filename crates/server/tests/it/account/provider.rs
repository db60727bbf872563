//! Just enough of an OpenID Connect provider, on loopback. It signs with the client's secret.

#![expect(clippy::disallowed_methods, reason = "these are not the server's routes")]

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::extract::{RawQuery, State};
use axum::http::StatusCode;
use axum::response::Redirect;
use axum::routing::{get, post};
use axum::{Form, Json, Router};
use openidconnect::core::{CoreHmacKey, CoreIdToken, CoreJwsSigningAlgorithm};
use openidconnect::{PkceCodeChallenge, PkceCodeVerifier};
use serde_json::{Value, json};
use tallyard::oidc::Provider;
use tallyard::secret::random_code;

type Fields = HashMap<String, String>;

#[derive(Clone)]
pub struct FakeProvider {
    pub issuer: String,
    pub secret: String,
    /// By code: the PKCE challenge, and the ID token.
    grants: Arc<Mutex<HashMap<String, (String, CoreIdToken)>>>,
}

impl FakeProvider {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let issuer = format!("http://{}", listener.local_addr().unwrap());
        let metadata = json!({
            "issuer": issuer,
            "authorization_endpoint": format!("{issuer}/authorize"),
            "token_endpoint": format!("{issuer}/token"),
            "jwks_uri": format!("{issuer}/keys"),
            "response_types_supported": ["code"],
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["HS256"],
        });
        let provider = Self { issuer, secret: random_code(), grants: Arc::default() };
        let router = Router::new()
            .route("/.well-known/openid-configuration", get(|| async { Json(metadata) }))
            .route("/keys", get(|| async { Json(json!({"keys": []})) }))
            .route("/authorize", get(authorize))
            .route("/token", post(token))
            .with_state(provider.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        provider
    }

    pub fn settings(&self) -> Provider {
        Provider::new("the campus login", &self.issuer, "tallyard", Some(&self.secret)).unwrap()
    }

    /// Plays the person at the provider's login, and returns the address that they are sent back to.
    /// `claims` add to the right ones, or replace them.
    pub fn approve(&self, address: &str, claims: Value) -> String {
        let query = address.strip_prefix(&format!("{}/authorize?", self.issuer)).unwrap();
        let request: Fields = serde_html_form::from_str(query).unwrap();
        let mut all = json!({
            "iss": self.issuer, "aud": request["client_id"], "nonce": request["nonce"], "sub": "subject",
            "iat": 1_800_000_000, "exp": 2_000_000_000,
        });
        all.as_object_mut().unwrap().extend(claims.as_object().unwrap().clone());
        let (key, algorithm) =
            (CoreHmacKey::new(self.secret.as_bytes()), CoreJwsSigningAlgorithm::HmacSha256);
        let token =
            CoreIdToken::new(serde_json::from_value(all).unwrap(), &key, algorithm, None, None).unwrap();
        let code = random_code();
        self.grants.lock().unwrap().insert(code.clone(), (request["code_challenge"].clone(), token));
        format!("{}?code={code}&state={}", request["redirect_uri"], request["state"])
    }
}

/// Whoever comes in a browser is Ada.
async fn authorize(State(provider): State<FakeProvider>, RawQuery(query): RawQuery) -> Redirect {
    let address = format!("{}/authorize?{}", provider.issuer, query.unwrap());
    Redirect::to(&provider.approve(&address, json!({"preferred_username": "ada"})))
}

/// Codes can be used again here, so that the tests see the server's own guard.
async fn token(State(provider): State<FakeProvider>, Form(form): Form<Fields>) -> (StatusCode, Json<Value>) {
    let proof =
        PkceCodeChallenge::from_code_verifier_sha256(&PkceCodeVerifier::new(form["code_verifier"].clone()));
    match provider.grants.lock().unwrap().get(&form["code"]) {
        Some((challenge, token)) if challenge == proof.as_str() => (
            StatusCode::OK,
            Json(json!({"access_token": "unused", "token_type": "Bearer", "id_token": token})),
        ),
        _ => (StatusCode::BAD_REQUEST, Json(json!({"error": "invalid_grant"}))),
    }
}
