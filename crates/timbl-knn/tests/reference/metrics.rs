//! Reference implementations of the value differences.

use std::collections::BTreeSet;

use timbl_knn::Metric;

/// Returns the difference under `metric` between the class distributions `p` and `q`.
pub fn compute_distribution_difference(metric: Metric, p: &[f64], q: &[f64]) -> f64 {
    let divergence = |p: &[f64], q: &[f64]| {
        let term = |(&p, &q): (&f64, &f64)| match metric {
            _ if p == 0.0 || q == 0.0 => p,
            Metric::Jeffrey => p * (p / q).log2(),
            _ => p * (2.0 * p / (p + q)).log2(),
        };
        p.iter().zip(q).map(term).sum::<f64>()
    };
    match metric {
        Metric::Mvdm => p.iter().zip(q).map(|(p, q)| (p - q).abs()).sum::<f64>() / 2.0,
        _ => (divergence(p, q) + divergence(q, p)) / 2.0,
    }
}

pub fn compute_levenshtein(a: &str, b: &str) -> f64 {
    let (a, b): (Vec<char>, Vec<char>) = (a.chars().collect(), b.chars().collect());
    let mut costs = vec![vec![0; b.len() + 1]; a.len() + 1];
    for i in 0..=a.len() {
        for j in 0..=b.len() {
            costs[i][j] = if i == 0 || j == 0 {
                i + j
            } else {
                let replace = costs[i - 1][j - 1] + usize::from(a[i - 1] != b[j - 1]);
                replace.min(costs[i - 1][j] + 1).min(costs[i][j - 1] + 1)
            };
            if i > 2 && j > 2 && (a[i - 1], a[i - 2]) == (b[j - 2], b[j - 1]) {
                costs[i][j] = costs[i][j].min(costs[i - 2][j - 2] + 1);
            }
        }
    }
    costs[a.len()][b.len()] as f64
}

pub fn compute_dice(a: &str, b: &str) -> f64 {
    let (a, b): (Vec<char>, Vec<char>) = (a.chars().collect(), b.chars().collect());
    let length = if a.len().min(b.len()) < 2 { 1 } else { 2 };
    let (a, b): (BTreeSet<_>, BTreeSet<_>) =
        (a.windows(length).collect(), b.windows(length).collect());
    1.0 - (2 * a.intersection(&b).count()) as f64 / (a.len() + b.len()) as f64
}
