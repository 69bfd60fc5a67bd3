//! The content of a report, as plain data.

pub(crate) mod axis;
pub(crate) mod cases;
pub(crate) mod plot;

use crate::document::cases::Cases;
use crate::document::plot::{IntervalPlot, LinePlot};

/// A titled document. All of its strings are plain text, never markup.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// The main heading.
    pub title: String,
    /// The line under the heading; left out when empty.
    pub subtitle: String,
    /// The sections, in reading order.
    pub sections: Vec<Section>,
}

/// Blocks under one heading.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    /// The heading; left out when empty.
    pub title: String,
    /// The blocks, in reading order.
    pub blocks: Vec<Block>,
}

impl Section {
    /// Puts `blocks` under `title`.
    pub fn new(title: impl Into<String>, blocks: impl IntoIterator<Item = Block>) -> Self {
        Self {
            title: title.into(),
            blocks: blocks.into_iter().collect(),
        }
    }
}

/// One part of a section.
#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    /// Running text. Line breaks are kept, and an indented line, such as a command, is never split.
    Paragraph(String),
    /// A paragraph that the reader must not miss.
    Notice(String),
    /// Names and their values.
    Facts(Vec<(String, String)>),
    /// Rows and columns.
    Table(Table),
    /// Means with their intervals.
    IntervalPlot(IntervalPlot),
    /// Curves over a numeric axis.
    LinePlot(LinePlot),
    /// Lines in a fixed-width font.
    Listing(Listing),
    /// Passages with labelled spans.
    Cases(Cases),
}

impl Block {
    /// Makes [`Block::Facts`] from pairs of a name and a value.
    pub fn facts(pairs: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        let owned = pairs.into_iter().map(|(a, b)| (a.into(), b.into()));
        Self::Facts(owned.collect())
    }
}

/// Rows of cells under column titles.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// What the table shows; left out when empty.
    pub caption: String,
    /// The title and alignment of each column.
    pub columns: Vec<Column>,
    /// A row may have fewer cells than there are columns, or more: further cells align left.
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    pub(crate) fn align(&self, column_idx: usize) -> Align {
        let column = self.columns.get(column_idx);
        column.map_or(Align::Left, |column| column.align)
    }
}

/// The head of a table's column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// The text above the column.
    pub title: String,
    /// How the title and the cells line up.
    pub align: Align,
}

impl Column {
    /// A column of text.
    pub fn left(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            align: Align::Left,
        }
    }

    /// A column of numbers.
    pub fn right(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            align: Align::Right,
        }
    }
}

/// The edge on which a column lines up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// For text.
    Left,
    /// For numbers.
    Right,
}

/// One entry of a table. A string converts into a plain cell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cell {
    /// The entry, already formatted.
    pub text: String,
    /// Bold on a page, and followed by `*` in a terminal.
    pub emphasised: bool,
}

impl Cell {
    /// A cell that stands out, such as the best score of its row.
    pub fn emphasised(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            emphasised: true,
        }
    }
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self {
            text: text.into(),
            emphasised: false,
        }
    }
}

/// Lines shown as they are, such as learned rules.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    /// What the lines are.
    pub caption: String,
    /// One entry a line.
    pub lines: Vec<String>,
}

impl Listing {
    /// A longer listing starts collapsed in HTML, and is truncated to this many lines in a terminal.
    pub const MAX_EXPANDED_LINES: usize = 12;
}
