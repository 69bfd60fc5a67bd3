//! Finds the predicted chunks and the candidate spans of one segment of a document.

use std::borrow::Cow;
use std::ops::Range;

use instances::{FastMap, Symbol, UNKNOWN, Vocabulary};
use iob_io::{Corpus, spans};
use windowing::{Labels, Matching};

use crate::labels::get_label_names;
use crate::spans::document_stats::MAX_TEXT_TOKENS;
use crate::symbols::OUTSIDE;

/// The number of entries in the filter of words that may be in a chunk.
const PREFILTER_SIZE: usize = 4096;

/// A range of corpus-wide token indices, and its type.
pub(crate) type Chunk = (Range<usize>, Symbol);

/// How a span was found. The order matches the names in `list_fixed_values`.
#[derive(Clone, Copy)]
pub(crate) enum Origin {
    Predicted,
    Echo,
    Capitals,
}

/// The words and chunks of one segment. Token indices in its methods are corpus-wide.
pub(crate) struct Segment<'a> {
    start: usize,
    cells: Vec<Cow<'a, str>>,
    /// Segment-local IDs of the cells that a span may contain; [`UNKNOWN`] for other cells.
    words: Vec<Symbol>,
    /// The index and the tokens of each sentence.
    sentences: Vec<(usize, Range<usize>)>,
    chunks: Vec<Chunk>,
}

/// Decodes chunks from labels. With plain labels, each token is a chunk and its label is its type.
pub(crate) struct ChunkReader<'a> {
    labels: &'a Labels,
    is_plain: bool,
    outside: Option<Symbol>,
    types: &'a mut Vocabulary,
}

impl<'a> ChunkReader<'a> {
    /// New types are added to `types`.
    pub(crate) fn new(labels: &'a Labels, is_plain: bool, types: &'a mut Vocabulary) -> Self {
        let outside = labels.vocabulary.get("O");
        Self {
            labels,
            is_plain,
            outside,
            types,
        }
    }

    pub(crate) fn read(&mut self, sentence: Range<usize>, chunks: &mut Vec<Chunk>) {
        if self.is_plain {
            let labels = sentence.clone().zip(get_label_names(self.labels, sentence));
            chunks.extend(labels.map(|(idx, label)| (idx..idx + 1, self.types.intern(label))));
            return;
        }
        // Only the runs between `O`s need to be parsed.
        let mut start = sentence.start;
        for run in self.labels.symbols[sentence].split(|&label| Some(label) == self.outside) {
            if !run.is_empty() {
                for span in spans(get_label_names(self.labels, start..start + run.len())) {
                    chunks.push((
                        start + span.start..start + span.end,
                        self.types.intern(span.kind),
                    ));
                }
            }
            start += run.len() + 1;
        }
    }
}

impl<'a> Segment<'a> {
    pub(crate) fn new(
        corpus: &'a Corpus,
        sentence_indices: Range<usize>,
        reader: &mut ChunkReader<'_>,
        matching: Matching,
    ) -> Self {
        let sentences =
            Vec::from_iter(sentence_indices.map(|idx| (idx, corpus.sentence(idx).token_range())));
        let (start, end) = (sentences[0].1.start, sentences[sentences.len() - 1].1.end);
        let (mut cells, mut chunks) = (Vec::with_capacity(end - start), Vec::new());
        for (sentence_idx, tokens) in &sentences {
            cells.extend(
                corpus
                    .sentence(*sentence_idx)
                    .column(0)
                    .map(|cell| matching.apply(cell)),
            );
            reader.read(tokens.clone(), &mut chunks);
        }

        // Most words are in no chunk. This filter rejects them at less cost than a hash map lookup.
        let mut is_in_chunk = [false; PREFILTER_SIZE];
        for token_idx in chunks.iter().flat_map(|chunk| chunk.0.clone()) {
            is_in_chunk[compute_prefilter_hash(&cells[token_idx - start])] = true;
        }
        let mut word_ids = FastMap::with_capacity_and_hasher(cells.len() / 4, Default::default());
        let words = cells.iter().map(|cell| {
            let cell: &str = cell;
            let next = word_ids.len() as Symbol;
            if is_in_chunk[compute_prefilter_hash(cell)] || is_capitalised(cell) {
                *word_ids.entry(cell).or_insert(next)
            } else {
                UNKNOWN
            }
        });
        let words = words.collect();
        Self {
            start,
            words,
            cells,
            sentences,
            chunks,
        }
    }

    /// Calls `add` with each span in order, and with the index and the tokens of its sentence.
    pub(crate) fn find_spans(&self, mut add: impl FnMut(Chunk, Origin, &(usize, Range<usize>))) {
        // For each word ID, a bit set of the lengths of the chunks that start with it.
        let mut lengths = vec![0_u16; self.words.len()];
        let mut texts = FastMap::with_capacity_and_hasher(self.chunks.len(), Default::default());
        for (tokens, _) in &self.chunks {
            let text = self.text(tokens.clone());
            if text.len() <= MAX_TEXT_TOKENS {
                lengths[text[0] as usize] |= 1 << text.len();
                texts.insert(text, ());
            }
        }
        let echo = |gap: Range<usize>| {
            let lengths = *lengths.get(self.words[gap.start - self.start] as usize)?;
            let longest = lengths.checked_ilog2()? as usize;
            (1..=longest.min(gap.len())).rev().find(|&length| {
                lengths & (1 << length) != 0
                    && texts.contains_key(self.text(gap.start..gap.start + length))
            })
        };
        // The length of the span that `gap` starts with, which is 0 if there is none.
        let first_span = |gap: Range<usize>| match echo(gap.clone()) {
            Some(length) => (length, Origin::Echo),
            None => {
                let continues_run = |&idx: &usize| {
                    is_capitalised(&self.cells[idx - self.start])
                        && (idx == gap.start || echo(idx..gap.end).is_none())
                };
                (
                    gap.clone().take_while(continues_run).count(),
                    Origin::Capitals,
                )
            }
        };

        let mut chunks = self.chunks.iter().peekable();
        for sentence in &self.sentences {
            let Range {
                start: mut next,
                end,
            } = sentence.1;
            while next < end {
                let chunk = chunks.next_if(|chunk| chunk.0.start < end);
                let gap_end = chunk.map_or(end, |chunk| chunk.0.start);
                while let Some(start) =
                    (next..gap_end).find(|idx| self.words[idx - self.start] != UNKNOWN)
                {
                    let (length, origin) = first_span(start..gap_end);
                    if length > 0 {
                        add((start..start + length, OUTSIDE), origin, sentence);
                    }
                    next = start + length.max(1);
                }
                next = chunk.map_or(end, |chunk| chunk.0.end);
                if let Some(chunk) = chunk {
                    add(chunk.clone(), Origin::Predicted, sentence);
                }
            }
        }
    }

    pub(crate) fn text(&self, tokens: Range<usize>) -> &[Symbol] {
        &self.words[tokens.start - self.start..tokens.end - self.start]
    }

    /// The words of `tokens` with spaces between them, in `buffer` if there are several.
    pub(crate) fn join_words<'b>(
        &'b self,
        tokens: Range<usize>,
        buffer: &'b mut String,
    ) -> &'b str {
        match &self.cells[tokens.start - self.start..tokens.end - self.start] {
            [only] => only,
            cells => {
                buffer.clear();
                buffer.extend(cells.iter().flat_map(|cell| [" ", cell]));
                &buffer[1..]
            }
        }
    }
}

fn compute_prefilter_hash(cell: &str) -> usize {
    match cell.as_bytes() {
        [first, .., last] | [first @ last] => {
            (usize::from(*first) * 67 + usize::from(*last) * 521 + cell.len()) % PREFILTER_SIZE
        }
        [] => 0,
    }
}

fn is_capitalised(cell: &str) -> bool {
    cell.starts_with(char::is_uppercase)
}
