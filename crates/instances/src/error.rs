/// An error in building, reading or splitting instances.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A row is wider or narrower than its table.
    #[error("a row has {found} features, but the table has {expected}")]
    Width {
        /// The table's width.
        expected: usize,
        /// The row's width.
        found: usize,
    },
    /// There is not exactly one class or prediction for each row.
    #[error("{rows} rows came with {found} classes or predictions")]
    Length {
        /// The number of rows.
        rows: usize,
        /// The number of classes or predictions.
        found: usize,
    },
    /// An attribute's value is not a number, or is beyond [`MAX_VALUE`](crate::MAX_VALUE).
    #[error(
        "attribute {attribute} has the value {value:e}, which is not a number within ±{:e}",
        crate::MAX_VALUE
    )]
    Value {
        /// The attribute.
        attribute: crate::Symbol,
        /// Its value.
        value: f32,
    },
    /// The columns hold more values than a [`Symbol`](crate::Symbol) can number.
    #[error("the columns hold more than {} values in all", crate::Symbol::MAX)]
    TooManyAttributes,
    /// The data cannot be cut into this many folds.
    #[error(
        "cannot cut {groups} sentences or groups into {folds} folds: there must be at least 2 folds, and a group for each"
    )]
    Folds {
        /// The number of folds asked for.
        folds: usize,
        /// The number of groups that hold a row.
        groups: usize,
    },
    /// A line of a table does not fit its format, or exceeds a limit.
    #[error("line {line}: {problem}")]
    Line {
        /// The line, from 1.
        line: usize,
        /// What is wrong with it.
        problem: String,
    },
    /// A line could not be read, or is not UTF-8.
    #[error("line {line}: {cause}")]
    Read {
        /// The line, from 1.
        line: usize,
        /// The reader's error.
        cause: std::io::Error,
    },
}
