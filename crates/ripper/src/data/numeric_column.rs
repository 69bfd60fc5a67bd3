//! A numeric feature, as the rank of each entry's value.

use crate::Condition;

const MISSING: u32 = u32::MAX;

pub struct NumericColumn {
    pub feature: usize,
    /// The distinct values, ascending.
    pub values: Vec<f64>,
    /// The entries that have a value, by rank.
    pub ranked: Vec<RankedEntry>,
    /// Each entry's rank, padded to whole words.
    ranks: Vec<[u32; 64]>,
}

#[derive(Clone, Copy, Default)]
pub struct RankedEntry {
    pub rank: u32,
    pub entry: u32,
}

/// A bound on a numeric column, by rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    AtLeast(u32),
    AtMost(u32),
}

impl NumericColumn {
    pub fn new(feature: usize, numbers: impl ExactSizeIterator<Item = Option<f64>>) -> Self {
        let mut ranks = vec![[MISSING; 64]; numbers.len().div_ceil(64)];
        let known = numbers
            .zip(0..)
            .filter_map(|(number, entry)| Some((number?, entry)));
        let mut sorted: Vec<(f64, u32)> = known.collect();
        sorted.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
        let mut values = Vec::new();
        let ranked_entry = |(number, entry): (f64, u32)| {
            if values.last() != Some(&number) {
                values.push(number);
            }
            let rank = values.len() as u32 - 1;
            ranks.as_flattened_mut()[entry as usize] = rank;
            RankedEntry { rank, entry }
        };
        let ranked = sorted.into_iter().map(ranked_entry).collect();
        Self {
            feature,
            values,
            ranked,
            ranks,
        }
    }

    /// Those of a word's entries that lie within `bound`.
    pub fn within(&self, bound: Bound, (word_idx, bits): (usize, u64)) -> u64 {
        if bits == 0 {
            return 0;
        }
        let (low, high) = match bound {
            Bound::AtLeast(rank) => (rank, MISSING - 1),
            Bound::AtMost(rank) => (0, rank),
        };
        let flags = self.ranks[word_idx].map(|rank| u8::from(rank.wrapping_sub(low) <= high - low));
        // The comparisons vectorise, and the product gathers eight of their results in its top
        // byte.
        let gather =
            |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        bits & (flags.as_chunks().0.iter().rev()).fold(0, |word, flags| word << 8 | gather(flags))
    }

    pub fn condition(&self, bound: Bound) -> Condition {
        let feature = self.feature;
        match bound {
            Bound::AtLeast(rank) => Condition::AtLeast {
                feature,
                threshold: self.values[rank as usize],
            },
            Bound::AtMost(rank) => Condition::AtMost {
                feature,
                threshold: self.values[rank as usize],
            },
        }
    }
}
