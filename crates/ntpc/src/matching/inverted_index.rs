//! Finds the matches of a token rule by visiting only the occurrences of its rarest value.

use std::ops::ControlFlow;

use instances::Symbol;
use windowing::{PADDING, Track, Tracker};

use crate::matching::context::{Condition, MatchContext};
use crate::symbols::operand::{Column, ResolvedOperand};

/// The tokens at which each value occurs. The targets of the context must be single tokens.
pub(crate) struct InvertedIndex {
    labels: Postings,
    sources: Vec<Postings>,
    /// For each label, the tokens that rules have given it, in order.
    relabelled: Vec<Vec<u32>>,
}

struct Postings {
    /// The tokens that have each value, concatenated in symbol order.
    tokens: Vec<u32>,
    /// The offset of each value's tokens in `tokens`, followed by the end offset.
    starts: Vec<usize>,
}

impl InvertedIndex {
    /// `tracks` are those of `tracker`.
    pub(crate) fn new(
        labels: &[Symbol],
        n_labels: usize,
        tracker: &Tracker,
        tracks: &[Track],
    ) -> Self {
        let postings = |(source_idx, track): (usize, &Track)| {
            let n_values = tracker.values(source_idx).len();
            if tracker.sources()[source_idx].is_single() {
                return Postings::new(track.symbols(), 0.., n_values);
            }
            let repeated =
                |token_idx| std::iter::repeat_n(token_idx as u32, track.get(token_idx).len());
            Postings::new(
                track.symbols(),
                (0..labels.len()).flat_map(repeated),
                n_values,
            )
        };
        Self {
            labels: Postings::new(labels, 0.., n_labels),
            sources: tracks.iter().enumerate().map(postings).collect(),
            relabelled: vec![Vec::new(); n_labels],
        }
    }

    /// Visits the tokens where all conditions hold: each once and in order, unless some were relabelled.
    pub(crate) fn for_each_match(
        &self,
        context: &MatchContext<'_>,
        conditions: &[Condition],
        mut visit: impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut check = |token_idx| {
            let holds = |&(operand_idx, expected): &Condition| {
                context.any(operand_idx, token_idx, |symbol| symbol == expected)
            };
            if conditions.iter().all(holds) {
                visit(token_idx)?;
            }
            ControlFlow::Continue(())
        };
        let indexed = conditions.iter().filter(|&&(_, symbol)| symbol != PADDING);
        let lists = indexed.map(|&(operand_idx, symbol)| {
            let operand = context.operands[operand_idx];
            match operand.column {
                Column::Source(source_idx) => {
                    (operand, [self.sources[source_idx].get_tokens(symbol), &[]])
                }
                _ => (
                    operand,
                    [
                        self.labels.get_tokens(symbol),
                        &self.relabelled[symbol as usize],
                    ],
                ),
            }
        });
        let cost = |(operand, [tokens, _]): &(ResolvedOperand, [&[u32]; 2])| {
            tokens.len() * (operand.first.abs_diff(operand.last) + 1)
        };
        let n_tokens = context.labels.len();
        let Some((operand, lists)) = lists.min_by_key(cost) else {
            return (0..n_tokens).try_for_each(check);
        };
        for tokens in lists {
            // Visit once each token whose offset range contains one of `tokens`.
            let mut end = 0;
            for &token in tokens {
                let start = (token as isize - operand.last).max(end);
                end = (token as isize - operand.first + 1).clamp(0, n_tokens as isize);
                (start..end).try_for_each(|token_idx| check(token_idx as usize))?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Sets the label of `tokens` to `label`, in both `context` and the index.
    pub(crate) fn relabel(
        &mut self,
        context: &mut MatchContext<'_>,
        tokens: &[usize],
        label: Symbol,
    ) {
        // Stale postings are harmless, because every candidate token is checked.
        let relabelled = &mut self.relabelled[label as usize];
        for &token_idx in tokens {
            context.labels[token_idx] = label;
            relabelled.push(token_idx as u32);
        }
        relabelled.sort();
        relabelled.dedup();
    }
}

impl Postings {
    /// A counting sort of `token_indices` by their `symbols`. Unknown symbols share a last bucket, which
    /// saves a branch that could not be predicted.
    fn new(symbols: &[Symbol], token_indices: impl Iterator<Item = u32>, n_values: usize) -> Self {
        let bucket = |symbol: Symbol| (symbol as usize).min(n_values);
        let mut starts = vec![0; n_values + 3];
        symbols
            .iter()
            .for_each(|&symbol| starts[bucket(symbol) + 2] += 1);
        (1..starts.len()).for_each(|idx| starts[idx] += starts[idx - 1]);
        // Each bucket's cursor is stored one entry later, so filling the bucket leaves it at the next bucket's
        // start.
        let mut tokens = vec![0; symbols.len()];
        for (&symbol, token_idx) in symbols.iter().zip(token_indices) {
            let cursor = &mut starts[bucket(symbol) + 1];
            tokens[*cursor] = token_idx;
            *cursor += 1;
        }
        Self { tokens, starts }
    }

    fn get_tokens(&self, symbol: Symbol) -> &[u32] {
        &self.tokens[self.starts[symbol as usize]..self.starts[symbol as usize + 1]]
    }
}
