//! Interning strings by their hash, so that the text of a value need not be stored.

use std::ops::Range;
use std::sync::OnceLock;

use hashbrown::HashTable;
use instances::{Symbol, UNKNOWN, Vocabulary};
use serde::{Deserialize, Serialize};

use crate::symbols::{HASHED_NAME, PADDING, PADDING_NAME};

/// The XXH3 64-bit hash of a string's UTF-8 bytes with seed 0, little-endian. It is part of the file format.
pub(crate) type ValueHash = [u8; 8];

#[inline(always)]
fn hash_value(value: &str) -> ValueHash {
    xxhash_rust::xxh3::xxh3_64(value.as_bytes()).to_le_bytes()
}

/// Assigns symbols to values from 1; symbol 0 is [`PADDING`]. Values with equal hashes share a symbol.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "ValueTableV2", try_from = "ValueTableV2")]
pub(crate) struct ValueTable {
    /// For each symbol, its hash and its range in `text`, unless only the hash is known.
    entries: Vec<(ValueHash, Option<Range<usize>>)>,
    text: String,
    symbols: HashTable<(ValueHash, Symbol)>,
    vocabulary: OnceLock<Vocabulary>,
}

impl ValueTable {
    pub(crate) fn new() -> Self {
        Self::with_capacity(0)
    }

    fn with_capacity(value_count: usize) -> Self {
        let mut entries = Vec::with_capacity(value_count + 1);
        entries.push((ValueHash::default(), None));
        Self {
            entries,
            text: String::new(),
            symbols: HashTable::with_capacity(value_count),
            vocabulary: OnceLock::new(),
        }
    }

    /// The number of symbols, padding included.
    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// The symbol of `value`, which is added if it is new. Its text is known afterwards.
    pub(crate) fn intern(&mut self, value: &str) -> Symbol {
        let symbol = self.intern_hash(hash_value(value));
        let (_, range) = &mut self.entries[symbol as usize];
        if range.is_none() {
            *range = Some(self.text.len()..self.text.len() + value.len());
            self.text.push_str(value);
            self.vocabulary.take();
        }
        symbol
    }

    /// The symbol of the value with this hash, which is added without text if it is new.
    pub(crate) fn intern_hash(&mut self, hash: ValueHash) -> Symbol {
        self.find(hash).unwrap_or_else(|| {
            let symbol = self.entries.len() as Symbol;
            self.entries.push((hash, None));
            let rehash = |(other, _): &(ValueHash, Symbol)| u64::from_le_bytes(*other);
            (self.symbols).insert_unique(u64::from_le_bytes(hash), (hash, symbol), rehash);
            self.vocabulary.take();
            symbol
        })
    }

    /// Interns the value that `symbol` has in `other`, with its text only if `keeps_text`.
    pub(crate) fn copy_value(&mut self, other: &Self, symbol: Symbol, keeps_text: bool) -> Symbol {
        match other.text(symbol) {
            _ if symbol == PADDING => PADDING,
            Some(text) if keeps_text => self.intern(text),
            _ => self.intern_hash(other.hash(symbol)),
        }
    }

    #[inline]
    pub(crate) fn get(&self, value: &str) -> Option<Symbol> {
        self.find(hash_value(value))
    }

    /// The symbol of each value, or [`UNKNOWN`]. Hashing all first lets the cache misses overlap.
    pub(crate) fn get_all<'a>(&self, values: impl Iterator<Item = &'a str>) -> Vec<Symbol> {
        let hashes = Vec::from_iter(values.map(hash_value));
        Vec::from_iter((hashes.iter()).map(|&hash| self.find(hash).unwrap_or(UNKNOWN)))
    }

    pub(crate) fn hash(&self, symbol: Symbol) -> ValueHash {
        self.entries[symbol as usize].0
    }

    /// `None` for padding, an unknown symbol, or a value that is stored as a hash only.
    pub(crate) fn text(&self, symbol: Symbol) -> Option<&str> {
        let (_, range) = self.entries.get(symbol as usize)?;
        Some(&self.text[range.clone()?])
    }

    /// The same symbols, with [`HASHED_NAME`] as the name of each value that has no text.
    pub(crate) fn vocabulary(&self) -> &Vocabulary {
        self.vocabulary.get_or_init(|| {
            let mut vocabulary = Vocabulary::with_capacity(self.len());
            vocabulary.reserve(PADDING_NAME);
            for symbol in 1..self.len() as Symbol {
                match self.text(symbol) {
                    Some(text) => vocabulary.intern(text),
                    None => vocabulary.reserve(HASHED_NAME),
                };
            }
            vocabulary
        })
    }

    #[inline(always)]
    fn find(&self, hash: ValueHash) -> Option<Symbol> {
        let entry = (self.symbols).find(u64::from_le_bytes(hash), |entry| entry.0 == hash);
        entry.map(|entry| entry.1)
    }
}

impl PartialEq for ValueTable {
    fn eq(&self, other: &Self) -> bool {
        let is_equal = |symbol| {
            (self.hash(symbol), self.text(symbol)) == (other.hash(symbol), other.text(symbol))
        };
        self.len() == other.len() && (0..self.len() as Symbol).all(is_equal)
    }
}

impl Eq for ValueTable {}

/// The saved layout in format version 2.
#[derive(Serialize, Deserialize)]
struct ValueTableV2 {
    /// The readable values, each followed by a line feed, so that a search of the file cannot find
    /// a word that only two neighbouring values spell together.
    text: String,
    /// For each symbol from 1: 0 if it has the next of `hashes`, or else its length in `text`, line feed included.
    lengths: Vec<usize>,
    hashes: Vec<ValueHash>,
}

impl From<ValueTable> for ValueTableV2 {
    fn from(table: ValueTable) -> Self {
        let symbols = 1..table.len() as Symbol;
        let texts = symbols.clone().map(|symbol| table.text(symbol));
        let hashed = symbols.filter(|&symbol| table.text(symbol).is_none());
        Self {
            text: texts
                .clone()
                .flatten()
                .flat_map(|text| [text, "\n"])
                .collect(),
            lengths: Vec::from_iter(texts.map(|text| text.map_or(0, |text| text.len() + 1))),
            hashes: hashed.map(|symbol| table.hash(symbol)).collect(),
        }
    }
}

const INVALID_TABLE: &str = "a table of feature values has a duplicate value or a wrong length";

impl TryFrom<ValueTableV2> for ValueTable {
    type Error = &'static str;

    fn try_from(stored: ValueTableV2) -> Result<Self, Self::Error> {
        let mut table = Self::with_capacity(stored.lengths.len());
        let (mut rest, mut hashes) = (stored.text.as_str(), stored.hashes.into_iter());
        for (expected, length) in (1..).zip(stored.lengths) {
            let symbol = match length {
                0 => table.intern_hash(hashes.next().ok_or(INVALID_TABLE)?),
                _ => {
                    let text;
                    (text, rest) = rest.split_at_checked(length).ok_or(INVALID_TABLE)?;
                    table.intern(text.strip_suffix('\n').ok_or(INVALID_TABLE)?)
                }
            };
            if symbol != expected {
                return Err(INVALID_TABLE);
            }
        }
        let is_complete = rest.is_empty() && hashes.next().is_none();
        is_complete.then_some(table).ok_or(INVALID_TABLE)
    }
}

/// The saved layout in format version 1: padding, and then every value as text.
#[derive(Deserialize)]
pub(crate) struct ValueTableV1(Vocabulary);

impl TryFrom<ValueTableV1> for ValueTable {
    type Error = &'static str;

    fn try_from(ValueTableV1(names): ValueTableV1) -> Result<Self, Self::Error> {
        let mut table = Self::with_capacity(names.len());
        let mut values = (0..).zip(names.names());
        let is_valid = values.next() == Some((PADDING, PADDING_NAME))
            && values.all(|(symbol, name)| table.intern(name) == symbol);
        is_valid.then_some(table).ok_or(INVALID_TABLE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first is the test vector of the XXH3 specification for empty input.
    #[test]
    fn hashes_are_xxh3_with_seed_zero() {
        assert_eq!(hash_value(""), 0x2d06_8005_38d3_94c2_u64.to_le_bytes());
        assert_eq!(hash_value("abc"), 0x78af_5f94_892f_3950_u64.to_le_bytes());
    }
}
