//! Which values of a training corpus are too rare to be stored readably.

use std::iter::repeat_n;
use std::ops::Range;

use iob_io::Corpus;

use crate::segments::{get_token_range, split_marked_segments};

/// A value that occurs in fewer documents than this is rare.
pub const MIN_DOCUMENTS: usize = 3;

/// Text with this many digits is treated as an identifier, such as a date or a telephone number.
const MIN_IDENTIFIER_DIGITS: usize = 6;

/// Whether `words` together contain an `@` or at least six digits. Such text follows a known
/// pattern, so its hash could be reversed by trying every candidate.
pub fn is_identifier<'a>(words: impl IntoIterator<Item = &'a str>) -> bool {
    let mut digit_count = 0;
    words.into_iter().flat_map(str::chars).any(|character| {
        digit_count += usize::from(character.is_numeric());
        matches!(character, '@' | '\u{ff20}') || digit_count >= MIN_IDENTIFIER_DIGITS
    })
}

/// The document of each token of a corpus, for counting the documents that a value occurs in.
#[derive(Clone, Debug, Default)]
pub struct DocumentIndex {
    document_of_token: Vec<u32>,
    document_count: u32,
}

impl DocumentIndex {
    /// Uses the document markers of `corpus`. If they do not divide it, segments of whole sentences
    /// and at least [`SEGMENT_TOKENS`](crate::SEGMENT_TOKENS) tokens count as its documents.
    pub fn new(corpus: &Corpus) -> Self {
        let mut documents = Vec::from_iter(corpus.marked_documents());
        if documents.len() == 1 {
            documents = split_marked_segments(corpus);
        }
        let token_count = |sentences: &Range<usize>| get_token_range(corpus, sentences).len();
        let mut index = Self::default();
        index.push_documents(documents.iter().map(token_count));
        index
    }

    /// Adds the documents of a corpus whose tokens follow those indexed so far.
    pub fn append(&mut self, next: &Self) {
        let documents = next.document_of_token.chunk_by(|a, b| a == b);
        self.push_documents(documents.map(<[u32]>::len));
    }

    /// The number of documents.
    pub fn document_count(&self) -> usize {
        self.document_count as usize
    }

    /// The number of tokens.
    pub fn token_count(&self) -> usize {
        self.document_of_token.len()
    }

    /// Records in `count` that its value occurs at `token_idx`.
    ///
    /// # Panics
    /// Like a slice, if `token_idx` is out of range.
    #[inline]
    pub fn count_occurrence(&self, token_idx: usize, count: &mut DocumentCount) {
        let (document, len) = (self.document_of_token[token_idx], usize::from(count.len));
        if len < MIN_DOCUMENTS && !count.documents[..len].contains(&document) {
            if let Some(slot) = count.documents.get_mut(len) {
                *slot = document;
            }
            count.len += 1;
        }
    }

    fn push_documents(&mut self, token_counts: impl Iterator<Item = usize>) {
        for token_count in token_counts {
            let indices = repeat_n(self.document_count, token_count);
            self.document_of_token.extend(indices);
            self.document_count += 1;
        }
    }
}

/// The number of distinct documents that one value occurs in, counted up to [`MIN_DOCUMENTS`].
#[derive(Clone, Copy, Debug, Default)]
pub struct DocumentCount {
    documents: [u32; MIN_DOCUMENTS - 1],
    len: u8,
}

impl DocumentCount {
    /// Whether the value occurs in fewer than [`MIN_DOCUMENTS`] documents.
    pub fn is_rare(self) -> bool {
        usize::from(self.len) < MIN_DOCUMENTS
    }
}
