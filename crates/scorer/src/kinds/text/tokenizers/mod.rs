//! From text to tokens. A tokenizer rewrites its text with a space between words and a line feed
//! between sentences; one scanner then finds the words and numbers them.

mod summary;
mod translation;

use std::borrow::Cow;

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

/// Tokenizes texts, and keeps its buffers from one to the next.
pub struct TextReader {
    folding: Folding,
    spaced: Vec<u8>,
    edges: Vec<u32>,
}

impl TextReader {
    pub fn new(folding: Folding) -> Self {
        Self { folding, spaced: Vec::new(), edges: Vec::new() }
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
        let mut words = find_words(&spaced[..scanned], &mut self.edges);
        for line_end in memchr::memchr_iter(b'\n', spaced).chain([scanned]) {
            let sentence;
            (sentence, words) =
                words.split_at(words.partition_point(|&[start, _]| (start as usize) < line_end));
            corpus.extend(sentence.iter().map(|&[start, end]| {
                numbering.token(Word { onward: &spaced[start as usize..], length: (end - start) as usize })
            }));
            corpus.end_sentence();
        }
        corpus.end_text()
    }
}

const CHUNK: usize = u64::BITS as usize;

/// The start and end of each word, in a text that fills whole chunks and ends in a space. They come from
/// bit masks, because a branch on each byte is mispredicted at every edge.
fn find_words<'a>(spaced: &[u8], edges: &'a mut Vec<u32>) -> &'a [[u32; 2]] {
    edges.clear();
    let mut open_word = 0;
    for (chunk, offset) in spaced.as_chunks::<CHUNK>().0.iter().zip((0..).step_by(CHUNK)) {
        let inside = word_bytes(chunk);
        let mut changes = inside ^ (inside << 1 | open_word);
        open_word = inside >> (CHUNK - 1);
        edges.extend((0..changes.count_ones()).map(|_| {
            let edge = offset + changes.trailing_zeros();
            changes &= changes - 1;
            edge
        }));
    }
    edges.as_chunks().0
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
