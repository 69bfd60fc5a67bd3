//! Counts the types that the text of each span has elsewhere in its segment.

use instances::{FastMap, Symbol, UNKNOWN};
use smallvec::SmallVec;

use crate::symbols::{NO_TYPE, OUTSIDE};

/// Longer chunks are neither searched for elsewhere nor split into subspans.
pub(crate) const MAX_TEXT_TOKENS: usize = 8;

/// Spans are indexed by their order in the segment, and distinct texts by their first appearance.
pub(crate) struct DocumentStats<'a> {
    kinds: &'a [Symbol],
    text_ids: FastMap<&'a [Symbol], usize>,
    text_of_span: Vec<usize>,
    texts: Vec<TextStats>,
}

/// Type counts of the spans with one text, of the chunks that contain it, and of the chunks that it contains.
#[derive(Clone, Default)]
struct TextStats {
    own: TypeCounts,
    longer: TypeCounts,
    shorter: TypeCounts,
}

/// Types and their counts, in order of first appearance.
#[derive(Clone, Default)]
struct TypeCounts(SmallVec<(Symbol, u32), 2>);

impl<'a> DocumentStats<'a> {
    /// Takes the words and the type of each span.
    pub(crate) fn new(words: &[&'a [Symbol]], kinds: &'a [Symbol]) -> Self {
        let mut text_ids = FastMap::with_capacity_and_hasher(words.len(), Default::default());
        let mut texts = Vec::<TextStats>::with_capacity(words.len());
        let mut distinct = Vec::with_capacity(words.len());
        let mut text_of_span = Vec::with_capacity(words.len());
        for (&text, &kind) in words.iter().zip(kinds) {
            let text_id = *text_ids.entry(text).or_insert_with(|| {
                texts.push(TextStats::default());
                distinct.push(text);
                texts.len() - 1
            });
            texts[text_id].own.add(kind, 1);
            text_of_span.push(text_id);
        }
        for (whole, text) in distinct
            .iter()
            .enumerate()
            .filter(|(_, text)| text.len() <= MAX_TEXT_TOKENS)
        {
            let parts = (1..text.len()).flat_map(|length| text.windows(length));
            for &part in parts.filter_map(|part| text_ids.get(part)) {
                if let Ok([whole, part]) = texts.get_disjoint_mut([whole, part]) {
                    part.longer.add_chunks(&whole.own);
                    whole.shorter.add_chunks(&part.own);
                }
            }
        }
        Self {
            kinds,
            text_ids,
            text_of_span,
            texts,
        }
    }

    /// The most frequent type of the other spans with this text, and its count. A tie goes to the
    /// span's own type, then to the earliest.
    pub(crate) fn find_most_frequent_type(&self, span_idx: usize) -> (Symbol, usize) {
        let own = self.kinds[span_idx];
        let counts = self.get_stats(span_idx).own.0.iter().rev();
        let others = counts.map(|&(kind, count)| (kind, count as usize - usize::from(kind == own)));
        others
            .filter(|&(_, count)| count > 0)
            .max_by_key(|&(kind, count)| (count, kind == own))
            .unwrap_or((NO_TYPE, 0))
    }

    /// The number of other spans with this text and this type.
    pub(crate) fn count_same_type(&self, span_idx: usize) -> usize {
        let mut counts = self.get_stats(span_idx).own.0.iter();
        counts
            .find(|&&(kind, _)| kind == self.kinds[span_idx])
            .map_or(0, |&(_, count)| count as usize - 1)
    }

    /// The most frequent type of the longer chunks that hold this text.
    pub(crate) fn find_type_of_longer(&self, span_idx: usize) -> Symbol {
        self.get_stats(span_idx).longer.find_most_frequent()
    }

    /// The most frequent type of the chunks whose text is a part of this one.
    pub(crate) fn find_type_of_shorter(&self, span_idx: usize) -> Symbol {
        self.get_stats(span_idx).shorter.find_most_frequent()
    }

    /// Whether a chunk has this text.
    pub(crate) fn is_chunk(&self, text: &[Symbol]) -> bool {
        !text.contains(&UNKNOWN)
            && self.text_ids.get(text).is_some_and(|&text_id| {
                self.texts[text_id]
                    .own
                    .0
                    .iter()
                    .any(|&(kind, _)| kind != OUTSIDE)
            })
    }

    fn get_stats(&self, span_idx: usize) -> &TextStats {
        &self.texts[self.text_of_span[span_idx]]
    }
}

impl TypeCounts {
    fn add(&mut self, kind: Symbol, count: u32) {
        match self.0.iter_mut().find(|(other, _)| *other == kind) {
            Some((_, total)) => *total = total.saturating_add(count),
            None => self.0.push((kind, count)),
        }
    }

    fn add_chunks(&mut self, other: &Self) {
        for &(kind, count) in other.0.iter().filter(|&&(kind, _)| kind != OUTSIDE) {
            self.add(kind, count);
        }
    }

    fn find_most_frequent(&self) -> Symbol {
        self.0
            .iter()
            .rev()
            .max_by_key(|&&(_, count)| count)
            .map_or(NO_TYPE, |&(kind, _)| kind)
    }
}
