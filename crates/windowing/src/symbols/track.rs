//! The symbols of one source for every token of a corpus.

use std::ops::Range;
use std::sync::OnceLock;

use instances::{Symbol, UNKNOWN};

/// The values of one source for each token of a corpus.
///
/// A single value that did not occur in training is [`UNKNOWN`]. A set omits such values, and has no duplicates.
#[derive(Clone, Debug)]
pub struct Track {
    symbols: Vec<Symbol>,
    /// The token index of each symbol, if the source is set-valued. Most sets may be empty.
    token_indices: Option<Vec<u32>>,
    /// The offset of each token's set in `symbols`, up to one past the last token that has a value.
    starts: OnceLock<Vec<usize>>,
}

impl Track {
    /// The values of all tokens, concatenated: one per token if the source [is
    /// single](crate::Source::is_single).
    #[inline]
    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    /// Returns the values of the token at the corpus-wide index `token_idx`.
    #[inline]
    pub fn get(&self, token_idx: usize) -> &[Symbol] {
        let Some(token_indices) = &self.token_indices else {
            return self.symbols.get(token_idx..=token_idx).unwrap_or_default();
        };
        let starts = self.starts.get_or_init(|| {
            let mut starts = Vec::new();
            for (idx, &token_offset) in token_indices.iter().enumerate() {
                starts.resize(token_offset as usize + 1, idx);
            }
            starts.push(token_indices.len());
            starts
        });
        match starts.get(token_idx..) {
            Some(&[start, end, ..]) => &self.symbols[start..end],
            _ => &[],
        }
    }

    /// Calls `visit` with the token index and the symbol of each value.
    pub(crate) fn for_each_value(&self, mut visit: impl FnMut(usize, Symbol)) {
        for (idx, &symbol) in self.symbols.iter().enumerate() {
            let token_indices = self.token_indices.as_ref();
            visit(
                token_indices.map_or(idx, |token_indices| token_indices[idx] as usize),
                symbol,
            );
        }
    }

    /// Replaces the value of a token in a track of single values. An index out of range is ignored.
    pub(crate) fn set(&mut self, token_idx: usize, symbol: Symbol) {
        if let Some(old) = self.symbols.get_mut(token_idx) {
            *old = symbol;
        }
    }

    /// Gives `symbol` to the tokens that are `is_masked`, or removes their sets.
    pub(crate) fn mask_tokens(&mut self, is_masked: &[bool], symbol: Symbol) {
        let Some(token_indices) = &mut self.token_indices else {
            for (old, &is_masked) in self.symbols.iter_mut().zip(is_masked) {
                *old = if is_masked { symbol } else { *old };
            }
            return;
        };
        let is_kept = |&token_idx: &u32| is_masked.get(token_idx as usize) != Some(&true);
        let mut are_kept = token_indices.iter().map(is_kept);
        self.symbols.retain(|_| are_kept.next() == Some(true));
        token_indices.retain(is_kept);
        self.starts.take();
    }

    /// The track of the tokens in `ranges`, one range after another.
    pub(crate) fn select_tokens(&self, ranges: &[Range<usize>]) -> Self {
        let (mut symbols, mut token_indices, mut token_count) = (Vec::new(), Vec::new(), 0);
        for tokens in ranges {
            match self.get_members(tokens.clone()) {
                Some((members, indices)) => {
                    symbols.extend_from_slice(members);
                    token_indices.extend(
                        indices
                            .iter()
                            .map(|idx| idx - tokens.start as u32 + token_count),
                    );
                }
                None => symbols.extend_from_slice(&self.symbols[tokens.clone()]),
            }
            token_count += tokens.len() as u32;
        }
        Self {
            token_indices: self.token_indices.as_ref().map(|_| token_indices),
            ..Self::from_symbols(symbols)
        }
    }

    pub(crate) fn from_symbols(symbols: Vec<Symbol>) -> Self {
        Self {
            symbols,
            token_indices: None,
            starts: OnceLock::new(),
        }
    }

    /// `token_indices` has the token index of each symbol, in ascending order.
    pub(crate) fn from_sets(symbols: Vec<Symbol>, token_indices: Vec<u32>) -> Self {
        Self {
            token_indices: Some(token_indices),
            ..Self::from_symbols(symbols)
        }
    }

    /// Returns the set members of `tokens` and the token index of each; `None` for a single-valued source.
    pub(crate) fn get_members(&self, tokens: Range<usize>) -> Option<(&[Symbol], &[u32])> {
        let token_indices = self.token_indices.as_ref()?;
        let [start, end] = [tokens.start, tokens.end].map(|bound| {
            token_indices.partition_point(|&token_offset| (token_offset as usize) < bound)
        });
        Some((&self.symbols[start..end], &token_indices[start..end]))
    }
}

/// Moves the distinct symbols other than `UNKNOWN` to the front of `values`, and returns their count.
pub(crate) fn deduplicate_known(values: &mut [Symbol]) -> usize {
    values.sort_unstable();
    let (mut len, mut previous) = (0, UNKNOWN);
    for idx in 0..values.len() {
        let value = values[idx];
        values[len] = value;
        len += usize::from((value != previous) & (value != UNKNOWN));
        previous = value;
    }
    len
}
