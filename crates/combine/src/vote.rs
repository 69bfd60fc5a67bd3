//! The combination methods that need no training.

use instances::Symbol;

use crate::NgramPredictions;
use crate::predictions::{Overlap, focus_label};

/// For each token, the label with the most votes from the n-grams that overlap it.
///
/// Ties are broken by the smallest distance, then by the n-gram centred closest to the token, then
/// by the leftmost. An n-gram that marks the token as outside the sentence does not vote.
pub fn vote(predictions: &NgramPredictions) -> Vec<Symbol> {
    predictions.map_tokens(|overlaps| {
        let middle_position = overlaps.len() / 2;
        let mut winner = get_middle_label(overlaps);
        let mut best_rank = None;
        for (position, overlap) in overlaps.iter().enumerate() {
            if let Some(Overlap {
                label: Some(label),
                distance,
                ..
            }) = *overlap
            {
                let n_other_votes = overlaps.len() - count_votes(label, overlaps);
                let rank = (n_other_votes, distance, position.abs_diff(middle_position));
                if best_rank.is_none_or(|best| rank < best) {
                    (winner, best_rank) = (label, Some(rank));
                }
            }
        }
        winner
    })
}

/// For each token, whether one label has more than half of the votes cast.
pub fn has_majority(predictions: &NgramPredictions) -> Vec<bool> {
    predictions.map_tokens(|overlaps| {
        let mut votes = overlaps.iter().filter_map(focus_label);
        let n_votes = votes.clone().count();
        votes.any(|label| 2 * count_votes(label, overlaps) > n_votes)
    })
}

/// For each token, the middle label of its own n-gram.
pub fn middle(predictions: &NgramPredictions) -> Vec<Symbol> {
    predictions.map_tokens(get_middle_label)
}

fn get_middle_label(overlaps: &[Option<Overlap>]) -> Symbol {
    focus_label(&overlaps[overlaps.len() / 2]).expect("`NgramPredictions::new` checks the middles")
}

fn count_votes(label: Symbol, overlaps: &[Option<Overlap>]) -> usize {
    let has_label = |overlap: &&Option<Overlap>| focus_label(overlap) == Some(label);
    overlaps.iter().filter(has_label).count()
}
