//! Classes of characters: scripts, sentence terminators and closing punctuation.

/// The terminators of model format version 1.
pub(crate) const VERSION_1_TERMINATORS: [char; 10] =
    ['.', '!', '?', '…', '。', '！', '？', '।', '؟', '۔'];

/// Closing quotation marks and brackets.
pub(crate) const CLOSING_PUNCTUATION: [char; 11] =
    ['"', '\'', '’', '”', '»', ')', ']', '}', '」', '』', '）'];

/// A script in which white space does not delimit every word, so that a token may end after any character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Script {
    Han,
    Hiragana,
    Katakana,
    /// Korean has spaces, but writes particles as part of the preceding word.
    Hangul,
    /// Thai, Lao, Tibetan, Myanmar and Khmer.
    SoutheastAsian,
}

impl Script {
    /// Returns the script of the letter `character`, or `None` if spaces delimit its words.
    pub(crate) fn from_letter(character: char) -> Option<Self> {
        match u32::from(character) {
            ..0xE00 => None,
            0xE00..=0x109F | 0x1780..=0x17FF => Some(Self::SoutheastAsian),
            0x1100..=0x11FF | 0x3130..=0x318F | 0xAC00..=0xD7FF => Some(Self::Hangul),
            0x3040..=0x309F => Some(Self::Hiragana),
            0x30A0..=0x30FF | 0x31F0..=0x31FF | 0xFF66..=0xFF9F => Some(Self::Katakana),
            0x3005..=0x3007 | 0x3400..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x3FFFF => {
                Some(Self::Han)
            }
            _ => None,
        }
    }
}

/// Whether no space is written beside `character`: a letter of such a script, or full-width punctuation.
pub(crate) fn is_unspaced(character: char) -> bool {
    Script::from_letter(character).is_some_and(|script| script != Script::Hangul)
        || matches!(character, '\u{3001}'..='\u{303f}' | '\u{ff01}'..='\u{ff65}')
}

/// Whether `character` ends a sentence in some script.
pub fn is_terminator(character: char) -> bool {
    if character.is_ascii() {
        return matches!(character, '.' | '!' | '?');
    }
    matches!(
        character,
        '…' | '‼' | '‽' | '⁇'..='⁉'
            | '\u{589}' // Armenian
            | '\u{61f}' | '\u{6d4}' // Arabic
            | '\u{700}'..='\u{702}' // Syriac
            | '\u{7f9}' // N'Ko
            | '\u{964}' | '\u{965}' // Indic scripts
            | '\u{df4}' // Sinhala
            | '\u{e5a}' | '\u{e5b}' // Thai
            | '\u{f0d}' | '\u{f0e}' // Tibetan
            | '\u{104b}' // Myanmar
            | '\u{1362}' | '\u{1367}' | '\u{1368}' // Ethiopic
            | '\u{166e}' // Canadian syllabics
            | '\u{17d4}' | '\u{17d5}' // Khmer
            | '\u{1803}' | '\u{1809}' // Mongolian
            | '\u{1b5e}' | '\u{1b5f}' // Balinese
            | '\u{1c7e}' | '\u{1c7f}' // Ol Chiki
            | '\u{a4ff}' // Lisu
            | '\u{a60e}' | '\u{a60f}' // Vai
            | '\u{a9c9}' // Javanese
            | '\u{abeb}' // Meetei Mayek
            | '。' | '｡' | '．' | '！' | '？' | '﹒' | '﹖' | '﹗'
    )
}

/// Whether `character` is a line terminator. A carriage return counts, because a line may end in it alone.
pub(crate) fn is_line_break(character: char) -> bool {
    matches!(
        character,
        '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}'
    )
}

/// Whether `character` is a letter, a digit or a combining mark.
pub(crate) fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || unicode_normalization::char::is_combining_mark(character)
}
