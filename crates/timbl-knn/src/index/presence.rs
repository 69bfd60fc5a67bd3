//! For each value of an overlap feature, the blocks that contain it.
//!
//! A block that lacks the query's value differs from the query by the feature's full weight. That
//! is a far tighter bound than the block's summary gives.

use crate::index::blocks::Blocks;
use crate::index::value_groups::ValueGroupMatrix;
use crate::util::simd::LANES;

/// Under overlap, groups are numbered by descending frequency. This many have a bitmap of their
/// own, and the later ones share as many again.
const N_OWN_BITMAPS: usize = 256;

/// Bitmaps with one bit per block.
pub(crate) struct PresenceBitmaps {
    words: Vec<u64>,
    n_groups: usize,
    words_per_bitmap: usize,
}

impl PresenceBitmaps {
    /// Creates empty bitmaps for a feature with `n_groups` groups.
    pub fn new(n_groups: usize, blocks: &Blocks) -> Self {
        let words_per_bitmap = blocks.len().div_ceil(LANES);
        Self {
            words: vec![0; n_groups.min(2 * N_OWN_BITMAPS) * words_per_bitmap],
            n_groups,
            words_per_bitmap,
        }
    }

    /// Sets the bits of the 64 blocks of `superblock`, from the column `feature` of `value_groups`.
    pub fn add_superblock(
        &mut self,
        blocks: &Blocks,
        superblock: usize,
        value_groups: &ValueGroupMatrix,
        feature: usize,
    ) {
        let (mut words, get_group) = (
            [0u64; 2 * N_OWN_BITMAPS],
            value_groups.column_reader(feature),
        );
        for block in superblock * LANES..blocks.len().min((superblock + 1) * LANES) {
            for row in blocks.rows(block) {
                words[find_bitmap(get_group(row))] |= 1 << (block % LANES);
            }
        }
        for (bitmap, word) in self
            .words
            .chunks_exact_mut(self.words_per_bitmap)
            .zip(words)
        {
            bitmap[superblock] = word;
        }
    }

    /// Returns a superset of the blocks that contain `group`. It is empty for an unknown group.
    #[inline]
    pub fn get(&self, group: u32) -> &[u64] {
        if group as usize >= self.n_groups {
            return &[];
        }
        &self.words[find_bitmap(group) * self.words_per_bitmap..][..self.words_per_bitmap]
    }
}

#[inline]
fn find_bitmap(group: u32) -> usize {
    (group as usize).min(N_OWN_BITMAPS + group as usize % N_OWN_BITMAPS)
}
