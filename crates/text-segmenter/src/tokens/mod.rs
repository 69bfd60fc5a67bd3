//! Splits text into tokens: by the fixed rules, which the fitted weights then correct.

pub(crate) mod rules;
pub(crate) mod runs;

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use self::runs::WordRuns;
use crate::Matching;
use crate::weights::Weights;

/// Yields the byte range of each maximal substring of `text` without white space.
fn split_at_white_space(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split_whitespace().map(|word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        start..start + word.len()
    })
}

/// Like [`split_at_white_space`], but skips byte-order marks at the start of a word.
pub(crate) fn split_words(text: &str) -> impl Iterator<Item = Range<usize>> {
    split_at_white_space(text).filter_map(|word| {
        let length = text[word.clone()].trim_start_matches('\u{feff}').len();
        (length > 0).then(|| word.end - length..word.end)
    })
}

pub(crate) fn tokenize_version_1(text: &str) -> Vec<Range<usize>> {
    let mut tokens = Vec::new();
    for word in split_at_white_space(text) {
        rules::push_tokens(text, word, Matching::Exact, &mut tokens);
    }
    tokens
}

/// Makes each grapheme cluster a token.
pub(crate) fn tokenize_characters(text: &str) -> Vec<Range<usize>> {
    let split_word = |word: Range<usize>| {
        let graphemes = text[word.clone()].grapheme_indices(true);
        graphemes.map(move |(offset, one)| word.start + offset..word.start + offset + one.len())
    };
    split_words(text).flat_map(split_word).collect()
}

pub(crate) fn tokenize_with_weights(text: &str, weights: &Weights) -> Vec<Range<usize>> {
    let (mut tokens, mut runs) = (Vec::new(), WordRuns::default());
    for word in split_words(text) {
        if is_single_run(&text[word.clone()]) {
            tokens.push(word);
        } else if weights.is_empty() {
            rules::push_tokens(text, word, Matching::Normalised, &mut tokens);
        } else {
            let mut start = word.start;
            runs.visit_boundaries(text, word.clone(), |boundary| {
                if weights.predict_split(boundary.is_rule_split, &boundary.features) {
                    tokens.push(std::mem::replace(&mut start, boundary.offset)..boundary.offset);
                }
            });
            tokens.push(start..word.end);
        }
    }
    tokens
}

/// A quick, sufficient test that `word` has no candidate boundary.
#[inline]
pub(crate) fn is_single_run(word: &str) -> bool {
    matches!(word.as_bytes(), [first, rest @ ..] if first.is_ascii_alphabetic() && rest.iter().all(u8::is_ascii_lowercase))
}
