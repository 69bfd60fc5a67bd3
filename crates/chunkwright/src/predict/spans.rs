//! Spans with a confidence.

use std::borrow::Cow;
use std::ops::Range;

use instances::Symbol;
use iob_io::{Corpus, Prefix, Scheme, Span};
use loglinear::Workspace;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::learners::{LabelDistribution, parse_tags};
use crate::{Error, FiredRule, Tagger, par_map_batches};

/// A corpus's predicted labels, and the spans in them.
#[derive(Clone, Debug, PartialEq)]
pub struct Tagging<'a> {
    /// One for each token, as [`Tagger::tag`] gives them.
    pub labels: Vec<Cow<'a, str>>,
    /// The spans of each sentence in all layers, sorted by start and then by layer. With plain labels, each token that is not `O` is one.
    pub spans: Vec<Vec<ScoredSpan>>,
}

/// A chunk among the tokens of a sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScoredSpan {
    /// Its first token.
    pub start: usize,
    /// One past its last token.
    pub end: usize,
    /// Its type.
    pub label: String,
    /// From 0 to 1; see [`Tagger::tag_spans`].
    pub confidence: f64,
    /// 0 for an outermost span, and one more for each level of nesting.
    #[serde(default)]
    pub layer: usize,
}

impl Tagger {
    /// [`tag`](Self::tag), with the spans and a confidence for each.
    ///
    /// | Made by | Confidence |
    /// |---|---|
    /// | a CRF | The exact probability of a span with these ends and this type |
    /// | a CMM, an MEMM, boosting | The same, as a product over its tokens and their two neighbours, each given the labels chosen before it |
    /// | the memory-based learner | The span's probability under joint decoding; otherwise that product, of the shares of the neighbours' votes |
    /// | a correction rule | (corrections + 1) / (corrections + errors + 2), or 1 for a rule without counts |
    /// | an inner layer | Its learner's confidence, given the spans outside it |
    ///
    /// # Errors
    /// As for `tag`.
    pub fn tag_spans(&self, corpus: &Corpus) -> Result<Tagging<'_>, Error> {
        let steps = par_map_batches(&*self.ensure_feature_columns(corpus)?, |step| {
            let mut tagging = match self.tag_in_one_pass(step)? {
                Some(tagging) => tagging,
                None => self.tag_step(step)?,
            };
            self.add_inner_spans(step, &mut tagging.spans)?;
            Ok(tagging)
        })?;
        let (mut labels, mut spans) = (Vec::new(), Vec::new());
        for step in steps {
            labels.extend(step.labels);
            spans.extend(step.spans);
        }
        Ok(Tagging { labels, spans })
    }

    /// The fast path of [`tag_step`](Self::tag_step), which scores each sentence's spans while it is decoded. It
    /// applies if only one sequence of the learner's labels can give a span, and no rule changes them.
    fn tag_in_one_pass(&self, corpus: &Corpus) -> Result<Option<Tagging<'_>>, Error> {
        let base = &self.base;
        let has_unique_labels = base.labelling.schemes.is_none_or(|schemes| {
            base.recipe.well_formed
                && matches!(
                    schemes.learned,
                    Scheme::Bioes | Scheme::Bilou | Scheme::Bmes
                )
                && schemes.output != Scheme::Io
        });
        if !has_unique_labels || !self.correctors.is_empty() {
            return Ok(None);
        }
        let tags = parse_tags(&base.labelling);
        let is_outside = Vec::from_iter(base.labelling.vocabulary.names().map(|name| name == "O"));
        let find_spans = |labels: &[Symbol]| {
            let (mut spans, mut start) = (Vec::new(), 0);
            for (token_idx, &label) in labels.iter().enumerate() {
                if is_outside[label as usize] {
                    start = token_idx + 1;
                } else if tags[label as usize].prefix().is_none_or(Prefix::closes) {
                    spans.push(std::mem::replace(&mut start, token_idx + 1)..token_idx + 1);
                }
            }
            spans
        };
        let Some((symbols, spans)) = base
            .model
            .decode_spans(&base.encoder, corpus, &find_spans)?
        else {
            return Ok(None);
        };
        let spans = corpus.sentences().zip(spans).map(|(sentence, spans)| {
            let symbols = &symbols[sentence.token_range()];
            let to_scored = |(Range { start, end }, confidence): (Range<usize>, f64)| ScoredSpan {
                start,
                end,
                label: tags[symbols[start] as usize]
                    .kind()
                    .unwrap_or_default()
                    .to_owned(),
                confidence,
                layer: 0,
            };
            spans.into_iter().map(to_scored).collect()
        });
        Ok(Some(Tagging {
            spans: spans.collect(),
            labels: base.write(corpus, &symbols),
        }))
    }

    fn tag_step(&self, corpus: &Corpus) -> Result<Tagging<'_>, Error> {
        let labelling = &self.base.labelling;
        let inference = self.base.infer(corpus)?;
        let mut labels = self.base.write(corpus, inference.labels());
        let uncorrected = (!self.correctors.is_empty()).then(|| labels.clone());
        let mut fired = self.correct(corpus, &mut labels)?;
        fired.sort_by_key(|rule| rule.token_idx);
        let tags = parse_tags(labelling);
        let of_sentence = |workspace: &mut Workspace, sentence_idx| {
            let tokens = corpus.sentence(sentence_idx).token_range();
            let spans = labelling.spans(&labels[tokens.clone()]);
            if spans.is_empty() {
                return Ok(Vec::new());
            }
            let own = uncorrected
                .as_ref()
                .map(|old| labelling.spans(&old[tokens.clone()]));
            let score = |distribution: &LabelDistribution<'_>, span: &Span<'_>| {
                let is_new = own
                    .as_ref()
                    .is_some_and(|own| own.binary_search(span).is_err());
                let (start, end) = (tokens.start + span.start, tokens.start + span.end);
                // A span also changes when a token beside it does.
                let beside = (
                    start.saturating_sub(1).max(tokens.start),
                    tokens.end.min(end + 1),
                );
                let by_rule = [(start, end), beside]
                    .into_iter()
                    .filter(|_| is_new)
                    .find_map(|(start, end)| find_min_precision(&fired, start, end));
                Ok(ScoredSpan {
                    start: span.start,
                    end: span.end,
                    label: span.kind.to_owned(),
                    layer: 0,
                    confidence: by_rule
                        .map_or_else(|| distribution.span_probability(*span, &tags), Ok)?,
                })
            };
            inference.with_distribution(tokens.clone(), workspace, |distribution| {
                spans.iter().map(|span| score(distribution, span)).collect()
            })
        };
        let spans = (0..corpus.n_sentences())
            .into_par_iter()
            .with_min_len(16)
            .map_init(Workspace::default, of_sentence)
            .collect::<Result<_, Error>>()?;
        Ok(Tagging { labels, spans })
    }
}

/// The precision of the least precise rule that changed one of the tokens `start..end`.
fn find_min_precision(fired: &[FiredRule], start: usize, end: usize) -> Option<f64> {
    let from = fired.partition_point(|rule| rule.token_idx < start);
    let within = fired[from..].iter().take_while(|rule| rule.token_idx < end);
    within.map(|rule| rule.confidence).reduce(f64::min)
}

#[cfg(test)]
mod tests {
    use iob_io::ReadOptions;

    use super::*;
    use crate::Recipe;

    #[test]
    fn one_pass_gives_the_spans_and_confidences_of_the_general_path() {
        let read =
            |text: &str| Corpus::from_bytes("", text.as_bytes(), &ReadOptions::default()).unwrap();
        let chunks =
            "a B-x\nb I-x\nc I-x\nd O\nd O\nb B-y\nb B-y\n\nd O\na B-x\nd O\nc B-y\nc I-y\n\n";
        let words = (0..300)
            .map(|idx: usize| ["d\n", "a\n", "d\n", "b\n", "d\n", "c\n", "d\n"][idx * idx / 9 % 7]);
        let input = read(&String::from_iter(words));
        for text in [chunks.to_owned(), chunks.replace(['-', 'B', 'I'], "")] {
            let corpus = read(&text.repeat(4));
            let tagger = Recipe::default_for(&corpus).train(&corpus).unwrap();
            let (found, expected) = (
                tagger.tag_in_one_pass(&input).unwrap().unwrap(),
                tagger.tag_step(&input).unwrap(),
            );
            assert_eq!(found.labels, expected.labels);
            let [found, expected] = [found, expected].map(|tagging| tagging.spans.concat());
            assert!(expected.len() > 20 && found.len() == expected.len());
            for (found, expected) in found.into_iter().zip(expected) {
                assert!(
                    (found.confidence - expected.confidence).abs() < 1e-5,
                    "{found:?} for {expected:?}"
                );
                assert_eq!(
                    ScoredSpan {
                        confidence: expected.confidence,
                        ..found
                    },
                    expected
                );
            }
        }
    }
}
