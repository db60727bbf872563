//! Requests to the real router, as a visitor or with a token or cookie.

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, HeaderName, Method, Request, StatusCode, header};
use bytes::Bytes;
use serde_json::Value;
use tallyard_competition::archive;
use tallyard_scorer::Files;
use tower::ServiceExt;

#[derive(Clone)]
pub struct Client {
    router: Router,
    headers: HeaderMap,
}

#[derive(Debug)]
pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Client {
    pub fn new(router: Router) -> Self {
        Self { router, headers: HeaderMap::new() }
    }

    pub fn with_header(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(HeaderName::from_static(name), value.parse().unwrap());
        client
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    pub fn with_token(&self, token: &str) -> Self {
        self.with_header("authorization", &format!("Bearer {token}"))
    }

    pub async fn send(&self, method: Method, path: &str, content_type: &str, body: impl Into<Body>) -> Reply {
        let request = Request::builder().method(method).uri(path).header(header::CONTENT_TYPE, content_type);
        let mut request = request.body(body.into()).unwrap();
        request.headers_mut().extend(self.headers.clone());
        let (head, body) = self.router.clone().oneshot(request).await.unwrap().into_parts();
        Reply {
            status: head.status,
            headers: head.headers,
            body: axum::body::to_bytes(body, usize::MAX).await.unwrap(),
        }
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.send(Method::GET, path, "text/plain", ()).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        self.send(Method::DELETE, path, "text/plain", ()).await
    }

    pub async fn post(&self, path: &str, json: Value) -> Reply {
        self.send(Method::POST, path, "application/json", json.to_string()).await
    }

    /// A POST that needs no body.
    pub async fn act(&self, path: &str) -> Reply {
        self.send(Method::POST, path, "text/plain", ()).await
    }

    pub async fn put(&self, path: &str, json: Value) -> Reply {
        self.send(Method::PUT, path, "application/json", json.to_string()).await
    }

    pub async fn put_zip(&self, path: &str, files: &Files) -> Reply {
        self.send(Method::PUT, path, "application/zip", archive::write_zip(files)).await
    }

    /// Posts a multipart form with one file.
    pub async fn post_file(&self, path: &str, name: &str, content: &[u8], fields: &[(&str, &str)]) -> Reply {
        const BOUNDARY: &str = "tallyard-test-boundary";
        let part = |name: &str| format!("--{BOUNDARY}\r\nContent-Disposition: form-data; name=\"{name}\"");
        let mut head: String =
            fields.iter().map(|(name, value)| format!("{}\r\n\r\n{value}\r\n", part(name))).collect();
        head += &format!("{}; filename=\"{name}\"\r\n\r\n", part("file"));
        let body = [head.as_bytes(), content, format!("\r\n--{BOUNDARY}--\r\n").as_bytes()].concat();
        self.send(Method::POST, path, &format!("multipart/form-data; boundary={BOUNDARY}"), body).await
    }

    /// Zips the files and uploads them to a phase's API address.
    pub async fn upload(&self, phase: &str, files: &Files) -> Reply {
        self.upload_with(phase, "", files, &[]).await
    }

    pub async fn upload_with(
        &self,
        phase: &str,
        query: &str,
        files: &Files,
        fields: &[(&str, &str)],
    ) -> Reply {
        self.post_file(&format!("{phase}/submissions{query}"), "run.zip", &archive::write_zip(files), fields)
            .await
    }

    /// Uploads files that must be accepted, and returns the submission's API address.
    pub async fn submit(&self, phase: &str, files: &Files) -> String {
        format!("/api/v1/submissions/{}", self.upload(phase, files).await.expect(StatusCode::CREATED)["id"])
    }

    /// How many submissions the team has used in each subtask of a phase.
    pub async fn used(&self, phase: &str) -> Value {
        column(&self.get(&format!("{phase}/quota")).await.ok()["subtasks"], "used")
    }

    /// The rows of a leaderboard, once their intervals and groups are there. `subtask` may end in a query.
    pub async fn rows(&self, phase: &str, subtask: &str) -> Value {
        let separator = if subtask.contains('?') { '&' } else { '?' };
        self.get(&format!("{phase}/leaderboards/{subtask}{separator}wait=true")).await.ok()["rows"].take()
    }
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// Asserts the status, and returns the JSON body, or null.
    #[track_caller]
    pub fn expect(&self, status: StatusCode) -> Value {
        assert_eq!(self.status, status, "{}", self.text());
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        self.expect(StatusCode::OK)
    }

    #[track_caller]
    pub fn done(&self) {
        self.expect(StatusCode::NO_CONTENT);
    }

    /// Asserts a problem document with this status and code, and returns it.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str) -> Value {
        let problem = self.expect(StatusCode::from_u16(status).unwrap());
        assert_eq!(problem["code"], code, "{problem}");
        assert_eq!(self.headers[header::CONTENT_TYPE], "application/problem+json");
        problem
    }

    #[track_caller]
    pub fn unzipped(&self) -> Files {
        self.ok();
        archive::read_zip(self.body.clone(), &archive::Limits::competition()).unwrap()
    }
}

/// One field of every object in a list. A field may be a path, as in `scores/f1`.
#[track_caller]
pub fn column(list: &Value, field: &str) -> Value {
    let pointer = format!("/{field}");
    list.as_array().unwrap().iter().map(|item| item.pointer(&pointer).cloned().unwrap_or_default()).collect()
}
