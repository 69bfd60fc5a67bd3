//! Numbers the distinct words of a text, and finds the occurrences of each name in a document.

use std::ops::Range;

use instances::{FastMap, Symbol, UNKNOWN, Vocabulary};
use iob_io::Matching;
use xxhash_rust::xxh3::xxh3_64;

/// The distinct words seen so far. A word of a caseless sentence has an entry of its own.
#[derive(Default)]
pub(super) struct WordIndex {
    vocabulary: Vocabulary,
    caseless_entries: FastMap<Symbol, Symbol>,
    pub words: Vec<Word>,
}

/// What the network and the document pass know of a word, besides its vector.
#[derive(Clone, Copy)]
pub(super) struct Word {
    /// The index of the token at which it was added.
    pub first_token: usize,
    pub is_caseless: bool,
    pub hash: u64,
    /// The hash of its lower-case form, if it is capitalised.
    pub name_hash: Option<u64>,
    /// Its first character in lower case.
    pub initial: char,
    /// Its number of characters if it looks like an abbreviation, and otherwise 0.
    pub abbreviation_len: u8,
}

impl WordIndex {
    /// The entry of each of `tokens`, which is added if it is new. `is_caseless` may be empty.
    pub fn add_tokens<'a>(
        &mut self,
        tokens: impl Iterator<Item = &'a str>,
        is_caseless: &[bool],
        matching: Matching,
    ) -> Vec<Symbol> {
        let mut symbols = Vec::new();
        tokens.for_each(|text| {
            let token_idx = symbols.len();
            let mut symbol = self.vocabulary.intern(text);
            if symbol as usize == self.words.len() {
                self.words
                    .push(Word::new(&matching.apply(text), token_idx, false));
            }
            if is_caseless.get(token_idx) == Some(&true) {
                symbol = *self.caseless_entries.entry(symbol).or_insert_with(|| {
                    self.words
                        .push(Word::new(&matching.apply(text), token_idx, true));
                    self.vocabulary.reserve(text)
                });
            }
            symbols.push(symbol);
        });
        symbols
    }

    pub fn get_text(&self, word_idx: usize) -> &str {
        self.vocabulary.name(word_idx as Symbol).unwrap_or_default()
    }

    /// For each of `symbols`, a number that it shares with the other occurrences of the same capitalised word in its
    /// one of `segments`, or [`UNKNOWN`] if there is none. The numbers count from 0.
    pub fn group_names(
        &self,
        symbols: &[Symbol],
        segments: impl Iterator<Item = Range<usize>>,
    ) -> Vec<Symbol> {
        let (mut groups, mut group_count) = (vec![UNKNOWN; symbols.len()], 0);
        let mut first_tokens = FastMap::default();
        for segment in segments {
            first_tokens.clear();
            for token_idx in segment {
                let Some(hash) = self.words[symbols[token_idx] as usize].name_hash else {
                    continue;
                };
                let first_idx = *first_tokens.entry(hash).or_insert(token_idx);
                if first_idx < token_idx && groups[first_idx] == UNKNOWN {
                    groups[first_idx] = group_count;
                    group_count += 1;
                }
                groups[token_idx] = groups[first_idx];
            }
        }
        groups
    }
}

impl Word {
    fn new(text: &str, first_token: usize, is_caseless: bool) -> Self {
        let hash_lower_case = || xxh3_64(text.to_lowercase().as_bytes());
        let (len, capital_count) = text.chars().fold((0, 0), |(len, count), one| {
            (len + 1, count + usize::from(one.is_uppercase()))
        });
        let is_abbreviation = !is_caseless && capital_count >= 2 && len <= 8;
        Self {
            first_token,
            is_caseless,
            hash: if is_caseless {
                hash_lower_case()
            } else {
                xxh3_64(text.as_bytes())
            },
            name_hash: (!is_caseless && text.starts_with(char::is_uppercase)).then(hash_lower_case),
            initial: text
                .chars()
                .flat_map(char::to_lowercase)
                .next()
                .unwrap_or_default(),
            abbreviation_len: if is_abbreviation { len as u8 } else { 0 },
        }
    }
}
