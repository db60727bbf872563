//! A bundle's pages as Markdown.

use std::collections::{HashMap, HashSet};

use htmd::element_handler::{HandlerResult, Handlers};
use htmd::options::{BrStyle, BulletListMarker, NestingDepthLimit, Options, TranslationMode};
use htmd::{Element, HtmlToMarkdown};
use pulldown_cmark::{Event, Parser, Tag};

use crate::manifest::{Field, one_line};
use crate::names::listed;
use crate::plan::Page;
use crate::source::{Source, text_of};

const MAX_BYTES: usize = 8 << 20;
/// Parsing HTML takes time in proportion to the square of the nesting, and any tag may nest.
const MAX_TAGS: usize = 5000;
const MAX_DEPTH: usize = 60;
/// They only set their content apart.
const BOXES: [&str; 10] =
    ["div", "section", "article", "main", "header", "footer", "center", "figure", "figcaption", "address"];
/// Markdown has no word for some of these, which then stay HTML.
const KEPT_TAGS: &str = "a b blockquote br caption code dd del dl dt em h1 h2 h3 h4 h5 h6 hr i img li ol p pre \
                         strong sub sup table tbody td tfoot th thead tr ul";

/// `None`, with a note, for a file that is missing, empty or beyond reason.
pub fn read(title: String, field: Field, source: &Source) -> Option<Page> {
    let written = field.line_of_text()?;
    let leave_out = |fault: &str| field.log.left_out(field.line, format!("The page {written:?} {fault}."));
    let Some((path, bytes)) = source.file(&written) else {
        leave_out("is not in the bundle");
        return None;
    };
    if bytes.len() > MAX_BYTES {
        leave_out(&format!("has more than {} MiB", MAX_BYTES >> 20));
        return None;
    }
    let text = text_of(&path, bytes, field.log).replace("\r\n", "\n").replace('\0', "");
    let text = text.replace("{{ ASSET_BASE_URL }}", "assets").replace("{{ASSET_BASE_URL}}", "assets");
    let lower = text.to_ascii_lowercase();
    let is_markdown = [".md", ".markdown"].iter().any(|end| path.to_ascii_lowercase().ends_with(end))
        || !["</", "<p>", "<br", "<img"].iter().any(|tag| lower.contains(tag));
    let Some(markdown) = (if is_markdown { Some(text) } else { from_html(&text) }) else {
        leave_out(&format!("has more than {MAX_TAGS} tags, or nests them more than {MAX_DEPTH} deep"));
        return None;
    };

    let (markdown, mut lost) = without_local_addresses(&markdown);
    let embedded = [
        ("data:image/", "an embedded image"),
        ("<iframe", "a frame"),
        ("<script", "a script"),
        ("<video", "a video"),
    ];
    lost.extend(embedded.iter().filter(|(sign, _)| lower.contains(sign)).map(|(_, what)| (*what).to_owned()));
    if !lost.is_empty() {
        let lost = listed(lost.iter().map(String::as_str));
        leave_out(&format!(
            "loses {lost}: pages show no images or scripts, and link only to whole addresses"
        ));
    }
    if markdown.trim().is_empty() {
        leave_out("has no text");
        return None;
    }
    Some(Page { title, line: field.line, markdown, is_restricted: false })
}

fn from_html(html: &str) -> Option<String> {
    if html.matches('<').count() > MAX_TAGS {
        return None;
    }
    // Without styles and classes, most tags have a Markdown form.
    let attributes = [
        ("a", &["href"][..]),
        ("img", &["src", "alt"]),
        ("ol", &["start"]),
        ("td", &["colspan", "rowspan"]),
        ("th", &["colspan", "rowspan"]),
    ];
    let plain = ammonia::Builder::default()
        .tags(KEPT_TAGS.split_whitespace().chain(BOXES).collect())
        .clean_content_tags(HashSet::from(["script", "style", "title", "iframe"]))
        .generic_attributes(HashSet::new())
        .tag_attributes(HashMap::from(attributes.map(|(tag, names)| (tag, names.iter().copied().collect()))))
        .link_rel(None)
        .clean(html)
        .to_string();
    let options = Options {
        translation_mode: TranslationMode::Faithful,
        nesting_depth_limit: NestingDepthLimit::Error(MAX_DEPTH),
        br_style: BrStyle::Backslash,
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        pad_table_cells: false,
        ..Options::default()
    };
    let unboxed = |handlers: &dyn Handlers, element: &Element| {
        Some(
            format!("\n\n{}\n\n", handlers.walk_children_content(element.node, element.context).trim())
                .into(),
        )
    };
    let converter = HtmlToMarkdown::builder().options(options).add_handler(BOXES.to_vec(), unboxed);
    converter.add_handler(vec!["img"], image).build().convert(&*plain).ok()
}

/// Always in Markdown, whose images become links when a page is shown. The sanitizer has dropped embedded ones.
fn image(_: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let label = element.node.attr("alt").map(|text| one_line(&text)).filter(|label| !label.is_empty());
    let address = destination(element.node.attr("src")?.trim());
    Some(format!("![{}]({address})", escaped(label.as_deref().unwrap_or("Image"))).into())
}

/// An address as a Markdown link takes it.
pub fn destination(address: &str) -> String {
    let address = address.replace(['<', '>', '\n', '\\'], "");
    if address.contains([' ', '(', ')']) { format!("<{address}>") } else { address }
}

/// A link or an image that points into the bundle would be dead here, so only its text stays.
fn without_local_addresses(markdown: &str) -> (String, Vec<String>) {
    let is_local = |address: &str| {
        !(address.contains([':', '@']) || address.starts_with('#') || address.starts_with("//"))
    };
    let (mut kept, mut lost, mut copied) = (String::new(), Vec::new(), 0);
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        let address = match event {
            _ if range.start < copied => continue,
            Event::Start(Tag::Image { dest_url, .. }) if dest_url.starts_with("data:") => String::new(),
            Event::Start(Tag::Image { dest_url, .. } | Tag::Link { dest_url, .. }) if is_local(&dest_url) => {
                dest_url.into_string()
            }
            Event::Html(html) | Event::InlineHtml(html) if html.contains("<img") => {
                lost.push("an <img> tag".to_owned());
                continue;
            }
            _ => continue,
        };
        let whole = markdown[range.clone()].trim_start_matches('!');
        let label = whole.rfind("](").or(whole.find(']')).and_then(|end| whole.get(1..end));
        kept += &markdown[copied..range.start];
        kept += label.filter(|label| !label.starts_with("![")).unwrap_or_default();
        copied = range.end;
        lost.extend((!address.is_empty()).then(|| one_line(&address)));
    }
    lost.dedup();
    (kept + &markdown[copied..], lost)
}

/// Text that Markdown will show as it is.
pub fn escaped(text: &str) -> String {
    let escape = |c: char| "\\`*_[]<>#&~".contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escape).collect()
}

impl Page {
    /// The page with its title as the opening heading, which replaces one that says the same.
    pub fn with_heading(&self) -> String {
        let body = self.markdown.trim_start_matches('\n').trim_end();
        let (first, rest) = body.split_once('\n').unwrap_or((body, ""));
        let is_title =
            first.starts_with('#') && first.trim_matches(['#', '*', ' ']).eq_ignore_ascii_case(&self.title);
        let body = if is_title { rest.trim_start_matches('\n') } else { body };
        // A page has one top heading.
        let demotion = if body.starts_with("# ") { "#" } else { "" };
        format!("# {}\n\n{demotion}{body}\n", escaped(&self.title))
    }
}
