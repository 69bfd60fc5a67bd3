//! The layout of the stored rows for scanning: blocks of up to 64 similar rows, with one byte per
//! feature.
//!
//! The features are ranked by their variation within blocks, and divided into *stages* of four.
//!
//! ```text
//! codes[0]:      block 0: [rank 0 of its 64 rows] ... [rank 3]   block 1: ...
//! codes[1]:      block 0: [rank 4 of its 64 rows] ... [rank 7]   block 1: ...
//! summaries[0]:  blocks 0-63: [rank 0 of 64 blocks] ... [rank 3]   blocks 64-127: ...
//! ```
//!
//! For each feature, a block's *summary* is two codebook regions that cover all its codes. The
//! layout affects only speed, never a result.

use std::ops::Range;

use crate::index::features::feature_column::FeatureColumn;
use crate::index::partition::Partition;
use crate::index::value_groups::ValueGroupMatrix;
use crate::util::simd::{ByteVector, LANES};

/// The number of features in a stage.
pub(crate) const FEATURES_PER_STAGE: usize = 4;

/// A block's codes for the features of a stage. Past the last feature they are 0.
type Planes = [ByteVector; FEATURES_PER_STAGE];

/// The two regions of 64 blocks for the features of a stage.
type Summaries = [[ByteVector; 2]; FEATURES_PER_STAGE];

pub(crate) struct Blocks {
    pub partition: Partition,
    /// For each stage, the codes of each block.
    pub codes: Vec<Vec<Planes>>,
    /// For each stage, the summaries of each 64 blocks.
    pub summaries: Vec<Vec<Summaries>>,
}

impl Blocks {
    pub fn new(
        columns: &[FeatureColumn],
        value_groups: &ValueGroupMatrix,
        partition: Partition,
    ) -> Self {
        let (n_stages, n_blocks) = (
            columns.len().div_ceil(FEATURES_PER_STAGE),
            partition.starts.len() - 1,
        );
        let mut codes = Vec::from_iter(
            (0..n_stages).map(|_| vec![[ByteVector::ZERO; FEATURES_PER_STAGE]; n_blocks]),
        );
        let mut summaries =
            vec![
                vec![[[ByteVector::ZERO; 2]; FEATURES_PER_STAGE]; n_blocks.div_ceil(LANES)];
                n_stages
            ];
        for (block, &[start, end]) in partition.starts.array_windows().enumerate() {
            for (rank, &feature) in partition.ranked_features.iter().enumerate() {
                let (stage, offset) = (rank / FEATURES_PER_STAGE, rank % FEATURES_PER_STAGE);
                let (column, get_group) = (&columns[feature], value_groups.column_reader(feature));
                // Unused lanes repeat a row, so they pass a bound only if a real row does.
                let (mut plane, mut present) = ([column.code(get_group(start)); LANES], 0u64);
                for (code, row) in plane.iter_mut().zip(start..end) {
                    *code = column.code(get_group(row));
                    present |= 1 << *code;
                }
                codes[stage][block][offset] = ByteVector(plane);
                let regions = column.codebook.find_covering_regions(present);
                for (summary, region) in summaries[stage][block / LANES][offset]
                    .iter_mut()
                    .zip(regions)
                {
                    summary.0[block % LANES] = region;
                }
            }
        }
        Self {
            partition,
            codes,
            summaries,
        }
    }

    pub fn len(&self) -> usize {
        self.partition.starts.len() - 1
    }

    /// The number of stored rows in blocks. Rows that were added later follow these.
    pub fn row_count(&self) -> u32 {
        self.partition.starts[self.len()]
    }

    #[inline]
    pub fn rows(&self, block: usize) -> Range<u32> {
        self.partition.starts[block]..self.partition.starts[block + 1]
    }
}
