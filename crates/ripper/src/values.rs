//! The numbers and sets that the symbols of a feature encode.

use instances::{Feature, FeatureKind, Rows, Schema, Symbol, UNKNOWN};

use crate::Error;

/// One feature's parsed values, indexed by symbol. Only symbols that occur in the rows are parsed.
#[derive(Clone)]
pub enum FeatureValues {
    Nominal,
    Numbers(Vec<Option<f64>>),
    Sets(Vec<Option<Vec<Symbol>>>),
}

impl FeatureValues {
    /// Parses the values of each feature. A schema without features makes them all nominal.
    pub fn from_rows(rows: &Rows, schema: &Schema) -> Result<Vec<Self>, Error> {
        if schema.features.is_empty() {
            return Ok(vec![Self::Nominal; rows.width()]);
        }
        if schema.features.len() != rows.width() {
            return Err(Error::Schema {
                features: schema.features.len(),
                width: rows.width(),
            });
        }
        let values = |(feature_idx, feature): (usize, &Feature)| {
            let cells = rows.iter().map(|row| row[feature_idx]);
            Ok(match feature.kind {
                FeatureKind::Nominal => Self::Nominal,
                FeatureKind::Numeric => {
                    Self::Numbers(parse_values(cells, feature, Feature::number)?)
                }
                FeatureKind::Set => Self::Sets(parse_values(cells, feature, Feature::elements)?),
            })
        };
        schema.features.iter().enumerate().map(values).collect()
    }

    /// `None` if the value is missing or the feature is not numeric.
    pub fn number(&self, value: Symbol) -> Option<f64> {
        match self {
            Self::Numbers(numbers) => *numbers.get(value as usize)?,
            _ => None,
        }
    }

    /// Ascending. Empty if the value is missing or the feature is not set-valued.
    pub fn elements(&self, value: Symbol) -> &[Symbol] {
        match self {
            Self::Sets(sets) => sets.get(value as usize).and_then(Option::as_deref),
            _ => None,
        }
        .unwrap_or_default()
    }
}

fn parse_values<T: Clone>(
    cells: impl Iterator<Item = Symbol>,
    feature: &Feature,
    parse: impl Fn(&Feature, Symbol) -> Option<T>,
) -> Result<Vec<Option<T>>, Error> {
    let mut parsed = vec![None; feature.values.len()];
    for value in cells.filter(|&value| value != UNKNOWN) {
        if !matches!(parsed.get(value as usize), Some(Some(_))) {
            let found = parse(feature, value).ok_or_else(|| Error::Value {
                feature: feature.name.clone(),
                value: (feature.values.name(value))
                    .map_or_else(|| format!("#{value}"), str::to_owned),
            })?;
            parsed[value as usize] = Some(found);
        }
    }
    Ok(parsed)
}
