//! The source text of tokens, and spans as offsets into it.

use std::ops::Range;
use std::sync::Arc;

use standoff_io::{Document, OffsetUnit};

use crate::{Corpus, ReadOptions, Span};

/// A unit of source text: a paragraph of running text, a JSON record or a brat document.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Passage {
    pub(crate) document: Arc<Document>,
    pub(crate) line: usize,
    pub(crate) offset: usize,
    pub(crate) first_token: usize,
    /// Each token's bytes in `text`.
    pub(crate) tokens: Vec<Range<usize>>,
    /// The source gave the tokens, so they cannot be found again from the text.
    pub(crate) has_own_tokens: bool,
}

/// A chunk as a part of its [`Passage`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextSpan<'a> {
    /// Its range in the passage's text.
    pub offsets: Range<usize>,
    /// The text in that range.
    pub text: &'a str,
    /// Its sentence in the corpus.
    pub sentence_idx: usize,
    /// Its tokens in that sentence, and its type.
    pub span: Span<'a>,
}

impl Passage {
    /// The text, exactly as it was read.
    pub fn text(&self) -> &str {
        &self.document.text
    }

    /// Its text with the spans and fields that came with it. The label map is applied, and rejected spans are removed.
    ///
    /// Where the source has tags instead of offsets, only [`Corpus::to_documents`] has the spans.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// The line that it starts on, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Whether the source gave its tokens, instead of a segmenter.
    pub fn has_own_tokens(&self) -> bool {
        self.has_own_tokens
    }

    /// Cuts the text of `document` into tokens.
    pub(crate) fn segment(document: Arc<Document>, line: usize, options: &ReadOptions) -> Self {
        Self {
            tokens: options.segmenter.tokenize(&document.text),
            document,
            line,
            ..Self::default()
        }
    }

    /// Where it starts in the running text that it is part of, in the unit that was asked for; otherwise 0.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The corpus-wide indices of its tokens.
    pub fn token_range(&self) -> Range<usize> {
        self.first_token..self.first_token + self.tokens.len()
    }

    /// The range of each token in its text, counted in `unit`.
    pub fn token_offsets(&self, unit: OffsetUnit) -> Vec<Range<usize>> {
        let (mut n_bytes, mut n_units) = (0, 0);
        let mut advance = |to: usize| {
            n_units += unit.length(&self.text()[n_bytes..to]);
            n_bytes = to;
            n_units
        };
        self.tokens
            .iter()
            .map(|token| advance(token.start)..advance(token.end))
            .collect()
    }
}

impl Corpus {
    /// Whether its labels were read as spans with offsets into a text.
    pub fn has_offsets(&self) -> bool {
        self.layout.has_document_labels && self.has_text()
    }

    /// The source text, if the corpus was read from running text, JSON records with text, or brat.
    /// A [selection](Self::select) has none.
    pub fn passages(&self) -> &[Passage] {
        &self.passages
    }

    /// The chunks of all layers in one of its passages. Panics if the passage is another corpus's and does not fit.
    pub fn text_spans<'a>(&'a self, passage: &'a Passage, unit: OffsetUnit) -> Vec<TextSpan<'a>> {
        let offsets = passage.token_offsets(unit);
        let mut found = Vec::new();
        for sentence_idx in self.sentences_in(passage.token_range()) {
            let sentence = self.sentence(sentence_idx);
            let shift = sentence.start - passage.first_token;
            found.extend(sentence.all_spans().into_iter().map(|span| {
                let (first, last) = (shift + span.start, shift + span.end - 1);
                TextSpan {
                    offsets: offsets[first].start..offsets[last].end,
                    text: &passage.text()[passage.tokens[first].start..passage.tokens[last].end],
                    sentence_idx,
                    span,
                }
            }));
        }
        found
    }

    /// Whether every token belongs to a passage.
    pub fn has_text(&self) -> bool {
        let covered_count: usize = self
            .passages
            .iter()
            .map(|passage| passage.tokens.len())
            .sum();
        !self.passages.is_empty() && covered_count == self.n_tokens()
    }

    /// Builds a passage for `sentences`, with a space between tokens and one line per sentence.
    pub(crate) fn build_passage(&self, sentences: Range<usize>) -> Passage {
        let first = self.sentence(sentences.start);
        let (mut text, mut tokens) = (String::new(), Vec::new());
        for sentence_idx in sentences {
            for (token_idx, token) in self.sentence(sentence_idx).column(0).enumerate() {
                if !tokens.is_empty() {
                    text.push(if token_idx == 0 { '\n' } else { ' ' });
                }
                tokens.push(text.len()..text.len() + token.len());
                text += token;
            }
        }
        Passage {
            document: Arc::new(Document::from_text(text)),
            line: first.line(0),
            offset: 0,
            first_token: first.start,
            tokens,
            has_own_tokens: true,
        }
    }
}
