//! From labels to the counts of each sentence.

use iob_io::{Scheme, Sentence, Span, Tag, decode_spans_with_validity, spans};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::error::Error;
use crate::matching::{Criterion, Item};
use crate::scores::{Counts, IllFormed, Mode, Score, Scores, ratio};

/// Most sentences fit without an allocation.
type Labels<'a> = SmallVec<&'a str, 64>;

/// One system's counts on a test set. It keeps no labels.
///
/// The default counts chunks in any scheme as conlleval does. A label without a prefix is a chunk of one token.
#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    pub(crate) mode: Mode,
    /// The gold scheme and the predicted scheme.
    pub(crate) schemes: Option<[Scheme; 2]>,
    pub(crate) criterion: Criterion,
    /// The counts of the outermost layers alone.
    pub(crate) outer: Counts,
    /// Whether either side had a span outside its outermost layer.
    pub(crate) is_nested: bool,
    ill_formed: IllFormed,
    pub(crate) sentences: Vec<SentenceCounts>,
    /// The document ID of each sentence; empty if no documents were set.
    pub(crate) document_ids: Vec<usize>,
    /// For each type, the sentences that have it, in order, with its counts there.
    pub(crate) types: FxHashMap<String, Vec<(usize, Counts)>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SentenceCounts {
    pub tokens: u64,
    pub correct_tokens: u64,
    pub chunks: Counts,
}

impl Evaluation {
    /// Scores as the default does, and also counts the chunks that break each side's scheme.
    pub fn lenient(gold: Scheme, predicted: Scheme) -> Self {
        Self {
            schemes: Some([gold, predicted]),
            ..Self::default()
        }
    }

    /// Counts the chunks that break each side's scheme, and leaves them out of the scores.
    pub fn strict(gold: Scheme, predicted: Scheme) -> Self {
        Self {
            mode: Mode::Strict,
            ..Self::lenient(gold, predicted)
        }
    }

    /// Scores each token whose label is not `O` as one item. Labels are not parsed, even `S` or `B-X`.
    pub fn per_token() -> Self {
        Self::with_mode(Mode::Tokens)
    }

    pub(crate) fn with_mode(mode: Mode) -> Self {
        Self {
            mode,
            ..Self::default()
        }
    }

    /// Sets when a predicted chunk is correct, for the sentences that are added from now on.
    #[must_use]
    pub fn with_criterion(self, criterion: Criterion) -> Self {
        Self { criterion, ..self }
    }

    /// Adds one sentence. An empty one changes no result.
    ///
    /// # Errors
    /// If the two sides differ in length. Nothing is added then.
    pub fn add<'gold, 'predicted>(
        &mut self,
        gold: impl IntoIterator<Item = &'gold str>,
        predicted: impl IntoIterator<Item = &'predicted str>,
    ) -> Result<(), Error> {
        self.add_labels(
            &Labels::from_iter(gold),
            &Labels::from_iter(predicted),
            Default::default(),
        )
    }

    /// [`add`](Self::add) for the spans of all layers of `gold`, against the `predicted` labels of the outermost layer and
    /// the `predicted_inner` spans of the others. A span is correct in any layer.
    ///
    /// # Errors
    /// As for `add`.
    pub fn add_nested<'a>(
        &mut self,
        gold: Sentence<'a>,
        predicted: impl IntoIterator<Item = &'a str>,
        predicted_inner: impl IntoIterator<Item = Span<'a>>,
    ) -> Result<(), Error> {
        let inner = [list_inner_spans(gold), Vec::from_iter(predicted_inner)];
        self.add_labels(
            &Labels::from_iter(gold.labels()),
            &Labels::from_iter(predicted),
            inner,
        )
    }

    /// The scores of all sentences so far.
    pub fn scores(&self) -> Scores {
        let sentences = || self.sentences.iter();
        let tokens = sentences().map(|sentence| sentence.tokens).sum();
        let correct_tokens = sentences().map(|sentence| sentence.correct_tokens).sum();
        let by_type = (self.types.iter()).map(|(kind, parts)| {
            (
                kind.clone(),
                Score::from_counts(parts.iter().map(|part| part.1)),
            )
        });
        Scores {
            mode: self.mode,
            sentences: sentences().filter(|sentence| sentence.tokens > 0).count() as u64,
            tokens,
            correct_tokens,
            accuracy: ratio([correct_tokens, tokens]),
            overall: Score::from_counts(sentences().map(|sentence| sentence.chunks)),
            by_type: by_type.collect(),
            ill_formed: self.schemes.map(|_| self.ill_formed),
        }
    }

    fn add_labels<'a>(
        &mut self,
        gold: &[&'a str],
        predicted: &[&'a str],
        inner: [Vec<Span<'a>>; 2],
    ) -> Result<(), Error> {
        if gold.len() != predicted.len() {
            return Err(Error::UnequalLengths {
                sentence_idx: self.sentences.len(),
                gold: gold.len(),
                predicted: predicted.len(),
            });
        }
        let has_prefixes = self.mode != Mode::Tokens;
        let correct_tokens = (gold.iter().zip(predicted))
            .filter(|(a, b)| a == b || (has_prefixes && Tag::parse(a) == Tag::parse(b)))
            .count();
        let (mut gold_spans, n_ill_formed_gold) = self.extract_items(gold, 0);
        let (mut predicted_spans, n_ill_formed_predicted) = self.extract_items(predicted, 1);
        self.ill_formed.gold += n_ill_formed_gold;
        self.ill_formed.predicted += n_ill_formed_predicted;
        let is_nested = inner.iter().any(|spans| !spans.is_empty());
        if is_nested {
            self.is_nested = true;
            self.count_outer(&gold_spans, &predicted_spans);
            insert_spans(&mut gold_spans, &inner[0]);
            insert_spans(&mut predicted_spans, &inner[1]);
        }
        let (criterion, mut chunks) = (self.criterion, Counts::default());
        criterion.match_items(&gold_spans, &predicted_spans, |span, counts| {
            self.count_type(span.kind, counts);
            chunks = chunks.plus(counts);
        });
        if !is_nested {
            self.outer = self.outer.plus(chunks);
        }
        self.sentences.push(SentenceCounts {
            tokens: gold.len() as u64,
            correct_tokens: correct_tokens as u64,
            chunks,
        });
        Ok(())
    }

    /// Returns the spans that this mode scores, and the number of ill-formed chunks. `side` is 0 for gold labels
    /// and 1 for predictions.
    pub(crate) fn extract_items<'a>(
        &self,
        labels: &[&'a str],
        side: usize,
    ) -> (Vec<Span<'a>>, u64) {
        let labels = labels.iter().copied();
        if self.mode == Mode::Tokens {
            let tokens = labels.enumerate().filter(|&(_, label)| label != "O");
            let span = |(start, kind)| Span {
                start,
                end: start + 1,
                kind,
            };
            return (tokens.map(span).collect(), 0);
        }
        let Some(schemes) = self.schemes else {
            return (spans(labels), 0);
        };
        let validated = decode_spans_with_validity(labels, schemes[side]);
        let n_ill_formed = validated
            .iter()
            .filter(|(_, is_well_formed)| !is_well_formed)
            .count();
        let counted = validated
            .into_iter()
            .filter(|&(_, is_well_formed)| is_well_formed || self.mode != Mode::Strict);
        (counted.map(|(span, _)| span).collect(), n_ill_formed as u64)
    }

    /// Adds the outermost layers of a sentence or a document to their score.
    pub(crate) fn count_outer<T: Item>(&mut self, gold: &[T], predicted: &[T]) {
        (self.criterion).match_items(gold, predicted, |_, counts| {
            self.outer = self.outer.plus(counts)
        });
    }

    /// Counts a span of the sentence that is added next.
    pub(crate) fn count_type(&mut self, kind: &str, counts: Counts) {
        let sentence_idx = self.sentences.len();
        let Some(parts) = self.types.get_mut(kind) else {
            self.types
                .insert(kind.to_owned(), vec![(sentence_idx, counts)]);
            return;
        };
        match parts.last_mut() {
            Some((last_idx, sum)) if *last_idx == sentence_idx => *sum = sum.plus(counts),
            _ => parts.push((sentence_idx, counts)),
        }
    }
}

pub(crate) fn list_inner_spans(sentence: Sentence<'_>) -> Vec<Span<'_>> {
    sentence.inner_spans().map(|(_, span)| span).collect()
}

/// Adds `more` to `spans`, which stay sorted and distinct.
pub(crate) fn insert_spans<'a>(spans: &mut Vec<Span<'a>>, more: &[Span<'a>]) {
    spans.extend(more);
    spans.sort_unstable();
    spans.dedup();
}
