//! Reference implementations of the feature weights.

use timbl_knn::Weighting;

fn compute_entropy(counts: &[f64]) -> f64 {
    let total: f64 = counts.iter().sum();
    let term = |count: &f64| count / total * (count / total).log2();
    -counts
        .iter()
        .filter(|&&count| count > 0.0)
        .map(term)
        .sum::<f64>()
}

/// `table` has each value's count in each class.
pub fn compute_weight(weighting: Weighting, table: &[Vec<f64>], class_counts: &[f64]) -> f64 {
    let n_rows: f64 = class_counts.iter().sum();
    let totals: Vec<f64> = table.iter().map(|counts| counts.iter().sum()).collect();
    let (mut conditional_entropy, mut chi_squared) = (0.0, 0.0);
    for (counts, total) in table.iter().zip(&totals) {
        conditional_entropy += compute_entropy(counts) * total / n_rows;
        for (&count, class_count) in counts.iter().zip(class_counts) {
            let expected = class_count * total / n_rows;
            chi_squared += if count == 0.0 {
                expected
            } else {
                (expected - count).powi(2) / expected
            };
        }
    }
    let gain = (compute_entropy(class_counts) - conditional_entropy).max(0.0) + 0.0;
    let n_classes = class_counts.iter().filter(|&&count| count > 0.0).count();
    let degrees_of_freedom = (table.len().min(n_classes) - 1) as f64;
    match weighting {
        Weighting::GainRatio | Weighting::InformationGain
            if compute_entropy(&totals) < f64::EPSILON =>
        {
            0.0
        }
        Weighting::GainRatio => gain / compute_entropy(&totals),
        Weighting::InformationGain => gain,
        Weighting::ChiSquared => chi_squared,
        Weighting::SharedVariance if degrees_of_freedom == 0.0 => 0.0,
        Weighting::SharedVariance => chi_squared / (n_rows * degrees_of_freedom),
        _ => 1.0,
    }
}

/// Sorts `table` by number, and sums its class counts into `n_bins` bins of near-equal size.
pub fn merge_into_bins(mut table: Vec<(f64, Vec<f64>)>, n_bins: usize) -> Vec<Vec<f64>> {
    table.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut bins, mut rest) = (Vec::new(), &table[..]);
    while !rest.is_empty() {
        let (bin, later) = rest.split_at(rest.len().div_ceil(n_bins - bins.len()));
        let sum = |class: usize| bin.iter().map(|(_, counts)| counts[class]).sum();
        bins.push((0..table[0].1.len()).map(sum).collect());
        rest = later;
    }
    bins
}
