//! Reads attributes one template at a time, for a learner that sums their weights and needs no rows.

use std::ops::Range;

use instances::Symbol;
use iob_io::Corpus;
use rayon::prelude::*;

use crate::encode::template_reader::{TemplateReader, split_into_blocks};
use crate::encode::{BLOCK_TOKENS, Encoder};
use crate::error::Error;
use crate::extract::caseless::find_caseless_tokens;
use crate::extract::sentence_bounds::SentenceBounds;
use crate::segments::compute_min_jobs_per_thread;
use crate::symbols::track::Track;
use crate::template::source::{Input, Template, TerminalStep};

/// One of the two parts of a window's templates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemplateGroup {
    /// Those that read only the token's own word, so that their weights can be summed once for each distinct word.
    Word,
    /// All others.
    Context,
}

/// The attributes of one corpus under one [`TemplateGroup`].
pub struct AttributeColumns<'a> {
    encoder: &'a Encoder,
    /// Each template's index and, for a conjunction with one value a token, the attribute of each token.
    templates: Vec<(usize, Option<Vec<Symbol>>)>,
    tracks: Vec<Track>,
    bounds: SentenceBounds,
}

/// One thread's buffers for reading [`AttributeColumns`].
pub struct ColumnReader<'a> {
    columns: &'a AttributeColumns<'a>,
    reader: TemplateReader<'a>,
    /// The numbers from 0.
    offsets: Vec<u32>,
}

impl Encoder {
    /// For each token, whether it is a word of a [caseless sentence](Self::with_caseless_sentences). Empty if none is.
    pub fn find_caseless_tokens(&self, corpus: &Corpus) -> Vec<bool> {
        match self.tracker.masks_case() {
            true => find_caseless_tokens(corpus),
            false => Vec::new(),
        }
    }

    /// Prepares to read the templates of `group`. Both groups together give the attributes of
    /// [`encode_sparse`](Self::encode_sparse). `is_caseless` is as [`find_caseless_tokens`](Self::find_caseless_tokens)
    /// gives it, or for tokens that were taken out of their sentences, as it was there.
    ///
    /// # Errors
    /// As for `encode_sparse`.
    pub fn read_columns(
        &self,
        corpus: &Corpus,
        group: TemplateGroup,
        is_caseless: &[bool],
    ) -> Result<AttributeColumns<'_>, Error> {
        let templates = self.window.templates();
        let template_indices = Vec::from_iter(
            (0..templates.len()).filter(|&idx| find_group(&templates[idx]) == group),
        );
        let mut is_read = vec![false; self.tracker.sources().len()];
        for &template_idx in &template_indices {
            self.features[template_idx]
                .source_indices()
                .for_each(|idx| is_read[idx] = true);
        }
        let tracks =
            self.tracker
                .extract_selected_tracks(corpus, None, |idx| is_read[idx], is_caseless)?;
        let bounds = SentenceBounds::new(corpus);
        // A conjunction's hash table stays in the cache if it serves all tokens before the next one does.
        let look_up = |template_idx: usize| {
            let feature = &self.features[template_idx];
            let is_single_conjunction = feature.atoms.len() > 1 && feature.max_values == 1;
            let attributes = is_single_conjunction.then(|| {
                let (mut reader, mut attributes) = (
                    TemplateReader::new(&tracks, &bounds),
                    Vec::with_capacity(corpus.n_tokens()),
                );
                for block in split_into_blocks(0..corpus.n_tokens(), BLOCK_TOKENS) {
                    reader.read(feature, &self.tuples[template_idx], block);
                    feature.to_attributes(&mut reader.values);
                    attributes.extend_from_slice(&reader.values);
                }
                attributes
            });
            (template_idx, attributes)
        };
        let jobs = template_indices
            .into_par_iter()
            .with_min_len(compute_min_jobs_per_thread(corpus));
        Ok(AttributeColumns {
            encoder: self,
            templates: jobs.map(look_up).collect(),
            tracks,
            bounds,
        })
    }
}

impl AttributeColumns<'_> {
    /// Creates the buffers for one thread.
    pub fn create_reader(&self) -> ColumnReader<'_> {
        ColumnReader {
            columns: self,
            reader: TemplateReader::new(&self.tracks, &self.bounds),
            offsets: Vec::new(),
        }
    }
}

impl ColumnReader<'_> {
    /// Calls `visit(token_offsets, attributes, max_count)` for each template. Each attribute, which may be
    /// [`UNKNOWN`](instances::UNKNOWN), belongs to the token at its offset in `tokens`, and no token has more than
    /// `max_count`. A few hundred tokens at a time are fastest.
    ///
    /// # Errors
    /// The first that `visit` gives.
    ///
    /// # Panics
    /// Like a slice, if `tokens` exceeds the corpus.
    pub fn read_tokens<E>(
        &mut self,
        tokens: Range<usize>,
        mut visit: impl FnMut(&[u32], &[Symbol], usize) -> Result<(), E>,
    ) -> Result<(), E> {
        let (encoder, reader) = (self.columns.encoder, &mut self.reader);
        self.offsets
            .extend(self.offsets.len() as u32..tokens.len() as u32);
        for &(idx, ref attributes) in self.columns.templates.iter().filter(|_| !tokens.is_empty()) {
            if let Some(attributes) = attributes {
                visit(
                    &self.offsets[..tokens.len()],
                    &attributes[tokens.clone()],
                    1,
                )?;
                continue;
            }
            let feature = &encoder.features[idx];
            reader.read(feature, &encoder.tuples[idx], tokens.clone());
            feature.to_attributes(&mut reader.values);
            visit(&reader.token_offsets, &reader.values, feature.max_values)?;
        }
        Ok(())
    }
}

fn find_group(template: &Template) -> TemplateGroup {
    let reads_only_word = template.atoms().iter().all(|atom| {
        atom.offsets() == (0..=0)
            && atom.source.input == Input::Column(0)
            && matches!(
                atom.source.terminal_step,
                None | Some(TerminalStep::Ngrams(_))
            )
    });
    if reads_only_word {
        TemplateGroup::Word
    } else {
        TemplateGroup::Context
    }
}
