//! Whether a line break ends a sentence, or only wraps a paragraph to a fixed width.

use serde::{Deserialize, Serialize};
use unicode_normalization::char::is_combining_mark;

use super::{TokenizedText, is_paragraph_break};
use crate::Spacing;
use crate::characters::{CLOSING_PUNCTUATION, is_terminator, is_unspaced};

/// The number of lines on each side of a line break that are examined with it.
const CONTEXT_LINES: usize = 6;
/// Text is commonly wrapped to a width in this range. Narrower text needs more evidence, and wider text is not wrapped.
const COMMON_WIDTH: usize = 60;
const MAX_WIDTH: usize = 132;
/// A line is full if the next word would bring it to this percentage of the widest line. Proportional fonts and
/// balanced wrapping keep it below 100.
const FULL_PERCENTAGE: usize = 85;
/// A line that is not full may still continue in lower case, unless it has fewer words than this, like a list item.
const MIN_CLAUSE_WORDS: usize = 4;

/// Which line breaks end a sentence. A blank line always does. The order of the variants is part of the saved layout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum LineBreaks {
    /// All except those of a wrapped paragraph.
    #[default]
    Unwrapped,
    All,
    None,
}

/// A line with at least one token.
struct Line {
    first_token: usize,
    /// In columns, without indentation.
    width: usize,
    first_word_width: usize,
    word_count: usize,
    start: LineStart,
    /// Whether it ends in a terminator or a colon.
    is_terminated: bool,
    /// Whether any of its words ends in a terminator.
    has_terminator: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum LineStart {
    Lowercase,
    /// A capital, on a line that is not all in capitals.
    Capital,
    Bullet,
    Other,
}

impl LineBreaks {
    /// Returns the ascending indices of the tokens at which a line break starts a sentence.
    pub(crate) fn find_sentence_starts(self, text: TokenizedText<'_>) -> Vec<usize> {
        let mut starts = find_line_starts(text);
        match self {
            Self::All => {}
            Self::None => starts.retain(|&start| is_paragraph_break(text.get_gap(start))),
            Self::Unwrapped if starts.is_empty() => {}
            Self::Unwrapped => {
                let bounds = [&[0], &starts[..], &[text.tokens.len()]].concat();
                let lines = bounds
                    .array_windows()
                    .map(|&[first, end]| Line::new(text, first, end));
                let lines = Vec::from_iter(lines);
                starts.clear();
                for paragraph in
                    lines.chunk_by(|_, next| !is_paragraph_break(text.get_gap(next.first_token)))
                {
                    let unwrapped =
                        (0..paragraph.len()).filter(|&idx| idx == 0 || !is_wrapped(paragraph, idx));
                    starts.extend(
                        unwrapped
                            .map(|idx| paragraph[idx].first_token)
                            .filter(|&start| start > 0),
                    );
                }
            }
        }
        starts
    }
}

/// Returns the indices of the tokens that follow a line break.
fn find_line_starts(text: TokenizedText<'_>) -> Vec<usize> {
    let follows_break =
        |&token_idx: &usize| Spacing::from_gap(text.get_gap(token_idx)) == Spacing::Line;
    (1..text.tokens.len()).filter(follows_break).collect()
}

impl Line {
    /// Describes the line that consists of the tokens `first_token..end_token`.
    fn new(text: TokenizedText<'_>, first_token: usize, end_token: usize) -> Self {
        let line = &text.text[text.tokens[first_token].start..text.tokens[end_token - 1].end];
        let trim_closers = |word| {
            str::trim_end_matches(word, |mark| {
                CLOSING_PUNCTUATION.contains(&mark) || mark == ' '
            })
        };
        // A line that is too wide to be wrapped needs no exact description.
        let prefix = &line[..line.floor_char_boundary(8 * MAX_WIDTH)];
        let width = measure_width(prefix);
        let examined = if width > MAX_WIDTH { "" } else { prefix };
        let first_word = examined
            .split(|one: char| one.is_whitespace() || is_unspaced(one))
            .next()
            .unwrap_or_default();
        let is_numbering = first_word.strip_suffix(['.', ')']).is_some_and(|number| {
            (1..=2).contains(&number.len()) && number.bytes().all(|byte| byte.is_ascii_digit())
        });
        let start = if is_numbering || matches!(first_word, "-" | "*" | "•" | "·" | "–" | "+")
        {
            LineStart::Bullet
        } else if line.starts_with(char::is_lowercase) {
            LineStart::Lowercase
        } else if line.starts_with(char::is_uppercase) && examined.contains(char::is_lowercase) {
            LineStart::Capital
        } else {
            LineStart::Other
        };
        let is_final = |(offset, mark): (usize, &str)| {
            !mark.is_ascii() || !examined[offset + 1..].starts_with(char::is_alphanumeric)
        };
        Self {
            first_token,
            width,
            first_word_width: measure_width(first_word),
            word_count: examined.split_whitespace().take(MIN_CLAUSE_WORDS).count(),
            start,
            is_terminated: trim_closers(line).ends_with(|mark| is_terminator(mark) || mark == ':'),
            has_terminator: examined.match_indices(is_terminator).any(is_final),
        }
    }
}

/// Returns the approximate number of terminal columns of `text`.
fn measure_width(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    let get_width = |character: char| match character {
        ..'\u{300}' => 1,
        // The vowels and final consonants of decomposed Hangul.
        '\u{1160}'..='\u{11ff}' => 0,
        _ if is_combining_mark(character) => 0,
        '\u{3000}'.. if is_unspaced(character) => 2,
        _ => 1,
    };
    text.chars().map(get_width).sum()
}

/// Whether the break before the line `line_idx` of `paragraph` only wraps the text.
///
/// That needs a neighbourhood in which most lines are full or continue in lower case, and which is punctuated as prose.
fn is_wrapped(paragraph: &[Line], line_idx: usize) -> bool {
    let window = &paragraph
        [line_idx.saturating_sub(CONTEXT_LINES)..paragraph.len().min(line_idx + CONTEXT_LINES)];
    let max_width = window.iter().map(|line| line.width).max().unwrap_or(0);
    let is_full = |line: &Line, next: &Line| {
        100 * (line.width + 1 + next.first_word_width) >= FULL_PERCENTAGE * max_width
            && (line.word_count > 1 || max_width >= COMMON_WIDTH)
    };
    let continues = |line: &Line, next: &Line| {
        next.start != LineStart::Bullet
            && (is_full(line, next)
                || (!line.is_terminated
                    && next.start == LineStart::Lowercase
                    && line.word_count >= MIN_CLAUSE_WORDS))
    };
    if max_width > MAX_WIDTH || !continues(&paragraph[line_idx - 1], &paragraph[line_idx]) {
        return false;
    }
    let (mut wrap_count, mut lowercase_count, mut capital_count) = (0, 0, 0);
    for [line, next] in window.array_windows() {
        if !line.is_terminated && continues(line, next) {
            wrap_count += 1;
            lowercase_count += usize::from(next.start == LineStart::Lowercase);
            capital_count += usize::from(next.start == LineStart::Capital);
        }
    }
    2 * wrap_count >= window.len() - 1
        && window.iter().any(|line| line.has_terminator)
        && (lowercase_count > 0 || (max_width >= COMMON_WIDTH && capital_count <= 2))
}
