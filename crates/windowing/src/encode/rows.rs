//! Turning the templates' values into a row for each token.

use std::ops::Range;

use instances::{Groups, Rows, SparseRows, Symbol, UNKNOWN};
use iob_io::{Corpus, Sentence};
use rayon::prelude::*;

use crate::encode::compiled_template::CompiledTemplate;
use crate::encode::template_reader::{TemplateReader, split_into_blocks};
use crate::error::Error;
use crate::extract::sentence_bounds::SentenceBounds;
use crate::segments::{compute_min_jobs_per_thread, get_token_range, split_sentences};
use crate::symbols::track::Track;
use crate::symbols::tuple_interner::TupleInterner;

/// Small enough that a block's rows stay in the L1 cache while the templates fill them.
const BLOCK_TOKENS: usize = 256;
/// Blocks are shorter if their rows could have more entries than this.
const BLOCK_ENTRIES: usize = 1 << 20;
/// A batch ends with the sentence that brings it to this many tokens.
const BATCH_TOKENS: usize = 1000;
/// The number of batches encoded in parallel before their rows are appended to the result.
const MAX_BUFFERED_BATCHES: usize = 32;

/// Builds the rows of one corpus.
pub(crate) struct RowBuilder<'a> {
    pub(crate) features: &'a [CompiledTemplate],
    pub(crate) tuples: &'a [TupleInterner],
    pub(crate) corpus: &'a Corpus,
    pub(crate) tracks: &'a [Track],
    pub(crate) bounds: SentenceBounds,
}

/// Per-thread scratch buffers.
struct Workspace<'a> {
    reader: TemplateReader<'a>,
    /// A block of maximum-length rows. `ends` has the current end offset of each row.
    entries: Vec<Symbol>,
    ends: Vec<u32>,
    rows: SparseRows,
}

impl RowBuilder<'_> {
    /// All templates must be single.
    pub(crate) fn build_fixed_width(&self) -> Result<Rows, Error> {
        let width = self.features.len();
        let encode_batch = |reader: &mut TemplateReader<'_>, batch: &Range<usize>| {
            let tokens = get_token_range(self.corpus, batch);
            let mut cells = vec![UNKNOWN; tokens.len() * width];
            for (idx, (feature, tuples)) in self.features.iter().zip(self.tuples).enumerate() {
                reader.read(feature, tuples, tokens.clone());
                for (row, &value) in cells.chunks_exact_mut(width).zip(&reader.values) {
                    row[idx] = value;
                }
            }
            cells
        };
        let mut rows = Rows::with_capacity(width, self.corpus.n_tokens());
        for batches in self.split_into_batches().chunks(MAX_BUFFERED_BATCHES) {
            let jobs = batches
                .par_iter()
                .with_min_len(compute_min_jobs_per_thread(self.corpus));
            let cells = jobs.map_init(
                || TemplateReader::new(self.tracks, &self.bounds),
                encode_batch,
            );
            for cells in Vec::from_par_iter(cells) {
                cells.chunks(width).try_for_each(|row| rows.push(row))?;
            }
        }
        Ok(rows)
    }

    pub(crate) fn build_sparse(&self) -> SparseRows {
        let n_rows = self.corpus.n_tokens();
        let mut rows = SparseRows::with_capacity(n_rows, n_rows * self.features.len());
        for batches in self.split_into_batches().chunks(MAX_BUFFERED_BATCHES) {
            for batch in self.map_batches(batches, |rows, _| rows.clone()) {
                rows.append(&batch);
            }
        }
        rows
    }

    /// The sentence indices of each batch.
    pub(crate) fn split_into_batches(&self) -> Vec<Range<usize>> {
        let all = 0..self.corpus.n_sentences();
        split_sentences(self.corpus, all, BATCH_TOKENS).collect()
    }

    pub(crate) fn map_batches<T: Send>(
        &self,
        batches: &[Range<usize>],
        visit: impl Fn(&SparseRows, &Groups) -> T + Sync,
    ) -> Vec<T> {
        let workspace = || Workspace {
            reader: TemplateReader::new(self.tracks, &self.bounds),
            entries: Vec::new(),
            ends: Vec::new(),
            rows: SparseRows::default(),
        };
        let width: usize = self.features.iter().map(|feature| feature.max_values).sum();
        let block_tokens = (BLOCK_ENTRIES / width).clamp(1, BLOCK_TOKENS);
        let encode_batch = |workspace: &mut Workspace<'_>, batch: &Range<usize>| {
            workspace.rows.clear();
            for block in split_into_blocks(get_token_range(self.corpus, batch), block_tokens) {
                self.push_block(block, width, workspace);
            }
            let sentences = batch.clone().map(|idx| self.corpus.sentence(idx));
            visit(
                &workspace.rows,
                &Groups::from_lengths(sentences.map(Sentence::len)),
            )
        };
        let jobs = batches.par_iter();
        jobs.with_min_len(compute_min_jobs_per_thread(self.corpus))
            .map_init(workspace, encode_batch)
            .collect()
    }

    fn push_block(&self, tokens: Range<usize>, width: usize, workspace: &mut Workspace<'_>) {
        let Workspace {
            reader,
            entries,
            ends,
            rows,
        } = workspace;
        if entries.len() < tokens.len() * width {
            *entries = vec![0; tokens.len() * width];
        }
        let starts = (0..tokens.len()).map(|idx| (idx * width) as u32);
        ends.clear();
        ends.extend(starts.clone());
        let (entries, ends) = (&mut entries[..], &mut ends[..]);
        for (feature, tuples) in self.features.iter().zip(self.tuples) {
            reader.read(feature, tuples, tokens.clone());
            feature.to_attributes(&mut reader.values);
            for (&token_offset, &attribute) in reader.token_offsets.iter().zip(&reader.values) {
                // The next entry overwrites an unknown one.
                let end = &mut ends[token_offset as usize];
                entries[*end as usize] = attribute;
                *end += u32::from(attribute != UNKNOWN);
            }
        }
        for (start, &end) in starts.zip(&*ends) {
            rows.push(entries[start as usize..end as usize].iter().copied());
        }
    }
}
