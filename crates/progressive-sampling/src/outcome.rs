use serde::{Deserialize, Serialize};

/// The result of a search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The chosen setting's index in the grid.
    pub winner: usize,
    /// The rounds, in order. There are none if there was one setting, or fewer than two sentences.
    pub rounds: Vec<Round>,
}

/// One comparison of settings. A whole cross-validation is one round.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    /// The number of samples that the scores are averaged over: 1, except in cross-validation.
    pub n_folds: usize,
    /// The mean number of training rows per fold.
    pub n_train_rows: usize,
    /// The total number of test rows over all folds.
    pub n_test_rows: usize,
    /// The number of settings that were scored.
    pub n_settings: usize,
    /// The grid index of the highest-scoring setting.
    pub best_setting: usize,
    /// The score of `best_setting`.
    pub best_score: f64,
}
