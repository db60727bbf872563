use crate::support::{assert_has, assert_noted, first, second};

#[test]
fn html_becomes_markdown_without_styles_or_scripts() {
    let html = "<html><head><title>Tab</title><style>p { color: red }</style></head><body>\r\n\
        \t\t<h1 class=\"top\">Overview</h1>\n<div style=\"margin: 1em\"><div>Name <b>each</b> <span>bird</span> &amp; win.</div>\n\n\
        \t\t<div>See <a href=\"https://example.org/a\" target=\"_blank\">our site</a>.</div></div>\n\
        <ul><li>wren</li><li>rook</li></ul><pre>a.txt\n\n  b.txt</pre><script>alert(1)</script>\
        <table border=1><tr><td>F<sub>1</sub></td><td>0.5</td></tr></table></body></html>";
    let outcome = first().with("overview.html", html).import();
    let text = outcome.text("pages/overview.md");
    let start = "# Overview\n\nName **each** bird \\& win.\n\nSee [our site](https://example.org/a).\n\n- wren\n- rook\n\n\
                 <pre>a.txt\n\n  b.txt</pre>\n";
    assert!(text.starts_with(start), "{text}");
    assert_has(&outcome.bundle.pages()[0].html, "<td>F<sub>1</sub></td><td>0.5</td>");
    assert_noted(&outcome.report.left_out, "a script");
}

#[test]
fn pages_keep_codalabs_order_and_their_keys_as_titles() {
    let sample = first().edit("html:\n", "html:\n  important_dates: data.html\n  Data: overview.html\n");
    let outcome = sample.import();
    let titles: Vec<&str> = outcome.bundle.pages().iter().map(|page| page.title.as_str()).collect();
    assert_eq!(titles, ["Overview", "Get the data", "Important dates", "Data"]);
    assert_eq!(outcome.text("terms.md"), "# Terms\n\nBe fair.\n");
}

#[test]
fn markdown_is_kept_under_the_manifests_title() {
    let sample = second().with("overview.md", "\u{feff}# Task\r\n\r\n* one <kbd>key</kbd>\r\n");
    let outcome = sample.edit("title: Overview", "title: 'A <b> & *c*'").import();
    assert_eq!(outcome.bundle.pages()[0].title, "A <b> & *c*");
    assert!(outcome.text("pages/a-b-c.md").ends_with("\n\n## Task\n\n* one <kbd>key</kbd>\n"));
}

#[test]
fn assets_become_downloads_and_pages_keep_no_dead_image() {
    let html = "<p><img src=\"{{ ASSET_BASE_URL }}/wren.png\" alt=\"A wren\"> <img src=\"https://example.org/r.png\"><img src=\"data:image/png;base64,AA==\"></p>";
    let outcome = first().with("overview.html", html).with("assets/wren.png", "png").import();
    assert_eq!(
        outcome.text("pages/overview.md"),
        "# Overview\n\nA wren ![Image](https://example.org/r.png)\n"
    );
    assert_eq!(outcome.names_in("public/"), ["assets/wren.png"]);
    assert_noted(&outcome.report.left_out, "loses \"assets/wren.png\"");
}

#[test]
fn a_page_that_is_missing_empty_or_not_utf8_does_not_stop_the_import() {
    let outcome = first()
        .without("terms.html")
        .with("data.html", "")
        .with("overview.html", &b"<p>\ncaf\xe9</p>"[..])
        .import();
    assert_eq!([outcome.at("pages"), outcome.at("terms")], ["[\"pages/overview.md\"]", ""]);
    assert_noted(&outcome.report.left_out, "\"terms.html\" is not in the bundle");
    assert_noted(&outcome.report.left_out, "\"data.html\" has no text");
    assert_noted(&outcome.report.decisions, "\"overview.html\" is not UTF-8, so from line 2 on");
}

#[test]
fn a_page_past_the_limits_is_a_download_or_is_left_out() {
    let long = second().with("overview.md", "A wren sings.\n".repeat(20_000)).import();
    assert_eq!(long.names_in("public/"), ["pages/overview.md"]);
    let deep = first().with("overview.html", "<div>".repeat(500) + "deep</div>").import();
    assert_noted(&deep.report.left_out, "nests them more than");
    let many = first().with("overview.html", "a</br>".repeat(5001)).import();
    assert_noted(&many.report.left_out, "has more than 5000 tags");
}

#[test]
fn links_to_data_are_for_admitted_teams_where_codalab_kept_them_so() {
    let datasets =
        "datasets: {1: {name: Songs, url: 'https://example.org/s.zip'}, 2: {name: Calls, key: abc}}";
    let sample = first().beside("label: Practice", &[datasets]);
    let open = sample.import();
    assert_has(&open.bundle.pages()[1].html, "href=\"https://example.org/s.zip\"");
    assert_noted(&open.report.left_out, "\"Calls\" has no address");

    let closed = sample.clone().on_top("has_registration: true").import();
    assert!(closed.bundle.pages().iter().all(|page| !page.html.contains("example.org")));
    assert_has(closed.text("public/pages/data.md"), "https://example.org/s.zip");
    assert_eq!(
        sample.on_top("show_datasets_from_yaml: false").import().text("pages/data.md"),
        "# Data\n\nAsk us.\n"
    );
}
