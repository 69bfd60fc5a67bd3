use instances::{Groups, Symbol, UNKNOWN};

use crate::Error;
use crate::error::{check_length, check_table};

/// A classifier's predictions for consecutive sentences: one class n-gram per token.
#[derive(Clone, Copy, Debug)]
pub struct NgramPredictions<'a> {
    n: usize,
    table: &'a [Option<Symbol>],
    classes: &'a [Symbol],
    distances: &'a [f64],
    sentences: &'a Groups,
}

/// A predicted n-gram, relative to one token that it overlaps (the focus).
#[derive(Clone, Copy)]
pub(crate) struct Overlap {
    pub class: Symbol,
    /// The label that it gives the focus, or `None` if it marks that position as outside the
    /// sentence.
    pub label: Option<Symbol>,
    pub distance: f64,
}

impl<'a> NgramPredictions<'a> {
    /// `table` has `n` entries for each n-gram class, left to right: a label, or `None` for a
    /// position outside the sentence. `classes` and `distances` give each token's predicted class
    /// and nearest-neighbour distance (or any score for which lower means more confident).
    ///
    /// # Errors
    /// If `n` is even, the lengths are inconsistent, a label is [`UNKNOWN`], a distance is NaN, or
    /// a predicted class is not in `table` or has no middle label.
    pub fn new(
        n: usize,
        table: &'a [Option<Symbol>],
        classes: &'a [Symbol],
        distances: &'a [f64],
        sentences: &'a Groups,
    ) -> Result<Self, Error> {
        check_table(n, table)?;
        if table.contains(&Some(UNKNOWN)) {
            return Err(Error::UnknownLabel("n-gram classes"));
        }
        check_length("predicted classes", sentences.n_rows(), classes.len())?;
        check_length("distances", sentences.n_rows(), distances.len())?;
        let middles: Vec<_> = table.chunks(n).map(|ngram| ngram[n / 2]).collect();
        for (token, (&class, distance)) in classes.iter().zip(distances).enumerate() {
            if !matches!(middles.get(class as usize), Some(Some(_))) {
                return Err(Error::Class { token, class });
            }
            if distance.is_nan() {
                return Err(Error::Distance { token });
            }
        }
        Ok(Self {
            n,
            table,
            classes,
            distances,
            sentences,
        })
    }

    pub(crate) fn n(&self) -> usize {
        self.n
    }

    pub(crate) fn n_tokens(&self) -> usize {
        self.classes.len()
    }

    /// The n-gram of each class.
    pub(crate) fn ngrams(&self) -> impl Iterator<Item = &'a [Option<Symbol>]> {
        self.table.chunks(self.n)
    }

    /// Calls `visit` for each token with the n predictions that overlap it, from the leftmost to
    /// the rightmost. Those that would lie beyond its sentence are `None`.
    pub(crate) fn map_tokens<T>(&self, mut visit: impl FnMut(&[Option<Overlap>]) -> T) -> Vec<T> {
        let mut results = Vec::with_capacity(self.n_tokens());
        let mut overlaps = Vec::new();
        for sentence in self.sentences.iter() {
            for focus in sentence.clone() {
                overlaps.clear();
                overlaps.extend((0..self.n).map(|position| {
                    let token = (focus + position).checked_sub(self.n / 2)?;
                    sentence
                        .contains(&token)
                        .then(|| self.get_overlap(token, position))
                }));
                results.push(visit(&overlaps));
            }
        }
        results
    }

    fn get_overlap(&self, token: usize, position: usize) -> Overlap {
        let class = self.classes[token];
        Overlap {
            class,
            // The focus is the last position of the leftmost n-gram.
            label: self.table[class as usize * self.n + (self.n - 1 - position)],
            distance: self.distances[token],
        }
    }
}

/// The label that one of a token's overlapping predictions gives it, if any.
pub(crate) fn focus_label(overlap: &Option<Overlap>) -> Option<Symbol> {
    overlap.and_then(|overlap| overlap.label)
}
