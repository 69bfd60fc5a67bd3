//! AdaBoost.MH implemented directly from its definition: every round visits every row and every
//! attribute.
//!
//! The module needs only `instances`, so that benchmarks can include it.

use instances::{SparseRows, Symbol};

/// One round's choice.
pub struct Round {
    pub attribute: Symbol,
    pub z: f64,
    /// Each label's output without the attribute, and with it.
    pub outputs: [Vec<f64>; 2],
}

pub fn train(
    rows: &SparseRows,
    labels: &[Symbol],
    n_labels: usize,
    rounds: usize,
    smoothing: f64,
) -> Vec<Round> {
    let mut sets = Vec::new();
    for row in rows.iter() {
        let mut set: Vec<usize> = row
            .iter()
            .filter(|e| e.1 != 0.0)
            .map(|e| e.0 as usize)
            .collect();
        set.sort_unstable();
        set.dedup();
        sets.push(set);
    }
    let mut seen = sets.concat();
    seen.sort_unstable();
    seen.dedup();
    let n_attributes = seen.last().map_or(0, |last| last + 1);

    let n_pairs = rows.len() * n_labels;
    let epsilon = smoothing / n_pairs as f64;
    let mut weights = vec![1.0 / n_pairs as f64; n_pairs];
    let mut chosen = Vec::new();
    for _ in 0..rounds {
        // W- and W+ for each label: of all rows, and of the rows with each attribute.
        let mut totals = vec![[0.0; 2]; n_labels];
        let mut sums = vec![[0.0; 2]; n_attributes * n_labels];
        for ((set, &gold), weights) in sets.iter().zip(labels).zip(weights.chunks(n_labels)) {
            let add = |sums: &mut [[f64; 2]]| {
                for (label, (sum, weight)) in sums.iter_mut().zip(weights).enumerate() {
                    sum[usize::from(label == gold as usize)] += weight;
                }
            };
            add(&mut totals);
            for attribute in set {
                add(&mut sums[attribute * n_labels..][..n_labels]);
            }
        }
        let blocks = |attribute: usize, label: usize| {
            let present: [f64; 2] = sums[attribute * n_labels + label];
            let absent = [0, 1].map(|sign| (totals[label][sign] - present[sign]).max(0.0));
            [absent, present]
        };

        let z_of = |&attribute: &usize| {
            let cells = (0..n_labels).flat_map(|label| blocks(attribute, label));
            2.0 * cells
                .map(|[minus, plus]| (minus * plus).sqrt())
                .sum::<f64>()
        };
        let zs: Vec<f64> = seen.iter().map(z_of).collect();
        let min_z = zs.iter().copied().fold(f64::INFINITY, f64::min);
        let first = zs
            .iter()
            .position(|&z| z <= min_z + 1e-9)
            .expect("a row has an attribute");
        let attribute = seen[first];
        let outputs = [0, 1].map(|block| {
            let cells = (0..n_labels).map(|label| blocks(attribute, label)[block]);
            let output =
                |[minus, plus]: [f64; 2]| 0.5 * ((plus + epsilon) / (minus + epsilon)).ln();
            cells.map(output).collect::<Vec<f64>>()
        });

        let factors = outputs.each_ref().map(|block| {
            block
                .iter()
                .map(|c| [c.exp(), (-c).exp()])
                .collect::<Vec<_>>()
        });
        for ((set, &gold), weights) in sets.iter().zip(labels).zip(weights.chunks_mut(n_labels)) {
            let factors = &factors[usize::from(set.contains(&attribute))];
            for (label, weight) in weights.iter_mut().enumerate() {
                *weight *= factors[label][usize::from(label == gold as usize)];
            }
        }
        let normaliser: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= normaliser);
        chosen.push(Round {
            attribute: attribute as Symbol,
            z: zs[first],
            outputs,
        });
    }
    chosen
}
