//! Markdown as HTML that runs no script and loads nothing from another host.

use std::sync::LazyLock;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};

static SANITIZER: LazyLock<ammonia::Builder<'static>> = LazyLock::new(|| {
    let mut sanitizer = ammonia::Builder::default();
    sanitizer.attribute_filter(|_, attribute, value| {
        (attribute != "src" || is_local(value)).then(|| value.into())
    });
    sanitizer
});

/// Renders CommonMark with tables. An image on another host becomes a link to it. Text that
/// is nested beyond reason is shown as it was typed.
pub fn render(markdown: &str) -> String {
    match admit(markdown) {
        Ok(()) => to_html(parse(markdown)),
        Err(_) => format!("<pre>{}</pre>", ammonia::clean_text(markdown)),
    }
}

/// Sanitizing takes time in proportion to the square of the nesting, and any HTML tag may nest.
pub(crate) fn admit(markdown: &str) -> Result<(), String> {
    const MAX_DEPTH: usize = 64;
    const MAX_HTML_TAGS: usize = 5000;
    let (mut depth, mut tags) = (0, 0);
    for event in parse(markdown) {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            Event::Html(html) | Event::InlineHtml(html) => tags += html.matches('<').count(),
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(format!("this is nested more than {MAX_DEPTH} levels deep; flatten it"));
        }
        if tags > MAX_HTML_TAGS {
            return Err(format!("this has more than {MAX_HTML_TAGS} HTML tags; write it in Markdown"));
        }
    }
    Ok(())
}

/// Like [`render`], but what looks like HTML is shown as it was typed.
pub fn render_without_html(markdown: &str) -> String {
    to_html(parse(markdown).map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
        _ => event,
    }))
}

/// The text of an opening `# Heading`, if there is one, and the rest as HTML.
pub(crate) fn render_titled(markdown: &str) -> (Option<String>, String) {
    let mut events = parse(markdown).peekable();
    let opening =
        events.next_if(|event| matches!(event, Event::Start(Tag::Heading { level: HeadingLevel::H1, .. })));
    let title = opening.map(|_| {
        let heading = events.by_ref().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
        heading.fold(String::new(), |title, event| match event {
            Event::Text(text) | Event::Code(text) => title + &text,
            Event::SoftBreak => title + " ",
            _ => title,
        })
    });
    (title.filter(|title| !title.trim().is_empty()), to_html(events))
}

fn parse(markdown: &str) -> Parser<'_> {
    Parser::new_ext(
        markdown.trim_start_matches('\u{feff}'),
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH,
    )
}

fn to_html<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    // How each open image is to end: as itself, as a link, or (inside a link already) as its text.
    let mut image_ends = Vec::new();
    let mut in_link = false;
    let events = events.filter_map(|event| match event {
        Event::Start(Tag::Image { link_type, dest_url, title, id }) if !is_local(&dest_url) => {
            image_ends.push((!in_link).then_some(TagEnd::Link));
            (!in_link).then_some(Event::Start(Tag::Link { link_type, dest_url, title, id }))
        }
        Event::Start(Tag::Image { .. }) => {
            image_ends.push(Some(TagEnd::Image));
            Some(event)
        }
        Event::End(TagEnd::Image) => image_ends.pop().flatten().map(Event::End),
        Event::Start(Tag::Link { .. }) | Event::End(TagEnd::Link) => {
            in_link = matches!(event, Event::Start(_));
            Some(event)
        }
        _ => Some(event),
    });
    let mut unsafe_html = String::new();
    html::push_html(&mut unsafe_html, events);
    SANITIZER.clean(&unsafe_html).to_string()
}

/// Browsers skip blanks and read `\` as `/`, so only a plain path is trusted to stay on this host.
fn is_local(address: &str) -> bool {
    !address.starts_with("//") && !address.contains(|c: char| matches!(c, ':' | '\\' | ' ') || c.is_control())
}
