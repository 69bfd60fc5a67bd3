use std::cmp::Ordering;

const N_BINS: usize = 10;

/// A setting with its finite score.
#[derive(Clone, Copy)]
pub(crate) struct ScoredSetting {
    pub setting: usize,
    pub score: f64,
}

/// Sorts by descending score. Ties are broken in favour of `preferred`, then by grid index.
pub(crate) fn sort_by_score(scored: &mut [ScoredSetting], preferred: usize) {
    let tie_key = |entry: &ScoredSetting| (entry.setting != preferred, entry.setting);
    scored.sort_unstable_by(|a, b| {
        // Not `total_cmp`, which orders -0.0 below 0.0.
        let by_score = b.score.partial_cmp(&a.score).unwrap_or(Ordering::Equal);
        by_score.then_with(|| tie_key(a).cmp(&tie_key(b)))
    });
}

/// The number of settings from the best down to the first peak in the histogram of scores.
pub(crate) fn count_to_first_peak(ranking: &[ScoredSetting]) -> usize {
    let [best, .., worst] = ranking else {
        return ranking.len();
    };
    if best.score == worst.score {
        return ranking.len();
    }
    let bin = |entry: &ScoredSetting| {
        let normalised = (entry.score - worst.score) / (best.score - worst.score);
        ((normalised * N_BINS as f64) as usize).min(N_BINS - 1)
    };
    let (mut n_survivors, mut peak) = (0, 0);
    // Each chunk of `ranking` is one non-empty bin, in descending order of score.
    for members in ranking.chunk_by(|a, b| bin(a) == bin(b)) {
        if members.len() < peak {
            break;
        }
        peak = members.len();
        n_survivors += peak;
    }
    n_survivors
}
