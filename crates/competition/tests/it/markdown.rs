use tallyard_competition::markdown::render;

#[test]
fn tables_and_emphasis_are_rendered() {
    let html = render("| a |\n|---|\n| *b* |");
    assert!(html.contains("<td><em>b</em></td>"), "{html}");
}

#[test]
fn nothing_runs_and_nothing_loads_from_another_host() {
    for markdown in [
        "<script src=\"https://example.org/a.js\">alert(1)</script>",
        "<p onclick=\"alert(1)\" style=\"background:url(//example.org/a)\">a</p>",
        "[a](javascript:alert(1))",
        "<iframe src=\"https://example.org\"></iframe><link rel=stylesheet href=\"//example.org/a\">",
        "<img src=\"https://example.org/a\" srcset=\"//example.org/b\">",
        "<img src=\"//example.org/a\"><img src=\"/\\example.org/a\"><img src=\" //example.org/a\">",
        "<img src=\"/&#9;/example.org/a\"><video poster=\"//example.org/a\"></video>",
    ] {
        let html = render(markdown);
        assert!(!html.contains("example.org") && !html.contains("alert"), "{html}");
    }
}

#[test]
fn an_image_on_another_host_becomes_a_link() {
    let link = |to: &str| format!("<p><a href=\"{to}\" rel=\"noopener noreferrer\">logo</a></p>\n");
    assert_eq!(render("![logo](https://example.org/a.png)"), link("https://example.org/a.png"));
    assert_eq!(render("[![logo](https://example.org/a.png)](/home)"), link("/home"));
    assert_eq!(render("![logo](a.png)"), "<p><img src=\"a.png\" alt=\"logo\"></p>\n");
}

#[test]
fn text_that_is_nested_beyond_reason_is_shown_as_typed() {
    assert!(render(&">".repeat(60)).starts_with("<blockquote>"));
    for opening in [">", "<div>"] {
        let html = render(&opening.repeat(50_000));
        assert!(html.starts_with("<pre>") && html.matches('<').count() == 2);
    }
}
