//! Groups tokens into sentences.

pub(crate) mod lines;
pub(crate) mod stops;

use std::ops::Range;

use self::lines::LineBreaks;
use crate::Spacing;
use crate::weights::Weights;

/// A longer sentence is split, so that the memory for tagging one sentence is bounded.
pub const MAX_SENTENCE_TOKENS: usize = 1000;

/// A text and the ascending byte ranges of its tokens.
#[derive(Clone, Copy)]
pub(crate) struct TokenizedText<'a> {
    pub text: &'a str,
    pub tokens: &'a [Range<usize>],
}

impl<'a> TokenizedText<'a> {
    #[inline]
    pub(crate) fn get_token(self, token_idx: usize) -> &'a str {
        &self.text[self.tokens[token_idx].clone()]
    }

    /// Returns the text between the token `token_idx` and the previous one.
    #[inline]
    pub(crate) fn get_gap(self, token_idx: usize) -> &'a str {
        &self.text[self.tokens[token_idx - 1].end..self.tokens[token_idx].start]
    }
}

/// Whether the white space `gap` between two tokens holds a blank line.
pub fn is_paragraph_break(gap: &str) -> bool {
    gap.len() > 1 && (gap.matches('\n').nth(1).is_some() || gap.contains('\u{2029}'))
}

pub(crate) fn split_version_1(text: TokenizedText<'_>) -> Vec<Range<usize>> {
    let (mut start, token_count) = (0, text.tokens.len());
    (1..=token_count)
        .filter(|&end| end == token_count || stops::starts_sentence_in_version_1(text, end))
        .map(|end| std::mem::replace(&mut start, end)..end)
        .collect()
}

pub(crate) fn split_with_weights(
    text: TokenizedText<'_>,
    line_breaks: LineBreaks,
    weights: &Weights,
) -> Vec<Range<usize>> {
    let mut line_starts = line_breaks
        .find_sentence_starts(text)
        .into_iter()
        .peekable();
    let (mut sentences, mut start) = (Vec::new(), 0);
    for end in 1..=text.tokens.len() {
        while end - start > MAX_SENTENCE_TOKENS {
            let forced_end = find_forced_end(text, start);
            sentences.push(std::mem::replace(&mut start, forced_end)..forced_end);
        }
        if end == text.tokens.len()
            || line_starts.next_if_eq(&end).is_some()
            || stops::find_stop(text, end).is_some_and(|stop| stop.ends_sentence(weights))
        {
            sentences.push(std::mem::replace(&mut start, end)..end);
        }
    }
    sentences
}

/// Chooses where to end the overlong sentence that starts at the token `start`: in the second half of its maximum
/// length, at the last boundary of the kind that is least likely to be inside a name.
fn find_forced_end(text: TokenizedText<'_>, start: usize) -> usize {
    let rank = |&end: &usize| {
        let spacing = Spacing::from_gap(text.get_gap(end));
        let follows_comma = text
            .get_token(end - 1)
            .ends_with([',', ';', '，', '、', '；']);
        (
            spacing == Spacing::Line,
            follows_comma,
            spacing == Spacing::Space,
        )
    };
    let last_end = start + MAX_SENTENCE_TOKENS;
    let ends = start + MAX_SENTENCE_TOKENS / 2..=last_end;
    ends.max_by_key(rank).unwrap_or(last_end)
}
