//! Vocabularies, the table reader and folds.

use instances::{
    Error, Folds, Groups, Instances, MAX_LINE_BYTES, Rows, Schema, Vocabulary, read_columns,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn read(text: &[u8]) -> Result<(Instances, Schema), Error> {
    let mut schema = Schema::default();
    Ok((read_columns(text, &mut schema)?, schema))
}

#[test]
fn a_reserved_symbol_differs_from_a_token_of_the_same_spelling() {
    let mut vocabulary = Vocabulary::default();
    let padding = vocabulary.reserve("<pad>");
    assert_eq!(vocabulary.get("<pad>"), None);
    let token = vocabulary.intern("<pad>");
    assert_ne!(padding, token);
    assert_eq!(vocabulary.intern("<pad>"), token);
    assert_eq!(vocabulary.name(padding), Some("<pad>"));
}

#[test]
fn a_table_saved_on_windows_reads_like_a_clean_one() {
    let clean = read(b"a x P\nb x Q\n").unwrap();
    assert_eq!(clean.0.rows().iter().collect::<Vec<_>>(), [[0, 0], [1, 0]]);
    assert_eq!(clean.0.classes(), [0, 1]);
    assert_eq!(
        read("\u{feff}a  x\tP \r\n\r\n b x Q".as_bytes()).unwrap(),
        clean
    );
}

#[test]
fn bad_tables_name_their_line() {
    let message = |text: &[u8]| read(text).unwrap_err().to_string();
    assert!(message(b"a x P\n\nb Q\n").starts_with("line 3: found 2 fields, expected 3"));
    assert!(message(b"a P\nb x Q\n").starts_with("line 2: found 3 fields, expected 2"));
    assert!(message(b"P\n").starts_with("line 1: found 1 fields, expected 2"));
    assert!(message(b"a P\ncaf\xe9 Q\n").starts_with("line 2: "));
    assert!(message(&vec![b'a'; MAX_LINE_BYTES + 1]).starts_with("line 1: longer than"));
}

#[test]
fn mismatched_sizes_are_errors() {
    assert!(matches!(
        Rows::new(2).push(&[1]),
        Err(Error::Width {
            expected: 2,
            found: 1
        })
    ));
    assert!(matches!(
        Instances::new(Rows::new(2), vec![0]),
        Err(Error::Length { .. })
    ));
    assert!(Folds::new(&Groups::from_lengths([2, 0, 1]), 3, 0).is_err());
    assert!(Folds::new(&Groups::from_lengths([2, 1]), 1, 0).is_err());
    let folds = Folds::new(&Groups::from_lengths([2, 1]), 2, 0).unwrap();
    assert!(
        folds
            .held_out(|_, _, _| Ok::<Vec<u8>, Error>(vec![]))
            .is_err()
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn folds_keep_groups_whole_and_unseen(
        lengths in prop::collection::vec(1..9usize, 5..40), n_folds in 2..6usize, seed: u64,
    ) {
        let groups = Groups::from_lengths(lengths);
        let folds = Folds::new(&groups, n_folds, seed).unwrap();
        let mut sizes = Vec::new();
        let answers = folds.held_out(|fold, train, test| {
            assert_eq!(train.len() + test.len(), groups.n_rows());
            assert!(test.iter().all(|row| !train.contains(row)));
            sizes.push(test.len());
            Ok::<_, Error>(test.iter().map(|&row| (row, fold)).collect())
        }).unwrap();
        prop_assert!(answers.iter().map(|answer| answer.0).eq(0..groups.n_rows()));
        let side_by_side = folds.par_held_out(
            |fold, _, test| Ok::<_, Error>(test.iter().map(|&row| (row, fold)).collect()),
            |_| Ok(()),
        );
        prop_assert_eq!(&side_by_side.unwrap(), &answers);
        for rows in groups.iter() {
            prop_assert!(answers[rows].windows(2).all(|pair| pair[0].1 == pair[1].1));
        }
        prop_assert!(sizes.iter().max().unwrap() - sizes.iter().min().unwrap() <= 8);
    }
}

#[test]
fn names_of_any_length_that_differ_in_one_byte_get_distinct_symbols() {
    let mut names = std::collections::BTreeSet::new();
    for (len, fill) in (0..26).flat_map(|len| [(len, "a"), (len, "\0")]) {
        names.insert(fill.repeat(len));
        names.extend((0..len).map(|idx| fill.repeat(idx) + "b" + &fill.repeat(len - idx - 1)));
    }
    let mut vocabulary = Vocabulary::default();
    for (symbol, name) in (0..).zip(&names) {
        assert_eq!(vocabulary.get(name), None);
        assert_eq!(vocabulary.intern(name), symbol);
    }
    assert!(
        (0..)
            .zip(&names)
            .all(|(symbol, name)| vocabulary.get(name) == Some(symbol))
    );
    let asked = names.iter().map(String::as_str).chain(["c", "a long name"]);
    let expected = (0..names.len() as u32).chain([instances::UNKNOWN; 2]);
    assert!(vocabulary.get_all(asked).into_iter().eq(expected));
}
