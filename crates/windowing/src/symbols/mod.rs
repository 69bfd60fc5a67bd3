//! Interning of feature values, and the per-token arrays of the resulting symbols.

pub(crate) mod lookup;
pub(crate) mod track;
pub(crate) mod tuple_interner;
pub(crate) mod value_table;

use instances::Symbol;

/// The value of every source outside the sentence. No token has it, not even the token `<pad>`.
pub const PADDING: Symbol = 0;

/// The display name of a value that is stored only as a hash.
pub const HASHED_NAME: &str = "<hashed>";

/// The display name of [`PADDING`].
pub(crate) const PADDING_NAME: &str = "<pad>";
