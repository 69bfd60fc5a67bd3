//! Enlarges a corpus, with the vocabulary size that Heaps' law predicts.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use iob_io::{Corpus, CorpusBuilder};
use rand::seq::IndexedRandom;

/// Words with at least this count are treated as function words, and are never replaced.
const MIN_FREQUENT_COUNT: usize = 20;

/// The words and labels of `corpus`, and then `factor - 1` copies with other words.
///
/// Heaps' law gives n tokens a vocabulary in proportion to n^β, and the corpus itself gives β. In a
/// copy, an infrequent word becomes a new one whenever the vocabulary is smaller than the law
/// predicts. Otherwise it becomes an earlier infrequent token with its label, so that new words
/// recur as real ones do.
pub fn grow_corpus(corpus: &Corpus, factor: usize, seed: u64) -> Result<Corpus> {
    let tokens = corpus.sentences().flat_map(|s| s.column(0).zip(s.labels()));
    let tokens = Vec::from_iter(tokens);
    let mut counts = BTreeMap::<&str, usize>::new();
    for (word, _) in &tokens {
        *counts.entry(word).or_default() += 1;
    }
    let first_half = BTreeSet::from_iter(tokens[..tokens.len() / 2].iter().map(|token| token.0));
    let beta = (counts.len() as f64 / first_half.len() as f64).log2();
    let expected_vocabulary_size =
        |n: usize| counts.len() as f64 * (n as f64 / tokens.len() as f64).powf(beta);

    let mut vocabulary = BTreeSet::from_iter(counts.keys().map(|&word| word.to_owned()));
    let mut pools = BTreeMap::<&str, Vec<String>>::new();
    let (mut builder, mut rng) = (
        CorpusBuilder::new(corpus.name()),
        instances::create_rng(seed),
    );
    let mut n_tokens = 0;
    for sentence in (0..factor).flat_map(|_| corpus.sentences()) {
        if sentence.starts_document() {
            builder.start_document();
        }
        for (original, label) in sentence.column(0).zip(sentence.labels()) {
            n_tokens += 1;
            let mut word = original.to_owned();
            if counts[original] < MIN_FREQUENT_COUNT {
                let pool = pools.entry(label).or_default();
                if let Some(other) = pool.choose(&mut rng).filter(|_| n_tokens > tokens.len()) {
                    let is_below_expected =
                        (vocabulary.len() as f64) < expected_vocabulary_size(n_tokens);
                    word = if is_below_expected {
                        blend_words(other, original)
                    } else {
                        other.clone()
                    };
                    vocabulary.insert(word.clone());
                }
                pool.push(word.clone());
            }
            builder.push_token(&[&word], Some(label))?;
        }
        builder.end_sentence();
    }
    Ok(builder.finish()?)
}

/// The first half of one word and the second half of another.
fn blend_words(first: &str, second: &str) -> String {
    let head = first.chars().take(first.chars().count().div_ceil(2));
    let tail = second.chars().skip(second.chars().count() / 2);
    head.chain(tail).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpora::Split;

    fn collect_words(corpus: &Corpus) -> Vec<&str> {
        corpus.sentences().flat_map(|s| s.column(0)).collect()
    }

    #[test]
    fn the_vocabulary_keeps_growing_at_its_own_rate() -> Result<()> {
        let corpus = Split::sample()?.train;
        let grown = grow_corpus(&corpus, 4, 1)?;
        let (n, all) = (corpus.n_tokens(), collect_words(&grown));
        assert_eq!((all.len(), &all[..n]), (4 * n, &collect_words(&corpus)[..]));
        let sizes = [n / 2, n, 2 * n, 4 * n].map(|n| BTreeSet::from_iter(&all[..n]).len() as f64);
        for pair in sizes.windows(2) {
            assert!((pair[1] / pair[0] - sizes[1] / sizes[0]).abs() < 0.02);
        }
        assert_eq!(all, collect_words(&grow_corpus(&corpus, 4, 1)?));
        Ok(())
    }
}
