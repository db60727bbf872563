//! `tallyard admin`: the operator's commands, which go straight to the database and work beside a server.

use super::serve::DEFAULT_LISTEN;
use super::storage::Storage;
use crate::app::App;
use crate::service::accounts;
use crate::store::users::Role;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Create an account, and print only its API token
    AddUser {
        name: String,
        #[arg(long, value_enum, default_value_t = Role::Participant)]
        role: Role,
        #[command(flatten)]
        storage: Storage,
    },
}

pub async fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::AddUser { name, role, storage } => {
            let app = App::open(storage.settings(DEFAULT_LISTEN)).await?;
            let user = accounts::add_user(&app, &name, role, None).await?;
            println!("{}", accounts::create_token(&app, &user, "Made by the operator").await?.expose());
        }
    }
    Ok(())
}
