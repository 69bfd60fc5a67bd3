//! Counts of (actual, predicted) class pairs, and the one-versus-rest scores derived from them.

use std::collections::BTreeMap;
use std::ops::{AddAssign, Sub};

/// A cell value of a [`ConfusionMatrix`]: `u64` for row counts, `f64` for row weights.
pub trait Count: Copy + Default + AddAssign + Sub<Output = Self> {
    /// Converts the value for use in a ratio.
    fn to_f64(self) -> f64;
}

impl Count for u64 {
    fn to_f64(self) -> f64 {
        self as f64
    }
}

impl Count for f64 {
    fn to_f64(self) -> f64 {
        self
    }
}

/// A sparse confusion matrix over classes of type `C`.
///
/// Memory is linear in the number of distinct pairs added, not quadratic in the number of classes.
/// Cells are summed in class order, so floating-point totals are reproducible.
///
/// ```
/// let mut matrix = instances::ConfusionMatrix::<&str>::default();
/// matrix.add("cat", "cat", 3);
/// matrix.add("cat", "dog", 1);
/// assert_eq!(matrix.count_by_class()["cat"].recall(), Some(0.75));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfusionMatrix<C, N = u64> {
    cells: BTreeMap<(C, C), N>,
}

/// The counts of one class against all other classes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClassCounts<N = u64> {
    /// Rows of the class that were predicted as the class.
    pub true_positives: N,
    /// Rows of the class.
    pub actual: N,
    /// Rows predicted as the class.
    pub predicted: N,
}

impl<C, N> Default for ConfusionMatrix<C, N> {
    fn default() -> Self {
        Self {
            cells: BTreeMap::new(),
        }
    }
}

impl<C: Copy + Ord, N: Count> ConfusionMatrix<C, N> {
    /// Adds `count` to the cell (`actual`, `predicted`).
    pub fn add(&mut self, actual: C, predicted: C, count: N) {
        *self.cells.entry((actual, predicted)).or_default() += count;
    }

    /// Returns the cell (`actual`, `predicted`), which is zero if nothing was added to it.
    pub fn get(&self, actual: C, predicted: C) -> N {
        let cell = self.cells.get(&(actual, predicted));
        cell.copied().unwrap_or_default()
    }

    /// Whether [`add`](Self::add) was never called.
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Yields `(actual, predicted, count)` for each added pair, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = (C, C, N)> {
        let cells = self.cells.iter();
        cells.map(|(&(actual, predicted), &count)| (actual, predicted, count))
    }

    /// Computes the counts of each class that is actual or predicted in some cell.
    /// The counts of any other class are `ClassCounts::default()`.
    pub fn count_by_class(&self) -> BTreeMap<C, ClassCounts<N>> {
        let mut by_class = BTreeMap::<C, ClassCounts<N>>::new();
        for (actual, predicted, count) in self.iter() {
            by_class.entry(actual).or_default().actual += count;
            let counts = by_class.entry(predicted).or_default();
            counts.predicted += count;
            if actual == predicted {
                counts.true_positives += count;
            }
        }
        by_class
    }

    /// Sums the counts of all classes. In the result, `actual` is the total and `recall` the accuracy.
    pub fn count_overall(&self) -> ClassCounts<N> {
        let mut sum = ClassCounts::default();
        for counts in self.count_by_class().into_values() {
            sum.true_positives += counts.true_positives;
            sum.actual += counts.actual;
            sum.predicted += counts.predicted;
        }
        sum
    }
}

impl<N: Count> ClassCounts<N> {
    /// Rows of other classes that were predicted as the class.
    pub fn false_positives(self) -> N {
        self.predicted - self.true_positives
    }

    /// Rows of the class that were predicted as another class.
    pub fn false_negatives(self) -> N {
        self.actual - self.true_positives
    }

    /// Rows that neither are nor were predicted as the class, where `total` is the sum of all cells.
    pub fn true_negatives(self, total: N) -> N {
        total - self.actual - self.false_positives()
    }

    /// `true_positives / predicted`, or `None` if `predicted` is zero.
    pub fn precision(self) -> Option<f64> {
        divide(self.true_positives, self.predicted)
    }

    /// `true_positives / actual`, or `None` if `actual` is zero.
    pub fn recall(self) -> Option<f64> {
        divide(self.true_positives, self.actual)
    }

    /// `false_positives / (total - actual)`, or `None` if all `total` rows are of the class.
    pub fn false_positive_rate(self, total: N) -> Option<f64> {
        divide(self.false_positives(), total - self.actual)
    }
}

fn divide<N: Count>(numerator: N, denominator: N) -> Option<f64> {
    let denominator = denominator.to_f64();
    (denominator > 0.0).then(|| numerator.to_f64() / denominator)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn class_counts_are_one_versus_rest() {
        let mut matrix = ConfusionMatrix::<char>::default();
        for (actual, predicted, count) in [('a', 'a', 5), ('a', 'b', 3), ('b', 'a', 1)] {
            matrix.add(actual, predicted, count);
        }
        matrix.add('c', 'b', 7);
        let (by_class, total) = (matrix.count_by_class(), matrix.count_overall().actual);
        let counts = by_class[&'a'];
        assert_eq!((total, matrix.get('a', 'b')), (16, 3));
        assert_eq!(matrix.get('b', 'c'), 0);
        assert_eq!((counts.false_positives(), counts.false_negatives()), (1, 3));
        assert_eq!(counts.true_negatives(total), 7);
        assert_eq!(counts.false_positive_rate(total), Some(0.125));
        assert_eq!(by_class[&'c'].precision(), None);
    }

    #[test]
    fn weights_accumulate() {
        let mut matrix = ConfusionMatrix::<u32, f64>::default();
        for (predicted, weight) in [(0, 0.5), (0, 1.0), (1, 0.5)] {
            matrix.add(0, predicted, weight);
        }
        assert_eq!(matrix.count_overall().recall(), Some(0.75));
    }
}
