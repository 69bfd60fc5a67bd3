//! From the spans of documents to the counts of each sentence.

use std::ops::Range;

use iob_io::Segmenter;

use super::{OffsetSpan, PairedDocuments};
use crate::evaluation::{Evaluation, SentenceCounts};
use crate::scores::{Counts, Mode};
use crate::units::Partition;

impl PairedDocuments {
    /// The counts of each sentence. A span counts in the sentence in which it starts, and a pair in that of its gold span.
    ///
    /// The default [`Segmenter`] finds the tokens and sentences, so they depend on neither side's spans. They serve only
    /// for resampling and token accuracy.
    pub fn evaluate(&self) -> Evaluation {
        let mut evaluation = Evaluation::with_mode(Mode::Offsets).with_criterion(self.criterion);
        let (segmenter, mut document_ids) = (Segmenter::default(), Vec::new());
        for (document_idx, text) in self.texts.iter().enumerate() {
            let sides = [&self.gold, &self.predicted].map(|spans| &spans[document_idx][..]);
            add_document(&mut evaluation, &segmenter, &text.text, sides);
            document_ids.resize(evaluation.sentences.len(), document_idx);
        }
        if !self.ignores_documents {
            let partition = Partition::select(&evaluation, [&document_ids[..]]);
            evaluation.document_ids = partition.into_document_ids();
        }
        evaluation
    }
}

fn add_document(
    evaluation: &mut Evaluation,
    segmenter: &Segmenter,
    text: &str,
    sides: [&[OffsetSpan]; 2],
) {
    let mut tokens = segmenter.tokenize(text);
    if tokens.is_empty() {
        // The text may consist of invisible characters, and have spans all the same.
        tokens.push(0..text.len());
    }
    let outer = sides.map(OffsetSpan::select_outer);
    evaluation.is_nested |= (0..2).any(|side| outer[side].len() < sides[side].len());
    evaluation.count_outer(&outer[0], &outer[1]);

    let mut outcomes = Vec::new();
    let criterion = evaluation.criterion;
    criterion.match_items(sides[0], sides[1], |span, counts| {
        outcomes.push((span, counts))
    });
    outcomes.sort_by_key(|(span, _)| span.start);
    let mut outcomes = outcomes.into_iter().peekable();
    for sentence in segmenter.split_sentences(text, &tokens) {
        let end = tokens
            .get(sentence.end)
            .map_or(usize::MAX, |next| next.start);
        let mut chunks = Counts::default();
        while let Some((span, counts)) = outcomes.next_if(|(span, _)| span.start < end) {
            evaluation.count_type(&span.kind, counts);
            chunks = chunks.plus(counts);
        }
        let is_correct =
            |token: &&Range<usize>| find_label(&outer[0], token) == find_label(&outer[1], token);
        evaluation.sentences.push(SentenceCounts {
            tokens: sentence.len() as u64,
            correct_tokens: tokens[sentence].iter().filter(is_correct).count() as u64,
            chunks,
        });
    }
}

/// The IOB2 label of `token`: the type of the first of the disjoint `spans` to overlap it, and whether that starts in it.
fn find_label<'a>(spans: &'a [OffsetSpan], token: &Range<usize>) -> Option<(&'a str, bool)> {
    let span = spans.get(spans.partition_point(|span| span.end <= token.start))?;
    (span.start < token.end).then_some((&span.kind, span.start >= token.start))
}
