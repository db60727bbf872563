//! Changing and confirming one's mail address.

use std::net::IpAddr;

use serde::Deserialize;

use super::{invalid_link, mailer, password};
use crate::app::App;
use crate::error::{Error, Result};
use crate::secret::Secret;
use crate::service::accounts;
use crate::service::throttle::Throttle;
use crate::store::credentials::{self, CredentialKind, NewCredential};
use crate::store::users::{self, User};

const ADVICE: &str = "An admin can confirm your address instead.";

#[derive(Deserialize, utoipa::ToSchema)]
pub struct AddressChange {
    /// Empty to have none.
    pub email: String,
    /// The current one, if the account has one.
    #[serde(default)]
    pub password: String,
}

/// Links that went to the old address stop working.
pub async fn change(app: &App, user: &User, form: &AddressChange, client: IpAddr) -> Result<User> {
    let email = accounts::parse_email(&form.email)?;
    password::demand(app, user, &form.password, client).await?;
    if email == user.email {
        return Ok(user.clone());
    }
    let mut tx = app.db.begin().await?;
    users::set_email(&mut tx, user.id, email.as_deref()).await?;
    for kind in [CredentialKind::Reset, CredentialKind::Confirmation] {
        credentials::revoke_kind(&mut tx, user.id, kind).await?;
    }
    tx.commit().await?;
    let user = User { email, email_verified: false, ..user.clone() };
    offer_confirmation(app, &user);
    Ok(user)
}

/// Mails a link where that is possible. Nothing waits for it, so a broken mail server holds nobody up.
pub(crate) fn offer_confirmation(app: &App, user: &User) {
    let (app, user) = (app.clone(), user.clone());
    tokio::spawn(async move {
        if let Err(Error::Internal(cause)) = send_confirmation(&app, &user).await {
            tracing::warn!("a confirmation link was not mailed: {cause:#}");
        }
    });
}

pub async fn send_confirmation(app: &App, user: &User) -> Result<()> {
    let mailer = mailer(app, ADVICE)?;
    let Some(email) = user.email.as_deref().filter(|_| !user.email_verified) else {
        return Err(Error::conflict("nothing_to_confirm", "You have no mail address that needs confirming."));
    };
    let (now, limits) = (app.now(), app.limits());
    let expires_at = Some(now.plus(limits.confirmation_lifetime));
    let mut tx = app.db.begin().await?;
    Throttle::new("confirmation mails", user.id, limits.confirmations_per_account)
        .spend(&mut tx, now)
        .await?;
    Throttle::new("mails to this address", email, limits.mails_per_recipient).spend(&mut tx, now).await?;
    let link =
        NewCredential { kind: CredentialKind::Confirmation, user: Some(user.id), label: email, expires_at };
    let secret = credentials::issue(&mut tx, link, now).await?;
    tx.commit().await?;

    let text = format!(
        "The account \"{}\" at {site} gave this mail address.\n\n\
         If it is yours, confirm the address within {} days:\n\n{site}/account/confirm/{}\n\n\
         If it is not, ignore this mail.\n",
        user.name,
        limits.confirmation_lifetime.as_secs() / (24 * 60 * 60),
        secret.expose(),
        site = app.settings.public_url,
    );
    mailer.send(email, "Confirm your mail address for Tallyard", text).await.map_err(|cause| {
        tracing::warn!("the mail server did not take a confirmation link: {cause:#}");
        Error::conflict("mail_failed", format!("The mail could not be sent. {ADVICE}"))
    })
}

/// Needs the account as well as the link, or a careless click would vouch for a stranger's account.
pub async fn confirm(app: &App, user: &User, link: &Secret) -> Result<()> {
    let mut tx = app.db.begin().await?;
    let redeemed = credentials::redeem(&mut tx, CredentialKind::Confirmation, link, app.now()).await?;
    let redeemed = redeemed.ok_or_else(invalid_link)?;
    if redeemed.user_id != Some(user.id) {
        return Err(Error::forbidden(
            "other_account",
            "This link is for another account. Log in to that one.",
        ));
    }
    if !users::confirm_email(&mut tx, user.id, &redeemed.label).await? {
        return Err(invalid_link());
    }
    tx.commit().await
}
