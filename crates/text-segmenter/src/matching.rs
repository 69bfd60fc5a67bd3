//! Unicode normalisation for string comparison.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// How text is compared: by the segmenter, and with a model's features, word lists and rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Matching {
    /// Byte for byte, as in models and rule files of format version 1.
    Exact,
    /// In Unicode normal form C, with curly quotation marks and apostrophes replaced by straight ones.
    #[default]
    Normalised,
}

impl Matching {
    /// The form of `text` that is compared.
    #[inline]
    pub fn apply(self, text: &str) -> Cow<'_, str> {
        // Characters below U+0300 are in normal form C, and their UTF-8 bytes are below 0xCC.
        if self == Self::Exact || text.bytes().all(|byte| byte < 0xCC) {
            return Cow::Borrowed(text);
        }
        normalise(text)
    }
}

fn normalise(text: &str) -> Cow<'_, str> {
    if text.chars().all(|one| straighten_quote(one) == one) && unicode_normalization::is_nfc(text) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.nfc().map(straighten_quote).collect())
}

pub(crate) fn straighten_quote(character: char) -> char {
    match character {
        '\u{2018}'..='\u{201b}' => '\'',
        '\u{201c}'..='\u{201f}' => '"',
        other => other,
    }
}
