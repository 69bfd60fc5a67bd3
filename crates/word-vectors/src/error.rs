//! The crate's error type.

/// Why vectors could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be opened or read.
    #[error("{file}: {cause}")]
    Io {
        /// The file's name.
        file: String,
        /// The system's error.
        cause: std::io::Error,
    },
    /// A file or directory is invalid as a whole.
    #[error("{file}: {cause}")]
    File {
        /// The file's name.
        file: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A line of a text file is invalid.
    #[error("{file}:{line}: {cause}")]
    Line {
        /// The file's name.
        file: String,
        /// The line's number, from 1.
        line: usize,
        /// What is wrong with it.
        cause: String,
    },
}

impl Error {
    pub(crate) fn in_file(file: impl ToString, cause: impl ToString) -> Self {
        Self::File {
            file: file.to_string(),
            cause: cause.to_string(),
        }
    }
}
