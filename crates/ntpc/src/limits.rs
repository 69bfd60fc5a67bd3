//! Size limits of rule and template files.

/// The maximum size of a rule or template file.
pub const MAX_FILE_BYTES: usize = 1 << 27;
/// The maximum number of rules in a file. Learning keeps the best rules up to this limit.
pub const MAX_RULES: usize = 1_000_000;
/// The maximum number of distinct sources, such as `word` and `suffix3`, in a rule or template file.
pub const MAX_SOURCES: usize = 256;
