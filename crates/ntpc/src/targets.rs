//! The tokens or spans at which rules are matched.

use std::ops::Range;

use iob_io::Corpus;

pub(crate) const NO_TARGET: u32 = u32::MAX;

/// The token or span that a rule's conditions are evaluated at.
///
/// A corpus holds at most a gigabyte of text, so token indices fit in 32 bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    start: u32,
    end: u32,
    sentence_idx: u32,
    sentence_start: u32,
    sentence_end: u32,
}

/// Non-overlapping targets in corpus order.
pub(crate) struct Targets {
    pub(crate) list: Vec<Target>,
    /// The index of the target that covers each token, or [`NO_TARGET`].
    pub(crate) of_token: Vec<u32>,
}

impl Target {
    pub(crate) fn tokens(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(crate) fn sentence_idx(self) -> usize {
        self.sentence_idx as usize
    }

    pub(crate) fn sentence(self) -> Range<usize> {
        self.sentence_start as usize..self.sentence_end as usize
    }
}

impl Targets {
    pub(crate) fn with_tokens(n_tokens: usize) -> Self {
        Self {
            list: Vec::new(),
            of_token: vec![NO_TARGET; n_tokens],
        }
    }

    pub(crate) fn from_tokens(corpus: &Corpus) -> Self {
        let mut targets = Self::with_tokens(corpus.n_tokens());
        targets.list.reserve(corpus.n_tokens());
        for (sentence_idx, sentence) in corpus.sentences().enumerate() {
            let sentence = sentence.token_range();
            for token_idx in sentence.clone() {
                targets.push(token_idx..token_idx + 1, sentence_idx, &sentence);
            }
        }
        targets
    }

    #[inline]
    pub(crate) fn push(
        &mut self,
        tokens: Range<usize>,
        sentence_idx: usize,
        sentence: &Range<usize>,
    ) {
        self.of_token[tokens.clone()].fill(self.list.len() as u32);
        self.list.push(Target {
            start: tokens.start as u32,
            end: tokens.end as u32,
            sentence_idx: sentence_idx as u32,
            sentence_start: sentence.start as u32,
            sentence_end: sentence.end as u32,
        });
    }
}
