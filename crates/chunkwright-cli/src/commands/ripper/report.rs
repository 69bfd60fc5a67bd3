//! The rules and their scores, as text or JSON.

use chunkwright_report::{Block, Column, Report, Section, Table};
use instances::{ClassCounts, Schema, Symbol, TableSchema};
use ripper::{Condition, RuleSet};
use serde_json::{Value, json};

use super::score::{Score, Source};

pub fn format_text(rules: &RuleSet, heading: &TableSchema, scores: &[Score]) -> String {
    let format_count = |rows: f64| ((rows * 100.0).round() / 100.0).to_string();
    let format_percent =
        |ratio: Option<f64>| ratio.map_or("-".to_owned(), |ratio| format!("{:.2}%", 100.0 * ratio));
    let mut lines = rules.describe(&heading.schema);
    lines.push(String::new());
    let scored = scores.iter().filter(|score| !score.confusion.is_empty());
    for score in scored.clone() {
        let (overall, source) = (score.confusion.count_overall(), score.source.title());
        let (correct, rows) = (
            format_count(overall.true_positives),
            format_count(overall.actual),
        );
        lines.push(format!(
            "{source} accuracy: {} ({correct} of {rows})",
            format_percent(overall.recall())
        ));
    }
    if let Some(score) = scored.clone().next_back() {
        let format_row = |(class, counts): (Symbol, ClassCounts<f64>)| {
            let name = score.get_class_name(class).to_owned();
            [
                name,
                format_count(counts.actual),
                format_percent(counts.precision()),
                format_percent(counts.recall()),
            ]
            .map(Into::into)
            .into()
        };
        let columns = [Column::left("class")]
            .into_iter()
            .chain(["rows", "precision", "recall"].map(Column::right));
        let table = Table {
            columns: columns.collect(),
            rows: score
                .confusion
                .count_by_class()
                .into_iter()
                .map(format_row)
                .collect(),
            ..Table::default()
        };
        let report = Report {
            sections: vec![Section::new(
                format!("{} by class", score.source.title()),
                [Block::Table(table)],
            )],
            ..Report::default()
        };
        lines.extend([String::new(), report.to_text().trim().to_owned()]);
    }
    lines.join("\n").trim_end().to_owned()
}

pub fn format_json(rules: &RuleSet, heading: &TableSchema, scores: &[Score]) -> String {
    let schema = &heading.schema;
    let conditions = rules
        .rules
        .iter()
        .map(|rule| &rule.conditions[..])
        .chain([&[][..]]);
    let described = rules
        .describe(schema)
        .into_iter()
        .zip(conditions)
        .zip(rules.outcomes());
    let described = described.map(|((text, conditions), outcome)| {
        json!({
            "text": text,
            "conditions": Vec::from_iter(conditions.iter().map(|&condition| condition_to_json(condition, schema))),
            "class": schema.classes.name(outcome.class),
            "covered": outcome.covered(),
            "wrong": outcome.wrong(),
            "confidence": outcome.confidence(),
        })
    });
    let mut report = json!({
        "accuracy": scores.last().and_then(|score| score.confusion.count_overall().recall()),
        "accuracy_on": scores.last().map(|score| score.source.key()),
        "class": heading.class_name,
        "rules": Vec::from_iter(described),
    });
    for score in scores {
        report[score.source.key()] = score_to_json(score);
    }
    format!("{report:#}")
}

fn condition_to_json(condition: Condition, schema: &Schema) -> Value {
    let feature = &schema.features[condition.feature()];
    let (operator, value) = match condition {
        Condition::Equals { value, .. } => ("=", json!(feature.values.name(value))),
        Condition::AtLeast { threshold, .. } => (">=", json!(threshold)),
        Condition::AtMost { threshold, .. } => ("<=", json!(threshold)),
        Condition::Contains { element, .. } => ("~", json!(feature.values.name(element))),
    };
    json!({ "feature": feature.name, "operator": operator, "value": value })
}

fn score_to_json(score: &Score) -> Value {
    let classes = score.confusion.count_by_class().into_iter().map(|(class, counts)| {
        json!({ "class": score.get_class_name(class), "rows": counts.actual, "precision": counts.precision(), "recall": counts.recall() })
    });
    let confusion = score.confusion.iter().map(|(actual, predicted, rows)| {
        json!({ "actual": score.get_class_name(actual), "predicted": score.get_class_name(predicted), "rows": rows })
    });
    let overall = score.confusion.count_overall();
    json!({
        "accuracy": overall.recall(),
        "rows": overall.actual,
        "classes": Vec::from_iter(classes),
        "confusion": Vec::from_iter(confusion),
    })
}

impl Source {
    fn title(self) -> &'static str {
        match self {
            Self::Training => "Training",
            Self::CrossValidation => "Cross-validation",
            Self::Test => "Test",
        }
    }

    fn key(self) -> &'static str {
        match self {
            Self::Training => "training",
            Self::CrossValidation => "cross_validation",
            Self::Test => "test",
        }
    }
}
