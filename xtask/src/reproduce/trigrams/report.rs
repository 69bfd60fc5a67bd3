//! The paper's tables, with our scores beside its own.

use chunkwright_report::{
    Block, Cell, Column, Estimate, IntervalPlot, IntervalRow, LinePlot, Listing, Report, Section,
    Series, Table,
};

use super::experiment::{Difference, NgramLength, Results, System};
use super::findings::state_findings;
use super::paper::Paper;
use super::systems::TunedSettings;

/// The one system that is not the paper's.
const VITERBI: (&str, &str) = ("viterbi", "Viterbi (our addition)");

/// Each table's systems: the name of the prediction file, and the paper's name.
const TABLE_1: [(&str, &str); 5] = [
    ("baseline", "Baseline"),
    ("handcrafted", "Handcrafted"),
    ("learned1", "Learned 1"),
    ("learned2", "Learned 2"),
    VITERBI,
];
const TABLE_3: [(&str, &str); 5] = [
    ("learned2", "MBL (Learned 2)"),
    ("cmm", "CMM"),
    ("memm", "MEMM"),
    ("crf", "CRF"),
    VITERBI,
];

pub fn build_report(results: &Results, paper: &Paper, caveat: String) -> Report {
    let corpus = &results.corpus;
    let (train_tokens, test_tokens) = (corpus.train_tokens, corpus.test_tokens);
    let (tokens, rules_source) = match results.fold_count {
        1 => (
            format!("{train_tokens} for training, {test_tokens} for testing"),
            "",
        ),
        fold_count => (
            format!("{test_tokens}, all scored by {fold_count}-fold cross-validation"),
            ", first fold",
        ),
    };
    let facts = [
        ("corpus", corpus.name.clone()),
        ("tokens", tokens),
        ("features", results.features.to_owned()),
    ];
    let rules = results.rules.iter().map(|(name, lines)| {
        Block::Listing(Listing {
            caption: format!("{name}{rules_source}: rule (tokens covered/wrong)"),
            lines: lines.clone(),
        })
    });
    let sections = vec![
        Section::new(
            "Findings",
            state_findings(results, paper).map(Block::Paragraph),
        ),
        Section::new("Data", [Block::Notice(caveat), Block::facts(facts)]),
        Section::new(
            "Table 1: combining class trigrams",
            build_score_blocks(results, paper, &TABLE_1),
        ),
        Section::new(
            "Table 2: agreement of Learned 2 with the vote",
            [build_agreement_table(results, paper)],
        ),
        Section::new(
            "Table 3: class trigrams beside probabilistic taggers",
            build_score_blocks(results, paper, &TABLE_3),
        ),
        Section::new(
            "Differences between systems",
            [build_difference_table(&results.differences, paper)],
        ),
        Section::new(
            "The length of the n-grams (our addition)",
            build_length_blocks(&results.ngram_lengths),
        ),
        Section::new("Scores by type", [build_type_table(&results.systems)]),
        Section::new("Chosen settings", [build_settings_table(results)]),
        Section::new("Learned rules", rules),
    ];
    Report {
        title: "Rule meta-learning for class trigrams".to_owned(),
        subtitle: format!("Corpus: {}", corpus.name),
        sections,
    }
}

fn build_score_blocks(results: &Results, paper: &Paper, titles: &[(&str, &str)]) -> [Block; 2] {
    let find = |&(name, title): &(&str, &str)| {
        Some((
            results.systems.iter().find(|system| system.name == name)?,
            title.to_owned(),
        ))
    };
    let systems: Vec<_> = titles.iter().filter_map(find).collect();
    let best = systems
        .iter()
        .map(|(system, _)| system.scores.overall.f1)
        .fold(0.0, f64::max);
    let (mut rows, mut plot_rows) = (Vec::new(), Vec::new());
    for (system, title) in systems {
        let overall = &system.scores.overall;
        let ours = Estimate {
            mean: 100.0 * system.interval.mean,
            half_width: 100.0 * system.interval.half_width,
        };
        let published = paper
            .score(system.name)
            .map(|(mean, half_width)| Estimate { mean, half_width });
        let text =
            |estimate: &Estimate| format!("{:.1} ±{:.2}", estimate.mean, estimate.half_width);
        rows.push(vec![
            title.as_str().into(),
            format_percent(overall.precision).into(),
            format_percent(overall.recall).into(),
            if overall.f1 == best {
                Cell::emphasised(text(&ours))
            } else {
                text(&ours).into()
            },
            match &published {
                Some(published) => text(published).into(),
                None if system.name == "crf" => paper.crf_order.into(),
                None => "-".into(),
            },
        ]);
        if system.name != "baseline" {
            let ours = Estimate {
                mean: 100.0 * system.gain.difference.observed,
                half_width: 100.0 * system.gain.difference.half_width,
            };
            let published = paper.compute_difference(system.name, "baseline");
            let published = published.map(|mean| Estimate {
                mean,
                half_width: 0.0,
            });
            plot_rows.push(IntervalRow {
                name: title,
                estimates: vec![Some(ours), published],
            });
        }
    }
    let published = format!("paper, on {}", paper.corpus);
    let table = Table {
        caption: "Chunk F: the bootstrap's mean and 90% interval".to_owned(),
        columns: build_columns("system", ["precision", "recall", "F", &published]),
        rows,
    };
    let plot = IntervalPlot {
        caption: "Each system's gain over the baseline, with the paired bootstrap's 90% interval"
            .to_owned(),
        axis_label: "gain in F".to_owned(),
        decimals: 1,
        series: vec!["ours".to_owned(), published],
        rows: plot_rows,
    };
    [Block::Table(table), Block::IntervalPlot(plot)]
}

fn build_length_blocks(lengths: &[NgramLength]) -> [Block; 2] {
    let build_row = |length: &NgramLength| {
        let cells = [
            length.n.to_string(),
            format_percent(length.vote),
            format_percent(length.viterbi),
        ];
        Vec::from(cells.map(Cell::from))
    };
    let table = Table {
        caption: "Chunk F for classes of n labels".to_owned(),
        columns: build_columns("n", ["vote", "Viterbi"]),
        rows: lengths.iter().map(build_row).collect(),
    };
    let build_series = |name: &str, get_f1: fn(&NgramLength) -> f64| Series {
        name: name.to_owned(),
        points: Vec::from_iter(
            (lengths.iter()).map(|length| (length.n as f64, 100.0 * get_f1(length))),
        ),
        ..Series::default()
    };
    let plot = LinePlot {
        caption: "The same scores".to_owned(),
        x_label: "n".to_owned(),
        y_label: "chunk F".to_owned(),
        decimals: 1,
        series: vec![
            build_series("Viterbi", |length| length.viterbi),
            build_series("vote", |length| length.vote),
        ],
    };
    [Block::Table(table), Block::LinePlot(plot)]
}

fn build_agreement_table(results: &Results, paper: &Paper) -> Block {
    let shares = [
        ("majority", results.agreement.majority),
        ("no majority", results.agreement.no_majority),
    ];
    let rows = shares
        .iter()
        .zip(paper.agreement)
        .map(|((name, share), published)| {
            let ours = share
                .percent()
                .map_or("-".to_owned(), |percent| format!("{percent:.2}"));
            vec![
                (*name).into(),
                share.tokens.to_string().into(),
                ours.into(),
                format!("{published:.2}").into(),
            ]
        });
    Block::Table(Table {
        caption: "Percent of test tokens with the same label".to_owned(),
        columns: build_columns(
            "the three trigrams have",
            ["tokens", "ours", &format!("paper, on {}", paper.corpus)],
        ),
        rows: rows.collect(),
    })
}

fn build_difference_table(differences: &[Difference], paper: &Paper) -> Block {
    let row = |Difference {
                   system,
                   minus,
                   comparison,
               }: &Difference| {
        let published = match paper.compute_difference(system, minus) {
            Some(difference) => format!("{difference:+.1}"),
            None if *system == VITERBI.0 => "our addition".to_owned(),
            None => String::new(),
        };
        vec![
            format!("{system} - {minus}").into(),
            format!(
                "{:+.2} ±{:.2}",
                100.0 * comparison.difference.observed,
                100.0 * comparison.difference.half_width
            )
            .into(),
            format!("{:.4}", comparison.p_value).into(),
            published.into(),
        ]
    };
    Block::Table(Table {
        caption: "Chunk F, with the paired bootstrap's 90% interval and a two-sided p-value"
            .to_owned(),
        columns: build_columns(
            "systems",
            ["ours", "p", &format!("paper, on {}", paper.corpus)],
        ),
        rows: differences.iter().map(row).collect(),
    })
}

fn build_type_table(systems: &[System]) -> Block {
    let types = systems
        .iter()
        .take(1)
        .flat_map(|system| &system.scores.by_type)
        .filter(|(_, score)| score.gold > 0);
    let rows = types.map(|(kind, score)| {
        let f1 = |system: &System| {
            format_percent(
                system
                    .scores
                    .by_type
                    .get(kind)
                    .map_or(0.0, |score| score.f1),
            )
            .into()
        };
        [kind.as_str().into(), score.gold.to_string().into()]
            .into_iter()
            .chain(systems.iter().map(f1))
            .collect()
    });
    Block::Table(Table {
        caption: "Chunk F for each type in the test set".to_owned(),
        columns: build_columns(
            "type",
            ["chunks"]
                .into_iter()
                .chain(systems.iter().map(|system| system.name)),
        ),
        rows: rows.collect(),
    })
}

fn build_settings_table(results: &Results) -> Block {
    let row = |tuned: &TunedSettings| {
        let sizes: Vec<_> = tuned
            .rounds
            .iter()
            .map(|round| round.n_settings.to_string())
            .collect();
        let last = tuned
            .rounds
            .last()
            .map_or("-".to_owned(), |round| format_percent(round.best_score));
        vec![
            match results.fold_count {
                1 => tuned.learner.as_str().into(),
                _ => format!("{}, fold {}", tuned.learner, tuned.fold + 1).into(),
            },
            tuned.settings.as_str().into(),
            last.into(),
            sizes.join(" ").into(),
        ]
    };
    Block::Table(Table {
        caption: "Chosen on held-out parts of the training set, never on the test set".to_owned(),
        columns: vec![
            Column::left("learner"),
            Column::left("settings"),
            Column::right("held-out F"),
            Column::left("settings in each round"),
        ],
        rows: results.settings.iter().map(row).collect(),
    })
}

fn build_columns<'a>(name: &str, figures: impl IntoIterator<Item = &'a str>) -> Vec<Column> {
    [Column::left(name)]
        .into_iter()
        .chain(figures.into_iter().map(Column::right))
        .collect()
}

fn format_percent(share: f64) -> String {
    format!("{:.1}", 100.0 * share)
}
