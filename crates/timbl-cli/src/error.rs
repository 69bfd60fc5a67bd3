use std::path::PathBuf;

/// Any error of a [`Host`](crate::Host). It is passed on unchanged, so the caller can downcast it.
pub type HostError = Box<dyn std::error::Error + Send + Sync>;

/// Why a run failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A flag is unknown, has an invalid value, or conflicts with another.
    #[error("{0}")]
    Usage(String),
    /// A table, list or weights file is malformed.
    #[error("{0}")]
    Input(String),
    /// A fold of a cross-validation cannot be read.
    #[error("the list of folds {}", list.display())]
    Fold {
        /// The file that names the folds.
        list: PathBuf,
        /// The error in the fold.
        source: Box<Error>,
    },
    /// The options do not suit the data.
    #[error(transparent)]
    Learner(#[from] timbl_knn::Error),
    /// The threads of `--clones` cannot be started.
    #[error(transparent)]
    Threads(#[from] rayon::ThreadPoolBuildError),
    /// An output cannot be formatted.
    #[error(transparent)]
    Format(#[from] std::fmt::Error),
    /// An output cannot be written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// A method of the host failed.
    #[error(transparent)]
    Host(#[from] HostError),
}
