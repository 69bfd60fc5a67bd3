use std::fmt;
use std::ops::Range;

use crate::tags::tag::decode_spans;
use crate::{Corpus, LabelKind, Span, Tag};

/// One sentence of a [`Corpus`]. Like a slice, it panics on a token or column index that is out of range.
#[derive(Clone, Copy)]
pub struct Sentence<'a> {
    pub(crate) corpus: &'a Corpus,
    pub(crate) index: usize,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl<'a> Sentence<'a> {
    /// The number of tokens.
    #[inline]
    pub fn len(self) -> usize {
        self.end - self.start
    }

    /// Always false: a corpus holds no empty sentences.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The corpus-wide indices of its tokens.
    #[inline]
    pub fn token_range(self) -> Range<usize> {
        self.start..self.end
    }

    /// A token (column 0) or one of its features.
    #[inline]
    pub fn cell(self, token_idx: usize, column: usize) -> &'a str {
        assert!(token_idx < self.len(), "no such token in this sentence");
        self.corpus.cell(self.start + token_idx, column)
    }

    /// One column's cells.
    pub fn column(
        self,
        column: usize,
    ) -> impl ExactSizeIterator<Item = &'a str> + DoubleEndedIterator + Clone {
        self.token_range()
            .map(move |token_idx| self.corpus.cell(token_idx, column))
    }

    /// The normalised labels; none if the corpus has no labels.
    pub fn labels(self) -> impl ExactSizeIterator<Item = &'a str> + DoubleEndedIterator + Clone {
        let labels = &self.corpus.labels;
        let ids = labels.ids.get(self.token_range()).unwrap_or_default();
        ids.iter()
            .map(move |&id| labels.names[id as usize].as_str())
    }

    /// The chunks as conlleval counts them or, if the corpus has plain labels, a span for each token that is not `O`.
    pub fn spans(self) -> Vec<Span<'a>> {
        let is_plain = self.corpus.label_kind == Some(LabelKind::Plain);
        decode_spans(self.labels().map(|label| {
            if is_plain && label != "O" {
                Tag::Plain(label)
            } else {
                Tag::parse(label)
            }
        }))
    }

    /// The line that a token was read from, from 1.
    pub fn line(self, token_idx: usize) -> usize {
        self.corpus.lines[self.token_range()][token_idx]
    }

    /// Whether a document marker comes directly before it.
    pub fn starts_document(self) -> bool {
        self.corpus.markers.binary_search(&self.index).is_ok()
    }
}

impl fmt::Debug for Sentence<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.column(0)).finish()
    }
}
