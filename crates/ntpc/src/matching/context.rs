//! Evaluates operands at the targets of a corpus.

use instances::Symbol;
use iob_io::Corpus;
use windowing::{PADDING, Track, Tracker};

use crate::rules::operand::Anchor;
use crate::spans::SpanTable;
use crate::symbols::operand::{Column, ResolvedOperand};
use crate::targets::Targets;

/// An operand index and the symbol that the operand must have.
pub(crate) type Condition = (usize, Symbol);

pub(crate) struct MatchContext<'a> {
    /// Indexed by operand index.
    pub(crate) operands: &'a [ResolvedOperand],
    pub(crate) targets: &'a Targets,
    /// The current label of each token, as a symbol of `SymbolTables::labels`.
    pub(crate) labels: Vec<Symbol>,
    pub(crate) sources: Sources<'a>,
    /// `Some` if the targets are spans.
    pub(crate) spans: Option<&'a SpanTable>,
}

pub(crate) enum Sources<'a> {
    /// Precomputed for every token.
    Tracks(&'a [Track]),
    /// Computed per lookup. All sources must be local.
    OnDemand(&'a Tracker, &'a Corpus),
}

impl MatchContext<'_> {
    /// Calls `predicate` with the operand's values at the target from left to right, and returns whether any
    /// satisfies it.
    #[inline]
    pub(crate) fn any(
        &self,
        operand_idx: usize,
        target_idx: usize,
        mut predicate: impl FnMut(Symbol) -> bool,
    ) -> bool {
        let operand = &self.operands[operand_idx];
        if let (Column::Property(property), Some(spans)) = (operand.column, self.spans) {
            return predicate(spans.property(property)[target_idx]);
        }
        let target = self.targets.list[target_idx];
        let (tokens, sentence) = (target.tokens(), target.sentence());
        let (first_token, last_token) = (tokens.start as isize, tokens.end as isize - 1);
        let (from, to) = match operand.anchor {
            Anchor::First => (first_token, first_token),
            Anchor::Last => (last_token, last_token),
            Anchor::Whole => (
                if operand.first > 0 {
                    last_token
                } else {
                    first_token
                },
                if operand.last < 0 {
                    first_token
                } else {
                    last_token
                },
            ),
        };
        (from + operand.first..to + operand.last + 1).any(|token_idx| {
            // A negative index wraps to a large one, which is outside the sentence too.
            let token_idx = token_idx as usize;
            match (operand.column, &self.sources) {
                _ if !sentence.contains(&token_idx) => predicate(PADDING),
                (Column::Source(source_idx), Sources::Tracks(tracks)) => {
                    let symbols = tracks[source_idx].get(token_idx);
                    symbols.iter().any(|&symbol| predicate(symbol))
                }
                (Column::Source(source_idx), Sources::OnDemand(tracker, corpus)) => {
                    let (cells, idx) = (
                        corpus.sentence(target.sentence_idx()),
                        token_idx - sentence.start,
                    );
                    predicate(tracker.symbol_at(source_idx, cells, idx))
                }
                _ => predicate(self.labels[token_idx]),
            }
        })
    }
}
