//! Splitting a corpus into segments of whole sentences.

use std::ops::Range;

use iob_io::Corpus;

/// A segment ends with the first sentence that brings its token count to this value.
pub const SEGMENT_TOKENS: usize = 2000;

/// Returns the sentence range of each segment of `corpus`. A segment is the scope of `elsewhere` and `usual`.
///
/// A segment ends at the end of its document, or once it has [`SEGMENT_TOKENS`] tokens. Only the last segment can
/// change when more text arrives, so a streaming tagger gets the same features if it buffers that segment and
/// starts its next corpus with it.
pub fn pieces(corpus: &Corpus) -> Vec<Range<usize>> {
    let pieces = |document| split_sentences(corpus, document, SEGMENT_TOKENS);
    corpus.documents().flat_map(pieces).collect()
}

/// Like [`pieces`], but ignores the boundaries of independent records: only a document marker ends a segment
/// early. Neighbouring records often come from one text.
pub fn split_marked_segments(corpus: &Corpus) -> Vec<Range<usize>> {
    let pieces = |document| split_sentences(corpus, document, SEGMENT_TOKENS);
    corpus.marked_documents().flat_map(pieces).collect()
}

/// Splits `sentences` into ranges of at least `min_tokens` tokens. The last range may be shorter.
pub(crate) fn split_sentences(
    corpus: &Corpus,
    sentences: Range<usize>,
    min_tokens: usize,
) -> impl Iterator<Item = Range<usize>> {
    let (mut start, last) = (sentences.start, sentences.end);
    sentences.filter_map(move |sentence_idx| {
        let segment = start..sentence_idx + 1;
        let is_complete =
            segment.end == last || get_token_range(corpus, &segment).len() >= min_tokens;
        is_complete.then(|| std::mem::replace(&mut start, segment.end)..segment.end)
    })
}

/// Returns the token indices of the non-empty range `sentences`.
pub(crate) fn get_token_range(corpus: &Corpus, sentences: &Range<usize>) -> Range<usize> {
    let [first, last] = [sentences.start, sentences.end - 1].map(|idx| corpus.sentence(idx));
    first.token_range().start..last.token_range().end
}

/// Returns the argument for rayon's `with_min_len`. A small `corpus` is processed on one thread, because waking
/// the others would cost more than it saves.
pub(crate) fn compute_min_jobs_per_thread(corpus: &Corpus) -> usize {
    if corpus.n_tokens() < 10_000 {
        usize::MAX
    } else {
        1
    }
}
