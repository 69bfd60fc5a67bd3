//! The training rows, laid out for counting.
//!
//! A row that occurs often, or has a weight of its own, is one *counted* entry. Any other has a
//! *single* entry for each occurrence, as 64 of those are counted by one operation on a word.
//! Within each kind the entries go by class, in the order of learning:
//!
//! ```text
//! entry   0    1    2  |  3  4  5  6  7
//! class   B    O    O  |  B  B  O  O  O
//! rows   70  900  200  |  1  1  1  1  1
//! ```
//!
//! The learner sees an entry as a list of *terms*, one for each of its nominal values and set
//! elements, and as a rank in each [`NumericColumn`].

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use instances::{FastMap, Instances, Schema, Symbol, UNKNOWN};

use crate::MAX_TOTAL_WEIGHT;
use crate::data::bitset::{DenseBitSet, SparseBitSet, range_words};
use crate::data::fixed_point::{ONE, Weight, to_fixed_point};
use crate::data::numeric_column::{Bound, NumericColumn};
use crate::values::FeatureValues;
use crate::{ClassOrder, Condition, Error};

/// How often a row must occur to become a counted entry.
pub const MIN_COUNTED_ROWS: usize = 16;

/// An index in [`TrainingTable::term_values`].
pub type Term = u32;

/// A [`Condition`] in the table's own numbering.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexedCondition {
    Has(Term),
    /// A bound on the numeric column with this index.
    Within(usize, Bound),
}

#[derive(Default)]
pub struct TrainingTable {
    pub n_features: usize,
    /// In the order of learning.
    pub classes: Vec<Class>,
    /// The duplicates in each counted entry.
    pub counted: Vec<DuplicateRows>,
    /// For each term, its feature and its value or element.
    pub term_values: Vec<(usize, Symbol)>,
    /// For each term, the entries that have it.
    pub covers: Vec<SparseBitSet>,
    pub numeric_columns: Vec<NumericColumn>,
    values: Vec<FeatureValues>,
    /// The terms of all entries, concatenated.
    terms: Vec<Term>,
    /// The start offset of each entry in `terms`, followed by the end offset of the last.
    starts: Vec<u32>,
}

pub struct Class {
    pub symbol: Symbol,
    pub n_rows: usize,
    pub weight: Weight,
    pub counted: Range<usize>,
    pub single: Range<usize>,
}

/// Identical rows.
#[derive(Clone, Copy)]
pub struct DuplicateRows {
    pub count: usize,
    pub row_weight: Weight,
}

/// A distinct row of one class.
type DistinctRow<'a> = (&'a [Symbol], DuplicateRows);

/// The terms of one feature's symbols. Vocabularies number from 0, so most need no hashing.
#[derive(Clone, Default)]
struct TermIndex {
    low: Vec<Option<Term>>,
    high: FastMap<Symbol, Option<Term>>,
}

impl TermIndex {
    /// The symbols below `n_low` are looked up in a list.
    fn slot(&mut self, symbol: Symbol, n_low: usize) -> &mut Option<Term> {
        let position = symbol as usize;
        if position >= n_low {
            return self.high.entry(symbol).or_default();
        }
        if position >= self.low.len() {
            self.low.resize(position + 1, None);
        }
        &mut self.low[position]
    }
}

impl DuplicateRows {
    pub fn weight(self) -> Weight {
        self.count as Weight * self.row_weight
    }

    fn is_counted(self) -> bool {
        self.count >= MIN_COUNTED_ROWS || self.row_weight != ONE
    }
}

impl TrainingTable {
    pub fn new(
        instances: &Instances,
        schema: &Schema,
        weights: Option<&[f64]>,
        order: &ClassOrder,
    ) -> Result<Self, Error> {
        let width = instances.rows().width();
        if let Some(weights) = weights {
            check_weights(weights, instances.len())?;
        }
        let values = FeatureValues::from_rows(instances.rows(), schema)?;
        check_size(instances, &values)?;
        let mut by_class = Vec::from_iter(group_distinct_rows(instances, weights));
        if by_class.is_empty() {
            return Err(Error::Empty);
        }
        sort_classes(&mut by_class, order);

        let mut table = Self {
            n_features: width,
            values,
            starts: vec![0],
            ..Self::default()
        };
        let mut rows = Vec::new();
        for (symbol, distinct) in &by_class {
            let start = rows.len();
            for &(row, duplicates) in distinct.iter().filter(|row| row.1.is_counted()) {
                rows.push(row);
                table.counted.push(duplicates);
            }
            table.classes.push(Class {
                symbol: *symbol,
                n_rows: distinct.iter().map(|row| row.1.count).sum(),
                weight: total_weight(distinct),
                counted: start..rows.len(),
                single: 0..0,
            });
        }
        for (class, (_, distinct)) in table.classes.iter_mut().zip(&by_class) {
            let start = rows.len();
            for &(row, duplicates) in distinct.iter().filter(|row| !row.1.is_counted()) {
                rows.extend(std::iter::repeat_n(row, duplicates.count));
            }
            class.single = start..rows.len();
        }
        table.index_rows(&rows);
        Ok(table)
    }

    pub fn n_entries(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of conditions that a rule can choose from.
    pub fn n_conditions(&self) -> usize {
        let n_numbers: usize = self
            .numeric_columns
            .iter()
            .map(|column| column.values.len())
            .sum();
        self.term_values.len() + 2 * n_numbers
    }

    /// The number of terms in an average entry.
    pub fn mean_term_count(&self) -> usize {
        self.terms.len().div_ceil(self.n_entries())
    }

    pub fn terms(&self, entry: usize) -> &[Term] {
        &self.terms[self.starts[entry] as usize..self.starts[entry + 1] as usize]
    }

    pub fn condition(&self, test: IndexedCondition) -> Condition {
        match test {
            IndexedCondition::Has(term) => {
                let (feature, value) = self.term_values[term as usize];
                match self.values[feature] {
                    FeatureValues::Sets(_) => Condition::Contains {
                        feature,
                        element: value,
                    },
                    _ => Condition::Equals { feature, value },
                }
            }
            IndexedCondition::Within(column_idx, bound) => {
                self.numeric_columns[column_idx].condition(bound)
            }
        }
    }

    /// The entries that pass all of `tests`.
    pub fn compute_cover(&self, tests: &[IndexedCondition]) -> SparseBitSet {
        let (first, others) = match tests {
            [IndexedCondition::Has(term), others @ ..] => {
                (self.covers[*term as usize].clone(), others)
            }
            _ => {
                let words = range_words(0..self.n_entries()).collect();
                (SparseBitSet { words }, tests)
            }
        };
        (others.iter()).fold(first, |cover, &test| self.filter_cover(cover, test))
    }

    /// The entries of `cover` that pass `test`.
    pub fn filter_cover(&self, mut cover: SparseBitSet, test: IndexedCondition) -> SparseBitSet {
        match test {
            IndexedCondition::Has(term) => cover.intersection(&self.covers[term as usize]),
            IndexedCondition::Within(column_idx, bound) => {
                cover.words.retain_mut(|word| {
                    word.1 = self.numeric_columns[column_idx].within(bound, *word);
                    word.1 != 0
                });
                cover
            }
        }
    }

    /// Keeps the members that pass `test`.
    pub fn retain(&self, members: &mut DenseBitSet, test: IndexedCondition) {
        match test {
            IndexedCondition::Has(term) => members.retain(&self.covers[term as usize]),
            IndexedCondition::Within(column_idx, bound) => {
                for (word_idx, bits) in members.words.iter_mut().enumerate() {
                    *bits = self.numeric_columns[column_idx].within(bound, (word_idx, *bits));
                }
            }
        }
    }

    /// Makes an entry of each row.
    fn index_rows(&mut self, rows: &[&[Symbol]]) {
        let mut terms_by_feature = vec![TermIndex::default(); self.n_features];
        self.terms.reserve(
            rows.len()
                * self
                    .values
                    .iter()
                    .filter(|values| matches!(values, FeatureValues::Nominal))
                    .count(),
        );
        for (entry, row) in rows.iter().enumerate() {
            for (feature, (value, values)) in row.iter().zip(&self.values).enumerate() {
                let symbols = match values {
                    // A rule about `UNKNOWN` would match every unseen value.
                    FeatureValues::Nominal if *value != UNKNOWN => std::slice::from_ref(value),
                    _ => values.elements(*value),
                };
                for &symbol in symbols {
                    let term = *terms_by_feature[feature]
                        .slot(symbol, rows.len())
                        .get_or_insert_with(|| {
                            self.term_values.push((feature, symbol));
                            self.covers.push(SparseBitSet::default());
                            (self.term_values.len() - 1) as Term
                        });
                    self.covers[term as usize].push(entry);
                    self.terms.push(term);
                }
            }
            self.starts.push(self.terms.len() as u32);
        }
        for (feature, values) in self.values.iter().enumerate() {
            if let FeatureValues::Numbers(_) = values {
                let numbers = rows.iter().map(|row| values.number(row[feature]));
                self.numeric_columns
                    .push(NumericColumn::new(feature, numbers));
            }
        }
    }
}

pub fn check_weights(weights: &[f64], rows: usize) -> Result<(), Error> {
    if weights.len() != rows {
        let found = weights.len();
        return Err(Error::Weights { rows, found });
    }
    let mut total = 0.0;
    for (row, &weight) in weights.iter().enumerate() {
        total += weight;
        if !(weight >= 0.0 && total <= MAX_TOTAL_WEIGHT) {
            return Err(Error::Weight { row, weight });
        }
    }
    Ok(())
}

fn check_size(instances: &Instances, values: &[FeatureValues]) -> Result<(), Error> {
    let mut cells = instances.len().saturating_mul(values.len() + 1);
    for (feature, values) in values.iter().enumerate() {
        if let FeatureValues::Sets(_) = values {
            let sizes = (instances.rows().iter()).map(|row| values.elements(row[feature]).len());
            cells = sizes.fold(cells, usize::saturating_add);
        }
    }
    u32::try_from(cells)
        .map(drop)
        .map_err(|_| Error::TooLarge(cells))
}

/// Each class's distinct rows, in order of first appearance. Rows without class or weight are
/// skipped.
fn group_distinct_rows<'a>(
    instances: &'a Instances,
    weights: Option<&[f64]>,
) -> BTreeMap<Symbol, Vec<DistinctRow<'a>>> {
    let mut positions = FastMap::default();
    let mut by_class = BTreeMap::<Symbol, Vec<DistinctRow>>::new();
    for (row_idx, (row, &class)) in instances.rows().iter().zip(instances.classes()).enumerate() {
        let row_weight = weights.map_or(ONE, |weights| to_fixed_point(weights[row_idx]));
        if class == UNKNOWN || row_weight == 0 {
            continue;
        }
        let distinct = by_class.entry(class).or_default();
        let position = *positions
            .entry((class, row_weight, row))
            .or_insert_with(|| {
                distinct.push((
                    row,
                    DuplicateRows {
                        count: 0,
                        row_weight,
                    },
                ));
                distinct.len() - 1
            });
        distinct[position].1.count += 1;
    }
    by_class
}

/// The sorts are stable, so equally frequent classes stay in symbol order.
fn sort_classes(by_class: &mut [(Symbol, Vec<DistinctRow>)], order: &ClassOrder) {
    match order {
        ClassOrder::RarestFirst => by_class.sort_by_cached_key(|class| total_weight(&class.1)),
        ClassOrder::CommonestFirst => {
            by_class.sort_by_cached_key(|class| Reverse(total_weight(&class.1)));
        }
        ClassOrder::Given(first) => by_class.sort_by_cached_key(|(symbol, distinct)| {
            let index = first.iter().position(|given| given == symbol);
            (index.unwrap_or(usize::MAX), total_weight(distinct))
        }),
    }
}

fn total_weight(distinct: &[DistinctRow]) -> Weight {
    distinct.iter().map(|row| row.1.weight()).sum()
}
