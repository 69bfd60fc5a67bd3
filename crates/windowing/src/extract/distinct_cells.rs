//! A column's distinct cells. Each is hashed once, however many sources read it, and only they
//! are transformed.

use instances::{Symbol, Vocabulary};
use iob_io::Matching;

use crate::extract::transform::{Cell, TransformChain};
use crate::privacy::rarity::{DocumentCount, DocumentIndex, is_identifier};

pub(crate) struct DistinctCells {
    /// The cells, concatenated. `lower` is the same with ASCII letters in lower case.
    text: String,
    lower: String,
    /// Where each cell ends, and whether it is ASCII.
    cells: Vec<(usize, bool)>,
    /// The index of each token's cell.
    cell_of_token: Vec<Symbol>,
}

impl DistinctCells {
    pub(crate) fn new<'a>(
        n_tokens: usize,
        token_cells: impl Iterator<Item = &'a str>,
        matching: Matching,
    ) -> Self {
        let mut distinct = Vocabulary::with_capacity(n_tokens.min(4096));
        let mut cell_of_token = Vec::with_capacity(n_tokens);
        token_cells.for_each(|cell| cell_of_token.push(distinct.intern(cell)));
        let mut text = String::with_capacity(8 * distinct.len());
        let cells = Vec::from_iter(distinct.names().map(|cell| {
            if cell.is_ascii() {
                text.push_str(cell);
                return (text.len(), true);
            }
            let cell = matching.apply(cell);
            text.push_str(&cell);
            (text.len(), cell.is_ascii())
        }));
        Self {
            lower: text.to_ascii_lowercase(),
            text,
            cells,
            cell_of_token,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.cells.len()
    }

    /// The text of each distinct cell.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        let mut start = 0;
        (self.cells.iter())
            .map(move |&(end, _)| &self.text[std::mem::replace(&mut start, end)..end])
    }

    /// For each token, whether its cell is an identifier that occurs in few documents.
    pub(crate) fn find_rare_identifiers(&self, documents: &DocumentIndex) -> Vec<bool> {
        let to_count = |text| is_identifier([text]).then(DocumentCount::default);
        let mut counts = Vec::from_iter(self.texts().map(to_count));
        for (token_idx, &cell_idx) in self.cell_of_token.iter().enumerate() {
            if let Some(count) = &mut counts[cell_idx as usize] {
                documents.count_occurrence(token_idx, count);
            }
        }
        Vec::from_iter(
            self.map_to_tokens(&counts)
                .map(|count| count.is_some_and(DocumentCount::is_rare)),
        )
    }

    /// Applies `chain` to each cell. `buffer` stores the results that are not substrings of their cell.
    pub(crate) fn apply_transforms<'a>(
        &'a self,
        mut chain: TransformChain<'_>,
        buffer: &'a mut String,
    ) -> Vec<Cell<'a>> {
        let (mut start, mut buffer_ranges) = (0, Vec::new());
        let cells = self
            .cells
            .iter()
            .enumerate()
            .map(|(idx, &(end, is_ascii))| {
                let bytes = std::mem::replace(&mut start, end)..end;
                let cell = Cell {
                    text: &self.text[bytes.clone()],
                    ascii_lower: is_ascii.then(|| &self.lower[bytes]),
                };
                chain.try_slice(cell).unwrap_or_else(|| {
                    let start = buffer.len();
                    buffer.push_str(chain.apply(cell.text));
                    buffer_ranges.push((idx, start..buffer.len()));
                    cell
                })
            });
        let mut cells = Vec::from_iter(cells);
        for (idx, bytes) in buffer_ranges {
            cells[idx] = Cell {
                text: &buffer[bytes],
                ascii_lower: None,
            };
        }
        cells
    }

    /// Returns the entry for `token_idx` of `values`, which has one entry per distinct cell.
    #[inline]
    pub(crate) fn get_for_token<'a, T>(&self, values: &'a [T], token_idx: usize) -> &'a T {
        &values[self.cell_of_token[token_idx] as usize]
    }

    /// Yields that entry for each token in order.
    pub(crate) fn map_to_tokens<'a, T>(&self, values: &'a [T]) -> impl Iterator<Item = &'a T> {
        self.cell_of_token.iter().map(|&idx| &values[idx as usize])
    }
}
