//! CCL, the XML of the KPWr and Składnica corpora. A token's senses are some of its `prop` elements.

use std::fmt::Write;

use quick_xml::escape::{escape, unescape};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{Occurrences, SenseOfWord, is_sense};
use crate::Problem;
use crate::formats::plain::{self, LineCounter};
use crate::problem::quoted;

/// The `key` values of the properties that hold senses. One that ends in `*` is a prefix.
#[derive(Clone)]
pub(crate) struct SenseKeys(pub Vec<String>);

impl SenseKeys {
    fn include(&self, key: &str) -> bool {
        self.0
            .iter()
            .any(|known| known.strip_suffix('*').map_or(known == key, |prefix| key.starts_with(prefix)))
    }

    /// A key that holds a sense.
    pub fn example(&self) -> &str {
        self.0.first().map_or("", |key| key.trim_end_matches('*'))
    }
}

/// A document type is accepted but never loaded, so only XML's own entities are known.
pub(crate) fn read(file: &str, bytes: &[u8], keys: &SenseKeys) -> Result<Occurrences, Problem> {
    let text = plain::decode_composed(file, bytes)?;
    let mut parser = Parser { reader: Reader::from_str(&text), lines: LineCounter::new(&text) };
    parser.reader.config_mut().expand_empty_elements = true;
    parser.tokens(keys).map_err(|Fault(message)| Problem::at(file, parser.line(), message))
}

struct Fault(String);

impl<Error: std::error::Error> From<Error> for Fault {
    fn from(error: Error) -> Self {
        let cause: String = error.to_string().chars().take(200).collect();
        Self(format!("this is not well-formed XML: {cause}"))
    }
}

#[derive(Default)]
struct Token {
    line: usize,
    word: String,
    senses: Vec<String>,
}

struct Parser<'a> {
    reader: Reader<&'a [u8]>,
    lines: LineCounter<'a>,
}

impl Parser<'_> {
    fn line(&mut self) -> usize {
        self.lines.line_at(self.reader.buffer_position() as usize)
    }

    fn tokens(&mut self, keys: &SenseKeys) -> Result<Occurrences, Fault> {
        let mut tokens = Occurrences::default();
        let mut open_token: Option<Token> = None;
        let mut depth = 0usize;
        loop {
            match self.reader.read_event()? {
                Event::Start(element) => match (element.local_name().into_inner(), &mut open_token) {
                    (name, _) if depth == 0 && name != "chunkList" => {
                        return Err(Fault(format!(
                            "expected the element `chunkList`, found {}",
                            quoted(name)
                        )));
                    }
                    ("orth", Some(token)) => token.word = self.content(&element)?,
                    ("prop", Some(token)) if keys.include(&key_of(&element)?) => {
                        token.senses.extend(Some(self.content(&element)?).filter(|sense| is_sense(sense)));
                    }
                    ("tok", Some(_)) => return Err(Fault("a `tok` cannot be inside another".to_owned())),
                    (name, _) => {
                        if name == "tok" {
                            open_token = Some(Token { line: self.line(), ..Token::default() });
                        }
                        depth += 1;
                    }
                },
                Event::End(element) => {
                    depth = depth.saturating_sub(1);
                    if element.local_name().into_inner() == "tok"
                        && let Some(token) = open_token.take()
                    {
                        tokens.push(token.line, None, &token.word, token.senses.iter().map(String::as_str));
                    }
                }
                Event::Eof if depth > 0 => {
                    return Err(Fault("the file ends before `</chunkList>`; it may be cut short".to_owned()));
                }
                Event::Eof if tokens.is_empty() => {
                    return Err(Fault("expected CCL XML with `tok` elements, found none".to_owned()));
                }
                Event::Eof => return Ok(tokens),
                _ => {}
            }
        }
    }

    /// The trimmed text of the element that has just begun.
    fn content(&mut self, element: &BytesStart) -> Result<String, Fault> {
        let mut content = String::new();
        loop {
            match self.reader.read_event()? {
                Event::Text(text) => content.push_str(&text),
                Event::CData(text) => content.push_str(&text),
                Event::GeneralRef(name) => content.push_str(&unescape(&format!("&{};", &*name))?),
                Event::End(_) => return Ok(content.trim().to_owned()),
                Event::Start(_) | Event::Eof => {
                    let name = element.local_name().into_inner();
                    return Err(Fault(format!("expected only text up to `</{name}>`")));
                }
                _ => {}
            }
        }
    }
}

fn key_of(property: &BytesStart) -> Result<String, Fault> {
    let key = property.try_get_attribute("key")?;
    let key = key.ok_or_else(|| Fault("a `prop` needs the attribute `key`".to_owned()))?;
    Ok(key.normalized_value(XmlVersion::Implicit1_0)?.into_owned())
}

/// Answers every token with `sense`. Lemmas and tags are left out, since in gold they can hint at the sense.
pub(crate) fn write(tokens: &Occurrences, keys: &SenseKeys, sense: SenseOfWord) -> String {
    let key = escape(keys.example());
    let mut text =
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<chunkList>\n <chunk>\n  <sentence>\n".to_owned();
    for token in tokens.iter() {
        let (word, sense) = (escape(token.word), escape(sense(token.word)));
        let _ = writeln!(text, "   <tok><orth>{word}</orth><prop key=\"{key}\">{sense}</prop></tok>");
    }
    text + "  </sentence>\n </chunk>\n</chunkList>\n"
}
