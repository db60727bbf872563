//! `tallyard agree`.

use serde_json::Value;

use crate::support::process::Installation;

#[tokio::test]
async fn agree_prints_the_figures_and_the_discrepancies() {
    let installation = Installation::new().await;
    for (name, text) in
        [("a.txt", "<x>Zoë Kern</x> sang <y>here</y>"), ("b.txt", "<x>Zoë</x> Kern sang <y>here</y>")]
    {
        std::fs::write(installation.folder().join(name), text).unwrap();
    }
    let agree = |arguments: &[&str]| {
        installation.command(&["agree", "--preset", "inline"]).args(arguments).output().unwrap()
    };
    assert_eq!(
        String::from_utf8(agree(&["a.txt", "b.txt"]).stdout).unwrap().lines().collect::<Vec<_>>(),
        [
            "                 units  items      f1   kappa   alpha",
            "a.txt and b.txt      1      4  0.5000  0.6364  0.6667",
            "",
            "Units with discrepancies: 1 of 1",
            "",
            "a.txt (in a.txt, b.txt)",
            "  Zoë Kern sang here",
            "    x \"Zoë Kern\" at 0: a.txt",
            "    x \"Zoë\" at 0: b.txt",
        ]
    );
    let json: Value = serde_json::from_slice(&agree(&["--json", "a.txt", "b.txt"]).stdout).unwrap();
    assert_eq!(json["pairs"][0]["f1"], 0.5);
    assert!(!agree(&["a.txt"]).status.success());
}
