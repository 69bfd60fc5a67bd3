//! The stored rows and the blocks as offsets into a tile's byte tables.
//!
//! A row has the offset of its key for each feature. A block has the offset of its *region pair*,
//! which stands for the two regions of its summary. Features are in rank order.

use instances::FastMap;
use prefetch_index::prefetch_index;

use crate::index::blocks::FEATURES_PER_STAGE;
use crate::index::features::codebook::MAX_KEYS;
use crate::index::search_index::SearchIndex;
use crate::util::simd::LANES;

/// One byte offset for each feature of a stage. Past the last feature they are 0.
pub(super) type StageOffsets = [u16; FEATURES_PER_STAGE];

pub(super) struct TableOffsets {
    /// For each stage, the offsets of each stored row. There are at least two stages.
    pub of_row: Vec<Vec<StageOffsets>>,
    /// For each block, its offsets in each stage.
    of_block: Vec<StageOffsets>,
    /// For each feature, the regions of each region pair.
    pub region_pairs: Vec<Vec<[u8; 2]>>,
}

impl TableOffsets {
    pub fn new(index: &SearchIndex) -> Self {
        let blocks = &index.blocks;
        let n_stages = blocks.summaries.len().max(2);
        let n_rows = blocks.row_count() as usize;
        let mut of_row =
            Vec::from_iter((0..n_stages).map(|_| vec![[0; FEATURES_PER_STAGE]; n_rows]));
        let mut of_block = vec![[0; FEATURES_PER_STAGE]; blocks.len() * n_stages];
        let (mut offsets_of_groups, mut region_pairs) = (Vec::new(), Vec::new());
        for (rank, &feature) in blocks.partition.ranked_features.iter().enumerate() {
            let codebook = &index.caches[feature].column.codebook;
            let mut of_group = Vec::new();
            for (key, &end) in codebook.key_ends.iter().enumerate() {
                of_group.resize(end, to_offset(key));
            }
            offsets_of_groups.push(of_group);

            // Pair 0 is the root, which covers the blocks whose pair does not fit in the table.
            let (stage, position) = (rank / FEATURES_PER_STAGE, rank % FEATURES_PER_STAGE);
            let (mut pairs, mut numbers) = (
                vec![[codebook.regions.len() as u8 - 1; 2]],
                FastMap::default(),
            );
            for block in 0..blocks.len() {
                let summary = &blocks.summaries[stage][block / LANES][position];
                let pair = summary.each_ref().map(|regions| regions.0[block % LANES]);
                let number = *numbers.entry(pair).or_insert_with(|| {
                    pairs.push(pair);
                    pairs.len() - 1
                });
                of_block[block * n_stages + stage][position] =
                    to_offset(if number < MAX_KEYS { number } else { 0 });
            }
            pairs.truncate(MAX_KEYS);
            region_pairs.push(pairs);
        }
        const ROWS_IN_CACHE: usize = 1024;
        for first in (0..n_rows).step_by(ROWS_IN_CACHE) {
            for (rank, (&feature, of_group)) in blocks
                .partition
                .ranked_features
                .iter()
                .zip(&offsets_of_groups)
                .enumerate()
            {
                let get_group = index.value_groups.column_reader(feature);
                let rows = of_row[rank / FEATURES_PER_STAGE][first..]
                    .iter_mut()
                    .take(ROWS_IN_CACHE);
                for (row, offsets) in (first as u32..).zip(rows) {
                    offsets[rank % FEATURES_PER_STAGE] = of_group[get_group(row) as usize];
                }
            }
        }
        Self {
            of_row,
            of_block,
            region_pairs,
        }
    }

    /// Returns the offsets of `block` in each stage.
    #[inline(always)]
    pub fn get_block(&self, block: usize) -> &[StageOffsets] {
        &self.of_block[block * self.of_row.len()..][..self.of_row.len()]
    }

    #[inline(always)]
    pub fn prefetch_row(&self, row: u32) {
        self.of_row
            .iter()
            .for_each(|of_row| prefetch_index(of_row, row as usize));
    }

    /// Returns the key of `row` for the feature at `rank`.
    #[inline(always)]
    pub fn get_key(&self, row: u32, rank: usize) -> usize {
        usize::from(self.of_row[rank / FEATURES_PER_STAGE][row as usize][rank % FEATURES_PER_STAGE])
            / LANES
    }
}

fn to_offset(entry: usize) -> u16 {
    (entry * LANES) as u16
}
