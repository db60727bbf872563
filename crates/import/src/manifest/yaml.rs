//! YAML as both platforms load it: with anchors and merge keys, in order, and with the last of two equal keys.
//!
//! Scalars stay text, since what they mean depends on their key. An alias shares its node, and counts
//! toward the size limit as a copy would.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use granit_parser::{Event, Parser, ScalarStyle};

use crate::report::Log;

const MAX_DEPTH: usize = 32;
const MAX_EXPANDED_BYTES: usize = 4 << 20;
/// What a node counts for beside its text.
const NODE_BYTES: usize = 32;

#[derive(Clone)]
pub struct Node {
    pub line: usize,
    pub value: Value,
}

#[derive(Clone)]
pub enum Value {
    /// `is_plain` without quotes or a tag, where YAML infers a type.
    Scalar {
        text: Rc<str>,
        is_plain: bool,
    },
    List(Rc<[Node]>),
    Map(Rc<[Rc<Entry>]>),
}

pub struct Entry {
    pub key: Rc<str>,
    pub line: usize,
    pub node: Node,
    pub is_read: Cell<bool>,
}

/// A list or map whose end is yet to come.
struct Open {
    line: usize,
    anchor: usize,
    size_before: usize,
    children: Vec<Node>,
}

/// The first document.
pub fn parse(text: &str, log: &Log) -> Option<Node> {
    let mut anchors: HashMap<usize, (Node, usize)> = HashMap::new();
    let mut open: Vec<Open> = Vec::new();
    let mut size = 0;
    for event in Parser::new_from_str(text) {
        let (event, line) = match event {
            Ok((event, span)) => (event, span.start.line()),
            Err(error) => {
                return log
                    .refuse(error.marker().line(), format!("this is not valid YAML: {}", error.info()));
            }
        };
        let (node, anchor, size_before) = match event {
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                if open.len() == MAX_DEPTH {
                    return log.refuse(line, format!("this is nested more than {MAX_DEPTH} levels deep"));
                }
                open.push(Open { line, anchor: anchor_id, size_before: size, children: Vec::new() });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Open { line, anchor, size_before, children } = open.pop()?;
                let is_map = matches!(event, Event::MappingEnd { .. });
                let value = if is_map { map_of(&children, log)? } else { Value::List(children.into()) };
                (Node { line, value }, anchor, size_before)
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let is_typed = tag.is_none_or(|tag| matches!(tag.suffix(), "null" | "timestamp"));
                let is_plain = matches!(style, ScalarStyle::Plain { .. }) && is_typed;
                size += value.len();
                (
                    Node { line, value: Value::Scalar { text: (*value).into(), is_plain } },
                    anchor_id,
                    size - value.len(),
                )
            }
            Event::Alias { anchor_id, .. } => {
                let Some((node, own_size)) = anchors.get(&anchor_id) else {
                    return log.refuse(line, "this alias is inside the very thing that it names");
                };
                size += own_size;
                (Node { line, ..node.clone() }, 0, size)
            }
            _ => continue,
        };
        size += NODE_BYTES;
        if size > MAX_EXPANDED_BYTES {
            let limit = MAX_EXPANDED_BYTES >> 20;
            return log.refuse(line, format!("with its aliases written out, this has more than {limit} MiB"));
        }
        if anchor != 0 {
            anchors.insert(anchor, (node.clone(), size - size_before));
        }
        match open.last_mut() {
            Some(parent) => parent.children.push(node),
            None => return Some(node),
        }
    }
    log.refuse(1, "this file is empty")
}

fn map_of(children: &[Node], log: &Log) -> Option<Value> {
    let (mut merged, mut own) = (Vec::new(), Vec::new());
    for [key, node] in children.as_chunks().0 {
        let Value::Scalar { text, is_plain } = &key.value else {
            return log
                .refuse(key.line, "a key must be plain text; put a value that starts with { or [ in quotes");
        };
        if !(*is_plain && &**text == "<<") {
            own.push(Rc::new(Entry {
                key: text.clone(),
                line: key.line,
                node: node.clone(),
                is_read: false.into(),
            }));
            continue;
        }
        let sources =
            if let Value::List(sources) = &node.value { sources } else { std::slice::from_ref(node) };
        // The earlier of two merged maps wins, so it goes last.
        for source in sources.iter().rev() {
            let Value::Map(entries) = &source.value else {
                return log.refuse(key.line, "`<<` can merge only maps");
            };
            merged.extend(entries.iter().cloned());
        }
    }
    let mut last_lines = HashMap::new();
    for entry in &own {
        if let Some(earlier) = last_lines.insert(&entry.key, entry.line) {
            let message = format!("{:?} is given again on line {}, which counts.", entry.key, entry.line);
            log.left_out(earlier, message);
        }
    }
    let mut entries: Vec<Rc<Entry>> = Vec::new();
    let mut positions = HashMap::new();
    for entry in merged.into_iter().chain(own) {
        match *positions.entry(entry.key.clone()).or_insert(entries.len()) {
            position if position < entries.len() => entries[position] = entry,
            _ => entries.push(entry),
        }
    }
    Some(Value::Map(entries.into()))
}
