//! Tells running text from rows of tokens.

use std::collections::BTreeSet;

use text_segmenter::is_terminator;

use crate::rows::fields::BLANKS;
use crate::rows::line_kind::{
    ends_in_label, is_key_value, is_marker, is_sentence_marker, trim_line_start,
};
use crate::text::scan::lines;
use crate::{LabelColumn, ReadOptions, Segmenter};

/// The number of lines that are examined.
const SAMPLE_LINES: usize = 500;
/// The number of bytes of a line that are tokenised.
const SAMPLE_BYTES: usize = 200;

/// The first lines of an input that could be rows of tokens.
struct Sample<'a> {
    lines: Vec<&'a str>,
    median_word_count: usize,
    /// Whether a document marker, a sentence marker or a comment of a column file was seen.
    has_markers: bool,
    /// Whether a blank line was seen before another line.
    has_blank_lines: bool,
}

/// Whether `start`, the first block of an input, is running text.
pub(crate) fn looks_like_prose(start: &str, options: &ReadOptions) -> bool {
    let sample = Sample::new(start);
    if sample.lines.is_empty()
        || sample.is_majority(|line| line.contains('\t') || ends_in_label(line))
    {
        return false;
    }
    let max_row_width = match options.label_column {
        LabelColumn::After(n_columns) => n_columns.saturating_add(1),
        _ => 2,
    };
    let word_count = sample.median_word_count;
    let lengths_vary = !sample.is_majority(|line| split_words(line).count() == word_count);
    if word_count > max_row_width && (sample.lines.len() == 1 || lengths_vary) {
        return true;
    }
    if word_count == 1 {
        return sample.has_unspaced_sentences(&options.segmenter)
            || sample.has_phrases(max_row_width, options);
    }
    let ends_sentence = |line: &str| {
        let words = line.trim_end_matches(is_terminator);
        words.len() < line.len() && words.ends_with(char::is_alphanumeric)
    };
    sample.is_majority(ends_sentence) || sample.has_phrases(max_row_width, options)
}

fn split_words(line: &str) -> impl DoubleEndedIterator<Item = &str> {
    line.split(BLANKS).filter(|word| !word.is_empty())
}

impl<'a> Sample<'a> {
    fn new(start: &'a str) -> Self {
        let (mut sampled, mut has_markers, mut has_blank_lines) = (Vec::new(), false, false);
        for line in lines(start.trim()).map(|line| trim_line_start(line, false).trim_end()) {
            if sampled.len() == SAMPLE_LINES {
                break;
            } else if line.is_empty() {
                has_blank_lines = true;
            } else if is_marker(line) || is_key_value(line) || is_sentence_marker(line, 2) {
                has_markers = true;
            } else {
                sampled.push(line);
            }
        }
        let mut word_counts = Vec::from_iter(sampled.iter().map(|line| split_words(line).count()));
        word_counts.sort_unstable();
        Self {
            median_word_count: word_counts.get(word_counts.len() / 2).copied().unwrap_or(0),
            lines: sampled,
            has_markers,
            has_blank_lines,
        }
    }

    fn is_majority(&self, test: impl Fn(&str) -> bool) -> bool {
        self.lines.iter().filter(|line| test(line)).count() * 2 > self.lines.len()
    }

    /// Whether most lines hold several tokens in a script without spaces, such as Chinese or Thai.
    fn has_unspaced_sentences(&self, segmenter: &Segmenter) -> bool {
        // Rules that were not fitted to the words of such a script split a single word into its characters.
        let is_fitted = ![Segmenter::default(), Segmenter::version_1()].contains(segmenter);
        let min_token_count = if is_fitted || self.lines.len() == 1 {
            3
        } else {
            8
        };
        self.is_majority(|line| {
            let prefix = &line[..line.floor_char_boundary(SAMPLE_BYTES)];
            let is_word = |token: &str| !token.is_ascii() && token.starts_with(char::is_alphabetic);
            let has_separator =
                prefix.contains([',', ';']) && line.ends_with(|last: char| last.is_ascii());
            !prefix.is_ascii()
                && !has_separator
                && (line
                    .strip_suffix('。')
                    .is_some_and(|words| words.ends_with(char::is_alphanumeric))
                    || segmenter
                        .tokenize(prefix)
                        .into_iter()
                        .filter(|token| is_word(&prefix[token.clone()]))
                        .count()
                        >= min_token_count)
        })
    }

    /// Whether the lines are short phrases, although they are narrow or regular enough to be rows.
    ///
    /// This is decided only for a model, which knows its own cells. Rows end in a category, such as a part of speech, and some
    /// of them hold only a punctuation mark as their token.
    fn has_phrases(&self, max_row_width: usize, options: &ReadOptions) -> bool {
        let is_wide = |line: &&&str| split_words(line).nth(1).is_some() && !line.starts_with('#');
        let wide_lines = Vec::from_iter(self.lines.iter().filter(is_wide));
        let has_delimiter = |line: &str| {
            let mut delimiters = line.match_indices([',', ';']);
            delimiters.any(|(offset, _)| line[offset + 1..].starts_with(|next| next != ' '))
        };
        let is_frequent = |count: usize| 4 * count >= self.lines.len();
        // A few tokens of a one-column file may contain a space.
        if options.known_cells.is_empty()
            || self.has_markers
            || !is_frequent(wide_lines.len())
            || is_frequent(
                self.lines
                    .iter()
                    .filter(|line| ends_in_label(line) && line.contains('-'))
                    .count(),
            )
            || self.is_majority(has_delimiter)
        {
            return false;
        }
        let first_words = wide_lines
            .iter()
            .filter_map(|line| split_words(line).next());
        let last_words = wide_lines
            .iter()
            .filter_map(|line| split_words(line).next_back());
        if 2 * first_words
            .clone()
            .filter(|word| word.len() > 1 && word.ends_with(':'))
            .count()
            > wide_lines.len()
        {
            return true;
        }
        let is_category = |word: &&str| {
            (word.is_ascii() && !word.contains(char::is_lowercase))
                || word.contains('=')
                || options
                    .known_cells
                    .binary_search_by(|cell| cell.as_str().cmp(word))
                    .is_ok()
        };
        let [first_count, last_count] = [
            BTreeSet::from_iter(first_words.clone()),
            BTreeSet::from_iter(last_words.clone()),
        ]
        .map(|words| words.len());
        let has_few_values = 2 * last_count <= first_count
            && (self.median_word_count <= max_row_width || self.has_blank_lines);
        let has_punctuation_row = first_words
            .clone()
            .any(|word| matches!(word, "." | "," | "?" | "!"));
        !(2 * last_words.filter(is_category).count() > wide_lines.len()
            || has_few_values
            || has_punctuation_row)
    }
}
