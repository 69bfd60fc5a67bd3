//! One-to-one matching of gold and predicted spans.

use std::collections::BTreeSet;

use iob_io::Span;
use serde::{Deserialize, Serialize};

use crate::scores::Counts;

/// When a predicted span is correct.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Criterion {
    /// A gold span has its type and its boundaries.
    #[default]
    Exact,
    /// It overlaps a gold span of its type. Each span counts in one pair, and as many pairs as possible are formed.
    Overlap,
}

/// A span that can be scored. Its order must start with that of its extent.
pub(crate) trait Item: Ord {
    /// Its type, its first start and its last end.
    fn extent(&self) -> Span<'_>;
}

impl Item for Span<'_> {
    fn extent(&self) -> Span<'_> {
        *self
    }
}

const CORRECT: Counts = Counts {
    gold: 1,
    predicted: 1,
    correct: 1,
};
const MISSED: Counts = Counts {
    gold: 1,
    predicted: 0,
    correct: 0,
};
const SPURIOUS: Counts = Counts {
    gold: 0,
    predicted: 1,
    correct: 0,
};

impl Criterion {
    /// Calls `visit` with each span and its counts, except for the predicted span of a pair. Both lists are sorted.
    #[inline]
    pub(crate) fn match_items<'a, T: Item>(
        self,
        gold: &'a [T],
        predicted: &'a [T],
        mut visit: impl FnMut(&'a T, Counts),
    ) {
        if self == Self::Overlap {
            return match_overlapping([gold, predicted], visit);
        }
        let mut predicted = predicted.iter().peekable();
        for item in gold {
            while let Some(passed) = predicted.next_if(|&other| other < item) {
                visit(passed, SPURIOUS);
            }
            let is_found = predicted.next_if_eq(&item).is_some();
            visit(item, if is_found { CORRECT } else { MISSED });
        }
        predicted.for_each(|item| visit(item, SPURIOUS));
    }
}

/// Within a type, the unmatched span that ends first takes the overlapping span of the other side that ends first.
/// For intervals, this greedy rule gives a maximum matching.
fn match_overlapping<'a, T: Item>(sides: [&'a [T]; 2], mut visit: impl FnMut(&'a T, Counts)) {
    let list_side = |side: usize| sides[side].iter().map(move |item| (side, item));
    let mut items = Vec::from_iter(list_side(0).chain(list_side(1)));
    items.sort_by_key(|&(_, item)| (item.extent().kind, item.extent().start));
    for items in items.chunk_by(|a, b| a.1.extent().kind == b.1.extent().kind) {
        let keys = (items.iter().enumerate()).map(|(index, (_, item))| (item.extent().end, index));
        let mut by_start = keys.clone().peekable();
        let mut by_end = Vec::from_iter(keys);
        by_end.sort_unstable();
        // For each side, the unmatched spans that have started.
        let mut open = [BTreeSet::new(), BTreeSet::new()];
        for (end, index) in by_end {
            while let Some(key) = by_start.next_if(|key| items[key.1].1.extent().start < end) {
                open[items[key.1].0].insert(key);
            }
            let (side, item) = items[index];
            if !open[side].remove(&(end, index)) {
                continue;
            }
            match (side, open[1 - side].pop_first()) {
                (0, Some(_)) => visit(item, CORRECT),
                (_, Some((_, gold_index))) => visit(items[gold_index].1, CORRECT),
                (0, None) => visit(item, MISSED),
                (_, None) => visit(item, SPURIOUS),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The size of a maximum matching, by trying every assignment.
    fn count_pairs(gold: &[Span<'_>], predicted: &[Span<'_>], criterion: Criterion) -> u64 {
        let Some((first, rest)) = gold.split_first() else {
            return 0;
        };
        let is_match = |other: &Span<'_>| match criterion {
            Criterion::Exact => other == first,
            Criterion::Overlap => {
                other.kind == first.kind && other.start < first.end && first.start < other.end
            }
        };
        let matches = (0..predicted.len()).filter(|&index| is_match(&predicted[index]));
        let counts = matches.map(|index| {
            let others = [&predicted[..index], &predicted[index + 1..]].concat();
            1 + count_pairs(rest, &others, criterion)
        });
        counts.fold(count_pairs(rest, predicted, criterion), u64::max)
    }

    fn generate_spans() -> impl Strategy<Value = Vec<Span<'static>>> {
        let kinds = prop::sample::select(vec!["A", "A", "B"]);
        let span = (0..8_usize, 1..5_usize, kinds).prop_map(|(start, length, kind)| Span {
            start,
            end: start + length,
            kind,
        });
        prop::collection::btree_set(span, 0..6).prop_map(Vec::from_iter)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..ProptestConfig::default() })]

        #[test]
        fn matching_is_maximal(gold in generate_spans(), predicted in generate_spans()) {
            for criterion in [Criterion::Exact, Criterion::Overlap] {
                let mut sum = Counts::default();
                criterion.match_items(&gold, &predicted, |_, counts| sum = sum.plus(counts));
                let correct = count_pairs(&gold, &predicted, criterion);
                let expected = [gold.len() as u64, predicted.len() as u64, correct];
                prop_assert_eq!([sum.gold, sum.predicted, sum.correct], expected);
            }
        }
    }
}
