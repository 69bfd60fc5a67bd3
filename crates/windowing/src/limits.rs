//! Size limits that several modules enforce or report.

/// The maximum number of templates in a [`Window`](crate::Window).
pub const MAX_TEMPLATES: usize = 4096;
/// The maximum number of atoms in a template.
pub const MAX_ATOMS: usize = 16;
/// The maximum absolute offset of an atom, in tokens.
pub const MAX_OFFSET: isize = 255;
/// The maximum number of labels in a class n-gram.
pub const MAX_NGRAM: usize = 99;
/// The maximum number of character n-grams extracted from one token.
pub(crate) const MAX_CHARACTER_NGRAMS: usize = 64;
/// The number of other occurrences that `elsewhere` and `usual` read on each side of a token. The limit avoids
/// quadratic time for frequent words.
pub(crate) const MAX_NEIGHBOURS: usize = 5;
/// The maximum number of tokens in a gazetteer phrase or a stored entity.
pub(crate) const MAX_PHRASE_TOKENS: usize = 64;
