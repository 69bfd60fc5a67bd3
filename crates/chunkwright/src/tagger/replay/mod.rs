//! Generated sentences that stand in for a model's training corpus when it is extended.
//!
//! A model that trains on new examples alone forgets the old ones, and a model file should not hold
//! its users' sentences. So it holds a graph. The corpus is cut into *segments*: the chunks, and the
//! single tokens between them. Rare words and chunks are masked. Two segments that follow each other
//! in enough documents are linked directly. Any other pair is linked through a *junction* that stands
//! for their two classes, where it is lost among the other such pairs. A random walk that takes each
//! link as often as the corpus did gives nonsense with the corpus's common words, chunks and pairs,
//! in their true numbers.

mod affixes;
mod build;
mod generate;
mod mask;

use instances::{FastMap, Symbol, Vocabulary, create_rng};
use iob_io::{Corpus, CorpusBuilder, LabelKind, LabelOptions, Scheme};
use serde::{Deserialize, Serialize};
use windowing::{DocumentIndex, Encoder, MIN_DOCUMENTS, MaskedCell, Provenance, WordHashes};

use crate::Error;
use crate::file::LazyDecoded;

/// The node of a sentence's edge. The segments come next, and then the junctions.
const EDGE: u32 = 0;

/// What a model stores of one corpus.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct ReplayData {
    graph: Graph,
    /// The column, the replacement and the original of each masked word that is a feature's value. Sorted.
    masked_words: Vec<(usize, String, WordHashes)>,
}

/// All that format version 1 stored of a corpus, in which rare text was not masked.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Graph {
    n_columns: usize,
    /// The chunk types or plain labels.
    classes: Vocabulary,
    /// The cells of all segments, one after another. From format version 2, a line feed ends each and
    /// counts towards its length, so that neighbouring cells do not spell a word together.
    text: String,
    cell_lengths: Vec<u32>,
    /// In order of class and then of text, which says nothing of the order in the corpus.
    segments: Vec<Segment>,
    links: Vec<Link>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Segment {
    class: Symbol,
    is_chunk: bool,
    n_tokens: u32,
    /// The number of [pieces](windowing::split_marked_segments) of documents that have it.
    n_pieces: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Link {
    from: u32,
    to: u32,
    count: u32,
}

impl From<Graph> for ReplayData {
    /// Migrates a graph of format version 1.
    fn from(mut graph: Graph) -> Self {
        let (text, lengths) = (
            std::mem::take(&mut graph.text),
            std::mem::take(&mut graph.cell_lengths),
        );
        split_cells(&text, &lengths).for_each(|cell| graph.push_cell(cell));
        Self {
            graph,
            masked_words: Vec::new(),
        }
    }
}

impl Graph {
    fn push_cell(&mut self, cell: &str) {
        self.text.extend([cell, "\n"]);
        self.cell_lengths.push(cell.len() as u32 + 1);
    }
}

/// Cuts `text` into parts of these `lengths`, as far as they fit.
fn split_cells<'a>(mut text: &'a str, lengths: &[u32]) -> impl Iterator<Item = &'a str> {
    lengths.iter().map_while(move |&length| {
        let cell;
        (cell, text) = text.split_at_checked(length as usize)?;
        Some(cell)
    })
}

impl ReplayData {
    /// A copy of one from format version 1 with its rare text masked. That version counted pieces
    /// and not documents, so a word is common if a segment of enough pieces has it.
    pub fn conceal(&self, encoder: &Encoder, kind: LabelKind, seed: u64) -> Result<Self, Error> {
        let (graph, mut builder) = (&self.graph, CorpusBuilder::new("the stored words"));
        graph.generate_sentences(
            &mut builder,
            encoder.window().n_columns().max(1),
            &mut create_rng(seed),
        )?;
        let corpus = finish_corpus(builder, kind)?;
        let segments = graph
            .segments
            .iter()
            .zip(graph.tokens().unwrap_or_default());
        let common = segments.filter(|(segment, _)| segment.n_pieces as usize >= MIN_DOCUMENTS);
        let cells = FastMap::from_iter(
            common
                .flat_map(|(_, (cells, _))| cells)
                .map(|cell| (cell, ())),
        );
        Ok(Self::new(&corpus, encoder, |cell| cells.contains_key(cell)))
    }

    /// Lists the masked words among the tokens of `generated`, which come after `first_token` others.
    fn find_masked_cells(&self, generated: &Corpus, first_token: usize) -> Vec<MaskedCell> {
        let words = self.masked_words.iter();
        let originals = FastMap::from_iter(
            words.map(|(column, text, original)| ((*column, text.as_str()), *original)),
        );
        let mut cells = Vec::new();
        for column in 0..generated.n_columns() {
            let texts = generated
                .sentences()
                .flat_map(|sentence| sentence.column(column));
            cells.extend((first_token..).zip(texts).filter_map(|(token_idx, text)| {
                let original = *originals.get(&(column, text))?;
                Some(MaskedCell {
                    token_idx,
                    column,
                    original,
                })
            }));
        }
        cells
    }
}

/// Generated sentences for each earlier corpus, and then the first `n_columns` of `corpus`.
pub(crate) fn build_replay_corpus(
    earlier: &[LazyDecoded<ReplayData>],
    corpus: &Corpus,
    n_columns: usize,
    kind: LabelKind,
    seed: u64,
) -> Result<(Corpus, Provenance), Error> {
    let (mut builder, mut random) = (CorpusBuilder::new(corpus.name()), create_rng(seed));
    let mut provenance = Provenance::default();
    for replay in earlier {
        let (replay, mut generated) = (replay.decode()?, CorpusBuilder::new(corpus.name()));
        replay
            .graph
            .generate_sentences(&mut generated, n_columns, &mut random)?;
        let generated = finish_corpus(generated, kind)?;
        let first_token = provenance.documents.token_count();
        provenance
            .masked_cells
            .extend(replay.find_masked_cells(&generated, first_token));
        provenance.documents.append(&DocumentIndex::new(&generated));
        push_corpus(&mut builder, &generated, n_columns, kind)?;
    }
    provenance.documents.append(&DocumentIndex::new(corpus));
    push_corpus(&mut builder, corpus, n_columns, kind)?;
    Ok((finish_corpus(builder, kind)?, provenance))
}

/// Adds the first `n_columns` of `corpus` as documents of their own, with chunks in IOB2.
fn push_corpus(
    builder: &mut CorpusBuilder,
    corpus: &Corpus,
    n_columns: usize,
    kind: LabelKind,
) -> Result<(), Error> {
    for document in corpus.documents() {
        builder.start_document();
        for sentence in document.map(|idx| corpus.sentence(idx)) {
            let labels = match kind {
                LabelKind::Chunks => Scheme::Iob2.encode(&sentence.spans(), sentence.len()),
                LabelKind::Plain => sentence.labels().map(str::to_owned).collect(),
            };
            for (token, label) in labels.iter().enumerate() {
                let cells =
                    Vec::from_iter((0..n_columns).map(|column| sentence.cell(token, column)));
                builder.push_token(&cells, Some(label))?;
            }
            builder.end_sentence();
        }
    }
    Ok(())
}

fn finish_corpus(builder: CorpusBuilder, kind: LabelKind) -> Result<Corpus, Error> {
    Ok(builder.finish_with(&LabelOptions {
        kind: Some(kind),
        ..LabelOptions::default()
    })?)
}
