//! Formula escaping and row widths.

use spreadsheet_csv::{
    ModalWidth, count_filled_fields, escape_formula, find_modal_width, unescape_formula,
};

#[test]
fn formulas_are_escaped_reversibly() {
    for cell in [
        "=1", "=A1", "+A1", "-1+1", "@SUM(A1)", "\t=1", "\r@a", "'=1", "''-a",
    ] {
        let escaped = escape_formula(cell);
        assert_eq!(escaped, format!("'{cell}"));
        assert_eq!(unescape_formula(&escaped), cell);
    }
}

#[test]
fn signs_numbers_and_text_are_unchanged() {
    for cell in [
        "", "=", "+", "-", "-1", "+1.5", "a=b", "'", "'s", "'-1", "é",
    ] {
        assert_eq!(escape_formula(cell), cell);
        assert_eq!(unescape_formula(cell), cell);
    }
}

#[test]
fn only_trailing_blank_fields_are_padding() {
    let count = |fields: &[&str]| count_filled_fields(fields.iter(), |field| field.is_empty());
    assert_eq!(count(&["", "a", "", "b", "", ""]), 4);
    assert_eq!(count(&["", ""]), 0);
    assert_eq!(count(&[]), 0);
}

#[test]
fn the_largest_width_breaks_a_tie() {
    let expected = ModalWidth {
        width: 3,
        row_count: 2,
    };
    assert_eq!(find_modal_width([3, 1, 9, 3, 1]), Some(expected));
    assert_eq!(find_modal_width([]), None);
}
