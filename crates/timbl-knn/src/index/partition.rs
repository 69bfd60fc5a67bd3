//! Divides the stored rows into blocks of similar rows, by a tree of splits on their codes.

use std::ops::Range;

use prefetch_index::prefetch_index;

use crate::index::features::codebook::{N_CODES, partition};
use crate::index::features::feature_column::FeatureColumn;
use crate::util::simd::LANES;

/// The approximate number of a node's rows that are sampled to choose its split.
const SAMPLE_SIZE: usize = 256;

/// A node with at most this many rows is split at a multiple of the block size, instead of at a
/// codebook node.
const MAX_ROWS_TO_SORT: usize = 3 * LANES;

pub(crate) struct Partition {
    /// Block b holds the rows from `starts[b]` to `starts[b + 1]`.
    pub starts: Vec<u32>,
    /// The tree of splits in pre-order: a split's first child directly follows it.
    pub tree: Vec<Node>,
    /// The features, by descending variation within blocks.
    pub ranked_features: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(crate) enum Node {
    Block(u32),
    Split { rule: SplitRule, second: u32 },
}

/// Rows whose code for `feature` is below `middle` go to the first child.
#[derive(Clone, Copy)]
pub(crate) struct SplitRule {
    pub feature: usize,
    pub middle: u8,
}

/// The codes of all rows, in row-major order.
struct CodeMatrix<'a> {
    columns: &'a [FeatureColumn],
    codes: Vec<u8>,
}

impl Partition {
    /// Partitions the rows of the row-major `codes`. Also returns the row indices in block order.
    pub fn new(columns: &[FeatureColumn], codes: Vec<u8>) -> (Self, Vec<u32>) {
        let mut order: Vec<u32> = (0..(codes.len() / columns.len()) as u32).collect();
        let codes = CodeMatrix { columns, codes };
        let (starts, tree) = codes.partition_into_blocks(&mut order);
        let blocks = starts
            .array_windows()
            .map(|&[start, end]| &order[start as usize..end as usize]);
        let ranked_features = codes.rank_features(&Vec::from_iter(blocks));
        (
            Self {
                starts,
                tree,
                ranked_features,
            },
            order,
        )
    }

    /// Whether this is a well-formed partition of `n_rows` rows with `width` features.
    pub fn is_valid(&self, n_rows: usize, width: usize) -> bool {
        let is_valid_node = |(idx, node): (usize, &Node)| match *node {
            Node::Block(block) => block as usize + 1 < self.starts.len(),
            Node::Split { rule, second } => {
                rule.feature < width && (idx + 1..self.tree.len()).contains(&(second as usize))
            }
        };
        let mut features = self.ranked_features.clone();
        features.sort_unstable();
        matches!(self.starts[..], [0, .., end] if end as usize == n_rows)
            && (self.starts.array_windows())
                .all(|&[start, end]| start < end && end - start <= LANES as u32)
            && !self.tree.is_empty()
            && self.tree.iter().enumerate().all(is_valid_node)
            && features.into_iter().eq(0..width)
    }

    /// Returns the block that the splits assign to a row, given its `code` for each feature.
    pub fn find_nearest_block(&self, code: impl Fn(usize) -> u8) -> usize {
        let mut idx = 0;
        loop {
            idx = match self.tree[idx] {
                Node::Block(block) => return block as usize,
                Node::Split { rule, .. } if code(rule.feature) < rule.middle => idx + 1,
                Node::Split { second, .. } => second as usize,
            };
        }
    }
}

impl CodeMatrix<'_> {
    #[inline]
    fn row(&self, row: u32) -> &[u8] {
        &self.codes[row as usize * self.columns.len()..][..self.columns.len()]
    }

    /// Reorders `rows` into blocks. Returns each block's start index, and the tree of splits.
    fn partition_into_blocks(&self, rows: &mut [u32]) -> (Vec<u32>, Vec<Node>) {
        let (mut starts, mut tree) = (vec![0], Vec::new());
        let mut pending = vec![(0..rows.len(), None::<usize>)];
        while let Some((Range { start, end }, parent)) = pending.pop() {
            let node_idx = tree.len();
            if let Some(Node::Split { second, .. }) = parent.map(|parent| &mut tree[parent]) {
                *second = node_idx as u32;
            }
            if end - start <= LANES {
                tree.push(Node::Block(starts.len() as u32 - 1));
                starts.push(end as u32);
            } else {
                let (rule, n_first) = self.split_rows(&mut rows[start..end]);
                tree.push(Node::Split { rule, second: 0 });
                pending.push((start + n_first..end, Some(node_idx)));
                pending.push((start..start + n_first, None));
            }
        }
        (starts, tree)
    }

    /// Sorts the features by descending weighted difference between two rows of a block.
    fn rank_features(&self, blocks: &[&[u32]]) -> Vec<usize> {
        let mut spreads = vec![0.0; self.columns.len()];
        for rows in blocks
            .iter()
            .step_by(blocks.len().div_ceil(4 * SAMPLE_SIZE))
        {
            let (first_row, middle_row) = (self.row(rows[0]), self.row(rows[rows.len() / 2]));
            for (feature, column) in self.columns.iter().enumerate() {
                let (a, b) = (first_row[feature], middle_row[feature]);
                if let Some(node) = column.codebook.find_common_ancestor(a.min(b), a.max(b)) {
                    spreads[feature] += (column.weight * f64::from(node.separation)).sqrt();
                }
            }
        }
        let mut ranked_features: Vec<usize> = (0..spreads.len()).collect();
        ranked_features.sort_by(|&a, &b| spreads[b].total_cmp(&spreads[a]));
        ranked_features
    }

    /// Partitions `rows`, which exceed one block. Returns the rule and the size of the first part.
    fn split_rows(&self, rows: &mut [u32]) -> (SplitRule, usize) {
        let full_blocks = (rows.len() / 2).next_multiple_of(LANES);
        let Some(rule) = self.find_best_split(rows) else {
            return (
                SplitRule {
                    feature: 0,
                    middle: u8::MAX,
                },
                full_blocks,
            );
        };
        let code = |&row: &u32| self.row(row)[rule.feature];
        if rows.len() > MAX_ROWS_TO_SORT {
            let prefetch = |&row: &u32| prefetch_index(self.row(row), rule.feature);
            return (
                rule,
                partition(rows, prefetch, |row| code(row) < rule.middle),
            );
        }
        rows.sort_unstable_by_key(code);
        (
            SplitRule {
                middle: code(&rows[full_blocks]),
                ..rule
            },
            full_blocks,
        )
    }

    /// Returns the split at a codebook node that maximises the estimated number of `rows` that
    /// queries can skip.
    fn find_best_split(&self, rows: &[u32]) -> Option<SplitRule> {
        let mut histograms = vec![[0u16; N_CODES]; self.columns.len()];
        for &row in rows.iter().step_by(rows.len().div_ceil(SAMPLE_SIZE)) {
            for (histogram, &code) in histograms.iter_mut().zip(self.row(row)) {
                histogram[usize::from(code)] += 1;
            }
        }
        let (mut best, mut best_gain) = (None, 0.0);
        for (feature, (column, histogram)) in self.columns.iter().zip(&histograms).enumerate() {
            let first = histogram.iter().take_while(|&&count| count == 0).count();
            let last = histogram
                .iter()
                .rposition(|&count| count > 0)
                .unwrap_or(first);
            let Some(node) = column
                .codebook
                .find_common_ancestor(first as u8, last as u8)
            else {
                continue;
            };
            let (below, above) = histogram.split_at(usize::from(node.middle));
            let [below, above] = [below, above].map(|counts| f32::from(counts.iter().sum::<u16>()));
            // A split helps only queries whose value is under `node`, hence the factor `node.mass`.
            // The exponents were tuned for search time on windows of words and POS tags.
            let separation = (column.weight as f32).powi(2) * node.separation.powf(1.5);
            let gain = separation * below * above * node.mass.sqrt();
            if gain > best_gain {
                (best, best_gain) = (
                    Some(SplitRule {
                        feature,
                        middle: node.middle,
                    }),
                    gain,
                );
            }
        }
        best
    }
}
