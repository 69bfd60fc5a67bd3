//! Evaluates a template over a block of tokens.
//!
//! Each step is one simple loop over the whole block. Whether a value is known is unpredictable, so no step
//! branches on it.

use std::ops::Range;

use instances::{Symbol, UNKNOWN};

use crate::encode::compiled_template::{CompiledTemplate, ResolvedAtom};
use crate::extract::sentence_bounds::SentenceBounds;
use crate::symbols::PADDING;
use crate::symbols::track::{Track, deduplicate_known};
use crate::symbols::tuple_interner::TupleInterner;

/// A wider range is deduplicated by sorting instead of pairwise comparison.
const MAX_PAIRWISE_RANGE: isize = 16;

/// Reusable buffers that hold the values of the template read last.
pub(crate) struct TemplateReader<'a> {
    tracks: &'a [Track],
    bounds: &'a SentenceBounds,
    /// The token of each value, as an offset from the start of the block.
    pub(crate) token_offsets: Vec<u32>,
    /// A duplicate value is replaced by [`UNKNOWN`].
    pub(crate) values: Vec<Symbol>,
    /// For each atom, its symbol in each value.
    columns: Vec<Vec<Symbol>>,
    sets: Vec<Vec<Symbol>>,
}

impl<'a> TemplateReader<'a> {
    pub(crate) fn new(tracks: &'a [Track], bounds: &'a SentenceBounds) -> Self {
        Self {
            tracks,
            bounds,
            token_offsets: Vec::new(),
            values: Vec::new(),
            columns: Vec::new(),
            sets: Vec::new(),
        }
    }

    pub(crate) fn read(
        &mut self,
        feature: &CompiledTemplate,
        tuples: &TupleInterner,
        tokens: Range<usize>,
    ) {
        match self.read_atoms(feature, tokens) {
            1 => std::mem::swap(&mut self.values, &mut self.columns[0]),
            n => tuples.find_all(&self.columns[..n], &mut self.values),
        }
    }

    /// Like [`read`](Self::read), but interns new conjunction values.
    pub(crate) fn learn(
        &mut self,
        feature: &CompiledTemplate,
        tuples: &mut TupleInterner,
        tokens: Range<usize>,
    ) {
        match self.read_atoms(feature, tokens) {
            1 => std::mem::swap(&mut self.values, &mut self.columns[0]),
            n => tuples.intern_all(&self.columns[..n], &mut self.values),
        }
    }

    /// Fills `token_offsets` and one column per atom. Returns the number of atoms.
    fn read_atoms(&mut self, feature: &CompiledTemplate, tokens: Range<usize>) -> usize {
        let atoms = &feature.atoms[..];
        if self.columns.len() < atoms.len() {
            self.columns.resize_with(atoms.len(), Vec::new);
        }
        self.columns.iter_mut().for_each(Vec::clear);
        self.token_offsets.clear();
        if feature.max_values == 1 {
            self.token_offsets.extend(0..tokens.len() as u32);
            for (column, atom) in self.columns.iter_mut().zip(atoms) {
                let symbols = self.tracks[atom.source_idx].symbols();
                self.bounds
                    .append_shifted(symbols, tokens.clone(), atom.first, column);
            }
            return atoms.len();
        }
        match (
            atoms,
            self.tracks[atoms[0].source_idx].get_members(tokens.clone()),
        ) {
            ([atom], None) if atom.last - atom.first < MAX_PAIRWISE_RANGE => {
                self.read_range(atom, tokens);
            }
            ([atom], Some((symbols, token_offsets))) if (atom.first, atom.last) == (0, 0) => {
                self.columns[0].extend(symbols);
                let first = tokens.start as u32;
                self.token_offsets.extend(
                    token_offsets
                        .iter()
                        .map(|token_offset| token_offset - first),
                );
            }
            _ => self.read_products(atoms, tokens),
        }
        atoms.len()
    }

    fn read_range(&mut self, atom: &ResolvedAtom, tokens: Range<usize>) {
        let (symbols, column) = (self.tracks[atom.source_idx].symbols(), &mut self.columns[0]);
        for offset in atom.first..=atom.last {
            let start = column.len();
            self.bounds
                .append_shifted(symbols, tokens.clone(), offset, column);
            self.token_offsets.extend(0..tokens.len() as u32);
            let (earlier, latest) = column.split_at_mut(start);
            for others in earlier.chunks_exact(tokens.len()) {
                for (symbol, &other) in latest.iter_mut().zip(others) {
                    *symbol = if *symbol == other { UNKNOWN } else { *symbol };
                }
            }
        }
    }

    /// Emits the Cartesian product of the atoms' value sets at each token.
    fn read_products(&mut self, atoms: &[ResolvedAtom], tokens: Range<usize>) {
        self.sets.resize_with(atoms.len(), Vec::new);
        for (token_offset, token_idx) in (0..).zip(tokens) {
            for (set, atom) in self.sets.iter_mut().zip(atoms) {
                set.clear();
                for offset in atom.first..=atom.last {
                    set.extend(match self.bounds.offset_token_index(token_idx, offset) {
                        Some(other) => self.tracks[atom.source_idx].get(other),
                        None => &[PADDING],
                    });
                }
                let len = deduplicate_known(set);
                set.truncate(len);
            }
            for mut combination in 0..self.sets.iter().map(Vec::len).product() {
                self.token_offsets.push(token_offset);
                for (column, set) in self.columns.iter_mut().zip(&self.sets) {
                    column.push(set[combination % set.len()]);
                    combination /= set.len();
                }
            }
        }
    }
}

/// Splits `tokens` into ranges of length at most `size`.
pub(crate) fn split_into_blocks(
    tokens: Range<usize>,
    size: usize,
) -> impl Iterator<Item = Range<usize>> {
    let end = tokens.end;
    tokens
        .step_by(size)
        .map(move |start| start..end.min(start + size))
}
