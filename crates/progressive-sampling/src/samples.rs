use std::iter::once;

use instances::{Folds, Groups};

/// The number of rows in the first training sample.
const MIN_TRAIN_ROWS: usize = 500;
/// Sample sizes are `largest^(i / N_STEPS)`.
const N_STEPS: u32 = 20;
/// Every split holds out 1 / `TEST_DIVISOR` of the rows for testing.
const TEST_DIVISOR: usize = 5;

/// Disjoint training and test rows, each a union of whole sentences, in ascending order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sample {
    /// The rows to train on.
    pub train_rows: Vec<usize>,
    /// The rows to predict.
    pub test_rows: Vec<usize>,
}

impl Sample {
    fn new(sentences: &Groups, mut train: Vec<usize>, mut test: Vec<usize>) -> Self {
        train.sort_unstable();
        test.sort_unstable();
        let rows = |&sentence_idx: &usize| sentences.rows(sentence_idx);
        Self {
            train_rows: train.iter().flat_map(rows).collect(),
            test_rows: test.iter().flat_map(rows).collect(),
        }
    }
}

/// The folds of a cross-validation, or `None` for fewer than two sentences.
pub(crate) fn build_folds(sentences: &Groups, seed: u64) -> Option<Vec<Sample>> {
    let order = sentences.shuffled(seed);
    let folds = Folds::new(sentences, TEST_DIVISOR.min(order.len()), seed).ok()?;
    let sample = |fold| {
        let (train_rows, _) = folds.split(fold);
        let is_train = |&idx: &usize| train_rows.binary_search(&sentences.rows(idx).start).is_ok();
        let (train, test) = order.iter().copied().partition(is_train);
        Sample::new(sentences, train, test)
    };
    Some((0..folds.n_folds()).map(sample).collect())
}

/// Returns nested samples of increasing size, or `None` if fewer than `min_test_rows` rows
/// can be held out.
///
/// Training samples grow from the front of one shuffle and test samples from its back.
pub(crate) fn build_nested_samples(
    sentences: &Groups,
    seed: u64,
    min_test_rows: usize,
    max_test_rows: usize,
) -> Option<Vec<Sample>> {
    let order = sentences.shuffled(seed);
    let shuffled = Groups::from_lengths(order.iter().map(|&idx| sentences.rows(idx).len()));
    let max_train_rows = sentences.n_rows() - sentences.n_rows().div_ceil(TEST_DIVISOR);
    let largest = shuffled
        .iter()
        .take_while(|rows| rows.end <= max_train_rows);
    let (last_idx, last_rows) = largest.enumerate().last()?;
    if sentences.n_rows() - last_rows.end < min_test_rows {
        return None;
    }
    let (train, test) = order.split_at(last_idx + 1);
    let mut samples: Vec<Sample> = compute_training_sizes(last_rows.end)
        .map(|size| {
            let test_size = (size / TEST_DIVISOR).min(max_test_rows).max(min_test_rows);
            Sample::new(
                sentences,
                take_sentences(sentences, train.iter(), size),
                take_sentences(sentences, test.iter().rev(), test_size),
            )
        })
        .collect();
    // One long sentence can make consecutive samples identical.
    samples.dedup_by_key(|sample| sample.train_rows.len());
    Some(samples)
}

fn compute_training_sizes(largest: usize) -> impl Iterator<Item = usize> {
    let power = move |step| (largest as f64).powf(f64::from(step) / f64::from(N_STEPS));
    let between = (1..N_STEPS).map(move |step| power(step).round() as usize);
    once(MIN_TRAIN_ROWS)
        .chain(between.filter(|&size| size > MIN_TRAIN_ROWS))
        .chain(once(largest))
}

/// Returns the shortest non-empty prefix of `order` whose sentences have at least `n_rows` rows, or
/// all of `order`.
fn take_sentences<'a>(
    sentences: &Groups,
    order: impl Iterator<Item = &'a usize>,
    n_rows: usize,
) -> Vec<usize> {
    let (mut selected, mut n_selected_rows) = (Vec::new(), 0);
    for &sentence_idx in order {
        selected.push(sentence_idx);
        n_selected_rows += sentences.rows(sentence_idx).len();
        if n_selected_rows >= n_rows {
            break;
        }
    }
    selected
}
