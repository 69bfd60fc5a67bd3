//! Which sentences an experiment trains on, and which it scores.

use anyhow::Result;
use chunkwright::{Observer, unobserved};
use instances::{Folds, Groups};
use iob_io::Corpus;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use windowing::find_fold_groups;

use crate::corpora::{Split, Summary};
use crate::reproduce::stages::Stages;

/// A training set with its test set, or a cross-validation.
pub struct Design {
    pub summary: Summary,
    /// Every sentence that is scored.
    pub gold: Corpus,
    pub folds: Vec<Fold>,
}

pub struct Fold {
    pub train: Corpus,
    pub test: Corpus,
    /// The index in `Design::gold` of each token of `test`.
    token_indices: Vec<usize>,
}

impl Design {
    pub fn from_split(split: Split) -> Result<Self> {
        Ok(Self {
            summary: split.summarise()?,
            gold: split.test.clone(),
            folds: vec![Fold {
                token_indices: (0..split.test.n_tokens()).collect(),
                train: split.train,
                test: split.test,
            }],
        })
    }

    /// Scores all sentences of both parts of `split`, in `fold_count` folds that keep documents whole.
    pub fn cross_validate(split: Split, fold_count: usize, seed: u64) -> Result<Self> {
        let summary = split.summarise()?;
        let mut gold = split.train;
        gold.append(&split.test)?;
        let documents = find_fold_groups(&gold, fold_count);
        let groups = Groups::from_lengths(documents.iter().map(ExactSizeIterator::len));
        let assignment = Folds::new(&groups, fold_count, seed)?;
        let mut folds = Vec::new();
        for (train, test) in (0..fold_count).map(|fold| assignment.split(fold)) {
            let tokens = test
                .iter()
                .flat_map(|&idx| gold.sentence(idx).token_range());
            folds.push(Fold {
                token_indices: tokens.collect(),
                train: gold.select(train)?,
                test: gold.select(test)?,
            });
        }
        let summary = Summary {
            train_tokens: gold.n_tokens() * (fold_count - 1) / fold_count,
            test_tokens: gold.n_tokens(),
            ..summary
        };
        Ok(Self {
            summary,
            gold,
            folds,
        })
    }

    /// Runs the stage `name`, which calls `compute` with the index of each fold.
    pub fn run_stage<T: Serialize + DeserializeOwned + Send>(
        &self,
        stages: &mut Stages,
        name: &str,
        compute: impl Fn(usize, Observer<'_>) -> Result<T, chunkwright::Error> + Sync,
    ) -> Result<Vec<T>> {
        stages.run(name, |observer| match self.folds.len() {
            1 => Ok(vec![compute(0, observer)?]),
            fold_count => (0..fold_count)
                .into_par_iter()
                .map(|fold| compute(fold, &mut unobserved))
                .collect(),
        })
    }

    /// Puts the values for each fold's test tokens in the order of `gold`.
    pub fn merge_folds<T: Clone + Default>(
        &self,
        by_fold: impl IntoIterator<Item = Vec<T>>,
    ) -> Vec<T> {
        let mut merged = vec![T::default(); self.gold.n_tokens()];
        for (fold, values) in self.folds.iter().zip(by_fold) {
            for (&index, value) in fold.token_indices.iter().zip(values) {
                merged[index] = value;
            }
        }
        merged
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cross_validation_tests_each_sentence_of_the_sample_once_and_keeps_documents_whole() {
        let design = Design::cross_validate(Split::sample().unwrap(), 5, 0).unwrap();
        let list_words = |corpus: &Corpus| {
            let words = corpus.sentences().flat_map(|sentence| sentence.column(0));
            Vec::from_iter(words.map(str::to_owned))
        };
        let tested = design.merge_folds(design.folds.iter().map(|fold| list_words(&fold.test)));
        assert_eq!(tested, list_words(&design.gold));
        assert_eq!(design.gold.n_sentences(), 950);
        for Fold { train, test, .. } in &design.folds {
            assert_eq!(
                train.n_tokens() + test.n_tokens(),
                design.summary.test_tokens
            );
            let document_count = train.marked_documents().count() + test.marked_documents().count();
            assert_eq!(document_count, 97);
        }
    }
}
