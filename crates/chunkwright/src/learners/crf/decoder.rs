//! Scores and decodes a corpus. What depends only on a word is computed once, and kept for later calls.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use instances::{Groups, Symbol};
use iob_io::{Corpus, Sentence};
use loglinear::{Workspace, compute_row_width};
use rayon::prelude::*;
use window_network::{Tokens, WordTable};
use windowing::{ColumnReader, Encoder, TemplateGroup, pieces};

use super::CrfModel;
use super::document_pass::DecodedText;
use super::network::compute_inputs;
use super::words::{Word, WordIndex};
use crate::Error;

/// A batch ends with the segment that brings it to this many tokens.
const BATCH_TOKENS: usize = 1000;

/// Attributes are summed for this many tokens at a time, or fewer with many labels, so that the sums stay in the cache.
const BLOCK_TOKENS: usize = 256;
const MAX_BLOCK_SCORES: usize = 1 << 14;

/// A corpus with fewer batches is decoded on one thread, because waking the others would take longer.
const MIN_PARALLEL_BATCHES: usize = 5;

/// A larger cache is dropped after use. Frequent words are soon in the next one.
const MAX_CACHE_BYTES: usize = 32 << 20;

/// The idle caches of a model, at most one for each thread. No result depends on them.
#[derive(Default)]
pub(super) struct CachePool(Mutex<Vec<WordCache>>);

#[derive(Default)]
struct WordCache {
    index: WordIndex,
    /// For each word, a row with the summed weights of its [`TemplateGroup::Word`] attributes.
    scores: Vec<f32>,
    table: WordTable,
    text_bytes: usize,
}

/// The result for some whole segments. Tokens are numbered from the first of them.
pub(super) struct DecodedBatch<'a> {
    pub sentences: Groups,
    pub labels: Vec<Symbol>,
    /// A padded row for each token, from which `labels` were decoded.
    pub scores: &'a [f32],
    /// The network's part of `scores`; empty without a network.
    pub network_scores: &'a [f32],
}

/// One thread's buffers.
struct Buffers<'a> {
    reader: ColumnReader<'a>,
    workspace: Workspace,
    scores: Vec<f32>,
    network_scores: Vec<f32>,
}

impl CrfModel {
    /// Decodes `corpus` on all threads, and returns what `visit` gives for each batch, in order.
    pub(super) fn map_batches<T: Send>(
        &self,
        encoder: &Encoder,
        corpus: &Corpus,
        visit: impl Fn(DecodedBatch<'_>, &mut Workspace) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let is_caseless = encoder.find_caseless_tokens(corpus);
        let columns = encoder.read_columns(corpus, TemplateGroup::Context, &is_caseless)?;
        let mut cache = self.caches.take_cache();
        let words = corpus.sentences().flat_map(|sentence| sentence.column(0));
        let symbols = cache
            .index
            .add_tokens(words, &is_caseless, encoder.matching());
        self.score_new_words(encoder, corpus, &mut cache)?;

        let batches = split_into_batches(corpus);
        let create_buffers = || Buffers {
            reader: columns.create_reader(),
            workspace: Workspace::default(),
            scores: Vec::new(),
            network_scores: Vec::new(),
        };
        let jobs = batches
            .par_iter()
            .with_min_len(if batches.len() < MIN_PARALLEL_BATCHES {
                usize::MAX
            } else {
                1
            });
        let results = Vec::from_par_iter(jobs.map_init(create_buffers, |buffers, segments| {
            let (sentences, labels) =
                self.decode_batch(corpus, (&cache, &symbols), segments, buffers)?;
            let batch = DecodedBatch {
                sentences,
                labels,
                scores: &buffers.scores,
                network_scores: &buffers.network_scores,
            };
            visit(batch, &mut buffers.workspace)
        }));
        self.caches.return_cache(cache);
        results.into_iter().collect()
    }

    /// Completes `cache` for the words that `corpus` has just added to its index.
    fn score_new_words(
        &self,
        encoder: &Encoder,
        corpus: &Corpus,
        cache: &mut WordCache,
    ) -> Result<(), Error> {
        let width = compute_row_width(self.crf.n_labels());
        let word_indices = cache.scores.len() / width..cache.index.words.len();
        if word_indices.is_empty() {
            return Ok(());
        }
        let words = &cache.index.words[word_indices.clone()];
        let tokens = corpus.select_token_ranges([words
            .iter()
            .map(|word| word.first_token..word.first_token + 1)]);
        let is_caseless = Vec::from_iter(words.iter().map(|word| word.is_caseless));
        let columns = encoder.read_columns(&tokens, TemplateGroup::Word, &is_caseless)?;
        cache.scores.resize(word_indices.end * width, 0.0);
        let scores = &mut cache.scores[word_indices.start * width..];
        self.add_attribute_scores(
            &mut columns.create_reader(),
            0,
            scores,
            &mut Workspace::default(),
        )?;
        cache.text_bytes += word_indices
            .clone()
            .map(|idx| cache.index.get_text(idx).len())
            .sum::<usize>();
        if let Some(scorer) = &self.network {
            for start in word_indices.clone().step_by(BLOCK_TOKENS) {
                let block = start..word_indices.end.min(start + BLOCK_TOKENS);
                let inputs =
                    compute_inputs(&scorer.vectors, &cache.index, block, encoder.matching());
                scorer.network.add_words(&inputs, &mut cache.table);
            }
        }
        Ok(())
    }

    /// Leaves the scores of `segments` in `buffers`, and returns their sentences and labels.
    fn decode_batch(
        &self,
        corpus: &Corpus,
        (cache, symbols): (&WordCache, &[Symbol]),
        segments: &[Range<usize>],
        Buffers {
            reader,
            workspace,
            scores,
            network_scores,
        }: &mut Buffers<'_>,
    ) -> Result<(Groups, Vec<Symbol>), Error> {
        let (first_sentence, width) = (segments[0].start, compute_row_width(self.crf.n_labels()));
        let sentence_indices = first_sentence..segments[segments.len() - 1].end;
        let sentences = Groups::from_lengths(
            sentence_indices
                .map(|idx| corpus.sentence(idx))
                .map(Sentence::len),
        );
        let segments = Vec::from_iter(
            segments
                .iter()
                .map(|one| one.start - first_sentence..one.end - first_sentence),
        );
        let first_token = corpus.sentence(first_sentence).token_range().start;
        let symbols = &symbols[first_token..][..sentences.n_rows()];

        scores.resize(symbols.len() * width, 0.0);
        for (row, &word) in scores.chunks_exact_mut(width).zip(symbols) {
            row.copy_from_slice(&cache.scores[word as usize * width..][..width]);
        }
        self.add_attribute_scores(reader, first_token, scores, workspace)?;
        let mut groups = Vec::new();
        if self.network.is_some() || self.document_pass.is_some() {
            let to_tokens = |one: &Range<usize>| {
                sentences.rows(one.start).start..sentences.rows(one.end - 1).end
            };
            groups = cache
                .index
                .group_names(symbols, segments.iter().map(to_tokens));
        }
        if let Some(scorer) = &self.network {
            network_scores.clear();
            network_scores.resize(scores.len(), 0.0);
            let tokens = Tokens {
                words: symbols,
                groups: &groups,
                sentences: &sentences,
            };
            scorer
                .network
                .add_scores(&cache.table, tokens, network_scores)?;
            scores
                .iter_mut()
                .zip(&*network_scores)
                .for_each(|(score, added)| *score += added);
        }

        let mut labels = vec![0; symbols.len()];
        let mut decode = |tokens: Range<usize>, scores: &[f32], labels: &mut [Symbol]| {
            let mut lattice = self
                .crf
                .create_lattice(&scores[tokens.start * width..tokens.end * width], workspace)?;
            lattice
                .best()
                .map(|best| labels[tokens].copy_from_slice(best))
        };
        sentences
            .iter()
            .try_for_each(|tokens| decode(tokens, scores, &mut labels))?;
        if let Some(pass) = &self.document_pass {
            let text = DecodedText {
                words: &cache.index.words,
                symbols,
                groups: &groups,
                sentences: &sentences,
                segments: &segments,
                labels: &labels,
            };
            let is_contested = pass.add_bonuses(&text, scores);
            let mut contested = sentences
                .iter()
                .filter(|tokens| is_contested[tokens.clone()].contains(&true));
            contested.try_for_each(|tokens| decode(tokens, scores, &mut labels))?;
        }
        Ok((sentences, labels))
    }

    /// Adds the weights of the attributes of the tokens from `first_token` on to their rows of `scores`.
    fn add_attribute_scores(
        &self,
        reader: &mut ColumnReader<'_>,
        first_token: usize,
        scores: &mut [f32],
        workspace: &mut Workspace,
    ) -> Result<(), Error> {
        let width = compute_row_width(self.crf.n_labels());
        let block_len = BLOCK_TOKENS.min(MAX_BLOCK_SCORES / width);
        for (start, scores) in (first_token..)
            .step_by(block_len)
            .zip(scores.chunks_mut(block_len * width))
        {
            let tokens = start..start + scores.len() / width;
            let mut sums = self.crf.sum_weights(scores, workspace)?;
            reader.read_tokens(tokens, |offsets, attributes, max_count| {
                sums.add_attributes(offsets, attributes, max_count)
            })?;
        }
        Ok(())
    }
}

impl CachePool {
    fn take_cache(&self) -> WordCache {
        let mut caches = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        caches.pop().unwrap_or_default()
    }

    fn return_cache(&self, cache: WordCache) {
        let word_bytes = cache.text_bytes + 2 * size_of::<Word>() * cache.index.words.len();
        let byte_count = word_bytes + size_of_val(&cache.scores[..]) + cache.table.byte_count();
        let mut caches = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if byte_count <= MAX_CACHE_BYTES && caches.len() < rayon::current_num_threads() {
            caches.push(cache);
        }
    }
}

/// The sentence indices of each segment, in batches.
fn split_into_batches(corpus: &Corpus) -> Vec<Vec<Range<usize>>> {
    let (mut batches, mut first_token) = (Vec::<Vec<_>>::new(), 0);
    for segment in pieces(corpus)
        .into_iter()
        .filter(|segment| !segment.is_empty())
    {
        let start = corpus.sentence(segment.start).token_range().start;
        match batches
            .last_mut()
            .filter(|_| start - first_token < BATCH_TOKENS)
        {
            Some(batch) => batch.push(segment),
            None => {
                batches.push(vec![segment]);
                first_token = start;
            }
        }
    }
    batches
}
