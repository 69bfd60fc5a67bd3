//! The interned label column of a corpus.

mod inner;
mod integers;
mod map;
mod normalise;

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::Scheme;

/// A label for each token, as an index into the distinct labels in order of first use.
#[derive(Clone, Debug, Default)]
pub(crate) struct Labels {
    pub(crate) ids: Vec<u32>,
    pub(crate) names: Vec<String>,
    index: FxHashMap<String, u32>,
    /// The id of `O`, which most tokens have.
    outside: Option<u32>,
    /// The cached result of [`Corpus::scheme`](crate::Corpus::scheme). Any in-place change to a finished corpus must clear it.
    pub(crate) scheme: OnceLock<Option<Scheme>>,
}

impl Labels {
    #[inline(always)]
    pub(crate) fn push(&mut self, label: &str) {
        let outside = self.outside.filter(|_| label == "O");
        let id = outside.unwrap_or_else(|| self.intern(label));
        self.ids.push(id);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        self.ids.iter().map(|&id| self.names[id as usize].as_str())
    }

    #[inline]
    pub(crate) fn get(&self, token_idx: usize) -> Option<&str> {
        self.ids
            .get(token_idx)
            .map(|&id| self.names[id as usize].as_str())
    }

    fn intern(&mut self, label: &str) -> u32 {
        if let Some(&id) = self.index.get(label) {
            return id;
        }
        let id = self.names.len() as u32;
        self.outside = self.outside.or((label == "O").then_some(id));
        self.names.push(label.to_owned());
        self.index.insert(label.to_owned(), id);
        id
    }
}

impl<'a> FromIterator<&'a str> for Labels {
    fn from_iter<T: IntoIterator<Item = &'a str>>(labels: T) -> Self {
        let (labels, mut interned) = (labels.into_iter(), Self::default());
        interned.ids.reserve(labels.size_hint().0);
        labels.for_each(|label| interned.push(label));
        interned
    }
}
