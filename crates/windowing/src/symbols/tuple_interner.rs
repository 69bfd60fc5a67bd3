//! Interning of fixed-length symbol tuples: conjunction values and trie edges.

use std::hint::select_unpredictable;

use instances::{Symbol, UNKNOWN};
use serde::{Deserialize, Serialize};

use crate::limits::MAX_ATOMS;
use crate::symbols::PADDING;

/// At this load factor, most lookups end at the first slot.
const MIN_SLOTS_PER_TUPLE: usize = 2;

/// Assigns consecutive IDs to symbol tuples of length `arity`. The all-padding tuple always has the ID
/// [`PADDING`].
///
/// The hash table is custom, because [`find_all`](Self::find_all) needs direct access to the slots to overlap
/// the cache misses of many lookups.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "StoredTuples")]
pub(crate) struct TupleInterner {
    arity: usize,
    /// The tuples, concatenated in ID order.
    symbols: Vec<Symbol>,
    /// A linear-probing table whose length is a power of two. A slot holds the tuple's ID in its low bits and
    /// the rest of the tuple's hash in its high bits. Free slots hold [`PADDING`], so a lookup of the
    /// all-padding tuple succeeds at any free slot.
    #[serde(skip)]
    slots: Vec<u32>,
}

#[derive(Deserialize)]
struct StoredTuples {
    arity: usize,
    symbols: Vec<Symbol>,
}

impl TupleInterner {
    pub(crate) fn new(arity: usize) -> Self {
        Self {
            arity,
            symbols: vec![PADDING; arity],
            slots: vec![PADDING; 4],
        }
    }

    #[inline]
    pub(crate) fn get(&self, tuple: &[Symbol]) -> Option<Symbol> {
        self.find(tuple).ok()
    }

    pub(crate) fn intern(&mut self, tuple: &[Symbol]) -> Symbol {
        self.find(tuple).unwrap_or_else(|(idx, high)| {
            let id = self.len() as Symbol;
            self.symbols.extend_from_slice(tuple);
            self.slots[idx] = high | id;
            if self.len() * MIN_SLOTS_PER_TUPLE > self.slots.len() {
                self.rebuild_slots();
            }
            id
        })
    }

    /// Sets `ids` to the ID of each tuple, or to [`UNKNOWN`]. `columns[i]` holds element `i` of every tuple.
    pub(crate) fn find_all(&self, columns: &[Vec<Symbol>], ids: &mut Vec<Symbol>) {
        ids.clear();
        match columns {
            [a, b] => self.find_batch([a, b], ids),
            [a, b, c] => self.find_batch([a, b, c], ids),
            _ => ids.extend((0..columns[0].len()).map(|entry| {
                let tuple = &gather_tuple(columns, entry)[..columns.len()];
                self.get(tuple).unwrap_or(UNKNOWN)
            })),
        }
    }

    /// Like [`find_all`](Self::find_all), but interns new tuples in order.
    pub(crate) fn intern_all(&mut self, columns: &[Vec<Symbol>], ids: &mut Vec<Symbol>) {
        self.find_all(columns, ids);
        for (entry, id) in ids.iter_mut().enumerate().filter(|(_, id)| **id == UNKNOWN) {
            *id = self.intern(&gather_tuple(columns, entry)[..columns.len()]);
        }
    }

    #[inline]
    pub(crate) fn tuple(&self, id: Symbol) -> &[Symbol] {
        &self.symbols[id as usize * self.arity..][..self.arity]
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &[Symbol]> {
        self.symbols.chunks(self.arity)
    }

    pub(crate) fn len(&self) -> usize {
        self.symbols.len() / self.arity
    }

    pub(crate) fn arity(&self) -> usize {
        self.arity
    }

    /// Returns the ID of `tuple`, or else the index of a free slot and the high hash bits to store there.
    #[inline]
    fn find(&self, tuple: &[Symbol]) -> Result<Symbol, (usize, u32)> {
        let (hash, mask) = (hash(tuple), self.slots.len() as u32 - 1);
        let mut idx = hash & mask;
        loop {
            let slot = self.slots[idx as usize];
            let id = if slot ^ hash <= mask {
                slot & mask
            } else {
                PADDING
            };
            if is_same(self.tuple(id), tuple) {
                return Ok(id);
            } else if slot == PADDING {
                return Err((idx as usize, hash & !mask));
            }
            idx = (idx + 1) & mask;
        }
    }

    /// Each random memory access has its own short, branch-free loop, so that cache misses overlap.
    fn find_batch<const N: usize>(&self, columns: [&Vec<Symbol>; N], ids: &mut Vec<Symbol>) {
        let (len, mask) = (columns[0].len(), self.slots.len() - 1);
        let columns = columns.map(|column| &column[..len]);
        let gather_tuple = |entry: usize| columns.map(|column| column[entry]);
        let hashes = Vec::from_iter((0..len).map(|entry| {
            let tuple = gather_tuple(entry);
            // A tuple with an `UNKNOWN` element is never stored, so probe slot 0, which is cached.
            select_unpredictable(tuple.into_iter().max() == Some(UNKNOWN), 0, hash(&tuple))
        }));
        ids.extend(hashes.iter().map(|&hash| self.slots[hash as usize & mask]));
        for (id, &hash) in ids.iter_mut().zip(&hashes) {
            let (mut slot, mut idx) = (*id, hash as usize);
            while (slot != PADDING) & ((slot ^ hash) as usize > mask) {
                idx += 1;
                slot = self.slots[idx & mask];
            }
            *id = slot & mask as u32;
        }
        let tuples = self.symbols.as_chunks::<N>().0;
        let found = Vec::from_iter(ids.iter().map(|&id| tuples[id as usize]));
        for (entry, (id, found)) in ids.iter_mut().zip(&found).enumerate() {
            let (tuple, is_free) = (gather_tuple(entry), *id == PADDING);
            let is_found = is_same(found, &tuple);
            *id = select_unpredictable(is_found, *id, UNKNOWN);
            // Rare case: a different tuple has the same hash.
            if !is_found & !is_free {
                *id = self.get(&tuple).unwrap_or(UNKNOWN);
            }
        }
    }

    /// Rehashes all tuples. Returns `false` if there is a duplicate.
    fn rebuild_slots(&mut self) -> bool {
        self.slots = vec![PADDING; (self.len() * MIN_SLOTS_PER_TUPLE).next_power_of_two()];
        (1..self.len() as Symbol).all(|id| {
            let free = self.find(self.tuple(id)).err();
            free.map(|(idx, high)| self.slots[idx] = high | id)
                .is_some()
        })
    }
}

impl PartialEq for TupleInterner {
    fn eq(&self, other: &Self) -> bool {
        (self.arity, &self.symbols) == (other.arity, &other.symbols)
    }
}

impl Eq for TupleInterner {}

impl TryFrom<StoredTuples> for TupleInterner {
    type Error = &'static str;

    fn try_from(StoredTuples { arity, symbols }: StoredTuples) -> Result<Self, Self::Error> {
        let has_shape = (1..=MAX_ATOMS).contains(&arity)
            && symbols.len() % arity == 0
            && symbols.starts_with(&[PADDING; MAX_ATOMS][..arity]);
        let mut tuples = Self {
            arity,
            symbols,
            slots: Vec::new(),
        };
        if has_shape && tuples.rebuild_slots() {
            Ok(tuples)
        } else {
            Err(
                "a table of conjunctions has an invalid arity, length or padding tuple, or a duplicate",
            )
        }
    }
}

#[inline(always)]
fn hash(tuple: &[Symbol]) -> u32 {
    let mix = |hash: u64, &symbol: &Symbol| {
        (hash.rotate_left(32) ^ u64::from(symbol)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    (tuple.iter().fold(0, mix) >> 32) as u32
}

/// Comparing slices would call `memcmp` for two or three numbers, or branch.
#[inline(always)]
fn is_same(a: &[Symbol], b: &[Symbol]) -> bool {
    a.iter().zip(b).fold(0, |bits, (a, b)| bits | (a ^ b)) == 0
}

fn gather_tuple(columns: &[Vec<Symbol>], entry: usize) -> [Symbol; MAX_ATOMS] {
    let mut tuple = [PADDING; MAX_ATOMS];
    for (symbol, column) in tuple.iter_mut().zip(columns) {
        *symbol = column[entry];
    }
    tuple
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use instances::create_rng;
    use rand::RngExt;

    use super::*;

    /// The first case has enough tuples for hash collisions.
    #[test]
    fn batch_interning_matches_btree_map() {
        let mut random = create_rng(1);
        for (arity, len, n_symbols) in
            [(2, 150_000, 1 << 30), (2, 500, 9), (3, 500, 5), (4, 500, 3)]
        {
            let mut column =
                |_| Vec::from_iter((0..len).map(|_| random.random_range(0..n_symbols)));
            let [old, new] = [(); 2].map(|()| Vec::from_iter((0..arity).map(&mut column)));
            let (mut tuples, mut ids) = (TupleInterner::new(arity), Vec::new());
            let mut expected_ids = BTreeMap::from([([PADDING; MAX_ATOMS], 0)]);
            tuples.intern_all(&old, &mut ids);
            for (entry, &id) in ids.iter().enumerate() {
                let next = expected_ids.len() as Symbol;
                assert_eq!(
                    id,
                    *expected_ids
                        .entry(gather_tuple(&old, entry))
                        .or_insert(next)
                );
            }
            for columns in [&old, &new] {
                tuples.find_all(columns, &mut ids);
                let expected =
                    (0..len).map(|entry| expected_ids.get(&gather_tuple(columns, entry)));
                assert!(expected.map(|id| id.unwrap_or(&UNKNOWN)).eq(&ids));
            }
        }
    }
}
