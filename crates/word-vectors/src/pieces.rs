//! Splits a word into the pieces of a vocabulary, longest first.
//!
//! That is WordPiece's rule. It also stands in for BPE and unigram tokenizers, so that saved vectors need no
//! tokenizer, and load in milliseconds.

use std::borrow::Cow;

use instances::Vocabulary;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Longer pieces are not looked up.
pub(crate) const MAX_PIECE_BYTES: usize = 48;

/// The rest of a longer word is not read.
const MAX_WORD_BYTES: usize = 96;

/// The pieces of a table. Its rows are those of `initial`, then those of `continuing`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Pieces {
    /// Whole words, and pieces that start one.
    pub initial: Vocabulary,
    pub continuing: Vocabulary,
    pub is_lower_case: bool,
    pub lacks_accents: bool,
}

impl Pieces {
    pub fn len(&self) -> usize {
        self.initial.len() + self.continuing.len()
    }

    /// Calls `visit` with the row index and the character count of each piece of `word`. A character that starts no
    /// piece is skipped.
    pub fn split_word(&self, word: &str, mut visit: impl FnMut(usize, usize)) {
        let word = self.normalise(&word[..word.floor_char_boundary(MAX_WORD_BYTES)]);
        let (mut rest, mut follows_separator) = (&*word, true);
        while let Some(first) = rest.chars().next() {
            let mut lists = [(&self.initial, 0), (&self.continuing, self.initial.len())];
            if !follows_separator && !is_separator(first) {
                lists.reverse();
            }
            let found = lists.into_iter().find_map(|(list, first_row)| {
                let (len, symbol) = find_longest_prefix(list, rest)?;
                Some((len, first_row + symbol))
            });
            let piece;
            (piece, rest) = rest.split_at(found.map_or(first.len_utf8(), |(len, _)| len));
            if let Some((_, row_idx)) = found {
                visit(row_idx, piece.chars().count());
            }
            follows_separator = piece.ends_with(is_separator);
        }
    }

    fn normalise<'a>(&self, word: &'a str) -> Cow<'a, str> {
        let mut word = Cow::Borrowed(word);
        if self.is_lower_case && word.contains(char::is_uppercase) {
            word = word.to_lowercase().into();
        }
        if self.lacks_accents && !word.is_ascii() {
            word = word.nfd().filter(|&one| !is_combining_mark(one)).collect();
        }
        word
    }
}

/// The byte length and the symbol of the longest entry of `list` that `text` starts with.
fn find_longest_prefix(list: &Vocabulary, text: &str) -> Option<(usize, usize)> {
    let max_len = if list.is_empty() {
        0
    } else {
        text.len().min(MAX_PIECE_BYTES)
    };
    (1..=max_len)
        .rev()
        .find_map(|len| Some((len, list.get(text.get(..len)?)? as usize)))
}

/// Whether a new word starts at `character`, and after it.
fn is_separator(character: char) -> bool {
    match character {
        '\u{a1}'..='\u{bf}' | '\u{2010}'..='\u{205e}' | '\u{3000}'..='\u{3020}' => true,
        _ => character.is_ascii() && !character.is_ascii_alphanumeric(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_split_into_their_longest_pieces() {
        let mut pieces = Pieces::default();
        let names = ["re", "read", "-", "able", "e-mail", "x", "able", "s", "é"];
        for (idx, name) in names.into_iter().enumerate() {
            match idx {
                ..6 => pieces.initial.intern(name),
                _ => pieces.continuing.intern(name),
            };
        }
        let split = |pieces: &Pieces, word: &str| {
            let mut rows = Vec::new();
            pieces.split_word(word, |row_idx, _| rows.push(row_idx));
            rows
        };
        assert_eq!(split(&pieces, "readables"), [1, 6, 7]);
        assert_eq!(split(&pieces, "re-able"), [0, 2, 3]);
        assert_eq!(split(&pieces, "e-mailx"), [4, 5]);
        assert_eq!(split(&pieces, "Ωreéß"), [0, 8]);
        assert_eq!(split(&pieces, &"x".repeat(1000)).len(), MAX_WORD_BYTES);
        (pieces.is_lower_case, pieces.lacks_accents) = (true, true);
        assert_eq!(split(&pieces, "RÉADS"), [1, 7]);
    }
}
