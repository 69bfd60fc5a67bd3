//! Warnings about tables that parse but were probably misread.

use unicode_normalization::UnicodeNormalization;

use super::error::quote_truncated;
use super::{TableSchema, TableWarning};
use crate::{FastMap, Feature, FeatureKind, Instances, Vocabulary};

/// A column with more values than this is free text, and is not checked for near-duplicates.
const MAX_COMPARED_VALUES: usize = 100;

/// `known` is the heading that the table was read with, which has had its own warnings.
pub fn collect_warnings(
    heading: &TableSchema,
    instances: &Instances,
    known: Option<&TableSchema>,
) -> Vec<TableWarning> {
    let mut warnings = Vec::new();
    let TableSchema { schema, class_name } = heading;
    for (feature_idx, feature) in schema.features.iter().enumerate() {
        let n_known = known.map_or(0, |known| known.schema.features[feature_idx].values.len());
        match feature.kind {
            FeatureKind::Nominal => {
                warnings.extend(find_near_duplicate(&feature.name, &feature.values, n_known))
            }
            FeatureKind::Numeric if known.is_none() && is_row_counter(feature, instances.len()) => {
                let name = quote_truncated(&feature.name);
                warnings.push(TableWarning::new(format!(
                    "column {name} only numbers the rows, and may be best ignored"
                )));
            }
            _ => {}
        }
    }
    let n_known = known.map_or(0, |known| known.schema.classes.len());
    warnings.extend(find_near_duplicate(class_name, &schema.classes, n_known));
    if known.is_none() && schema.classes.len() == 1 {
        let name = quote_truncated(class_name);
        let warning = TableWarning::new(format!("column {name} has only one class"));
        warnings.push(warning.with_hint("class", "name another column"));
    }
    warnings
}

/// The first value after `n_known` that differs from an earlier one only in case, spacing, Unicode
/// form or a final full stop.
fn find_near_duplicate(column: &str, values: &Vocabulary, n_known: usize) -> Option<TableWarning> {
    if values.len() > MAX_COMPARED_VALUES {
        return None;
    }
    let mut normalised_names = FastMap::default();
    values.names().enumerate().find_map(|(symbol, name)| {
        let letters = name
            .trim_end_matches('.')
            .nfkc()
            .filter(|letter| !letter.is_whitespace());
        let earlier = normalised_names.insert(
            String::from_iter(letters.flat_map(char::to_lowercase)),
            name,
        )?;
        let [column, earlier, name] = [column, earlier, name].map(quote_truncated);
        (symbol >= n_known).then(|| {
            TableWarning::new(format!(
                "column {column} has both {earlier} and {name}, which count as different values"
            ))
        })
    })
}

/// Whether `feature` increases by 1 from row to row. In a table sorted by class, that leaks the class.
fn is_row_counter(feature: &Feature, n_rows: usize) -> bool {
    let is_next =
        |value| feature.number(value) == feature.number(value - 1).map(|number| number + 1.0);
    n_rows >= 10 && feature.values.len() == n_rows && (1..n_rows as u32).all(is_next)
}
