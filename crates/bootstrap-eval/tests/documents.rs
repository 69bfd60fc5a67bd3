//! Resampling by document, against a reference that rescores the labels of each sample.

use bootstrap_eval::{Bootstrap, Error, Evaluation, Interval, Resampling, Scores, Unit, compare};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::distr::{Distribution, Uniform};
use rand::rngs::Xoshiro256PlusPlus as SeededRng;
use rand::{Rng, SeedableRng};

/// For each token: the gold label, and the labels of two systems.
type Sentence = Vec<[&'static str; 3]>;
type Document = Vec<Sentence>;

const SAMPLE_COUNT: usize = 40;

/// `system` is 1 or 2.
fn evaluate<'a>(sentences: impl IntoIterator<Item = &'a Sentence>, system: usize) -> Evaluation {
    let mut evaluation = Evaluation::default();
    for sentence in sentences {
        let [gold, predicted] = [0, system].map(|side| sentence.iter().map(move |row| row[side]));
        evaluation.add(gold, predicted).unwrap();
    }
    evaluation
}

/// Adds the first sentence of every document, then the second, and so on, so that none is contiguous.
fn evaluate_interleaved(documents: &[Document], system: usize) -> Evaluation {
    let mut sentences = Vec::new();
    for (id, document) in documents.iter().enumerate() {
        sentences.extend(
            document
                .iter()
                .enumerate()
                .map(|(rank, sentence)| (rank, id, sentence)),
        );
    }
    sentences.sort();
    let mut evaluation = evaluate(sentences.iter().map(|entry| entry.2), system);
    let document_ids = sentences.iter().map(|entry| 1_000 - entry.1).collect();
    evaluation.set_documents(document_ids).unwrap();
    evaluation
}

/// The generator of each sample, seeded as in the library.
fn seed_generators(seed: u64) -> impl Iterator<Item = SeededRng> {
    let first_seed = SeededRng::seed_from_u64(seed).next_u64();
    (0..SAMPLE_COUNT as u64)
        .map(move |index| SeededRng::seed_from_u64(first_seed.wrapping_add(index)))
}

/// The 5th percentile, the mean and the 95th percentile of `statistic` over samples of whole documents.
fn resample_reference(
    documents: &[Document],
    seed: u64,
    statistic: impl Fn([Scores; 2]) -> f64,
) -> [f64; 3] {
    let indices = Uniform::new(0, documents.len() as u64).unwrap();
    let mut values = Vec::from_iter(seed_generators(seed).map(|random| {
        let drawn = indices.sample_iter(random).take(documents.len());
        let sentences = Vec::from_iter(drawn.flat_map(|index| &documents[index as usize]));
        statistic([1, 2].map(|system| evaluate(sentences.iter().copied(), system).scores()))
    }));
    values.sort_by(f64::total_cmp);
    let mean = values.iter().sum::<f64>() / SAMPLE_COUNT as f64;
    [values[2], mean, values[SAMPLE_COUNT - 3]]
}

#[track_caller]
fn assert_matches(interval: Interval, expected: [f64; 3]) {
    let mut pairs = [interval.low, interval.mean, interval.high]
        .into_iter()
        .zip(expected);
    assert!(
        pairs.all(|(a, b)| (a - b).abs() < 1e-12),
        "{interval:?} {expected:?}"
    );
}

fn generate_documents() -> impl Strategy<Value = Vec<Document>> {
    let row = || prop::array::uniform3(prop::sample::select(&["O", "B-X", "I-X", "B-Y"]));
    let sentence = |min_length| prop::collection::vec(row(), min_length..4);
    let document = (sentence(1), prop::collection::vec(sentence(0), 0..4));
    prop::collection::vec(
        document.prop_map(|(first, rest)| [vec![first], rest].concat()),
        20..26,
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn intervals_equal_those_of_rescoring_the_drawn_documents(documents in generate_documents(), seed: u64) {
        let bootstrap = Bootstrap { samples: SAMPLE_COUNT, seed, ..Bootstrap::default() };
        let [first, second] = [1, 2].map(|system| evaluate_interleaved(&documents, system));
        let expected = resample_reference(&documents, seed, |[scores, _]| scores.overall.f1);
        assert_matches(first.interval(&bootstrap).unwrap(), expected);
        for (kind, interval) in first.type_intervals(&bootstrap).unwrap() {
            let get_f1 = |[scores, _]: [Scores; 2]| scores.by_type.get(&kind).map_or(0.0, |score| score.f1);
            assert_matches(interval, resample_reference(&documents, seed, get_f1));
            prop_assert_eq!(first.type_interval(&kind, &bootstrap).unwrap(), interval);
        }
        let expected = resample_reference(&documents, seed, |[a, b]| a.overall.f1 - b.overall.f1);
        assert_matches(compare(&first, &second, &bootstrap).unwrap().difference, expected);
    }

    #[test]
    fn p_value_matches_exhaustive_document_permutation_test(mut documents in generate_documents()) {
        // The systems agree after the first five documents, so there are 32 distinct swaps.
        documents[5..].iter_mut().flatten().flatten().for_each(|row| row[2] = row[1]);
        let compute_difference = |swaps: usize| {
            let mut swapped = documents.clone();
            for index in (0..5).filter(|index| swaps >> index & 1 == 1) {
                swapped[index].iter_mut().flatten().for_each(|row| row.swap(1, 2));
            }
            let [a, b] = [1, 2].map(|system| evaluate(swapped.iter().flatten(), system).scores().overall.f1);
            (a - b).abs()
        };
        let threshold = compute_difference(0) - 1e-9;
        let expected = (0..32).filter(|&swaps| compute_difference(swaps) > threshold).count() as f64 / 32.0;
        let [first, second] = [1, 2].map(|system| evaluate_interleaved(&documents, system));
        let p_value = compare(&first, &second, &Bootstrap::default()).unwrap().p_value;
        prop_assert!((p_value - expected).abs() < 0.02, "{} {}", p_value, expected);
    }
}

#[test]
fn documents_are_resampled_only_if_twenty_have_tokens() {
    let mut documents = vec![vec![vec![["B-X"; 3]]; 2]; 20];
    let get_resampling = |documents: &[Document]| {
        let Resampling { unit, unit_count } = evaluate_interleaved(documents, 1).resampling();
        (unit, unit_count)
    };
    assert_eq!(get_resampling(&documents), (Unit::Document, 20));
    let mut evaluation = evaluate_interleaved(&documents, 1);
    evaluation.add(["O"], ["O"]).unwrap();
    assert_eq!(evaluation.resampling().unit_count, 21);
    let (id_count, sentence_count) = (1, 41);
    assert_eq!(
        evaluation.set_documents(vec![0]),
        Err(Error::DocumentIdCount {
            id_count,
            sentence_count
        })
    );
    evaluation.clear_documents();
    assert_eq!(evaluation.resampling().unit, Unit::Sentence);
    documents[7] = vec![Vec::new()];
    assert_eq!(get_resampling(&documents), (Unit::Sentence, 38));
}
