//! Applies token offsets without crossing sentence boundaries.

use std::ops::Range;

use instances::Symbol;
use iob_io::Corpus;

use crate::limits::MAX_OFFSET;
use crate::symbols::PADDING;

const _: () = assert!(MAX_OFFSET <= u8::MAX as isize);

/// Each token's distance to the start and to the end of its sentence, saturated at 255.
pub(crate) struct SentenceBounds {
    before: Vec<u8>,
    after: Vec<u8>,
}

impl SentenceBounds {
    pub(crate) fn new(corpus: &Corpus) -> Self {
        let [mut before, mut after] = [(); 2].map(|()| Vec::with_capacity(corpus.n_tokens()));
        for sentence in corpus.sentences() {
            let counts = (0..sentence.len()).map(|count| count.min(u8::MAX.into()) as u8);
            before.extend(counts.clone());
            after.extend(counts.rev());
        }
        Self { before, after }
    }

    /// Returns `token_idx + offset`, or `None` if that is outside the token's sentence.
    #[inline]
    pub(crate) fn offset_token_index(&self, token_idx: usize, offset: isize) -> Option<usize> {
        let available = usize::from(self.get_distances(offset)[token_idx]);
        (available >= offset.unsigned_abs()).then(|| token_idx.wrapping_add_signed(offset))
    }

    /// Appends to `out` the symbol at `offset` from each of `tokens`, or [`PADDING`] outside the sentence.
    pub(crate) fn append_shifted(
        &self,
        symbols: &[Symbol],
        tokens: Range<usize>,
        offset: isize,
        out: &mut Vec<Symbol>,
    ) {
        let (end, distance) = (out.len() + tokens.len(), offset.unsigned_abs() as u8);
        // The number of tokens whose shifted index would be negative.
        let n_before_corpus = (-offset).saturating_sub_unsigned(tokens.start).max(0) as usize;
        let tokens = (tokens.start + n_before_corpus).min(tokens.end)..tokens.end;
        out.resize(end - tokens.len(), PADDING);
        let first = tokens.start.wrapping_add_signed(offset);
        let limits = self.get_distances(offset)[tokens].iter();
        let pairs = limits.zip(symbols.get(first..).unwrap_or_default());
        out.extend(pairs.map(|(&available, &symbol)| {
            if available >= distance {
                symbol
            } else {
                PADDING
            }
        }));
        out.resize(end, PADDING);
    }

    #[inline]
    fn get_distances(&self, offset: isize) -> &[u8] {
        if offset < 0 {
            &self.before
        } else {
            &self.after
        }
    }
}
