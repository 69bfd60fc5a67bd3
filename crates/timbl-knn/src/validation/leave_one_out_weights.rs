//! A feature's weight without each training row in turn, for leave-one-out.
//!
//! The last bit of a weight decides ties, so each sum is recomputed in its original order instead
//! of adjusted by a difference. Terms are computed once, and rows with the same value and class
//! share a sum.

use instances::FastMap;

use crate::statistics::chi_squared::compute_chi_squared;
use crate::statistics::class_counts::{ClassCount, TrainingClasses, remove_one, sum_counts};
use crate::statistics::feature_weights::{
    Gain, compute_bin_ends, compute_conditional_entropy_term, compute_entropy_term,
    compute_moments, compute_shared_variance,
};
use crate::statistics::features::FeatureStatistics;
use crate::util::jagged_array::JaggedArray;
use crate::{Options, Weighting};

/// Chi-squared has a term for every value and class. If recomputing its sums would exceed this
/// total number of terms, it is adjusted by a difference, which is accurate to about 12 digits.
const MAX_TERMS: usize = 1 << 27;

pub(crate) struct LeaveOneOutWeights<'a> {
    weighting: Weighting,
    n_bins: usize,
    classes: &'a TrainingClasses,
    /// The number of training rows minus 1.
    n_rows: f64,
    /// For each class, the class entropy with one row of that class removed.
    entropies: Vec<f64>,
}

impl<'a> LeaveOneOutWeights<'a> {
    /// Returns `None` if the weights do not depend on the rows.
    pub fn new(options: &Options, classes: &'a TrainingClasses) -> Option<Self> {
        let weighting = options.settings.distance.weighting;
        (options.weights.is_none() && weighting != Weighting::None).then(|| {
            let n_rows = (classes.of_row.len() - 1) as f64;
            let sum = ReplaceableSum::new(
                classes
                    .frequencies
                    .iter()
                    .map(|&count| compute_entropy_term(count, n_rows)),
            );
            let entropy = |(class, &count): (usize, &u32)| {
                sum.sum_replacing(class, compute_entropy_term(count - 1, n_rows))
            };
            let entropies = classes
                .frequencies
                .iter()
                .enumerate()
                .map(entropy)
                .collect();
            Self {
                weighting,
                n_bins: options.n_bins,
                classes,
                n_rows,
                entropies,
            }
        })
    }

    /// The feature's weight without each row.
    pub fn compute_weights(&self, feature_stats: &FeatureStatistics) -> Vec<f64> {
        if self.weighting == Weighting::StandardDeviation {
            let (mean, squares) = compute_moments(&feature_stats.numbers, &feature_stats.counts);
            let contribution =
                |number: &f64| (number - mean).powi(2) * (self.n_rows + 1.0) / self.n_rows;
            let deviation =
                |number| ((squares - contribution(number)).max(0.0) / self.n_rows).sqrt();
            return feature_stats
                .of_row
                .iter()
                .map(|&value| {
                    feature_stats
                        .numbers
                        .get(value as usize)
                        .map_or(0.0, deviation)
                })
                .collect();
        }
        // `locations` has each value's table index, and its group index in that table.
        let (counts, locations) = if feature_stats.metric.compares_numbers() {
            self.build_binned_tables(feature_stats)
        } else {
            (
                vec![feature_stats.counts.clone()],
                (0..feature_stats.counts.len())
                    .map(|value| (0, value))
                    .collect(),
            )
        };
        let mut tables: Vec<_> = counts
            .iter()
            .map(|counts| ContingencyTable::new(counts, self))
            .collect();
        let mut cache = FastMap::default();
        let rows = feature_stats.of_row.iter().zip(&self.classes.of_row);
        rows.map(|(&value, &class)| {
            let (table, group) = locations[value as usize];
            *cache
                .entry((table, group, class))
                .or_insert_with(|| tables[table].compute_weight(group, class))
        })
        .collect()
    }

    /// Removing the only occurrence of a number shifts the bin boundaries. The resulting counts
    /// equal those from widening its bin by one value and removing one row from that bin.
    fn build_binned_tables(
        &self,
        feature_stats: &FeatureStatistics,
    ) -> (Vec<JaggedArray<ClassCount>>, Vec<(usize, usize)>) {
        let n_values = feature_stats.ascending.len();
        let (full_ends, reduced_ends) = (
            compute_bin_ends(n_values, self.n_bins),
            compute_bin_ends(n_values - 1, self.n_bins),
        );
        let (mut tables, mut last_bin) = (
            vec![feature_stats.count_classes_by_bin(&full_ends, self.classes)],
            None,
        );
        let mut locations = vec![(0, 0); n_values];
        for (rank, &value) in feature_stats.ascending.iter().enumerate() {
            locations[value as usize] = if sum_counts(&feature_stats.counts[value as usize]) > 1 {
                (0, full_ends.partition_point(|&end| end <= rank))
            } else {
                let bin = reduced_ends
                    .partition_point(|&end| end <= rank)
                    .min(reduced_ends.len() - 1);
                if last_bin.replace(bin) != Some(bin) {
                    let ends: Vec<usize> = reduced_ends
                        .iter()
                        .enumerate()
                        .map(|(idx, end)| end + usize::from(idx >= bin))
                        .collect();
                    tables.push(feature_stats.count_classes_by_bin(&ends, self.classes));
                }
                (tables.len() - 1, bin)
            };
        }
        (tables, locations)
    }
}

/// The class counts of groups of rows, with the terms of their weights.
struct ContingencyTable<'a> {
    counts: &'a JaggedArray<ClassCount>,
    calculator: &'a LeaveOneOutWeights<'a>,
    conditional_entropy: ReplaceableSum,
    split: ReplaceableSum,
    /// For each group, the cached split information with one of its rows removed.
    splits: Vec<Option<f64>>,
    /// For each class, the sum over groups of its count squared over the group's size.
    squares: Vec<f64>,
    /// The sum over classes of `squares` divided by the class frequency. Chi-squared is N ×
    /// (`association` - 1).
    association: f64,
    n_classes: usize,
}

impl<'a> ContingencyTable<'a> {
    fn new(counts: &'a JaggedArray<ClassCount>, calculator: &'a LeaveOneOutWeights<'a>) -> Self {
        let mut squares = vec![0.0; calculator.classes.len()];
        for group in counts.iter() {
            let size = sum_counts(group);
            group.iter().for_each(|entry| {
                squares[entry.class as usize] += divide_square(entry.count, size)
            });
        }
        let classes = squares.iter().zip(&calculator.classes.frequencies);
        Self {
            counts,
            calculator,
            conditional_entropy: ReplaceableSum::new(
                counts
                    .iter()
                    .map(|group| compute_conditional_entropy_term(group, calculator.n_rows)),
            ),
            split: ReplaceableSum::new(
                counts
                    .iter()
                    .map(|group| compute_entropy_term(sum_counts(group), calculator.n_rows)),
            ),
            splits: vec![None; counts.len()],
            association: classes
                .map(|(square, &size)| square / f64::from(size))
                .sum(),
            squares,
            n_classes: calculator.classes.len(),
        }
    }

    /// Returns the weight with one row of `group` and `class` removed.
    fn compute_weight(&mut self, group: usize, class: u32) -> f64 {
        let LeaveOneOutWeights {
            weighting,
            n_rows,
            classes,
            entropies,
            ..
        } = self.calculator;
        let remaining_counts: Vec<ClassCount> = remove_one(&self.counts[group], class).collect();
        match weighting {
            Weighting::ChiSquared => self.compute_chi_squared(group, class, &remaining_counts),
            Weighting::SharedVariance => {
                let n_groups = self.counts.len() - usize::from(remaining_counts.is_empty());
                let n_classes =
                    self.n_classes - usize::from(classes.frequencies[class as usize] == 1);
                compute_shared_variance(
                    self.compute_chi_squared(group, class, &remaining_counts),
                    n_groups,
                    n_classes,
                    *n_rows,
                )
            }
            _ => {
                let split = self.splits[group].get_or_insert_with(|| {
                    self.split.sum_replacing(
                        group,
                        compute_entropy_term(sum_counts(&remaining_counts), *n_rows),
                    )
                });
                let gain = Gain::new(
                    entropies[class as usize],
                    self.conditional_entropy.sum_replacing(
                        group,
                        compute_conditional_entropy_term(&remaining_counts, *n_rows),
                    ),
                    *split,
                );
                if *weighting == Weighting::GainRatio {
                    gain.ratio
                } else {
                    gain.information
                }
            }
        }
    }

    fn compute_chi_squared(
        &self,
        group: usize,
        class: u32,
        remaining_counts: &[ClassCount],
    ) -> f64 {
        let (frequencies, n_rows) = (&self.calculator.classes.frequencies, self.calculator.n_rows);
        if self.counts.len() * self.n_classes <= MAX_TERMS / self.counts.items().len() {
            let groups = self.counts.iter().enumerate();
            let counts: JaggedArray<ClassCount> = groups
                .map(|(idx, counts)| {
                    if idx == group {
                        remaining_counts
                    } else {
                        counts
                    }
                    .iter()
                    .copied()
                })
                .collect();
            let mut frequencies = frequencies.clone();
            frequencies[class as usize] -= 1;
            return compute_chi_squared(counts.iter(), &frequencies, n_rows);
        }
        let (size, mut association) = (sum_counts(remaining_counts) + 1, self.association);
        for entry in &self.counts[group] {
            let (idx, n_removed) = (entry.class as usize, u32::from(entry.class == class));
            let square = self.squares[idx] - divide_square(entry.count, size)
                + divide_square(entry.count - n_removed, size - 1);
            if frequencies[idx] > n_removed {
                association += square / f64::from(frequencies[idx] - n_removed);
            }
            association -= self.squares[idx] / f64::from(frequencies[idx]);
        }
        (n_rows * (association - 1.0)).max(0.0)
    }
}

fn divide_square(count: u32, size: u32) -> f64 {
    f64::from(count).powi(2) / f64::from(size.max(1))
}

/// A left-to-right sum that can be recomputed with one term replaced.
struct ReplaceableSum {
    /// The terms that are not 0.
    terms: Vec<f64>,
    /// For each input term: the sum of the preceding terms, and the index in `terms` of the
    /// following ones.
    prefixes: Vec<(f64, usize)>,
}

impl ReplaceableSum {
    fn new(all_terms: impl Iterator<Item = f64>) -> Self {
        let (mut terms, mut prefixes, mut sum) = (Vec::new(), Vec::new(), 0.0);
        for term in all_terms {
            terms.extend((term != 0.0).then_some(term));
            prefixes.push((sum, terms.len()));
            sum += term;
        }
        Self { terms, prefixes }
    }

    fn sum_replacing(&self, idx: usize, term: f64) -> f64 {
        let (before, after) = self.prefixes[idx];
        self.terms[after..]
            .iter()
            .fold(before + term, |sum, term| sum + term)
    }
}
