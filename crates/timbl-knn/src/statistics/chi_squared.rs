//! Chi-squared with the bits of TiMBL's sum over every value and class, in time proportional to the
//! pairs that occur.
//!
//! While a sum stays within one *binade*, from 2^e to 2^(e+1), each addition rounds its term to a
//! multiple of the same unit, whatever the sum is, unless the term lies exactly halfway. The rounded
//! terms add exactly, so their order is irrelevant. The terms of the classes that a value lacks
//! depend only on its frequency, and their total is reused.

use instances::FastMap;

use crate::statistics::class_counts::{ClassCount, sum_counts};

/// `values` has the class counts of each value.
pub(crate) fn compute_chi_squared<'a>(
    values: impl Iterator<Item = &'a [ClassCount]>,
    class_frequencies: &[u32],
    n_rows: f64,
) -> f64 {
    let table = ContingencyTable {
        class_frequencies,
        n_rows,
    };
    let mut binade = Binade::default();
    values.fold(0.0, |sum, counts| {
        let is_sparse = 2 * counts.len() < class_frequencies.len();
        (is_sparse
            .then(|| binade.add_value(sum, counts, table))
            .flatten())
        .unwrap_or_else(|| table.add_value(sum, counts))
    })
}

#[derive(Clone, Copy)]
struct ContingencyTable<'a> {
    class_frequencies: &'a [u32],
    n_rows: f64,
}

#[derive(Default)]
struct Binade {
    /// 2^e.
    start: f64,
    /// For each frequency, the total of the rounded expected counts, or NaN if one is unusable.
    totals: FastMap<u32, f64>,
}

impl ContingencyTable<'_> {
    /// Adds the terms of one value to `sum`, in class order.
    fn add_value(self, mut sum: f64, counts: &[ClassCount]) -> f64 {
        let frequency = sum_counts(counts);
        let mut counts = counts.iter().peekable();
        for class in 0..self.class_frequencies.len() as u32 {
            let expected = self.compute_expected(class, frequency);
            sum += (counts.next_if(|entry| entry.class == class))
                .map_or(expected, |entry| compute_term(expected, entry.count));
        }
        sum
    }

    fn compute_expected(self, class: u32, frequency: u32) -> f64 {
        f64::from(self.class_frequencies[class as usize]) * f64::from(frequency) / self.n_rows
    }
}

impl Binade {
    /// Returns the result of [`ContingencyTable::add_value`], or `None` if the sum leaves its binade
    /// or a term lies halfway.
    fn add_value(
        &mut self,
        sum: f64,
        counts: &[ClassCount],
        table: ContingencyTable<'_>,
    ) -> Option<f64> {
        let start = f64::from_bits(sum.to_bits() & f64::INFINITY.to_bits());
        if start != self.start {
            self.start = start;
            self.totals.clear();
        }
        let round = |term: f64| {
            let rounded = (start + term) - start;
            if (rounded - term).abs() == start * (f64::EPSILON / 2.0) {
                f64::NAN
            } else {
                rounded
            }
        };
        let frequency = sum_counts(counts);
        let total = *self.totals.entry(frequency).or_insert_with(|| {
            let classes = 0..table.class_frequencies.len() as u32;
            classes
                .map(|class| round(table.compute_expected(class, frequency)))
                .sum()
        });
        let (mut absent, mut present) = (total, 0.0);
        for entry in counts {
            let expected = table.compute_expected(entry.class, frequency);
            absent -= round(expected);
            present += round(compute_term(expected, entry.count));
        }
        let result = sum + absent + present;
        (total < start && result < 2.0 * start).then_some(result)
    }
}

fn compute_term(expected: f64, count: u32) -> f64 {
    (expected - f64::from(count)).powi(2) / expected
}

#[cfg(test)]
mod tests {
    use instances::create_rng;
    use rand::RngExt;

    use super::*;
    use crate::statistics::class_counts::{Numbering, TrainingClasses};

    #[test]
    fn matches_the_sum_over_all_classes() {
        for seed in 0..60 {
            let mut rng = create_rng(seed);
            // A row count that is a power of two makes terms lie halfway more often.
            let n_rows = if seed % 2 == 0 {
                4096
            } else {
                rng.random_range(1..6000)
            };
            let mut draw_column =
                |max: f64| Vec::from_iter((0..n_rows).map(|_| max.powf(rng.random()) as u32));
            let classes = TrainingClasses::new(&draw_column(200.0), Numbering::FirstAppearance);
            let mut of_row = draw_column(3000.0);
            let n_values = Numbering::FirstAppearance.renumber(&mut of_row).len();
            let values = classes.count_by_group(n_values, &of_row);
            let (class_frequencies, n_rows) = (&classes.frequencies[..], f64::from(n_rows));
            let table = ContingencyTable {
                class_frequencies,
                n_rows,
            };
            let expected = values
                .iter()
                .fold(0.0, |sum, counts| table.add_value(sum, counts));
            assert_eq!(
                compute_chi_squared(values.iter(), class_frequencies, n_rows),
                expected,
                "seed {seed}"
            );
        }
    }
}
