//! The attributes that are present in sparse rows.

use instances::{SparseRow, SparseRows, Symbol};

use crate::Error;
use crate::error::check_attribute;

/// The attributes that a row lists with any value but 0.
pub(crate) fn present_attributes(row: SparseRow<'_>) -> impl Iterator<Item = Symbol> + '_ {
    let entries = row.iter().filter(|&(_, value)| value != 0.0);
    entries.map(|(attribute, _)| attribute)
}

/// One more than the highest attribute that the rows list.
pub(crate) fn count_attributes(rows: &SparseRows) -> Result<usize, Error> {
    let Some(&last) = rows.attributes().iter().max() else {
        return Ok(0);
    };
    check_attribute(last as usize)?;
    Ok(last as usize + 1)
}
