//! Levenshtein and Dice differences from one text to all the values of a feature at once.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use instances::FastMap;
use smallvec::SmallVec;

use crate::Metric;
use crate::util::jagged_array::JaggedArray;

/// The number of values whose edit distances are computed together, one per SIMD lane.
const VALUES_PER_BATCH: usize = 16;

pub(crate) enum StringDistanceIndex {
    Levenshtein(LevenshteinIndex),
    Dice {
        bigrams: NgramIndex,
        unigrams: NgramIndex,
        short_values: Vec<u32>,
    },
}

/// The values in transposed batches: the first character of each value, then the second, and so on.
pub(crate) struct LevenshteinIndex {
    batches: JaggedArray<[u32; VALUES_PER_BATCH]>,
    lengths: Vec<[u32; VALUES_PER_BATCH]>,
    n_values: usize,
    max_length: usize,
}

/// An inverted index from each character n-gram of `length` to the values that contain it.
pub(crate) struct NgramIndex {
    length: usize,
    values_of_ngram: FastMap<[char; 2], Vec<u32>>,
    /// Each value's number of distinct n-grams.
    sizes: Vec<f64>,
}

impl StringDistanceIndex {
    /// Returns `None` unless `metric` compares strings. For speed, `values` should be sorted by
    /// length.
    pub fn new(metric: Metric, values: &[&str]) -> Option<Self> {
        match metric {
            Metric::Levenshtein => Some(Self::Levenshtein(LevenshteinIndex::new(values))),
            Metric::Dice => Some(Self::Dice {
                bigrams: NgramIndex::new(values, 2),
                unigrams: NgramIndex::new(values, 1),
                short_values: (0..)
                    .zip(values)
                    .filter(|(_, text)| is_short(text))
                    .map(|(value, _)| value)
                    .collect(),
            }),
            _ => None,
        }
    }

    /// An upper bound on the difference from `text` to any value.
    pub fn max_difference(&self, text: &str) -> f32 {
        match self {
            Self::Levenshtein(characters) => characters.max_length.max(text.len()) as f32,
            Self::Dice { .. } => 1.0,
        }
    }

    /// Fills `differences` with the difference from `text` to each value.
    #[inline(always)]
    pub fn compute_differences<S: Simd>(&self, simd: S, text: &str, differences: &mut Vec<f64>) {
        differences.clear();
        match self {
            Self::Levenshtein(characters) => {
                characters.compute_edit_distances(simd, text, differences)
            }
            Self::Dice { unigrams, .. } if is_short(text) => {
                unigrams.compute_differences(text, differences)
            }
            Self::Dice {
                bigrams,
                unigrams,
                short_values,
            } => {
                bigrams.compute_differences(text, differences);
                // A value without bigrams is compared by its one character, if it has any.
                let query_ngrams = extract_ngrams(text, 1);
                for &value in short_values {
                    let contains =
                        |ngram| unigrams.find_values(ngram).binary_search(&value).is_ok();
                    let n_shared = f64::from(u8::from(query_ngrams.iter().any(contains)));
                    differences[value as usize] = compute_dice_distance(
                        n_shared,
                        query_ngrams.len() as f64 + unigrams.sizes[value as usize],
                    );
                }
            }
        }
    }
}

impl LevenshteinIndex {
    fn new(values: &[&str]) -> Self {
        let (mut batches, mut lengths) = (JaggedArray::new(), Vec::new());
        for batch in values.chunks(VALUES_PER_BATCH) {
            let (mut columns, mut batch_lengths) = (Vec::new(), [0; VALUES_PER_BATCH]);
            for (lane, text) in batch.iter().enumerate() {
                for (position, character) in text.chars().enumerate() {
                    if position == columns.len() {
                        columns.push([0; VALUES_PER_BATCH]);
                    }
                    columns[position][lane] = u32::from(character);
                    batch_lengths[lane] += 1;
                }
            }
            batches.push(columns);
            lengths.push(batch_lengths);
        }
        let max_length = batches.iter().map(<[_]>::len).max().unwrap_or(0);
        Self {
            batches,
            lengths,
            n_values: values.len(),
            max_length,
        }
    }

    /// The dynamic programme over prefixes, with one value per lane. As in TiMBL, a transposition
    /// costs 1 only if it ends at the third character or later in both strings.
    #[inline(always)]
    fn compute_edit_distances<S: Simd>(&self, simd: S, text: &str, distances: &mut Vec<f64>) {
        let text: SmallVec<u32, 32> = text.chars().map(u32::from).collect();
        let (zero, one) = (u32x16::splat(simd, 0), u32x16::splat(simd, 1));
        // Columns of the table: for the values' prefixes of length j - 2 and j - 1, and j.
        let mut columns: SmallVec<_, 96> =
            std::iter::repeat_n(zero, 3 * (text.len() + 1)).collect();
        let (mut older, rest) = columns.split_at_mut(text.len() + 1);
        let (mut old, mut new) = rest.split_at_mut(text.len() + 1);
        for (characters, lengths) in self.batches.iter().zip(&self.lengths) {
            for (length, cell) in (0..).zip(old.iter_mut()) {
                *cell = u32x16::splat(simd, length);
            }
            let lengths = u32x16::from_slice(simd, lengths);
            let (mut result, mut previous) = (old[text.len()], zero);
            for (j, character) in (1..).zip(characters) {
                let (character, length) =
                    (u32x16::from_slice(simd, character), u32x16::splat(simd, j));
                let mut above = length;
                new[0] = above;
                for i in 1..=text.len() {
                    let query_character = u32x16::splat(simd, text[i - 1]);
                    let mut cell = character
                        .simd_eq(query_character)
                        .select(old[i - 1], old[i - 1] + one)
                        .min(old[i] + one);
                    if i > 2 && j > 2 {
                        let is_transposition = character.simd_eq(u32x16::splat(simd, text[i - 2]))
                            & previous.simd_eq(query_character);
                        cell = is_transposition.select(cell.min(older[i - 2] + one), cell);
                    }
                    above = cell.min(above + one);
                    new[i] = above;
                }
                result = lengths.simd_eq(length).select(above, result);
                (older, old, new, previous) = (old, new, older, character);
            }
            let mut lanes = [0; VALUES_PER_BATCH];
            result.store_slice(&mut lanes);
            distances.extend(lanes.map(f64::from));
        }
        distances.truncate(self.n_values);
    }
}

impl NgramIndex {
    fn new(values: &[&str], length: usize) -> Self {
        let mut values_of_ngram = FastMap::<_, Vec<u32>>::default();
        let sizes = (0..).zip(values).map(|(value, text)| {
            let ngrams = extract_ngrams(text, length);
            ngrams
                .iter()
                .for_each(|&ngram| values_of_ngram.entry(ngram).or_default().push(value));
            ngrams.len() as f64
        });
        let sizes = sizes.collect();
        Self {
            length,
            values_of_ngram,
            sizes,
        }
    }

    fn find_values(&self, ngram: &[char; 2]) -> &[u32] {
        self.values_of_ngram.get(ngram).map_or(&[], Vec::as_slice)
    }

    #[inline(always)]
    fn compute_differences(&self, text: &str, differences: &mut Vec<f64>) {
        let query_ngrams = extract_ngrams(text, self.length);
        differences.resize(self.sizes.len(), 0.0);
        for ngram in &query_ngrams {
            self.find_values(ngram)
                .iter()
                .for_each(|&value| differences[value as usize] += 1.0);
        }
        let query_size = query_ngrams.len() as f64;
        for (n_shared, size) in differences.iter_mut().zip(&self.sizes) {
            *n_shared = compute_dice_distance(*n_shared, query_size + size);
        }
    }
}

#[inline(always)]
fn compute_dice_distance(n_shared: f64, size_sum: f64) -> f64 {
    1.0 - 2.0 * n_shared / size_sum.max(1.0)
}

fn is_short(text: &str) -> bool {
    text.chars().nth(1).is_none()
}

/// Returns the distinct n-grams of `length` 1 or 2, each as its first and last character.
fn extract_ngrams(text: &str, length: usize) -> SmallVec<[char; 2], 32> {
    let mut ngrams: SmallVec<_, _> = text
        .chars()
        .zip(text.chars().skip(length - 1))
        .map(<[char; 2]>::from)
        .collect();
    ngrams.sort_unstable();
    ngrams.dedup();
    ngrams
}
