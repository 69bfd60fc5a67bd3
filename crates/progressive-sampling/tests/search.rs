//! Tests of `Search::run`, through the calls to its scorer and its `Outcome`.

use instances::Groups;
use progressive_sampling::{Error, Outcome, Sample, Search};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

type Calls = Vec<(Sample, Vec<usize>)>;

/// Runs a search in which `score` maps a call's number and a setting to a score.
fn record_search(
    search: &Search,
    sentences: &Groups,
    n_settings: usize,
    score: impl Fn(usize, usize) -> f64,
) -> (Outcome, Calls) {
    let mut calls = Calls::new();
    let outcome = search.run(sentences, n_settings, |sample, settings| {
        let scores = settings.iter().map(|&setting| score(calls.len(), setting));
        let scores = scores.collect();
        calls.push((sample.clone(), settings.to_vec()));
        Ok::<_, Error>(scores)
    });
    (outcome.unwrap(), calls)
}

fn single_rows(n_rows: usize) -> Groups {
    Groups::from_lengths(vec![1; n_rows])
}

fn search_with_preferred(preferred: usize) -> Search {
    Search {
        preferred,
        ..Search::default()
    }
}

/// The survivors of a round, from a histogram built bin by bin. `scores` are whole numbers.
fn compute_reference_survivors(
    scores: &[u32],
    preferred: usize,
    max_survivors: usize,
) -> Vec<usize> {
    let (low, high) = (*scores.iter().min().unwrap(), *scores.iter().max().unwrap());
    let mut counts = vec![0; 10];
    for score in scores {
        counts[((score - low) * 10 / (high - low).max(1)).min(9) as usize] += 1;
    }
    counts.retain(|&count| count > 0);
    let mut peak = counts.len() - 1;
    while peak > 0 && counts[peak - 1] >= counts[peak] {
        peak -= 1;
    }
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_by_key(|&setting| (high - scores[setting], setting != preferred));
    let to_peak: usize = counts[peak..].iter().sum();
    order.truncate(to_peak.clamp(max_survivors.div_ceil(2), max_survivors));
    order.sort();
    order
}

/// Returns the settings that reach the second sample, of 540 rows, with a cap of `max_survivors`.
fn compute_survivors(scores: &[u32], preferred: usize, max_survivors: usize) -> Vec<usize> {
    let search = Search {
        budget: 540 * max_survivors,
        ..search_with_preferred(preferred)
    };
    let score = |_, setting: usize| f64::from(scores[setting]);
    let (outcome, mut calls) = record_search(&search, &single_rows(10_000), scores.len(), score);
    match calls.len() {
        1 => vec![outcome.winner],
        _ => calls.swap_remove(1).1,
    }
}

#[test]
fn sizes_follow_the_published_progression() {
    let search = Search {
        min_test_rows: 200,
        max_test_rows: 10_000,
        budget: 0,
        ..Search::default()
    };
    let (outcome, _) = record_search(&search, &single_rows(100_000), 2, |_, _| 1.0);
    let sizes = outcome.rounds.iter();
    let (train, test): (Vec<_>, Vec<_>) = sizes.map(|r| (r.n_train_rows, r.n_test_rows)).unzip();
    assert_eq!(
        train,
        [500, 875, 1538, 2705, 4757, 8365, 14710, 25869, 45492, 80000]
    );
    assert_eq!(
        test,
        [200, 200, 307, 541, 951, 1673, 2942, 5173, 9098, 10000]
    );
}

#[test]
fn selection_stops_at_the_first_peak() {
    let cases: [(&[usize], usize); 3] = [
        (&[1, 34, 52, 110, 97, 59, 32, 1], 299),
        (&[63, 75, 37, 46], 46),
        (&[4, 41, 1], 42),
    ];
    for (counts, expected) in cases {
        let bins = (0..).zip(counts);
        let scores: Vec<u32> = bins.flat_map(|(bin, &count)| vec![bin; count]).collect();
        assert_eq!(compute_survivors(&scores, 0, expected + 10).len(), expected);
    }
}

#[test]
fn equal_scores_respect_budget_and_select_preferred_setting() {
    let search = search_with_preferred(900);
    let (outcome, _) = record_search(&search, &Groups::from_lengths([25; 17_600]), 925, |_, _| {
        0.0
    });
    assert_eq!(outcome.winner, 900);
    for round in &outcome.rounds {
        assert!(round.n_settings * round.n_train_rows <= search.budget);
    }
    let last = outcome.rounds.last().unwrap();
    assert_eq!(
        (last.n_train_rows, last.n_test_rows, last.n_settings),
        (352_000, 20_000, 4)
    );
}

#[test]
fn outlier_in_first_round_does_not_end_search() {
    let score = |call, setting| match (call, setting) {
        (0, 3) => 100.0,
        (0, 4) => 99.0,
        (0, 5) => 50.0,
        (_, 7) => 10.0,
        _ => 0.0,
    };
    let (outcome, _) = record_search(&Search::default(), &single_rows(50_000), 925, score);
    assert_eq!((outcome.rounds[0].best_setting, outcome.winner), (3, 7));
}

#[test]
fn rounds_that_cannot_eliminate_a_setting_are_skipped() {
    let (outcome, calls) =
        record_search(&Search::default(), &single_rows(10_000), 3, |_, setting| {
            setting as f64
        });
    assert_eq!((outcome.winner, calls.len()), (2, 1));
    assert_eq!(calls[0].0.train_rows.len(), 8_000);
}

#[test]
fn small_data_is_scored_by_mean_over_folds() {
    let scores = [[9.0, 1.0, 1.0, 1.0, 8.0], [0.0, 5.0, 10.0, 10.0, 0.0]];
    let score = |fold: usize, setting: usize| scores[setting][fold];
    let (outcome, calls) = record_search(&Search::default(), &single_rows(100), 2, score);
    let mut tested: Vec<usize> = calls.into_iter().flat_map(|c| c.0.test_rows).collect();
    tested.sort();
    assert_eq!(tested, Vec::from_iter(0..100));

    let json = serde_json::to_value(&outcome).unwrap();
    let round = serde_json::json!({
        "n_folds": 5, "n_train_rows": 80, "n_test_rows": 100,
        "n_settings": 2, "best_setting": 1, "best_score": 5.0,
    });
    assert_eq!(json, serde_json::json!({ "winner": 1, "rounds": [round] }));
}

#[test]
fn ties_break_by_preferred_setting_then_grid_order() {
    let winner = |preferred| {
        let score = |_, setting: usize| [-1.0, -0.0, 0.0, -0.0][setting];
        let (outcome, _) = record_search(
            &search_with_preferred(preferred),
            &single_rows(10),
            4,
            score,
        );
        outcome.winner
    };
    assert_eq!([0, 1, 2, 3].map(winner), [1, 1, 2, 3]);
}

#[test]
fn degenerate_input_returns_preferred_setting_without_scoring() {
    let cases: [(&[usize], usize); 5] = [
        (&[], 3),
        (&[50_000], 3),
        (&[0, 5, 0], 3),
        (&[5; 10], 1),
        (&[5; 5_000], 1),
    ];
    for (lengths, n_settings) in cases {
        let sentences = Groups::from_lengths(lengths.iter().copied());
        let search = search_with_preferred(n_settings - 1);
        let (outcome, calls) = record_search(&search, &sentences, n_settings, |_, _| 0.0);
        assert_eq!(outcome.winner, search.preferred);
        assert!(outcome.rounds.is_empty() && calls.is_empty());
    }
}

#[test]
fn samples_are_determined_by_seed() {
    for n_rows in [100, 10_000] {
        let calls = |seed| {
            let search = Search {
                seed,
                ..Search::default()
            };
            record_search(&search, &single_rows(n_rows), 2, |_, _| 0.0).1
        };
        assert_eq!(calls(1), calls(1));
        assert_ne!(calls(1), calls(2));
    }
}

#[test]
fn invalid_grids_and_scores_return_errors() {
    let error = |preferred, n_settings, scores: &[f64]| {
        let score = |_: &Sample, _: &[usize]| Ok::<_, Error>(scores.to_vec());
        let result = search_with_preferred(preferred).run(&single_rows(10), n_settings, score);
        result.unwrap_err()
    };
    assert_eq!(error(0, 0, &[]), Error::EmptyGrid);
    assert!(matches!(error(2, 2, &[]), Error::Preferred { .. }));
    assert!(matches!(error(0, 2, &[1.0]), Error::ScoreCount { .. }));
    for non_finite in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let error = error(0, 2, &[1.0, non_finite]);
        assert!(matches!(error, Error::NotFinite { setting: 1, .. }));
    }
}

#[test]
fn scorer_error_aborts_search() {
    let mut n_calls = 0;
    let result = Search::default().run(&single_rows(10), 2, |_, _| {
        n_calls += 1;
        Err(Box::<dyn std::error::Error>::from("interrupted"))
    });
    assert_eq!(result.unwrap_err().to_string(), "interrupted");
    assert_eq!(n_calls, 1);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn survivors_match_the_reference(
        scores in vec(0..40u32, 60..120),
        preferred in 0..60usize,
        max_survivors in 2..60usize,
    ) {
        prop_assert_eq!(
            compute_survivors(&scores, preferred, max_survivors),
            compute_reference_survivors(&scores, preferred, max_survivors)
        );
    }

    #[test]
    fn samples_are_disjoint_nested_whole_sentences(
        lengths in vec(prop_oneof![30 => 0..30usize, 1 => 500..3_000usize], 0..200),
        min_test_rows in 0..1_500usize,
        max_test_rows in 0..1_500usize,
        seed: u64,
    ) {
        let sentences = Groups::from_lengths(lengths);
        let search = Search { seed, preferred: 0, min_test_rows, max_test_rows, budget: 0 };
        let (outcome, calls) = record_search(&search, &sentences, 2, |_, _| 0.0);
        let contains = |rows: &[usize], row: &usize| rows.binary_search(row).is_ok();
        for (sample, _) in &calls {
            let Sample { train_rows, test_rows, .. } = sample;
            prop_assert!(!train_rows.is_empty() && !test_rows.is_empty());
            prop_assert!(train_rows.is_sorted() && test_rows.is_sorted());
            prop_assert!(!test_rows.iter().any(|row| contains(train_rows, row)));
            for rows in sentences.iter() {
                for selected in [train_rows, test_rows] {
                    let n_selected = rows.clone().filter(|row| contains(selected, row)).count();
                    prop_assert!(n_selected == 0 || n_selected == rows.len());
                }
            }
        }
        if outcome.rounds.iter().all(|round| round.n_folds == 1) {
            prop_assert!(outcome.rounds.iter().all(|round| round.n_test_rows >= min_test_rows));
            for pair in calls.windows(2) {
                let (small, large) = (&pair[0].0.train_rows, &pair[1].0.train_rows);
                prop_assert!(small.len() < large.len() && small.iter().all(|row| contains(large, row)));
            }
        }
    }
}
