//! The trie behind lexicons and gazetteers, with per-fold counts for held-out lookup.

use std::iter::successors;

use instances::{FastMap, Symbol, UNKNOWN, Vocabulary};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::limits::MAX_PHRASE_TOKENS;
use crate::privacy::rarity::is_identifier;
use crate::symbols::PADDING;
use crate::symbols::tuple_interner::TupleInterner;
use crate::symbols::value_table::ValueTable;

/// A phrase's node and one of its types.
pub(crate) type PhraseEntry = (Symbol, Symbol);

/// How often each fold of a training corpus added each entry.
pub(crate) struct FoldCounts<'a> {
    fold_of_sentence: &'a [usize],
    counts: FastMap<(PhraseEntry, usize), u32>,
}

impl<'a> FoldCounts<'a> {
    /// `fold_of_sentence` may be empty if nothing will be added.
    pub(crate) fn new(fold_of_sentence: &'a [usize]) -> Self {
        Self {
            fold_of_sentence,
            counts: FastMap::default(),
        }
    }

    pub(crate) fn add(&mut self, entry: PhraseEntry, sentence_idx: usize) {
        let fold = self.fold_of_sentence[sentence_idx];
        *self.counts.entry((entry, fold)).or_default() += 1;
    }

    /// Returns the count of `entry` in the fold of sentence `sentence_idx`.
    fn get(&self, entry: PhraseEntry, sentence_idx: usize) -> u32 {
        let fold = self.fold_of_sentence.get(sentence_idx);
        fold.and_then(|&fold| self.counts.get(&(entry, fold)))
            .map_or(0, |&count| count)
    }
}

/// A trie of phrases, with a count for each type of each.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PhraseTrie {
    pub(crate) words: ValueTable,
    pub(crate) kinds: Vocabulary,
    /// A node is the tuple (parent, word). The root is the padding tuple.
    pub(crate) nodes: TupleInterner,
    /// For each node, the types of the phrase that ends there, with their counts.
    pub(crate) counts: Vec<SmallVec<(Symbol, u32), 2>>,
}

impl PhraseTrie {
    pub(crate) fn new() -> Self {
        Self {
            words: ValueTable::new(),
            kinds: Vocabulary::default(),
            nodes: TupleInterner::new(2),
            counts: vec![SmallVec::new()],
        }
    }

    pub(crate) fn add(
        &mut self,
        phrase: impl IntoIterator<Item = impl AsRef<str>>,
        kind: &str,
    ) -> PhraseEntry {
        let mut node = PADDING;
        for word in phrase {
            node = self.nodes.intern(&[node, self.words.intern(word.as_ref())]);
        }
        self.add_count(node, kind, 1)
    }

    /// A copy that holds its words as hashes only, in an order that does not depend on the order in
    /// which phrases were added. Phrases that are identifiers are left out if `skips_identifiers`.
    pub(crate) fn to_concealed(&self, skips_identifiers: bool) -> Self {
        let mut entries = Vec::new();
        for (node, counts) in (0..).zip(&self.counts).filter(|(_, all)| !all.is_empty()) {
            let words = self.trace_words(node);
            if skips_identifiers
                && is_identifier(words.iter().flat_map(|&word| self.words.text(word)))
            {
                continue;
            }
            let hashes = words.iter().map(|&word| self.words.hash(word));
            for &(kind, count) in counts {
                let kind = self.kinds.name(kind).unwrap_or_default();
                entries.push((SmallVec::<_, 2>::from_iter(hashes.clone()), kind, count));
            }
        }
        entries.sort_unstable();
        let mut concealed = Self::new();
        for (hashes, kind, count) in entries {
            let node = hashes.into_iter().fold(PADDING, |node, hash| {
                (concealed.nodes).intern(&[node, concealed.words.intern_hash(hash)])
            });
            concealed.add_count(node, kind, count);
        }
        concealed
    }

    /// The words on the path from the root to `node`.
    fn trace_words(&self, node: Symbol) -> SmallVec<Symbol, 4> {
        let path = successors(Some(node), |&node| Some(self.nodes.tuple(node)[0]));
        let path = path
            .take_while(|&node| node != PADDING)
            .take(MAX_PHRASE_TOKENS);
        let mut words = SmallVec::from_iter(path.map(|node| self.nodes.tuple(node)[1]));
        words.reverse();
        words
    }

    fn add_count(&mut self, node: Symbol, kind: &str, added: u32) -> PhraseEntry {
        self.counts.resize_with(self.nodes.len(), SmallVec::new);
        let (kind, counts) = (self.kinds.intern(kind), &mut self.counts[node as usize]);
        match counts.iter_mut().find(|(other, _)| *other == kind) {
            Some((_, count)) => *count = count.saturating_add(added),
            None => counts.push((kind, added)),
        }
        (node, kind)
    }

    pub(crate) fn look_up_words<'a>(&self, words: impl Iterator<Item = &'a str>) -> Vec<TrieWord> {
        let symbols = self.words.get_all(words);
        let (edges, mut firsts) = ([vec![PADDING; symbols.len()], symbols], Vec::new());
        self.nodes.find_all(&edges, &mut firsts);
        let known = |symbol| (symbol != UNKNOWN).then_some(symbol);
        let word = |(&symbol, first)| TrieWord {
            symbol: known(symbol),
            first: known(first),
        };
        edges[1].iter().zip(firsts).map(word).collect()
    }

    pub(crate) fn is_valid(&self) -> bool {
        let mut kinds = self.counts.iter().flatten();
        self.nodes.arity() == 2
            && self.counts.len() == self.nodes.len()
            && self.nodes.iter().all(|edge| {
                (edge[0] as usize) < self.counts.len() && (edge[1] as usize) < self.words.len()
            })
            && kinds.all(|&(kind, _)| (kind as usize) < self.kinds.len())
    }
}

/// A word resolved against a `PhraseTrie`.
#[derive(Clone, Copy)]
pub(crate) struct TrieWord {
    symbol: Option<Symbol>,
    /// The child of the root for this word, if a phrase starts with it.
    pub(crate) first: Option<Symbol>,
}

/// A view of a trie that subtracts the counts added by the fold of the sentence being looked up.
#[derive(Clone, Copy)]
pub(crate) struct PhraseLookup<'a> {
    pub(crate) phrases: &'a PhraseTrie,
    /// `None` outside training.
    pub(crate) held_out: Option<&'a FoldCounts<'a>>,
}

impl<'a> PhraseLookup<'a> {
    /// The length and the node of the longest phrase that `words` starts with.
    #[inline]
    pub(crate) fn find_longest_phrase(
        self,
        mut words: impl Iterator<Item = TrieWord>,
        sentence_idx: usize,
    ) -> Option<(usize, Symbol)> {
        let path = successors(words.next()?.first, |&node| {
            self.phrases.nodes.get(&[node, words.next()?.symbol?])
        });
        let ends = (1..=MAX_PHRASE_TOKENS).zip(path);
        ends.filter(|&(_, node)| self.ends_phrase(node, sentence_idx))
            .last()
    }

    /// Whether a phrase ends at this node.
    #[inline]
    pub(crate) fn ends_phrase(self, node: Symbol, sentence_idx: usize) -> bool {
        self.counts(node, sentence_idx).any(|(_, count)| count > 0)
    }

    /// Returns the most frequent types of the phrase at `node` in alphabetical order, without the empty type.
    pub(crate) fn find_most_frequent_types(
        self,
        node: Symbol,
        sentence_idx: usize,
    ) -> SmallVec<&'a str, 2> {
        let counts = self.counts(node, sentence_idx);
        let max_count = counts.clone().map(|(_, count)| count).max();
        let best = counts.filter(|&(_, count)| Some(count) == max_count);
        let names = best.filter_map(|(kind, _)| self.phrases.kinds.name(kind));
        let mut kinds = SmallVec::from_iter(names.filter(|name| !name.is_empty()));
        kinds.sort_unstable();
        kinds
    }

    #[inline]
    fn counts(
        self,
        node: Symbol,
        sentence_idx: usize,
    ) -> impl Iterator<Item = (Symbol, u32)> + Clone {
        let counts = self.phrases.counts[node as usize].iter();
        counts.map(move |&(kind, count)| {
            let own_fold = self
                .held_out
                .map(|own_fold| own_fold.get((node, kind), sentence_idx));
            (kind, count.saturating_sub(own_fold.unwrap_or(0)))
        })
    }
}
