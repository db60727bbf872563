//! `tallyard admin`: the operator's commands, which go straight to the database and work beside a server.

use std::io::IsTerminal;

use super::serve::DEFAULT_LISTEN;
use super::storage::Storage;
use crate::app::App;
use crate::service::account::{admin, reset};
use crate::service::{accounts, clean_up};
use crate::store::users::{Role, User};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Create an account, and print only its API token
    AddUser {
        #[command(flatten)]
        account: Account,
        #[arg(long, value_enum, default_value_t = Role::Participant)]
        role: Role,
    },
    /// Print a link that sets an account's password, once
    ResetLink(Account),
    /// Print a new API token for an account
    Token(Account),
    /// Change an account's role
    SetRole {
        #[command(flatten)]
        account: Account,
        #[arg(value_enum)]
        role: Role,
    },
    /// Remove the files that failed uploads and crashes left more than a day ago
    CleanUp {
        #[command(flatten)]
        storage: Storage,
        /// Declare that no other database uses this file store any more, so that their files go too
        #[arg(long)]
        forget_other_databases: bool,
    },
}

#[derive(clap::Args)]
pub struct Account {
    /// The account's user name
    name: String,
    #[command(flatten)]
    storage: Storage,
}

impl Account {
    async fn open_app(&self) -> anyhow::Result<App> {
        App::open(self.storage.clone().settings(DEFAULT_LISTEN)).await
    }

    async fn find(&self) -> anyhow::Result<(App, User)> {
        let app = self.open_app().await?;
        let user = admin::named(&app, &self.name).await?;
        Ok((app, user))
    }
}

pub async fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::AddUser { account, role } => {
            let is_new = account.storage.clone().settings(DEFAULT_LISTEN).database_location().is_err();
            let app = account.open_app().await?;
            // A mistyped folder would otherwise give a token that no server knows. Scripts get the token alone.
            if is_new && std::io::stderr().is_terminal() {
                eprintln!("This is a new installation, at {}.", app.identity.location);
            }
            print_token(&app, &accounts::add_user(&app, &account.name, role, None).await?).await?;
        }
        Command::ResetLink(account) => {
            let (app, user) = account.find().await?;
            println!("{}", reset::link_to_hand_over(&app, &user).await?.link);
            if account.storage.public_url.is_none() {
                eprintln!("If the server is not at {}, give --public-url.", app.settings.public_url);
            }
        }
        Command::Token(account) => {
            let (app, user) = account.find().await?;
            print_token(&app, &user).await?;
        }
        Command::SetRole { account, role } => {
            let (app, user) = account.find().await?;
            admin::set_role(&app, &user, role).await?;
        }
        Command::CleanUp { storage, forget_other_databases } => {
            let app = App::open(storage.settings(DEFAULT_LISTEN)).await?;
            if forget_other_databases {
                clean_up::forget_other_databases(&app).await?;
            }
            println!("Removed {}.", clean_up::run(&app).await?);
        }
    }
    Ok(())
}

async fn print_token(app: &App, user: &User) -> anyhow::Result<()> {
    println!("{}", accounts::create_token(app, user, "Made by the operator").await?.expose());
    Ok(())
}
