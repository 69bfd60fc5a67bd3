use std::fmt;
use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A string's number in a [`Vocabulary`].
pub type Symbol = u32;

/// The symbol for a string that is not in the vocabulary. No vocabulary assigns it.
pub const UNKNOWN: Symbol = Symbol::MAX;

/// Interns strings as symbols, numbered from 0 in order of first appearance.
#[derive(Clone, Default)]
pub struct Vocabulary {
    names: Names,
    /// In ascending order.
    reserved: Vec<Symbol>,
    /// All other symbols, by the key of their name.
    symbols: HashTable<(Key, Symbol)>,
}

impl Vocabulary {
    /// No symbols, with capacity for `n_symbols` short strings.
    pub fn with_capacity(n_symbols: usize) -> Self {
        Self {
            names: Names {
                text: String::with_capacity(8 * n_symbols),
                ends: Vec::with_capacity(n_symbols),
            },
            reserved: Vec::new(),
            symbols: HashTable::with_capacity(n_symbols),
        }
    }

    /// The symbol of `name`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, name: &str) -> Symbol {
        let key = Key::of(name.as_bytes());
        self.find(key, name).unwrap_or_else(|| {
            let symbol = self.names.push(name);
            self.symbols
                .insert_unique(key.hash(), (key, symbol), |(other, _)| other.hash());
            symbol
        })
    }

    /// A new symbol that prints as `name` but that no string maps to. Padding is made this way,
    /// so that a token spelled like it stays an ordinary token.
    pub fn reserve(&mut self, name: &str) -> Symbol {
        let symbol = self.names.push(name);
        self.reserved.push(symbol);
        symbol
    }

    /// The symbol of `name`, if it has one.
    #[inline]
    pub fn get(&self, name: &str) -> Option<Symbol> {
        self.find(Key::of(name.as_bytes()), name)
    }

    /// The symbol of each name, or [`UNKNOWN`]. This is faster than separate lookups, because the
    /// cache misses overlap.
    pub fn get_all<'a>(&self, names: impl Iterator<Item = &'a str> + Clone) -> Vec<Symbol> {
        let keys = Vec::from_iter(names.clone().map(|name| Key::of(name.as_bytes())));
        let mut symbols = Vec::from_iter(keys.iter().map(|&key| {
            let entry = self.symbols.find(key.hash(), |entry| entry.0 == key);
            entry.map_or(UNKNOWN, |entry| entry.1)
        }));
        for (symbol, name) in symbols.iter_mut().zip(names) {
            let may_collide = (name.len() > Key::BYTES) & (*symbol != UNKNOWN);
            if may_collide && self.names.bytes(*symbol) != name.as_bytes() {
                *symbol = self.get(name).unwrap_or(UNKNOWN);
            }
        }
        symbols
    }

    #[inline(always)]
    fn find(&self, key: Key, name: &str) -> Option<Symbol> {
        let is_name = |&(other, symbol): &(Key, Symbol)| {
            other == key
                && (name.len() <= Key::BYTES || self.names.bytes(symbol) == name.as_bytes())
        };
        self.symbols.find(key.hash(), is_name).map(|entry| entry.1)
    }

    /// The string that `symbol` stands for.
    #[inline]
    pub fn name(&self, symbol: Symbol) -> Option<&str> {
        ((symbol as usize) < self.len()).then(|| &self.names.text[self.names.range(symbol)])
    }

    /// All strings, in symbol order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len() as Symbol).map(|symbol| &self.names.text[self.names.range(symbol)])
    }

    /// The number of symbols.
    pub fn len(&self) -> usize {
        self.names.ends.len()
    }

    /// Whether there are no symbols.
    pub fn is_empty(&self) -> bool {
        self.names.ends.is_empty()
    }

    /// `None` unless `lengths` split `text` into valid names that are distinct, except for the `reserved` ones.
    fn from_parts(text: &str, lengths: &[usize], reserved: &[Symbol]) -> Option<Self> {
        let mut vocabulary = Self::with_capacity(lengths.len());
        let (mut rest, mut reserved) = (text, reserved.iter().peekable());
        for (symbol, &length) in (0..UNKNOWN).zip(lengths) {
            let name;
            (name, rest) = rest.split_at_checked(length)?;
            if reserved.next_if_eq(&&symbol).is_some() {
                vocabulary.reserve(name);
            } else if vocabulary.intern(name) != symbol {
                return None;
            }
        }
        (rest.is_empty() && reserved.next().is_none()).then_some(vocabulary)
    }
}

impl PartialEq for Vocabulary {
    fn eq(&self, other: &Self) -> bool {
        (&self.names, &self.reserved) == (&other.names, &other.reserved)
    }
}

impl Eq for Vocabulary {}

impl fmt::Debug for Vocabulary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.names()).finish()
    }
}

/// As all names in one string, their lengths, and the reserved symbols.
impl Serialize for Vocabulary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let lengths: Vec<usize> = self.names().map(str::len).collect();
        (&self.names.text, lengths, &self.reserved).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Vocabulary {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (text, lengths, reserved): (String, Vec<usize>, Vec<Symbol>) =
            Deserialize::deserialize(deserializer)?;
        Self::from_parts(&text, &lengths, &reserved)
            .ok_or_else(|| de::Error::custom("a vocabulary is corrupt"))
    }
}

/// Concatenated strings, so that none needs its own allocation.
#[derive(Clone, Default, PartialEq, Eq)]
struct Names {
    text: String,
    ends: Vec<usize>,
}

impl Names {
    fn push(&mut self, name: &str) -> Symbol {
        self.text.push_str(name);
        self.ends.push(self.text.len());
        (self.ends.len() - 1) as Symbol
    }

    #[inline]
    fn range(&self, symbol: Symbol) -> std::ops::Range<usize> {
        let idx = symbol as usize;
        idx.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[idx]
    }

    #[inline]
    fn bytes(&self, symbol: Symbol) -> &[u8] {
        &self.text.as_bytes()[self.range(symbol)]
    }
}

/// A short name itself with its length, or the hash of a longer one. Most names are short, and
/// their lookup then needs no string comparison.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Key([u8; 8]);

impl Key {
    /// The longest name that a key holds.
    const BYTES: usize = 7;

    #[inline(always)]
    fn of(name: &[u8]) -> Self {
        let len = name.len();
        // Overlapping loads cover any length with few branches.
        let bits = if let Some(last) = name.last_chunk::<8>() {
            let mut hasher = FxHasher::default();
            for chunk in name[..len - 1].as_chunks::<8>().0.iter().chain([last]) {
                hasher.write_u64(u64::from_le_bytes(*chunk));
            }
            (hasher.finish() ^ len as u64) | 1 << 63
        } else if let (Some(first), Some(last)) = (name.first_chunk(), name.last_chunk()) {
            let [first, last] = [first, last].map(|&half| u64::from(u32::from_le_bytes(half)));
            first | last << (8 * (len - 4)) | (len as u64) << 56
        } else if let Some(&last) = name.last() {
            u64::from_le_bytes([name[0], name[len / 2], last, 0, 0, 0, 0, len as u8])
        } else {
            0
        };
        Self(bits.to_le_bytes())
    }

    #[inline(always)]
    fn hash(self) -> u64 {
        let product = u128::from(u64::from_le_bytes(self.0)) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    }
}
