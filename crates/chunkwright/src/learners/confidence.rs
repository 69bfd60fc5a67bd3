//! A learner's confidence in a label or a span.

use std::ops::Range;

use instances::Symbol;
use iob_io::{Prefix, Span, Tag};
use loglinear::Posterior;

use crate::Error;
use crate::label_encoder::LabelEncoder;

/// A distribution over the labellings of one sentence.
pub(crate) struct LabelDistribution<'a> {
    len: usize,
    distribution: Distribution<'a>,
}

enum Distribution<'a> {
    Joint(Posterior<'a>),
    Ngrams(&'a combine::Posterior),
    /// Each label's probability at each token. The tokens count as independent.
    Independent(Vec<Vec<f64>>),
}

impl<'a> LabelDistribution<'a> {
    /// The exact distribution of a sentence of `len` tokens.
    pub(super) fn joint(len: usize, posterior: Posterior<'a>) -> Self {
        Self {
            len,
            distribution: Distribution::Joint(posterior),
        }
    }

    /// The distribution that joint decoding of class n-grams gives a sentence of `len` tokens.
    pub(super) fn from_ngrams(len: usize, posterior: &'a combine::Posterior) -> Self {
        Self {
            len,
            distribution: Distribution::Ngrams(posterior),
        }
    }

    /// From each label's probability at each token.
    pub(super) fn independent(probabilities: Vec<Vec<f64>>) -> Self {
        Self {
            len: probabilities.len(),
            distribution: Distribution::Independent(probabilities),
        }
    }

    /// The probability of each label at one token.
    pub fn marginals(&self, token_idx: usize) -> Vec<f64> {
        match &self.distribution {
            Distribution::Joint(posterior) => {
                let row = posterior.marginals().nth(token_idx).unwrap_or_default();
                row.iter().map(|&probability| probability.into()).collect()
            }
            Distribution::Ngrams(posterior) => posterior.compute_marginals(token_idx),
            Distribution::Independent(rows) => rows[token_idx].clone(),
        }
    }

    /// The probability of the labellings in which conlleval would find `span`, in any scheme.
    /// `tags` are the model's [labels taken apart](parse_tags).
    pub fn span_probability(&self, span: Span<'_>, tags: &[Tag<'_>]) -> Result<f64, Error> {
        let ends = || {
            (0..)
                .zip(tags)
                .filter(|(_, tag)| tag.kind() == Some(span.kind))
        };
        let middle = Tag::Chunk {
            prefix: Prefix::I,
            kind: span.kind,
        };
        let around = span.start.saturating_sub(1)..self.len.min(span.end + 1);
        let mut total = 0.0;
        // Whether a neighbour stays out depends on the label at that end, so each pair is a case.
        for (first, &first_tag) in ends() {
            for (last, &last_tag) in ends() {
                let is_whole = if span.end - span.start == 1 {
                    first == last
                } else {
                    continues(first_tag, last_tag)
                };
                let accepts = |token_idx, label: Symbol| match tags[label as usize] {
                    tag if token_idx < span.start => !continues(tag, first_tag),
                    tag if token_idx >= span.end => !continues(last_tag, tag),
                    _ if token_idx == span.start => label == first,
                    _ if token_idx + 1 == span.end => label == last,
                    tag => continues(middle, tag) && continues(tag, middle),
                };
                if is_whole {
                    total += self.probability(around.clone(), accepts)?;
                }
            }
        }
        Ok(total.min(1.0))
    }

    fn probability(
        &self,
        tokens: Range<usize>,
        accepts: impl Fn(usize, Symbol) -> bool,
    ) -> Result<f64, Error> {
        match &self.distribution {
            Distribution::Joint(posterior) => Ok(posterior.probability(tokens, accepts)?),
            Distribution::Ngrams(posterior) => Ok(posterior.compute_probability(tokens, accepts)),
            Distribution::Independent(rows) => {
                let at = |idx: usize| -> f64 {
                    let accepted = (0..)
                        .zip(&rows[idx])
                        .filter(|&(label, _)| accepts(idx, label));
                    accepted.map(|(_, probability)| probability).sum()
                };
                Ok(tokens.map(at).product())
            }
        }
    }
}

/// The model's labels taken apart. Plain labels stay whole, whatever they look like.
pub(crate) fn parse_tags(labelling: &LabelEncoder) -> Vec<Tag<'_>> {
    let parse = match labelling.schemes {
        Some(_) => Tag::parse,
        None => Tag::Plain,
    };
    labelling.vocabulary.names().map(parse).collect()
}

/// Whether two labels in a row are in one chunk.
fn continues(left: Tag<'_>, right: Tag<'_>) -> bool {
    left.prefix().is_some_and(|prefix| !prefix.closes())
        && right.prefix().is_some_and(|prefix| !prefix.opens())
        && left.kind() == right.kind()
}
