//! Fits to a corpus of tokens, whose original text is unknown.
//!
//! A position inside a token is a certain example of "no split". Two adjacent tokens are an example of "split" only if
//! they were written without a space, so the text is first reconstructed from typographic conventions.

use std::ops::Range;

use rustc_hash::FxHashMap;
use unicode_segmentation::UnicodeSegmentation;

use super::perceptron::Examples;
use crate::Spacing;
use crate::sentences::{TokenizedText, stops};
use crate::spacing::{JOINERS, infer_spacing};
use crate::tokens::runs::{self, Class, DIGITS, LOWER, PADDING, WordRuns, fold_case, visit_runs};
use crate::tokens::{is_single_run, split_words};
use crate::weights::Weights;

/// Sentences after this many tokens are ignored.
const MAX_TOKENS: usize = 1_000_000;
/// A corpus needs this many tokens to show that each of its characters is one.
const MIN_CHARACTER_TOKENS: usize = 20;
/// The most pairs of words that are joined as examples of one [`Junction`].
const MAX_JOINED_PAIRS: usize = 200;

/// The case-folded classes around a boundary: two runs before it, and one after. The first is padding unless the
/// second is punctuation.
type Junction = [Class; 3];

/// The reconstructed text of a corpus.
pub(crate) struct Sample {
    text: String,
    tokens: Vec<Range<usize>>,
    /// For each token, whether it is the first of its sentence.
    starts_sentence: Vec<bool>,
}

impl Sample {
    pub(crate) fn new<'a>(
        sentences: impl IntoIterator<Item = impl IntoIterator<Item = &'a str>>,
    ) -> Self {
        let (mut words, mut bounds) = (Vec::new(), vec![0]);
        for sentence in sentences {
            let tokens = sentence.into_iter().flat_map(str::split_whitespace);
            words.extend(tokens.take(MAX_TOKENS - words.len()));
            bounds.push(words.len());
            if words.len() == MAX_TOKENS {
                break;
            }
        }
        let joiners = find_split_joiners(&words);
        let (mut text, mut tokens, mut starts_sentence) = (String::new(), Vec::new(), Vec::new());
        for &[start, end] in bounds.array_windows() {
            let sentence = &words[start..end];
            for (token, spacing) in sentence.iter().zip(infer_spacing(sentence, &joiners)) {
                if spacing != Spacing::None && !text.ends_with('。') {
                    text.push(' ');
                }
                tokens.push(text.len()..text.len() + token.len());
                text.push_str(token);
                starts_sentence.push(spacing == Spacing::Line);
            }
        }
        Self {
            text,
            tokens,
            starts_sentence,
        }
    }

    /// Returns `None` if each character is a token, as in many Chinese and Korean corpora.
    pub(crate) fn fit_token_weights(&self) -> Option<Weights> {
        if self.has_character_tokens() {
            return None;
        }
        let (mut examples, mut runs) = (
            Examples::<{ runs::FEATURE_COUNT }>::default(),
            WordRuns::default(),
        );
        let mut is_token_end = vec![false; self.text.len() + 1];
        self.tokens
            .iter()
            .for_each(|token| is_token_end[token.end] = true);
        for (left, right) in self.find_joinable_pairs() {
            let joined = [&self.text[left.clone()], &self.text[right.clone()]].concat();
            runs.visit_boundaries(&joined, 0..joined.len(), |boundary| {
                let gap_length = if boundary.offset > left.len() {
                    right.start - left.end
                } else {
                    0
                };
                let is_split = is_token_end[left.start + boundary.offset + gap_length];
                examples.push(&boundary.features, boundary.is_rule_split, is_split);
            });
        }
        for word in split_words(&self.text).filter(|word| !is_single_run(&self.text[word.clone()]))
        {
            if examples.is_full() {
                break;
            }
            runs.visit_boundaries(&self.text, word, |boundary| {
                examples.push(
                    &boundary.features,
                    boundary.is_rule_split,
                    is_token_end[boundary.offset],
                );
            });
        }
        Some(examples.fit_weights())
    }

    pub(crate) fn fit_sentence_weights(&self) -> Weights {
        let text = TokenizedText {
            text: &self.text,
            tokens: &self.tokens,
        };
        let mut examples = Examples::<{ stops::FEATURE_COUNT }>::default();
        for (token_idx, &is_split) in self.starts_sentence.iter().enumerate().skip(1) {
            if let Some(stop) = stops::find_stop(text, token_idx) {
                examples.push(&stop.compute_features(), stop.is_rule_split, is_split);
            }
        }
        examples.fit_weights()
    }

    /// Whether at most one token in 200 has several characters. ASCII text is never split so.
    fn has_character_tokens(&self) -> bool {
        let tokens = self.tokens.iter().map(|token| &self.text[token.clone()]);
        let mut long_tokens = tokens.filter(|token| token.graphemes(true).nth(1).is_some());
        self.tokens.len() >= MIN_CHARACTER_TOKENS
            && !self.text.is_ascii()
            && long_tokens.nth(self.tokens.len() / 200).is_none()
    }

    /// Returns pairs of adjacent words whose junction is frequent between tokens but absent within them, such as
    /// `2 . 5`. The corpus's tokeniser splits there, whether or not the original text had a space.
    fn find_joinable_pairs(&self) -> Vec<(Range<usize>, Range<usize>)> {
        #[derive(Default)]
        struct Evidence {
            inner_count: usize,
            pair_count: usize,
            pairs: Vec<(Range<usize>, Range<usize>)>,
        }
        let mut evidence = FxHashMap::<Junction, Evidence>::default();
        let mut tokens = self.tokens.iter().zip(&self.starts_sentence).peekable();
        let (mut previous_word, mut context) = (0..0, [PADDING; 2]);
        for word in split_words(&self.text) {
            while let Some((token, &starts_sentence)) =
                tokens.next_if(|(token, _)| token.end <= word.end)
            {
                visit_runs(&self.text[token.clone()], |bytes, class| {
                    let is_word_start = token.start + bytes.start == word.start;
                    let junction = [context[0], context[1], fold_case(class)];
                    // Runs of letters are nearly always separated by a space.
                    if junction[1..] != [LOWER; 2] {
                        let evidence = evidence.entry(junction).or_default();
                        if bytes.start > 0 {
                            evidence.inner_count += 1;
                        } else if is_word_start && !starts_sentence {
                            evidence.pair_count += 1;
                            if evidence.pairs.len() < MAX_JOINED_PAIRS {
                                evidence.pairs.push((previous_word.clone(), word.clone()));
                            }
                        }
                    }
                    let is_punctuation = !class.is_ascii_alphabetic();
                    context = [
                        if is_punctuation { context[1] } else { PADDING },
                        fold_case(class),
                    ];
                });
            }
            previous_word = word;
        }
        let mut pairs = Vec::new();
        for (junction, evidence) in evidence {
            // A number beside a word is common in any text, and a word such as `B12` is not.
            let (min_pair_count, min_ratio) = match junction {
                [_, LOWER, DIGITS] | [_, DIGITS, LOWER] => (1000, 1000),
                // Brackets that touch a word are rare, so a few inside tokens do not show that all stay there.
                [_, _, '(' | '['] => (10, 5),
                _ => (10, 50),
            };
            if evidence.pair_count >= min_pair_count.max(min_ratio * evidence.inner_count) {
                pairs.extend(evidence.pairs);
            }
        }
        pairs.sort_unstable_by_key(|(left, _)| left.start);
        pairs
    }
}

/// Returns the joiners that the corpus splits from words. If a mark is often inside tokens, then the corpus's
/// tokeniser keeps it there, and a token that is the mark alone had spaces around it, like a dash.
fn find_split_joiners(tokens: &[&str]) -> Vec<&'static str> {
    let marked = Vec::from_iter(tokens.iter().filter(|token| !is_single_run(token)));
    let is_split = |joiner: &&str| {
        let alone_count = marked.iter().filter(|&&token| token == joiner).count();
        let inner_count = marked
            .iter()
            .filter(|token| {
                token
                    .trim_matches(|mark: char| !mark.is_alphanumeric())
                    .contains(joiner)
            })
            .count();
        alone_count >= 2 * inner_count
    };
    JOINERS.into_iter().filter(is_split).collect()
}
