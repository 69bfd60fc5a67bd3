//! Compares every algorithm and metric with the brute-force reference.

mod reference;
mod synthetic;

use instances::{Learner, Rows, Schema, create_rng};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;
use rand::seq::IndexedRandom;
use reference::Reference;
use synthetic::{Shape, generate_instances, generate_schema};
use timbl_knn::{
    Algorithm, Answer, Detail, Editor, Metric, Options, Settings, Shortcut, SimdLevel, Statistics,
    Training, Weighting,
};

/// Random training data and queries, with options that are valid for them.
struct Case {
    options: Options,
    training: Training,
    schema: Schema,
    queries: Rows,
}

impl Case {
    fn new(shape: Shape, n_rows: usize, seed: u64) -> Self {
        let mut rng = create_rng(seed);
        let mut options = Options::from(*Settings::grid().choose(&mut rng).unwrap());
        // Only 1 in 37 grid settings has k = 1, which takes a separate code path.
        if rng.random_bool(0.4) {
            options.settings.vote.k = rng.random_range(1..=2);
        }
        if rng.random_bool(0.6) {
            options.settings.distance.metric = *Metric::ALL[..10].choose(&mut rng).unwrap();
        }
        let whole_rows = matches!(
            options.settings.distance.metric,
            Metric::Cosine | Metric::DotProduct
        );
        let override_probability = *[0.0, 0.4].choose(&mut rng).unwrap();
        for feature in 1..shape.width {
            if rng.random_bool(override_probability) {
                let metric = Metric::ALL[..8]
                    .choose(&mut rng)
                    .filter(|_| !whole_rows && rng.random_bool(0.7));
                options
                    .metrics
                    .insert(feature, *metric.unwrap_or(&Metric::Ignore));
            }
        }
        let n_used = (0..shape.width)
            .filter(|&feature| options.metric(feature) != Metric::Ignore)
            .count();
        options.algorithm = match rng.random_range(0..8) {
            0 => Algorithm::IgTree,
            1 => Algorithm::Tribl {
                levels: rng.random_range(1..=n_used.min(2)),
            },
            2 => Algorithm::Tribl2,
            // The reference runs one search for each row after `bootstrap`.
            3 => Algorithm::Ib2 {
                bootstrap: n_rows.saturating_sub(rng.random_range(0..50)).max(1),
            },
            _ => Algorithm::Ib1,
        };
        options.shortcut = *[
            Shortcut::AtOne,
            Shortcut::AtOne,
            Shortcut::Always,
            Shortcut::Never,
        ]
        .choose(&mut rng)
        .unwrap();
        options.n_bins = rng.random_range(2..25);
        options.diversify = rng.random_bool(0.1);
        let mut weights = |len: usize, probability| {
            let is_weighted = rng.random_bool(probability);
            is_weighted.then(|| {
                (0..len)
                    .map(|_| f64::from(rng.random_range(0..9)) / 4.0)
                    .collect()
            })
        };
        options.weights = weights(shape.width, 0.1);
        let training = Training {
            instances: generate_instances(shape, n_rows, seed),
            exemplar_weights: weights(n_rows, if n_rows < 500 { 0.2 } else { 0.0 }),
        };

        // Some queries have unseen values, and some are training rows.
        let mut queries = generate_instances(
            Shape {
                n_values: shape.n_values + 2,
                ..shape
            },
            8,
            !seed,
        )
        .rows()
        .clone();
        training
            .instances
            .rows()
            .iter()
            .take(3)
            .for_each(|row| queries.push(row).unwrap());
        let is_numeric = |feature| {
            let has_numeric_metric =
                matches!(options.metric(feature), Metric::Numeric | Metric::Euclidean);
            whole_rows || (has_numeric_metric && feature % 5 != 3)
        };
        Self {
            schema: generate_schema(shape, is_numeric, seed),
            options,
            training,
            queries,
        }
    }

    fn assert_matches_reference(&self) {
        let Self {
            options,
            training,
            schema,
            queries,
        } = self;
        let reference = Reference::new(options, training, schema);
        let expected: Vec<_> = queries.iter().map(|row| reference.classify(row)).collect();
        let mut model = options.fit(training.clone(), schema).unwrap();
        assert_eq!(model.weights(), reference.weights, "{options:?}");
        assert_eq!(model.selected_rows(), reference.rows, "{options:?}");
        for (row, expected) in queries.iter().zip(&expected) {
            assert_eq!(
                &model.answer(row, schema, Detail::Neighbours).unwrap(),
                expected,
                "{options:?}"
            );
        }
        let expected: Vec<_> = expected.into_iter().map(without_rows).collect();
        for instructions in SimdLevel::available() {
            model = model.with_simd_level(instructions);
            let answers = model.answer_batch(queries, schema, Detail::Votes).unwrap();
            assert_eq!(answers, expected, "{options:?} on {}", instructions.name());
        }
        let votes = model
            .count_votes_each(queries, schema, &[options.settings.vote])
            .unwrap();
        assert_eq!(
            votes,
            [Vec::from_iter(
                expected.into_iter().map(|answer| answer.votes)
            )]
        );
    }

    fn assert_leave_one_out_matches_reference(mut self, n_checked: usize) {
        self.options.algorithm = Algorithm::Ib1;
        let Self {
            options,
            training,
            schema,
            ..
        } = &self;
        let reference = Reference::new(options, training, schema);
        let test = options
            .leave_one_out(training.clone(), schema, Statistics::Recomputed)
            .unwrap();
        let rows = training.instances.rows();
        let checked = rows.len().saturating_sub(n_checked)..rows.len();
        let [full, votes_only] = [Detail::Neighbours, Detail::Votes]
            .map(|detail| test.answer_batch(checked.clone(), detail).unwrap());
        for ((row_idx, full), votes_only) in checked.zip(full).zip(votes_only) {
            let expected = reference.without_row(row_idx).classify(rows.row(row_idx));
            assert_eq!(full, expected, "row {row_idx}, {options:?}");
            assert_eq!(
                votes_only,
                without_rows(expected),
                "row {row_idx}, {options:?}"
            );
        }
    }

    /// Trains on all but the last `n_added` rows, and adds those a few at a time.
    fn assert_additions_match_retraining(mut self, n_added: usize) {
        if !n_added.is_multiple_of(8) {
            (self.options.algorithm, self.training.exemplar_weights) = (Algorithm::Ib1, None);
        }
        let Self {
            options,
            training,
            schema,
            queries,
        } = &self;
        let select = |range: std::ops::Range<usize>| training.select(&Vec::from_iter(range));
        let n_rows = training.instances.len();
        let mut end = n_rows.saturating_sub(n_added).max(1);
        let first = options.fit(select(0..end), schema).unwrap();
        let first_layout = first.to_layout();
        let mut editor = Editor::from(first);
        while end < n_rows {
            let start = end;
            end = n_rows.min(start + 1 + start % 2 * n_added / 2);
            editor.add(select(start..end)).unwrap();
            let edited = editor.model(schema).unwrap();
            let retrained = options.fit(select(0..end), schema).unwrap();
            let restore = |layout| {
                options
                    .fit_from_layout(select(0..end), schema, &layout)
                    .unwrap()
            };
            let restored = [
                first_layout.clone(),
                edited.to_layout(),
                retrained.to_layout(),
            ]
            .map(|layout| layout.filter(|_| end == n_rows).map(restore));
            let mut queries = queries.clone();
            queries.push(training.instances.rows().row(start)).unwrap();
            let expected = retrained.answer_batch(&queries, schema, Detail::Neighbours);
            for model in restored.iter().flatten().chain([edited]) {
                assert_eq!(model.summary(), retrained.summary(), "{options:?}");
                assert_eq!(model.training(), retrained.training());
                assert_eq!(
                    model.answer_batch(&queries, schema, Detail::Neighbours),
                    expected,
                    "{options:?}"
                );
            }
        }
    }
}

fn without_rows(mut answer: Answer) -> Answer {
    answer
        .shells
        .iter_mut()
        .for_each(|shell| shell.rows.clear());
    answer
}

fn shapes(max_width: usize, max_values: u32) -> impl Strategy<Value = Shape> {
    (1..=max_width, 1..=max_values, 1..12u32).prop_map(|(width, n_values, n_classes)| Shape {
        width,
        n_values,
        n_classes,
    })
}

fn create_config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 20,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(create_config(800))]

    #[test]
    fn small_tables_with_ties_match_reference(shape in shapes(4, 5), n_rows in 1..60usize, seed: u64) {
        Case::new(shape, n_rows, seed).assert_matches_reference();
    }

    #[test]
    fn leave_one_out_matches_reference_on_small_tables(shape in shapes(4, 40), n_rows in 2..60usize, seed: u64) {
        Case::new(shape, n_rows, seed).assert_leave_one_out_matches_reference(6);
    }
}

proptest! {
    #![proptest_config(create_config(200))]

    #[test]
    fn additions_and_layouts_match_retraining_on_small_tables(shape in shapes(4, 12), n_rows in 2..40usize, n_added in 1..12usize, seed: u64) {
        Case::new(shape, n_rows, seed).assert_additions_match_retraining(n_added);
    }
}

proptest! {
    #![proptest_config(create_config(60))]

    #[test]
    fn tables_with_more_values_than_codes_match_reference(shape in shapes(10, 400), n_rows in 300..2500usize, seed: u64) {
        Case::new(shape, n_rows, seed).assert_matches_reference();
    }

    #[test]
    fn leave_one_out_matches_reference_on_large_tables(shape in shapes(5, 300), n_rows in 300..2000usize, seed: u64) {
        Case::new(shape, n_rows, seed).assert_leave_one_out_matches_reference(3);
    }

    #[test]
    fn wide_tables_match_reference(shape in shapes(120, 12), n_rows in 70..300usize, seed: u64) {
        let mut case = Case::new(shape, n_rows, seed);
        if matches!(case.options.algorithm, Algorithm::IgTree | Algorithm::Ib2 { .. }) {
            case.options.algorithm = Algorithm::Ib1;
        }
        case.assert_matches_reference();
    }
}

proptest! {
    #![proptest_config(create_config(30))]

    #[test]
    fn additions_and_layouts_match_retraining_on_large_tables(shape in shapes(8, 400), n_rows in 200..1500usize, n_added in 1..80usize, seed: u64) {
        Case::new(shape, n_rows, seed).assert_additions_match_retraining(n_added);
    }

    /// Single searches are compared with the reference above.
    #[test]
    fn tiles_match_single_searches(shape in shapes(14, 900), n_classes in 1..150u32, n_rows in 1..3500usize, seed: u64) {
        let shape = Shape { n_classes, ..shape };
        let Case { mut options, training, schema, .. } = Case::new(shape, n_rows, seed);
        let metrics = [Metric::Mvdm, Metric::Jeffrey, Metric::Mvdm, Metric::JensenShannon];
        (options.algorithm, options.settings.distance.metric) = (Algorithm::Ib1, metrics[seed as usize % 4]);
        options.metrics.retain(|_, metric| Metric::ALL[..4].contains(metric) || *metric == Metric::Ignore);
        let mut queries = generate_instances(Shape { n_values: shape.n_values + 2, ..shape }, 65, !seed).rows().clone();
        training.instances.rows().iter().take(5).for_each(|row| queries.push(row).unwrap());

        let mut model = options.fit(training.instances, &schema).unwrap();
        let expected = Vec::from_iter(queries.iter().map(|row| model.answer(row, &schema, Detail::Neighbours).unwrap()));
        for instructions in SimdLevel::available() {
            model = model.with_simd_level(instructions);
            let answers = model.answer_batch(&queries, &schema, Detail::Neighbours).unwrap();
            assert_eq!(answers, expected, "{options:?} on {}", instructions.name());
        }
    }
}

#[test]
fn layouts_are_reused_only_where_they_apply() {
    let (shape, schema) = (
        Shape {
            width: 3,
            n_values: 200,
            n_classes: 6,
        },
        Schema::default(),
    );
    let mut options = Options::default();
    options.settings.distance.metric = Metric::Mvdm;
    let [training, other, added] =
        [(900, 1), (900, 2), (3, 3)].map(|(n_rows, seed)| generate_instances(shape, n_rows, seed));
    let model = options.fit(training.clone(), &schema).unwrap();
    let layout = model.to_layout().unwrap();
    let mut extended = training.clone();
    extended.append(&added).unwrap();
    let retrained = options.fit(extended.clone(), &schema).unwrap();
    assert_ne!(retrained.to_layout().unwrap(), layout);

    // A model that kept its index still has the first layout.
    let mut editor = Editor::from(model);
    editor.add(added).unwrap();
    let restored = options.fit_from_layout(extended, &schema, &layout).unwrap();
    for model in [editor.model(&schema).unwrap(), &restored] {
        assert_eq!(model.to_layout().unwrap(), layout);
        assert_eq!(
            model.classify(other.rows(), &schema),
            retrained.classify(other.rows(), &schema)
        );
    }

    let mut rare_by_overlap = options.clone();
    rare_by_overlap.settings.distance.min_frequency = 3;
    for (options, instances) in [
        (options, &other),
        (Options::default(), &training),
        (rare_by_overlap, &training),
    ] {
        let restored = options
            .fit_from_layout(instances.clone(), &schema, &layout)
            .unwrap();
        assert_eq!(
            restored.to_layout(),
            options.fit(instances.clone(), &schema).unwrap().to_layout()
        );
    }
}

#[test]
fn overlap_counting_matches_reference() {
    let shape = Shape {
        width: 6,
        n_values: 9,
        n_classes: 5,
    };
    for seed in 0..12 {
        let mut case = Case::new(shape, 3000, seed);
        let (weighting, k) = [(Weighting::None, 5), (Weighting::GainRatio, 55)][seed as usize % 2];
        let Settings { distance, vote } = &mut case.options.settings;
        (distance.metric, distance.weighting, vote.k) = (Metric::Overlap, weighting, k);
        case.options.metrics.clear();
        case.assert_matches_reference();
        case.assert_leave_one_out_matches_reference(2);
    }
}

#[test]
fn high_cardinality_features_match_reference() {
    for (metric, n_values, n_rows) in [
        (Metric::Mvdm, 1500, 12_000),
        (Metric::Jeffrey, 1500, 12_000),
        (Metric::JensenShannon, 1500, 12_000),
        (Metric::Overlap, u32::MAX - 2, 130_000),
    ] {
        let shape = Shape {
            width: 2,
            n_values,
            n_classes: 12,
        };
        let mut options = Options::default();
        (options.settings.distance.metric, options.settings.vote.k) = (metric, 2);
        let training = Training::from(generate_instances(shape, n_rows, 1));
        let queries = training
            .instances
            .rows()
            .select(&[0, 1, 2, n_rows - 2, n_rows - 1]);
        let (schema, summary) = (
            Schema::default(),
            options.summarise(&training, &Schema::default()),
        );
        assert!(metric != Metric::Overlap || summary.unwrap().features[0].n_values > 1 << 16);
        Case {
            options,
            training,
            schema,
            queries,
        }
        .assert_matches_reference();
    }
}

#[test]
fn incremental_leave_one_out_chi_squared_is_within_tolerance() {
    let shape = Shape {
        width: 1,
        n_values: 5000,
        n_classes: 60,
    };
    let (training, schema) = (
        Training::from(generate_instances(shape, 6000, 1)),
        generate_schema(shape, |_| false, 1),
    );
    for weighting in [Weighting::ChiSquared, Weighting::SharedVariance] {
        let mut options = Options::default();
        (options.settings.distance.weighting, options.settings.vote.k) = (weighting, 2);
        let reference = Reference::new(&options, &training, &schema);
        let test = options
            .leave_one_out(training.clone(), &schema, Statistics::Recomputed)
            .unwrap();
        for (row_idx, answer) in test
            .answer_batch(0..8, Detail::Votes)
            .unwrap()
            .iter()
            .enumerate()
        {
            // With one feature, the distance of the last shell equals the feature's weight.
            let ratio =
                answer.shells.last().unwrap().distance / reference.without_row(row_idx).weights[0];
            assert!((ratio - 1.0).abs() < 1e-11, "{ratio}");
        }
    }
}

#[test]
fn classify_each_matches_separate_models() {
    let shape = Shape {
        width: 4,
        n_values: 12,
        n_classes: 4,
    };
    let (training, test) = (
        generate_instances(shape, 300, 1),
        generate_instances(shape, 40, 2),
    );
    for shared in Settings::grid()
        .chunk_by(|a, b| a.distance == b.distance)
        .step_by(4)
    {
        let votes: Vec<_> = shared.iter().map(|settings| settings.vote).collect();
        let batched = shared[0]
            .fit(&training)
            .unwrap()
            .classify_each(test.rows(), &Schema::default(), &votes)
            .unwrap();
        assert_eq!(batched.len(), 37);
        for (settings, batched) in shared.iter().zip(batched) {
            assert_eq!(
                batched,
                settings
                    .fit(&training)
                    .unwrap()
                    .classify(test.rows(), &Schema::default())
                    .unwrap(),
                "{settings}"
            );
        }
    }
}

#[test]
fn predictions_are_independent_of_thread_count() {
    let shape = Shape {
        width: 5,
        n_values: 300,
        n_classes: 9,
    };
    let (training, test) = (
        generate_instances(shape, 4000, 1),
        generate_instances(shape, 1500, 2),
    );
    for settings in Settings::grid().into_iter().skip(45).step_by(185) {
        let [one, four] = [1, 4].map(|n_threads| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(n_threads)
                .build()
                .unwrap();
            pool.install(|| {
                settings
                    .fit(&training)
                    .unwrap()
                    .classify(test.rows(), &Schema::default())
                    .unwrap()
            })
        });
        assert_eq!(one, four, "{settings}");
    }
}
