//! Intervals and p-values, against known distributions and against rescoring the labels.

use bootstrap_eval::{Bootstrap, Error, Evaluation, Measure, Mode, compare};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

type Sentence = (&'static str, &'static str);

const RIGHT: Sentence = ("B-a O", "B-a O");
const WRONG: Sentence = ("B-a O", "O B-a");
const OUTPUTS: [Sentence; 4] = [RIGHT, WRONG, ("B-a O", "O O"), ("B-a O", "B-a B-b")];

fn evaluate(sentences: impl IntoIterator<Item = Sentence>) -> Evaluation {
    let mut evaluation = Evaluation::default();
    for (gold, predicted) in sentences {
        evaluation
            .add(gold.split_whitespace(), predicted.split_whitespace())
            .unwrap();
    }
    evaluation
}

fn f1(sentences: impl IntoIterator<Item = Sentence>) -> f64 {
    evaluate(sentences).scores().overall.f1
}

fn samples(samples: usize) -> Bootstrap {
    Bootstrap {
        samples,
        ..Bootstrap::default()
    }
}

#[test]
fn the_interval_takes_the_wider_half_of_a_skewed_distribution() {
    // Right sentences in a sample are binomial (10, 0.8). Up to 5, 6 and 9 of them have the chances 3.3%, 12% and 89%.
    let evaluation = evaluate([vec![RIGHT; 8], vec![WRONG; 2]].concat());
    let interval = evaluation.interval(&Bootstrap::default()).unwrap();
    assert_eq!(
        [interval.low, interval.observed, interval.high],
        [0.6, 0.8, 1.0]
    );
    // With (10, 0.9), up to 6 and 7 have the chances 1.3% and 7%, so the halves are 0.2 and 0.1 wide.
    for (many, few, mean) in [(RIGHT, WRONG, 0.9), (WRONG, RIGHT, 0.1)] {
        let evaluation = evaluate([vec![many; 9], vec![few]].concat());
        let interval = evaluation.interval(&Bootstrap::default()).unwrap();
        assert!((interval.mean - mean).abs() < 0.004, "{interval:?}");
        assert!((interval.half_width - 0.2).abs() < 0.004, "{interval:?}");
    }
}

#[test]
fn the_width_on_a_large_test_set_is_that_of_the_normal_approximation() {
    let evaluation = evaluate([RIGHT, WRONG].repeat(200));
    for (confidence, z) in [(0.9, 1.645), (0.5, 0.674)] {
        let interval = evaluation
            .interval(&Bootstrap {
                confidence,
                ..samples(3_000)
            })
            .unwrap();
        assert!(
            (interval.half_width - z * 0.025).abs() < 0.003,
            "{interval:?}"
        );
    }
}

#[test]
fn each_measure_and_type_is_resampled_on_its_own_counts() {
    let evaluation = evaluate([("B-a B-b O O", "B-a B-b B-b B-b"); 3]);
    for (measure, overall, of_b) in [
        (Measure::F1, 2.0 / 3.0, 0.5),
        (Measure::Precision, 0.5, 1.0 / 3.0),
        (Measure::Recall, 1.0, 1.0),
    ] {
        let bootstrap = Bootstrap {
            measure,
            ..samples(20)
        };
        let interval = evaluation.interval(&bootstrap).unwrap();
        assert_eq!((interval.mean, interval.half_width), (overall, 0.0));
        assert_eq!(
            evaluation.type_interval("b", &bootstrap).unwrap().mean,
            of_b
        );
    }
    let one_type = evaluate([RIGHT, ("O", "O"), ("", ""), WRONG, RIGHT]);
    assert_eq!(
        one_type.type_interval("a", &samples(50)),
        one_type.interval(&samples(50))
    );
}

#[test]
fn results_depend_on_the_seed_and_not_on_threads_or_empty_sentences() {
    let run = |n_threads, seed, n_empty| {
        let [first, second] = [OUTPUTS.repeat(9), [WRONG, RIGHT, WRONG].repeat(12)]
            .map(|sentences| evaluate([vec![("", ""); n_empty], sentences].concat()));
        let bootstrap = Bootstrap {
            seed,
            ..samples(500)
        };
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(n_threads)
            .build()
            .unwrap();
        pool.install(|| {
            (
                first.interval(&bootstrap).unwrap(),
                compare(&first, &second, &bootstrap).unwrap(),
            )
        })
    };
    assert_eq!(run(1, 1, 0), run(5, 1, 0));
    assert_eq!(run(1, 1, 0), run(1, 1, 3));
    assert_ne!(run(1, 1, 0), run(1, 2, 0));
}

#[test]
fn identical_systems_and_single_sentences_are_not_significant() {
    for system in [evaluate(OUTPUTS), evaluate([("O", "O")])] {
        let comparison = compare(&system, &system, &samples(99)).unwrap();
        let difference = comparison.difference;
        assert_eq!(
            [difference.mean, difference.half_width, comparison.p_value],
            [0.0, 0.0, 1.0]
        );
    }
    for (n_sentences, p_value) in [(1, 1.0), (40, 0.01)] {
        let [right, wrong] = [RIGHT, WRONG].map(|sentence| evaluate(vec![sentence; n_sentences]));
        let comparison = compare(&wrong, &right, &samples(99)).unwrap();
        assert_eq!(
            (comparison.difference.mean, comparison.p_value),
            (-1.0, p_value)
        );
    }
}

#[test]
fn invalid_settings_and_unpaired_systems_are_rejected() {
    let system = evaluate([RIGHT, WRONG]);
    for n_samples in [0, usize::MAX] {
        assert_eq!(
            system.interval(&samples(n_samples)),
            Err(Error::Samples(n_samples))
        );
    }
    for confidence in [0.0, 1.0, 90.0, f64::NAN] {
        let result = system.interval(&Bootstrap {
            confidence,
            ..samples(1)
        });
        assert!(matches!(result, Err(Error::Confidence(_))));
    }
    let once = samples(1);
    assert_eq!(evaluate([("", "")]).interval(&once), Err(Error::NoTokens));
    assert_eq!(
        system.type_interval("z", &once),
        Err(Error::UnknownType("z".into()))
    );
    for other in [
        vec![RIGHT],
        vec![RIGHT, ("B-a", "O")],
        vec![RIGHT, ("O O", "O O")],
    ] {
        let result = compare(&evaluate(other), &system, &once);
        assert_eq!(result, Err(Error::DifferentGold { sentence_idx: 1 }));
    }
    let result = compare(&system, &Evaluation::per_token(), &once);
    assert_eq!(
        result,
        Err(Error::DifferentModes(Mode::Conlleval, Mode::Tokens))
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn samples_follow_the_distribution_of_all_rescored_test_sets(
        sentences in prop::array::uniform4(prop::sample::select(&OUTPUTS)),
    ) {
        let drawn = |code: usize| (0..4).map(move |position| sentences[code >> (2 * position) & 3]);
        let mut all: Vec<_> = (0..256).map(|code| f1(drawn(code))).collect();
        all.sort_by(f64::total_cmp);
        let interval = evaluate(sentences).interval(&samples(4_000)).unwrap();
        prop_assert!((interval.mean - all.iter().sum::<f64>() / 256.0).abs() < 0.015);
        // 5% of 256 is 13, and four ranks are four standard errors.
        prop_assert!((all[8]..=all[17]).contains(&interval.low));
        prop_assert!((all[238]..=all[247]).contains(&interval.high));
    }

    #[test]
    fn p_value_matches_exhaustive_permutation_test(
        pairs in prop::collection::vec(prop::array::uniform2(prop::sample::select(&OUTPUTS)), 1..8),
    ) {
        let system = |swaps: usize| pairs.iter().enumerate().map(move |(idx, pair)| pair[swaps >> idx & 1]);
        let difference = |swaps: usize| f1(system(swaps)) - f1(system(!swaps));
        let n_ways = 1 << pairs.len();
        let as_large = (0..n_ways).filter(|&swaps| difference(swaps).abs() > difference(0).abs() - 1e-9);
        let exact = as_large.count() as f64 / n_ways as f64;
        let comparison = compare(&evaluate(system(0)), &evaluate(system(!0)), &samples(30_000)).unwrap();
        prop_assert_eq!(comparison.difference.observed, difference(0));
        prop_assert!((comparison.p_value - exact).abs() < 0.015, "{:?} {}", comparison, exact);
    }
}
