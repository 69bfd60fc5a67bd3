use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::{Error, create_rng};

/// Runs of consecutive rows that a split must keep together, such as the windows of a sentence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Groups {
    ends: Vec<usize>,
}

impl Groups {
    /// Groups of the given sizes, one after another from row 0.
    pub fn from_lengths(lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut end = 0;
        let ends = lengths.into_iter().map(|length| {
            end += length;
            end
        });
        Self {
            ends: ends.collect(),
        }
    }

    /// The number of groups.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no groups.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The number of rows in all groups.
    pub fn n_rows(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// The rows of one group.
    ///
    /// # Panics
    /// Like a slice, if `group_idx` is out of range.
    pub fn rows(&self, group_idx: usize) -> Range<usize> {
        let start = group_idx
            .checked_sub(1)
            .map_or(0, |previous| self.ends[previous]);
        start..self.ends[group_idx]
    }

    /// The rows of each group, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
        (0..self.len()).map(|group_idx| self.rows(group_idx))
    }

    /// The indices of the groups that hold a row, in an order that depends only on `seed`.
    pub fn shuffled(&self, seed: u64) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.len())
            .filter(|&idx| !self.rows(idx).is_empty())
            .collect();
        order.shuffle(&mut create_rng(seed));
        order
    }
}

/// A split of rows into n folds that keeps each group whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folds {
    n_folds: usize,
    fold_of_row: Vec<usize>,
}

impl Folds {
    /// Shuffles the groups, and gives each in turn to the fold with the fewest rows.
    ///
    /// # Errors
    /// [`Error::Folds`] for fewer than two folds, or fewer non-empty groups than folds.
    pub fn new(groups: &Groups, n_folds: usize, seed: u64) -> Result<Self, Error> {
        let order = groups.shuffled(seed);
        if n_folds < 2 || order.len() < n_folds {
            return Err(Error::Folds {
                folds: n_folds,
                groups: order.len(),
            });
        }
        let mut smallest: BinaryHeap<_> = (0..n_folds).map(|fold| Reverse((0, fold))).collect();
        let mut fold_of_row = vec![0; groups.n_rows()];
        for rows in order.into_iter().map(|group_idx| groups.rows(group_idx)) {
            if let Some(mut top) = smallest.peek_mut() {
                let (size, fold) = &mut top.0;
                *size += rows.len();
                fold_of_row[rows].fill(*fold);
            }
        }
        Ok(Self {
            n_folds,
            fold_of_row,
        })
    }

    /// The number of folds.
    pub fn n_folds(&self) -> usize {
        self.n_folds
    }

    /// The rows outside `fold` and the rows in it, both in ascending order.
    pub fn split(&self, fold: usize) -> (Vec<usize>, Vec<usize>) {
        (0..self.fold_of_row.len()).partition(|&row_idx| self.fold_of_row[row_idx] != fold)
    }

    /// One prediction for every row, in row order, each made without that row's fold.
    ///
    /// `predict` is called once a fold with the fold's number, the rows to train on and the rows
    /// to predict. Folds run one after another, which keeps one model in memory at a time; the
    /// learners use the threads.
    ///
    /// # Errors
    /// The first error of `predict`, or [`Error::Length`] if it does not answer every row.
    pub fn held_out<T, E: From<Error>>(
        &self,
        mut predict: impl FnMut(usize, &[usize], &[usize]) -> Result<Vec<T>, E>,
    ) -> Result<Vec<T>, E> {
        let by_fold = (0..self.n_folds).map(|fold| self.predict(fold, &mut predict));
        Ok(self.in_row_order(by_fold.collect::<Result<_, _>>()?))
    }

    /// [`held_out`](Self::held_out) for learners that use one thread: a fold for each of rayon's
    /// threads at a time. `report` is called on the calling thread with the number of finished folds.
    ///
    /// # Errors
    /// As for `held_out`, and the first error of `report`.
    pub fn par_held_out<T: Send, E: From<Error> + Send>(
        &self,
        predict: impl Fn(usize, &[usize], &[usize]) -> Result<Vec<T>, E> + Sync,
        mut report: impl FnMut(usize) -> Result<(), E>,
    ) -> Result<Vec<T>, E> {
        let mut by_fold = Vec::with_capacity(self.n_folds);
        for batch in Vec::from_iter(0..self.n_folds).chunks(rayon::current_num_threads()) {
            report(by_fold.len())?;
            let batch = batch.par_iter().map(|&fold| self.predict(fold, &predict));
            for predictions in batch.collect::<Vec<_>>() {
                by_fold.push(predictions?);
            }
        }
        Ok(self.in_row_order(by_fold))
    }

    fn predict<T, E: From<Error>>(
        &self,
        fold: usize,
        predict: impl FnOnce(usize, &[usize], &[usize]) -> Result<Vec<T>, E>,
    ) -> Result<Vec<T>, E> {
        let (train_rows, test_rows) = self.split(fold);
        let predictions = predict(fold, &train_rows, &test_rows)?;
        let (rows, found) = (test_rows.len(), predictions.len());
        if rows != found {
            return Err(Error::Length { rows, found }.into());
        }
        Ok(predictions)
    }

    fn in_row_order<T>(&self, by_fold: Vec<Vec<T>>) -> Vec<T> {
        let mut by_fold = Vec::from_iter(by_fold.into_iter().map(Vec::into_iter));
        let folds = self.fold_of_row.iter();
        folds.filter_map(|&fold| by_fold[fold].next()).collect()
    }
}
