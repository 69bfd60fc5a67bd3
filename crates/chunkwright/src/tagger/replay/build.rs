//! From a corpus to its graph.

use std::borrow::Cow;
use std::collections::BTreeMap;

use instances::FastMap;
use iob_io::{Corpus, Sentence, Span};
use windowing::{DocumentCount, DocumentIndex, Encoder};

use super::mask::Masker;
use super::{EDGE, Graph, Link, ReplayData, Segment};

/// A distinct segment.
#[derive(PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Content<'a> {
    pub class: &'a str,
    is_chunk: bool,
    /// Token by token.
    pub cells: Vec<Cow<'a, str>>,
}

impl ReplayData {
    /// The graph of the columns of a labelled corpus that the trained `encoder` reads. Cells that are
    /// rare or are not `is_allowed` are masked, and so are rare chunks.
    pub fn new(corpus: &Corpus, encoder: &Encoder, is_allowed: impl Fn(&str) -> bool) -> Self {
        let (documents, n_columns) = (
            &DocumentIndex::new(corpus),
            encoder.window().n_columns().max(1),
        );
        let (mut nodes, mut path) = (FastMap::<Content, u32>::default(), vec![EDGE]);
        // The token at which each step of `path` counts for its document.
        let mut token_of_step = Vec::new();
        let mut node_counts = vec![DocumentCount::default()];
        for sentence in corpus.sentences() {
            let tokens = sentence.token_range();
            for (span, is_chunk) in segments(sentence, corpus.scheme().is_some()) {
                let cells = (span.start..span.end).flat_map(|token| {
                    (0..n_columns).map(move |column| Cow::Borrowed(sentence.cell(token, column)))
                });
                let content = Content {
                    class: span.kind,
                    is_chunk,
                    cells: cells.collect(),
                };
                let next = nodes.len() as u32 + 1;
                let node = *nodes.entry(content).or_insert(next);
                node_counts.resize(nodes.len() + 1, DocumentCount::default());
                documents
                    .count_occurrence(tokens.start + span.start, &mut node_counts[node as usize]);
                path.push(node);
                token_of_step.push(tokens.start + span.start);
            }
            path.push(EDGE);
            token_of_step.push(tokens.end - 1);
        }
        let mut pair_counts = FastMap::<[u32; 2], DocumentCount>::default();
        for (&pair, token_idx) in path.array_windows().zip(token_of_step) {
            documents.count_occurrence(token_idx, pair_counts.entry(pair).or_default());
        }
        let is_common = Vec::from_iter(
            path.array_windows()
                .map(|pair| !pair_counts[pair].is_rare()),
        );

        let mut nodes = Vec::from_iter(nodes);
        nodes.sort_unstable();
        let (mut contents, numbers): (Vec<_>, Vec<_>) = nodes.into_iter().unzip();
        let is_rare = |idx: usize| node_counts[numbers[idx] as usize].is_rare();
        let mut masker = Masker::new(corpus, documents, n_columns, is_allowed);
        masker.mask_segments(&mut contents, is_rare, n_columns);
        let mut masked_words = Vec::new();
        for (word, replacement) in masker.unique_replacements() {
            masked_words.extend((0..n_columns).filter_map(|column| {
                Some((
                    column,
                    replacement.to_owned(),
                    encoder.find_word_hashes(column, word)?,
                ))
            }));
        }
        masked_words.sort_unstable_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));

        // Nodes are numbered by their masked text. The order of appearance would spell out the corpus.
        let mut nodes = Vec::from_iter(contents.into_iter().zip(numbers));
        nodes.sort_unstable();
        let mut renumbered = vec![EDGE; nodes.len() + 1];
        let mut graph = Graph {
            n_columns,
            ..Graph::default()
        };
        for (node, equal) in (1..).zip(nodes.chunk_by(|a, b| a.0 == b.0)) {
            equal
                .iter()
                .for_each(|&(_, number)| renumbered[number as usize] = node);
            graph.push(&equal[0].0);
        }
        path.iter_mut()
            .for_each(|node| *node = renumbered[*node as usize]);
        graph.count_pieces(corpus, &path);
        graph.link(&path, &is_common);
        Self {
            graph,
            masked_words,
        }
    }
}

impl Graph {
    fn push(
        &mut self,
        Content {
            class,
            is_chunk,
            cells,
        }: &Content<'_>,
    ) {
        self.segments.push(Segment {
            class: self.classes.intern(class),
            is_chunk: *is_chunk,
            n_tokens: (cells.len() / self.n_columns) as u32,
            n_pieces: 0,
        });
        cells.iter().for_each(|cell| self.push_cell(cell));
    }

    fn count_pieces(&mut self, corpus: &Corpus, path: &[u32]) {
        let mut last_pieces = vec![None; self.segments.len()];
        let mut sentences = path[1..].split(|&node| node == EDGE);
        for piece in windowing::split_marked_segments(corpus) {
            for &node in sentences.by_ref().take(piece.len()).flatten() {
                let idx = node as usize - 1;
                let is_new = last_pieces[idx].replace(piece.start) != Some(piece.start);
                self.segments[idx].n_pieces += u32::from(is_new);
            }
        }
    }

    /// Links each step of `path` directly if it `is_common`, and otherwise through a junction.
    fn link(&mut self, path: &[u32], is_common: &[bool]) {
        let class = |node: u32| Some(self.segments[node.checked_sub(1)? as usize].class);
        let select_steps = |expected: bool| {
            let steps = path.array_windows::<2>().zip(is_common);
            steps
                .filter(move |(_, is_common)| **is_common == expected)
                .map(|(&step, _)| step)
        };
        let mut junctions =
            BTreeMap::from_iter(select_steps(false).map(|step| (step.map(class), EDGE)));
        (1 + self.segments.len() as u32..)
            .zip(junctions.values_mut())
            .for_each(|(node, junction)| *junction = node);
        let halves = select_steps(false).flat_map(|[from, to]| {
            let junction = junctions[&[from, to].map(class)];
            [[from, junction], [junction, to]]
        });
        self.links = count_links(select_steps(true).chain(halves).collect());
    }
}

/// The distinct steps, sorted.
fn count_links(mut steps: Vec<[u32; 2]>) -> Vec<Link> {
    steps.sort_unstable();
    let link = |run: &[[u32; 2]]| Link {
        from: run[0][0],
        to: run[0][1],
        count: run.len() as u32,
    };
    steps.chunk_by(|a, b| a == b).map(link).collect()
}

/// Each segment of a sentence, and whether it is a chunk.
fn segments(sentence: Sentence<'_>, has_chunks: bool) -> Vec<(Span<'_>, bool)> {
    let chunks = if has_chunks {
        sentence.spans()
    } else {
        Vec::new()
    };
    let (mut chunks, mut segments) = (chunks.into_iter().peekable(), Vec::<(Span, bool)>::new());
    for (start, kind) in sentence.labels().enumerate() {
        if let Some(chunk) = chunks.next_if(|chunk| chunk.start == start) {
            segments.push((chunk, true));
        } else if segments.last().is_none_or(|(last, _)| last.end <= start) {
            let end = start + 1;
            segments.push((Span { start, end, kind }, false));
        }
    }
    segments
}
