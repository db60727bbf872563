//! The server under load, slow clients and outages, and as one process of several.
//! `scripts/faults` does the same with real kills.

mod connections;
mod intake;
mod monitoring;
mod outages;
mod processes;

use std::time::Duration;

use tallyard::app::App;
use tallyard::limits::Limits;
use tallyard::service::intake::{Origin, Received, Spool};

use crate::support::{TestApp, corpus};

const FORM: &str = "multipart/form-data; boundary=edge";

async fn hosting_with(adjust: impl FnOnce(&mut Limits)) -> TestApp {
    let test = TestApp::with(|settings| adjust(&mut settings.limits)).await;
    test.host(&corpus::competition(corpus::DEFINITION)).await;
    test
}

/// The body of a valid upload. `padding` bytes before the form make it as long as a test needs.
fn form(padding: usize) -> Vec<u8> {
    let head = "\r\n--edge\r\nContent-Disposition: form-data; name=\"file\"; filename=\"run.zip\"\r\n\r\n";
    let zip = tallyard_competition::archive::write_zip(&corpus::sentences(1));
    [vec![b' '; padding].as_slice(), head.as_bytes(), &zip, b"\r\n--edge--\r\n"].concat()
}

/// Holds the memory for a file of this size.
async fn occupy(app: &App, bytes: usize) -> Received {
    let mut spool = Spool::open(app, Origin::Visitor([127, 0, 0, 1].into())).unwrap();
    spool.write(&vec![0; bytes]).await.unwrap();
    spool.finish().await.unwrap()
}

async fn eventually(mut holds: impl AsyncFnMut() -> bool) {
    let waiting = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), waiting).await.expect("it never happened");
}
