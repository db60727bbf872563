//! A file's words with their senses, end to end in one text, so that a word costs no allocation.

/// Follows each sense. No format can have it within one.
const END: char = '\0';

/// One word of a text.
#[derive(Clone, Copy, Default)]
pub(crate) struct Occurrence<'a> {
    pub line: usize,
    /// Absent where only its position identifies it.
    pub id: Option<&'a str>,
    /// Empty where the format does not give it.
    pub word: &'a str,
    senses: &'a str,
}

impl<'a> Occurrence<'a> {
    pub fn senses(self) -> impl Iterator<Item = &'a str> {
        self.senses.split_terminator(END)
    }

    /// False if it is unannotated or unanswered.
    pub fn has_senses(self) -> bool {
        !self.senses.is_empty()
    }
}

#[derive(Default)]
pub(crate) struct Occurrences {
    text: String,
    entries: Vec<Entry>,
}

/// An entry's id starts where the entry before it ends.
struct Entry {
    line: usize,
    has_id: bool,
    word_start: usize,
    senses_start: usize,
    end: usize,
}

impl Occurrences {
    /// The items with other senses, sorted and each once. `senses` names an item by its position.
    pub fn with_senses<'a>(
        items: impl Iterator<Item = Occurrence<'a>>,
        mut senses: Vec<(usize, &str)>,
    ) -> Self {
        senses.sort_unstable();
        senses.dedup();
        let (mut joined, mut rest) = (Self::default(), &senses[..]);
        for (position, item) in items.enumerate() {
            let (own, after) = rest.split_at(rest.iter().take_while(|(at, _)| *at == position).count());
            joined.push(item.line, item.id, item.word, own.iter().map(|&(_, sense)| sense));
            rest = after;
        }
        joined
    }

    pub fn push<'a>(
        &mut self,
        line: usize,
        id: Option<&str>,
        word: &str,
        senses: impl Iterator<Item = &'a str>,
    ) {
        self.text.push_str(id.unwrap_or_default());
        let word_start = self.text.len();
        self.text.push_str(word);
        let senses_start = self.text.len();
        for sense in senses {
            self.text.push_str(sense);
            self.text.push(END);
        }
        self.entries.push(Entry {
            line,
            has_id: id.is_some(),
            word_start,
            senses_start,
            end: self.text.len(),
        });
    }

    pub fn at(&self, position: usize) -> Occurrence<'_> {
        let entry = &self.entries[position];
        let start = position.checked_sub(1).map_or(0, |before| self.entries[before].end);
        Occurrence {
            line: entry.line,
            id: entry.has_id.then(|| &self.text[start..entry.word_start]),
            word: &self.text[entry.word_start..entry.senses_start],
            senses: &self.text[entry.senses_start..entry.end],
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Occurrence<'_>> {
        (0..self.len()).map(|position| self.at(position))
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}
