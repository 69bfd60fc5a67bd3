//! Predictions as CSV.

use anyhow::Result;
use instances::Symbol;
use spreadsheet_csv::escape_formula;

use super::score::{Run, Source};

pub fn to_csv(run: &Run) -> Result<Vec<u8>> {
    let classes = &run.table.heading.schema.classes;
    let format_class =
        |class: Symbol| escape_formula(classes.name(class).unwrap_or_default()).into_owned();
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["row", "predicted", "confidence", "rule", "actual"])?;
    for ((prediction, &actual), row) in run
        .predictions
        .iter()
        .zip(run.table.instances.classes())
        .zip(1_usize..)
    {
        let Some(prediction) = prediction else {
            continue;
        };
        // Each fold has rules of its own, which are not printed.
        let rule =
            (run.source != Source::CrossValidation).then(|| (prediction.rule + 1).to_string());
        let confidence = format!("{:.4}", prediction.confidence);
        writer.write_record([
            row.to_string(),
            format_class(prediction.class),
            confidence,
            rule.unwrap_or_default(),
            format_class(actual),
        ])?;
    }
    Ok(writer.into_inner()?)
}
