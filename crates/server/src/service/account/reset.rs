//! A forgotten password: a one-time link from an admin, or by mail.

use std::net::IpAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{invalid_link, mailer, password};
use crate::app::App;
use crate::clock::Time;
use crate::error::Result;
use crate::mail::Mailer;
use crate::secret::Secret;
use crate::service::throttle::Throttle;
use crate::service::{accounts, passwords};
use crate::store::credentials::{self, CredentialKind, NewCredential};
use crate::store::users::{self, User};

#[derive(Deserialize, ToSchema)]
pub struct ResetRequest {
    /// A user name or a mail address.
    pub account: String,
}

#[derive(Deserialize, ToSchema)]
pub struct NewPassword {
    pub new_password: String,
}

#[derive(Serialize, ToSchema)]
pub struct ResetLink {
    pub link: String,
    pub expires_at: Time,
}

/// For an admin or the operator, who knows who is asking.
pub async fn link_to_hand_over(app: &App, user: &User) -> Result<ResetLink> {
    link(app, user, app.limits().handed_link_lifetime).await
}

async fn link(app: &App, user: &User, lifetime: Duration) -> Result<ResetLink> {
    let expires_at = app.now().plus(lifetime);
    let credential = NewCredential {
        kind: CredentialKind::Reset,
        user: Some(user.id),
        label: "",
        expires_at: Some(expires_at),
    };
    let secret = accounts::issue(app, credential).await?;
    Ok(ResetLink { link: format!("{}/reset/{}", app.settings.public_url, secret.expose()), expires_at })
}

/// Answers before the account is even looked up, so neither the answer nor its timing tells who has one.
pub async fn request(app: &App, form: &ResetRequest, client: IpAddr) -> Result<()> {
    let mailer = mailer(app, "Ask an admin for a reset link.")?.clone();
    Throttle::new("reset requests from this address", client, app.limits().resets_per_address)
        .spend_now(app)
        .await?;
    let key = form.account.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let app = app.clone();
    tokio::spawn(async move {
        if let Err(error) = mail_links(&app, &mailer, &key).await {
            tracing::warn!("a reset link was not mailed: {error:#}");
        }
    });
    Ok(())
}

async fn mail_links(app: &App, mailer: &Mailer, key: &str) -> Result<()> {
    let (rate, lifetime) = (app.limits().mails_per_recipient, app.limits().mailed_reset_lifetime);
    for user in users::reachable_by_mail(&mut app.db.read(), key, rate.hits).await? {
        let Some(email) = &user.email else { continue };
        Throttle::new("reset mails to one address", email, rate).spend_now(app).await?;
        let text = format!(
            "Someone asked to reset the password of the account \"{}\" at {}.\n\n\
             To choose a new one, open this link within {} minutes:\n\n{}\n\n\
             If that was not you, ignore this mail. Your password has not changed.\n",
            user.name,
            app.settings.public_url,
            lifetime.as_secs() / 60,
            link(app, &user, lifetime).await?.link,
        );
        mailer.send(email, "Reset your Tallyard password", text).await?;
    }
    Ok(())
}

/// Whose password a link would set. Looking does not use it up, for mail scanners open links too.
pub async fn owner(app: &App, link: &Secret) -> Result<User> {
    accounts::identify(app, CredentialKind::Reset, link).await?.ok_or_else(invalid_link)
}

/// Ends every login. An old password may have been stolen, so the tokens that it could have made go too.
pub async fn complete(app: &App, link: &Secret, form: &NewPassword) -> Result<User> {
    let user = owner(app, link).await?;
    let hash = passwords::hash(app, &form.new_password).await?;
    let mut tx = app.db.begin().await?;
    if !credentials::consume(&mut tx, CredentialKind::Reset, link, app.now()).await? {
        return Err(invalid_link());
    }
    if users::password_hash(&mut tx, user.id).await?.is_some() {
        credentials::revoke_kind(&mut tx, user.id, CredentialKind::Token).await?;
    }
    password::replace(&mut tx, user.id, &hash).await?;
    tx.commit().await?;
    Ok(user)
}
