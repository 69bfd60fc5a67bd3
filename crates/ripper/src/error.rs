/// An error in learning, applying, saving or loading rules.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No row has both a class and a weight above 0.
    #[error("cannot learn rules from no rows: a row needs a class and a weight above 0")]
    Empty,
    /// [`Settings::folds`](crate::Settings::folds) leaves no rows to grow or to prune on.
    #[error("folds is {0}, but must be at least 2: one to prune on, and the rest to grow on")]
    Folds(usize),
    /// [`Settings::min_positives`](crate::Settings::min_positives) is negative or NaN.
    #[error("the minimum of positives is {0}, but must be 0 or more")]
    MinPositives(f64),
    /// [`Settings::loss_ratio`](crate::Settings::loss_ratio) is out of range.
    #[error("the loss ratio is {0}, but must lie between 0.000001 and 1000000")]
    LossRatio(f64),
    /// A weight is negative or NaN, or raises the sum above
    /// [`MAX_TOTAL_WEIGHT`](crate::MAX_TOTAL_WEIGHT).
    #[error(
        "row {} has the weight {weight:?}, but weights must be 0 or more and add up to at most {:e}",
        row + 1,
        crate::MAX_TOTAL_WEIGHT
    )]
    Weight {
        /// The row, from 0.
        row: usize,
        /// Its weight.
        weight: f64,
    },
    /// The table has more cells, classes and set elements included, than a `u32` can index.
    #[error("the table has {0} cells and set elements, more than the limit of {max}", max = u32::MAX)]
    TooLarge(usize),
    /// A cross-validation has fewer than two folds, or more folds than rows with a class.
    #[error(
        "cannot split {rows} rows into {folds} folds: there must be at least 2 folds, and a row for each"
    )]
    CrossValidation {
        /// The number of folds requested.
        folds: usize,
        /// The number of rows with a class.
        rows: usize,
    },
    /// The schema's width differs from that of the rows or rules.
    #[error("the schema has {features} features, but the rows or rules have {width}")]
    Schema {
        /// The schema's width.
        features: usize,
        /// The width of the rows or rules.
        width: usize,
    },
    /// A numeric feature's value is not a finite number, or a set is not from
    /// `Feature::intern_set`.
    #[error(
        "feature {feature:?} has the value {value:?}, which is not a number or set as its kind requires"
    )]
    Value {
        /// The feature's name.
        feature: String,
        /// The value's name.
        value: String,
    },
    /// The rules test the number or set of this feature, but no schema gives it that kind.
    #[error(
        "the rules test feature {0} as a number or a set, but the schema does not give it that kind"
    )]
    Kind(usize),
    /// Stored or edited rules fail validation.
    #[error("the rules are invalid: {0}")]
    Invalid(&'static str),
    /// The rules would not round-trip through text.
    #[error("the rules cannot be saved as text: each feature, value and class needs a unique name")]
    Unnamed,
    /// The text of the rules is longer than [`MAX_TEXT_BYTES`](crate::MAX_TEXT_BYTES).
    #[error(
        "the text of the rules is over the limit of {} bytes",
        crate::MAX_TEXT_BYTES
    )]
    TooLong,
    /// A line of saved rules cannot be parsed.
    #[error("line {line}: {message}")]
    Syntax {
        /// The line, from 1.
        line: usize,
        /// The cause.
        message: String,
    },
    /// The rows to classify are not as wide as the training rows.
    #[error("the rows have {found} features, but the rules were learned on {expected}")]
    Width {
        /// The width of the training rows.
        expected: usize,
        /// The width of these rows.
        found: usize,
    },
    /// The number of weights differs from the number of rows.
    #[error("expected {rows} weights, one for each row, but found {found}")]
    Weights {
        /// The number of rows.
        rows: usize,
        /// The number of weights.
        found: usize,
    },
    /// The progress callback returned `Break`.
    #[error("learning was cancelled")]
    Cancelled,
}
