//! Every route of the server, with its parameters filled in.

/// The values that each path parameter takes. A route with a new parameter fails until it is added here.
fn values(parameter: &str) -> &'static [&'static str] {
    match parameter {
        "slug" => &["terms"],
        "phase" => &["open", "blind"],
        "subtask" => &["sentences", "tags", "relations"],
        "submission" => &["1", "2", "3", "4"],
        "revision" => &["1", "2"],
        "part" => &["subtask", "phase", "question", "track"],
        "question" | "track" => &["unknown"],
        "notation" => &["csv", "latex", "markdown"],
        "asset" => &["logo.svg"],
        "link" => &["unknown"],
        "page" => &["unknown"],
        "team" => &["1", "2"],
        "entry" => &["1", "2", "3", "7"],
        "figure" => &["distribution", "progress", "labels", "confusion", "files"],
        "announcement" | "organizer" => &["1"],
        "candidate" => &["unknown"],
        "invitation" => &["unknown"],
        "account" => &["2", "999"],
        "credential" => &["999"],
        "number" => &["1", "4"],
        "key" => &["unknown"],
        "size" => &["2"],
        "data" => &["inputs", "sample", "gold"],
        other => panic!("give the route parameter {{{other}}} its test values in support/routes.rs"),
    }
}

/// Every address that a route's path stands for in the test competition.
pub fn addresses(path: &str) -> Vec<String> {
    let Some((before, rest)) = path.split_once('{') else { return vec![path.to_owned()] };
    let (parameter, after) = rest.split_once('}').unwrap();
    values(parameter).iter().flat_map(|value| addresses(&format!("{before}{value}{after}"))).collect()
}
