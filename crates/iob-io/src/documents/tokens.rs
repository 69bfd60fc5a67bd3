//! Aligns a passage's spans with its tokens, and adds the tokens to a corpus.

use std::ops::Range;

use memchr::memchr_iter;

use super::report::SpanReport;
use crate::{Corpus, Passage, Prefix, ReadOptions, Scheme, Spacing, Span, Tag, assign_layers};

/// One list of spans, over the tokens of a passage.
#[derive(Default)]
pub(crate) struct EncodedSpans<'a> {
    /// The outermost spans in IOB2.
    pub(crate) labels: Vec<String>,
    pub(crate) inner_layers: Vec<Vec<Span<'a>>>,
}

/// The features and labels of a record or a document. Each list has one value per token.
#[derive(Clone, Copy, Default)]
pub(crate) struct TokenValues<'a> {
    pub(crate) features: &'a [Vec<String>],
    pub(crate) labels: Option<&'a [String]>,
    /// The spans that are nested in those of `labels`.
    pub(crate) inner_layers: &'a [Vec<Span<'a>>],
    /// Predictions beside gold `labels`.
    pub(crate) predictions: Option<&'a [String]>,
}

impl Passage {
    /// Splits each token in which one of `spans` starts or ends.
    pub(crate) fn split_tokens<'a>(&mut self, spans: impl Iterator<Item = &'a standoff_io::Span>) {
        let fragments = spans.flat_map(|span| span.normalise_fragments(self.text()));
        let mut edges = Vec::from_iter(fragments.flat_map(|bytes| [bytes.start, bytes.end]));
        edges.sort_unstable();
        let mut edges = edges.into_iter().peekable();
        for token in std::mem::take(&mut self.tokens) {
            let mut start = token.start;
            while let Some(edge) = edges.next_if(|&edge| edge < token.end) {
                if edge > start {
                    self.tokens.push(start..edge);
                    start = edge;
                }
            }
            self.tokens.push(start..token.end);
        }
    }

    /// Gives each of `spans` every token that it shares a byte with. `report` counts those that get none.
    pub(crate) fn encode_spans<'a>(
        &self,
        spans: &'a [standoff_io::Span],
        report: &mut SpanReport,
    ) -> EncodedSpans<'a> {
        let mut token_spans = Vec::with_capacity(spans.len());
        for span in spans {
            let fragments = span.normalise_fragments(self.text());
            let bytes = fragments.first().cloned().unwrap_or_default();
            let Range { start, end } = self.find_covered_tokens(&bytes);
            if fragments.len() > 1 {
                report.discontinuous_count += 1;
            } else if start >= end {
                report.blank_count += 1;
            } else {
                let is_widened =
                    self.tokens[start].start < bytes.start || self.tokens[end - 1].end > bytes.end;
                report.widened_count += usize::from(is_widened);
                let kind = &span.label;
                token_spans.push(Span { start, end, kind });
            }
        }
        let mut assigned = assign_layers(token_spans);
        report.too_deep_count += assigned.unassigned.len();
        EncodedSpans {
            inner_layers: assigned.layers.split_off(1),
            labels: Scheme::Iob2.encode(&assigned.layers[0], self.tokens.len()),
        }
    }

    /// The tokens that share a byte with `bytes`.
    pub(crate) fn find_covered_tokens(&self, bytes: &Range<usize>) -> Range<usize> {
        let tokens = &self.tokens;
        tokens.partition_point(|token| token.end <= bytes.start)
            ..tokens.partition_point(|token| token.start < bytes.end)
    }

    /// The line of each token, for a text that is stored as it is from [`line`](Self::line) on.
    pub(crate) fn list_token_lines(&self) -> Vec<usize> {
        let mut breaks = memchr_iter(b'\n', self.text().as_bytes()).peekable();
        let lines = self.tokens.iter().scan(self.line, |line, token| {
            while breaks.next_if(|&position| position < token.start).is_some() {
                *line += 1;
            }
            Some(*line)
        });
        lines.collect()
    }
}

impl Corpus {
    /// Adds a passage's tokens, each with its `values`. No sentence ends inside a span.
    pub(crate) fn push_passage(
        &mut self,
        mut passage: Passage,
        lines: impl IntoIterator<Item = usize>,
        values: TokenValues<'_>,
        options: &ReadOptions,
    ) {
        passage.first_token = self.n_tokens();
        let (text, tokens) = (passage.text(), &passage.tokens);
        let sentences = options.segmenter.split_sentences(text, tokens);
        let mut starts = sentences.iter().map(|sentence| sentence.start).peekable();
        for ((token_idx, token), line) in tokens.iter().enumerate().zip(lines) {
            let starts_sentence = starts.next_if_eq(&token_idx).is_some();
            let gap = token_idx
                .checked_sub(1)
                .map_or("\n", |previous| &text[tokens[previous].end..token.start]);
            let is_break = match options.sentence_per_line {
                true => gap.contains('\n'),
                false => starts_sentence,
            };
            if token_idx > 0
                && !passage.has_own_tokens
                && is_break
                && !values.continues_span(token_idx)
            {
                self.end_sentence();
            }
            let spacing = match is_break {
                true => Spacing::from_gap(gap),
                false => options.segmenter.classify_inner_gap(gap),
            };
            self.spacing.push(self.n_tokens(), spacing);
            self.push_token(&text[token.clone()], token_idx, values, line);
        }
        self.end_sentence();
        self.insert_inner_layers(passage.first_token, values.inner_layers);
        self.passages.push(passage);
    }

    pub(crate) fn push_token(
        &mut self,
        token: &str,
        token_idx: usize,
        values: TokenValues<'_>,
        line: usize,
    ) {
        self.cells.push(token);
        self.push_cells(
            values
                .features
                .iter()
                .map(|column| column[token_idx].as_str()),
        );
        self.lines.push(line);
        if let Some(labels) = values.labels {
            self.labels.push(&labels[token_idx]);
        }
        if let Some(predictions) = values.predictions {
            self.push_layer(0, &predictions[token_idx]);
        }
    }
}

impl TokenValues<'_> {
    /// Whether a span of any layer holds both `token_idx` and the token before it.
    fn continues_span(&self, token_idx: usize) -> bool {
        let features = self.features.iter().map(Vec::as_slice);
        let mut columns = features.chain(self.labels).chain(self.predictions);
        columns.any(|column| Tag::parse(&column[token_idx]).prefix() == Some(Prefix::I))
            || self.inner_layers.iter().any(|layer| {
                let next = layer.get(layer.partition_point(|span| span.end <= token_idx));
                next.is_some_and(|span| span.start < token_idx)
            })
    }
}
