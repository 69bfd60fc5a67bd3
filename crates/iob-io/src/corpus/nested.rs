//! Nested and overlapping spans, as layers of spans that do not overlap.
//!
//! Layer 0 is the labels of a corpus. The inner layers are stored as spans, so a flat corpus stores nothing.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::labels::Labels;
use crate::limits::MAX_LAYERS;
use crate::{Corpus, Scheme, Sentence, Span};

/// The result of [`assign_layers`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SpanLayers<'a> {
    /// The layers from the outermost, each in order and without overlaps. There is always a layer 0.
    pub layers: Vec<Vec<Span<'a>>>,
    /// The spans that overlap a span in each of [`MAX_LAYERS`] layers, and so are in none.
    pub unassigned: Vec<Span<'a>>,
}

/// Puts each span in the first layer in which it overlaps no other, taking longer spans first.
///
/// So each span of an inner layer overlaps a span of every layer outside it. Spans of one length are taken by start
/// and then by type, whatever their order in `spans`. Duplicates count once, and empty spans are ignored.
pub fn assign_layers<'a>(spans: impl IntoIterator<Item = Span<'a>>) -> SpanLayers<'a> {
    let mut spans = Vec::from_iter(spans.into_iter().filter(|span| span.start < span.end));
    spans.sort_unstable_by_key(|span| (Reverse(span.end - span.start), *span));
    spans.dedup();
    let mut layers: Vec<BTreeMap<usize, Span<'a>>> = vec![BTreeMap::new()];
    let mut unassigned = Vec::new();
    for span in spans {
        let is_free = |layer: &BTreeMap<usize, Span<'_>>| {
            let previous = layer.range(..span.end).next_back();
            previous.is_none_or(|(_, previous)| previous.end <= span.start)
        };
        match layers.iter().position(is_free) {
            Some(depth) => drop(layers[depth].insert(span.start, span)),
            None if layers.len() < MAX_LAYERS => layers.push(BTreeMap::from([(span.start, span)])),
            None => unassigned.push(span),
        }
    }
    let layers = layers
        .into_iter()
        .map(|layer| layer.into_values().collect());
    SpanLayers {
        layers: layers.collect(),
        unassigned,
    }
}

/// A span of an inner layer, in corpus-wide token indices.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct InnerSpan {
    start: usize,
    /// At least 1.
    depth: usize,
    end: usize,
    kind: Box<str>,
}

/// The spans of all inner layers, sorted by start and then by depth.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct InnerSpans(Vec<InnerSpan>);

impl InnerSpans {
    /// Adds `layers`, of which the first has depth 1. Their spans count from the token `first_token`.
    pub(crate) fn insert_layers(&mut self, first_token: usize, layers: &[Vec<Span<'_>>]) {
        let sorted_count = self.0.partition_point(|span| span.start < first_token);
        for (depth, layer) in (1..).zip(layers) {
            self.push_spans(first_token, depth, layer);
        }
        self.0[sorted_count..].sort_unstable();
    }

    /// Adds the layer at `depth`, as the spans of each sentence after the sentence's first token.
    pub(crate) fn insert_layer<'a>(
        &mut self,
        depth: usize,
        sentences: impl Iterator<Item = (usize, Vec<Span<'a>>)>,
    ) {
        for (first_token, spans) in sentences {
            self.push_spans(first_token, depth, &spans);
        }
        self.0.sort_unstable();
    }

    fn push_spans(&mut self, first_token: usize, depth: usize, spans: &[Span<'_>]) {
        self.0.extend(spans.iter().map(|span| InnerSpan {
            start: first_token + span.start,
            depth,
            end: first_token + span.end,
            kind: span.kind.into(),
        }));
    }

    /// Appends the spans of `source` that start in `tokens`, moved so that `tokens` starts at `first_token`.
    pub(crate) fn extend_from(&mut self, source: &Self, tokens: Range<usize>, first_token: usize) {
        let shift = |token_idx: usize| token_idx.min(tokens.end) - tokens.start + first_token;
        let spans = source.find_starting_in(tokens.clone()).iter();
        self.0.extend(spans.map(|span| InnerSpan {
            start: shift(span.start),
            end: shift(span.end),
            ..span.clone()
        }));
    }

    /// Removes the spans that start at or after `token_count`.
    pub(crate) fn truncate(&mut self, token_count: usize) {
        let kept_count = self.find_starting_in(0..token_count).len();
        self.0.truncate(kept_count);
    }

    fn find_starting_in(&self, tokens: Range<usize>) -> &[InnerSpan] {
        let find_first = |token_idx| self.0.partition_point(|span| span.start < token_idx);
        &self.0[find_first(tokens.start)..find_first(tokens.end)]
    }
}

impl Corpus {
    /// The number of layers of spans: 1 for the labels, and one more for each level of nesting.
    pub fn n_layers(&self) -> usize {
        let depths = self.inner_spans.0.iter().map(|span| span.depth);
        1 + depths.max().unwrap_or(0)
    }

    /// Adds inner layers, of which `layers[0]` is the one directly inside the labels.
    ///
    /// Their spans count from the corpus-wide token index `first_token`. A span is cut at the end of its sentence.
    pub fn insert_inner_layers(&mut self, first_token: usize, layers: &[Vec<Span<'_>>]) {
        self.inner_spans.insert_layers(first_token, layers);
    }

    /// The same corpus with only its outermost layer of spans.
    #[must_use]
    pub fn without_inner_layers(mut self) -> Self {
        self.inner_spans = InnerSpans::default();
        self.layout.nestings.clear();
        self
    }

    /// One label for each token, of the layer at `depth` in `scheme`.
    pub fn encode_layer(&self, depth: usize, scheme: Scheme) -> Vec<String> {
        let encode =
            |sentence: Sentence<'_>| scheme.encode(&sentence.layer_spans(depth), sentence.len());
        self.sentences().flat_map(encode).collect()
    }

    /// An unlabelled corpus with a sentence for each range of corpus-wide token indices in `documents`, and a marker
    /// before each document. Panics if a range is out of bounds.
    pub fn select_token_ranges(
        &self,
        documents: impl IntoIterator<Item = impl IntoIterator<Item = Range<usize>>>,
    ) -> Self {
        let mut selected = self.empty_like();
        for ranges in documents {
            selected.start_document();
            for tokens in ranges {
                selected.copy_tokens(self, tokens);
                selected.end_sentence();
            }
        }
        selected.labels = Labels::default();
        selected.clear_layers();
        selected.without_inner_layers()
    }
}

impl<'a> Sentence<'a> {
    /// The spans of the inner layers, each after its depth, sorted by start and then by depth.
    pub fn inner_spans(self) -> impl Iterator<Item = (usize, Span<'a>)> + Clone {
        let spans = self.corpus.inner_spans.find_starting_in(self.token_range());
        spans.iter().map(move |span| {
            let (start, end) = (span.start - self.start, span.end.min(self.end) - self.start);
            let kind = &*span.kind;
            (span.depth, Span { start, end, kind })
        })
    }

    /// The spans of one layer, in order. Layer 0 is [`spans`](Self::spans).
    pub fn layer_spans(self, depth: usize) -> Vec<Span<'a>> {
        if depth == 0 {
            return self.spans();
        }
        let in_layer = self.inner_spans().filter(|&(other, _)| other == depth);
        in_layer.map(|(_, span)| span).collect()
    }

    /// The spans of every layer, sorted by start and then from the outermost layer.
    pub fn all_spans(self) -> Vec<Span<'a>> {
        let mut spans = self.spans();
        spans.extend(self.inner_spans().map(|(_, span)| span));
        spans.sort_by_key(|span| span.start);
        spans
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::CorpusBuilder;

    fn span(start: usize, end: usize, kind: &str) -> Span<'_> {
        Span { start, end, kind }
    }

    #[test]
    fn longer_spans_get_outer_layers_in_any_order() {
        let mut spans = vec![
            span(1, 2, "LOC"),
            span(0, 3, "ORG"),
            span(2, 4, "CROSSING"),
            span(5, 6, "B"),
            span(5, 6, "A"),
            span(5, 6, "A"),
            span(7, 7, "EMPTY"),
        ];
        let expected = [
            vec![span(0, 3, "ORG"), span(5, 6, "A")],
            vec![span(1, 2, "LOC"), span(2, 4, "CROSSING"), span(5, 6, "B")],
        ];
        assert_eq!(assign_layers(spans.clone()).layers, expected);
        spans.reverse();
        assert_eq!(assign_layers(spans).layers, expected);
    }

    #[test]
    fn spans_past_the_last_layer_are_unassigned() {
        let assigned = assign_layers((1..=MAX_LAYERS + 1).map(|end| span(0, end, "X")));
        assert_eq!(assigned.layers.len(), MAX_LAYERS);
        assert_eq!(assigned.unassigned, [span(0, 1, "X")]);
    }

    #[test]
    fn inner_spans_follow_their_sentence() {
        let mut builder = CorpusBuilder::new("nested");
        for sentence in [&[("in", "O")][..], &[("Bank", "B-ORG"), ("Ulm", "I-ORG")]] {
            for &(token, label) in sentence {
                builder.push_token(&[token], Some(label)).unwrap();
            }
            builder.end_sentence();
        }
        let mut corpus = builder.finish().unwrap();
        corpus.insert_inner_layers(1, &[vec![span(1, 2, "LOC")]]);
        let mut selected = corpus.select([1, 0]).unwrap();
        selected.append(&corpus).unwrap();
        let nested = vec![span(0, 2, "ORG"), span(1, 2, "LOC")];
        let spans = Vec::from_iter(selected.sentences().map(Sentence::all_spans));
        assert_eq!(spans, [nested.clone(), vec![], vec![], nested]);
        assert_eq!(selected.n_layers(), 2);
        assert_eq!(corpus.select([0]).unwrap().n_layers(), 1);
    }
}
