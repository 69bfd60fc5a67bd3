//! Evaluates `elsewhere` and `usual` from the other occurrences of a word in its segment.

use std::ops::Range;

use instances::{Symbol, UNKNOWN};
use iob_io::Corpus;

use crate::limits::MAX_NEIGHBOURS;
use crate::segments::{get_token_range, pieces};
use crate::symbols::track::Track;

/// The tokens that share their key with another token of their segment.
pub(crate) struct Occurrences {
    n_tokens: usize,
    /// Token indices, grouped by segment and key, and ascending within each group.
    pub(crate) grouped: Vec<u32>,
    /// The same tokens, in the corpus's order.
    in_corpus_order: Vec<Occurrence>,
}

struct Occurrence {
    token: u32,
    /// Its index in `grouped`. `n_before` and `n_after` count its neighbours there.
    position: u32,
    n_before: u8,
    n_after: u8,
}

#[derive(Clone, Copy, Default)]
struct Group {
    start: u32,
    len: u32,
    n_inserted: u32,
}

impl Occurrences {
    /// `keys` has a key for each token. Tokens whose key is at least `n_keys` are skipped.
    pub(crate) fn new(corpus: &Corpus, keys: &[Symbol], n_keys: usize) -> Self {
        let (mut grouped, mut in_corpus_order) = (Vec::new(), Vec::new());
        let (mut groups, mut keyed) = (vec![Group::default(); n_keys], Vec::new());
        for segment in pieces(corpus) {
            let pairs =
                get_token_range(corpus, &segment).map(|idx| (idx as u32, keys[idx] as usize));
            keyed.clear();
            keyed.extend(pairs.filter(|&(_, key)| key < n_keys));
            keyed
                .iter()
                .for_each(|&(_, key)| groups[key] = Group::default());
            keyed.iter().for_each(|&(_, key)| groups[key].len += 1);
            keyed.retain(|&(_, key)| groups[key].len > 1);
            let mut end = grouped.len() as u32;
            grouped.resize(grouped.len() + keyed.len(), 0);
            for &(token, key) in &keyed {
                let group = &mut groups[key];
                if group.n_inserted == 0 {
                    (group.start, end) = (end, end + group.len);
                }
                let position = group.start + group.n_inserted;
                grouped[position as usize] = token;
                in_corpus_order.push(Occurrence {
                    token,
                    position,
                    n_before: group.n_inserted.min(MAX_NEIGHBOURS as u32) as u8,
                    n_after: (group.len - 1 - group.n_inserted).min(MAX_NEIGHBOURS as u32) as u8,
                });
                group.n_inserted += 1;
            }
        }
        Self {
            n_tokens: keys.len(),
            grouped,
            in_corpus_order,
        }
    }

    /// Returns the set of values at each token's neighbours. `values` is parallel to `grouped`, and `symbols`
    /// maps each value to its output symbol.
    pub(crate) fn extract_elsewhere(&self, values: &[Symbol], symbols: &[Symbol]) -> Track {
        let (mut members, mut token_indices, mut len) = (Vec::new(), Vec::new(), 0);
        let mut last_token_of_value = vec![u32::MAX; symbols.len()];
        for occurrence in &self.in_corpus_order {
            members.resize(len + 2 * MAX_NEIGHBOURS + 1, UNKNOWN);
            token_indices.truncate(len);
            token_indices.extend([occurrence.token; 2 * MAX_NEIGHBOURS]);
            let positions = occurrence.positions();
            for (position, &value) in positions.clone().zip(&values[positions]) {
                let (last, symbol) = (
                    &mut last_token_of_value[value as usize],
                    symbols[value as usize],
                );
                let is_new =
                    (position != occurrence.position as usize) & (*last != occurrence.token);
                *last = std::hint::select_unpredictable(is_new, occurrence.token, *last);
                members[len] = symbol;
                len += usize::from(is_new & (symbol != UNKNOWN));
            }
        }
        members.truncate(len);
        token_indices.truncate(len);
        Track::from_sets(members, token_indices)
    }

    /// Like `extract_elsewhere`, but returns only the most frequent value, or `none` without neighbours.
    pub(crate) fn extract_usual(
        &self,
        values: &[Symbol],
        symbols: &[Symbol],
        none: Symbol,
    ) -> Track {
        // Neighbours usually agree. A prefix sum of value changes detects that in constant time.
        let steps = values.iter().zip(values.iter().skip(1));
        let changes = steps.scan(0u32, |n_changes, (a, b)| {
            *n_changes += u32::from(a != b);
            Some(*n_changes)
        });
        let changes = Vec::from_iter([0].into_iter().chain(changes));
        let mut usual = vec![none; self.n_tokens];
        for occurrence in &self.in_corpus_order {
            let (positions, own) = (occurrence.positions(), occurrence.position as usize);
            let value = if changes[positions.start] == changes[positions.end - 1] {
                values[own]
            } else {
                find_most_frequent(
                    &values[positions.start..own],
                    &values[own + 1..positions.end],
                )
            };
            usual[occurrence.token as usize] = symbols[value as usize];
        }
        Track::from_symbols(usual)
    }
}

impl Occurrence {
    /// Returns the indices in `grouped` of the token and its neighbours.
    fn positions(&self) -> Range<usize> {
        let position = self.position as usize;
        position - usize::from(self.n_before)..position + 1 + usize::from(self.n_after)
    }
}

/// A tie goes to the nearest value before the token, and then to the nearest after it.
fn find_most_frequent(before: &[Symbol], after: &[Symbol]) -> Symbol {
    // A fixed length lets the counting vectorise.
    let mut all = [UNKNOWN; (2 * MAX_NEIGHBOURS).next_multiple_of(4)];
    for (slot, &value) in all.iter_mut().zip(before.iter().rev().chain(after)) {
        *slot = value;
    }
    let count = |value: &Symbol| -> u32 { all.iter().map(|other| u32::from(other == value)).sum() };
    let found = all[..before.len() + after.len()].iter().copied();
    found.rev().max_by_key(count).unwrap_or(UNKNOWN)
}
