//! Invariants of any table that parses.

use instances::{
    DecimalMark, FeatureKind, Instances, Schema, Table, TableError, TableOptions, UNKNOWN,
};

use crate::Choices;

/// Reads a table with the chosen options, and again under its own heading.
pub fn check_table(
    mut choices: Choices,
    read: impl Fn(&TableOptions) -> Result<Table, TableError>,
) {
    let first = || "1".to_owned();
    let mut options = TableOptions {
        header: choices.among(&[None, Some(true), Some(false)]),
        separator: choices.among(&[None, Some(b';')]),
        decimal: choices.among(&[None, Some(DecimalMark::Comma)]),
        class: choices.among(&[None, Some(first())]),
        weight: choices.among(&[None, Some("2".to_owned())]),
        ignore: choices.among(&[vec![], vec![first()]]),
        kinds: choices.among(&[
            vec![],
            vec![(first(), FeatureKind::Set)],
            vec![(first(), FeatureKind::Numeric)],
        ]),
        ..TableOptions::default()
    };
    let Ok(table) = read(&options) else { return };
    check_symbols(&table.instances, &table.heading.schema);
    if let Some(weights) = &table.weights {
        assert_eq!(weights.len(), table.instances.len());
        assert!(
            weights
                .iter()
                .all(|weight| weight.is_finite() && *weight >= 0.0)
        );
    }
    options.like = Some(table.heading);
    if let Ok(again) = read(&options) {
        check_symbols(&again.instances, &again.heading.schema);
    }
}

/// Each symbol is missing, or has a name that suits its column.
pub fn check_symbols(instances: &Instances, schema: &Schema) {
    assert_eq!(instances.rows().width(), schema.features.len());
    for (row, &class) in instances.rows().iter().zip(instances.classes()) {
        assert!(class == UNKNOWN || schema.classes.name(class).is_some());
        for (&value, feature) in row.iter().zip(&schema.features) {
            let has_name = match feature.kind {
                FeatureKind::Nominal => feature.values.name(value).is_some(),
                FeatureKind::Numeric => feature.number(value).is_some(),
                FeatureKind::Set => feature.elements(value).is_some(),
            };
            assert!(has_name || value == UNKNOWN, "{feature:?}");
        }
    }
}
