//! A linear model over hashed features, which corrects the decisions of the fixed rules.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Matching;

/// The hash of a feature template and its values. No text is stored.
pub(crate) type Feature = u32;

/// The score of a boundary at which the fixed rules split. Elsewhere the score starts at its negative.
pub(crate) const RULE_SCORE: i32 = 256;

/// It is saved as pairs, sorted by feature.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<(Feature, i16)>", into = "Vec<(Feature, i16)>")]
pub(crate) struct Weights(FxHashMap<Feature, i16>);

impl Weights {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether to split at a boundary with `features`, given the decision `is_rule_split` of the fixed rules.
    pub(crate) fn predict_split(&self, is_rule_split: bool, features: &[Feature]) -> bool {
        let weights = features.iter().filter_map(|feature| self.0.get(feature));
        get_rule_score(is_rule_split) + weights.copied().map(i32::from).sum::<i32>() > 0
    }
}

impl From<Vec<(Feature, i16)>> for Weights {
    fn from(pairs: Vec<(Feature, i16)>) -> Self {
        Self(pairs.into_iter().collect())
    }
}

impl From<Weights> for Vec<(Feature, i16)> {
    fn from(weights: Weights) -> Self {
        let mut pairs = Vec::from_iter(weights.0);
        pairs.sort_unstable();
        pairs
    }
}

pub(crate) fn get_rule_score(is_rule_split: bool) -> i32 {
    if is_rule_split {
        RULE_SCORE
    } else {
        -RULE_SCORE
    }
}

/// Combines the number of a template with its `values`. Saved models depend on this function.
#[inline(always)]
pub(crate) fn hash_feature<const N: usize>(template: u64, values: [u64; N]) -> Feature {
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |hash: u64, value: u64| (hash.rotate_left(29) ^ value).wrapping_mul(MULTIPLIER);
    (values.into_iter().fold(mix(0, template + 1), mix) >> 32) as Feature
}

/// Hashes the normal form of `text` in lower case. All digits are alike, so that no number is stored.
pub(crate) fn hash_text(text: &str) -> u64 {
    let mut buffer = [0; 32];
    if let Some(buffer) = buffer.get_mut(..text.len()).filter(|_| text.is_ascii()) {
        for (target, byte) in buffer.iter_mut().zip(text.bytes()) {
            *target = if byte.is_ascii_digit() {
                b'0'
            } else {
                byte.to_ascii_lowercase()
            };
        }
        return xxhash_rust::xxh3::xxh3_64(buffer);
    }
    let normal_form = Matching::Normalised.apply(text);
    let characters = normal_form.chars().flat_map(char::to_lowercase);
    let masked = String::from_iter(characters.map(|one| if one.is_numeric() { '0' } else { one }));
    xxhash_rust::xxh3::xxh3_64(masked.as_bytes())
}
