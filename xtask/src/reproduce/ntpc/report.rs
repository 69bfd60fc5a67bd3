//! The paper's table and figures, and the span rules beside them.

use chunkwright_report::{
    Block, Cell, Column, Estimate, IntervalPlot, IntervalRow, LinePlot, Listing, Report, Section,
    Series, Table,
};

use super::base_models::BaseModel;
use super::experiment::{Corrected, Gain, N_FOLDS, Row};
use super::figures::{Curve, Figures};
use super::languages::{LANGUAGES, Language};
use super::{Results, TASKS};

const INTERVAL: &str = "with the paired bootstrap's 90% interval";

pub fn build_report(results: &Results, fetch_command: &str) -> Report {
    let names =
        Vec::from_iter(results.corpora.iter().map(|corpus| corpus.name.as_str())).join(", ");
    let sizes = results.corpora.iter().map(|corpus| {
        (
            &corpus.name,
            format!(
                "{} tokens for training, {} for testing",
                corpus.train_tokens, corpus.test_tokens
            ),
        )
    });
    let mut data = Vec::from_iter(build_notice(results, fetch_command));
    data.push(Block::facts(sizes));
    data.push(Block::Paragraph(format!("Rules are learned from {N_FOLDS}-fold held-out predictions for the training set. All scores are chunk scores on the test set, unless they say otherwise.")));

    let figures = || {
        results
            .rows
            .iter()
            .filter_map(|row| Some((row, row.figures.as_ref()?)))
    };
    let tolerances = |task| {
        figures()
            .filter(move |(row, _)| row.task == task)
            .flat_map(|(row, figures)| build_tolerance_plots(row, figures))
    };
    let listings = |rules: fn(&Row) -> &Corrected| {
        results
            .rows
            .iter()
            .map(move |row| build_rule_listing(row, rules(row)))
    };
    let sections = vec![
        Section::new("Data", data),
        Section::new(
            "Table 1: NTPC over the paper's base model",
            [build_table_1(results), summarise_gains(results)],
        ),
        Section::new(
            "Beyond the paper: stronger bases and span rules",
            build_mode_comparison(results),
        ),
        Section::new("Top NTPC rules", listings(|row| &row.ntpc)),
        Section::new("Top span rules", listings(|row| &row.spans)),
        Section::new(
            "Figure 2: without n-fold piping",
            figures().map(|(row, figures)| build_piping_plot(row, figures)),
        ),
        Section::new(
            "Figure 3: error tolerance in bracketing",
            tolerances(TASKS[0]),
        ),
        Section::new(
            "Figure 4: error tolerance in classification",
            tolerances(TASKS[1]),
        ),
    ];
    Report {
        title: "N-fold templated piped correction".to_owned(),
        subtitle: format!("Corpus: {names}"),
        sections,
    }
}

fn build_notice(results: &Results, fetch_command: &str) -> Option<Block> {
    let is_missing = |codes: [&str; 2]| codes.iter().any(|code| results.not_run.contains(code));
    let mut lines = Vec::new();
    if results.not_run.len() == LANGUAGES.len() {
        lines.push("This is not CoNLL data. The sample is model-written and model-labelled, and too small to support the paper's claims.".to_owned());
    }
    if is_missing(["eng", "deu"]) {
        lines.push("English and German need a licence. Each runs if you put its files, such as eng.train, eng.testa and eng.testb, in the data directory's conll2003.".to_owned());
    }
    if is_missing(["ned", "esp"]) {
        lines.push(format!(
            "To get Dutch and Spanish, run this and then the experiment again:\n    {fetch_command}"
        ));
    }
    (!lines.is_empty()).then(|| Block::Notice(lines.join("\n")))
}

fn build_table_1(results: &Results) -> Block {
    let mut rows = Vec::new();
    for (task_idx, task) in TASKS.into_iter().enumerate() {
        for row in results.rows.iter().filter(|row| row.task == task) {
            let paper = find_language(row.language).map(|language| language.paper[task_idx]);
            let published =
                |idx: usize| paper.map_or("-".to_owned(), |paper| format!("{:.2}", paper[idx]));
            let published_gain = paper.map_or("-".to_owned(), |[base, ntpc]| {
                format!("{:+.2}", ntpc - base)
            });
            let stronger = find_stronger_row(results, row);
            let format_stronger = |get_f1: fn(&Row) -> f64| {
                stronger.map_or("-".to_owned(), |row| format_percent(get_f1(row)))
            };
            for (name, score, rest) in [
                (
                    row.title.clone(),
                    row.base,
                    [
                        String::new(),
                        published(0),
                        String::new(),
                        format_stronger(|row| row.base.f1),
                    ],
                ),
                (
                    "+ NTPC".to_owned(),
                    row.ntpc.test.score,
                    [
                        format_gain(&row.ntpc.test),
                        published(1),
                        published_gain,
                        format_stronger(|row| row.ntpc.test.score.f1),
                    ],
                ),
            ] {
                let scores = [score.precision, score.recall, score.f1].map(format_percent);
                rows.push(
                    [name]
                        .into_iter()
                        .chain(scores)
                        .chain(rest)
                        .map(Cell::from)
                        .collect(),
                );
            }
        }
        for language in results
            .not_run
            .iter()
            .filter_map(|code| find_language(code))
        {
            rows.push(vec![
                format!("{} {task}", language.name).into(),
                "not run".into(),
            ]);
        }
    }
    let figures = [
        "precision",
        "recall",
        "F",
        "gain",
        "paper",
        "its gain",
        "stronger",
    ]
    .map(Column::right);
    Block::Table(Table {
        caption: format!(
            "The base model, then its output corrected; the gain in F {INTERVAL}. The last column is F with our stronger boosted tagger as the base"
        ),
        columns: [Column::left("model")].into_iter().chain(figures).collect(),
        rows,
    })
}

/// The row of the stronger boosted tagger for the language and task of `row`.
fn find_stronger_row<'a>(results: &'a Results, row: &Row) -> Option<&'a Row> {
    let mut others = results.other_bases.iter();
    others.find(|other| other.base_model == BaseModel::Stronger && other.title == row.title)
}

/// NTPC's mean, lowest and highest gain over each boosted base.
fn summarise_gains(results: &Results) -> Block {
    let describe = |base: &str, rows: Vec<&Row>| {
        let gains = Vec::from_iter(rows.iter().map(|row| to_estimate(&row.ntpc.test).mean));
        let [lowest, highest] =
            [f64::min, f64::max].map(|select| gains.iter().copied().reduce(select));
        let mean = gains.iter().sum::<f64>() / gains.len() as f64;
        Some(format!(
            "Over {base}, NTPC changes F by {mean:+.2} on average, from {:+.2} to {:+.2}.",
            lowest?, highest?
        ))
    };
    let stronger = results
        .rows
        .iter()
        .filter_map(|row| find_stronger_row(results, row));
    let sentences = [
        describe("the paper's base model", results.rows.iter().collect()),
        describe(
            "the stronger one, whose features include conjunctions",
            stronger.collect(),
        ),
    ];
    Block::Paragraph(Vec::from_iter(sentences.into_iter().flatten()).join(" "))
}

fn build_mode_comparison(results: &Results) -> Vec<Block> {
    let all = || results.rows.iter().chain(&results.other_bases);
    let name = |row: &Row| format!("{}, {}", row.title, row.base_model.name());
    let table = |set: &str, get_gain: fn(&Corrected) -> Option<&Gain>| {
        let cells = |row: &Row| {
            let (ntpc, spans) = (get_gain(&row.ntpc)?, get_gain(&row.spans)?);
            let base = ntpc.score.f1 - ntpc.comparison.difference.observed;
            let cells = [
                name(row),
                format_percent(base),
                row.ntpc.n_rules.to_string(),
                format_gain(ntpc),
                row.spans.n_rules.to_string(),
                format_gain(spans),
            ];
            Some(cells.map(Cell::from).into())
        };
        let rows = Vec::from_iter(all().filter_map(cells));
        let figures = ["F", "rules", "NTPC", "rules", "spans"].map(Column::right);
        let columns = [Column::left("base")].into_iter().chain(figures).collect();
        (!rows.is_empty()).then(|| {
            Block::Table(Table {
                caption: format!("Gain in F on the {set} set, {INTERVAL}"),
                columns,
                rows,
            })
        })
    };
    let plot = IntervalPlot {
        caption: "The gains on the test set".to_owned(),
        axis_label: "gain in chunk F".to_owned(),
        decimals: 2,
        series: vec!["NTPC".to_owned(), "span rules".to_owned()],
        rows: all()
            .map(|row| IntervalRow {
                name: name(row),
                estimates: [&row.ntpc, &row.spans]
                    .map(|mode| Some(to_estimate(&mode.test)))
                    .into(),
            })
            .collect(),
    };
    let blocks = [
        table("test", |mode| Some(&mode.test)),
        Some(Block::IntervalPlot(plot)),
        table("development", |mode| mode.development.as_ref()),
    ];
    blocks.into_iter().flatten().collect()
}

fn build_rule_listing(row: &Row, corrected: &Corrected) -> Block {
    let lines = corrected
        .top_rules
        .iter()
        .map(|(rule, counts)| format!("{rule}  ({}/{})", counts.corrections, counts.errors));
    Block::Listing(Listing {
        caption: format!(
            "{}: {} of {} rules (corrections/errors)",
            row.title,
            lines.len(),
            corrected.n_rules
        ),
        lines: lines.collect(),
    })
}

fn build_piping_plot(row: &Row, figures: &Figures) -> Block {
    let marked = |name: &str, curve: &Curve, dashed| Series {
        mark: Some((curve.stop as f64, 100.0 * curve.at(curve.stop))),
        ..build_series(name.to_owned(), curve, dashed)
    };
    let caption = format!("{}; a bar marks where training stops", row.title);
    build_plot(
        caption,
        vec![
            marked("NTPC", &figures.piped, false),
            marked("without piping", &figures.unpiped, true),
        ],
    )
}

/// No limit gives so many more rules that it would flatten the other curves, so it has a plot of its own.
fn build_tolerance_plots(row: &Row, figures: &Figures) -> [Block; 2] {
    let curves = |is_selected: fn(Option<u32>) -> bool| {
        let selected = figures
            .tolerances
            .iter()
            .filter(|curve| is_selected(curve.epsilon_max));
        Vec::from_iter(selected.map(|curve| match curve.epsilon_max {
            Some(0) => build_series("NTPC: no errors".to_owned(), curve, false),
            Some(max_rules) => build_series(format!("at most {max_rules}"), curve, true),
            None => build_series("no limit".to_owned(), curve, true),
        }))
    };
    [
        build_plot(
            format!("{}: 0 to 4 errors a rule", row.title),
            curves(|max_rules| max_rules.is_some()),
        ),
        build_plot(
            format!("{}: any number of errors", row.title),
            curves(|max_rules| max_rules.is_none_or(|max_rules| max_rules == 0)),
        ),
    ]
}

fn build_series(name: String, curve: &Curve, dashed: bool) -> Series {
    let points = curve
        .points
        .iter()
        .map(|&(n_rules, f1)| (n_rules as f64, 100.0 * f1));
    Series {
        name,
        points: points.collect(),
        dashed,
        mark: None,
    }
}

fn build_plot(caption: String, series: Vec<Series>) -> Block {
    Block::LinePlot(LinePlot {
        caption,
        x_label: "rules".to_owned(),
        y_label: "chunk F".to_owned(),
        decimals: 2,
        series,
    })
}

fn find_language(code: &str) -> Option<&'static Language> {
    LANGUAGES.iter().find(|language| language.code == code)
}

fn to_estimate(gain: &Gain) -> Estimate {
    let difference = gain.comparison.difference;
    Estimate {
        mean: 100.0 * difference.observed,
        half_width: 100.0 * difference.half_width,
    }
}

fn format_gain(gain: &Gain) -> String {
    let Estimate { mean, half_width } = to_estimate(gain);
    format!("{mean:+.2} ±{half_width:.2}")
}

fn format_percent(fraction: f64) -> String {
    format!("{:.2}", 100.0 * fraction)
}
