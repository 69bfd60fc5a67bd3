//! The error types.

use crate::limits::{MAX_NGRAM, MAX_TEMPLATES};

/// An error in parsing templates or resources, or in encoding a corpus.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The window is empty, or has more than [`MAX_TEMPLATES`] templates.
    #[error("a window must have from 1 to {MAX_TEMPLATES} templates, but this one has {0}")]
    WindowSize(usize),
    /// The window reads a column that the corpus lacks.
    #[error(
        "{corpus}: the window needs {needed} columns, but there are only {found} (counting the token, but not the label)"
    )]
    Columns {
        /// The corpus's name.
        corpus: String,
        /// The number of columns up to the last that the window reads.
        needed: usize,
        /// The number of columns in the corpus.
        found: usize,
    },
    /// A line of a template, gazetteer or cluster file is malformed.
    #[error("{file}:{line}:{error}")]
    Syntax {
        /// The file's name.
        file: String,
        /// The line, from 1.
        line: usize,
        /// The column and the cause.
        error: SyntaxError,
    },
    /// A template, gazetteer or cluster file is empty, too large or in the wrong format.
    #[error("{file}: {cause}")]
    File {
        /// The file's name.
        file: String,
        /// The description of the error.
        cause: String,
    },
    /// A template names a gazetteer or a cluster table that was not given.
    #[error("the templates read the {kind} `{name}`, but none of that name was given")]
    Resource {
        /// `gazetteer` or `cluster table`.
        kind: &'static str,
        /// The name in the template.
        name: String,
    },
    /// A template has the step `vectorclass`, but no vectors were given.
    #[error("the templates read `vectorclass`, but no word vectors were given")]
    MissingVectors,
    /// No phrase of a gazetteer occurs in the training corpus.
    #[error(
        "the gazetteer `{name}` has no usable entry: none of its phrases, such as `{example}`, occurs in {corpus}, so a model cannot learn from it; write one phrase a line, with spaces between its tokens, then perhaps a tab and a type"
    )]
    UnmatchedGazetteer {
        /// The name in the template.
        name: String,
        /// The corpus's name.
        corpus: String,
        /// The start of its first phrase.
        example: String,
    },
    /// The given source or template reads predicted labels, but none were passed.
    #[error("`{0}` reads labels, which only correction rules can do")]
    LabelAtom(String),
    /// Fixed-width rows were requested, but the given template can have several values for a token.
    #[error("`{0}` can have several values for a token, but this learner needs exactly one")]
    SeveralValues(String),
    /// The n of a class n-gram is even, or above [`MAX_NGRAM`].
    #[error("a class n-gram must span an odd number of labels from 1 to {MAX_NGRAM}, not {0}")]
    NgramSize(usize),
    /// There is not exactly one label for each token.
    #[error("expected one label for each of {n_tokens} tokens, found {n_labels} labels")]
    LabelCount {
        /// The number of tokens.
        n_tokens: usize,
        /// The number of labels.
        n_labels: usize,
    },
    /// A [`DocumentIndex`](crate::DocumentIndex) was made for another corpus.
    #[error("the document index has {indexed} tokens, but the corpus has {n_tokens}")]
    DocumentIndex {
        /// The number of tokens in the index.
        indexed: usize,
        /// The number of tokens in the corpus.
        n_tokens: usize,
    },
    /// The corpus has no tokens or no labels.
    #[error(transparent)]
    Corpus(#[from] iob_io::Error),
    /// Building the rows or the folds failed.
    #[error(transparent)]
    Instances(#[from] instances::Error),
}

/// A syntax error within a line. It is displayed as `column: cause`, to follow `file:line:`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{column}: {cause}")]
pub struct SyntaxError {
    /// The 1-based column, in characters.
    pub column: usize,
    /// The description of the error.
    pub cause: String,
}
