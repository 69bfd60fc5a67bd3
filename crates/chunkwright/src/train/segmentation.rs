//! Fits a segmenter to the training corpus, and cuts the corpus's text with it.

use std::borrow::Cow;

use iob_io::{Corpus, OffsetUnit, Passage, Segmenter};
use windowing::Resources;

use crate::Error;

/// A training corpus and its resources, with the tokens that `segmenter` will find in new text.
pub(super) struct SegmentedCorpus<'a> {
    pub segmenter: Segmenter,
    pub corpus: Cow<'a, Corpus>,
    pub resources: Cow<'a, Resources>,
}

impl<'a> SegmentedCorpus<'a> {
    /// Fits to the spans of raw text, or else to the tokens and sentences that `corpus` came with.
    pub fn fit(corpus: &'a Corpus, resources: &'a Resources) -> Result<Self, Error> {
        let mut resources = Cow::Borrowed(resources);
        if !corpus.is_segmented_text() {
            let sentences = corpus.sentences().map(|sentence| sentence.column(0));
            return Ok(Self {
                segmenter: Segmenter::fit_to_tokens(sentences),
                corpus: Cow::Borrowed(corpus),
                resources,
            });
        }
        let to_document = |passage: &'a Passage| {
            let spans = corpus.text_spans(passage, OffsetUnit::Bytes);
            (
                passage.text(),
                Vec::from_iter(spans.into_iter().map(|span| span.offsets)),
            )
        };
        let segmenter =
            Segmenter::fit_to_spans(&Vec::from_iter(corpus.passages().iter().map(to_document)));
        for gazetteer in resources.to_mut().gazetteers.values_mut() {
            gazetteer.add_segmented_phrases(&segmenter);
        }
        Ok(Self {
            corpus: Cow::Owned(corpus.resegment(&segmenter)?),
            segmenter,
            resources,
        })
    }
}
