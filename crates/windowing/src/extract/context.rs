//! Intermediate results that the sources of a plan share over one corpus.

use std::sync::OnceLock;

use instances::{Symbol, UNKNOWN, Vocabulary};

use crate::extract::interned_corpus::InternedCorpus;
use crate::extract::occurrences::Occurrences;
use crate::extract::plan::{Plan, SentenceSource, Step};
use crate::extract::sentence_bounds::SentenceBounds;
use crate::resources::phrase_trie::{FoldCounts, PhraseLookup, PhraseTrie};
use crate::symbols::lookup::SymbolLookup;
use crate::symbols::track::Track;
use crate::symbols::{PADDING, PADDING_NAME};
use crate::template::source::Source;

/// The phrase lookups, occurrence groups and inner tracks of one corpus.
pub(crate) struct ExtractionContext<'a> {
    interned: &'a InternedCorpus<'a>,
    bounds: &'a SentenceBounds,
    lists: Vec<PhraseLookup<'a>>,
    plan: &'a Plan,
    /// These two are computed when a source first needs them.
    keys: Vec<OnceLock<Occurrences>>,
    inners: Vec<OnceLock<InnerTrack>>,
}

/// The track of an argument of `elsewhere` or `usual`. It has its own vocabulary, so that values unseen in
/// training stay distinct.
struct InnerTrack {
    names: Vocabulary,
    track: Track,
}

impl<'a> ExtractionContext<'a> {
    /// `held_out` has the fold counts for each of `phrases` in training, and is empty in prediction.
    pub(crate) fn new(
        plan: &'a Plan,
        interned: &'a InternedCorpus<'a>,
        bounds: &'a SentenceBounds,
        phrases: &'a [PhraseTrie],
        held_out: &'a [FoldCounts<'a>],
    ) -> Self {
        let lists = phrases
            .iter()
            .enumerate()
            .map(|(idx, phrases)| PhraseLookup {
                phrases,
                held_out: held_out.get(idx),
            });
        Self {
            keys: plan.keys.iter().map(|_| OnceLock::new()).collect(),
            inners: plan.inners.iter().map(|_| OnceLock::new()).collect(),
            lists: lists.collect(),
            plan,
            interned,
            bounds,
        }
    }

    fn get_inner_track(&self, inner_idx: usize) -> &InnerTrack {
        self.inners[inner_idx].get_or_init(|| {
            let SentenceSource { source, list_idx } = &self.plan.inners[inner_idx];
            let mut names =
                Vocabulary::with_capacity(self.interned.count_distinct_cells(source).min(1024));
            names.reserve(PADDING_NAME);
            let list = list_idx.map(|idx| self.lists[idx]);
            let track = self
                .interned
                .extract_track(source, list, |value: &str| names.intern(value));
            InnerTrack { names, track }
        })
    }

    pub(crate) fn extract_track(&self, step: &Step, mut lookup: impl SymbolLookup) -> Track {
        match *step {
            Step::SentenceSource(ref local) => {
                let list = local.list_idx.map(|idx| self.lists[idx]);
                self.interned.extract_track(&local.source, list, lookup)
            }
            Step::Inner(inner_idx) => {
                let inner = self.get_inner_track(inner_idx);
                let symbols = inner.map_to_symbols(1..inner.names.len() as Symbol, &mut lookup);
                let values = inner.track.symbols().iter();
                Track::from_symbols(values.map(|&value| symbols[value as usize]).collect())
            }
            Step::Document {
                key_idx,
                inner_idx,
                offset,
                is_single,
            } => {
                let occurrences = self.keys[key_idx]
                    .get_or_init(|| group_occurrences(self.interned, &self.plan.keys[key_idx]));
                let inner = self.get_inner_track(inner_idx);
                let values = Vec::from_iter(occurrences.grouped.iter().map(|&token| {
                    let token_idx = self.bounds.offset_token_index(token as usize, offset);
                    token_idx.map_or(PADDING, |token_idx| inner.track.symbols()[token_idx])
                }));
                let mut is_used = vec![false; inner.names.len()];
                values
                    .iter()
                    .for_each(|&value| is_used[value as usize] = true);
                let used = (1..is_used.len() as Symbol).filter(|&value| is_used[value as usize]);
                let symbols = inner.map_to_symbols(Vec::from_iter(used).into_iter(), &mut lookup);
                if is_single {
                    occurrences.extract_usual(&values, &symbols, lookup.get_symbol(""))
                } else {
                    occurrences.extract_elsewhere(&values, &symbols)
                }
            }
        }
    }
}

impl InnerTrack {
    /// Returns a table from local value to `lookup`'s symbol. Only the entries in `used` are filled.
    fn map_to_symbols(
        &self,
        used: impl Iterator<Item = Symbol> + Clone,
        lookup: &mut impl SymbolLookup,
    ) -> Vec<Symbol> {
        let name = |value| self.names.name(value).unwrap_or_default();
        let mut symbols = vec![PADDING; self.names.len()];
        for (symbol, value) in lookup
            .get_symbols(used.clone().map(name))
            .into_iter()
            .zip(used)
        {
            symbols[value as usize] = symbol;
        }
        symbols
    }
}

/// Groups tokens by their value of `key`. Tokens with an empty value are skipped.
fn group_occurrences(interned: &InternedCorpus<'_>, key: &Source) -> Occurrences {
    let mut keys = Vocabulary::with_capacity(interned.count_distinct_cells(key).min(1024));
    let track = interned.extract_track(key, None, |key: &str| match key {
        "" => UNKNOWN,
        _ => keys.intern(key),
    });
    Occurrences::new(interned.corpus, track.symbols(), keys.len())
}
