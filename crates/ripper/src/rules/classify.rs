//! Applying rules to rows.

use instances::{Classifier, FastMap, Rows, Schema, Symbol};

use crate::values::FeatureValues;
use crate::{Condition, Error, Outcome, RuleSet};

/// The prediction of a [`RuleSet`] for one row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// The class.
    pub class: Symbol,
    /// The rule's [confidence](crate::Outcome::confidence), from 0 to 1.
    pub confidence: f64,
    /// The rule's index in [`RuleSet::outcomes`], where the default comes last.
    pub rule: usize,
}

impl RuleSet {
    /// Classifies rows whose numbers and sets `schema` holds. It must number the values as the
    /// training schema did, and may have gained new ones since.
    ///
    /// # Errors
    /// If the rows are not as wide as the training rows, or `schema` does not match them or the
    /// rules.
    pub fn classify(&self, rows: &Rows, schema: &Schema) -> Result<Vec<Prediction>, Error> {
        let prediction = |(rule, outcome): (usize, &Outcome)| Prediction {
            class: outcome.class,
            confidence: outcome.confidence(),
            rule,
        };
        let by_rule: Vec<Prediction> = self.outcomes().enumerate().map(prediction).collect();
        self.map_first_match(rows, schema, &by_rule)
    }

    /// For each row, the item of `by_rule` that belongs to its first matching rule.
    fn map_first_match<T: Copy>(
        &self,
        rows: &Rows,
        schema: &Schema,
        by_rule: &[T],
    ) -> Result<Vec<T>, Error> {
        if rows.width() != self.n_features {
            return Err(Error::Width {
                expected: self.n_features,
                found: rows.width(),
            });
        }
        let values = FeatureValues::from_rows(rows, schema)?;
        if let Some(mismatched) = self
            .conditions()
            .find(|test| !matches_feature_kind(**test, &values))
        {
            return Err(Error::Kind(mismatched.feature()));
        }
        // Of the rules that start with a nominal value, a row need only try those with its own.
        let mut starting_with = vec![FastMap::<Symbol, Vec<usize>>::default(); rows.width()];
        let mut others = Vec::new();
        for (rule_idx, rule) in self.rules.iter().enumerate() {
            match rule.conditions.first() {
                Some(&Condition::Equals { feature, value }) => {
                    starting_with[feature]
                        .entry(value)
                        .or_default()
                        .push(rule_idx);
                }
                _ => others.push(rule_idx),
            }
        }
        let classify_row = |row: &[Symbol]| {
            let matches = |&rule_idx: &usize| {
                (self.rules[rule_idx].conditions.iter())
                    .all(|&test| evaluate_condition(test, row, &values))
            };
            let lists =
                (starting_with.iter().zip(row)).filter_map(|(by_value, value)| by_value.get(value));
            let first = lists
                .chain([&others])
                .fold(self.rules.len(), |first, candidates| {
                    let mut earlier = candidates
                        .iter()
                        .copied()
                        .take_while(|&rule_idx| rule_idx < first);
                    earlier.find(matches).unwrap_or(first)
                });
            by_rule[first]
        };
        Ok(rows.iter().map(classify_row).collect())
    }
}

/// For rules on nominal features. Others need [`RuleSet::classify`].
impl Classifier for RuleSet {
    type Error = Error;

    fn predict(&self, rows: &Rows) -> Result<Vec<Symbol>, Error> {
        let classes: Vec<Symbol> = self.outcomes().map(|outcome| outcome.class).collect();
        self.map_first_match(rows, &Schema::default(), &classes)
    }
}

fn matches_feature_kind(condition: Condition, values: &[FeatureValues]) -> bool {
    matches!(
        (condition, values.get(condition.feature())),
        (Condition::Equals { .. }, Some(_))
            | (
                Condition::AtLeast { .. } | Condition::AtMost { .. },
                Some(FeatureValues::Numbers(_))
            )
            | (Condition::Contains { .. }, Some(FeatureValues::Sets(_)))
    )
}

fn evaluate_condition(condition: Condition, row: &[Symbol], values: &[FeatureValues]) -> bool {
    let (cell, values) = (row[condition.feature()], &values[condition.feature()]);
    match condition {
        Condition::Equals { value, .. } => cell == value,
        Condition::AtLeast { threshold, .. } => values
            .number(cell)
            .is_some_and(|number| number >= threshold),
        Condition::AtMost { threshold, .. } => values
            .number(cell)
            .is_some_and(|number| number <= threshold),
        Condition::Contains { element, .. } => {
            values.elements(cell).binary_search(&element).is_ok()
        }
    }
}
