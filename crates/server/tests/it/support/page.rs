//! Pages through the router: posting forms, and reading what comes back.

use axum::http::{Method, StatusCode, header};

use super::{Client, Reply};

impl Client {
    pub async fn post_form(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        let body = serde_html_form::to_string(fields).unwrap();
        self.send(Method::POST, path, "application/x-www-form-urlencoded", body).await
    }

    /// The HTML of a page that must load.
    pub async fn page(&self, path: &str) -> String {
        self.get(path).await.html(200)
    }

    /// This client with the cookies that a reply set.
    pub fn with_cookies_of(&self, reply: &Reply) -> Self {
        let cookies = reply.headers.get_all(header::SET_COOKIE).iter();
        let pairs: Vec<&str> =
            cookies.filter_map(|cookie| cookie.to_str().unwrap().split(';').next()).collect();
        self.with_header("cookie", &pairs.join("; "))
    }

    /// The page that a redirect leads to, with its notice.
    pub async fn follow(&self, reply: &Reply) -> String {
        self.with_cookies_of(reply).page(reply.redirect()).await
    }
}

impl Reply {
    /// Asserts a page with this status, and returns its HTML.
    #[track_caller]
    pub fn html(&self, status: u16) -> String {
        assert_eq!(self.status, status, "{}", text_of(&self.text()));
        assert_eq!(self.headers[header::CONTENT_TYPE], "text/html; charset=utf-8");
        self.text()
    }

    /// Asserts a redirect, and returns where to.
    #[track_caller]
    pub fn redirect(&self) -> &str {
        assert_eq!(self.status, StatusCode::SEE_OTHER, "{}", text_of(&self.text()));
        self.headers[header::LOCATION].to_str().unwrap()
    }
}

/// What a reader sees: no tags, and single spaces.
pub fn text_of(html: &str) -> String {
    let mut text: String =
        html.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text)).collect();
    for (entity, character) in
        [("&#34;", "\""), ("&#39;", "'"), ("&#60;", "<"), ("&#62;", ">"), ("&#38;", "&")]
    {
        text = text.replace(entity, character);
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Asserts that a reader of the page sees each of the phrases.
#[track_caller]
pub fn assert_shows(html: &str, phrases: &[&str]) {
    let text = text_of(html);
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in: {text}");
    }
}
