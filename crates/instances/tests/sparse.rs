//! Sparse rows against plain lists of pairs.

use instances::{Error, MAX_VALUE, Rows, SparseRows, UNKNOWN};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn to_lists(rows: &SparseRows) -> Vec<Vec<(u32, f32)>> {
    rows.iter().map(|row| row.iter().collect()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn rows_come_back_as_they_were_pushed(
        plain in prop::collection::vec(
            prop::collection::vec((0..9u32, prop_oneof![6 => Just(1.0), 1 => -2.0..2.0f32]), 0..4),
            0..6,
        ),
    ) {
        let mut rows = SparseRows::default();
        for row in &plain {
            rows.push_values(row).unwrap();
        }
        prop_assert_eq!(&to_lists(&rows), &plain);
        prop_assert_eq!(rows.has_values(), plain.iter().flatten().any(|entry| entry.1 != 1.0));

        let backwards: Vec<usize> = (0..plain.len()).rev().collect();
        let mut joined = rows.select(&backwards);
        joined.push([7]);
        joined.append(&rows);
        let mut expected: Vec<_> = plain.iter().rev().cloned().collect();
        expected.push(vec![(7, 1.0)]);
        expected.extend(plain);
        prop_assert_eq!(to_lists(&joined), expected);
        joined.clear();
        prop_assert_eq!(joined, SparseRows::default());
    }
}

#[test]
fn columns_get_their_own_attributes_and_unknown_symbols_none() {
    let mut rows = Rows::new(2);
    for row in [[0, 0], [2, UNKNOWN], [3, 1]] {
        rows.push(&row).unwrap();
    }
    let sparse = SparseRows::from_rows(&rows, &[3, 2]).unwrap();
    let attributes: Vec<_> = sparse.iter().map(|row| row.attributes()).collect();
    assert_eq!(attributes, [&[0, 3][..], &[2], &[4]]);
    let narrow = SparseRows::from_rows(&rows, &[3]);
    assert!(matches!(narrow, Err(Error::Width { .. })));
    let huge = SparseRows::from_rows(&rows, &[u32::MAX as usize, 1]);
    assert!(matches!(huge, Err(Error::TooManyAttributes)));
}

#[test]
fn a_mapped_row_keeps_its_values() {
    let (mut rows, mut mapped) = (SparseRows::default(), SparseRows::default());
    rows.push_values(&[(0, 0.5), (4, 1.0)]).unwrap();
    mapped.push_mapped(rows.row(0), |attribute| attribute + 10, [3]);
    assert_eq!(to_lists(&mapped), [[(10, 0.5), (14, 1.0), (3, 1.0)]]);
}

#[test]
fn a_bad_value_is_rejected_and_adds_no_row() {
    let mut rows = SparseRows::default();
    for value in [f32::NAN, f32::INFINITY, -2.0 * MAX_VALUE] {
        let pushed = rows.push_values(&[(0, 0.5), (4, value)]);
        assert!(matches!(pushed, Err(Error::Value { attribute: 4, .. })));
    }
    assert_eq!(rows, SparseRows::default());
}
