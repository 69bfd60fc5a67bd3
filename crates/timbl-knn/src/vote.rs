//! Vote counting, distance decay and TiMBL's tie-breaking.

use std::ops::Range;

use instances::{Symbol, create_rng};
use rand::RngExt;
use smallvec::SmallVec;

use crate::statistics::class_counts::ClassCount;
use crate::{Decay, EPSILON};

/// All stored rows at one distance from a query.
pub(crate) struct ShellCounts {
    pub distance: f64,
    /// One entry per class.
    pub counts: SmallVec<ClassCount, 3>,
    /// The range of this shell's rows in `SearchResult::neighbours`.
    pub neighbour_range: Range<usize>,
}

/// The result of one voting round.
#[derive(Clone, Copy)]
pub(crate) struct VoteResult {
    pub class: u32,
    pub tied: bool,
}

/// Which of two classes with equal votes wins.
#[derive(Clone, Copy)]
pub(crate) enum TieBreak<'a> {
    /// The class with the higher training frequency, excluding one row of class `left_out`; then
    /// the class with the lower number.
    Frequency {
        frequencies: &'a [u32],
        left_out: Option<u32>,
    },
    /// The class with the higher pseudo-random key, derived from this seed.
    SeededRng(u64),
}

/// A sparse accumulator of votes by class. Its cost depends only on the classes in `used_classes`.
#[derive(Default)]
pub(crate) struct Tally {
    /// Indexed by class. NaN for a class that is not in `used_classes`.
    sums: Vec<f64>,
    used_classes: Vec<u32>,
}

impl Tally {
    pub fn add(&mut self, counts: &[ClassCount], weight: f64) {
        for &ClassCount { class, count } in counts {
            if class as usize >= self.sums.len() {
                self.sums.resize(class as usize + 1, f64::NAN);
            }
            let sum = &mut self.sums[class as usize];
            if sum.is_nan() {
                *sum = 0.0;
                self.used_classes.push(class);
            }
            *sum += f64::from(count) * weight;
        }
    }

    /// Removes and yields each `(class, sum)` in class order. The caller must exhaust the iterator.
    pub fn drain(&mut self) -> impl Iterator<Item = (u32, f64)> {
        self.used_classes.sort_unstable();
        let drain_class = |class| {
            (
                class,
                std::mem::replace(&mut self.sums[class as usize], f64::NAN),
            )
        };
        self.used_classes.drain(..).map(drain_class)
    }

    /// [`drain`](Self::drain) for a tally of integer counts.
    pub fn drain_counts(&mut self) -> impl Iterator<Item = ClassCount> {
        self.drain().map(|(class, sum)| ClassCount {
            class,
            count: sum as u32,
        })
    }
}

/// The weight of a vote from `shells[idx]`, when the `k` nearest vote.
pub(crate) fn compute_vote_weight(
    decay: Decay,
    shells: &[ShellCounts],
    idx: usize,
    k: usize,
) -> f64 {
    let distance = shells[idx].distance;
    match decay {
        Decay::None => 1.0,
        // A cosine distance can be slightly negative by rounding, and a dot-product distance far
        // below 0.
        Decay::InverseDistance => 1.0 / (distance.max(0.0) + EPSILON),
        Decay::InverseLinear => match shells.get(k - 1) {
            Some(farthest) if idx > 0 => {
                (farthest.distance - distance) / (farthest.distance - shells[0].distance)
            }
            _ => 1.0,
        },
        Decay::Exponential { alpha, beta } => {
            let weight = (-alpha * distance.max(0.0).powf(beta)).exp();
            if weight > 0.0 { weight } else { EPSILON }
        }
    }
}

impl<'a> TieBreak<'a> {
    /// With a `seed`, the random keys depend only on it and `context`, not on the order of queries.
    pub fn new(
        frequencies: &'a [u32],
        left_out: Option<u32>,
        seed: Option<u64>,
        context: &[Symbol],
    ) -> Self {
        let mix = |seed: u64, &symbol| {
            seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)
                .wrapping_add(u64::from(symbol))
        };
        match seed {
            Some(seed) => Self::SeededRng(context.iter().fold(seed, mix)),
            None => Self::Frequency {
                frequencies,
                left_out,
            },
        }
    }

    /// Returns the class with the most `votes`, which must be in class order.
    pub fn select_winner(self, votes: impl Iterator<Item = (u32, f64)>) -> VoteResult {
        let (mut winner, mut max_votes) = (
            VoteResult {
                class: 0,
                tied: false,
            },
            f64::NEG_INFINITY,
        );
        for (class, votes) in votes {
            if votes > max_votes {
                (winner, max_votes) = (VoteResult { class, tied: false }, votes);
            } else if max_votes - votes < EPSILON {
                winner.tied = true;
                if self.compute_tie_break_key(class) > self.compute_tie_break_key(winner.class) {
                    winner.class = class;
                }
            }
        }
        winner
    }

    fn compute_tie_break_key(self, class: u32) -> u32 {
        match self {
            Self::Frequency {
                frequencies,
                left_out,
            } => frequencies[class as usize] - u32::from(left_out == Some(class)),
            Self::SeededRng(seed) => create_rng(seed ^ u64::from(class) << 32).random(),
        }
    }
}
