//! The per-feature part of the index: value groups, their codes, and the encoding of query values.
//!
//! A *value group* is a set of values that have the same distance to every query value. Under MVDM
//! and the divergences, it is the values with the same class distribution. A value rarer than
//! `min_frequency` (under overlap, any value) is a singleton group without a distribution, and
//! differs by 1 from all others. Each number or string is a singleton group too.

use instances::{Schema, Symbol};

use crate::distance::distribution::bound_magnitude;
use crate::distance::exact::{
    ClassProbability, compute_distribution_difference, compute_numeric_difference,
};
use crate::distance::string::StringDistanceIndex;
use crate::index::features::codebook::Codebook;
use crate::index::features::grouping::{Grouping, compute_value_distribution};
use crate::statistics::class_counts::{TrainingClasses, sum_counts};
use crate::statistics::features::FeatureStatistics;
use crate::util::jagged_array::JaggedArray;
use crate::util::symbol_map::SymbolMap;
use crate::util::value_text::{get_bounded_value_text, get_value_text, parse_number};
use crate::{Error, Metric};

/// The code of a group that no block contains.
const NO_CODE: u8 = u8::MAX;

/// The group of a value that does not occur in the training data.
pub(crate) const UNSEEN_GROUP: u32 = u32::MAX;

/// One feature value of a query, encoded for that feature's metric.
#[derive(Clone, Copy)]
pub(crate) struct QueryValue<'a> {
    pub group: u32,
    pub weight: f64,
    pub representation: Representation<'a>,
    /// False if leave-one-out or added rows have changed `weight` or `representation`, so that cached tables and
    /// terms do not apply.
    pub is_cacheable: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Representation<'a> {
    /// The value differs by 1 from every other group.
    Opaque,
    Distribution(&'a [ClassProbability]),
    Number {
        number: f64,
        range: f64,
    },
    Text(&'a str),
}

pub(crate) struct FeatureColumn {
    pub feature: usize,
    pub metric: Metric,
    pub weight: f64,
    pub n_classes: usize,
    /// Indexed by group. Groups are numbered in code order, and those with a distribution come
    /// first.
    pub distributions: JaggedArray<ClassProbability>,
    /// `Some` once rows were added to the model.
    pub added: Option<AddedGroups>,
    /// Each group's number, ascending up to the added groups. Empty unless the metric compares
    /// numbers.
    pub numbers: Vec<f64>,
    /// The minimum and maximum of `numbers`.
    pub span: Option<[f64; 2]>,
    /// The minimum and maximum number of each code.
    pub code_spans: Vec<[f64; 2]>,
    pub strings: Option<StringDistanceIndex>,
    pub codebook: Codebook,
    pub code_of_group: Vec<u8>,
    /// Each group's fraction of the training rows. Added groups have no entry.
    pub masses: Vec<f32>,
    group_of_symbol: SymbolMap,
}

/// One group for each value that added rows have introduced, or whose distribution they have
/// changed. These are numbered after the groups of the index.
#[derive(Default)]
pub(crate) struct AddedGroups {
    /// Empty for a group that has none.
    pub distributions: Vec<Vec<ClassProbability>>,
    /// See [`bound_magnitude`].
    pub max_magnitude: f32,
}

impl FeatureColumn {
    /// Returns `None` if `grouping` does not fit the values of `feature_stats`.
    pub fn new(
        feature_stats: &FeatureStatistics,
        strings: &[&str],
        classes: &TrainingClasses,
        min_frequency: u32,
        grouping: Grouping,
    ) -> Option<Self> {
        let FeatureStatistics {
            metric,
            counts,
            symbols,
            ..
        } = feature_stats;
        let Grouping {
            group_of_value,
            splits,
        } = grouping;
        let n_groups = *group_of_value.iter().max()? as usize + 1;
        if group_of_value.len() != symbols.len() || n_groups > symbols.len() {
            return None;
        }
        // Any one of a group's values represents it.
        let (mut values, mut masses) = (vec![0; n_groups], vec![0.0; n_groups]);
        for (value, &group) in group_of_value.iter().enumerate() {
            values[group as usize] = value;
            masses[group as usize] +=
                sum_counts(&counts[value]) as f32 / classes.of_row.len() as f32;
        }
        let codebook = Codebook::new(&masses, splits)?;

        let numbers = Vec::from_iter(
            values
                .iter()
                .map_while(|&value| feature_stats.numbers.get(value).copied()),
        );
        let strings = Vec::from_iter(
            values
                .iter()
                .map_while(|&value| strings.get(value).copied()),
        );
        let (mut code_of_group, mut code_spans) = (Vec::new(), Vec::new());
        for (code, &end) in (0..).zip(&codebook.ends) {
            if !numbers.is_empty() {
                code_spans.push([numbers[code_of_group.len()], numbers[end - 1]]);
            }
            code_of_group.resize(end, code);
        }
        let distributions = values.iter().map_while(|&value| {
            let mut distribution =
                compute_value_distribution(&counts[value], *metric, min_frequency).peekable();
            distribution.peek().is_some().then_some(distribution)
        });
        Some(Self {
            feature: feature_stats.feature,
            metric: *metric,
            weight: feature_stats.weight,
            n_classes: classes.len(),
            distributions: distributions.collect(),
            added: None,
            span: numbers
                .first()
                .zip(numbers.last())
                .map(|(&min, &max)| [min, max]),
            numbers,
            code_spans,
            strings: StringDistanceIndex::new(*metric, &strings),
            codebook,
            code_of_group,
            masses,
            group_of_symbol: symbols.iter().copied().zip(group_of_value).collect(),
        })
    }

    /// Returns the group of `symbol`, or [`UNSEEN_GROUP`].
    #[inline]
    pub fn find_group(&self, symbol: Symbol) -> u32 {
        self.group_of_symbol.get(symbol).unwrap_or(UNSEEN_GROUP)
    }

    /// Updates the group of `value` after a row with it was added to `feature_stats`. Returns true if
    /// the value has left a group of the index, whose stored rows must then move with it.
    pub fn update_value(
        &mut self,
        feature_stats: &FeatureStatistics,
        value: usize,
        min_frequency: u32,
    ) -> bool {
        let (symbol, n_indexed) = (feature_stats.symbols[value], self.masses.len());
        let mut group = self.find_group(symbol) as usize;
        let leaves_group = group < n_indexed && self.metric.compares_distributions();
        let added = self.added.get_or_insert_default();
        if leaves_group || group == UNSEEN_GROUP as usize {
            // It keeps its code, so the blocks remain valid.
            self.code_of_group
                .push(self.code_of_group.get(group).copied().unwrap_or(NO_CODE));
            group = n_indexed + added.distributions.len();
            self.group_of_symbol.insert(symbol, group as u32);
            added.distributions.push(Vec::new());
            if let (Some(&number), Some([min, max])) =
                (feature_stats.numbers.get(value), &mut self.span)
            {
                self.numbers.push(number);
                (*min, *max) = (min.min(number), max.max(number));
            }
        }
        if self.metric.compares_distributions() {
            let distribution = &mut added.distributions[group - n_indexed];
            *distribution = compute_value_distribution(
                &feature_stats.counts[value],
                self.metric,
                min_frequency,
            )
            .collect();
            added.max_magnitude = added
                .max_magnitude
                .max(bound_magnitude(self.metric, distribution));
        }
        leaves_group
    }

    /// Encodes this feature's value in the query `row`.
    #[inline]
    pub fn encode_value<'a>(
        &'a self,
        row: &[Symbol],
        schema: &'a Schema,
    ) -> Result<QueryValue<'a>, Error> {
        let symbol = row[self.feature];
        let group = self.find_group(symbol);
        let representation = if let Some([min, max]) = self.span {
            let range = max - min;
            parse_number(get_value_text(schema, self.feature, symbol)?).map_or(
                Representation::Opaque,
                |number| Representation::Number { number, range },
            )
        } else if self.strings.is_some() {
            Representation::Text(get_bounded_value_text(schema, self.feature, symbol)?)
        } else {
            self.distribution(group)
                .map_or(Representation::Opaque, Representation::Distribution)
        };
        Ok(QueryValue {
            group,
            weight: self.weight,
            representation,
            is_cacheable: self.added.is_none(),
        })
    }

    /// Returns the code of `group`. An unseen group is equidistant from all codes, and gets 0.
    pub fn code(&self, group: u32) -> u8 {
        self.code_of_group.get(group as usize).copied().unwrap_or(0)
    }

    /// Returns the code that is closest to `query_value`.
    pub fn find_nearest_code(&self, query_value: &QueryValue<'_>) -> u8 {
        match query_value.representation {
            Representation::Number { number, .. } => {
                self.code_spans[1..].partition_point(|span| span[0] <= number) as u8
            }
            _ => self.code(query_value.group),
        }
    }

    /// Returns the exact difference between the distribution `test` and the group `stored` of
    /// another value.
    #[inline]
    pub fn compute_distribution_difference(&self, test: &[ClassProbability], stored: u32) -> f64 {
        self.distribution(stored).map_or(1.0, |stored| {
            compute_distribution_difference(self.metric, test, stored)
        })
    }

    /// Returns the exact difference between `number` and the group `stored`.
    #[inline]
    pub fn compute_numeric_difference(&self, number: f64, stored: u32, range: f64) -> f64 {
        compute_numeric_difference(self.metric, number, self.numbers[stored as usize], range)
    }

    #[inline]
    pub fn distribution(&self, group: u32) -> Option<&[ClassProbability]> {
        if (group as usize) < self.distributions.len() {
            return Some(&self.distributions[group as usize]);
        }
        let added = (self.added.as_ref()?.distributions)
            .get((group as usize).checked_sub(self.masses.len())?)?;
        (!added.is_empty()).then_some(added)
    }
}
