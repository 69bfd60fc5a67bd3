//! Templates resolved to track indices, with their maps from value to attribute.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::OnceLock;

use instances::{FastMap, Symbol, UNKNOWN, Vocabulary};

use crate::template::source::{Atom, Source, Template};

/// A template resolved against a `Tracker`. It is rebuilt when an encoder is deserialised.
#[derive(Clone, Debug)]
pub(crate) struct CompiledTemplate {
    pub(crate) atoms: Vec<ResolvedAtom>,
    /// The maximum number of values per token.
    pub(crate) max_values: usize,
    attributes: AttributeMap,
    /// The names of a conjunction's values, computed on first use.
    pub(crate) value_names: OnceLock<Vocabulary>,
}

/// The attribute of each value.
#[derive(Clone, Debug)]
enum AttributeMap {
    /// The values in the range map to consecutive attributes from the given one. A pruned conjunction has this
    /// form, and then needs no table lookup.
    Contiguous(Range<Symbol>, Symbol),
    /// Indexed by value, with [`UNKNOWN`] for no attribute. The last entry is `UNKNOWN`, and covers all larger
    /// values.
    Lookup(Vec<Symbol>),
}

impl AttributeMap {
    const NONE: Self = Self::Contiguous(0..0, 0);
}

/// An atom, with its source as a track's index.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ResolvedAtom {
    pub(crate) source_idx: usize,
    pub(crate) first: isize,
    pub(crate) last: isize,
}

impl CompiledTemplate {
    /// `None` if a source has no index.
    pub(crate) fn new(
        template: &Template,
        source_indices: &FastMap<&Source, usize>,
    ) -> Option<Self> {
        let atoms = template.atoms().iter().map(|atom| {
            let source_idx = *source_indices.get(atom.source())?;
            Some(ResolvedAtom {
                source_idx,
                first: atom.first,
                last: atom.last,
            })
        });
        Some(Self {
            atoms: atoms.collect::<Option<_>>()?,
            max_values: template.atoms().iter().map(Atom::max_values).product(),
            attributes: AttributeMap::NONE,
            value_names: OnceLock::new(),
        })
    }

    pub(crate) fn source_indices(&self) -> impl Iterator<Item = usize> + Clone {
        self.atoms.iter().map(|atom| atom.source_idx)
    }

    /// Replaces each value by its attribute, or by [`UNKNOWN`].
    pub(crate) fn to_attributes(&self, values: &mut [Symbol]) {
        match &self.attributes {
            AttributeMap::Contiguous(range, first) => {
                for value in values {
                    let idx = value.wrapping_sub(range.start);
                    let is_known = idx < range.end - range.start;
                    *value = select_unpredictable(is_known, first.wrapping_add(idx), UNKNOWN);
                }
            }
            AttributeMap::Lookup(table) => {
                let last = table.len() - 1;
                for value in values {
                    *value = table[last.min(*value as usize)];
                }
            }
        }
    }

    /// Maps `value` to `attribute`. Returns `false`, and changes nothing, if `value` is already mapped.
    pub(crate) fn add_attribute(&mut self, value: Symbol, attribute: Symbol) -> bool {
        match &mut self.attributes {
            AttributeMap::Contiguous(range, first) if range.start == range.end => {
                (*range, *first) = (value..value + 1, attribute);
            }
            AttributeMap::Contiguous(range, first)
                if (value, attribute) == (range.end, *first + range.len() as Symbol) =>
            {
                range.end += 1;
            }
            AttributeMap::Contiguous(range, _) => {
                let mut table = Vec::from_iter(0..=range.end);
                self.to_attributes(&mut table);
                self.attributes = AttributeMap::Lookup(table);
                return self.add_attribute(value, attribute);
            }
            AttributeMap::Lookup(table) => {
                let value = value as usize;
                if table.len() < value + 2 {
                    table.resize(value + 2, UNKNOWN);
                } else if table[value] != UNKNOWN {
                    return false;
                }
                table[value] = attribute;
            }
        }
        true
    }

    /// Clears everything that depends on value symbols.
    pub(crate) fn clear(&mut self) {
        self.attributes = AttributeMap::NONE;
        self.value_names.take();
    }
}
