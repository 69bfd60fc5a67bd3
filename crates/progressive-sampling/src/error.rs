/// An error in a search, other than one that the scoring function returns.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// `n_settings` is 0.
    #[error("`n_settings` must be at least 1, got 0")]
    EmptyGrid,
    /// `Search::preferred` is not less than `n_settings`.
    #[error("`preferred` must be less than `n_settings` ({n_settings}), got {preferred}")]
    Preferred {
        /// The preferred setting.
        preferred: usize,
        /// The size of the grid.
        n_settings: usize,
    },
    /// The scorer did not return one score for each setting.
    #[error("expected {expected} scores, one per setting, got {found}")]
    ScoreCount {
        /// The number of settings to score.
        expected: usize,
        /// The number of scores.
        found: usize,
    },
    /// A score is NaN or infinite.
    #[error("the score of setting {setting} must be finite, got {score}")]
    NotFinite {
        /// The setting's index in the grid.
        setting: usize,
        /// The non-finite score.
        score: f64,
    },
}
