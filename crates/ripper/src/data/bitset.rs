//! Bit sets of table entries, in 64-bit words.

use std::ops::Range;

/// A set with a bit for every entry of the table.
#[derive(Clone, Debug)]
pub struct DenseBitSet {
    pub words: Vec<u64>,
}

/// A set that lists only its non-zero words, by ascending index. A rare term's set is then as short
/// as a list of its rows, and a frequent term's about as fast as a [`DenseBitSet`] set.
#[derive(Clone, Debug, Default)]
pub struct SparseBitSet {
    pub words: Vec<(usize, u64)>,
}

impl DenseBitSet {
    pub fn empty(n_entries: usize) -> Self {
        Self {
            words: vec![0; n_entries.div_ceil(64)],
        }
    }

    pub fn contains(&self, entry: usize) -> bool {
        self.words[entry / 64] >> (entry % 64) & 1 == 1
    }

    pub fn flip(&mut self, entry: usize) {
        self.words[entry / 64] ^= 1 << (entry % 64);
    }

    pub fn insert_range(&mut self, range: Range<usize>) {
        for (word_idx, mask) in range_words(range) {
            self.words[word_idx] |= mask;
        }
    }

    pub fn remove(&mut self, other: &SparseBitSet) {
        for &(word_idx, bits) in &other.words {
            self.words[word_idx] &= !bits;
        }
    }

    pub fn retain(&mut self, other: &SparseBitSet) {
        let mut retained = vec![0; self.words.len()];
        for &(word_idx, bits) in &other.words {
            retained[word_idx] = self.words[word_idx] & bits;
        }
        self.words = retained;
    }

    /// The words of the members that lie in `range`.
    pub fn within(&self, range: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
        range_words(range).map(|(word_idx, mask)| (word_idx, self.words[word_idx] & mask))
    }
}

impl SparseBitSet {
    /// Adds an entry that is above all members.
    pub fn push(&mut self, entry: usize) {
        let bit = 1 << (entry % 64);
        match self.words.last_mut() {
            Some((word_idx, bits)) if *word_idx == entry / 64 => *bits |= bit,
            _ => self.words.push((entry / 64, bit)),
        }
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let mut words = Vec::with_capacity(self.words.len().min(other.words.len()));
        let mut others = other.words.iter().peekable();
        words.extend(self.words.iter().filter_map(|&(word_idx, bits)| {
            while others.next_if(|other| other.0 < word_idx).is_some() {}
            let both = bits & others.next_if(|other| other.0 == word_idx)?.1;
            (both != 0).then_some((word_idx, both))
        }));
        Self { words }
    }
}

/// The words of the set that holds just `range`.
pub fn range_words(range: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    (range.start / 64..range.end.div_ceil(64)).map(move |word_idx| {
        let low_bits = range.start.saturating_sub(word_idx * 64);
        let high_bits = (word_idx * 64 + 64).saturating_sub(range.end);
        (word_idx, (u64::MAX << low_bits) & (u64::MAX >> high_bits))
    })
}

/// The members of one word, in ascending order.
pub fn iter_set_bits((word_idx, mut bits): (usize, u64)) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (bits != 0).then(|| {
            let entry = word_idx * 64 + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            entry
        })
    })
}
