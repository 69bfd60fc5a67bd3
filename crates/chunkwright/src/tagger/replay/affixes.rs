//! Common prefixes and suffixes for the stand-ins of rare words, so that spelling features are replayed too.

use std::collections::BTreeMap;

use instances::{FastMap, SeededRng};
use iob_io::{Corpus, Tag};
use rand::seq::SliceRandom;
use windowing::{DocumentCount, DocumentIndex, is_identifier};

/// The longest prefix and the longest suffix, in characters.
const MAX_AFFIX_LENGTH: usize = 4;

/// A prefix and a suffix for each word that `is_masked`, each of which occurs in enough documents to
/// be common. The suffix is the word's own. The prefix is that of a random masked word with the same
/// type of label, so the two do not identify a word.
pub(super) fn choose_affixes<'a>(
    corpus: &'a Corpus,
    documents: &DocumentIndex,
    is_masked: impl Fn(&str) -> bool,
    random: &mut SeededRng,
) -> FastMap<&'a str, [&'a str; 2]> {
    let mut counts = [(); 2].map(|()| FastMap::<&str, DocumentCount>::default());
    let mut type_of_word = BTreeMap::new();
    for sentence in corpus.sentences() {
        let tokens = sentence
            .token_range()
            .zip(sentence.column(0))
            .zip(sentence.labels());
        for ((token_idx, word), label) in tokens {
            if is_masked(word) && !is_identifier([word]) {
                type_of_word
                    .entry(word)
                    .or_insert_with(|| Tag::parse(label).kind().unwrap_or(label));
                for affixes in list_affixes(word) {
                    for (counts, affix) in counts.iter_mut().zip(affixes) {
                        documents.count_occurrence(token_idx, counts.entry(affix).or_default());
                    }
                }
            }
        }
    }
    let find_longest = |word: &'a str, side: usize| {
        let affixes = list_affixes(word).map(|affixes| affixes[side]);
        affixes
            .take_while(|affix| !counts[side][affix].is_rare())
            .last()
            .unwrap_or_default()
    };
    // Only words with the same initial case exchange prefixes, which keeps their shape.
    let mut groups = BTreeMap::<_, Vec<&str>>::new();
    for (word, kind) in type_of_word {
        groups
            .entry((kind, word.starts_with(char::is_uppercase)))
            .or_default()
            .push(word);
    }
    let mut chosen = FastMap::default();
    for words in groups.into_values() {
        let mut prefixes = Vec::from_iter(words.iter().map(|word| find_longest(word, 0)));
        prefixes.shuffle(random);
        chosen.extend(
            words
                .into_iter()
                .zip(prefixes)
                .map(|(word, prefix)| (word, [prefix, find_longest(word, 1)])),
        );
    }
    chosen
}

/// The prefix and the suffix of each length from 1, up to [`MAX_AFFIX_LENGTH`] and half of `word`.
fn list_affixes(word: &str) -> impl Iterator<Item = [&str; 2]> {
    let starts = word.char_indices().map(|(start, _)| start);
    let bounds = starts.clone().skip(1).zip(starts.rev());
    let length = MAX_AFFIX_LENGTH.min(word.chars().count() / 2);
    bounds
        .take(length)
        .map(|(end, start)| [&word[..end], &word[start..]])
}
