//! `tallyard demo`: a server with the example competitions, whose boards the reference systems have filled.

mod example;
mod folder;
mod history;
mod learner;
mod run;

use std::path::PathBuf;

use anyhow::Context;

use self::example::Example;
use self::folder::{Folder, Passwords};
use super::serve::{self, DEFAULT_LISTEN, Server};
use super::storage::Storage;

// No database, file store or folder comes from the environment, since those are a real server's.
#[derive(clap::Args)]
pub struct Args {
    /// Keep the demo in this folder [default: a temporary one, removed on exit]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The address and port to listen on
    #[arg(long, env = "TALLYARD_LISTEN", default_value = DEFAULT_LISTEN, value_name = "ADDR")]
    listen: String,
    /// The address that users type [default: the listening address]
    #[arg(long, env = "TALLYARD_PUBLIC_URL", value_name = "URL")]
    public_url: Option<String>,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let folder = Folder::open(args.data)?;
    let earlier = folder.earlier_demo()?;
    let storage = Storage {
        data: folder.path().to_owned(),
        database_url: None,
        storage_url: None,
        public_url: args.public_url,
    };
    // Connections wait from here until `run`, so nobody sees an empty board.
    let server = Server::open(serve::Args {
        storage,
        listen: args.listen,
        no_worker: false,
        connections: Default::default(),
        monitoring: Default::default(),
        programs: Default::default(),
    })
    .await?;
    let examples = Example::all(server.app.now())?;
    let passwords = match earlier {
        Some(passwords) => passwords,
        None => {
            let passwords = Passwords::generate();
            history::play(&server.app.settings, &examples, &passwords)
                .await
                .context("cannot fill the demo")?;
            folder.mark_filled(&passwords)?;
            passwords
        }
    };

    let address = &server.app.settings.public_url;
    let mut welcome = format!("Tallyard is at {address}\n");
    welcome += &format!("Log in as {} with the password {}\n", history::ORGANIZER, passwords.organizer);
    welcome += &format!("Log in as {} with the password {}\n", history::PARTICIPANT, passwords.participant);
    for example in &examples {
        let (slug, phase) = (&example.bundle.definition.slug, &example.plan.sample.phase);
        let zip = folder.write_sample(example)?;
        let track = match example.plan.sample.track.as_str() {
            "" => String::new(),
            track => format!(", track \"{track}\","),
        };
        welcome +=
            &format!("Try uploading {} to the {phase} phase{track} of {address}/c/{slug}\n", zip.display());
    }
    print!("{welcome}");
    server.run().await
}
