//! A server on a free port, and browsers that use it as a person would: by the words on the page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use fantoccini::elements::Element;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::json;
use tallyard::app::Settings;
use tempfile::TempDir;
use tokio::net::TcpListener;

use crate::support::TestApp;

pub const PASSWORD: &str = "a long password";
const PATIENCE: Duration = Duration::from_secs(60);

/// A test server that listens until the test ends. It has no worker until the test starts one.
pub async fn serve() -> TestApp {
    serve_with(|_| {}).await
}

pub async fn serve_with(adjust: impl FnOnce(&mut Settings)) -> TestApp {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let test = TestApp::with(|settings| {
        settings.public_url = address;
        adjust(settings);
    })
    .await;
    let router = tallyard::http::router(&test.app).unwrap();
    tokio::spawn(
        axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>()).into_future(),
    );
    test
}

/// One person's browser, with its own cookies. It quits when dropped.
pub struct Browser {
    /// For what the methods here do not cover.
    pub client: Client,
    site: String,
    _driver: Driver,
    folder: TempDir,
}

impl Browser {
    pub async fn start(test: &TestApp) -> Self {
        let (driver, folder) = (Driver::start(), TempDir::new().unwrap());
        let mut arguments = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--window-size=1280,1000",
        ];
        if is_root(&folder) {
            arguments.push("--no-sandbox");
        }
        let preferences = json!({"download.default_directory": folder.path()});
        let capabilities =
            [("goog:chromeOptions".to_owned(), json!({"args": arguments, "prefs": preferences}))];
        let client = ClientBuilder::new(HttpConnector::new())
            .capabilities(capabilities.into_iter().collect())
            .connect(&format!("http://127.0.0.1:{}", driver.port))
            .await
            .unwrap();
        Self { client, site: test.app.settings.public_url.clone(), _driver: driver, folder }
    }

    /// Opens a path, or a whole address of the site.
    pub async fn open(&self, address: &str) {
        let path = address.strip_prefix(&self.site).unwrap_or(address);
        self.client.goto(&format!("{}{path}", self.site)).await.unwrap();
    }

    /// Fills in and sends the sign-up form, which must be on the screen.
    pub async fn sign_up(&self, name: &str) {
        self.see("Create an account").await;
        self.fill("User name", name).await;
        self.fill("Password", PASSWORD).await;
        self.click("Create account").await;
        self.see("Log out").await;
    }

    pub async fn log_in(&self, name: &str) {
        self.open("/login").await;
        self.fill("User name", name).await;
        self.fill("Password", PASSWORD).await;
        self.find(Locator::Css("main button")).await.click().await.unwrap();
        self.see("Log out").await;
    }

    /// Clicks the first link, button or summary with just this text, or label that starts with it.
    /// Says yes if it asks for confirmation. Follow it with [`see`](Self::see) to wait for the next page.
    pub async fn click(&self, text: &str) {
        let path = format!(
            "//*[self::a or self::button or self::summary][normalize-space()=\"{text}\"] \
             | //label[starts-with(normalize-space(), \"{text}\")]"
        );
        self.find(Locator::XPath(&path)).await.click().await.unwrap();
        if self.client.get_alert_text().await.is_ok() {
            self.client.accept_alert().await.unwrap();
        }
    }

    /// Types into the field whose label starts with `label`, or picks that option of a list.
    pub async fn fill(&self, label: &str, text: &str) {
        let path = format!("//*[@id=//label[starts-with(normalize-space(), \"{label}\")]/@for]");
        let field = self.find(Locator::XPath(&path)).await;
        if field.tag_name().await.unwrap() == "select" {
            return field.select_by_label(text).await.unwrap();
        }
        field.clear().await.unwrap();
        field.send_keys(text).await.unwrap();
    }

    /// Chooses a file with this content in the first file field.
    pub async fn attach(&self, name: &str, content: &[u8]) {
        self.attach_to("input[type=file]", name, content).await;
    }

    pub async fn attach_to(&self, selector: &str, name: &str, content: &[u8]) {
        let path = self.folder.path().join(name);
        std::fs::write(&path, content).unwrap();
        self.find(Locator::Css(selector)).await.send_keys(path.to_str().unwrap()).await.unwrap();
    }

    /// Waits for the download of this name, and returns its text.
    pub async fn downloaded(&self, name: &str) -> String {
        let path = self.folder.path().join(name);
        self.wait(name, async || std::fs::read_to_string(&path).ok().filter(|text| !text.is_empty())).await
    }

    /// Waits until the page shows this text.
    pub async fn see(&self, text: &str) {
        self.wait(text, async || self.shown().await.contains(text).then_some(())).await;
    }

    /// The visible text of the first match of a CSS selector, with single spaces.
    pub async fn text(&self, selector: &str) -> String {
        single_spaced(&self.find(Locator::Css(selector)).await.text().await.unwrap())
    }

    /// Waits for the first visible match.
    pub async fn find(&self, locator: Locator<'_>) -> Element {
        let visible = async || {
            for element in self.client.find_all(locator).await.ok()? {
                if element.is_displayed().await.ok()? {
                    return Some(element);
                }
            }
            None
        };
        self.wait(&format!("{locator:?}"), visible).await
    }

    async fn shown(&self) -> String {
        let text =
            self.client.execute("return document.body.innerText", Vec::new()).await.unwrap_or_default();
        single_spaced(text.as_str().unwrap_or_default())
    }

    async fn wait<T>(&self, what: &str, attempt: impl AsyncFn() -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            match attempt().await {
                Some(found) => return found,
                None if Instant::now() > deadline => {
                    panic!("{what} is not on the page: {}", self.shown().await)
                }
                None => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
    }
}

fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Chromium will not start as root with its sandbox on.
#[cfg(unix)]
fn is_root(own_folder: &TempDir) -> bool {
    std::os::unix::fs::MetadataExt::uid(&own_folder.path().metadata().unwrap()) == 0
}

#[cfg(not(unix))]
fn is_root(_: &TempDir) -> bool {
    false
}

struct Driver {
    child: Child,
    port: u16,
}

impl Driver {
    fn start() -> Self {
        let mut command = Command::new("chromedriver");
        let mut child =
            command.arg("--port=0").stdout(Stdio::piped()).spawn().expect("chromedriver on the PATH");
        let mut output = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = output.find_map(|line| {
            line.split_once("started successfully on port ")?.1.trim_end_matches('.').parse().ok()
        });
        std::thread::spawn(move || output.for_each(drop));
        Self { child, port: port.expect("chromedriver did not start") }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // Killing it at once would leave its Chromium running.
        let _ = TcpStream::connect(("127.0.0.1", self.port)).and_then(|mut stream| {
            stream.set_read_timeout(Some(PATIENCE))?;
            stream.write_all(b"GET /shutdown HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n")?;
            stream.read(&mut [0; 64])
        });
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
