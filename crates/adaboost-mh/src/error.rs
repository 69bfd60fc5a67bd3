use instances::Symbol;

/// An error in training, deserialising or using a model.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or a size is out of range.
    #[error("{what} must be from {min} to {max}, but is {found}")]
    Range {
        /// The setting or size.
        what: &'static str,
        /// The minimum.
        min: f64,
        /// The maximum.
        max: f64,
        /// The value given.
        found: f64,
    },
    /// No training row has an attribute.
    #[error("the training data is empty: no row has an attribute")]
    Empty,
    /// Two inputs that must be equally long are not.
    #[error("expected {expected} {what}, found {found}")]
    Length {
        /// The name of the counted items.
        what: &'static str,
        /// The expected count.
        expected: usize,
        /// The actual count.
        found: usize,
    },
    /// A label is not below the number of labels.
    #[error("label {label} is not one of the {n_labels} labels")]
    Label {
        /// The label.
        label: Symbol,
        /// The number of labels.
        n_labels: usize,
    },
    /// The allowed transitions cannot label a sentence.
    #[error("the allowed transitions permit no labelling of a sentence of {length} tokens")]
    NoPath {
        /// The sentence's length.
        length: usize,
    },
    /// The progress callback returned `Break`.
    #[error("training was cancelled")]
    Cancelled,
}

pub(crate) fn check_range(what: &'static str, found: f64, min: f64, max: f64) -> Result<(), Error> {
    let error = Error::Range {
        what,
        min,
        max,
        found,
    };
    (min..=max).contains(&found).then_some(()).ok_or(error)
}

pub(crate) fn check_count(
    what: &'static str,
    found: usize,
    min: usize,
    max: usize,
) -> Result<(), Error> {
    check_range(what, found as f64, min as f64, max as f64)
}

pub(crate) fn check_length(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    let error = Error::Length {
        what,
        expected,
        found,
    };
    (expected == found).then_some(()).ok_or(error)
}

pub(crate) fn check_n_labels(n_labels: usize) -> Result<(), Error> {
    check_count("the number of labels", n_labels, 1, crate::MAX_LABELS)
}

pub(crate) fn check_labels(labels: &[Symbol], n_labels: usize) -> Result<(), Error> {
    check_n_labels(n_labels)?;
    match labels.iter().find(|&&label| label as usize >= n_labels) {
        Some(&label) => Err(Error::Label { label, n_labels }),
        None => Ok(()),
    }
}

pub(crate) fn check_attribute(attribute: usize) -> Result<(), Error> {
    check_count(
        "an attribute index",
        attribute,
        0,
        crate::MAX_ATTRIBUTES - 1,
    )
}
