//! Symbol tables for the values in conditions, and operands resolved to columns.

pub(crate) mod operand;

use instances::{Symbol, UNKNOWN, Vocabulary};
use windowing::{Labels, PADDING, Tracker};

use crate::rules::Move;
use crate::rules::operand::Property;
use crate::symbols::operand::Column;

/// The type of a span that is not a chunk.
pub(crate) const OUTSIDE: Symbol = 0;

/// The type symbol of a document property that has no value, written `-`.
pub(crate) const NO_TYPE: Symbol = 1;

const NONE: &str = "-";

/// The values of labels and of span properties. A [`Tracker`] has those of other sources.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SymbolTables {
    /// The first is [`PADDING`].
    pub(crate) labels: Vocabulary,
    pub(crate) types: Vocabulary,
    pub(crate) texts: Vocabulary,
}

impl SymbolTables {
    pub(crate) fn new() -> Self {
        let [mut labels, mut types, texts] = [(); 3].map(|()| Vocabulary::default());
        labels.reserve("");
        types.intern("O");
        types.intern(NONE);
        Self {
            labels,
            types,
            texts,
        }
    }

    /// Returns the symbol of `value` in `column`, where a `value` of `None` is padding. Returns `None` if no
    /// target can have the value.
    pub(crate) fn intern(
        &mut self,
        tracker: &Tracker,
        column: Column,
        value: Option<&str>,
    ) -> Option<Symbol> {
        let Some(value) = value else {
            return (!matches!(column, Column::Property(_))).then_some(PADDING);
        };
        let text = &tracker.matching().apply(value);
        match column {
            Column::Labels => Some(self.labels.intern(value)),
            Column::Source(source_idx) => tracker.values(source_idx).get(text),
            Column::Property(Property::Text) => Some(self.texts.intern(text)),
            Column::Property(property) => match list_fixed_values(property) {
                Some(values) => Some(values.iter().position(|&other| other == value)? as Symbol),
                None => Some(self.types.intern(value)),
            },
        }
    }

    /// The inverse of [`intern`](Self::intern).
    pub(crate) fn get_value<'a>(
        &'a self,
        tracker: &'a Tracker,
        column: Column,
        symbol: Symbol,
    ) -> Option<&'a str> {
        match column {
            Column::Labels | Column::Source(_) if symbol == PADDING => None,
            Column::Labels => self.labels.name(symbol),
            Column::Source(source_idx) => tracker.values(source_idx).name(symbol),
            Column::Property(Property::Text) => self.texts.name(symbol),
            Column::Property(property) => match list_fixed_values(property) {
                Some(values) => Some(values[symbol as usize]),
                None => self.types.name(symbol),
            },
        }
    }
}

/// Each token's label as a symbol of `vocabulary`, or [`UNKNOWN`].
pub(crate) fn remap_labels(labels: &Labels, vocabulary: &Vocabulary) -> Vec<Symbol> {
    let names = labels.vocabulary.names();
    let new = Vec::from_iter(names.map(|name| vocabulary.get(name).unwrap_or(UNKNOWN)));
    Vec::from_iter(labels.symbols.iter().map(|&old| new[old as usize]))
}

/// Returns the values of an enumerated `property` in symbol order; `None` if they come from the corpus.
fn list_fixed_values(property: Property) -> Option<Vec<&'static str>> {
    match property {
        Property::Origin => Some(vec!["predicted", "echo", "capitals"]),
        Property::Size | Property::DocumentVotes | Property::DocumentSame => {
            Some(vec!["0", "1", "2", "3+"])
        }
        Property::DocumentMove => Some([&Move::ALL.map(|(_, name)| name)[..], &[NONE]].concat()),
        Property::Type
        | Property::Text
        | Property::DocumentType
        | Property::DocumentLonger
        | Property::DocumentShorter => None,
    }
}
