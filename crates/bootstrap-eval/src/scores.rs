//! Counts, and the scores that follow from them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Everything that an [`Evaluation`](crate::Evaluation) has counted. Ratios run from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    /// What was counted.
    pub mode: Mode,
    /// The number of sentences that have tokens.
    pub sentences: u64,
    /// The number of tokens.
    pub tokens: u64,
    /// The tokens whose predicted label is the gold label, prefix included.
    pub correct_tokens: u64,
    /// `correct_tokens / tokens`.
    pub accuracy: f64,
    /// The micro-average over all types.
    pub overall: Score,
    /// Every type that was counted on either side. Bare `B` and `I` have the empty type.
    pub by_type: BTreeMap<String, Score>,
    /// The chunks that break their tag scheme, if the schemes were given.
    pub ill_formed: Option<IllFormed>,
}

/// What counts as one item.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    /// Any chunk: a label that cannot continue a chunk opens one.
    #[default]
    Conlleval,
    /// A chunk that is well formed in its scheme.
    Strict,
    /// A token whose label is not `O`.
    Tokens,
    /// A span of a text, whatever its tokens.
    Offsets,
}

/// How many chunks are not written as their scheme demands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct IllFormed {
    /// In the gold labels.
    pub gold: u64,
    /// In the predicted labels.
    pub predicted: u64,
}

/// Precision, recall and F with their counts. A zero denominator gives 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// `correct / predicted`.
    pub precision: f64,
    /// `correct / gold`.
    pub recall: f64,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
    /// The number of gold chunks.
    pub gold: u64,
    /// The number of predicted chunks.
    pub predicted: u64,
    /// The predicted chunks that match a gold chunk: by default in start, end and type.
    pub correct: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub gold: u64,
    pub predicted: u64,
    pub correct: u64,
}

/// A numerator and a denominator. Every measure is one, and both add up over sentences.
pub(crate) type Fraction = [u64; 2];

pub(crate) fn ratio([numerator, denominator]: Fraction) -> f64 {
    numerator as f64 / denominator.max(1) as f64
}

impl Counts {
    pub fn plus(self, other: Self) -> Self {
        Self {
            gold: self.gold + other.gold,
            predicted: self.predicted + other.predicted,
            correct: self.correct + other.correct,
        }
    }

    pub fn precision(self) -> Fraction {
        [self.correct, self.predicted]
    }

    pub fn recall(self) -> Fraction {
        [self.correct, self.gold]
    }

    pub fn f1(self) -> Fraction {
        [2 * self.correct, self.gold + self.predicted]
    }
}

impl Score {
    pub(crate) fn from_counts(parts: impl Iterator<Item = Counts>) -> Self {
        let counts = parts.fold(Counts::default(), Counts::plus);
        Self {
            precision: ratio(counts.precision()),
            recall: ratio(counts.recall()),
            f1: ratio(counts.f1()),
            gold: counts.gold,
            predicted: counts.predicted,
            correct: counts.correct,
        }
    }
}

pub(crate) fn sum<const N: usize>(rows: impl Iterator<Item = [u64; N]>) -> [u64; N] {
    let mut sums = [0; N];
    for row in rows {
        for column in 0..N {
            sums[column] += row[column];
        }
    }
    sums
}
