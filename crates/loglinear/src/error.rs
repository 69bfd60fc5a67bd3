/// An error in training, loading or using a model.
#[derive(Debug, thiserror::Error, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// The training data has no rows.
    #[error("the training data has no tokens")]
    Empty,
    /// Two inputs that must have equal lengths do not.
    #[error("expected {expected} {what}, found {found}")]
    Length {
        /// The name of the counted items.
        what: &'static str,
        /// The expected count.
        expected: usize,
        /// The actual count.
        found: usize,
    },
    /// A label, a position or a row does not exist.
    #[error("there is no {what} {index}: there are {len}, numbered from 0")]
    OutOfRange {
        /// The name of the indexed item.
        what: &'static str,
        /// The index.
        index: usize,
        /// The actual count.
        len: usize,
    },
    /// The input exceeds a documented limit.
    #[error("{found} {what} are more than the limit of {limit}")]
    TooMany {
        /// The name of the counted items.
        what: &'static str,
        /// The actual count.
        found: usize,
        /// The maximum count.
        limit: usize,
    },
    /// A setting is out of range.
    #[error("{name} must be {expected}")]
    Setting {
        /// The setting's field.
        name: &'static str,
        /// The valid range.
        expected: &'static str,
    },
    /// The allowed transitions and the fixed labels rule out every labelling of a sentence.
    #[error("no label sequence satisfies the allowed transitions and the fixed labels")]
    NoPath,
    /// The progress callback stopped the training.
    #[error("training was cancelled")]
    Cancelled,
    /// Stored data is not a valid model.
    #[error("the model is corrupt: {0}")]
    Corrupt(&'static str),
}

impl Error {
    pub(crate) fn check_length(
        what: &'static str,
        expected: usize,
        found: usize,
    ) -> Result<(), Self> {
        if expected == found {
            Ok(())
        } else {
            Err(Self::Length {
                what,
                expected,
                found,
            })
        }
    }

    pub(crate) fn check_index(what: &'static str, index: usize, len: usize) -> Result<(), Self> {
        if index < len {
            Ok(())
        } else {
            Err(Self::OutOfRange { what, index, len })
        }
    }

    pub(crate) fn check_limit(what: &'static str, found: usize, limit: usize) -> Result<(), Self> {
        if found <= limit {
            Ok(())
        } else {
            Err(Self::TooMany { what, found, limit })
        }
    }

    pub(crate) fn check_setting(
        is_valid: bool,
        name: &'static str,
        expected: &'static str,
    ) -> Result<(), Self> {
        if is_valid {
            Ok(())
        } else {
            Err(Self::Setting { name, expected })
        }
    }

    pub(crate) fn check_data(is_valid: bool, message: &'static str) -> Result<(), Self> {
        if is_valid {
            Ok(())
        } else {
            Err(Self::Corrupt(message))
        }
    }
}
