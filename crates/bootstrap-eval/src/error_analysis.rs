//! Error analysis: the confusion matrix of types, and the wrong chunks by kind of error.

use std::ops::Range;

use instances::ConfusionMatrix;
use iob_io::Span;

use crate::evaluation::{insert_spans, list_inner_spans};
use crate::matching::{Criterion, Item};
use crate::paired::Paired;

/// A system's errors on a test set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Analysis<'a> {
    /// Counts of (gold type, predicted type) on identical token ranges. `None` is a side with no chunk on that
    /// range.
    pub confusion: ConfusionMatrix<Option<&'a str>>,
    /// The errors in corpus order. Every wrong chunk of either side is in exactly one.
    pub mistakes: Vec<SpanError<'a>>,
}

/// Wrong chunks that overlap each other, or one that overlaps nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpanError<'a> {
    /// The sentence index in both corpora. For paired documents it is the document's index, and spans count bytes.
    pub sentence_idx: usize,
    /// The gold chunks, in order.
    pub gold: Vec<Span<'a>>,
    /// The predicted chunks, in order.
    pub predicted: Vec<Span<'a>>,
}

/// The category of a [`SpanError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum MistakeKind {
    /// No predicted chunk touches the gold one.
    Missed,
    /// No gold chunk touches the predicted one.
    Spurious,
    /// The chunks overlap but start or end elsewhere, whatever their types.
    Boundary,
    /// The right tokens have the wrong type.
    Type,
}

/// The tokens around a [`SpanError`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt<'a> {
    /// Its line or its document, as messages give it.
    pub location: String,
    /// The tokens of the error, and those of its context.
    pub tokens: Vec<&'a str>,
    /// The error, with its spans counted in `tokens`.
    pub mistake: SpanError<'a>,
    /// Whether text is left out before `tokens`, and whether after them.
    pub is_truncated: [bool; 2],
}

/// Paired gold and predicted spans whose errors can be listed.
pub trait Analyse {
    /// The names of the gold and the predicted side.
    fn names(&self) -> [&str; 2];

    /// Computes the confusion matrix and the errors, over the spans that are scored and by the exact criterion.
    fn analyse(&self) -> Analysis<'_>;

    /// One `mistake` of its [analysis](Self::analyse), with up to `context_count` tokens on each side.
    fn excerpt<'a>(&'a self, mistake: &SpanError<'a>, context_count: usize) -> Excerpt<'a>;
}

impl SpanError<'_> {
    /// Classifies the error.
    pub fn kind(&self) -> MistakeKind {
        match (&self.gold[..], &self.predicted[..]) {
            (_, []) => MistakeKind::Missed,
            ([], _) => MistakeKind::Spurious,
            // Discontinuous spans with one extent and one type differ in their gaps.
            ([gold], [predicted])
                if (gold.start, gold.end) == (predicted.start, predicted.end)
                    && gold != predicted =>
            {
                MistakeKind::Type
            }
            _ => MistakeKind::Boundary,
        }
    }

    /// From the first start to the last end of its spans.
    pub(crate) fn extent(&self) -> Range<usize> {
        let spans = || self.gold.iter().chain(&self.predicted);
        let start = spans().map(|span| span.start).min().unwrap_or(0);
        start..spans().map(|span| span.end).max().unwrap_or(0)
    }

    /// A copy with `convert` applied to each start and end.
    pub(crate) fn map_offsets(&self, convert: impl Fn(usize) -> usize) -> Self {
        let mut mapped = self.clone();
        for span in mapped.gold.iter_mut().chain(&mut mapped.predicted) {
            (span.start, span.end) = (convert(span.start), convert(span.end));
        }
        mapped
    }
}

impl<'a> Excerpt<'a> {
    /// The spans of `mistake` count among `token_count` tokens, which `get_token` gives.
    pub(crate) fn new(
        location: String,
        mistake: &SpanError<'a>,
        (token_count, context_count): (usize, usize),
        get_token: impl Fn(usize) -> &'a str,
    ) -> Self {
        let extent = mistake.extent();
        let start = extent.start.saturating_sub(context_count);
        let end = token_count.min(extent.end.saturating_add(context_count));
        Self {
            location,
            tokens: (start..end).map(get_token).collect(),
            mistake: mistake.map_offsets(|token_idx| token_idx - start),
            is_truncated: [start > 0, end < token_count],
        }
    }
}

impl Paired {
    /// Computes the confusion matrix and the errors, over the chunks that are scored and by the exact criterion.
    pub fn analyse(&self) -> Analysis<'_> {
        let evaluation = self.create_evaluation();
        let mut analysis = Analysis::default();
        for sentence_idx in 0..self.gold().n_sentences() {
            let [gold, predicted] =
                [(0, self.gold()), (1, self.predicted())].map(|(side, corpus)| {
                    let sentence = corpus.sentence(sentence_idx);
                    let (mut spans, _) =
                        evaluation.extract_items(&Vec::from_iter(sentence.labels()), side);
                    insert_spans(&mut spans, &list_inner_spans(sentence));
                    spans
                });
            analysis.add_items(sentence_idx, &gold, &predicted, |span| *span);
        }
        analysis
    }
}

impl Analyse for Paired {
    fn names(&self) -> [&str; 2] {
        [self.gold().name(), self.predicted().name()]
    }

    fn analyse(&self) -> Analysis<'_> {
        self.analyse()
    }

    fn excerpt<'a>(&'a self, mistake: &SpanError<'a>, context_count: usize) -> Excerpt<'a> {
        let sentence = self.gold().sentence(mistake.sentence_idx);
        let location = format!("line {}", sentence.line(mistake.extent().start));
        let get_token = |token_idx| sentence.cell(token_idx, 0);
        Excerpt::new(
            location,
            mistake,
            (sentence.len(), context_count),
            get_token,
        )
    }
}

impl<'a> Analysis<'a> {
    /// Counts the sorted spans of one sentence or document, and groups the wrong ones that overlap into errors.
    pub(crate) fn add_items<'items, T: Item>(
        &mut self,
        sentence_idx: usize,
        gold: &'items [T],
        predicted: &'items [T],
        to_span: impl Fn(&'items T) -> Span<'a>,
    ) {
        let mut wrong = Vec::new();
        Criterion::Exact.match_items(gold, predicted, |item, counts| {
            let span = to_span(item);
            match counts.correct {
                0 => wrong.push((span, counts.predicted as usize)),
                _ => self.confusion.add(Some(span.kind), Some(span.kind), 1),
            }
        });
        let mut wrong = wrong.into_iter().peekable();
        while let Some(mut end) = wrong.peek().map(|(span, _)| span.end) {
            let mut sides = [Vec::new(), Vec::new()];
            while let Some((span, side)) = wrong.next_if(|(span, _)| span.start < end) {
                end = end.max(span.end);
                sides[side].push(span);
            }
            let [gold, predicted] = sides;
            self.add_mistake(SpanError {
                sentence_idx,
                gold,
                predicted,
            });
        }
    }

    fn add_mistake(&mut self, mistake: SpanError<'a>) {
        let mut count = |gold, predicted| self.confusion.add(gold, predicted, 1);
        if mistake.kind() == MistakeKind::Type {
            count(Some(mistake.gold[0].kind), Some(mistake.predicted[0].kind));
        } else {
            (mistake.gold.iter()).for_each(|span| count(Some(span.kind), None));
            (mistake.predicted.iter()).for_each(|span| count(None, Some(span.kind)));
        }
        self.mistakes.push(mistake);
    }
}
