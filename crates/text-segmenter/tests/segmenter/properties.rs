//! What holds for every segmenter and every text.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use text_segmenter::{Matching, Segmenter};
use unicode_normalization::UnicodeNormalization;

use crate::{fit_to_lines, fit_to_marked, split_text};

const TEXT: &str =
    "([abAB19é .,:;'\"()/@\n\r\t-]|e\u{301}|Dr\\.|n't|[’“。．።北京한กิ่\u{200d}\u{feff}😀]){0,40}";

static SEGMENTERS: LazyLock<[Segmenter; 4]> = LazyLock::new(|| {
    [
        Segmenter::default(),
        fit_to_lines(&["a - b é/a ( A)b 1 . 9 Dr . 北京 a: b ' s"], 20),
        fit_to_lines(&["北 京 1 9"], 20),
        fit_to_marked(&["[a]-[é]B [1]9 [Ab. A\nb] [A]."]),
    ]
});

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn tokens_cover_the_text_and_sentences_cover_the_tokens(text in TEXT) {
        let is_visible = |character: &char| !character.is_whitespace() && *character != '\u{feff}';
        for segmenter in SEGMENTERS.iter().chain([&Segmenter::version_1()]) {
            let tokens = segmenter.tokenize(&text);
            prop_assert!(tokens.iter().all(|bytes| !bytes.is_empty() && !text[bytes.clone()].contains(char::is_whitespace)));
            prop_assert!(segmenter.split_sentences(&text, &tokens).iter().all(|sentence| !sentence.is_empty()));
            prop_assert!(split_text(segmenter, &text).concat().chars().filter(is_visible).eq(text.chars().filter(is_visible)));
        }
    }

    #[test]
    fn normal_forms_and_line_ends_do_not_change_the_result(text in "([abAB1é .,'\"\n-]|Dr\\.|É\\.|한){0,40}") {
        let respelled = String::from_iter(text.nfd()).replace('\'', "’").replace('\n', "\r\n");
        for segmenter in SEGMENTERS.iter() {
            let [expected, found] = [&text, &respelled].map(|text| split_text(segmenter, text).join("\n"));
            prop_assert_eq!(Matching::Normalised.apply(&found), expected);
        }
    }

    #[test]
    fn fitting_accepts_any_input(text in TEXT, start in 0..90_usize, end in 0..90_usize) {
        let spans = vec![start..end, end..start];
        let sentences = text.split('\n').map(|line| line.split(['a', ' ']));
        for segmenter in [Segmenter::fit_to_spans(&[(&text, spans)]), Segmenter::fit_to_tokens(sentences)] {
            let saved = postcard::to_stdvec(&segmenter).unwrap();
            prop_assert_eq!(postcard::from_bytes::<Segmenter>(&saved).unwrap(), segmenter);
        }
    }
}

#[test]
fn a_word_longer_than_the_run_buffer_is_split_throughout() {
    let segmenter = fit_to_marked(&["[a]-[b]-[c]-[d]"]);
    assert_eq!(segmenter.tokenize(&["ab"; 700].join("-")).len(), 1399);
}

#[test]
fn the_saved_form_holds_no_words() {
    let segmenter = fit_to_lines(&["Quillon -like and/or Zarbrek. Vex"], 10);
    let saved = postcard::to_stdvec(&segmenter).unwrap();
    assert!(saved.len() > 50);
    let saved = String::from_utf8_lossy(&saved).to_lowercase();
    assert!(
        ["quillon", "zarbrek", "like"]
            .iter()
            .all(|word| !saved.contains(word))
    );
}
