//! The width of a row and of a table.

/// The most frequent row width in a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModalWidth {
    /// The number of fields.
    pub width: usize,
    /// The number of rows that have it.
    pub row_count: usize,
}

/// The number of `fields` up to the last that is not blank. Spreadsheets pad rows with empty fields.
#[inline]
pub fn count_filled_fields<Field>(
    mut fields: impl DoubleEndedIterator<Item = Field> + ExactSizeIterator,
    is_blank: impl Fn(Field) -> bool,
) -> usize {
    fields
        .rposition(|field| !is_blank(field))
        .map_or(0, |index| index + 1)
}

/// The most frequent of `widths`, and the largest on a tie. `None` if `widths` is empty.
pub fn find_modal_width(widths: impl IntoIterator<Item = usize>) -> Option<ModalWidth> {
    let mut widths = Vec::from_iter(widths);
    widths.sort_unstable();
    let run = widths.chunk_by(usize::eq).max_by_key(|run| run.len())?;
    Some(ModalWidth {
        width: run[0],
        row_count: run.len(),
    })
}
