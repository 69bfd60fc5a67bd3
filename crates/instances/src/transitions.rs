//! Which label sequences are well formed.

use serde::{Deserialize, Serialize};

use crate::Symbol;

/// The labels that may begin a sentence, follow one another, and end it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Allowed {
    first: Vec<bool>,
    /// `pairs[from * n_labels + to]`.
    pairs: Vec<bool>,
    last: Vec<bool>,
}

#[derive(Deserialize)]
struct Unchecked {
    first: Vec<bool>,
    pairs: Vec<bool>,
    last: Vec<bool>,
}

impl Allowed {
    /// Calls `allows(from, to)` for each pair of labels. `None` is the start of the
    /// sentence as `from`, and for its end as `to`.
    pub fn from_fn(
        n_labels: usize,
        allows: impl Fn(Option<Symbol>, Option<Symbol>) -> bool,
    ) -> Self {
        let labels = || (0..n_labels).map(|label| Some(label as Symbol));
        let pairs = labels().flat_map(|from| labels().map(move |to| (from, to)));
        Self {
            first: labels().map(|to| allows(None, to)).collect(),
            pairs: pairs.map(|(from, to)| allows(from, to)).collect(),
            last: labels().map(|from| allows(from, None)).collect(),
        }
    }

    /// The number of labels.
    #[inline]
    pub fn n_labels(&self) -> usize {
        self.first.len()
    }

    /// Whether each label may follow `from`, or begin a sentence.
    ///
    /// # Panics
    /// If there is no such label.
    #[inline]
    pub fn after(&self, from: Option<usize>) -> &[bool] {
        let n_labels = self.n_labels();
        from.map_or(&self.first, |from| {
            &self.pairs[from * n_labels..][..n_labels]
        })
    }

    /// Whether each label may end a sentence.
    #[inline]
    pub fn last(&self) -> &[bool] {
        &self.last
    }

    /// For 0, 1, 2 and more remaining tokens, the labels from which a sentence of `len` tokens
    /// can be finished, so that a search from the left avoids dead ends. The last entry holds for
    /// all greater numbers too.
    pub fn compute_reachable_labels(&self, len: usize) -> Vec<Vec<bool>> {
        let mut endings = vec![self.last.clone()];
        while endings.len() < len {
            let later = &endings[endings.len() - 1];
            let has_successor = |from| {
                let next = self.after(Some(from));
                next.iter().zip(later).any(|(&a, &b)| a && b)
            };
            let earlier: Vec<bool> = (0..later.len()).map(has_successor).collect();
            if earlier == *later {
                break;
            }
            endings.push(earlier);
        }
        endings
    }
}

impl TryFrom<Unchecked> for Allowed {
    type Error = &'static str;

    fn try_from(Unchecked { first, pairs, last }: Unchecked) -> Result<Self, Self::Error> {
        if last.len() != first.len() || Some(pairs.len()) != first.len().checked_pow(2) {
            return Err("the table of allowed transitions is not square");
        }
        Ok(Self { first, pairs, last })
    }
}
