//! Subsets of the training rows, and counts over them.

use crate::data::bitset::{DenseBitSet, SparseBitSet, iter_set_bits};
use crate::data::fixed_point::{Counts, ONE, Weight};
use crate::data::table::{Class, TrainingTable};

/// A subset of a table's rows. It may hold only some of the duplicates in a counted entry.
#[derive(Clone, Debug)]
pub struct RowSubset {
    pub members: DenseBitSet,
    /// The weight that each counted entry has here, if it is a member. That is never 0.
    pub weights: Vec<Weight>,
}

impl RowSubset {
    pub fn all(table: &TrainingTable) -> Self {
        let mut members = DenseBitSet::empty(table.n_entries());
        members.insert_range(0..table.n_entries());
        Self {
            members,
            weights: table
                .counted
                .iter()
                .map(|duplicates| duplicates.weight())
                .collect(),
        }
    }

    /// The weight of a member.
    pub fn weight_of(&self, entry: usize) -> Weight {
        self.weights.get(entry).copied().unwrap_or(ONE)
    }

    /// The weight of the members among the entries of `words`.
    pub fn sum_weights(&self, words: impl IntoIterator<Item = (usize, u64)>) -> Weight {
        let counted_words = self.weights.len().div_ceil(64);
        let weight = |(word_idx, bits): (usize, u64)| {
            let bits = bits & self.members.words[word_idx];
            if word_idx < counted_words {
                (iter_set_bits((word_idx, bits)).map(|entry| self.weight_of(entry))).sum()
            } else {
                Weight::from(bits.count_ones()) * ONE
            }
        };
        words.into_iter().map(weight).sum()
    }

    /// The words of the members that have `class`.
    pub fn class_words(&self, class: &Class) -> impl Iterator<Item = (usize, u64)> {
        let counted = self.members.within(class.counted.clone());
        counted.chain(self.members.within(class.single.clone()))
    }

    pub fn words(&self) -> impl Iterator<Item = (usize, u64)> {
        self.members.words.iter().copied().enumerate()
    }
}

/// The class that is being learned, against all others.
pub struct TargetClass<'a> {
    pub table: &'a TrainingTable,
    pub class: &'a Class,
    pub positives: DenseBitSet,
}

impl<'a> TargetClass<'a> {
    pub fn new(table: &'a TrainingTable, class: &'a Class) -> Self {
        let mut positives = DenseBitSet::empty(table.n_entries());
        positives.insert_range(class.counted.clone());
        positives.insert_range(class.single.clone());
        Self {
            table,
            class,
            positives,
        }
    }

    /// The positive and negative weight of `subset`.
    pub fn count_all(&self, subset: &RowSubset) -> Counts {
        let positive = subset.sum_weights(subset.class_words(self.class));
        Counts {
            positive,
            negative: subset.sum_weights(subset.words()) - positive,
        }
    }

    /// The positive and negative weight of the rows of `subset` that are in `cover`.
    pub fn count_covered(&self, subset: &RowSubset, cover: &SparseBitSet) -> Counts {
        let words = cover.words.iter().copied();
        let positives = (words.clone())
            .map(|(word_idx, bits)| (word_idx, bits & self.positives.words[word_idx]))
            .filter(|word| word.1 != 0);
        let positive = subset.sum_weights(positives);
        Counts {
            positive,
            negative: subset.sum_weights(words) - positive,
        }
    }
}
