//! `backup`, `restore`, `admin clean-up` and `probe`, as an operator types them.

use tallyard_competition::archive::write_zip;

use crate::support::process::Installation;
use crate::support::{COMPETITION, corpus};

/// What the command printed; its errors, if it failed.
fn run(installation: &Installation, arguments: &[&str]) -> Result<String, String> {
    let output = installation.command(arguments).output().unwrap();
    let [printed, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() { Ok(printed + &errors) } else { Err(errors) }
}

#[tokio::test]
async fn a_running_server_is_backed_up_and_restored_elsewhere() {
    let (source, target) = (Installation::new().await, Installation::new().await);
    let error = run(&source, &["backup", "night.tar"]).unwrap_err();
    assert!(error.starts_with("error: there is no installation"), "{error}");
    assert_eq!(source.folder().read_dir().unwrap().count(), 0);

    let server = source.start(&["serve"]);
    let token = source.add_user("organizer", "organizer");
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let folder = write_zip(&corpus::competition(corpus::DEFINITION));
    let push = client.put(format!("{}{COMPETITION}", server.address)).bearer_auth(&token).body(folder);
    push.send().await.unwrap().error_for_status().unwrap();
    let saved = run(&source, &["backup", "night.tar"]).unwrap();
    assert!(saved.contains(" rows and 1 file from ") && saved.ends_with(" in night.tar.\n"), "{saved}");
    assert_eq!(
        run(&source, &["backup", "night.tar"]).unwrap_err(),
        "error: night.tar exists, and a backup replaces nothing\n"
    );
    let backup = source.folder().join("night.tar");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&backup.metadata().unwrap()) & 0o777, 0o600);
    assert_eq!(run(&source, &["admin", "clean-up"]).unwrap(), "Removed 0 unused files (0 B).\n");

    let backup = backup.to_str().unwrap();
    assert!(run(&target, &["restore", "--check", backup]).unwrap().starts_with("Checked "));
    assert!(run(&target, &["restore", backup]).unwrap().ends_with(" rows and 1 file.\n"));
    let restored = target.start(&["serve"]);
    let answer = client.get(format!("{}{COMPETITION}", restored.address)).bearer_auth(&token).send().await;
    assert_eq!(answer.unwrap().status(), 200);

    // A lost file must not stop the rest from being saved, nor pass unnoticed.
    std::fs::remove_dir_all(source.folder().join("tallyard-data/files/competitions")).unwrap();
    let loss = "the backup lacks 1 file that the file store did not have, starting with competitions/";
    assert!(run(&source, &["backup", "later.tar"]).unwrap_err().contains(loss));
    assert!(run(&source, &["restore", "--check", "later.tar"]).unwrap_err().contains(loss));
}

#[tokio::test]
async fn a_probe_fails_unless_the_answer_is_a_success() {
    let installation = Installation::new().await;
    let server = installation.start(&["serve"]);
    assert_eq!(run(&installation, &["probe", &format!("{}/healthz", server.address)]).unwrap(), "");
    let error = run(&installation, &["probe", &format!("{}/nothing", server.address)]).unwrap_err();
    assert!(error.ends_with("/nothing answers 404 Not Found\n"), "{error}");
}
