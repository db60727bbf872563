//! Sending plain-text mail through the operator's SMTP server.

use std::time::Duration;

use anyhow::Context;
use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};

const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Debug)]
pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

impl Mailer {
    pub fn new(smtp_url: &str, from: &str) -> anyhow::Result<Self> {
        let transport = AsyncSmtpTransport::<Tokio1Executor>::from_url(smtp_url)
            .context("the SMTP address must look like smtps://user:password@mail.example.org")?;
        let from = from.parse().context("the sender must look like Tallyard <tasks@example.org>")?;
        Ok(Self { transport: transport.build(), from })
    }

    /// The subject is a literal and the recipient a bare address, so users' text never enters a header.
    pub async fn send(&self, to: &str, subject: &'static str, text: String) -> anyhow::Result<()> {
        let id = format!("<{}@{}>", crate::secret::random_code(), self.from.email.domain());
        let message = Message::builder()
            .from(self.from.clone())
            .to(Mailbox::new(None, to.parse()?))
            .subject(subject)
            .message_id(Some(id))
            .header(ContentType::TEXT_PLAIN)
            .body(text)?;
        let sent = tokio::time::timeout(PATIENCE, self.transport.send(message)).await;
        sent.context("the SMTP server did not answer")??;
        Ok(())
    }
}
