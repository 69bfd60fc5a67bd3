//! The public [`Segmenter`].

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::sentences::lines::LineBreaks;
use crate::sentences::{self, TokenizedText};
use crate::weights::Weights;
use crate::{Spacing, fit, tokens};

/// Splits text into tokens and sentences.
///
/// The default has fixed rules in the style of CoNLL corpora. Fitting adds weights that override them where a corpus
/// disagrees. A clone shares those weights, and the serialised form holds no text of the corpus.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Segmenter(Rules);

/// The order of variants and fields in these types is part of the saved layout.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Rules {
    Version1,
    Fitted(Arc<FittedRules>),
}

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct FittedRules {
    /// `None` makes each character a token.
    token_weights: Option<Weights>,
    sentence_weights: Weights,
    line_breaks: LineBreaks,
}

impl Default for Segmenter {
    fn default() -> Self {
        Self::from_rules(FittedRules {
            token_weights: Some(Weights::default()),
            ..FittedRules::default()
        })
    }
}

impl Segmenter {
    /// The fixed rules of Chunkwright's model format version 1. They do not normalise text, end no sentence at a
    /// single line break, know fewer terminators, and do not limit the length of a sentence.
    pub fn version_1() -> Self {
        Self(Rules::Version1)
    }

    /// Fits a segmenter to `documents`, each a text with the byte ranges of its spans, so that spans start and end
    /// at token boundaries and stay within sentences. Spans may overlap. Ranges outside the text are ignored.
    pub fn fit_to_spans(documents: &[(&str, Vec<Range<usize>>)]) -> Self {
        let token_weights = fit::spans::fit_token_weights(documents);
        let (sentence_weights, line_breaks) = fit::spans::fit_sentences(documents, &token_weights);
        Self::from_rules(FittedRules {
            token_weights: Some(token_weights),
            sentence_weights,
            line_breaks,
        })
    }

    /// Fits a segmenter that splits raw text as `sentences` of tokens were split. Their original text is not needed.
    pub fn fit_to_tokens<'a>(
        sentences: impl IntoIterator<Item = impl IntoIterator<Item = &'a str>>,
    ) -> Self {
        let sample = fit::tokens::Sample::new(sentences);
        Self::from_rules(FittedRules {
            token_weights: sample.fit_token_weights(),
            sentence_weights: sample.fit_sentence_weights(),
            line_breaks: LineBreaks::default(),
        })
    }

    /// Returns the byte ranges of the tokens of `text`. Every character is in exactly one, except white space and a
    /// byte-order mark at the start of a word.
    pub fn tokenize(&self, text: &str) -> Vec<Range<usize>> {
        match &self.0 {
            Rules::Version1 => tokens::tokenize_version_1(text),
            Rules::Fitted(rules) => match &rules.token_weights {
                Some(weights) => tokens::tokenize_with_weights(text, weights),
                None => tokens::tokenize_characters(text),
            },
        }
    }

    /// Returns each sentence of `text` as a range of indices into `tokens`.
    ///
    /// # Panics
    /// If `tokens` are not ascending, disjoint byte ranges of `text`.
    pub fn split_sentences(&self, text: &str, tokens: &[Range<usize>]) -> Vec<Range<usize>> {
        let text = TokenizedText { text, tokens };
        match &self.0 {
            Rules::Version1 => sentences::split_version_1(text),
            Rules::Fitted(rules) => {
                sentences::split_with_weights(text, rules.line_breaks, &rules.sentence_weights)
            }
        }
    }

    /// Classifies the white space `gap` between two tokens of one sentence. A line break that only wraps the text
    /// counts as a space, so that wrapping changes no feature of a tagger.
    #[inline]
    pub fn classify_inner_gap(&self, gap: &str) -> Spacing {
        match (Spacing::from_gap(gap), &self.0) {
            (Spacing::Line, Rules::Fitted(rules)) if rules.line_breaks != LineBreaks::None => {
                Spacing::Space
            }
            (spacing, _) => spacing,
        }
    }

    fn from_rules(rules: FittedRules) -> Self {
        Self(Rules::Fitted(Arc::new(rules)))
    }
}
