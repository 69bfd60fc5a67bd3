//! Symmetric windows, and class n-grams compared with a label-by-label reference.

use instances::{Groups, Symbol, Vocabulary};
use iob_io::{Corpus, CorpusBuilder};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use windowing::{
    ClassNgrams, Encoder, Error, Labels, MAX_NGRAM, MAX_TEMPLATES, Window, sentence_groups,
};

type Text<'a> = Vec<Vec<[&'a str; 2]>>;

/// A corpus of two columns without labels.
fn corpus(text: &Text) -> Corpus {
    let mut builder = CorpusBuilder::new("test.conll");
    for sentence in text {
        for cells in sentence {
            builder.push_token(cells, None).unwrap();
        }
        builder.end_sentence();
    }
    builder.finish().unwrap()
}

#[test]
fn symmetric_window_is_column_major() {
    let text = vec![vec![["a", "X"], ["b", "X"]], vec![["<pad>", "Y"]]];
    let (encoder, rows) = Encoder::fit(&Window::symmetric(0..2, 1), &corpus(&text)).unwrap();
    assert_eq!(
        Vec::from_iter(rows.iter()),
        [[0, 1, 2, 0, 1, 1], [1, 2, 0, 1, 1, 0], [0, 3, 0, 0, 2, 0]]
    );
    let schema = encoder.schema(Vocabulary::default());
    assert_eq!(schema.features[3].name, "pos_-1");
    assert!(schema.features[3].values.names().eq(["<pad>", "X", "Y"]));
}

#[test]
fn too_few_columns_is_an_error_with_both_counts() {
    let wide = corpus(&vec![vec![["a", "X"]]]);
    let narrow = wide.with_first_columns(1);
    let window = Window::symmetric([1], 0);
    let (encoder, _) = Encoder::fit(&window, &wide).unwrap();
    let errors = [
        encoder.encode(&narrow).unwrap_err(),
        Encoder::fit(&window, &narrow).unwrap_err(),
    ];
    for error in errors {
        let expected = "test.conll: the window needs 2 columns, but there are only 1";
        assert!(error.to_string().starts_with(expected), "{error}");
    }
}

#[test]
fn sizes_out_of_range_are_errors() {
    let corpus = corpus(&vec![vec![["a", "X"]]]);
    let fit = |size| Encoder::fit(&Window::symmetric(vec![0; size], 0), &corpus);
    assert!(fit(MAX_TEMPLATES).is_ok());
    for size in [0, MAX_TEMPLATES + 1] {
        assert!(matches!(fit(size), Err(Error::WindowSize(_))));
    }
    let ngrams = |n, labels: &[Symbol]| ClassNgrams::new(n, labels, &sentence_groups(&corpus));
    assert!(ngrams(MAX_NGRAM, &[0]).is_ok());
    for n in [0, 2, MAX_NGRAM + 2] {
        assert!(matches!(ngrams(n, &[0]), Err(Error::NgramSize(_))));
    }
    assert!(matches!(ngrams(3, &[0, 0]), Err(Error::LabelCount { .. })));
    assert!(matches!(Labels::new(&corpus), Err(Error::Corpus(_))));
}

#[test]
fn labels_become_named_ngrams() {
    let mut builder = CorpusBuilder::new("test.conll");
    for sentence in [&["B-DNA", "O"][..], &["O"]] {
        for label in sentence {
            builder.push_token(&["word"], Some(label)).unwrap();
        }
        builder.end_sentence();
    }
    let corpus = builder.finish().unwrap();
    let labels = Labels::new(&corpus).unwrap();
    assert_eq!(labels.symbols, [0, 1, 1]);
    let ngrams = |n| ClassNgrams::new(n, &labels.symbols, &sentence_groups(&corpus)).unwrap();
    assert_eq!(ngrams(1).classes(), labels.symbols);
    assert_eq!(
        Vec::from_iter(ngrams(3).names(&labels.vocabulary).names()),
        ["<pad>|B-DNA|O", "B-DNA|O|<pad>", "<pad>|O|<pad>"]
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn ngrams_match_the_reference(sentences in vec(vec(0..3u32, 0..7), 0..6), radius in 0..4isize) {
        let (mut distinct, mut classes) = (Vec::new(), Vec::new());
        for sentence in &sentences {
            for token_idx in 0..sentence.len() {
                let label = |offset| sentence.get(token_idx.checked_add_signed(offset)?).copied();
                let ngram: Vec<_> = (-radius..=radius).map(label).collect();
                if !distinct.contains(&ngram) {
                    distinct.push(ngram.clone());
                }
                classes.push(distinct.iter().position(|other| *other == ngram).unwrap() as Symbol);
            }
        }
        let groups = Groups::from_lengths(sentences.iter().map(Vec::len));
        let ngrams = ClassNgrams::new(2 * radius as usize + 1, &sentences.concat(), &groups).unwrap();
        prop_assert_eq!(ngrams.classes(), classes);
        prop_assert_eq!(ngrams.table(), distinct.concat());
    }
}
