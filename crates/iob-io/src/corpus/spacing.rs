//! The white space before each token, for the tokens that were read from text.

use std::ops::Range;

use crate::{Sentence, Spacing};

/// One entry for each token, up to the last one whose spacing is known. A corpus of rows stores nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct SpacingColumn(Vec<Option<Spacing>>);

impl SpacingColumn {
    /// Sets the spacing of `token_idx`, which must be after all tokens that have one.
    #[inline]
    pub(crate) fn push(&mut self, token_idx: usize, spacing: Spacing) {
        self.0.resize(token_idx, None);
        self.0.push(Some(spacing));
    }

    /// Copies the spacing of the `tokens` of `source` to the tokens from `first_token` on.
    pub(crate) fn extend_from(&mut self, source: &Self, tokens: Range<usize>, first_token: usize) {
        if let Some(entries) = source.0.get(tokens) {
            self.0.resize(first_token, None);
            self.0.extend_from_slice(entries);
        }
    }
}

impl Sentence<'_> {
    /// The white space before each token. It is [inferred](Spacing::infer) if the corpus has no text.
    pub fn spacing(self) -> impl Iterator<Item = Spacing> {
        let known = match self.corpus.spacing.0.get(self.token_range()) {
            Some(entries) if !entries.contains(&None) => entries,
            _ => &[],
        };
        let inferred = match known {
            [] => Spacing::infer(&Vec::from_iter(self.column(0))),
            _ => Vec::new(),
        };
        known.iter().flatten().copied().chain(inferred)
    }
}
