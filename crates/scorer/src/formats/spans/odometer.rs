//! Byte positions to character offsets.

/// Turns byte positions in a text into character offsets, for positions that never go back.
pub(super) struct Odometer {
    is_ascii: bool,
    position: usize,
    offset: u32,
}

impl Odometer {
    pub fn new(is_ascii: bool) -> Self {
        Self { is_ascii, position: 0, offset: 0 }
    }

    /// Starts again, on a text of the same kind.
    pub fn reset(&mut self) {
        *self = Self::new(self.is_ascii);
    }

    #[inline]
    pub fn offset(&mut self, text: &[u8], position: usize) -> u32 {
        if self.is_ascii {
            return position as u32;
        }
        let passed = &text[std::mem::replace(&mut self.position, position)..position];
        let characters = || passed.iter().filter(|&&byte| !matches!(byte, 0x80..0xc0)).count();
        self.offset += if passed.is_ascii() { passed.len() } else { characters() } as u32;
        self.offset
    }
}
