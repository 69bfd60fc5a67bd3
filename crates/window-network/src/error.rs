//! The crate's error type.

/// Why a network cannot be trained or applied.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("the network's {0} is out of range")]
    Setting(&'static str),
    /// The lengths or indices of the arguments do not agree.
    #[error("invalid input to the network: {0}")]
    Input(&'static str),
}

impl Error {
    pub(crate) fn check_input(is_valid: bool, cause: &'static str) -> Result<(), Self> {
        is_valid.then_some(()).ok_or(Self::Input(cause))
    }
}
