//! Validated training data.

use std::ops::Range;

use instances::{Allowed, Groups, SparseRows, Symbol};

use crate::Error;

/// The most labels that a model can have.
pub const MAX_LABELS: usize = 4096;

/// Attributes in training data must be numbered below this.
pub const MAX_ATTRIBUTES: usize = 1 << 27;

/// Labelled sentences to train on.
#[derive(Clone, Copy, Debug)]
pub struct Examples<'a> {
    pub(crate) rows: &'a SparseRows,
    pub(crate) labels: &'a [Symbol],
    /// `None` when the rows are independent.
    pub(crate) sentences: Option<&'a Groups>,
    pub(crate) n_labels: usize,
    pub(crate) n_attributes: usize,
    pub(crate) background: Option<Symbol>,
    pub(crate) first_auxiliary_row: usize,
    pub(crate) allowed: Option<&'a Allowed>,
}

impl<'a> Examples<'a> {
    /// One row and one label for each token of the sentences.
    ///
    /// # Errors
    /// As [`Examples::ungrouped`], or [`Error::Length`] if the sentences do not cover the rows.
    pub fn new(
        rows: &'a SparseRows,
        labels: &'a [Symbol],
        sentences: &'a Groups,
    ) -> Result<Self, Error> {
        check_sentences(rows, sentences)?;
        Ok(Self {
            sentences: Some(sentences),
            ..Self::ungrouped(rows, labels)?
        })
    }

    /// Independent rows, as for a classifier.
    ///
    /// # Errors
    /// [`Error::Empty`] without rows, [`Error::Length`] unless each has one label, and
    /// [`Error::TooMany`] above [`MAX_LABELS`] or [`MAX_ATTRIBUTES`].
    pub fn ungrouped(rows: &'a SparseRows, labels: &'a [Symbol]) -> Result<Self, Error> {
        Error::check_length("labels, one for each row", rows.len(), labels.len())?;
        if rows.is_empty() {
            return Err(Error::Empty);
        }
        let count = |ids: &[Symbol]| {
            ids.iter()
                .copied()
                .max()
                .map_or(0, |id| (id as usize).saturating_add(1))
        };
        let n_attributes = count(rows.attributes());
        Error::check_limit("attributes", n_attributes, MAX_ATTRIBUTES)?;
        Self {
            rows,
            labels,
            sentences: None,
            n_labels: 0,
            n_attributes,
            background: None,
            allowed: None,
            first_auxiliary_row: usize::MAX,
        }
        .with_n_labels(count(labels))
    }

    /// Gives the model at least `n_labels` labels, as when a fold lacks the last ones.
    ///
    /// # Errors
    /// [`Error::TooMany`] above [`MAX_LABELS`].
    pub fn with_n_labels(self, n_labels: usize) -> Result<Self, Error> {
        Error::check_limit("labels", n_labels, MAX_LABELS)?;
        Ok(Self {
            n_labels: self.n_labels.max(n_labels),
            ..self
        })
    }

    /// Sets the label of tokens outside every chunk, which only
    /// [`Stochastic::miss_margin`](crate::Stochastic::miss_margin) reads.
    pub fn with_background(self, background: Option<Symbol>) -> Self {
        Self { background, ..self }
    }

    /// Sets the transitions that decoding will be restricted to. With over 64 labels, [`Stochastic`](crate::Stochastic)
    /// training skips the others, unless the examples have them. That makes it several times faster.
    pub fn with_allowed(self, allowed: Option<&'a Allowed>) -> Self {
        Self { allowed, ..self }
    }

    /// Marks the sentences from `first_row` on as auxiliary, such as altered copies of the others.
    /// [`Stochastic`](crate::Stochastic) training lets them change an attribute's weights only as far as the attribute is
    /// particular to them, and lets them change no transition and no [`JointScorer`](crate::JointScorer). So they cost the
    /// other sentences little.
    pub fn with_auxiliary_rows(self, first_row: usize) -> Self {
        Self {
            first_auxiliary_row: first_row,
            ..self
        }
    }

    /// The row range of each non-empty sentence.
    pub(crate) fn sentence_rows(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        let n_sentences = self.sentences.map_or(self.rows.len(), Groups::len);
        let rows = |idx| {
            self.sentences
                .map_or(idx..idx + 1, |sentences| sentences.rows(idx))
        };
        (0..n_sentences).map(rows).filter(|rows| !rows.is_empty())
    }

    /// How often each label follows each other, as `counts[from * n_labels + to]`.
    pub(crate) fn transition_counts(&self) -> Vec<f64> {
        let mut counts = vec![0.0; self.n_labels * self.n_labels];
        for &[from, to] in self
            .sentence_rows()
            .flat_map(|rows| self.labels[rows].array_windows())
        {
            counts[from as usize * self.n_labels + to as usize] += 1.0;
        }
        counts
    }
}

pub(crate) fn check_labels(labels: &[Symbol], n_labels: usize) -> Result<(), Error> {
    labels
        .iter()
        .try_for_each(|&label| Error::check_index("label", label as usize, n_labels))
}

pub(crate) fn check_rows(rows: &SparseRows, sentence: &Range<usize>) -> Result<(), Error> {
    sentence
        .clone()
        .next_back()
        .map_or(Ok(()), |last| Error::check_index("row", last, rows.len()))
}

pub(crate) fn check_sentences(rows: &SparseRows, sentences: &Groups) -> Result<(), Error> {
    Error::check_length(
        "rows, one for each token of the sentences",
        sentences.n_rows(),
        rows.len(),
    )
}

/// Splits `values` into consecutive slices of the given `lengths`.
pub(crate) fn split_mut<T>(
    mut values: &mut [T],
    lengths: impl Iterator<Item = usize>,
) -> Vec<&mut [T]> {
    lengths
        .filter_map(|length| values.split_off_mut(..length))
        .collect()
}
