//! Classifying a column of the sample by its cells.

use rustc_hash::FxHashSet;

use super::header::Role;
use super::layer::{Layer, is_nearly_all, is_placeholder};
use super::sample_row::SampleRow;
use crate::tags::label_kind::has_multiple_labels;
use crate::tags::tag::is_chunk_label;

/// With fewer rows, equal cells are a coincidence.
const MIN_CONSTANT_ROWS: usize = 4;
/// With fewer rows, a feature such as a part of speech can still be constant or increasing by chance.
pub(crate) const CONCLUSIVE_ROWS: usize = 20;

/// What the cells of a column are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    /// A running number, an offset, or the identifier of a sentence or document.
    Position,
    /// One value other than `O` in every row.
    Constant,
    /// `O` in every annotated row.
    Outside,
    /// Chunk labels with prefixes.
    Chunks,
    /// Other values, of which most are `O` or `0`.
    Sparse,
    /// Any other values.
    Values,
}

/// A column of the sample.
pub(crate) struct Profile<'a> {
    pub(crate) column: usize,
    pub(crate) role: Role,
    pub(crate) content: Content,
    pub(crate) layer: Layer<'a>,
    pub(crate) deltas: RowDeltas,
}

/// How the cells change from each row to the next row of the same sentence.
#[derive(Default)]
pub(crate) struct RowDeltas {
    pub(crate) pair_count: usize,
    pub(crate) equal_count: usize,
    increasing_count: usize,
    /// The pairs that count up by 1 or restart.
    counting_count: usize,
    /// The number that a sentence starts with, if the count restarts without a blank line.
    pub(crate) restart_number: Option<u8>,
    /// Whether at least three quarters of the cells end in a number.
    is_numeric: bool,
}

impl<'a> Profile<'a> {
    /// `cells` has a cell for each of `rows`.
    pub(crate) fn new(column: usize, role: Role, cells: Vec<&'a str>, rows: &[SampleRow]) -> Self {
        let deltas = RowDeltas::measure(&cells, rows);
        Self {
            column,
            role,
            content: classify(&cells, &deltas),
            layer: Layer::new(cells),
            deltas,
        }
    }

    pub(crate) fn cells(&self) -> &[&'a str] {
        &self.layer.cells
    }

    /// Whether it numbers the tokens of each sentence or of the file.
    pub(crate) fn is_counter(&self) -> bool {
        let deltas = &self.deltas;
        let starts_at_origin = matches!(self.cells().first(), Some(&("0" | "1")));
        let is_single_token = |cell: &&str| starts_at_origin && *cell == self.cells()[0];
        match deltas.pair_count {
            0 => !self.cells().is_empty() && self.cells().iter().all(is_single_token),
            pair_count => {
                is_nearly_all(deltas.counting_count, pair_count)
                    && (starts_at_origin || pair_count > 1)
            }
        }
    }

    /// Whether it holds numbers that increase within each sentence, however few.
    pub(crate) fn is_increasing(&self) -> bool {
        self.deltas.is_numeric
            && is_nearly_all(self.deltas.increasing_count, self.deltas.pair_count)
    }

    /// Whether it has chunk labels, or nothing but `O`.
    pub(crate) fn has_chunk_labels(&self) -> bool {
        matches!(self.content, Content::Chunks | Content::Outside)
    }

    pub(crate) fn has_letters(&self) -> bool {
        has_letters(self.cells())
    }

    /// Whether its cells look like words rather than like tags or numbers.
    pub(crate) fn is_wordlike(&self) -> bool {
        let is_word_letter =
            |letter: char| letter.is_lowercase() || (letter.is_alphabetic() && !letter.is_ascii());
        let cells = self.cells();
        let distinct_count = FxHashSet::from_iter(cells).len();
        cells.iter().any(|cell| cell.contains(is_word_letter))
            && distinct_count >= cells.len().div_ceil(2).min(3)
    }

    /// Whether it is constant or increasing in a sample so small that a real feature could be.
    pub(crate) fn is_degenerate_by_chance(&self) -> bool {
        let cells = self.cells();
        matches!(self.content, Content::Constant | Content::Position)
            && cells.len() < CONCLUSIVE_ROWS
            && !self.is_counter()
            && self.role != Role::Unused
            && !cells
                .iter()
                .all(|&cell| is_placeholder(cell) || cell == "-X-")
    }

    /// Whether it holds spans in the bracket notation of OntoNotes: `(PERSON*`, `*`, `*)`.
    pub(crate) fn has_brackets(&self) -> bool {
        let is_bracket = |cell: &&str| cell.starts_with(['(', '*']) && cell.ends_with([')', '*']);
        self.cells().iter().all(is_bracket) && self.cells().iter().any(|cell| cell.len() > 2)
    }
}

impl RowDeltas {
    fn measure(cells: &[&str], rows: &[SampleRow]) -> Self {
        let numbers = Vec::from_iter(cells.iter().map(|cell| parse_position(cell)));
        let origin = numbers
            .iter()
            .flatten()
            .copied()
            .reduce(f64::min)
            .filter(|&origin| origin <= 1.0);
        let mut deltas = Self {
            is_numeric: numbers.iter().flatten().count() * 4 >= cells.len() * 3,
            ..Self::default()
        };
        for index in (1..cells.len()).filter(|&index| rows[index].follows(&rows[index - 1])) {
            let pair = numbers[index - 1]
                .zip(numbers[index])
                .filter(|_| deltas.is_numeric);
            // Skip corrupt cells in a column that is otherwise numeric.
            if deltas.is_numeric && pair.is_none() {
                continue;
            }
            deltas.pair_count += 1;
            deltas.equal_count += usize::from(cells[index] == cells[index - 1]);
            let Some((previous, number)) = pair else {
                continue;
            };
            let is_restart = Some(number) == origin && previous > number + 1.0;
            if is_restart {
                deltas.restart_number = Some(number as u8);
            }
            deltas.increasing_count += usize::from(number > previous || is_restart);
            deltas.counting_count += usize::from(number == previous + 1.0 || is_restart);
        }
        deltas
    }
}

fn classify(cells: &[&str], deltas: &RowDeltas) -> Content {
    let (mut outside_count, mut zero_count, mut chunk_count, mut other_count) = (0, 0, 0, 0);
    for &cell in cells {
        match cell {
            "O" | "o" => outside_count += 1,
            "0" => zero_count += 1,
            "b" | "i" => other_count += 1,
            _ if is_placeholder(cell) => {}
            _ if is_chunk_label(cell) || (cell.contains('-') && has_multiple_labels(cell)) => {
                chunk_count += 1
            }
            _ => other_count += 1,
        }
    }
    let is_constant = cells.iter().all(|cell| *cell == cells[0]);
    if chunk_count > other_count {
        Content::Chunks
    } else if outside_count > 0 && chunk_count + other_count + zero_count == 0 {
        Content::Outside
    } else if is_constant && cells.len() >= MIN_CONSTANT_ROWS {
        Content::Constant
    } else if is_position(cells, deltas) {
        Content::Position
    } else if (outside_count + zero_count) * 2 >= cells.len() && !is_constant {
        Content::Sparse
    } else {
        Content::Values
    }
}

fn is_position(cells: &[&str], deltas: &RowDeltas) -> bool {
    if deltas.pair_count < 3 {
        return false;
    }
    if deltas.equal_count < deltas.pair_count {
        return is_nearly_all(deltas.increasing_count, deltas.pair_count) && !has_letters(cells);
    }
    // Unlike a feature of the whole sentence, an identifier has digits and never recurs.
    let mut seen = FxHashSet::default();
    let mut runs = cells.chunk_by(|left, right| left == right);
    runs.all(|run| run[0].contains(|digit: char| digit.is_ascii_digit()) && seen.insert(run[0]))
}

/// Whether most cells have a letter.
fn has_letters(cells: &[&str]) -> bool {
    let with_letters = cells
        .iter()
        .filter(|cell| cell.contains(char::is_alphabetic));
    with_letters.count() * 2 > cells.len()
}

/// The number that ends a cell such as `7`, `0.35`, `12-17` or `s2_w7`.
fn parse_position(cell: &str) -> Option<f64> {
    let prefix = cell.trim_end_matches(|digit: char| digit.is_ascii_digit());
    let digits = cell
        .get(prefix.len()..)
        .filter(|digits| !digits.is_empty())?;
    cell.parse().or_else(|_| digits.parse()).ok()
}
