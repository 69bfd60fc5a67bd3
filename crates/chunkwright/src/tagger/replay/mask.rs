//! Replacing the rare words and phrases of a corpus by random ones of the same form.

use std::collections::BTreeMap;
use std::iter::repeat_with;
use std::ops::RangeInclusive;

use instances::{FastMap, SeededRng, create_rng};
use iob_io::Corpus;
use rand::seq::{IndexedRandom, SliceRandom};
use windowing::{DocumentCount, DocumentIndex};
use xxhash_rust::xxh3::Xxh3;

use super::affixes::choose_affixes;
use super::build::Content;

/// A replacement character is of the first of these classes that has the original.
const CHARACTER_CLASSES: [fn(char) -> bool; 4] = [
    char::is_lowercase,
    char::is_uppercase,
    char::is_numeric,
    char::is_alphabetic,
];

/// How often a replacement is drawn in search of one that is not taken. Short cells have few.
const MAX_DRAWS: usize = 16;

/// A replacement does not contain a masked word of this many bytes, which a search of the file would
/// take for a leak. Longer words do not arise by chance.
const AVOIDED_LENGTHS: RangeInclusive<usize> = 4..=10;

/// Draws the replacements for one corpus.
pub(super) struct Masker<'a> {
    /// The replacement of each rare cell, and whether it differs from all other cells and replacements.
    replacements: FastMap<&'a str, (String, bool)>,
    /// For each of [`CHARACTER_CLASSES`], the characters of the corpus's distinct cells.
    pools: [Vec<char>; 4],
    random: SeededRng,
}

impl<'a> Masker<'a> {
    /// A cell is masked if it is rare in `documents`, or if it is not `is_allowed`.
    pub fn new(
        corpus: &'a Corpus,
        documents: &DocumentIndex,
        n_columns: usize,
        is_allowed: impl Fn(&str) -> bool,
    ) -> Self {
        let mut counts = FastMap::<&str, DocumentCount>::default();
        for sentence in corpus.sentences() {
            for column in 0..n_columns {
                for (token_idx, cell) in sentence.token_range().zip(sentence.column(column)) {
                    documents.count_occurrence(token_idx, counts.entry(cell).or_default());
                }
            }
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_unstable_by_key(|&(cell, _)| cell);

        // With a known seed, the draws could be replayed to find where each original stood.
        let (mut hasher, mut pools) = (Xxh3::new(), CHARACTER_CLASSES.map(|_| Vec::new()));
        for (cell, _) in &counts {
            hasher.update(cell.as_bytes());
            for character in cell.chars() {
                find_class(character)
                    .into_iter()
                    .for_each(|class| pools[class].push(character));
            }
        }
        let mut masker = Self {
            replacements: FastMap::default(),
            pools,
            random: create_rng(hasher.digest()),
        };
        let mut taken = FastMap::from_iter(counts.iter().map(|&(cell, _)| (cell.to_owned(), ())));
        counts.retain(|&(cell, count)| count.is_rare() || !is_allowed(cell));
        let masked = FastMap::from_iter(counts.iter().copied());
        let affixes = choose_affixes(
            corpus,
            documents,
            |word| masked.contains_key(word),
            &mut masker.random,
        );
        let avoided = FastMap::from_iter(counts.iter().map(|(cell, _)| (cell.to_lowercase(), ())));
        let has_masked_word = |draw: &str| {
            let draw = draw.to_lowercase();
            let mut ranges = AVOIDED_LENGTHS
                .flat_map(|length| (0..draw.len()).map(move |start| start..start + length));
            ranges.any(|range| {
                draw.get(range)
                    .is_some_and(|part| avoided.contains_key(part))
            })
        };
        for (cell, _) in counts {
            let affixes = affixes.get(cell).copied().unwrap_or_default();
            let mut draws = repeat_with(|| masker.draw_between(cell, affixes)).take(MAX_DRAWS);
            let replacement =
                match draws.find(|draw| !taken.contains_key(draw) && !has_masked_word(draw)) {
                    Some(unique) => (unique, true),
                    None => (masker.draw_replacement(cell), false),
                };
            taken.insert(replacement.0.clone(), ());
            masker.replacements.insert(cell, replacement);
        }
        masker
    }

    /// Each masked cell that its replacement identifies, with that replacement, in any order.
    pub fn unique_replacements(&self) -> impl Iterator<Item = (&'a str, &str)> {
        let unique = self
            .replacements
            .iter()
            .filter(|(_, (_, is_unique))| *is_unique);
        unique.map(|(&cell, (replacement, _))| (cell, replacement.as_str()))
    }

    /// Masks the rare cells of distinct `segments`, and recombines the tokens of each that
    /// `is_rare` and still shows several words.
    pub fn mask_segments(
        &mut self,
        segments: &mut [Content<'a>],
        is_rare: impl Fn(usize) -> bool,
        n_columns: usize,
    ) {
        // A rare phrase of common words, such as a first name with a surname, is private too.
        let mut phrases_by_class = BTreeMap::<&str, Vec<usize>>::new();
        for (idx, segment) in segments.iter_mut().enumerate() {
            let words = segment.cells.iter().step_by(n_columns);
            let readable_words =
                words.filter(|word| !self.replacements.contains_key(word.as_ref()));
            let shows_phrase = readable_words.count() > 1;
            for cell in &mut segment.cells {
                if let Some((replacement, _)) = self.replacements.get(cell.as_ref()) {
                    *cell = replacement.clone().into();
                }
            }
            if shows_phrase && is_rare(idx) {
                phrases_by_class.entry(segment.class).or_default().push(idx);
            }
        }
        let join_words = |segment: &Content<'_>| -> String {
            segment
                .cells
                .iter()
                .step_by(n_columns)
                .map(AsRef::as_ref)
                .collect()
        };
        let all_phrases = phrases_by_class.values().flatten();
        let originals =
            FastMap::from_iter(all_phrases.map(|&idx| (join_words(&segments[idx]), ())));
        for indices in phrases_by_class.values() {
            self.shuffle_tokens(segments, indices, n_columns);
            for &idx in indices {
                if originals.contains_key(&join_words(&segments[idx])) {
                    let cells = &mut segments[idx].cells;
                    let last_word = cells.len() - n_columns;
                    cells[last_word] = self.draw_replacement(&cells[last_word]).into();
                }
            }
        }
    }

    /// Exchanges first tokens, inner tokens and last tokens among the segments at `indices`.
    fn shuffle_tokens(
        &mut self,
        segments: &mut [Content<'a>],
        indices: &[usize],
        n_columns: usize,
    ) {
        let mut positions = [(); 3].map(|()| Vec::new());
        for &idx in indices {
            let cell_count = segments[idx].cells.len();
            for start in (0..cell_count).step_by(n_columns) {
                let role = usize::from(start > 0) + usize::from(start + n_columns == cell_count);
                positions[role].push((idx, start..start + n_columns));
            }
        }
        for positions in positions {
            let tokens =
                (positions.iter()).map(|(idx, cells)| segments[*idx].cells[cells.clone()].to_vec());
            let mut tokens = Vec::from_iter(tokens);
            tokens.shuffle(&mut self.random);
            for ((idx, cells), token) in positions.into_iter().zip(tokens) {
                segments[idx].cells[cells].clone_from_slice(&token);
            }
        }
    }

    /// A replacement for `cell` that ends in its own `suffix`, and starts with as much of `prefix`
    /// as leaves two random characters.
    fn draw_between(&mut self, cell: &str, [prefix, suffix]: [&str; 2]) -> String {
        let stem = self.draw_replacement(&cell[..cell.len() - suffix.len()]);
        let prefix = prefix.chars().take(stem.chars().count().saturating_sub(2));
        let rest = stem.chars().skip(prefix.clone().count());
        prefix.chain(rest).chain(suffix.chars()).collect()
    }

    /// `cell` with a random character of the same class in place of each letter and digit.
    fn draw_replacement(&mut self, cell: &str) -> String {
        let replace = |character| {
            let drawn =
                find_class(character).and_then(|class| self.pools[class].choose(&mut self.random));
            *drawn.unwrap_or(&character)
        };
        cell.chars().map(replace).collect()
    }
}

fn find_class(character: char) -> Option<usize> {
    CHARACTER_CLASSES.iter().position(|has| has(character))
}
