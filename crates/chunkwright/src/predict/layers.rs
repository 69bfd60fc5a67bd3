//! Predicting and explaining the inner layers, each from the predicted spans of the layer outside it.

use std::borrow::Cow;

use iob_io::{Corpus, Scheme, Span};

use crate::tagger::layers::{
    InnerLayer, TokenWindow, find_overlapping, find_window, label_windows,
};
use crate::{Error, Explanation, ScoredSpan, Tagger};

/// The spans of one layer in each sentence, in order.
type LayerSpans = Vec<Vec<ScoredSpan>>;

/// What an inner layer read and predicted.
struct LayerOutput {
    windows: Vec<TokenWindow>,
    input: Corpus,
    spans: LayerSpans,
}

impl Tagger {
    /// The number of layers of spans that it predicts: 1, unless its training data had nested spans.
    pub fn n_layers(&self) -> usize {
        1 + self.inner_layers.len()
    }

    /// One label for each token in each [layer](Self::n_layers), from the outermost, whose labels are those of
    /// [`tag`](Self::tag).
    ///
    /// # Errors
    /// As for `tag`.
    pub fn tag_layers(&self, corpus: &Corpus) -> Result<Vec<Vec<Cow<'_, str>>>, Error> {
        let corpus = &self.ensure_feature_columns(corpus)?;
        let labels = self.tag(corpus)?;
        let inner = self.predict_from_labels(corpus, &labels)?;
        let encode = |output: &LayerOutput| {
            let sentences = corpus.sentences().zip(&output.spans);
            let labels =
                sentences.flat_map(|(sentence, spans)| self.encode_spans(spans, sentence.len()));
            labels.map(Cow::Owned).collect()
        };
        Ok([labels]
            .into_iter()
            .chain(inner.iter().map(encode))
            .collect())
    }

    /// Adds the spans of the inner layers to `spans`, which has the outermost spans of each sentence of `corpus`.
    pub(super) fn add_inner_spans(
        &self,
        corpus: &Corpus,
        spans: &mut LayerSpans,
    ) -> Result<(), Error> {
        for output in self.predict_inner_layers(corpus, spans)? {
            for (all, inner) in spans.iter_mut().zip(output.spans) {
                all.extend(inner);
                all.sort_by_key(|span| span.start);
            }
        }
        Ok(())
    }

    /// Adds to each of `explanations`, which is of a token in the sentence with the index beside it, those of the inner
    /// layers that read that token. `labels` are the outermost ones, and `corpus` has `gold_layer_count` gold layers.
    pub(super) fn explain_inner_layers<'a>(
        &self,
        corpus: &Corpus,
        labels: &[Cow<'_, str>],
        gold_layer_count: usize,
        explanations: impl Iterator<Item = (usize, &'a mut Explanation)>,
    ) -> Result<(), Error> {
        let outputs = self.predict_from_labels(corpus, labels)?;
        let mut explanations = Vec::from_iter(explanations);
        for ((depth, layer), output) in (1..).zip(&self.inner_layers).zip(outputs) {
            let LayerOutput {
                windows,
                mut input,
                spans,
            } = output;
            if depth < gold_layer_count {
                input = label_windows(&input, corpus, &windows, (depth, self.get_layer_scheme()))?;
            }
            let (mut outers, mut positions) = (Vec::new(), Vec::new());
            for (sentence_idx, outer) in &mut explanations {
                if let Some(window_idx) = find_window(&windows, *sentence_idx, outer.token_idx) {
                    positions.push((
                        window_idx,
                        outer.token_idx - windows[window_idx].tokens.start,
                    ));
                    outers.push((&windows[window_idx], outer));
                }
            }
            let inners = layer.get_tagger()?.explain_all(&input, &positions)?;
            for ((window, outer), mut inner) in outers.into_iter().zip(inners) {
                (inner.votes.iter_mut()).for_each(|vote| vote.token_idx += window.tokens.start);
                let mut labels = self.encode_spans(&spans[window.sentence_idx], outer.tokens.len());
                outer.inner.push(Explanation {
                    layer: depth,
                    tokens: outer.tokens.clone(),
                    token_idx: outer.token_idx,
                    label: labels.swap_remove(outer.token_idx),
                    ..inner
                });
            }
        }
        Ok(())
    }

    fn predict_from_labels(
        &self,
        corpus: &Corpus,
        labels: &[Cow<'_, str>],
    ) -> Result<Vec<LayerOutput>, Error> {
        if self.inner_layers.is_empty() {
            return Ok(Vec::new());
        }
        let to_scored = |span: Span<'_>| ScoredSpan {
            start: span.start,
            end: span.end,
            label: span.kind.to_owned(),
            confidence: 1.0,
            layer: 0,
        };
        let outermost = corpus.sentences().map(|sentence| {
            let spans = self.base.labelling.spans(&labels[sentence.token_range()]);
            spans.into_iter().map(to_scored).collect()
        });
        self.predict_inner_layers(corpus, &outermost.collect())
    }

    fn predict_inner_layers(
        &self,
        corpus: &Corpus,
        outermost: &LayerSpans,
    ) -> Result<Vec<LayerOutput>, Error> {
        let mut outputs: Vec<LayerOutput> = Vec::new();
        for layer in &self.inner_layers {
            let earlier = outputs.iter().map(|output| &output.spans);
            let outside = Vec::from_iter([outermost].into_iter().chain(earlier));
            outputs.push(predict_layer(layer, corpus, &outside)?);
        }
        Ok(outputs)
    }

    fn encode_spans(&self, spans: &[ScoredSpan], token_count: usize) -> Vec<String> {
        self.get_layer_scheme()
            .encode(&borrow_spans(spans), token_count)
    }

    fn get_layer_scheme(&self) -> Scheme {
        self.scheme().unwrap_or(Scheme::Iob2)
    }
}

/// `outside` has the spans of all layers outside `layer`, from the outermost.
///
/// A span is kept if it overlaps one of the last of those layers and repeats none. Its confidence takes the outer
/// labels as given: an inner span is often right inside a wrong outer one, so a product with that one's is too low.
fn predict_layer(
    layer: &InnerLayer,
    corpus: &Corpus,
    outside: &[&LayerSpans],
) -> Result<LayerOutput, Error> {
    let parents = outside[outside.len() - 1];
    let outer = Vec::from_iter(parents.iter().map(|spans| borrow_spans(spans)));
    let windows = layer.scope.find_windows(corpus, &outer);
    let input = layer.scope.build_input(corpus, &outer, &[&windows])?;
    let mut spans = vec![Vec::new(); corpus.n_sentences()];
    if windows.is_empty() {
        return Ok(LayerOutput {
            windows,
            input,
            spans,
        });
    }
    for (window, found) in windows
        .iter()
        .zip(layer.get_tagger()?.tag_spans(&input)?.spans)
    {
        let sentence_idx = window.sentence_idx;
        for span in found {
            let (start, end) = (
                window.tokens.start + span.start,
                window.tokens.start + span.end,
            );
            let is_repeated = outside.iter().any(|layer| {
                let others = &layer[sentence_idx];
                let index = others.binary_search_by_key(&start, |other| other.start);
                index.is_ok_and(|index| {
                    others[index].end == end && others[index].label == span.label
                })
            });
            if !is_repeated && !find_overlapping(&outer[sentence_idx], start..end).is_empty() {
                spans[sentence_idx].push(ScoredSpan {
                    start,
                    end,
                    layer: outside.len(),
                    ..span
                });
            }
        }
    }
    Ok(LayerOutput {
        windows,
        input,
        spans,
    })
}

fn borrow_spans(spans: &[ScoredSpan]) -> Vec<Span<'_>> {
    let spans = spans.iter().map(|span| Span {
        start: span.start,
        end: span.end,
        kind: &span.label,
    });
    spans.collect()
}
