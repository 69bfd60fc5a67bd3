//! Applies string transforms such as `lower`, `suffix3` and `shape` to cells.

use std::borrow::Cow;
use std::fmt::Write;

use unicode_segmentation::UnicodeSegmentation;

use crate::resources::class_tables::ClassTables;
use crate::template::source::Transform;

/// A string to transform.
#[derive(Clone, Copy)]
pub(crate) struct Cell<'a> {
    pub(crate) text: &'a str,
    /// Its lower-case form, if it is ASCII and that is precomputed. Most transforms then reduce to slicing.
    pub(crate) ascii_lower: Option<&'a str>,
}

impl<'a> Cell<'a> {
    pub(crate) fn lower(self) -> Cow<'a, str> {
        self.ascii_lower
            .map_or_else(|| self.text.to_lowercase().into(), Cow::Borrowed)
    }
}

/// Runs transforms one after another in two buffers, so that no cell needs an allocation.
pub(crate) struct TransformChain<'a> {
    transforms: &'a [Transform],
    class_tables: &'a ClassTables,
    value: String,
    scratch: String,
}

impl<'a> TransformChain<'a> {
    pub(crate) fn new(transforms: &'a [Transform], class_tables: &'a ClassTables) -> Self {
        Self {
            transforms,
            class_tables,
            value: String::new(),
            scratch: String::new(),
        }
    }

    /// Like [`apply`](Self::apply), but returns `None` unless the result is a slice of `cell`.
    #[inline(always)]
    pub(crate) fn try_slice<'b>(&self, cell: Cell<'b>) -> Option<Cell<'b>> {
        let mut transforms = self.transforms.iter();
        transforms.try_fold(cell, |cell, transform| transform.try_slice(cell))
    }

    pub(crate) fn apply<'b>(&'b mut self, cell: &'b str) -> &'b str {
        let Some((first, rest)) = self.transforms.split_first() else {
            return cell;
        };
        first.write(cell, self.class_tables, &mut self.value);
        for transform in rest {
            transform.write(&self.value, self.class_tables, &mut self.scratch);
            std::mem::swap(&mut self.value, &mut self.scratch);
        }
        &self.value
    }
}

impl Transform {
    #[inline(always)]
    fn try_slice<'a>(&self, cell: Cell<'a>) -> Option<Cell<'a>> {
        let (mut text, lower) = (cell.text, cell.ascii_lower?);
        let len = text.len();
        let bytes = match *self {
            Self::Lower => {
                text = lower;
                0..len
            }
            Self::Prefix(n) => 0..len.min(n),
            Self::Suffix(n) => len.saturating_sub(n)..len,
            Self::Capitalised if text.starts_with(char::is_uppercase) => 0..len,
            Self::Capitalised => 0..0,
            _ => return None,
        };
        Some(Cell {
            text: &text[bytes.clone()],
            ascii_lower: Some(&lower[bytes]),
        })
    }

    fn write(&self, cell: &str, class_tables: &ClassTables, out: &mut String) {
        out.clear();
        match self {
            Self::Lower if cell.is_ascii() => {
                out.push_str(cell);
                out.make_ascii_lowercase();
            }
            Self::Lower => *out = cell.to_lowercase(),
            Self::Prefix(n) => out.push_str(&cell[..count_bytes(split_graphemes(cell).take(*n))]),
            Self::Suffix(n) => {
                out.push_str(
                    &cell[cell.len() - count_bytes(split_graphemes(cell).rev().take(*n))..],
                );
            }
            Self::Shape | Self::FullShape if cell.is_ascii() => {
                let mut previous = None;
                for kind in cell
                    .bytes()
                    .map(|byte| ASCII_SHAPES[usize::from(byte & 127)])
                {
                    if previous.replace(kind) != Some(kind) || matches!(self, Self::FullShape) {
                        out.push(char::from(kind & 127));
                    }
                }
            }
            Self::Shape => {
                let mut previous = "";
                for kind in split_graphemes(cell).map(classify_grapheme) {
                    if kind != previous {
                        out.push_str(kind);
                    }
                    previous = kind;
                }
            }
            Self::FullShape => out.extend(split_graphemes(cell).map(classify_grapheme)),
            // Writing to a string cannot fail.
            Self::Length => _ = write!(out, "{}", split_graphemes(cell).count()),
            Self::Capitalised if cell.starts_with(char::is_uppercase) => out.push_str(cell),
            Self::Capitalised => {}
            Self::Cluster(name) => out.extend(
                class_tables
                    .clusters
                    .get(name)
                    .and_then(|table| table.get(cell)),
            ),
            Self::VectorClass => (class_tables.vector_classes.iter())
                .for_each(|classes| classes.write_class(cell, out)),
            Self::Bias => out.push('1'),
        }
    }
}

/// Splits `cell` into grapheme class_tables, so that a letter keeps its combining marks.
pub(crate) fn split_graphemes(cell: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    // No character below U+0300 combines with its neighbour, so skip the slow Unicode tables.
    let is_plain = cell.bytes().all(|byte| byte < 0xCC);
    let (plain, other) = if is_plain { (cell, "") } else { ("", cell) };
    let plain = plain.split_inclusive(|_| true);
    plain.chain(
        (!is_plain)
            .then(|| other.graphemes(true))
            .into_iter()
            .flatten(),
    )
}

/// Returns the capitalisation type of `cell` as a sentence-initial word, and as any other word.
pub(crate) fn classify_capitalisation(cell: &str) -> [&'static str; 2] {
    let n_upper = cell
        .chars()
        .filter(|character| character.is_uppercase())
        .count();
    match (n_upper, cell.contains(char::is_lowercase)) {
        (0, false) => ["nocase"; 2],
        (0, true) => ["alllower"; 2],
        (2.., false) => ["allupper"; 2],
        _ if cell.starts_with(char::is_uppercase) => ["need-firstupper", "noneed-firstupper"],
        _ => ["mixed"; 2],
    }
}

fn count_bytes<'a>(characters: impl Iterator<Item = &'a str>) -> usize {
    characters.map(str::len).sum()
}

/// The [`classify_grapheme`] result of each ASCII character.
const ASCII_SHAPES: [u8; 128] = {
    let (mut kinds, mut byte) = ([0; 128], 0);
    while byte < 128 {
        kinds[byte as usize] = match byte {
            b'A'..=b'Z' => b'X',
            b'a'..=b'z' => b'x',
            b'0'..=b'9' => b'd',
            other => other,
        };
        byte += 1;
    }
    kinds
};

fn classify_grapheme(character: &str) -> &str {
    match character.chars().next() {
        Some(base) if base.is_uppercase() => "X",
        Some(base) if base.is_alphabetic() => "x",
        Some(base) if base.is_numeric() => "d",
        _ => character,
    }
}
