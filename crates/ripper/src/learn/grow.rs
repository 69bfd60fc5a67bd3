//! Growing a rule, one condition at a time.

use std::collections::BinaryHeap;
use std::f64::consts::LOG2_E;

use crate::Settings;
use crate::data::bitset::iter_set_bits;
use crate::data::fixed_point::{Counts, ONE, Weight, to_f64, to_fixed_point};
use crate::data::numeric_column::{Bound, RankedEntry};
use crate::data::row_subset::{RowSubset, TargetClass};
use crate::data::table::{IndexedCondition, Term, TrainingTable};

/// One scan of the covered rows counts the negatives of all terms. It beats looking terms up in
/// their bit sets once the rows hold fewer cells than this many times the words of a bit set.
const SCAN_THRESHOLD: usize = 8;

/// A sweep over a numeric column skips blocks of this many entries in which no bound can beat the
/// best gain.
const SWEEP_BLOCK_LEN: usize = 32;

pub struct Grower {
    min_positives: Weight,
    max_conditions: usize,
    positives: TermCounter,
    rows: TermCounter,
    /// For each numeric column, the entries that the rule covers so far, by rank.
    ranked: Vec<Vec<RankedEntry>>,
}

/// The search for the test with the largest gain above zero. Ties go to the first feature, then to
/// the lowest symbol or threshold, and then to `>=`.
struct ConditionSearch<'a> {
    table: &'a TrainingTable,
    /// The smoothed precision of the rule so far, and its logarithm.
    precision: f64,
    baseline: f64,
    gain: f64,
    /// The best test, with the rows that the rule would then cover.
    best: Option<(IndexedCondition, Counts)>,
}

impl Grower {
    pub fn new(table: &TrainingTable, settings: &Settings) -> Self {
        Self {
            min_positives: to_fixed_point(settings.min_positives),
            max_conditions: settings.max_conditions.unwrap_or(usize::MAX),
            positives: TermCounter::new(table),
            rows: TermCounter::new(table),
            ranked: vec![Vec::new(); table.numeric_columns.len()],
        }
    }

    /// Adds to `tests` until no negative row of `growing` is covered, or no test has a positive
    /// gain.
    pub fn grow(
        &mut self,
        target: &TargetClass,
        growing: &RowSubset,
        mut tests: Vec<IndexedCondition>,
    ) -> Vec<IndexedCondition> {
        let table = target.table;
        let mut covered = growing.clone();
        for &test in &tests {
            table.retain(&mut covered.members, test);
        }
        for (ranked, column) in self.ranked.iter_mut().zip(&table.numeric_columns) {
            ranked.clone_from(&column.ranked);
        }
        let mut counts = target.count_all(&covered);
        while counts.negative > 0 && tests.len() < self.max_conditions {
            let mut search = ConditionSearch::new(table, counts);
            self.try_terms(target, &covered, counts, &mut search);
            for (column_idx, ranked) in self.ranked.iter_mut().enumerate() {
                retain_covered(ranked, &covered);
                try_bounds(column_idx, ranked, target, (&covered, counts), &mut search);
            }
            let Some(best) = search
                .best
                .filter(|best| best.1.positive >= self.min_positives)
            else {
                break;
            };
            tests.push(best.0);
            table.retain(&mut covered.members, best.0);
            counts = best.1;
        }
        tests
    }

    /// Tries the terms in order of the positives that they keep, until none can beat the best gain.
    fn try_terms(
        &mut self,
        target: &TargetClass,
        covered: &RowSubset,
        before: Counts,
        search: &mut ConditionSearch,
    ) {
        let table = target.table;
        if table.term_values.is_empty() {
            return;
        }
        (self.positives).count(table, covered, covered.class_words(target.class));
        let cells = (before.total() / ONE) as usize * table.mean_term_count();
        let scanned = cells < SCAN_THRESHOLD * covered.members.words.len();
        if scanned {
            self.rows.count(table, covered, covered.words());
        }
        let try_candidate = |(positive, term): (Weight, Term), search: &mut ConditionSearch| {
            let total = if scanned {
                self.rows.by_term[term as usize]
            } else {
                covered.sum_weights(table.covers[term as usize].words.iter().copied())
            };
            let negative = total - positive;
            search.try_candidate(IndexedCondition::Has(term), Counts { positive, negative });
        };
        let terms = self.positives.seen();
        let Some(first) = terms.clone().max() else {
            return;
        };
        // Its gain keeps most of the rare terms out of the heap.
        try_candidate(first, search);
        let mut others: BinaryHeap<_> = terms
            .filter(|&term| term != first && search.can_beat_best(term.0))
            .collect();
        while let Some(term) = others.pop().filter(|term| search.can_beat_best(term.0)) {
            try_candidate(term, search);
        }
    }
}

/// Like `retain`, but without a branch: which entries are covered is unpredictable.
fn retain_covered(ranked: &mut Vec<RankedEntry>, covered: &RowSubset) {
    let mut n_retained = 0;
    for ranked_idx in 0..ranked.len() {
        let ranked_entry = ranked[ranked_idx];
        ranked[n_retained] = ranked_entry;
        n_retained += usize::from(covered.members.contains(ranked_entry.entry as usize));
    }
    ranked.truncate(n_retained);
}

/// Tries both bounds at each value of a numeric column, in one sweep over its covered entries,
/// `ranked`.
fn try_bounds(
    column_idx: usize,
    ranked: &[RankedEntry],
    target: &TargetClass,
    (covered, total): (&RowSubset, Counts),
    search: &mut ConditionSearch,
) {
    let add = |sum: Counts, ranked_entry: &RankedEntry| {
        let weight = covered.weight_of(ranked_entry.entry as usize);
        let positive =
            weight * Weight::from(target.positives.contains(ranked_entry.entry as usize));
        let negative = weight - positive;
        sum + Counts { positive, negative }
    };
    let has_missing =
        target.table.numeric_columns[column_idx].ranked.len() < target.table.n_entries();
    let known = if has_missing {
        ranked.iter().fold(Counts::default(), add)
    } else {
        total
    };
    let (mut rest, mut start) = (ranked, Counts::default());
    while let Some(last) = rest.get(SWEEP_BLOCK_LEN - 1).or(rest.last()) {
        let ties = rest
            .iter()
            .skip(SWEEP_BLOCK_LEN)
            .take_while(|ranked_entry| ranked_entry.rank == last.rank);
        let (block, later) = rest.split_at(SWEEP_BLOCK_LEN.min(rest.len()) + ties.count());
        let end = block.iter().fold(start, add);
        // No bound in the block does better than to keep all its positives and none of its
        // negatives.
        let upper_bounds =
            [(end, start), (known - start, known - end)].map(|(wide, narrow)| Counts {
                positive: wide.positive,
                negative: narrow.negative,
            });
        if upper_bounds
            .iter()
            .any(|&upper_bound| search.compute_gain(upper_bound) >= search.gain)
        {
            let mut below = start;
            for equal in block.chunk_by(|left, right| left.rank == right.rank) {
                let (rank, up_to) = (equal[0].rank, equal.iter().fold(below, add));
                // A bound at a value without positives is worse than the next tighter one.
                if up_to.positive > below.positive {
                    search.try_candidate(
                        IndexedCondition::Within(column_idx, Bound::AtLeast(rank)),
                        known - below,
                    );
                    search.try_candidate(
                        IndexedCondition::Within(column_idx, Bound::AtMost(rank)),
                        up_to,
                    );
                }
                below = up_to;
            }
        }
        (rest, start) = (later, end);
    }
}

impl<'a> ConditionSearch<'a> {
    fn new(table: &'a TrainingTable, before: Counts) -> Self {
        let precision = to_f64(before.positive + ONE) / to_f64(before.total() + ONE);
        Self {
            table,
            precision,
            baseline: precision.log2(),
            gain: 0.0,
            best: None,
        }
    }

    /// Whether a test that keeps these positives and no negatives would gain enough.
    fn can_beat_best(&self, positive: Weight) -> bool {
        to_f64(positive) * -self.baseline >= self.gain
    }

    /// The gain of covering these rows, or -∞ if that is clearly below the best so far.
    #[inline]
    fn compute_gain(&self, counts: Counts) -> f64 {
        let (positive, total) = (to_f64(counts.positive), to_f64(counts.total() + ONE));
        // As ln x ≤ x - 1, most tests lose without a logarithm or a division.
        let expected = total * self.precision;
        if positive * (positive + 1.0 - expected) * LOG2_E < 0.99 * self.gain * expected {
            return f64::NEG_INFINITY;
        }
        positive * (((positive + 1.0) / total).log2() - self.baseline)
    }

    #[inline]
    fn try_candidate(&mut self, test: IndexedCondition, counts: Counts) {
        let gain = self.compute_gain(counts);
        let comes_first = |(best, _)| self.tie_break_key(test) < self.tie_break_key(best);
        if gain > self.gain || (gain == self.gain && self.best.is_some_and(comes_first)) {
            (self.gain, self.best) = (gain, Some((test, counts)));
        }
    }

    /// The bounds of one column are tried in ascending order, so they can share a key.
    fn tie_break_key(&self, test: IndexedCondition) -> (usize, u32) {
        match test {
            IndexedCondition::Has(term) => self.table.term_values[term as usize],
            IndexedCondition::Within(column_idx, _) => {
                (self.table.numeric_columns[column_idx].feature, 0)
            }
        }
    }
}

/// A weight for each term, reset in time proportional to the terms seen.
struct TermCounter {
    by_term: Vec<Weight>,
    /// Only the first `n_seen` are valid. One extra element lets a term be written without a
    /// branch.
    seen: Vec<Term>,
    n_seen: usize,
}

impl TermCounter {
    fn new(table: &TrainingTable) -> Self {
        Self {
            by_term: vec![0; table.term_values.len()],
            seen: vec![0; table.term_values.len() + 1],
            n_seen: 0,
        }
    }

    fn seen(&self) -> impl Iterator<Item = (Weight, Term)> + Clone {
        (self.seen[..self.n_seen].iter()).map(|&term| (self.by_term[term as usize], term))
    }

    /// Resets the counter, and counts the members of `subset` in `words`.
    fn count(
        &mut self,
        table: &TrainingTable,
        subset: &RowSubset,
        words: impl Iterator<Item = (usize, u64)>,
    ) {
        let (by_term, seen) = (&mut self.by_term[..], &mut self.seen[..]);
        for &term in &seen[..self.n_seen] {
            by_term[term as usize] = 0;
        }
        self.n_seen = words.flat_map(iter_set_bits).fold(0, |mut n_seen, entry| {
            let weight = subset.weight_of(entry);
            for &term in table.terms(entry) {
                let sum = &mut by_term[term as usize];
                seen[n_seen] = term;
                n_seen += usize::from(*sum == 0);
                *sum += weight;
            }
            n_seen
        });
    }
}
