//! Turns a sentence's tags into chunks, as seqeval does in its default and strict modes.

use std::ops::Range;

use crate::span::LabelId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Prefix {
    Outside,
    Begin,
    Inside,
    End,
    Single,
}

use Prefix::{Begin, End, Inside, Outside, Single};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Tag {
    pub prefix: Prefix,
    pub label: LabelId,
    /// What a chunk goes on by, so that `B-Per I-PER` is one.
    pub family: LabelId,
}

impl Tag {
    pub const OUTSIDE: Self = Self { prefix: Outside, label: LabelId::MAX, family: LabelId::MAX };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scheme {
    Any,
    Iob1,
    Iob2,
    Ioe1,
    Ioe2,
    Iobes,
    Bilou,
    /// A run of one label is a chunk, and a label needs no prefix.
    Io,
}

impl Scheme {
    pub const NAMES: [(&str, Self); 8] = [
        ("any", Self::Any),
        ("IOB1", Self::Iob1),
        ("IOB2", Self::Iob2),
        ("IOE1", Self::Ioe1),
        ("IOE2", Self::Ioe2),
        ("IOBES", Self::Iobes),
        ("BILOU", Self::Bilou),
        ("IO", Self::Io),
    ];

    /// The letters that may stand before a label.
    pub fn letters(self) -> &'static str {
        match self {
            Self::Any => "BIESLUM",
            Self::Iob1 | Self::Iob2 => "BI",
            Self::Ioe1 | Self::Ioe2 => "IE",
            Self::Iobes => "BIES",
            Self::Bilou => "BILU",
            Self::Io => "I",
        }
    }

    /// The letter to write for a token of a span.
    pub fn letter(self, is_first: bool, is_last: bool) -> char {
        let wanted = match (is_first, is_last) {
            _ if self == Self::Any => {
                if is_first {
                    "B"
                } else {
                    "I"
                }
            }
            (true, true) => "SUBE",
            (true, false) => "B",
            (false, true) => "EL",
            (false, false) => "I",
        };
        wanted.chars().find(|&letter| self.letters().contains(letter)).unwrap_or('I')
    }

    /// A tag's prefix and label. `None` if it is no tag of this scheme.
    pub fn split(self, tag: &str) -> Option<(Prefix, &str)> {
        if self == Self::Io {
            return match Self::Any.split(tag) {
                Some((Outside, _)) => Some((Outside, "")),
                Some((_, label)) if tag.len() > 1 => Some((Inside, label)),
                _ => Some((Inside, tag)),
            };
        }
        let letter = tag.as_bytes().first()?.to_ascii_uppercase();
        let prefix = match letter {
            b'O' => return (tag.len() == 1).then_some((Outside, "")),
            _ if self != Self::Any && !self.letters().as_bytes().contains(&letter) => return None,
            b'B' => Begin,
            b'I' | b'M' => Inside,
            b'E' | b'L' => End,
            b'S' | b'U' => Single,
            _ => return None,
        };
        match tag.as_bytes().get(1) {
            None => Some((prefix, "chunk")),
            Some(b'-' | b'_') => Some((prefix, &tag[2..])),
            Some(_) => None,
        }
    }
}

/// What one tag means after another.
struct Transition {
    /// An open chunk takes this token in.
    continues: bool,
    /// If not, the open chunk is well formed.
    closes: bool,
    /// If not, this token opens a chunk.
    opens: bool,
}

/// `strict` is the scheme to insist on. Without one, a tag that cannot continue a chunk opens one.
#[inline]
fn transition(strict: Option<Scheme>, before: Tag, tag: Tag) -> Transition {
    let same = before.family == tag.family;
    let pair = (before.prefix, tag.prefix);
    let continues = same && matches!(pair, (Begin | Inside, Inside | End));
    let (closes, opens) = match strict {
        None | Some(Scheme::Any | Scheme::Io) => (true, tag.prefix != Outside),
        Some(Scheme::Iob2) => (true, tag.prefix == Begin),
        Some(Scheme::Iobes | Scheme::Bilou) => {
            (matches!(before.prefix, End | Single), matches!(tag.prefix, Begin | Single))
        }
        Some(Scheme::Ioe2) => (before.prefix == End, tag.prefix != Outside),
        Some(Scheme::Iob1) => {
            (pair != (Begin, Begin) || same, tag.prefix == Inside || (tag.prefix == Begin && same))
        }
        Some(Scheme::Ioe1) => {
            (before.prefix == Inside || same, tag.prefix == Inside || (tag.prefix == End && same))
        }
    };
    Transition { continues, closes, opens }
}

/// Takes tags one by one, and keeps nothing but the open chunk.
pub(super) struct Chunker {
    strict: Option<Scheme>,
    before: Tag,
    /// With the label of its first tag.
    open: Option<(LabelId, Range<usize>)>,
    /// How often tags were dropped for breaking the strict scheme.
    pub ill_formed: usize,
}

impl Chunker {
    pub fn new(strict: Option<Scheme>) -> Self {
        Self { strict, before: Tag::OUTSIDE, open: None, ill_formed: 0 }
    }

    /// Returns the chunk that this tag ends, if any. End each sentence with [`Tag::OUTSIDE`].
    #[inline(always)]
    pub fn push(&mut self, tag: Tag, token: Range<usize>) -> Option<(LabelId, Range<usize>)> {
        if tag.prefix == Outside && self.before.prefix == Outside {
            return None;
        }
        let before = std::mem::replace(&mut self.before, tag);
        let Transition { continues, closes, opens } = transition(self.strict, before, tag);
        if let Some((_, open)) = self.open.as_mut().filter(|_| continues) {
            open.end = token.end;
            return None;
        }
        let ended = std::mem::replace(&mut self.open, opens.then_some((tag.label, token)));
        self.ill_formed += usize::from((ended.is_some() && !closes) || (tag.prefix != Outside && !opens));
        ended.filter(|_| closes)
    }
}
