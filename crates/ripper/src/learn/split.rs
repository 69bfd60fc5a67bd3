//! Stratified random splits into growing and pruning rows.
//!
//! Each class gives a fixed number of rows to the pruning set, and every choice of that many is
//! equally likely, just as if the rows had been shuffled one by one.

use std::ops::Range;

use instances::{SeededRng, create_rng};
use rand::RngExt;

use crate::data::bitset::{DenseBitSet, iter_set_bits, range_words};
use crate::data::fixed_point::Weight;
use crate::data::row_subset::RowSubset;
use crate::data::table::{Class, DuplicateRows, TrainingTable};
use crate::learn::hypergeometric::Hypergeometric;

/// The precision, in bits, of the probability with which single entries are first picked.
const PROBABILITY_BITS: u32 = 6;

pub struct Splitter<'a> {
    table: &'a TrainingTable,
    folds: usize,
    random: SeededRng,
    hypergeometric: Hypergeometric,
}

pub struct Split {
    pub growing: RowSubset,
    pub pruning: RowSubset,
}

impl<'a> Splitter<'a> {
    pub fn new(table: &'a TrainingTable, folds: usize, seed: u64) -> Self {
        let with_counted = (table.classes.iter()).filter(|class| !class.counted.is_empty());
        let largest = with_counted.map(|class| class.n_rows).max();
        Self {
            table,
            folds,
            random: create_rng(seed),
            hypergeometric: Hypergeometric::new(largest.unwrap_or(0)),
        }
    }

    /// `subset` must hold all rows of its counted members.
    pub fn split(&mut self, subset: &RowSubset) -> Split {
        let TrainingTable {
            classes, counted, ..
        } = self.table;
        let counted_in = |class: &Class| {
            subset
                .members
                .within(class.counted.clone())
                .flat_map(iter_set_bits)
        };
        let size = |class: &Class| {
            let singles = subset.members.within(class.single.clone());
            counted_in(class)
                .map(|entry| counted[entry].count)
                .sum::<usize>()
                + singles
                    .map(|word| word.1.count_ones() as usize)
                    .sum::<usize>()
        };
        let sizes: Vec<usize> = classes.iter().map(size).collect();
        let mut growing = subset.clone();
        let mut pruning = RowSubset {
            members: DenseBitSet::empty(self.table.n_entries()),
            weights: vec![0; counted.len()],
        };
        for ((class, &size), mut quota) in classes
            .iter()
            .zip(&sizes)
            .zip(compute_quotas(&sizes, self.folds))
        {
            let mut n_remaining = size;
            for entry in counted_in(class) {
                let DuplicateRows { count, row_weight } = counted[entry];
                let picked =
                    (self.hypergeometric).draw(n_remaining, count, quota, &mut self.random);
                if picked > 0 {
                    pruning.members.flip(entry);
                }
                if picked == count {
                    growing.members.flip(entry);
                }
                pruning.weights[entry] = picked as Weight * row_weight;
                growing.weights[entry] -= pruning.weights[entry];
                n_remaining -= count;
                quota -= picked;
            }
            if quota > 0 {
                let (from, to) = (&mut growing.members, &mut pruning.members);
                self.move_singles(class.single.clone(), n_remaining, quota, from, to);
            }
        }
        Split { growing, pruning }
    }

    /// Moves a random `quota` of the `size` members that `from` has in `range`.
    ///
    /// Members are first moved independently, 64 at a time, and then random ones are moved in
    /// either direction until exactly `quota` have moved. Neither step favours any member, so all
    /// outcomes are equally likely.
    fn move_singles(
        &mut self,
        range: Range<usize>,
        size: usize,
        quota: usize,
        from: &mut DenseBitSet,
        to: &mut DenseBitSet,
    ) {
        let probability = ((quota as u64) << PROBABILITY_BITS) / (size as u64 + 1);
        let mut moved = 0;
        for (word_idx, mask) in range_words(range.clone()) {
            let members = from.words[word_idx] & mask;
            if members != 0 {
                let picked = members & self.random_bits(probability);
                from.words[word_idx] ^= picked;
                to.words[word_idx] ^= picked;
                moved += picked.count_ones() as usize;
            }
        }
        let (source, sink) = if moved < quota {
            (from, to)
        } else {
            (to, from)
        };
        for _ in 0..moved.abs_diff(quota) {
            let entry = loop {
                let entry = self.random.random_range(range.clone());
                if source.contains(entry) {
                    break entry;
                }
            };
            source.flip(entry);
            sink.flip(entry);
        }
    }

    /// A word whose bits are each set with probability `probability` / 2^[`PROBABILITY_BITS`].
    fn random_bits(&mut self, probability: u64) -> u64 {
        (0..PROBABILITY_BITS).fold(0, |bits, digit| {
            let uniform: u64 = self.random.random();
            if probability >> digit & 1 == 1 {
                bits | uniform
            } else {
                bits & uniform
            }
        })
    }
}

/// How many rows each class gives to the pruning set.
///
/// As in JRip, the rows are assigned to folds round-robin, in class order. The pruning set is the
/// last fold, plus the last row of the fold before if the rows do not divide evenly.
fn compute_quotas(sizes: &[usize], folds: usize) -> impl Iterator<Item = usize> {
    let total: usize = sizes.iter().sum();
    let extra = (!total.is_multiple_of(folds)).then(|| match total.checked_sub(folds - 1) {
        Some(beyond) => beyond / folds * folds + folds - 2,
        None => total - 1,
    });
    sizes.iter().scan(0, move |end, size| {
        let rows = *end..*end + size;
        *end = rows.end;
        let has_extra = extra.is_some_and(|row| rows.contains(&row));
        Some(rows.end / folds - rows.start / folds + usize::from(has_extra))
    })
}
