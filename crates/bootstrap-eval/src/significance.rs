//! Paired comparison of two systems on one test set.

use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::bootstrap::{Bootstrap, Interval};
use crate::error::Error;
use crate::evaluation::Evaluation;
use crate::scores::{ratio, sum};
use crate::units::Partition;

/// The tolerance for rounding error between differences that are equal as fractions.
const TIE_TOLERANCE: f64 = 1e-14;

/// The fraction of the first system, then that of the second.
type Pair = [u64; 4];

/// The difference between two systems' scores, and its significance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The first system's score minus the second's, with both scored on the same samples.
    pub difference: Interval,
    /// The chance of a difference this large, in either direction, if the systems were interchangeable.
    /// It is at least `1 / (samples + 1)`.
    pub p_value: f64,
}

/// Compares two systems that were given the same gold sentences in the same order.
///
/// It resamples documents if either system's [`resampling`](Evaluation::resampling) does. If both do and their
/// documents differ, it uses the assignment with fewer documents.
///
/// # Errors
/// If the modes differ, a sentence differs in length or in its number of gold chunks, there are no tokens, or a
/// setting is out of range.
pub fn compare(
    first: &Evaluation,
    second: &Evaluation,
    bootstrap: &Bootstrap,
) -> Result<Comparison, Error> {
    compare_units(
        first,
        second,
        &Partition::select_for_pair(first, second),
        bootstrap,
    )
}

pub(crate) fn compare_units(
    first: &Evaluation,
    second: &Evaluation,
    partition: &Partition,
    bootstrap: &Bootstrap,
) -> Result<Comparison, Error> {
    if first.mode != second.mode {
        return Err(Error::DifferentModes(first.mode, second.mode));
    }
    if first.criterion != second.criterion {
        return Err(Error::DifferentCriteria(first.criterion, second.criterion));
    }
    let mut pairs = Vec::new();
    for sentence_idx in 0..first.sentences.len().max(second.sentences.len()) {
        let (a, b) = (first.sentences.get(sentence_idx))
            .zip(second.sentences.get(sentence_idx))
            .filter(|(a, b)| (a.tokens, a.chunks.gold) == (b.tokens, b.chunks.gold))
            .ok_or(Error::DifferentGold { sentence_idx })?;
        let [a, b] = [a, b].map(|sentence| bootstrap.measure.to_fraction(sentence.chunks));
        pairs.push([a[0], a[1], b[0], b[1]]);
    }
    let pairs = partition.sum_rows(pairs.into_iter().enumerate());
    Ok(Comparison {
        difference: bootstrap.resample(&pairs, difference)?,
        p_value: compute_p_value(&pairs, bootstrap)?,
    })
}

fn difference(pair: Pair) -> f64 {
    ratio([pair[0], pair[1]]) - ratio([pair[2], pair[3]])
}

fn swap_systems(pair: Pair) -> Pair {
    [pair[2], pair[3], pair[0], pair[1]]
}

/// Approximate randomisation. A p-value read off the bootstrap samples would call one differing sentence in a test
/// set of one significant; this holds at any size.
fn compute_p_value(pairs: &[Pair], bootstrap: &Bootstrap) -> Result<f64, Error> {
    let observed = difference(sum(pairs.iter().copied())).abs();
    // A swap changes nothing where the systems tie, so those units are summed once.
    let orderings = pairs.iter().map(|&pair| [pair, swap_systems(pair)]);
    let (tied, differing): (Vec<_>, Vec<_>) =
        orderings.partition(|ordering| ordering[0] == ordering[1]);
    let tied = sum(tied.iter().map(|ordering| ordering[0]));
    let as_large = bootstrap.par_map_samples(|mut rng| {
        let chosen = (differing.iter()).map(|ordering| ordering[(rng.next_u64() >> 63) as usize]);
        difference(sum([tied, sum(chosen)].into_iter())).abs() >= observed - TIE_TOLERANCE
    })?;
    let n_as_large = as_large.iter().filter(|&&as_large| as_large).count();
    Ok((n_as_large + 1) as f64 / (as_large.len() + 1) as f64)
}
