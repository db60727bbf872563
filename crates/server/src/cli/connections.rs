//! The options of `serve` for the services around it: mail, single sign-on and proxies.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::app::Connections;
use crate::mail::Mailer;
use crate::oidc::Provider;

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Mail, single sign-on and proxies")]
pub struct ConnectionArgs {
    /// Send mail through this server, such as smtps://user:password@mail.example.org
    #[arg(long, env = "TALLYARD_SMTP_URL", hide_env_values = true, value_name = "URL")]
    #[arg(requires_all = ["mail_from", "public_url"])]
    smtp_url: Option<String>,
    /// The sender of that mail, such as "Tallyard <tasks@example.org>"
    #[arg(long, env = "TALLYARD_MAIL_FROM", value_name = "ADDRESS", requires = "smtp_url")]
    mail_from: Option<String>,
    /// Offer login through this OpenID Connect provider
    #[arg(long, env = "TALLYARD_OIDC_ISSUER", value_name = "URL")]
    #[arg(requires_all = ["oidc_client_id", "public_url"])]
    oidc_issuer: Option<String>,
    /// This server's id at the provider
    #[arg(long, env = "TALLYARD_OIDC_CLIENT_ID", value_name = "ID", requires = "oidc_issuer")]
    oidc_client_id: Option<String>,
    /// This server's secret at the provider
    #[arg(long, env = "TALLYARD_OIDC_CLIENT_SECRET", hide_env_values = true, value_name = "SECRET")]
    oidc_client_secret: Option<String>,
    /// Completes the button "Log in with ..." [default: single sign-on]
    #[arg(long, env = "TALLYARD_OIDC_NAME", value_name = "NAME")]
    oidc_name: Option<String>,
    /// Believe X-Forwarded-For from these addresses or ranges, such as 127.0.0.1,10.0.0.0/8 [default: none]
    #[arg(long, env = "TALLYARD_TRUSTED_PROXY", value_name = "RANGE")]
    #[arg(value_delimiter = ',', value_parser = range)]
    trusted_proxy: Vec<IpNet>,
}

impl ConnectionArgs {
    pub fn prepare(self) -> anyhow::Result<Connections> {
        let mailer = self.smtp_url.zip(self.mail_from).map(|(url, from)| Mailer::new(&url, &from));
        let name = self.oidc_name.as_deref().unwrap_or("single sign-on");
        let provider = self.oidc_issuer.zip(self.oidc_client_id).map(|(issuer, client_id)| {
            Provider::new(name, &issuer, &client_id, self.oidc_client_secret.as_deref())
        });
        Ok(Connections {
            mailer: mailer.transpose()?,
            provider: provider.transpose()?,
            trusted_proxies: self.trusted_proxy,
        })
    }
}

fn range(typed: &str) -> Result<IpNet, &'static str> {
    let typed = typed.trim();
    let range = typed.parse::<IpNet>().or_else(|_| typed.parse::<IpAddr>().map(IpNet::from));
    range.map_err(|_| "expected an address such as 127.0.0.1, or a range such as 10.0.0.0/8")
}
