//! What two token sequences share: n-grams and longest common subsequences.
//!
//! The reference is taken 64 positions at a time. Each predicted token then has one machine word
//! that says where in the block it occurs, and a whole row of comparisons is a few instructions.

use std::ops::Range;

use foldhash::HashMap;

/// A token's number in a vocabulary. Numbers are small, so that they can index a table.
pub type Token = u32;

const BLOCK: usize = u64::BITS as usize;

/// Block by block, n-gram matching is quadratic. Past this reference length, hashing is faster.
const LONGEST_BLOCKWISE_REFERENCE: usize = 12 * BLOCK;

/// A token sequence, and where each of its sentences ends.
#[derive(Clone, Copy, Debug)]
pub struct Passage<'a> {
    pub tokens: &'a [Token],
    pub sentence_ends: &'a [u32],
}

impl Passage<'_> {
    fn sentences(&self) -> impl Iterator<Item = Range<usize>> {
        self.sentence_ends
            .iter()
            .scan(0, |start, &end| Some(std::mem::replace(start, end as usize)..end as usize))
    }
}

/// Compares sequences, and keeps its working memory from one pair to the next.
#[derive(Default)]
pub struct Comparer {
    block: Block,
    words: Vec<u64>,
    matched: Vec<bool>,
    matched_earlier: Vec<bool>,
    carries: Vec<u64>,
    cursors: Vec<usize>,
    united: Vec<Token>,
}

#[derive(Default)]
struct Block {
    /// By token; all zero between calls.
    positions: Vec<u64>,
    /// For each predicted token, the positions of the block that hold it.
    occurrences: Vec<u64>,
}

impl Block {
    fn load(&mut self, block: &[Token], prediction: &[Token]) {
        let positions = self.positions.as_mut_slice();
        for (position, &token) in block.iter().enumerate() {
            positions[token as usize] |= 1 << position;
        }
        self.occurrences.clear();
        self.occurrences.extend(prediction.iter().map(|&token| positions[token as usize]));
        for &token in block {
            positions[token as usize] = 0;
        }
    }
}

/// One step of Hyyrö's recurrence. A zero bit in `column` marks a reference position at which the
/// common subsequence grows. The carry joins a block to the next.
fn next_column(column: u64, occurrences: u64, carry: bool) -> (u64, bool) {
    let (sum, carry) = column.carrying_add(column & occurrences, carry);
    (sum | (column & !occurrences), carry)
}

impl Comparer {
    /// A comparer for tokens numbered below `vocabulary_size`.
    pub fn new(vocabulary_size: usize) -> Self {
        let mut comparer = Self::default();
        comparer.block.positions = vec![0; vocabulary_size];
        comparer
    }

    /// Sets `shared[n - 1]` to the number of predicted n-grams found in the references. An n-gram
    /// counts at most as often as the reference that has it most.
    pub fn shared_ngrams<'a>(
        &mut self,
        references: impl IntoIterator<Item = &'a [Token]>,
        prediction: &[Token],
        shared: &mut [usize],
    ) {
        shared.fill(0);
        if prediction.is_empty() {
            return;
        }
        self.matched.clear();
        self.matched.resize(shared.len() * prediction.len(), false);
        for (index, reference) in references.into_iter().enumerate() {
            if index > 0 {
                self.matched_earlier.clone_from(&self.matched);
                self.matched.fill(false);
            }
            if reference.len() <= LONGEST_BLOCKWISE_REFERENCE {
                self.mark_by_blocks(reference, prediction, shared.len());
            } else {
                self.mark_by_hashing(reference, prediction);
            }
            if index > 0 {
                // Each reference marks the first occurrences of an n-gram, so the union is the maximum.
                self.matched
                    .iter_mut()
                    .zip(&self.matched_earlier)
                    .for_each(|(matched, earlier)| *matched |= earlier);
            }
        }
        for (count, flags) in shared.iter_mut().zip(self.matched.chunks(prediction.len())) {
            *count = flags.iter().map(|&flag| u32::from(flag)).sum::<u32>() as usize;
        }
    }

    fn mark_by_blocks(&mut self, mut reference: &[Token], prediction: &[Token], orders: usize) {
        while !reference.is_empty() {
            // Blocks overlap, so that each n-gram lies whole in the block that owns its start.
            let (block, owned) = match reference.len() {
                length @ ..=BLOCK => (reference, length),
                _ => (&reference[..BLOCK], BLOCK + 1 - orders),
            };
            self.block.load(block, prediction);
            let starts = &mut self.words;
            starts.clear();
            starts.resize(prediction.len(), u64::MAX >> (BLOCK - owned));
            let by_order = self.matched.chunks_mut(prediction.len()).take(prediction.len());
            for (offset, matched) in by_order.enumerate() {
                let mut free = u64::MAX;
                let last_tokens = &self.block.occurrences[offset..];
                for ((starts, last_token), matched) in starts.iter_mut().zip(last_tokens).zip(matched) {
                    *starts &= last_token >> offset;
                    let open = *starts & u64::from(*matched).wrapping_sub(1) & free;
                    free ^= open & open.wrapping_neg();
                    *matched |= open != 0;
                }
            }
            reference = &reference[owned..];
        }
    }

    fn mark_by_hashing(&mut self, reference: &[Token], prediction: &[Token]) {
        let mut unused: HashMap<&[Token], usize> = HashMap::default();
        for (matched, order) in self.matched.chunks_mut(prediction.len()).zip(1..) {
            unused.clear();
            for ngram in reference.windows(order) {
                *unused.entry(ngram).or_default() += 1;
            }
            for (ngram, matched) in prediction.windows(order).zip(matched) {
                if let Some(left @ 1..) = unused.get_mut(ngram) {
                    *left -= 1;
                    *matched = true;
                }
            }
        }
    }

    /// The length of a longest common subsequence.
    pub fn common_subsequence(&mut self, reference: &[Token], prediction: &[Token]) -> usize {
        let carries = &mut self.matched;
        carries.clear();
        carries.resize(prediction.len(), false);
        let mut length = 0;
        for block in reference.chunks(BLOCK) {
            self.block.load(block, prediction);
            let mut column = u64::MAX;
            for (&occurrences, carry) in self.block.occurrences.iter().zip(carries.iter_mut()) {
                (column, *carry) = next_column(column, occurrences, *carry);
            }
            length += column.count_zeros() as usize;
        }
        length
    }

    /// The hits of ROUGE-Lsum: reference tokens that lie on a longest common subsequence of their
    /// sentence and some predicted sentence, each word at most as often as it was predicted.
    pub fn united_subsequences(&mut self, reference: Passage, prediction: Passage) -> usize {
        if reference.sentence_ends.len() <= 1 && prediction.sentence_ends.len() <= 1 {
            return self.common_subsequence(reference.tokens, prediction.tokens);
        }
        let mut united = std::mem::take(&mut self.united);
        united.clear();
        for sentence in reference.sentences() {
            self.unite(&reference.tokens[sentence], prediction, &mut united);
        }
        let mut hits = [0];
        self.shared_ngrams([united.as_slice()], prediction.tokens, &mut hits);
        self.united = united;
        hits[0]
    }

    /// Tracing back needs the whole table. Only the carries between blocks are kept, a 64th of
    /// it, and a block's columns are computed again when the trace reaches it.
    fn unite(&mut self, sentence: &[Token], prediction: Passage, united: &mut Vec<Token>) {
        let blocks = sentence.chunks(BLOCK).enumerate();
        let row_length = prediction.tokens.len().div_ceil(BLOCK);
        self.carries.clear();
        self.carries.resize(blocks.len() * row_length, 0);
        for (index, block) in blocks.clone().take(blocks.len().saturating_sub(1)) {
            self.block.load(block, prediction.tokens);
            let (incoming, outgoing) = self.carries[index * row_length..].split_at_mut(row_length);
            self.block.columns(prediction, incoming, |position, _, carry| {
                outgoing[position / BLOCK] |= u64::from(carry) << (position % BLOCK);
            });
        }

        self.cursors.clear();
        self.cursors.extend(prediction.sentences().map(|range| range.end));
        self.words.resize(prediction.tokens.len(), 0);
        for (index, block) in blocks.rev() {
            self.block.load(block, prediction.tokens);
            let columns = self.words.as_mut_slice();
            let incoming = &self.carries[index * row_length..];
            self.block.columns(prediction, incoming, |position, column, _| {
                columns[position] = column;
            });
            let mut taken = 0;
            for (range, cursor) in prediction.sentences().zip(&mut self.cursors) {
                let left = range.start..*cursor;
                let (path, steps) = trace_back(&self.block.occurrences[left.clone()], &columns[left]);
                taken |= path;
                *cursor -= steps;
            }
            while taken != 0 {
                united.push(block[taken.trailing_zeros() as usize]);
                taken &= taken - 1;
            }
        }
    }
}

impl Block {
    /// Hands over each predicted position's column and carry, starting afresh at each sentence.
    fn columns(&self, prediction: Passage, carries: &[u64], mut visit: impl FnMut(usize, u64, bool)) {
        for sentence in prediction.sentences() {
            let mut column = u64::MAX;
            for (position, &occurrences) in sentence.clone().zip(&self.occurrences[sentence]) {
                let mut carry = carries[position / BLOCK] >> (position % BLOCK) & 1 == 1;
                (column, carry) = next_column(column, occurrences, carry);
                visit(position, column, carry);
            }
        }
    }
}

/// Follows rouge-score's choice among equally long subsequences: take equal tokens, and otherwise
/// step back in the reference unless that shortens the subsequence. Returns the block's positions
/// taken, and how many predicted tokens were passed before the path left the block.
fn trace_back(occurrences: &[u64], columns: &[u64]) -> (u64, usize) {
    let (mut taken, mut ahead, mut steps) = (0, u64::MAX, 0);
    for (&occurrences, &column) in occurrences.iter().zip(columns).rev() {
        let Some(stop) = ((occurrences | !column) & ahead).checked_ilog2() else {
            break;
        };
        let equal = occurrences & (1 << stop);
        taken |= equal;
        ahead = (2u64 << stop).wrapping_sub(1) ^ equal;
        steps += 1;
    }
    (taken, steps)
}
