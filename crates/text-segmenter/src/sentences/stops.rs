//! Whether punctuation ends a sentence: the fixed rules, and the features that the fitted weights read.

use super::{TokenizedText, is_paragraph_break};
use crate::characters::{
    CLOSING_PUNCTUATION, VERSION_1_TERMINATORS, is_terminator, is_word_character,
};
use crate::matching::straighten_quote;
use crate::tokens::rules::is_abbreviation;
use crate::tokens::runs::{Class, PADDING, classify_character, visit_runs};
use crate::weights::{Feature, Weights, hash_feature, hash_text};
use crate::{Matching, Spacing};

pub(crate) const FEATURE_COUNT: usize = 8;
/// The first features of a stop are the ones that span annotations can give evidence for.
pub(crate) const SPAN_FEATURE_COUNT: usize = 4;

/// A candidate sentence boundary: a terminator, a colon or a semicolon, and any closing punctuation after it.
pub(crate) struct Stop<'a> {
    /// The text up to the mark.
    before: &'a str,
    mark: char,
    has_closer: bool,
    /// The text from the next token on.
    after: &'a str,
    pub is_rule_split: bool,
}

/// Whether a sentence starts at the token `next_idx`, which is not the first.
pub(crate) fn starts_sentence_in_version_1(text: TokenizedText<'_>, next_idx: usize) -> bool {
    let (gap, is_terminator) = (text.get_gap(next_idx), |mark| {
        VERSION_1_TERMINATORS.contains(&mark)
    });
    is_paragraph_break(gap)
        || find_last_token(text, next_idx, Matching::Exact, is_terminator).is_some_and(|last_idx| {
            let last = text.get_token(last_idx);
            last.chars().all(is_terminator)
                && (!gap.is_empty() || !last.is_ascii())
                && (gap.contains('\n') || !text.get_token(next_idx).starts_with(char::is_lowercase))
        })
}

/// Returns the stop before the token `next_idx`, which is not the first, if there is one.
#[inline]
pub(crate) fn find_stop(text: TokenizedText<'_>, next_idx: usize) -> Option<Stop<'_>> {
    let previous = text.text.as_bytes()[text.tokens[next_idx - 1].clone()].last()?;
    if previous.is_ascii_alphanumeric() {
        return None;
    }
    let last_idx = find_last_token(text, next_idx, Matching::Normalised, is_terminator)?;
    let (last, gap) = (text.get_token(last_idx), text.get_gap(next_idx));
    let mark = last.chars().next_back()?;
    // Only the terminators of other scripts need no following space.
    if !(is_terminator(mark) || matches!(mark, ':' | ';')) || (gap.is_empty() && mark.is_ascii()) {
        return None;
    }
    let before = &text.text[..text.tokens[last_idx].end - mark.len_utf8()];
    let after = &text.text[text.tokens[next_idx].start..];
    // A fitted tokeniser may have split the stop from an abbreviation or from a number.
    let is_inside_word = || match mark {
        '.' => is_abbreviation(&Matching::Normalised.apply(get_last_word(before)), after),
        '．' => before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric),
        _ => false,
    };
    // A terminator before a lower-case letter usually ends an unknown abbreviation. Georgian has no capitals.
    let is_lowercase =
        |first: char| first.is_lowercase() && !('\u{10d0}'..='\u{10ff}').contains(&first);
    let is_rule_split = is_terminator(mark)
        && (Spacing::from_gap(gap) == Spacing::Line || !after.starts_with(is_lowercase))
        && !is_inside_word();
    Some(Stop {
        before,
        mark,
        has_closer: last_idx + 1 < next_idx,
        after,
        is_rule_split,
    })
}

impl Stop<'_> {
    pub(crate) fn ends_sentence(&self, weights: &Weights) -> bool {
        if weights.is_empty() {
            return self.is_rule_split;
        }
        weights.predict_split(self.is_rule_split, &self.compute_features())
    }

    /// Saved models depend on the definitions of these features.
    pub(crate) fn compute_features(&self) -> [Feature; FEATURE_COUNT] {
        let word = get_last_word(self.before.trim_end());
        let next_length = self
            .after
            .char_indices()
            .take(MAX_WORD_CHARACTERS)
            .take_while(|&(_, one)| is_word_character(one))
            .last();
        let next = &self.after[..next_length.map_or(0, |(offset, one)| offset + one.len_utf8())];
        let next_class = self
            .after
            .chars()
            .next()
            .map_or(PADDING, classify_character);
        let [mark, rule, next_class] = [
            self.mark.into(),
            self.is_rule_split.into(),
            next_class.into(),
        ];
        let (word_hash, word_shape) = (hash_text(word), compute_shape(word));
        let length = Matching::Normalised.apply(word).chars().count().min(5) as u64;
        [
            hash_feature(0, [mark, rule, next_class]),
            hash_feature(1, [mark, word_shape, length, next_class]),
            hash_feature(2, [mark, word_hash, next_class]),
            hash_feature(3, [mark, word_hash]),
            hash_feature(4, [mark, rule, self.has_closer.into()]),
            hash_feature(5, [mark, compute_shape(next)]),
            hash_feature(6, [mark, next_class, hash_text(next)]),
            hash_feature(7, [mark, word_shape, compute_shape(next)]),
        ]
    }
}

/// Features read at most this many characters of a word.
const MAX_WORD_CHARACTERS: usize = 32;

/// Returns the word at the end of `text`, with its inner stops and hyphens.
fn get_last_word(text: &str) -> &str {
    let characters = text.char_indices().rev().take(MAX_WORD_CHARACTERS);
    let word =
        characters.take_while(|&(_, one)| is_word_character(one) || matches!(one, '.' | '-'));
    word.last().map_or("", |(start, _)| &text[start..])
}

/// Encodes the classes of the last three runs of `word`.
fn compute_shape(word: &str) -> u64 {
    let mut shape = 0;
    visit_runs(word, |_, class: Class| {
        shape = shape << 21 | u64::from(class)
    });
    shape & (u64::MAX >> 1)
}

/// Returns the last token before `next_idx` that is not closing punctuation, or `None` if no sentence can start with
/// the token `next_idx`.
fn find_last_token(
    text: TokenizedText<'_>,
    next_idx: usize,
    matching: Matching,
    is_terminator: impl Fn(char) -> bool,
) -> Option<usize> {
    // German closes a quotation with marks that open one elsewhere, so those count only before a space.
    let is_closing_quote = |token_idx: usize| {
        matching == Matching::Normalised
            && text
                .get_token(token_idx)
                .parse()
                .is_ok_and(|mark| matches!(straighten_quote(mark), '"' | '\''))
            && !text.text[text.tokens[token_idx].end..]
                .starts_with(|next: char| !next.is_whitespace())
    };
    let is_closer = |token_idx: usize| {
        token_idx > 0
            && text.get_gap(token_idx).is_empty()
            && (text
                .get_token(token_idx)
                .chars()
                .all(|mark| CLOSING_PUNCTUATION.contains(&mark))
                || is_closing_quote(token_idx))
    };
    let is_continuation = |mark| is_terminator(mark) || matches!(mark, ',' | ';' | ':');
    if is_closer(next_idx) || text.get_token(next_idx).starts_with(is_continuation) {
        return None;
    }
    (0..next_idx).rfind(|&token_idx| !is_closer(token_idx))
}
