fn main() {
    // These folders are embedded, and the macros that embed them cannot see a new file.
    for folder in ["migrations", "static", "examples"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
