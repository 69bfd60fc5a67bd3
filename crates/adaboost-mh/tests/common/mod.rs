//! Synthetic data for the tests and the benchmark.

use instances::{SparseRows, Symbol, create_rng};
use rand::RngExt;

/// Rows of Zipf-distributed attributes, some listed twice. The first two mostly decide the label.
pub fn generate_zipf_rows(
    seed: u64,
    n_rows: usize,
    width: usize,
    n_labels: usize,
) -> (SparseRows, Vec<Symbol>) {
    let mut random = create_rng(seed);
    let mut rows = SparseRows::default();
    let mut labels = Vec::new();
    for _ in 0..n_rows {
        let draw = |column| (n_rows as f64).powf(random.random()) as Symbol * 8 + column % 8;
        let row: Vec<Symbol> = (0..width as Symbol).map(draw).collect();
        let label = match random.random_range(0..20) {
            0 => random.random_range(0..n_labels as Symbol),
            _ if row[0].is_multiple_of(3) => row[1 % width] / 8 % n_labels as Symbol,
            _ => 0,
        };
        labels.push(label);
        rows.push(row);
    }
    (rows, labels)
}
