//! Tokens and spans of running text, with their offsets.

use std::io;
use std::ops::Range;

use iob_io::{Corpus, Format, OffsetUnit, ReadOptions, Reader};
use serde::{Deserialize, Serialize};

use super::stream::relabel;
use crate::{Error, ScoredSpan, Tagger};

/// A longer text is tagged in parts, so that the memory use does not grow with it.
const MAX_UNSTREAMED_BYTES: usize = 1 << 18;

/// A chunk in running text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextSpan {
    /// Where it starts in the whole text.
    pub start: usize,
    /// Where it ends.
    pub end: usize,
    /// Its type.
    pub label: String,
    /// What stands there.
    pub text: String,
    /// From 0 to 1; see [`Tagger::tag_spans`].
    pub confidence: f64,
}

/// A token in running text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextToken {
    /// Where it starts in the whole text.
    pub start: usize,
    /// Where it ends.
    pub end: usize,
    /// What stands there.
    pub text: String,
}

/// A sentence of a passage. Both slices have one range for each token.
struct TextSentence<'a> {
    passage_text: &'a str,
    /// The ranges in `passage_text`.
    bytes: &'a [Range<usize>],
    /// The ranges in the whole text, in the caller's unit.
    offsets: &'a [Range<usize>],
}

impl Tagger {
    /// Cuts running text into sentences and tokens, predicts the feature columns, and finds the
    /// spans. Their offsets count `unit`s from the start of `text`.
    ///
    /// # Errors
    /// If the model reads a column that it cannot predict.
    pub fn tag_text(&self, text: &str, unit: OffsetUnit) -> Result<Vec<TextSpan>, Error> {
        let (reader, origin) = self.open_text(text, unit)?;
        let mut text_spans = Vec::new();
        let mut push_spans = |corpus: &Corpus, spans: Vec<Vec<ScoredSpan>>| {
            let mut spans = spans.into_iter();
            visit_sentences(corpus, unit, origin, |sentence| {
                let spans = spans.next().into_iter().flatten();
                text_spans.extend(spans.map(|span| sentence.to_text_span(span)));
            });
        };
        if text.len() <= MAX_UNSTREAMED_BYTES {
            let corpus = reader.read_all()?;
            push_spans(&corpus, self.tag_spans(&corpus)?.spans);
            return Ok(text_spans);
        }
        // The stream carries one value for each token, so the first token of a sentence holds its spans.
        let tag = |corpus: &Corpus| {
            let mut by_token = vec![Vec::new(); corpus.n_tokens()];
            for (sentence, spans) in corpus.sentences().zip(self.tag_spans(corpus)?.spans) {
                by_token[sentence.token_range().start] = spans;
            }
            Ok(by_token)
        };
        let parts = reader.parts().map(|part| Ok(part?));
        relabel(
            parts,
            tag,
            |_, _, _| Ok(()),
            io::sink(),
            |part, mut by_token| {
                let starts = part
                    .corpus()
                    .sentences()
                    .map(|sentence| sentence.token_range().start);
                push_spans(
                    part.corpus(),
                    starts
                        .map(|start| std::mem::take(&mut by_token[start]))
                        .collect(),
                );
                Ok(())
            },
        )?;
        Ok(text_spans)
    }

    /// The sentences of tokens that [`tag_text`](Self::tag_text) labels. Their offsets count `unit`s from the start
    /// of `text`.
    ///
    /// # Errors
    /// If `text` exceeds a limit of the reader.
    pub fn tokenize(&self, text: &str, unit: OffsetUnit) -> Result<Vec<Vec<TextToken>>, Error> {
        let (reader, origin) = self.open_text(text, unit)?;
        let mut sentences = Vec::new();
        visit_sentences(&reader.read_all()?, unit, origin, |sentence| {
            let tokens = (0..sentence.bytes.len()).map(|idx| sentence.join_tokens(idx..idx + 1));
            sentences.push(tokens.collect());
        });
        Ok(sentences)
    }

    /// Returns a reader of `text`, and the offset in `text` at which the reader's offsets start.
    fn open_text<'a>(&self, text: &'a str, unit: OffsetUnit) -> Result<(Reader<'a>, usize), Error> {
        let mut options = ReadOptions {
            format: Some(Format::Text),
            segmenter: self.segmenter.clone(),
            ..ReadOptions::default()
        };
        options.spans.unit = unit;
        // The reader would skip a byte-order mark, which the caller's offsets count.
        let rest = text.trim_start_matches('\u{feff}');
        let origin = match (text.len() - rest.len(), unit) {
            (n_bytes, OffsetUnit::Bytes) => n_bytes,
            (n_bytes, _) => n_bytes / '\u{feff}'.len_utf8(),
        };
        Ok((Reader::new("the text", rest.as_bytes(), &options)?, origin))
    }
}

impl TextSentence<'_> {
    fn to_text_span(&self, span: ScoredSpan) -> TextSpan {
        let TextToken { start, end, text } = self.join_tokens(span.start..span.end);
        TextSpan {
            start,
            end,
            label: span.label,
            text,
            confidence: span.confidence,
        }
    }

    /// The offsets and the text of the non-empty range `tokens`.
    fn join_tokens(&self, tokens: Range<usize>) -> TextToken {
        let (first, last) = (tokens.start, tokens.end - 1);
        TextToken {
            start: self.offsets[first].start,
            end: self.offsets[last].end,
            text: self.passage_text[self.bytes[first].start..self.bytes[last].end].to_owned(),
        }
    }
}

/// Calls `visit` with each sentence of `corpus`, whose text starts at the offset `origin`.
fn visit_sentences(
    corpus: &Corpus,
    unit: OffsetUnit,
    origin: usize,
    mut visit: impl FnMut(TextSentence<'_>),
) {
    let mut sentences = corpus.sentences().map(|one| one.token_range()).peekable();
    for passage in corpus.passages() {
        let [mut offsets, bytes] =
            [unit, OffsetUnit::Bytes].map(|unit| passage.token_offsets(unit));
        let (tokens, shift) = (passage.token_range(), origin + passage.offset());
        for range in &mut offsets {
            *range = range.start + shift..range.end + shift;
        }
        while let Some(sentence) = sentences.next_if(|sentence| sentence.start < tokens.end) {
            let local = sentence.start - tokens.start..sentence.end - tokens.start;
            visit(TextSentence {
                passage_text: passage.text(),
                bytes: &bytes[local.clone()],
                offsets: &offsets[local],
            });
        }
    }
}
