//! Small cases with known expected results.

use std::ops::ControlFlow;

use instances::{Instances, Learner, Rows, Schema, read_columns};
use timbl_knn::{
    Algorithm, Decay, Detail, Distance, Editor, Error, Metric, Options, Progress, Settings,
    Statistics, Training, Vote, Weighting,
};

fn unweighted_settings(metric: Metric, min_frequency: u32, k: usize, decay: Decay) -> Settings {
    Settings {
        distance: Distance {
            metric,
            min_frequency,
            weighting: Weighting::None,
        },
        vote: Vote { k, decay },
    }
}

/// Parses comma-separated `rows`.
fn parse_instances(rows: &str, schema: &mut Schema) -> Instances {
    read_columns(rows.replace(',', "\n").as_bytes(), schema).unwrap()
}

fn assert_prediction(
    options: impl Into<Options>,
    training: &str,
    query: &str,
    class: &str,
    distance: f64,
) {
    let mut schema = Schema::default();
    let model = options
        .into()
        .fit(parse_instances(training, &mut schema), &schema)
        .unwrap();
    let query = parse_instances(&format!("{query} ?"), &mut schema);
    let answer = model
        .answer(query.rows().row(0), &schema, Detail::Class)
        .unwrap();
    assert_eq!(
        (schema.classes.name(answer.class), answer.distance),
        (Some(class), distance)
    );
}

fn one_nn_options(metric: Metric) -> Options {
    unweighted_settings(metric, 1, 1, Decay::None).into()
}

#[test]
fn k_counts_distances_not_rows() {
    let training = "a a X, a b Y, a c Y, b a Y, c c X";
    assert_prediction(
        unweighted_settings(Metric::Overlap, 1, 1, Decay::None),
        training,
        "a a",
        "X",
        0.0,
    );
    assert_prediction(
        unweighted_settings(Metric::Overlap, 1, 2, Decay::None),
        training,
        "a a",
        "Y",
        0.0,
    );
    assert_prediction(
        unweighted_settings(Metric::Overlap, 1, 2, Decay::InverseDistance),
        training,
        "a a",
        "X",
        0.0,
    );
    assert_prediction(
        unweighted_settings(Metric::Overlap, 1, 2, Decay::InverseLinear),
        training,
        "a a",
        "X",
        0.0,
    );
    assert_prediction(
        unweighted_settings(Metric::Overlap, 1, usize::MAX, Decay::None),
        training,
        "a a",
        "Y",
        0.0,
    );
}

#[test]
fn ties_break_by_next_shell_then_class_frequency_then_class_order() {
    let settings = unweighted_settings(Metric::Overlap, 1, 1, Decay::None);
    assert_prediction(settings, "a a X, a a Y, a b Z, a c Z", "a a", "Z", 0.0);
    assert_prediction(
        settings,
        "a a X, a a Y, a b X, a c Y, b b Y",
        "a a",
        "Y",
        0.0,
    );
    assert_prediction(settings, "a a X, a a Y, a b X, a c Y", "a a", "X", 0.0);
}

#[test]
fn rare_and_unseen_values_fall_back_to_overlap() {
    // In the first feature, a is all X and b is half X.
    let training = "a p X, b q X, b r Y";
    assert_prediction(
        unweighted_settings(Metric::Mvdm, 1, 1, Decay::None),
        training,
        "a r",
        "Y",
        0.5,
    );
    assert_prediction(
        unweighted_settings(Metric::Jeffrey, 1, 1, Decay::None),
        training,
        "a r",
        "Y",
        0.5,
    );
    assert_prediction(
        unweighted_settings(Metric::Mvdm, 2, 1, Decay::None),
        training,
        "a r",
        "X",
        1.0,
    );
    assert_prediction(
        unweighted_settings(Metric::Mvdm, 1, 1, Decay::None),
        training,
        "new r",
        "Y",
        1.0,
    );
}

#[test]
fn exact_match_excludes_other_rows_at_distance_zero() {
    // Every value is half X, so under MVDM all four rows are at distance 0.
    let training = "a p X, a q Y, b p Y, b q X";
    assert_prediction(
        unweighted_settings(Metric::Mvdm, 1, 1, Decay::None),
        training,
        "a q",
        "Y",
        0.0,
    );
    assert_prediction(
        unweighted_settings(Metric::Mvdm, 1, 2, Decay::None),
        training,
        "a q",
        "X",
        0.0,
    );
}

#[test]
fn grid_has_925_distinct_settings_formatted_as_flags() {
    let flags: std::collections::BTreeSet<_> =
        Settings::grid().iter().map(Settings::to_string).collect();
    assert_eq!(flags.len(), 925);
    assert!(flags.contains("-mJ -L2 -w4 -k35 -dED:1:1"));
    assert_eq!(Settings::default().to_string(), "-mO -w1 -k1 -dZ");
}

#[test]
fn invalid_input_returns_error() {
    let training = read_columns("a b X\n".as_bytes(), &mut Schema::default()).unwrap();
    let fit = |k, decay| {
        unweighted_settings(Metric::Overlap, 1, k, decay)
            .fit(&training)
            .err()
    };
    assert_eq!(fit(0, Decay::None), Some(Error::ZeroK));
    assert_eq!(
        fit(
            1,
            Decay::Exponential {
                alpha: f64::NAN,
                beta: 1.0
            }
        ),
        Some(Error::Decay)
    );
    assert_eq!(
        Settings::default().fit(&Instances::default()).err(),
        Some(Error::Empty)
    );

    let mut narrow = Rows::new(1);
    narrow.push(&[0]).unwrap();
    let model = Settings::default().fit(&training).unwrap();
    assert_eq!(
        model.classify(&narrow, &Schema::default()),
        Err(Error::Width {
            expected: 2,
            found: 1
        })
    );
    assert_eq!(
        model.classify(&Rows::new(2), &Schema::default()),
        Ok(Vec::new())
    );
}

#[test]
fn numeric_difference_is_normalised_by_range() {
    let training = "-2 -2 X, 2 2 Y, 0 2 Y";
    assert_prediction(
        one_nn_options(Metric::Numeric),
        training,
        "-5 -6",
        "X",
        1.75,
    );
    assert_prediction(
        one_nn_options(Metric::Euclidean),
        training,
        "-5 -6",
        "X",
        1.25,
    );
    assert_prediction(one_nn_options(Metric::Numeric), training, "? -1", "X", 1.25);
    // One non-numeric training value makes the feature symbolic.
    assert_prediction(
        one_nn_options(Metric::Numeric),
        "1 0 X, nan 4 Y",
        "1.0 1",
        "X",
        1.25,
    );
}

#[test]
fn query_far_outside_training_range_finds_neighbours() {
    let training: Vec<_> = (0..500)
        .map(|idx| format!("{}e-30 {idx} c{idx}", idx % 2))
        .collect();
    let mut schema = Schema::default();
    let model = one_nn_options(Metric::Euclidean)
        .fit(parse_instances(&training.join(","), &mut schema), &schema)
        .unwrap();
    let query = parse_instances("1e40 7 ?", &mut schema);
    let answer = model
        .answer(query.rows().row(0), &schema, Detail::Neighbours)
        .unwrap();
    assert_eq!(answer.shells[0].rows.len(), 500);

    // Here the terms overflow in every stage of the search.
    let rows = (0..500).map(|idx| format!("{}X", format!("{idx}e-30 ").repeat(5)));
    let mut schema = Schema::default();
    let training = parse_instances(&rows.collect::<Vec<_>>().join(","), &mut schema);
    let model = one_nn_options(Metric::Euclidean)
        .fit(training, &schema)
        .unwrap();
    let query = parse_instances("1e40 1e40 1e40 1e40 1e40 ?", &mut schema);
    let answer = model.answer(query.rows().row(0), &schema, Detail::Neighbours);
    assert_eq!(answer.unwrap().shells[0].rows.len(), 500);
}

#[test]
fn string_metrics_compare_characters() {
    assert_prediction(
        one_nn_options(Metric::Levenshtein),
        "café X, tea Y",
        "cafe",
        "X",
        1.0,
    );
    assert_prediction(
        one_nn_options(Metric::Levenshtein),
        "xab X",
        "xba",
        "X",
        1.0,
    );
    assert_prediction(one_nn_options(Metric::Levenshtein), "ab X", "ba", "X", 2.0);
    assert_prediction(
        one_nn_options(Metric::Dice),
        "night X, day Y",
        "nacht",
        "X",
        0.75,
    );
}

#[test]
fn standard_deviation_weighting_matches_expected_values() {
    let (mut options, mut schema) = (one_nn_options(Metric::Numeric), Schema::default());
    options.settings.distance.weighting = Weighting::StandardDeviation;
    let training = parse_instances("1 X, 1 X, 5 Y, 5 Y", &mut schema);
    assert_eq!(options.fit(training, &schema).unwrap().weights(), [2.0]);
    // Without 9, the deviation is 2 and the range 4.
    let training = parse_instances("1 X, 1 X, 5 Y, 5 Y, 9 Y", &mut schema);
    let test = options
        .leave_one_out(training, &schema, Statistics::Recomputed)
        .unwrap();
    assert!((test.answer_batch(4..5, Detail::Class).unwrap()[0].distance - 2.0).abs() < 1e-12);
}

#[test]
fn sloppy_leave_one_out_does_not_recompute_weights() {
    let mut schema = Schema::default();
    let training = parse_instances("a p X, a q X, b r Y, b s Y", &mut schema);
    let test = Options::default()
        .leave_one_out(training, &schema, Statistics::Kept)
        .unwrap();
    let answer = &test.answer_batch(0..1, Detail::Neighbours).unwrap()[0];
    assert_eq!(
        (answer.distance, &answer.shells[0].rows[..]),
        (0.5, &[1][..])
    );
    assert_eq!(
        test.answer_batch(3..5, Detail::Class),
        Err(Error::NoSuchRow(4))
    );
}

#[test]
fn cross_validation_trains_on_the_other_folds() {
    let mut schema = Schema::default();
    let folds =
        ["a X, b X", "a Y", "b Z"].map(|rows| Training::from(parse_instances(rows, &mut schema)));
    let options = one_nn_options(Metric::Overlap);
    let models = options.cross_validate(&folds, &schema).unwrap();
    let predictions = models.zip(&folds).flat_map(|(model, fold)| {
        model
            .unwrap()
            .classify(fold.instances.rows(), &Schema::default())
            .unwrap()
    });
    let classes: String = predictions
        .map(|prediction| schema.classes.name(prediction.class).unwrap())
        .collect();
    assert_eq!(classes, "YZXX");
}

#[test]
fn adding_and_removing_rows_equals_retraining() {
    let mut schema = Schema::default();
    let options = Options::from(Settings::grid()[240]);
    let model = options.fit(parse_instances("a p X, b q Y, a q X", &mut schema), &schema);
    let mut editor = Editor::from(model.unwrap());
    editor.remove(0).unwrap();
    editor
        .add(parse_instances("c p Z, b p Y", &mut schema))
        .unwrap();
    editor.remove(2).unwrap();
    assert_eq!(editor.remove(5), Err(Error::NoSuchRow(5)));
    let weighted = Training {
        instances: parse_instances("c q Z", &mut schema),
        exemplar_weights: Some(vec![1.0]),
    };
    assert_eq!(editor.add(weighted), Err(Error::ExemplarWeights));

    let retrained = options.fit(parse_instances("b q Y, c p Z, b p Y", &mut schema), &schema);
    let queries = parse_instances("a p ?, c q ?, b p ?", &mut schema);
    let [edited, retrained] = [editor.model(&schema).unwrap(), &retrained.unwrap()].map(|model| {
        model
            .answer_batch(queries.rows(), &schema, Detail::Neighbours)
            .unwrap()
    });
    assert_eq!(edited, retrained);

    (0..3).for_each(|row| editor.remove(row).unwrap());
    assert_eq!(editor.model(&schema).err(), Some(Error::Empty));
    editor.add(queries.clone()).unwrap();
    assert_eq!(editor.model(&schema).unwrap().training().instances, queries);
}

#[test]
fn training_reports_progress_and_can_be_cancelled() {
    let mut schema = Schema::default();
    let training = parse_instances("a X, b Y, c X, d Y", &mut schema);
    let options = Options {
        algorithm: Algorithm::Ib2 { bootstrap: 1 },
        ..Options::default()
    };
    let mut events = Vec::new();
    let model = options.fit_with(training, &schema, |progress| {
        events.push(progress);
        if events.len() < 3 {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    assert_eq!(model.err(), Some(Error::Cancelled));
    assert_eq!(
        events,
        [
            Progress::WeightsComputed,
            Progress::IndexBuilt,
            Progress::RowsClassified(1)
        ]
    );
}

#[test]
fn tie_breaking_varies_by_seed_and_is_deterministic() {
    let mut schema = Schema::default();
    let training = parse_instances("a X, a Y", &mut schema);
    let winners = || {
        let winner = |seed| {
            let options = Options {
                tie_seed: Some(seed),
                ..Options::default()
            };
            options
                .fit(training.clone(), &schema)
                .unwrap()
                .classify(training.rows(), &Schema::default())
                .unwrap()[0]
                .class
        };
        (0..20).map(winner).collect::<Vec<_>>()
    };
    assert!(winners().contains(&0) && winners().contains(&1));
    assert_eq!(winners(), winners());
}

#[test]
fn options_incompatible_with_data_return_errors() {
    let mut schema = Schema::default();
    let training = parse_instances("a 1 X, b 2 Y", &mut schema);
    let assert_error = |modify: fn(&mut Options), error| {
        let mut options = Options::default();
        modify(&mut options);
        assert_eq!(options.fit(training.clone(), &schema).err(), Some(error));
    };
    assert_error(
        |options| options.metrics = [(2, Metric::Mvdm)].into(),
        Error::NoSuchFeature {
            feature: 2,
            width: 2,
        },
    );
    assert_error(
        |options| options.metrics = [(0, Metric::Cosine)].into(),
        Error::MixedMetrics,
    );
    assert_error(
        |options| options.settings.distance.metric = Metric::Ignore,
        Error::AllIgnored,
    );
    assert_error(
        |options| options.settings.distance.metric = Metric::Cosine,
        Error::NotANumber {
            feature: 0,
            value: "a".into(),
        },
    );
    assert_error(
        |options| options.settings.distance.weighting = Weighting::StandardDeviation,
        Error::NotNumeric(0),
    );
    assert_error(
        |options| options.weights = Some(vec![1.0, -1.0]),
        Error::Weight,
    );
    assert_error(
        |options| options.weights = Some(vec![1.0]),
        Error::WeightCount(2),
    );
    assert_error(|options| options.n_bins = 0, Error::Bins);
    assert_error(
        |options| options.algorithm = Algorithm::Tribl { levels: 3 },
        Error::Levels(2),
    );
    assert_error(
        |options| options.algorithm = Algorithm::Tribl { levels: 0 },
        Error::ZeroLevels,
    );
    assert_error(
        |options| options.algorithm = Algorithm::Ib2 { bootstrap: 0 },
        Error::ZeroBootstrap,
    );
    assert_eq!(
        one_nn_options(Metric::Dice).settings.fit(&training).err(),
        Some(Error::UnknownSymbol(0))
    );
}
