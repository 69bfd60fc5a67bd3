//! The candidate token boundaries within a word, and their features.
//!
//! A word is divided into runs: letters up to a change from lower to upper case, digits, and single characters of any
//! other kind. A token may end after any run.
//!
//! ```text
//! word     NF-kappaB2
//! runs     NF  -  kappa  B  2
//! classes  U   -  x      I  d
//! ```

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::rules;
use crate::Matching;
use crate::characters::Script;
use crate::weights::{Feature, hash_feature, hash_text};

pub(crate) const FEATURE_COUNT: usize = 20;
/// The first features of a boundary read only the classes of runs, not their text.
pub(crate) const CLASS_FEATURE_COUNT: usize = 6;

/// The number of runs on each side of a boundary that its features read.
const CONTEXT_RUNS: usize = 3;

/// The class of a run. Punctuation and symbols are their own classes, and the others are named by ASCII letters.
pub(crate) type Class = char;

pub(crate) const LOWER: Class = 'x';
pub(crate) const DIGITS: Class = 'd';
const TITLE: Class = 'X';
const UPPER: Class = 'U';
const INITIAL: Class = 'I';
const UNCASED: Class = 'o';
/// Beyond either end of the word.
pub(crate) const PADDING: Class = ' ';

/// A position between two runs.
pub(crate) struct Boundary {
    /// The byte offset in the text.
    pub offset: usize,
    pub is_rule_split: bool,
    pub features: [Feature; FEATURE_COUNT],
}

#[derive(Clone, Copy)]
struct Run {
    end: usize,
    /// Whether the fixed rules end a token here.
    is_rule_end: bool,
    class: Class,
    text_hash: u64,
}

/// Buffers that are reused from one word to the next.
#[derive(Default)]
pub(crate) struct WordRuns {
    rule_tokens: Vec<Range<usize>>,
    /// The latest runs, starting with padding.
    runs: Vec<Run>,
}

impl WordRuns {
    /// Calls `visit` with each candidate boundary inside `word`, a range of `text`, from left to right.
    pub(crate) fn visit_boundaries(
        &mut self,
        text: &str,
        word: Range<usize>,
        mut visit: impl FnMut(&Boundary),
    ) {
        const WINDOW_RUNS: usize = 2 * CONTEXT_RUNS;
        /// Bounds the memory use on a long word.
        const MAX_BUFFERED_RUNS: usize = 256;
        let padding = Run {
            end: word.end,
            is_rule_end: true,
            class: PADDING,
            text_hash: 0,
        };
        let next_character = text[word.end..].trim_start().chars().next();
        let next_class = next_character.map_or(PADDING, classify_character);
        let Self { rule_tokens, runs } = self;
        let mut flush = |runs: &mut Vec<Run>| {
            for window in runs.array_windows::<WINDOW_RUNS>() {
                visit(&describe_boundary(window, next_class));
            }
            runs.drain(..runs.len().saturating_sub(WINDOW_RUNS - 1));
        };
        rule_tokens.clear();
        rules::push_tokens(text, word, Matching::Normalised, rule_tokens);
        runs.clear();
        runs.extend([padding; CONTEXT_RUNS - 1]);
        for token in rule_tokens.iter() {
            visit_runs(&text[token.clone()], |bytes, class| {
                runs.push(Run {
                    end: token.start + bytes.end,
                    is_rule_end: bytes.end == token.len(),
                    class,
                    text_hash: hash_text(&text[token.clone()][bytes]),
                });
                if runs.len() == MAX_BUFFERED_RUNS {
                    flush(runs);
                }
            });
        }
        runs.extend([padding; CONTEXT_RUNS - 1]);
        flush(runs);
    }
}

/// Calls `visit` with the byte range and the class of each run of `token`.
pub(crate) fn visit_runs(token: &str, mut visit: impl FnMut(Range<usize>, Class)) {
    let (mut start, mut run_class) = (0, PADDING);
    let mut advance = |offset: usize, class: Class| {
        run_class = match (run_class, class) {
            (LOWER, LOWER) | (DIGITS, DIGITS) | (UNCASED, UNCASED) => class,
            (INITIAL | UPPER | TITLE, LOWER) => TITLE,
            (INITIAL | UPPER, INITIAL) => UPPER,
            _ => {
                if offset > 0 {
                    visit(std::mem::replace(&mut start, offset)..offset, run_class);
                }
                class
            }
        };
    };
    // No grapheme cluster has two characters below U+0300, whose UTF-8 bytes are below 0xCC, except CR LF.
    if token.bytes().all(|byte| byte < 0xCC) {
        for (offset, character) in token.char_indices() {
            advance(offset, classify_character(character));
        }
    } else {
        for (offset, grapheme) in token.grapheme_indices(true) {
            let first = Matching::Normalised.apply(grapheme).chars().next();
            advance(offset, first.map_or(PADDING, classify_character));
        }
    }
    advance(token.len(), PADDING);
}

/// Returns the class of a run that consists of `character` alone.
#[inline]
pub(crate) fn classify_character(character: char) -> Class {
    if character.is_lowercase() {
        LOWER
    } else if character.is_uppercase() {
        INITIAL
    } else if character.is_numeric() {
        DIGITS
    } else if !character.is_alphabetic() {
        crate::matching::straighten_quote(character)
    } else {
        match Script::from_letter(character) {
            None => UNCASED,
            Some(Script::Han) => 'H',
            Some(Script::Hiragana) => 'J',
            Some(Script::Katakana) => 'K',
            Some(Script::Hangul) => 'G',
            Some(Script::SoutheastAsian) => 'T',
        }
    }
}

/// Maps all classes of letters that spaces delimit to [`LOWER`].
pub(crate) fn fold_case(class: Class) -> Class {
    match class {
        TITLE | UPPER | INITIAL | UNCASED => LOWER,
        other => other,
    }
}

/// Computes the features of the boundary in the middle of `window`. Saved models depend on their definitions.
fn describe_boundary(window: &[Run; 2 * CONTEXT_RUNS], next_class: Class) -> Boundary {
    let Run {
        end, is_rule_end, ..
    } = window[CONTEXT_RUNS - 1];
    let classes = window.map(|run| u64::from(run.class));
    let folded = window.map(|run| u64::from(fold_case(run.class)));
    let texts = window.map(|run| run.text_hash);
    let is_word = window.map(|run| u64::from(run.class.is_ascii_alphabetic()));
    let rule = u64::from(is_rule_end);
    // The next word matters only to the last run, such as the stop of an abbreviation.
    let following = match window[4].class {
        PADDING => u64::from(next_class),
        _ => 0,
    };
    // Index 2 is the run before the boundary, and index 3 the run after it.
    let features = [
        hash_feature(0, [rule, folded[2], folded[3]]),
        hash_feature(1, [folded[1], folded[2], folded[3]]),
        hash_feature(2, [folded[2], folded[3], folded[4]]),
        hash_feature(3, [rule, classes[2], classes[3]]),
        hash_feature(4, [classes[1], classes[2], classes[3]]),
        hash_feature(5, [classes[2], classes[3], classes[4]]),
        hash_feature(6, [folded[2], texts[3], texts[4]]),
        hash_feature(7, [texts[1], texts[2], folded[3]]),
        hash_feature(8, [texts[2], texts[3]]),
        hash_feature(9, [rule, is_word[2], is_word[3]]),
        hash_feature(
            10,
            [classes[1], classes[2], classes[3], classes[4], following],
        ),
        hash_feature(11, [texts[2], classes[3], following]),
        hash_feature(12, [classes[2], texts[3]]),
        hash_feature(13, [texts[1], texts[2], texts[3]]),
        hash_feature(14, [texts[2], texts[3], texts[4]]),
        hash_feature(15, [texts[0], texts[1], texts[2], folded[3]]),
        hash_feature(16, [folded[2], texts[3], texts[4], texts[5]]),
        hash_feature(17, [texts[1], texts[2], texts[3], texts[4]]),
        hash_feature(18, [classes[0], classes[1], classes[2], texts[3], texts[4]]),
        hash_feature(19, [texts[3], texts[4]]),
    ];
    Boundary {
        offset: end,
        is_rule_split: is_rule_end,
        features,
    }
}
