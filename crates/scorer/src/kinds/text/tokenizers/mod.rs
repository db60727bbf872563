//! From text to tokens. A tokenizer rewrites its text with a space between words and a line feed
//! between sentences; one scanner then finds the words and numbers them.

mod summary;
mod translation;

use std::borrow::Cow;
use std::ops::Range;

use super::corpus::Corpus;
use super::vocabulary::{Numbering, Vocabulary, Word};

pub use summary::{RougeTokenizer, is_written_without_spaces};
pub use translation::BleuTokenizer;

#[derive(Clone, Copy, Debug)]
pub enum Tokenizer {
    Rouge(RougeTokenizer),
    Bleu(BleuTokenizer),
    /// The words of chrF++, which split off one punctuation mark.
    ChrfWords,
}

/// What is done to a text besides splitting it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folding {
    None,
    Lowercase,
    Stem,
}

impl Folding {
    pub fn lowercase_if(lowercase: bool) -> Self {
        if lowercase { Self::Lowercase } else { Self::None }
    }

    pub fn vocabulary(self) -> Vocabulary {
        Vocabulary::new(self == Self::Stem)
    }

    pub fn describe_case(self) -> &'static str {
        if self == Self::Lowercase { "Letter case is ignored." } else { "Letter case matters." }
    }
}

/// Tokenizes texts, and keeps its buffer from one to the next.
pub struct TextReader {
    folding: Folding,
    spaced: Vec<u8>,
}

impl TextReader {
    pub fn new(folding: Folding) -> Self {
        Self { folding, spaced: Vec::new() }
    }

    /// Adds `text` to `corpus`, and returns its index there.
    pub fn read(
        &mut self,
        tokenizer: Tokenizer,
        text: &str,
        numbering: &mut impl Numbering,
        corpus: &mut Corpus,
    ) -> usize {
        let text = match self.folding {
            Folding::Lowercase => Cow::Owned(text.to_lowercase()),
            Folding::None | Folding::Stem => Cow::Borrowed(text),
        };
        let spaced = &mut self.spaced;
        spaced.clear();
        match tokenizer {
            Tokenizer::Rouge(tokenizer) => tokenizer.space(&text, spaced),
            Tokenizer::Bleu(tokenizer) => tokenizer.space(&text, spaced),
            Tokenizer::ChrfWords => translation::space_chrf_words(&text, spaced),
        }
        let scanned = (spaced.len() + 1).next_multiple_of(CHUNK);
        spaced.resize(scanned + size_of::<u128>(), b' ');

        let spaced = spaced.as_slice();
        let mut line_ends = memchr::memchr_iter(b'\n', spaced);
        let mut line_end = line_ends.next().unwrap_or(usize::MAX);
        for_each_word(&spaced[..scanned], |word| {
            while word.start > line_end {
                corpus.end_sentence();
                line_end = line_ends.next().unwrap_or(usize::MAX);
            }
            corpus.push(numbering.token(Word { onward: &spaced[word.start..], length: word.len() }));
        });
        corpus.end_text()
    }
}

const CHUNK: usize = u64::BITS as usize;

/// Visits the words of a text that fills whole chunks and ends in a space. Word edges come from
/// bit masks, because a branch on each byte is mispredicted at every edge.
#[inline]
fn for_each_word(spaced: &[u8], mut visit: impl FnMut(Range<usize>)) {
    let mut open_word = None;
    for (index, chunk) in spaced.as_chunks::<CHUNK>().0.iter().enumerate() {
        let position = |bits: u64| index * CHUNK + bits.trailing_zeros() as usize;
        let inside = word_bytes(chunk);
        let after_inside = inside << 1 | u64::from(open_word.is_some());
        let (mut starts, mut ends) = (inside & !after_inside, after_inside & !inside);
        while ends != 0 {
            let start = open_word.take().unwrap_or_else(|| {
                let start = position(starts);
                starts &= starts - 1;
                start
            });
            visit(start..position(ends));
            ends &= ends - 1;
        }
        if starts != 0 {
            open_word = Some(position(starts));
        }
    }
}

/// One bit for each byte, set unless it is a space or a line feed.
#[inline]
fn word_bytes(chunk: &[u8; CHUNK]) -> u64 {
    /// Multiplying by this gathers the lowest bits of eight bytes in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; CHUNK];
    for (flag, &byte) in flags.iter_mut().zip(chunk) {
        *flag = u8::from((byte != b' ') & (byte != b'\n'));
    }
    let eights = flags.as_chunks::<8>().0.iter().enumerate();
    eights.fold(0, |bits, (index, &eight)| {
        bits | (u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56) << (8 * index)
    })
}

#[inline(always)]
fn push_character(spaced: &mut Vec<u8>, character: char) {
    if character.is_ascii() {
        spaced.push(character as u8);
    } else {
        spaced.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    }
}
