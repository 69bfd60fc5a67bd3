//! Averages over types, and a choice of what a zero denominator gives.

use serde::{Deserialize, Serialize};

use crate::scores::{Counts, Fraction, Score, Scores, ratio};

/// A way to make one score of the scores of all types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Average {
    /// Each chunk counts the same.
    Micro,
    /// Each type counts the same.
    Macro,
    /// Each type counts as often as it has gold chunks.
    Weighted,
}

/// Precision, recall and F without their counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ratios {
    /// The share of predicted chunks that are right.
    pub precision: f64,
    /// The share of gold chunks that are found.
    pub recall: f64,
    /// Their harmonic mean or, in an average over types, the average of the types' F.
    pub f1: f64,
}

impl Score {
    /// The ratios, with `zero_division` for each whose denominator is 0.
    pub fn ratios(&self, zero_division: f64) -> Ratios {
        let counts = Counts {
            gold: self.gold,
            predicted: self.predicted,
            correct: self.correct,
        };
        let divide = |fraction: Fraction| match fraction {
            [_, 0] => zero_division,
            _ => ratio(fraction),
        };
        Ratios {
            precision: divide(counts.precision()),
            recall: divide(counts.recall()),
            f1: divide(counts.f1()),
        }
    }
}

impl Scores {
    /// The average of each type's [`Score::ratios`]. Where no type has any weight, it is the micro-average.
    pub fn average(&self, average: Average, zero_division: f64) -> Ratios {
        let weight = |score: &Score| match average {
            Average::Weighted => score.gold as f64,
            _ => 1.0,
        };
        let total: f64 = self.by_type.values().map(weight).sum();
        if average == Average::Micro || total == 0.0 {
            return self.overall.ratios(zero_division);
        }
        let mean = |get_measure: fn(Ratios) -> f64| {
            let term = |score| weight(score) * get_measure(score.ratios(zero_division));
            self.by_type.values().map(term).sum::<f64>() / total
        };
        Ratios {
            precision: mean(|ratios| ratios.precision),
            recall: mean(|ratios| ratios.recall),
            f1: mean(|ratios| ratios.f1),
        }
    }
}
