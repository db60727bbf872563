//! Words as small numbers.

use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use foldhash::HashMap;
use nltk_porter::{Mode, PorterStemmer};

use crate::matching::sequences::Token;

/// A word that no reference has. It matches nothing, so such words need not be told apart.
const UNKNOWN: Token = 0;

/// A word, with the rest of its text, which lets a short one be read in one load.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub onward: &'a [u8],
    pub length: usize,
}

const PACKED_BYTES: usize = 12;

/// A short word padded with spaces. With its token it fills a quarter of a cache line, and looking it
/// up follows no pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Packed([u8; PACKED_BYTES]);

impl Hash for Packed {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let mut bytes = [0; size_of::<u128>()];
        bytes[..PACKED_BYTES].copy_from_slice(&self.0);
        hasher.write_u128(u128::from_le_bytes(bytes));
    }
}

impl<'a> Word<'a> {
    fn bytes(self) -> &'a [u8] {
        &self.onward[..self.length]
    }

    /// `None` for a long word. The text must go on for 16 bytes from the word's start.
    #[inline(always)]
    fn packed(self) -> Option<Packed> {
        const SPACES: u128 = u128::from_le_bytes([b' '; 16]);
        const MASKS: [u128; PACKED_BYTES + 1] = {
            let (mut masks, mut length) = ([0; PACKED_BYTES + 1], 0);
            while length <= PACKED_BYTES {
                masks[length] = (1 << (8 * length)) - 1;
                length += 1;
            }
            masks
        };
        let mask = MASKS.get(self.length)?;
        let loaded = u128::from_le_bytes(*self.onward.first_chunk().expect("the scanner pads its text"));
        (loaded & mask | SPACES & !mask).to_le_bytes().first_chunk().copied().map(Packed)
    }

    /// As in rouge-score, words of up to three letters stay. Porter's rules are for English, so words
    /// with other letters stay too.
    fn stem(self) -> Vec<u8> {
        static STEMMER: LazyLock<PorterStemmer> = LazyLock::new(|| PorterStemmer::new(Mode::Nltk));
        match str::from_utf8(self.bytes()) {
            Ok(word) if word.len() > 3 && word.is_ascii() => STEMMER.stem(word).into_bytes(),
            _ => self.bytes().to_vec(),
        }
    }
}

#[derive(Default)]
struct WordMap {
    short: HashMap<Packed, Token>,
    long: HashMap<Box<[u8]>, Token>,
}

impl WordMap {
    #[inline(always)]
    fn get(&self, word: Word<'_>) -> Option<Token> {
        match word.packed() {
            Some(packed) => self.short.get(&packed).copied(),
            None => self.long.get(word.bytes()).copied(),
        }
    }

    fn insert(&mut self, word: Word<'_>, token: Token) -> Token {
        match word.packed() {
            Some(packed) => self.short.insert(packed, token),
            None => self.long.insert(word.bytes().into(), token),
        };
        token
    }
}

/// The references' words, numbered as they are first seen. With stemming, words of one stem share a number.
pub struct Vocabulary {
    words: WordMap,
    stems: Option<HashMap<Vec<u8>, Token>>,
    last: Token,
}

impl Vocabulary {
    pub fn new(stem: bool) -> Self {
        Self { words: WordMap::default(), stems: stem.then(HashMap::default), last: UNKNOWN }
    }

    /// A number above every token.
    pub fn size(&self) -> usize {
        self.last as usize + 1
    }

    pub fn lookup(&self) -> Lookup<'_> {
        Lookup { vocabulary: self, stemmed: WordMap::default() }
    }

    #[cold]
    fn add(&mut self, word: Word<'_>) -> Token {
        let next = self.last + 1;
        let token = self.stems.as_mut().map_or(next, |stems| *stems.entry(word.stem()).or_insert(next));
        self.last = self.last.max(token);
        self.words.insert(word, token)
    }
}

/// Numbers a prediction's words without adding to the vocabulary.
pub struct Lookup<'a> {
    vocabulary: &'a Vocabulary,
    /// Words outside the vocabulary, so that each is stemmed once.
    stemmed: WordMap,
}

impl Lookup<'_> {
    fn by_stem(&mut self, word: Word<'_>, stems: &HashMap<Vec<u8>, Token>) -> Token {
        let known = self.stemmed.get(word);
        known
            .unwrap_or_else(|| self.stemmed.insert(word, stems.get(&word.stem()).copied().unwrap_or(UNKNOWN)))
    }
}

pub trait Numbering {
    fn token(&mut self, word: Word<'_>) -> Token;
}

impl Numbering for Vocabulary {
    #[inline(always)]
    fn token(&mut self, word: Word<'_>) -> Token {
        self.words.get(word).unwrap_or_else(|| self.add(word))
    }
}

impl Numbering for Lookup<'_> {
    #[inline(always)]
    fn token(&mut self, word: Word<'_>) -> Token {
        let Vocabulary { words, stems, .. } = self.vocabulary;
        words.get(word).unwrap_or_else(|| stems.as_ref().map_or(UNKNOWN, |stems| self.by_stem(word, stems)))
    }
}
