//! Feature names and kinds, and the strings that symbols stand for.

use serde::{Deserialize, Serialize};

use crate::vocabulary::{Symbol, Vocabulary};

/// What the names of a [`Feature`]'s values stand for. In any kind, a missing value is
/// [`UNKNOWN`](crate::UNKNOWN).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum FeatureKind {
    /// Categories: the names are opaque strings.
    #[default]
    Nominal,
    /// Numbers, as Rust parses them: see [`Feature::number`].
    Numeric,
    /// Sets of words, separated by white space: see [`Feature::intern_set`].
    Set,
}

/// One column of a table: its name and the names of its values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Feature {
    /// The name that rules and explanations print.
    pub name: String,
    /// The column's values.
    pub values: Vocabulary,
    /// What the values' names stand for.
    pub kind: FeatureKind,
}

/// The feature and class names of a table's symbols.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schema {
    /// One entry for each column.
    pub features: Vec<Feature>,
    /// The classes.
    pub classes: Vocabulary,
}

impl Feature {
    /// The name of `value` parsed as a finite number, if it is one.
    pub fn number(&self, value: Symbol) -> Option<f64> {
        let number: f64 = self.values.name(value)?.parse().ok()?;
        // Adding zero turns -0 into 0.
        number.is_finite().then_some(number + 0.0)
    }

    /// Interns the set `words`, and each of its words as a one-element set.
    pub fn intern_set(&mut self, words: &str) -> Symbol {
        for word in words.split_whitespace() {
            self.values.intern(word);
        }
        self.values.intern(words)
    }

    /// The symbols of the words in the set `value`, ascending and without repeats, or `None` if
    /// [`Self::intern_set`] did not make it.
    pub fn elements(&self, value: Symbol) -> Option<Vec<Symbol>> {
        let words = self.values.name(value)?.split_whitespace();
        let mut elements: Vec<Symbol> = words
            .map(|word| self.values.get(word))
            .collect::<Option<_>>()?;
        elements.sort_unstable();
        elements.dedup();
        Some(elements)
    }
}
