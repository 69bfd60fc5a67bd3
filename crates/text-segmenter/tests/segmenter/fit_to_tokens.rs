//! Fitting to sentences of tokens.

use text_segmenter::Segmenter;

use crate::{fit_to_lines, split_text};

#[test]
fn a_corpus_that_agrees_with_the_fixed_rules_changes_nothing() {
    let sentences = [
        "Dr. Lee ( a well-known vet ) paid 3.50 .",
        "She did n't wait , though .",
    ];
    assert_eq!(fit_to_lines(&sentences, 5), Segmenter::default());
    assert_eq!(fit_to_lines(&[], 1), Segmenter::default());
}

#[test]
fn punctuation_that_is_never_inside_a_token_is_split() {
    let segmenter = fit_to_lines(
        &[
            "The dose was 2 . 5 mg in a double - blind trial .",
            "Wilson ' s team agreed .",
        ],
        12,
    );
    assert_eq!(
        split_text(
            &segmenter,
            "Crohn's low-grade fever reached 38.5 today. It fell."
        ),
        [
            "Crohn ' s low - grade fever reached 38 . 5 today .",
            "It fell ."
        ]
    );
}

#[test]
fn a_dash_does_not_split_hyphenated_words() {
    let segmenter = fit_to_lines(
        &[
            "The fit - a well-known one - came late .",
            "Her half-sister left .",
        ],
        20,
    );
    assert_eq!(
        split_text(&segmenter, "a long-term plan"),
        ["a long-term plan"]
    );
}

#[test]
fn tokens_are_joined_and_split_by_their_words() {
    let segmenter = fit_to_lines(
        &[
            "CD4+ cells need IL-2 -mediated and/or long-term signals .",
            "CD8+ cells show TNF -mediated cell-free growth .",
        ],
        10,
    );
    assert_eq!(
        split_text(&segmenter, "CD3+ and/or IL-6-mediated short-term growth"),
        ["CD3+ and/or IL-6 -mediated short-term growth"]
    );
}

#[test]
fn abbreviations_and_sentence_starts_are_learned() {
    let segmenter = fit_to_lines(
        &[
            "We met Mag. Huber there .",
            "mRNA levels rose .",
            "They fell again .",
        ],
        10,
    );
    assert_eq!(
        split_text(&segmenter, "Ask Mag. Berger today. mRNA was low."),
        ["Ask Mag. Berger today .", "mRNA was low ."]
    );
}

#[test]
fn words_of_scripts_without_spaces_are_learned() {
    let chinese = fit_to_lines(
        &[
            "我们 喜欢 北京 。",
            "老师 住 在 上海 。",
            "学生 喜欢 老师 。",
            "我们 在 学校 。",
        ],
        5,
    );
    assert_eq!(
        split_text(&chinese, "老师喜欢上海。学生住在北京。"),
        ["老师 喜欢 上海 。", "学生 住 在 北京 。"]
    );
    let thai = fit_to_lines(&["แมว กิน ปลา", "เด็ก ชอบ แมว", "ครู กิน ข้าว", "ปลา ชอบ น้ำ"], 5);
    assert_eq!(split_text(&thai, "เด็กกินข้าว"), ["เด็ก กิน ข้าว"]);
}

#[test]
fn a_corpus_of_characters_gives_characters() {
    let segmenter = fit_to_lines(&["他 在 1 9 9 8 年 来 北 京 。"], 3);
    assert_eq!(
        split_text(&segmenter, "2001年去IBM。好"),
        ["2 0 0 1 年 去 I B M 。", "好"]
    );
}
