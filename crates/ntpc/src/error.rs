//! The error type.

use iob_io::Scheme;

/// An error in learning, parsing or applying rules.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is not exactly one prediction for each token.
    #[error("{corpus} has {n_tokens} tokens, but came with {n_labels} predictions")]
    Length {
        /// The corpus's name.
        corpus: String,
        /// The number of tokens.
        n_tokens: usize,
        /// The number of predictions.
        n_labels: usize,
    },
    /// The prediction for the token with this index is not in the predictions' vocabulary.
    #[error("the predicted symbol of token {0} is not in the label vocabulary")]
    Symbol(usize),
    /// A prediction is not a label of the rules' tag scheme.
    #[error(
        "{corpus}:{line}: the prediction {label:?} is not a label of {scheme}, the scheme of the rules; convert the predictions to it"
    )]
    Scheme {
        /// The corpus's name.
        corpus: String,
        /// The token's line.
        line: usize,
        /// The prediction.
        label: String,
        /// The scheme of the rules.
        scheme: Scheme,
    },
    /// A feature column holds labels.
    #[error(
        "{corpus}: the rules read column {} as a feature with values such as {expected:?}, but it holds labels; give the feature columns that the rules were learned with",
        column + 1
    )]
    LabelsAsFeature {
        /// The corpus's name.
        corpus: String,
        /// The column, from 0.
        column: usize,
        /// A value that a rule expects in that column.
        expected: String,
    },
    /// The given source reads a word list built from the training corpus, but no training corpus was passed.
    #[error("the rules read `{0}`, so they need the corpus that they were learned from")]
    NeedsTraining(String),
    /// A setting is out of range, or does not suit the mode.
    #[error("{0}")]
    Settings(String),
    /// A stored corrector lacks the tables for this source.
    #[error("invalid corrector: it has no tables for `{0}`")]
    MissingSource(String),
    /// The feature tables of a stored corrector are inconsistent.
    #[error("invalid corrector: {0}")]
    InvalidTables(&'static str),
    /// The progress callback asked to stop.
    #[error("learning was cancelled")]
    Cancelled,
    /// A rule or template file is malformed, or a column, gazetteer or cluster table is missing.
    #[error(transparent)]
    Windowing(#[from] windowing::Error),
    /// The corpus has no tokens or no gold labels, or a file is too large or not text.
    #[error(transparent)]
    Corpus(#[from] iob_io::Error),
    /// The corpus has too few sentences for the folds.
    #[error(transparent)]
    Folds(#[from] instances::Error),
}
