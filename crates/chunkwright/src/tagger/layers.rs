//! The inner layers of a tagger, which find spans inside other spans.
//!
//! Each layer has a tagger of its own. That reads only *windows*: the tokens of each span of the layer outside it, with
//! a margin on both sides. A window is a sentence, and has the outer layer's labels as its last feature column.

use std::collections::BTreeSet;
use std::ops::Range;

use iob_io::{Corpus, LabelKind, LabelOptions, Scheme, Span};
use serde::{Deserialize, Serialize};

use crate::file::LazyDecoded;
use crate::{Error, Tagger};

#[derive(Serialize, Deserialize)]
pub(crate) struct InnerLayer {
    pub scope: LayerScope,
    /// The types of its own spans.
    pub types: BTreeSet<String>,
    pub tagger: LazyDecoded<Tagger>,
}

/// Which tokens an inner layer reads.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct LayerScope {
    /// The types of the outer spans that had an inner span in training. Other types get no window.
    pub outer_types: BTreeSet<String>,
    /// The number of tokens on each side of an outer span that belong to its window.
    pub margin: usize,
    /// The column of the outer labels, which follows the columns that the outermost layer reads.
    pub outer_column: usize,
}

/// Consecutive tokens of a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TokenWindow {
    pub sentence_idx: usize,
    pub tokens: Range<usize>,
}

impl InnerLayer {
    pub fn new(scope: LayerScope, tagger: &Tagger) -> Result<Self, Error> {
        let types = tagger.types().into_iter().filter(|&kind| kind != "O");
        Ok(Self {
            scope,
            types: types.map(str::to_owned).collect(),
            tagger: LazyDecoded::new(tagger)?,
        })
    }

    pub fn get_tagger(&self) -> Result<&Tagger, Error> {
        let tagger = self.tagger.get()?;
        if !tagger.inner_layers.is_empty() {
            return Err(Error::Inconsistent(
                "invalid model: an inner layer has layers of its own",
            ));
        }
        Ok(tagger)
    }
}

impl LayerScope {
    /// The disjoint windows of `corpus`, in order. `outer` has the sorted outer spans of each sentence.
    pub fn find_windows(&self, corpus: &Corpus, outer: &[Vec<Span<'_>>]) -> Vec<TokenWindow> {
        let mut windows = Vec::new();
        for (sentence_idx, spans) in outer.iter().enumerate() {
            let spans = spans
                .iter()
                .filter(|span| self.outer_types.contains(span.kind));
            windows.extend(spans.map(|span| {
                let end = span.end.saturating_add(self.margin);
                let tokens = span.start.saturating_sub(self.margin)
                    ..end.min(corpus.sentence(sentence_idx).len());
                TokenWindow {
                    sentence_idx,
                    tokens,
                }
            }));
        }
        merge_windows(&mut windows);
        windows
    }

    /// The unlabelled input of a layer's tagger, with a document for each list of windows.
    pub fn build_input(
        &self,
        corpus: &Corpus,
        outer: &[Vec<Span<'_>>],
        documents: &[&[TokenWindow]],
    ) -> Result<Corpus, Error> {
        let to_corpus_range = |window: &TokenWindow| {
            let first_token = corpus.sentence(window.sentence_idx).token_range().start;
            first_token + window.tokens.start..first_token + window.tokens.end
        };
        let ranges = documents
            .iter()
            .map(|windows| windows.iter().map(to_corpus_range));
        let selected = corpus.select_token_ranges(ranges);
        let cells = encode_windows(
            corpus,
            documents.iter().copied().flatten(),
            outer,
            Scheme::Bioes,
        );
        let selected = selected.with_first_columns(self.outer_column);
        Ok(selected.with_column(cells.iter().map(String::as_str))?)
    }
}

/// Joins the `windows` that overlap. They are sorted by sentence and start.
pub(crate) fn merge_windows(windows: &mut Vec<TokenWindow>) {
    windows.dedup_by(|next, previous| {
        let is_overlapping =
            next.sentence_idx == previous.sentence_idx && next.tokens.start < previous.tokens.end;
        if is_overlapping {
            previous.tokens.end = previous.tokens.end.max(next.tokens.end);
        }
        is_overlapping
    });
}

/// `input`, which has a sentence for each of the `windows` of `corpus`, with the labels of the layer at `depth`.
pub(crate) fn label_windows(
    input: &Corpus,
    corpus: &Corpus,
    windows: &[TokenWindow],
    (depth, scheme): (usize, Scheme),
) -> Result<Corpus, Error> {
    let mut spans = list_layer_spans(corpus, depth);
    // A span that no window holds completely would be learned with a false boundary.
    for (sentence_idx, spans) in spans.iter_mut().enumerate() {
        spans.retain(|span| {
            let window = find_window(windows, sentence_idx, span.start);
            window.is_some_and(|index| span.end <= windows[index].tokens.end)
        });
    }
    let labels = encode_windows(corpus, windows, &spans, scheme);
    let options = LabelOptions {
        kind: Some(LabelKind::Chunks),
        ..LabelOptions::default()
    };
    Ok(input.with_labels(labels.iter().map(String::as_str), &options)?)
}

/// The index of the one of the sorted `windows` that holds a token.
pub(crate) fn find_window(
    windows: &[TokenWindow],
    sentence_idx: usize,
    token_idx: usize,
) -> Option<usize> {
    let index = windows.partition_point(|window| {
        (window.sentence_idx, window.tokens.end) <= (sentence_idx, token_idx)
    });
    let window = windows.get(index)?;
    (window.sentence_idx == sentence_idx && window.tokens.start <= token_idx).then_some(index)
}

/// The spans of each sentence in the layer at `depth`.
pub(crate) fn list_layer_spans(corpus: &Corpus, depth: usize) -> Vec<Vec<Span<'_>>> {
    corpus
        .sentences()
        .map(|sentence| sentence.layer_spans(depth))
        .collect()
}

/// The indices of those of the sorted, disjoint `spans` that share a token with `tokens`.
pub(crate) fn find_overlapping(spans: &[Span<'_>], tokens: Range<usize>) -> Range<usize> {
    let first = spans.partition_point(|span| span.end <= tokens.start);
    first..spans.partition_point(|span| span.start < tokens.end)
}

/// The label of each token of `windows`, given the `spans` of each sentence of `corpus`.
fn encode_windows<'a>(
    corpus: &Corpus,
    windows: impl IntoIterator<Item = &'a TokenWindow>,
    spans: &[Vec<Span<'_>>],
    scheme: Scheme,
) -> Vec<String> {
    let (mut labels, mut encoded) = (Vec::new(), (usize::MAX, Vec::new()));
    for TokenWindow {
        sentence_idx,
        tokens,
    } in windows
    {
        if encoded.0 != *sentence_idx {
            let token_count = corpus.sentence(*sentence_idx).len();
            encoded = (
                *sentence_idx,
                scheme.encode(&spans[*sentence_idx], token_count),
            );
        }
        labels.extend(encoded.1[tokens.clone()].iter_mut().map(std::mem::take));
    }
    labels
}
