//! Comparing two columns that may both hold labels.

use rustc_hash::FxHashSet;

use crate::tags::tag::decode_spans;
use crate::{Span, Tag};

/// With fewer spans, a column does not show its set of types.
pub(crate) const CONCLUSIVE_SPANS: usize = 10;
/// Types of syntactic chunks in the usual tag sets.
const PHRASE_TYPES: [&str; 12] = [
    "NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "NC", "VC", "PC", "NX", "SN", "SV",
];
const ENTITY_TYPES: [&str; 6] = ["PER", "ORG", "LOC", "PERSON", "ORGANIZATION", "LOCATION"];

/// How a column of chunk labels relates to an earlier column of the same rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    /// It annotates something else, as entities do beside syntactic chunks.
    Unrelated,
    /// Its spans are nested in those of the earlier column.
    Inner,
    /// The spans of the earlier column are nested in its spans.
    Outer,
    /// It annotates the same thing again, as a prediction or a second annotation does.
    Parallel,
}

/// The cells of a column, with sentence boundaries ignored.
pub(crate) struct Layer<'a> {
    pub(crate) cells: Vec<&'a str>,
    spans: Vec<Span<'a>>,
}

impl<'a> Layer<'a> {
    pub(crate) fn new(cells: Vec<&'a str>) -> Self {
        let parse = |&cell: &&'a str| match is_outside(cell) {
            true => Tag::Outside,
            false => Tag::parse(cell),
        };
        let spans = decode_spans(cells.iter().map(parse));
        Self { cells, spans }
    }

    pub(crate) fn spans(&self) -> &[Span<'a>] {
        &self.spans
    }

    /// Both columns must have spans.
    pub(crate) fn relate_to(&self, earlier: &Self) -> Relation {
        let is_inner = self.is_nested_in(earlier);
        if self.shares_types(earlier) {
            let is_conclusive = self.spans().len() >= CONCLUSIVE_SPANS;
            return match (is_inner, earlier.is_nested_in(self)) {
                (true, true) if is_conclusive => Relation::Parallel,
                (true, _) => Relation::Inner,
                (false, true) => Relation::Outer,
                (false, false) => Relation::Parallel,
            };
        }
        let is_untyped = earlier.spans().iter().all(|span| span.kind.is_empty());
        let longer_count = self.spans().len().max(earlier.spans().len());
        let extent_count = self.count_shared_spans(earlier, |_, _| true);
        if earlier.is_syntactic() || is_untyped {
            Relation::Unrelated
        } else if longer_count > 2 && is_nearly_all(extent_count, longer_count) {
            Relation::Parallel
        } else if is_inner {
            Relation::Inner
        } else {
            Relation::Unrelated
        }
    }

    /// Whether most spans of one column have a type that the other column has.
    pub(crate) fn shares_types(&self, other: &Self) -> bool {
        [(self, other), (other, self)].iter().any(|(left, right)| {
            let types = FxHashSet::from_iter(right.spans().iter().map(|span| span.kind));
            let shared = left.spans().iter().filter(|span| types.contains(span.kind));
            shared.count() * 2 >= left.spans().len().max(1)
        })
    }

    /// Whether two columns of plain labels have the same set of values and agree in most rows.
    pub(crate) fn has_same_values(&self, other: &Self) -> bool {
        let row_count = self.cells.len();
        let pairs = self.cells.iter().zip(&other.cells);
        row_count > 3
            && pairs.filter(|(left, right)| left == right).count() * 2 >= row_count
            && is_nearly_all(self.count_cells_in(other), row_count)
            && is_nearly_all(other.count_cells_in(self), row_count)
    }

    /// The number of its cells whose value occurs in `other`, without placeholders.
    pub(crate) fn count_cells_in(&self, other: &Self) -> usize {
        let values = FxHashSet::from_iter(&other.cells);
        let is_shared = |cell: &&&str| !is_placeholder(cell) && values.contains(cell);
        self.cells.iter().filter(is_shared).count()
    }

    /// The number of rows in which both columns have the same label, other than `O`.
    pub(crate) fn count_matches(&self, other: &Self) -> usize {
        let pairs = self.cells.iter().zip(&other.cells);
        pairs
            .filter(|&(left, right)| left == right && !is_outside(left))
            .count()
    }

    /// Whether its spans are syntactic chunks: they have the usual types, or cover most tokens and are no entities.
    pub(crate) fn is_syntactic(&self) -> bool {
        let (covered_count, row_count) = (self.count_covered_rows(), self.cells.len());
        self.has_type(&PHRASE_TYPES)
            || (row_count >= 10
                && covered_count * 10 >= row_count * 7
                && !self.has_type(&ENTITY_TYPES))
    }

    /// Whether its spans lie inside those of `outer` without repeating them.
    pub(crate) fn is_nested_in(&self, outer: &Self) -> bool {
        let pairs = self.cells.iter().zip(&outer.cells);
        let inside = pairs.filter(|(cell, outer)| !is_outside(cell) && !is_outside(outer));
        let repeated_count = self.count_shared_spans(outer, |left, right| left == right);
        is_nearly_all(inside.count(), self.count_covered_rows())
            && repeated_count * 5 <= self.spans().len()
    }

    fn count_covered_rows(&self) -> usize {
        self.spans().iter().map(|span| span.end - span.start).sum()
    }

    /// The number of its spans for which `other` has one with the same extent and a type that `types_match`.
    fn count_shared_spans(&self, other: &Self, types_match: fn(&str, &str) -> bool) -> usize {
        let others = other.spans();
        let is_shared = |span: &&Span<'_>| {
            let found = others.binary_search_by_key(&span.start, |other| other.start);
            found.is_ok_and(|index| {
                others[index].end == span.end && types_match(span.kind, others[index].kind)
            })
        };
        self.spans().iter().filter(is_shared).count()
    }

    fn has_type(&self, types: &[&str]) -> bool {
        let is_listed = |kind: &str| types.iter().any(|name| name.eq_ignore_ascii_case(kind));
        self.spans().iter().any(|span| is_listed(span.kind))
    }
}

fn is_outside(cell: &str) -> bool {
    matches!(cell, "O" | "o" | "0") || is_placeholder(cell)
}

/// A cell that stands for no value.
pub(crate) fn is_placeholder(cell: &str) -> bool {
    matches!(cell, "" | "-" | "_")
}

/// Whether `count` is at least 90% of `total`.
pub(crate) fn is_nearly_all(count: usize, total: usize) -> bool {
    count * 10 >= total * 9
}
