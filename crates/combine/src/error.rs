use instances::Symbol;

/// An error in combining n-gram predictions.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An n-gram of even length has no middle.
    #[error("the length n of a class n-gram must be odd, got {0}")]
    EvenN(usize),
    /// The length of the n-gram class table is not a multiple of n.
    #[error("the table of n-gram classes has {found} entries, which is not a multiple of n = {n}")]
    TableLength {
        /// The length of an n-gram.
        n: usize,
        /// The length of the table.
        found: usize,
    },
    /// A slice does not have one item per token.
    #[error("expected {tokens} {what}, one per token, got {found}")]
    Length {
        /// The name of the slice's items.
        what: &'static str,
        /// The number of tokens.
        tokens: usize,
        /// The length of the slice.
        found: usize,
    },
    /// A predicted class is not in the table, or has no label for its own token.
    #[error("token {token}: the table has no n-gram class {class} with a label in its middle")]
    Class {
        /// The zero-based token index.
        token: usize,
        /// The predicted class.
        class: Symbol,
    },
    /// A distance is NaN, so it cannot break a tie.
    #[error("token {token}: the distance is NaN")]
    Distance {
        /// The zero-based token index.
        token: usize,
    },
    /// A weight in a distribution is negative, or the weights have no finite sum.
    #[error("token {token}: weights must be 0 or more and have a finite sum, got {weight}")]
    Weight {
        /// The zero-based token index.
        token: usize,
        /// The weight.
        weight: f64,
    },
    /// A label is not among those of the allowed transitions.
    #[error("label {label} is out of range: the allowed transitions have {label_count} labels")]
    Label {
        /// The label.
        label: Symbol,
        /// The number of labels.
        label_count: usize,
    },
    /// A field of [`ViterbiSettings`](crate::ViterbiSettings) is out of range.
    #[error("{name} must be from {min} to {max}, got {value}")]
    Setting {
        /// The field's name.
        name: &'static str,
        /// Its value.
        value: f64,
        /// Its lowest valid value.
        min: f64,
        /// Its highest valid value.
        max: f64,
    },
    /// The allowed transitions forbid every sequence of a sentence's candidate labels.
    #[error("no sequence of a sentence's candidate labels is well formed")]
    NoLabelling,
    /// [`instances::UNKNOWN`] occurs where a label is required.
    #[error("the {0} contain the unknown symbol, which is not a label")]
    UnknownLabel(&'static str),
    /// The n-grams are too long for [`Description::Overlap`](crate::Description::Overlap).
    #[error("n must be at most {max} for the overlap description, got {0}", max = crate::MAX_OVERLAP_N)]
    OverlapTooWide(usize),
    /// The predictions and the combiner have different n-gram lengths.
    #[error("the predictions are {found}-grams, but the combiner was fitted on {expected}-grams")]
    NMismatch {
        /// The combiner's n.
        expected: usize,
        /// The predictions' n.
        found: usize,
    },
    /// The fields of a deserialised combiner are inconsistent.
    #[error("the combiner is corrupt: its n-grams or rules are inconsistent with n = {0}")]
    Corrupt(usize),
    /// The progress callback returned `ControlFlow::Break`.
    #[error("learning was cancelled")]
    Cancelled,
    /// The encoded rows do not form valid instances.
    #[error(transparent)]
    Instances(#[from] instances::Error),
    /// Rules could not be learned or applied.
    #[error(transparent)]
    Ripper(#[from] ripper::Error),
}

/// Checks that `found`, the number of `what`, equals the number of `tokens`.
pub(crate) fn check_length(what: &'static str, tokens: usize, found: usize) -> Result<(), Error> {
    if found == tokens {
        Ok(())
    } else {
        Err(Error::Length {
            what,
            tokens,
            found,
        })
    }
}

/// Checks that `table` consists of n-grams of an odd length `n`.
pub(crate) fn check_table(n: usize, table: &[Option<Symbol>]) -> Result<(), Error> {
    if n.is_multiple_of(2) {
        return Err(Error::EvenN(n));
    }
    if !table.len().is_multiple_of(n) {
        let found = table.len();
        return Err(Error::TableLength { n, found });
    }
    Ok(())
}
