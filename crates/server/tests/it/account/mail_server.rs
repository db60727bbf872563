//! Just enough of an SMTP server, on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use tallyard::mail::Mailer;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

#[derive(Debug, Default)]
pub struct Mail {
    pub recipients: Vec<String>,
    pub headers: String,
    /// With quoted-printable's soft line breaks undone.
    pub body: String,
}

pub struct Inbox(UnboundedReceiver<Mail>);

impl Inbox {
    pub fn start() -> (Self, Mailer) {
        let (listener, mailer) = silent_server();
        let (sender, receiver) = unbounded_channel();
        std::thread::spawn(move || {
            listener.incoming().for_each(|stream| drop(converse(stream.unwrap(), &sender)))
        });
        (Self(receiver), mailer)
    }

    pub async fn next(&mut self) -> Mail {
        tokio::time::timeout(Duration::from_secs(30), self.0.recv()).await.expect("no mail came").unwrap()
    }

    pub async fn assert_stays_empty(&mut self) {
        let mail = tokio::time::timeout(Duration::from_millis(500), self.0.recv()).await;
        assert!(mail.is_err(), "{mail:?}");
    }
}

/// Takes connections, and says nothing.
pub fn silent_server() -> (TcpListener, Mailer) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("smtp://{}", listener.local_addr().unwrap());
    (listener, Mailer::new(&url, "Tallyard <tasks@example.org>").unwrap())
}

/// Refuses recipients whose address starts with `bounce`.
fn converse(mut stream: TcpStream, inbox: &UnboundedSender<Mail>) -> std::io::Result<()> {
    let mut lines = BufReader::new(stream.try_clone()?).lines().map_while(Result::ok);
    let mut recipients = Vec::new();
    stream.write_all(b"220 ready\r\n")?;
    while let Some(line) = lines.next() {
        if let Some(recipient) = line.strip_prefix("RCPT TO:<") {
            if recipient.starts_with("bounce") {
                stream.write_all(b"550 no such mailbox\r\n")?;
                continue;
            }
            recipients.push(recipient.trim_end_matches('>').to_owned());
        } else if line == "DATA" {
            stream.write_all(b"354 go on\r\n")?;
            let text = lines.by_ref().take_while(|line| line != ".").collect::<Vec<_>>().join("\n");
            let (headers, body) = text.split_once("\n\n").unwrap();
            let body = body.replace("=\n", "").replace("=3D", "=");
            drop(inbox.send(Mail { recipients: recipients.clone(), headers: headers.to_owned(), body }));
        }
        stream.write_all(b"250 ok\r\n")?;
    }
    Ok(())
}
