//! Changing labels while keeping their sequence well formed, with a record of each change.

use std::ops::Range;

use instances::Symbol;
use iob_io::{Scheme, Span, spans};
use windowing::Labels;

/// Corrected labels, and the log of changes that produced them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Correction {
    /// One label a token. The vocabulary extends that of the predictions.
    pub labels: Labels,
    /// Every change in the order made: rule by rule, then the repairs.
    ///
    /// Replaying those of the first n rules gives the chunks that those rules alone would give.
    pub changes: Vec<Change>,
}

/// One label replaced by another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    /// The corpus-wide token index.
    pub token_idx: usize,
    /// The rule that caused it, from 0.
    pub rule_idx: usize,
    /// The label before.
    pub from: Symbol,
    /// The label after.
    pub to: Symbol,
    /// Whether it only repairs a prefix at or beside a token rule's change, which changes no chunk.
    pub is_repair: bool,
}

impl Correction {
    /// The label of each token.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.labels.symbols.iter().map(|&symbol| self.name(symbol))
    }

    /// The label that a symbol of `labels` or `changes` stands for.
    pub fn name(&self, symbol: Symbol) -> &str {
        self.labels.vocabulary.name(symbol).unwrap_or_default()
    }

    pub(crate) fn set(&mut self, token_idx: usize, to: Symbol, rule_idx: usize, is_repair: bool) {
        let from = std::mem::replace(&mut self.labels.symbols[token_idx], to);
        if from != to {
            self.changes.push(Change {
                token_idx,
                rule_idx,
                from,
                to,
                is_repair,
            });
        }
    }

    /// Re-encodes in `scheme` the prefixes of `region` and of one token on either side. If `replacement` is
    /// given, it replaces the spans in `region`; its offsets are relative to `region.start`.
    ///
    /// In every scheme a prefix depends only on the two adjacent tokens, so two tokens of context on either side
    /// suffice.
    pub(crate) fn rewrite_prefixes(
        &mut self,
        scheme: Scheme,
        sentence: &Range<usize>,
        region: &Range<usize>,
        replacement: Option<&[Span<'_>]>,
        rule_idx: usize,
    ) {
        let widen = |by| {
            region.start.saturating_sub(by).max(sentence.start)..sentence.end.min(region.end + by)
        };
        let window = widen(2);
        // BIOES marks both ends of a span, so it cannot merge with the labels around it.
        let replacement_labels = replacement.map(|spans| Scheme::Bioes.encode(spans, region.len()));
        let labels = window.clone().map(|token_idx| match &replacement_labels {
            Some(replacement_labels) if region.contains(&token_idx) => {
                &replacement_labels[token_idx - region.start]
            }
            _ => self.name(self.labels.symbols[token_idx]),
        });
        let encoded = scheme.encode(&spans(labels), window.len());
        for token_idx in widen(1) {
            let label = self
                .labels
                .vocabulary
                .intern(&encoded[token_idx - window.start]);
            self.set(token_idx, label, rule_idx, replacement.is_none());
        }
    }
}
