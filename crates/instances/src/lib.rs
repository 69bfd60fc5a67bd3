#![doc = include_str!("../README.md")]

mod classifier;
mod confusion;
mod error;
mod folds;
mod limits;
mod random;
mod rows;
mod schema;
mod tabular;
mod timbl_format;
mod transitions;
mod vocabulary;

pub use classifier::{Classifier, Learner};
pub use confusion::{ClassCounts, ConfusionMatrix, Count};
pub use error::Error;
pub use folds::{Folds, Groups};
pub use limits::{MAX_LINE_BYTES, MAX_TABLE_CELLS, MAX_TABLE_COLUMNS, MAX_VALUE};
pub use random::{SeededRng, create_rng};
pub use rows::dense::{Instances, Rows};
pub use rows::sparse::{SparseRow, SparseRows};
pub use schema::{Feature, FeatureKind, Schema};
pub use tabular::{
    C45Names, DecimalMark, Hint, Table, TableError, TableOptions, TableSchema, TableWarning,
    read_arff, read_csv,
};
pub use timbl_format::{LineFormat, LineLayout, TimblTable, read_columns, read_lines};
pub use transitions::Allowed;
pub use vocabulary::{Symbol, UNKNOWN, Vocabulary};

/// A hash map for symbols, rows and short strings. Its order is arbitrary: never let it show.
pub type FastMap<K, V> = rustc_hash::FxHashMap<K, V>;
