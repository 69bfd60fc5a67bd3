//! From a graph, which may come from a damaged file, to sentences.

use instances::{FastMap, SeededRng};
use iob_io::{CorpusBuilder, Scheme, Span};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::{EDGE, Graph, Link, Segment, split_cells};
use crate::Error;

/// The most cells and steps that are generated for one corpus.
const MAX_CELLS: u64 = 1 << 27;

/// The walk is cut into this many documents. They are long, so that the folds of `entities` seldom
/// separate the mentions of a name.
const N_DOCUMENTS: usize = 20;

/// A segment's cells, token by token, and its labels.
type Tokens<'a> = (Vec<&'a str>, Vec<String>);

impl Graph {
    /// Adds as many generated sentences as the corpus had, with chunks in IOB2.
    pub(super) fn generate_sentences(
        &self,
        builder: &mut CorpusBuilder,
        n_columns: usize,
        random: &mut SeededRng,
    ) -> Result<(), Error> {
        let segments = self.tokens().filter(|_| self.n_columns >= n_columns);
        let segments = segments.ok_or(Error::Inconsistent(
            "invalid model: the lengths in its replay data do not match the text",
        ))?;
        let segment = |node: u32| segments.get(node.checked_sub(1)? as usize);
        let n_cells = |link: &Link| {
            let n_cells = segment(link.to).map_or(1, |(cells, _)| cells.len());
            u64::from(link.count).saturating_mul(n_cells as u64)
        };
        if self.links.iter().map(n_cells).fold(0, u64::saturating_add) > MAX_CELLS {
            return Err(Error::Extension(
                "its corpus is too large to replay; train on both files",
            ));
        }
        let (circuit, mut next_document) = (find_eulerian_circuit(self.draw_exits(random)), 0);
        for (step, &node) in circuit.iter().enumerate() {
            if let Some((cells, labels)) = segment(node) {
                for (cells, label) in cells.chunks(self.n_columns).zip(labels) {
                    builder.push_token(&cells[..n_columns], Some(label))?;
                }
            } else if node == EDGE && step >= next_document && step + 1 < circuit.len() {
                builder.start_document();
                next_document = step + circuit.len() / N_DOCUMENTS;
            } else if node == EDGE {
                builder.end_sentence();
            }
        }
        Ok(())
    }

    /// `None` if the parts do not fit.
    pub(super) fn tokens(&self) -> Option<Vec<Tokens<'_>>> {
        let mut cells = split_cells(&self.text, &self.cell_lengths);
        let mut next_cell = || cells.next()?.strip_suffix('\n');
        let tokens = |segment: &Segment| {
            let (kind, end) = (self.classes.name(segment.class)?, segment.n_tokens as usize);
            let n_cells = self
                .n_columns
                .checked_mul(end)
                .filter(|&n_cells| n_cells > 0)?;
            let cells = (0..n_cells).map(|_| next_cell()).collect::<Option<_>>()?;
            Some(if segment.is_chunk {
                (
                    cells,
                    Scheme::Iob2.encode(
                        &[Span {
                            start: 0,
                            end,
                            kind,
                        }],
                        end,
                    ),
                )
            } else {
                (cells, vec![kind.to_owned(); end])
            })
        };
        self.segments.iter().map(tokens).collect()
    }

    /// For each node, where the walk goes on each visit to it.
    ///
    /// Real names recur within a document and seldom outside it, and the features that read the
    /// document or the training data's chunks are trained wrongly on text without such bursts. So
    /// each segment draws a random timestamp for each piece that had it, its mentions share those, and
    /// a node's exits are taken in the order of their timestamps.
    fn draw_exits(&self, random: &mut SeededRng) -> FastMap<u32, Vec<u32>> {
        let repeat =
            |link: &Link| std::iter::repeat_n((0, link.from, link.to), link.count as usize);
        let mut steps = Vec::from_iter(self.links.iter().flat_map(repeat));
        steps.shuffle(random);
        let mut bursts = vec![Vec::new(); self.segments.len()];
        for (timestamp, _, to) in &mut steps {
            *timestamp = random.random::<u32>();
            let idx = (*to as usize).wrapping_sub(1);
            if let Some((segment, timestamps)) = self.segments.get(idx).zip(bursts.get_mut(idx)) {
                if timestamps.len() < segment.n_pieces.max(1) as usize {
                    timestamps.push(*timestamp);
                } else {
                    *timestamp =
                        timestamps[random.random_range(0..timestamps.len() as u32) as usize];
                }
            }
        }
        steps.sort_unstable();
        let mut exits = FastMap::<u32, Vec<u32>>::default();
        for (_, from, to) in steps {
            exits.entry(from).or_default().push(to);
        }
        exits
    }
}

/// A circuit from the edge back to it that takes every exit once, by Hierholzer's algorithm. The corpus
/// itself was such a circuit, so there is one.
fn find_eulerian_circuit(mut exits: FastMap<u32, Vec<u32>>) -> Vec<u32> {
    let (mut open, mut circuit) = (vec![EDGE], Vec::new());
    while let Some(node) = open.last() {
        match exits.get_mut(node).and_then(Vec::pop) {
            Some(next) => open.push(next),
            None => circuit.extend(open.pop()),
        }
    }
    circuit.reverse();
    circuit
}
