//! Row weights in fixed point, so that sums are exact in any order and differences never negative.

use std::ops::{Add, Sub};

/// A number of rows, in units of 1 / [`ONE`].
pub type Weight = u64;

/// The weight of an ordinary row. As a power of two, it changes no rounding.
pub const ONE: Weight = 1 << 24;

/// Rounds `rows` to the nearest [`Weight`], saturating on overflow.
pub fn to_fixed_point(rows: f64) -> Weight {
    (rows * ONE as f64).round() as Weight
}

pub fn to_f64(weight: Weight) -> f64 {
    // The signed conversion is a single instruction.
    weight as i64 as f64 / ONE as f64
}

/// The weight of some rows, in and outside the class that is being learned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub positive: Weight,
    pub negative: Weight,
}

/// The costs of the two kinds of error, which sum to 2.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    pub false_positive: f64,
    pub false_negative: f64,
}

impl Counts {
    pub fn total(self) -> Weight {
        self.positive + self.negative
    }
}

impl Costs {
    pub const fn new(loss_ratio: f64) -> Self {
        let false_negative = 2.0 / (loss_ratio + 1.0);
        Self {
            false_positive: loss_ratio * false_negative,
            false_negative,
        }
    }

    /// The positive and negative weights of `counts`, each times its misclassification cost.
    pub fn apply_costs(self, counts: Counts) -> (f64, f64) {
        (
            to_f64(counts.positive) * self.false_negative,
            to_f64(counts.negative) * self.false_positive,
        )
    }

    /// Whether a rule that covers these rows costs at least as much as it saves.
    pub fn is_mostly_wrong(self, covered: Counts) -> bool {
        let (positive, negative) = self.apply_costs(covered);
        negative >= positive
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            positive: self.positive + other.positive,
            negative: self.negative + other.negative,
        }
    }
}

impl Sub for Counts {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            positive: self.positive - other.positive,
            negative: self.negative - other.negative,
        }
    }
}
