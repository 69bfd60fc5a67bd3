//! The resampling units of a test set: its documents if there are enough, otherwise its sentences.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::evaluation::Evaluation;
use crate::scores::sum;

/// The minimum number of non-empty documents for resampling by document. With fewer, the bootstrap
/// distribution is too coarse for its percentiles to be reliable.
pub const MIN_DOCUMENT_COUNT: usize = 20;

/// What a bootstrap sample draws with replacement, and what a randomisation trial swaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Unit {
    /// Single sentences.
    Sentence,
    /// Whole documents.
    Document,
}

/// How a test set is divided for resampling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resampling {
    /// The kind of unit.
    pub unit: Unit,
    /// The number of units that have tokens.
    pub unit_count: usize,
}

/// The assignment of sentences to resampling units.
pub(crate) struct Partition {
    pub resampling: Resampling,
    /// The unit index of each sentence, in order of first occurrence; `None` for an empty sentence.
    unit_indices: Vec<Option<usize>>,
}

impl Evaluation {
    /// Assigns each sentence added so far to a document. Sentences with equal IDs form one document,
    /// adjacent or not, and a sentence added later forms its own.
    ///
    /// Intervals and tests then resample documents, if at least [`MIN_DOCUMENT_COUNT`] have tokens.
    ///
    /// # Errors
    /// If the number of IDs differs from the number of sentences, empty ones included.
    pub fn set_documents(&mut self, document_ids: Vec<usize>) -> Result<(), Error> {
        if document_ids.len() != self.sentences.len() {
            return Err(Error::DocumentIdCount {
                id_count: document_ids.len(),
                sentence_count: self.sentences.len(),
            });
        }
        self.document_ids = document_ids;
        Ok(())
    }

    /// Removes the document assignment, so that sentences are resampled.
    pub fn clear_documents(&mut self) {
        self.document_ids.clear();
    }

    /// The units that its intervals resample.
    pub fn resampling(&self) -> Resampling {
        self.partition().resampling
    }

    pub(crate) fn partition(&self) -> Partition {
        Partition::select(self, [&self.document_ids[..]])
    }
}

impl Partition {
    /// Selects the coarsest of the `candidates` that has enough documents, or else sentences. Each
    /// candidate lists a document ID for each sentence. Their order does not affect the result.
    pub fn select<'a>(
        evaluation: &Evaluation,
        candidates: impl IntoIterator<Item = &'a [usize]>,
    ) -> Self {
        (candidates.into_iter())
            .filter(|document_ids| !document_ids.is_empty())
            .map(|document_ids| Self::new(evaluation, Unit::Document, document_ids))
            .filter(|partition| partition.resampling.unit_count >= MIN_DOCUMENT_COUNT)
            .min_by(|left, right| left.sort_key().cmp(&right.sort_key()))
            .unwrap_or_else(|| Self::new(evaluation, Unit::Sentence, &[]))
    }

    /// The units on which two systems are compared.
    pub fn select_for_pair(first: &Evaluation, second: &Evaluation) -> Self {
        Self::select(first, [&first.document_ids[..], &second.document_ids])
    }

    /// The document IDs that reproduce this partition; empty if its units are sentences.
    pub fn into_document_ids(self) -> Vec<usize> {
        match self.resampling.unit {
            Unit::Sentence => Vec::new(),
            Unit::Document => (self.unit_indices.into_iter())
                .map(Option::unwrap_or_default)
                .collect(),
        }
    }

    /// A sentence beyond the end of `document_ids` is a unit of its own.
    fn new(evaluation: &Evaluation, unit: Unit, document_ids: &[usize]) -> Self {
        let (mut index_by_id, mut unit_count) = (FxHashMap::default(), 0);
        let mut unit_indices = Vec::with_capacity(evaluation.sentences.len());
        for (sentence_idx, sentence) in evaluation.sentences.iter().enumerate() {
            unit_indices.push((sentence.tokens > 0).then(|| {
                let unit_idx = (document_ids.get(sentence_idx)).map_or(unit_count, |id| {
                    *index_by_id.entry(id).or_insert(unit_count)
                });
                unit_count = unit_count.max(unit_idx + 1);
                unit_idx
            }));
        }
        Self {
            resampling: Resampling { unit, unit_count },
            unit_indices,
        }
    }

    fn sort_key(&self) -> (usize, &[Option<usize>]) {
        (self.resampling.unit_count, &self.unit_indices)
    }

    /// Sums `(sentence index, row)` pairs into one row for each unit.
    pub fn sum_rows<const N: usize>(
        &self,
        rows: impl Iterator<Item = (usize, [u64; N])>,
    ) -> Vec<[u64; N]> {
        let mut sums = vec![[0; N]; self.resampling.unit_count];
        for (unit_idx, row) in self.sum_sparse_rows(rows) {
            sums[unit_idx] = sum([sums[unit_idx], row].into_iter());
        }
        sums
    }

    /// Converts `(sentence index, row)` pairs to `(unit index, row)` pairs, summing adjacent rows of one unit.
    pub fn sum_sparse_rows<const N: usize>(
        &self,
        rows: impl Iterator<Item = (usize, [u64; N])>,
    ) -> Vec<(usize, [u64; N])> {
        let mut sums: Vec<(usize, [u64; N])> = Vec::new();
        for (sentence_idx, row) in rows {
            match (self.unit_indices[sentence_idx], sums.last_mut()) {
                (Some(unit_idx), Some((last_idx, last))) if unit_idx == *last_idx => {
                    *last = sum([*last, row].into_iter());
                }
                (unit_idx, _) => sums.extend(unit_idx.map(|unit_idx| (unit_idx, row))),
            }
        }
        sums
    }
}
