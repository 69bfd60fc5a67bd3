//! LabelEncoder a large corpus a batch at a time, which bounds memory and keeps all threads busy.

use std::ops::Range;

use iob_io::Corpus;
use rayon::prelude::*;

use crate::Error;

/// Smaller batches would look up the same words more often.
const TOKENS_PER_BATCH: usize = 1 << 16;

/// What `label` gives for each run of whole [pieces](windowing::pieces), on all threads. Features
/// look no further than a piece, so the runs can be labelled apart. A [`Tagger`](crate::Tagger) does
/// this itself; call it to report progress or to stop between batches.
///
/// # Errors
/// The earliest that `label` gives.
pub fn par_map_batches<T: Send>(
    corpus: &Corpus,
    label: impl Fn(&Corpus) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    if corpus.n_tokens() <= TOKENS_PER_BATCH * 5 / 4 {
        return Ok(vec![label(corpus)?]);
    }
    let pieces = windowing::pieces(corpus);
    let step_of =
        |piece: &Range<usize>| corpus.sentence(piece.start).token_range().start / TOKENS_PER_BATCH;
    let steps = Vec::from_iter(pieces.chunk_by(|a, b| step_of(a) == step_of(b)));
    let labelled = steps
        .par_iter()
        .map(|pieces| label(&corpus.select(pieces.iter().cloned().flatten())?));
    // Collecting all results first makes an error the earliest one, at any thread count.
    Vec::from_par_iter(labelled).into_iter().collect()
}
