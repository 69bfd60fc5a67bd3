//! Deciding how much of each value of a source a saved model may hold.

use instances::{Symbol, UNKNOWN};

use crate::privacy::rarity::{DocumentCount, DocumentIndex, is_identifier};
use crate::symbols::PADDING;
use crate::symbols::track::Track;
use crate::symbols::value_table::ValueTable;
use crate::template::source::{Input, Source, TerminalStep, Transform};

/// How a saved model holds one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exposure {
    Readable,
    Hashed,
    Omitted,
}

impl Source {
    /// The source whose values this one gives: itself, or the one in the brackets of `elsewhere` or `usual`.
    pub(crate) fn value_source(&self) -> &Self {
        self.parts().last().unwrap_or(self)
    }

    /// Whether its values are made from the characters of cells, and not taken from a fixed set
    /// such as labels, capitalisation types or cluster names.
    pub fn has_open_values(&self) -> bool {
        let source = self.value_source();
        let is_closed = |transform: &Transform| {
            use Transform::{Bias, Cluster, Length, VectorClass};
            matches!(transform, Bias | Cluster(_) | Length | VectorClass)
        };
        matches!(source.input, Input::Column(_))
            && matches!(source.terminal_step, None | Some(TerminalStep::Ngrams(_)))
            && !source.transforms.iter().any(is_closed)
    }

    /// Whether its values contain letters or digits of the corpus's cells, as `lower` and
    /// `suffix3` do, but `shape`, `captype` and `entities` do not.
    pub(crate) fn quotes_text(&self) -> bool {
        let is_shape = |one: &Transform| matches!(one, Transform::Shape | Transform::FullShape);
        self.has_open_values() && !self.value_source().transforms.iter().any(is_shape)
    }
}

/// Decides the exposure of each of `values` from its occurrences in `track`. `is_rare_identifier` has an entry
/// for each token; `was_readable` for each value that a concealed model already held.
pub(crate) fn decide_exposures(
    values: &ValueTable,
    track: &Track,
    documents: &DocumentIndex,
    is_rare_identifier: &[bool],
    was_readable: &[bool],
) -> Vec<Exposure> {
    #[derive(Clone, Copy, Default)]
    struct Usage {
        documents: DocumentCount,
        is_in_identifier: bool,
        is_in_other_token: bool,
    }
    let mut usages = vec![Usage::default(); values.len()];
    track.for_each_value(|token_idx, symbol| {
        if symbol != UNKNOWN {
            let usage = &mut usages[symbol as usize];
            documents.count_occurrence(token_idx, &mut usage.documents);
            usage.is_in_identifier |= is_rare_identifier[token_idx];
            usage.is_in_other_token |= !is_rare_identifier[token_idx];
        }
    });
    let decide = |(symbol, usage): (Symbol, Usage)| {
        let text = values.text(symbol);
        let is_public = was_readable.get(symbol as usize) == Some(&true) || text == Some("");
        if symbol == PADDING || is_public || !usage.documents.is_rare() {
            Exposure::Readable
        } else if (usage.is_in_identifier && !usage.is_in_other_token) || is_identifier(text) {
            Exposure::Omitted
        } else {
            Exposure::Hashed
        }
    };
    (0..).zip(usages).map(decide).collect()
}
