//! Limits on the size of input and on attribute values.

/// The maximum number of columns that an ARFF, CSV or C4.5 table may have.
pub const MAX_TABLE_COLUMNS: usize = 200_000;

/// The maximum number of cells that it may have, counting those that sparse rows leave out.
pub const MAX_TABLE_CELLS: usize = 500_000_000;

/// The longest line that [`read_lines`](crate::read_lines) takes: 16 MiB.
pub const MAX_LINE_BYTES: usize = 16 << 20;

/// The largest magnitude of an attribute's value. Sums of its square still fit an `f32`.
pub const MAX_VALUE: f32 = 1e15;
