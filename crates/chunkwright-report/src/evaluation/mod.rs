//! Reports of scores, errors and comparisons.

pub(crate) mod error_analysis;
pub(crate) mod format;

use bootstrap_eval::{
    Analyse, Bootstrap, Contrast, Criterion, Measure, Mode, Resampling, ScoreWithInterval, Summary,
};

use crate::document::{Block, Cell, Column, Report, Section, Table};
use crate::evaluation::error_analysis::{
    build_confusion_table, build_error_blocks, select_frequent_types,
};
use crate::evaluation::format::{format_count, format_percent, format_type_name};

impl Report {
    /// The scores of one system, overall and by type.
    pub fn of_scores(summary: &Summary) -> Self {
        let mut columns = vec![Column::left("type")];
        columns.extend(["precision", "recall", "F"].map(Column::right));
        columns.extend(
            summary
                .bootstrap
                .map(|bootstrap| Column::right(format_interval_title(&bootstrap))),
        );
        columns.extend(["gold", "predicted", "correct"].map(Column::right));
        let row = |name: &str, ScoreWithInterval { score, interval }: &ScoreWithInterval| {
            let mut cells = vec![name.to_owned()];
            cells.extend([score.precision, score.recall, score.f1].map(format_percent));
            let ends = interval.map(|interval| {
                format!(
                    "{} to {:>5}",
                    format_percent(interval.low),
                    format_percent(interval.high)
                )
            });
            cells.extend(summary.bootstrap.map(|_| ends.unwrap_or_default()));
            cells.extend(
                [score.gold, score.predicted, score.correct].map(|count| count.to_string()),
            );
            cells.into_iter().map(Cell::from).collect()
        };
        let types = summary
            .by_type
            .iter()
            .map(|(kind, score)| row(format_type_name(kind), score));
        let outer = summary.outer.map(|score| {
            let interval = None;
            row("outer layer", &ScoreWithInterval { score, interval })
        });
        let totals = outer
            .into_iter()
            .chain([row("all types", &summary.overall)]);
        let rows = types.chain(totals).collect();

        let mut facts = describe_evaluation(summary);
        let is_comparable = summary
            .schemes
            .as_ref()
            .is_none_or(|[gold, predicted]| gold == predicted);
        let caveat = if is_comparable {
            ""
        } else {
            " (of labels as written, in two schemes)"
        };
        facts.push((
            "accuracy",
            format!("{}{caveat}", format_percent(summary.accuracy)),
        ));
        facts.extend(
            summary
                .bootstrap
                .as_ref()
                .zip(summary.resampling)
                .map(describe_samples),
        );
        let table = Table {
            caption: String::new(),
            columns,
            rows,
        };
        Self {
            sections: vec![Section::new("", [Block::Table(table), Block::facts(facts)])],
            ..Self::default()
        }
    }

    /// The scores, the confusion table and the errors in their sentences. `summary` is that of `paired`.
    pub fn of_errors(paired: &impl Analyse, summary: &Summary) -> Self {
        let (analysis, types) = (paired.analyse(), select_frequent_types(summary));
        let [gold, predicted] = paired.names();
        let mut report = Self::of_scores(summary);
        report.title = format!("F {}", format_percent(summary.overall.score.f1));
        report.subtitle = if gold == predicted {
            gold.to_owned()
        } else {
            format!("{predicted} against {gold}")
        };
        report.sections[0].title = "Scores".to_owned();
        report.sections.push(Section::new(
            "Confusion",
            [Block::Table(build_confusion_table(
                &analysis,
                &types,
                summary.by_type.len(),
            ))],
        ));
        report.sections.push(Section::new(
            "Errors",
            build_error_blocks(paired, &analysis, &types),
        ));
        report
    }

    /// Two systems side by side, with their difference and its test.
    pub fn of_contrast(contrast: &Contrast, names: [&str; 2]) -> Self {
        let Contrast {
            comparison,
            bootstrap,
            resampling,
            first,
            second,
        } = contrast;
        let row = |(name, summary): (&str, &Summary)| {
            let score = summary.overall.score;
            let values = [score.precision, score.recall, score.f1].map(format_percent);
            [name.into()]
                .into_iter()
                .chain(values.map(Cell::from))
                .collect()
        };
        let columns = [Column::left("system")]
            .into_iter()
            .chain(["precision", "recall", "F"].map(Column::right));
        let table = Table {
            caption: String::new(),
            columns: columns.collect(),
            rows: names.into_iter().zip([first, second]).map(row).collect(),
        };
        let signed = |share: f64| format!("{:+.2}", 100.0 * share);
        let difference = comparison.difference;
        let interval = format_interval_title(bootstrap);
        let p_value = if comparison.p_value < 5e-5 {
            format!("{:.1e}", comparison.p_value)
        } else {
            format!("{:.4}", comparison.p_value)
        };
        let mut facts = vec![
            (
                "difference",
                format!(
                    "{} {}, first minus second",
                    signed(difference.observed),
                    get_measure_name(bootstrap.measure)
                ),
            ),
            (
                &interval,
                format!("{} to {}", signed(difference.low), signed(difference.high)),
            ),
            (
                "p-value",
                format!("{p_value}, two-sided, by approximate randomisation"),
            ),
        ];
        facts.extend(describe_evaluation(first).into_iter().take(2));
        facts.push(describe_samples((bootstrap, *resampling)));
        Self {
            sections: vec![Section::new("", [Block::Table(table), Block::facts(facts)])],
            ..Self::default()
        }
    }
}

/// Returns facts on the test set and the mode, followed by the system's ill-formed chunks.
fn describe_evaluation(summary: &Summary) -> Vec<(&'static str, String)> {
    let mode = match summary.mode {
        Mode::Conlleval => "conlleval: an ill-formed chunk counts",
        Mode::Strict => "strict: an ill-formed chunk is left out",
        Mode::Tokens => "tokens: each label but O counts alone",
        Mode::Offsets => "offsets: spans of text, whatever the tokens",
    };
    let criterion = match summary.criterion {
        Criterion::Exact => "",
        Criterion::Overlap => "; an overlap with a gold span of the same type is correct",
    };
    let size = format!(
        "{} in {}",
        format_count(summary.tokens, "token"),
        format_count(summary.sentences, "sentence")
    );
    let mut facts = vec![
        ("test set", size),
        ("counting", format!("{mode}{criterion}")),
    ];
    if let Some(([gold, predicted], ill_formed)) = summary.schemes.as_ref().zip(summary.ill_formed)
    {
        facts.push((
            "ill-formed",
            format!(
                "{} gold in {gold}, {} predicted in {predicted}",
                ill_formed.gold, ill_formed.predicted
            ),
        ));
    }
    facts
}

fn describe_samples((bootstrap, resampling): (&Bootstrap, Resampling)) -> (&'static str, String) {
    (
        "bootstrap",
        format!(
            "{} of {}s, seed {}",
            format_count(bootstrap.samples as u64, "sample"),
            resampling.unit,
            bootstrap.seed
        ),
    )
}

fn format_interval_title(bootstrap: &Bootstrap) -> String {
    let confidence = (bootstrap.confidence * 1e6).round() / 1e4;
    format!("{confidence}% interval")
}

fn get_measure_name(measure: Measure) -> &'static str {
    match measure {
        Measure::F1 => "F",
        Measure::Precision => "precision",
        Measure::Recall => "recall",
    }
}
