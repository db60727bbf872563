//! What every page needs: who is asking, where they are, and what came of their last act.

use std::borrow::Borrow;
use std::fmt::Display;

use askama::Template;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum_extra::extract::CookieJar;
use axum_extra::extract::cookie::{Cookie, SameSite};

use super::assets;
use super::form::{FormState, Typed};
use crate::app::App;
use crate::error::{Error, Refusal, Result};
use crate::http::extract::Caller;
use crate::store::users::{Role, User};

const NOTICE_COOKIE: &str = "tallyard_notice";
/// Browsers keep 4 KB of a cookie, and one character can take twelve bytes there.
const LONGEST_NOTICE: usize = 300;

pub struct Frame {
    pub app: App,
    pub user: Option<User>,
    pub notice: Option<Notice>,
    path: String,
    query: Vec<(String, String)>,
    /// The address that the navigation marks as current.
    section: String,
    /// Where to come back to after logging in.
    way_back: String,
    /// Sent by the upload script, which must follow a redirect itself to see its notice.
    is_scripted: bool,
    /// The name and state of the form that this page shows again.
    sent_form: (&'static str, FormState),
}

/// A line that is shown once, on the page after a redirect.
pub struct Notice {
    pub tone: &'static str,
    pub text: String,
}

impl FromRequestParts<App> for Frame {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let Caller(user) = Caller::from_request_parts(parts, app).await?;
        Ok(Self::new(app, parts, user))
    }
}

impl Frame {
    pub(super) fn new(app: &App, parts: &Parts, user: Option<User>) -> Self {
        let notice = CookieJar::from_headers(&parts.headers).get(NOTICE_COOKIE).and_then(|cookie| {
            let (tone, text) = cookie.value().split_once(':')?;
            Some(Notice { tone: if tone == "good" { "good" } else { "bad" }, text: text.to_owned() })
        });
        let way_back = match parts.method {
            Method::GET => parts.uri.path_and_query().map(ToString::to_string),
            _ => referrer(parts),
        };
        Self {
            app: app.clone(),
            user,
            notice,
            path: parts.uri.path().to_owned(),
            query: serde_html_form::from_str(parts.uri.query().unwrap_or_default()).unwrap_or_default(),
            section: parts.uri.path().to_owned(),
            way_back: way_back.unwrap_or_else(|| "/".to_owned()),
            is_scripted: parts.headers.contains_key("x-requested-with"),
            sent_form: ("", FormState::default()),
        }
    }

    /// The page, with the status of the refusal that it shows, if it shows one.
    pub fn render(&self, page: impl Template) -> Result<Response> {
        let html = page.render().map_err(|error| anyhow::anyhow!("cannot render a page: {error}"))?;
        let status = self.sent_form.1.refusal.as_ref().map_or(StatusCode::OK, |refusal| refusal.status());
        let cookies = self.notice.as_ref().map(|_| self.removing(NOTICE_COOKIE));
        Ok((status, cookies, Html(html)).into_response())
    }

    /// Sends the browser on to an address of this site.
    pub fn redirect(&self, address: &str) -> Response {
        let mut response = Redirect::to(address).into_response();
        if self.is_scripted {
            *response.status_mut() = StatusCode::NO_CONTENT;
        }
        response
    }

    /// Redirects after an act, and says there what was done.
    pub fn done(&self, address: &str, notice: &str) -> Response {
        self.redirect_with("good", address, notice)
    }

    /// For a lone button: redirects whatever the outcome, and says there what was done or why not.
    pub fn after<T>(&self, outcome: Result<T>, address: &str, notice: &str) -> Result<Response> {
        match outcome {
            Ok(_) => Ok(self.done(address, notice)),
            Err(Error::Refused(refusal)) if !ends_the_visit(&refusal) => {
                Ok(self.redirect_with("bad", address, &refusal.to_string()))
            }
            Err(error) => Err(error),
        }
    }

    fn redirect_with(&self, tone: &str, address: &str, notice: &str) -> Response {
        let text: String = notice.chars().take(LONGEST_NOTICE).collect();
        let cookie = self.cookie(NOTICE_COOKIE, format!("{tone}:{text}"));
        (CookieJar::new().add(cookie), self.redirect(address)).into_response()
    }

    /// The frame for showing a page again, with the refusal and the typed values in the form of this name.
    /// An error that no change to the form could mend is passed on.
    pub fn refused(self, form: &'static str, typed: Typed, error: Error) -> Result<Self> {
        match &error {
            Error::Refused(refusal) if !ends_the_visit(refusal) => {
                Ok(Self { sent_form: (form, FormState::new(typed, Some(error.into()))), ..self })
            }
            _ => Err(error),
        }
    }

    /// The frame for showing a form again as it was typed, as with a preview.
    pub fn keeping(self, form: &'static str, typed: Typed) -> Self {
        Self { sent_form: (form, FormState::new(typed, None)), ..self }
    }

    pub fn form(&self, name: &str) -> &FormState {
        if self.sent_form.0 == name { &self.sent_form.1 } else { FormState::untouched() }
    }

    /// Has the navigation treat this page as one under another address.
    pub fn under(self, section: String) -> Self {
        Self { section, ..self }
    }

    pub fn is_at(&self, address: impl Display, exact: impl Borrow<bool>) -> bool {
        let rest = self.section.strip_prefix(&address.to_string());
        rest.is_some_and(|rest| rest.is_empty() || (!exact.borrow() && rest.starts_with('/')))
    }

    /// A parameter of the address's query.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.query.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// This page's address with some parameters changed. An empty value removes one.
    pub fn with_query(&self, changes: &[(&str, &str)]) -> String {
        let kept = self.query.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let kept = kept.filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
        address(&self.path, kept.chain(changes.iter().copied()))
    }

    /// Where `?next=` leads, if that is on this site; otherwise the front page.
    pub fn next(&self) -> &str {
        self.parameter("next").filter(|next| is_local(next)).unwrap_or("/")
    }

    /// The address of a page such as `/login`, which then leads back to where the visitor was going.
    pub fn returning(&self, path: &str) -> String {
        let is_a_door = ["/login", "/signup", "/setup", "/reset"].iter().any(|door| self.is_at(door, false));
        let next = if is_a_door { self.next() } else { &self.way_back };
        address(path, [("next", if next == "/" { "" } else { next })])
    }

    /// A cookie that scripts and other sites cannot use.
    pub fn cookie(&self, name: &'static str, value: String) -> Cookie<'static> {
        let is_https = self.app.settings.public_url.starts_with("https://");
        Cookie::build((name, value))
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(is_https)
            .build()
    }

    /// Has the browser forget a cookie.
    pub fn removing(&self, name: &'static str) -> CookieJar {
        let mut spent = self.cookie(name, String::new());
        spent.make_removal();
        CookieJar::new().add(spent)
    }

    pub fn asset(&self, name: &str) -> String {
        assets::address(name)
    }

    pub fn is_admin(&self) -> bool {
        self.user.as_ref().is_some_and(|user| user.role == Role::Admin)
    }

    pub fn may_create(&self) -> bool {
        self.user.as_ref().is_some_and(|user| user.role >= Role::Organizer)
    }
}

/// Someone who may not be on a page at all gets an error page, not that page again.
fn ends_the_visit(refusal: &Refusal) -> bool {
    matches!(refusal.code, "login_needed" | "not_organizer" | "not_admin")
}

/// A path with those of the parameters that are not empty.
pub fn address<'a>(path: &str, query: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let query: Vec<_> = query.into_iter().filter(|(_, value)| !value.is_empty()).collect();
    match serde_html_form::to_string(&query) {
        Ok(query) if !query.is_empty() => format!("{path}?{query}"),
        _ => path.to_owned(),
    }
}

/// The path and query of the page that the request came from.
pub(super) fn referrer(parts: &Parts) -> Option<String> {
    let uri: axum::http::Uri = parts.headers.get(header::REFERER)?.to_str().ok()?.parse().ok()?;
    Some(uri.path_and_query()?.to_string()).filter(|address| is_local(address))
}

/// Browsers skip blanks and read `\` as `/`, so only a plain path is trusted to stay on this host.
fn is_local(address: &str) -> bool {
    address.starts_with('/')
        && !address.starts_with("//")
        && address.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
}
