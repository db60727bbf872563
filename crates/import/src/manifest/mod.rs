//! The manifest's values, with their lines. A key that nobody asks for is reported.

pub mod dates;
pub mod unused;
pub mod yaml;

use std::rc::Rc;

use self::yaml::{Entry, Node, Value};
use crate::report::Log;

/// Of phases, tasks, pages, boards, and the columns of all boards; a competition holds no more.
const MAX_ITEMS: usize = 200;
const MAX_LINE_CHARACTERS: usize = 300;

#[derive(Clone, Copy)]
pub struct Table<'a> {
    entries: &'a [Rc<Entry>],
    pub line: usize,
    pub log: &'a Log,
}

/// A key with its value, or with one item of it.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub key: &'a str,
    node: &'a Node,
    pub line: usize,
    pub log: &'a Log,
}

impl<'a> Table<'a> {
    pub fn top(document: &'a Node, log: &'a Log) -> Option<Self> {
        match &document.value {
            Value::Map(entries) => Some(Self { entries, line: 1, log }),
            _ => log.refuse(document.line, "expected settings such as `title: My task`"),
        }
    }

    fn field(self, entry: &'a Entry) -> Field<'a> {
        Field { key: &entry.key, node: &entry.node, line: entry.line, log: self.log }
    }

    /// Whether the key is there, be it with no value.
    pub fn has(self, key: &str) -> bool {
        self.entries.iter().any(|entry| &*entry.key == key)
    }

    /// `None` also for a key with no value.
    pub fn get(self, key: &str) -> Option<Field<'a>> {
        let entry = self.entries.iter().find(|entry| &*entry.key == key)?;
        entry.is_read.set(true);
        Some(self.field(entry)).filter(|field| !field.is_blank())
    }

    pub fn require(self, key: &str) -> Option<Field<'a>> {
        self.get(key).or_else(|| self.log.refuse(self.line, format!("`{key}` is missing here")))
    }

    pub fn flag(self, key: &str) -> Option<bool> {
        self.get(key)?.flag()
    }

    pub fn is_on(self, key: &str) -> bool {
        self.flag(key) == Some(true)
    }

    pub fn integer(self, key: &str) -> Option<i64> {
        self.get(key)?.integer()
    }

    pub fn line_of_text(self, key: &str) -> Option<String> {
        self.get(key)?.line_of_text()
    }

    pub fn text(self, key: &str) -> Option<&'a str> {
        self.get(key)?.text()
    }

    /// The tables in a list, or the values of a map.
    pub fn tables(self, key: &str) -> Vec<(Field<'a>, Table<'a>)> {
        let items = self.get(key).map(Field::items).unwrap_or_default();
        items.into_iter().filter_map(|item| Some((item, item.table()?))).collect()
    }

    /// Reports each key that was not asked for, unless it is switched off. `ignored` only ever changed looks or order.
    pub fn finish(self, ignored: &[&str]) {
        for entry in
            self.entries.iter().filter(|entry| !entry.is_read.get() && !ignored.contains(&&*entry.key))
        {
            let field = self.field(entry);
            if !field.is_blank() && field.as_flag() != Some(false) {
                self.log.left_out(entry.line, unused::explanation(&entry.key));
            }
        }
    }
}

impl<'a> Field<'a> {
    pub fn refuse<T>(self, message: impl AsRef<str>) -> Option<T> {
        self.log.refuse(self.line, format!("`{}`: {}", self.key.escape_debug(), message.as_ref()))
    }

    fn expected<T>(self, wanted: &str) -> Option<T> {
        let found = match &self.node.value {
            Value::Scalar { text, .. } => format!("{:?}", one_line(text)),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "a map".to_owned(),
        };
        self.refuse(format!("expected {wanted}, found {found}"))
    }

    fn is_blank(self) -> bool {
        match &self.node.value {
            Value::Scalar { text, is_plain } => {
                one_line(text).is_empty() || (*is_plain && matches!(&**text, "~" | "null" | "Null" | "NULL"))
            }
            Value::List(items) => items.is_empty(),
            Value::Map(entries) => entries.is_empty(),
        }
    }

    fn scalar(self) -> Option<&'a str> {
        if let Value::Scalar { text, .. } = &self.node.value { Some(text.trim()) } else { None }
    }

    pub fn is_plain(self) -> bool {
        matches!(self.node.value, Value::Scalar { is_plain: true, .. })
    }

    pub fn text(self) -> Option<&'a str> {
        self.scalar().or_else(|| self.expected("text"))
    }

    /// Text for a title or a name.
    pub fn line_of_text(self) -> Option<String> {
        self.text().map(one_line)
    }

    /// YAML 1.1's words, in quotes or not: whoever wrote "false" did not mean true.
    fn as_flag(self) -> Option<bool> {
        match self.scalar()?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    pub fn flag(self) -> Option<bool> {
        self.as_flag().or_else(|| self.expected("true or false"))
    }

    pub fn as_integer(self) -> Option<i64> {
        let digits = self.scalar()?.replace('_', "");
        match digits.strip_suffix(".0").unwrap_or(&digits) {
            hexadecimal if hexadecimal.starts_with("0x") => i64::from_str_radix(&hexadecimal[2..], 16).ok(),
            octal if self.is_plain() && octal.starts_with('0') => {
                i64::from_str_radix(octal, 8).or_else(|_| octal.parse()).ok()
            }
            decimal => decimal.parse().ok(),
        }
    }

    pub fn integer(self) -> Option<i64> {
        self.as_integer().or_else(|| self.expected("a whole number"))
    }

    pub fn as_table(self) -> Option<Table<'a>> {
        match &self.node.value {
            Value::Map(entries) => Some(Table { entries, line: self.line, log: self.log }),
            _ => None,
        }
    }

    pub fn table(self) -> Option<Table<'a>> {
        self.as_table().or_else(|| self.expected("settings of the form `key: value`"))
    }

    /// The items of a list or the values of a map, without the empty ones. Anything else is a list of one.
    pub fn items(self) -> Vec<Self> {
        let mut items: Vec<Self> = match &self.node.value {
            Value::List(nodes) => nodes.iter().map(|node| Self { node, line: node.line, ..self }).collect(),
            Value::Map(entries) => {
                let table = Table { entries, line: self.line, log: self.log };
                entries.iter().map(|entry| table.field(entry)).collect()
            }
            Value::Scalar { .. } => vec![self],
        };
        items.retain(|item| !item.is_blank());
        if items.len() > MAX_ITEMS {
            return self.refuse(format!("there may be at most {MAX_ITEMS}")).unwrap_or_default();
        }
        items
    }

    /// The items of a list, or of text with commas.
    pub fn words(self) -> Vec<String> {
        let texts = self.items().into_iter().filter_map(Self::text);
        let words = texts.flat_map(|text| text.split(',')).map(one_line).filter(|word| !word.is_empty());
        words.take(MAX_ITEMS).collect()
    }
}

/// On one line, without control characters, and cut short if it is very long.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let mut characters = words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let line: String = characters.by_ref().take(MAX_LINE_CHARACTERS).collect();
    match characters.next() {
        None => line,
        Some(_) => format!("{}…", line.rsplit_once(' ').map_or(&line[..], |(whole_words, _)| whole_words)),
    }
}
