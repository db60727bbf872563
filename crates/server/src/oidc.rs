//! The OpenID Connect exchange with the operator's provider: authorization code flow with PKCE.

use std::time::{Duration, SystemTime};

use anyhow::{Context, ensure};
use openidconnect::core::{CoreAuthenticationFlow, CoreClient, CoreProviderMetadata};
use openidconnect::{
    AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet,
    HttpRequest, HttpResponse, IssuerUrl, Nonce, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope,
    TokenResponse,
};

use crate::clock::Time;
use crate::secret::Secret;

pub const CALLBACK_PATH: &str = "/login/oidc/callback";
const PATIENCE: Duration = Duration::from_secs(10);

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

#[derive(Clone, Debug)]
pub struct Provider {
    /// Completes "Log in with ...".
    pub name: String,
    issuer: IssuerUrl,
    client_id: ClientId,
    client_secret: Option<ClientSecret>,
    http: reqwest::Client,
}

/// One login in progress. State, nonce and PKCE verifier all follow from the secret in the browser's cookie,
/// so any process can finish what another began, and the database holds none of them.
pub struct Attempt(pub Secret);

/// What the provider vouches for.
pub struct Person {
    pub subject: String,
    /// The names that they go by, best first.
    pub names: Vec<String>,
    pub email: Option<String>,
    pub email_verified: bool,
}

impl Attempt {
    pub fn state(&self) -> String {
        self.derive("Tallyard OIDC state")
    }

    fn nonce(&self) -> Nonce {
        Nonce::new(self.derive("Tallyard OIDC nonce"))
    }

    fn verifier(&self) -> PkceCodeVerifier {
        PkceCodeVerifier::new(self.derive("Tallyard OIDC PKCE verifier"))
    }

    fn derive(&self, purpose: &str) -> String {
        hex::encode(blake3::derive_key(purpose, self.0.expose().as_bytes()))
    }
}

impl Provider {
    pub fn new(
        name: &str,
        issuer: &str,
        client_id: &str,
        client_secret: Option<&str>,
    ) -> anyhow::Result<Self> {
        let issuer = IssuerUrl::new(issuer.to_owned()).context("the OIDC issuer is not a web address")?;
        let is_loopback = matches!(issuer.url().host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
        ensure!(issuer.url().scheme() == "https" || is_loopback, "the OIDC issuer must start with https://");
        let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(PATIENCE);
        Ok(Self {
            name: name.to_owned(),
            issuer,
            client_id: ClientId::new(client_id.to_owned()),
            client_secret: client_secret.map(|secret| ClientSecret::new(secret.to_owned())),
            http: if is_loopback { http.no_proxy() } else { http }.build()?,
        })
    }

    pub fn issuer(&self) -> &str {
        self.issuer.as_str()
    }

    /// Where the browser goes to log in.
    pub async fn login_address(&self, public_url: &str, attempt: &Attempt) -> anyhow::Result<String> {
        let (state, nonce) = (CsrfToken::new(attempt.state()), attempt.nonce());
        let client = self.client(public_url).await?;
        let (address, _, _) = client
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce)
            .add_scopes(["profile", "email"].map(|scope| Scope::new(scope.to_owned())))
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&attempt.verifier()))
            .url();
        Ok(address.into())
    }

    /// Trades the code for an ID token, and checks its signature, issuer, audience, expiry and nonce.
    pub async fn identify(
        &self,
        public_url: &str,
        attempt: &Attempt,
        code: &str,
        now: Time,
    ) -> anyhow::Result<Person> {
        let client = self.client(public_url).await?;
        let http = |request| fetch(self.http.clone(), request);
        let tokens = client
            .exchange_code(AuthorizationCode::new(code.to_owned()))?
            .set_pkce_verifier(attempt.verifier())
            .request_async(&http)
            .await?;
        let now = SystemTime::UNIX_EPOCH + now.timestamp().as_duration().unsigned_abs();
        let verifier = client.id_token_verifier().set_time_fn(move || now.into());
        let token = tokens.id_token().context("the provider sent no ID token")?;
        let claims = token.claims(&verifier, &attempt.nonce())?;
        let names = [
            claims.preferred_username().map(|name| name.as_str()),
            claims.name().and_then(|names| names.get(None)).map(|name| name.as_str()),
        ];
        Ok(Person {
            subject: claims.subject().as_str().to_owned(),
            names: names.into_iter().flatten().map(str::to_owned).collect(),
            email: claims.email().map(|email| email.as_str().to_owned()),
            email_verified: claims.email_verified() == Some(true),
        })
    }

    /// Asks each time: logins are rare, and so a provider's new keys work at once.
    async fn client(&self, public_url: &str) -> anyhow::Result<Client> {
        let http = |request| fetch(self.http.clone(), request);
        let metadata = CoreProviderMetadata::discover_async(self.issuer.clone(), &http).await?;
        Ok(CoreClient::from_provider_metadata(metadata, self.client_id.clone(), self.client_secret.clone())
            .set_redirect_uri(RedirectUrl::new(format!("{public_url}{CALLBACK_PATH}"))?))
    }
}

async fn fetch(http: reqwest::Client, request: HttpRequest) -> reqwest::Result<HttpResponse> {
    let answer = http.execute(request.try_into()?).await?;
    let mut response = HttpResponse::default();
    *response.status_mut() = answer.status();
    *response.headers_mut() = answer.headers().clone();
    *response.body_mut() = answer.bytes().await?.into();
    Ok(response)
}
