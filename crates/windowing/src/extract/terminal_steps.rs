//! Evaluates `captype`, `ngramsN`, `lexicon`, `entities` and `gazetteer`.

use instances::FastMap;
use iob_io::Corpus;

use crate::extract::distinct_cells::DistinctCells;
use crate::extract::transform::{Cell, classify_capitalisation, split_graphemes};
use crate::limits::MAX_CHARACTER_NGRAMS;
use crate::resources::phrase_trie::PhraseLookup;
use crate::symbols::PADDING;
use crate::symbols::lookup::SymbolLookup;
use crate::symbols::track::{Track, deduplicate_known};

/// N-gram sets are copied in blocks of this length: fixed-size copies are fastest, and few words need two.
const COPY_BLOCK_LEN: usize = 16;

/// A column after a source's transforms.
pub(crate) struct TransformedColumn<'a> {
    pub(crate) corpus: &'a Corpus,
    pub(crate) distinct: &'a DistinctCells,
    /// One for each of `distinct`.
    pub(crate) cells: Vec<Cell<'a>>,
}

impl TransformedColumn<'_> {
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.iter().map(|cell| cell.text)
    }

    pub(crate) fn extract_captypes(&self, mut lookup: impl SymbolLookup) -> Track {
        let words = Vec::from_iter(self.texts().map(|word| {
            let captypes = classify_capitalisation(word).map(|captype| lookup.get_symbol(captype));
            (captypes, word.contains(char::is_alphanumeric))
        }));
        let mut symbols = Vec::with_capacity(self.corpus.n_tokens());
        for sentence in self.corpus.sentences() {
            // The word after an opening quote or dash still counts as sentence-initial.
            let mut has_earlier_word = false;
            symbols.extend(sentence.token_range().map(|idx| {
                let &(captypes, is_word) = self.distinct.get_for_token(&words, idx);
                let captype = captypes[usize::from(has_earlier_word)];
                has_earlier_word |= is_word;
                captype
            }));
        }
        Track::from_symbols(symbols)
    }

    pub(crate) fn extract_ngrams(&self, n: usize, mut lookup: impl SymbolLookup) -> Track {
        let (mut ngrams, mut bounds) = (Vec::with_capacity(6 * self.cells.len()), Vec::new());
        let mut ranges = Vec::from_iter(self.cells.iter().map(|&Cell { text, ascii_lower }| {
            let first = ngrams.len();
            if ascii_lower.is_some() {
                let starts = 0..(text.len() + 1).saturating_sub(n).min(MAX_CHARACTER_NGRAMS);
                ngrams.extend(starts.map(|start| &text[start..start + n]));
            } else {
                bounds.clear();
                bounds.push(0);
                for character in split_graphemes(text).take(MAX_CHARACTER_NGRAMS + n - 1) {
                    bounds.push(bounds[bounds.len() - 1] + character.len());
                }
                ngrams.extend(bounds.windows(n + 1).map(|ends| &text[ends[0]..ends[n]]));
            }
            first..ngrams.len()
        }));
        let mut sets = lookup.get_symbols(ngrams.iter().copied());
        for range in &mut ranges {
            range.end = range.start + deduplicate_known(&mut sets[range.clone()]);
        }
        sets.extend([PADDING; COPY_BLOCK_LEN]);
        let n_members: usize = self
            .distinct
            .map_to_tokens(&ranges)
            .map(ExactSizeIterator::len)
            .sum();
        let [mut symbols, mut token_indices] =
            [(); 2].map(|()| vec![0; n_members + COPY_BLOCK_LEN]);
        let mut end = 0;
        for (token_offset, range) in (0..).zip(self.distinct.map_to_tokens(&ranges)) {
            // The next token's members overwrite the excess.
            for offset in (0..range.len().max(1)).step_by(COPY_BLOCK_LEN) {
                let members = &sets[range.start + offset..][..COPY_BLOCK_LEN];
                symbols[end + offset..][..COPY_BLOCK_LEN].copy_from_slice(members);
                token_indices[end + offset..][..COPY_BLOCK_LEN].fill(token_offset);
            }
            end += range.len();
        }
        symbols.truncate(end);
        token_indices.truncate(end);
        Track::from_sets(symbols, token_indices)
    }

    pub(crate) fn match_lexicon(
        &self,
        list: PhraseLookup<'_>,
        mut lookup: impl SymbolLookup,
    ) -> Track {
        let lower = Vec::from_iter(self.cells.iter().map(|word| word.lower()));
        let words = list.phrases.look_up_words(lower.iter().map(AsRef::as_ref));
        let values = ["not-inLex", "inLex"].map(|value| lookup.get_symbol(value));
        let mut symbols = Vec::with_capacity(self.corpus.n_tokens());
        for (sentence_idx, sentence) in self.corpus.sentences().enumerate() {
            symbols.extend(sentence.token_range().map(|idx| {
                // Lexicon entries are single words, so every child of the root ends an entry.
                let is_listed = match (
                    self.distinct.get_for_token(&words, idx).first,
                    list.held_out,
                ) {
                    (Some(node), Some(_)) => list.ends_phrase(node, sentence_idx),
                    (node, _) => node.is_some(),
                };
                values[usize::from(is_listed)]
            }));
        }
        Track::from_symbols(symbols)
    }

    /// Greedy longest match from left to right; matching resumes after each phrase.
    pub(crate) fn match_gazetteer(
        &self,
        list: PhraseLookup<'_>,
        mut lookup: impl SymbolLookup,
    ) -> Track {
        let words = list.phrases.look_up_words(self.texts());
        let mut symbols = vec![lookup.get_symbol("not-inGaz"); self.corpus.n_tokens()];
        let (mut value, mut symbols_of_node) = (String::new(), FastMap::default());
        for (sentence_idx, sentence) in self.corpus.sentences().enumerate() {
            let mut rest = sentence.token_range();
            while !rest.is_empty() {
                let remaining_words = rest
                    .clone()
                    .map(|idx| *self.distinct.get_for_token(&words, idx));
                let Some((length, node)) = list.find_longest_phrase(remaining_words, sentence_idx)
                else {
                    rest.start += 1;
                    continue;
                };
                // Held-out types depend on the sentence's fold.
                let [first, later] = match list.held_out {
                    Some(_) => &mut [None; 2],
                    None => symbols_of_node.entry(node).or_insert([None; 2]),
                };
                let mut symbol = |prefix| {
                    let kinds = list.find_most_frequent_types(node, sentence_idx);
                    value.clear();
                    value.push(prefix);
                    for (idx, kind) in kinds.iter().enumerate() {
                        value.push(if idx == 0 { '-' } else { '|' });
                        value.push_str(kind);
                    }
                    lookup.get_symbol(&value)
                };
                symbols[rest.start] = *first.get_or_insert_with(|| symbol('B'));
                if length > 1 {
                    symbols[rest.start..][1..length]
                        .fill(*later.get_or_insert_with(|| symbol('I')));
                }
                rest.start += length;
            }
        }
        Track::from_symbols(symbols)
    }
}
