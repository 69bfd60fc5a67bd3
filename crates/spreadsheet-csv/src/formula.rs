//! Reversible escaping of cells that a spreadsheet would evaluate.

use std::borrow::Cow;

/// Whether `cell` starts with `=`, `+`, `-`, `@`, a tab or a carriage return, and could be evaluated.
///
/// A lone sign and a signed number such as `-1.5` are safe; `=1` is not. Leading apostrophes are
/// skipped, so that a cell that looks escaped is escaped again and [`unescape_formula`] restores it.
pub fn needs_formula_escape(cell: &str) -> bool {
    let is_numeric = |text: &str| {
        text.bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'.')
    };
    cell.trim_start_matches('\'')
        .strip_prefix(['=', '+', '-', '@', '\t', '\r'])
        .is_some_and(|rest| !rest.is_empty() && (cell.contains('=') || !is_numeric(rest)))
}

/// Prefixes `cell` with an apostrophe if it [needs one](needs_formula_escape). CSV quoting comes afterwards.
pub fn escape_formula(cell: &str) -> Cow<'_, str> {
    match needs_formula_escape(cell) {
        true => format!("'{cell}").into(),
        false => cell.into(),
    }
}

/// The inverse of [`escape_formula`].
pub fn unescape_formula(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|rest| needs_formula_escape(rest))
        .unwrap_or(cell)
}
