//! The segmenters that are fitted to nothing.

use text_segmenter::{MAX_SENTENCE_TOKENS, Segmenter, Spacing};

use crate::split_text;

fn count_sentences(text: &str) -> usize {
    split_text(&Segmenter::default(), text).len()
}

/// Fills lines of at most `width` characters with the words of `text`.
fn wrap_text(text: &str, width: usize) -> String {
    let mut lines = vec![String::new()];
    for word in text.split(' ') {
        match lines.last_mut().unwrap() {
            line if line.is_empty() => *line += word,
            line if line.len() + 1 + word.len() <= width => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}

#[test]
fn the_terminators_of_other_scripts_end_sentences() {
    for text in [
        "ዝናብ ዘነበ። ፀሐይ ወጣች።",
        "Անձրև է գալիս։ Արև չկա։",
        "बारिश हुई॥ धूप निकली॥",
        "မိုးရွာတယ်။နေပူတယ်။",
        "ភ្លៀងធ្លាក់។ ថ្ងៃរះ។",
        "雨が降る．３．５ミリだ．",
        "下雨了。「真的！」",
        "წვიმს. მზე არ ჩანს.",
    ] {
        assert_eq!(count_sentences(text), 2, "{text}");
    }
}

#[test]
fn a_line_break_ends_a_sentence_unless_the_text_is_wrapped() {
    for text in [
        "Allergy: pollen\nTherapy: rest\nFamily: colon cancer.",
        "Marta canta en Toledo\nLuis cocina en Valencia\nEva estudia en Granada",
        "chest pain\nhigh fever\ndry cough",
        "The signs are:\nfever\ncough.",
        "Signed by Holm Inc.\nreceived today\nFiled by J.",
        "- the first of the three items\n- the second of the same list\n- the third, which ends it.",
        "Storm closes port\nThe harbour master closed the port for two days, after waves broke over the pier.\nweather",
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            assert_eq!(count_sentences(&text.replace('\n', line_end)), 3, "{text}");
        }
    }
    let prose = "The committee of the Northern Water Board met in New Haven on a wet morning. Dr. Vance of the \
                 Harbour Trust asked about the old sea wall, which had been patched twice since the spring. \
                 Nobody knew. The chair sent a note to the Ministry of Public Works and closed the meeting.";
    let expected = split_text(&Segmenter::default(), prose);
    assert_eq!(expected.len(), 4);
    for width in 30..=130 {
        let wrapped = wrap_text(prose, width);
        assert_eq!(
            split_text(&Segmenter::default(), &wrapped),
            expected,
            "{wrapped}"
        );
    }
}

#[test]
fn a_long_sentence_is_split_at_its_last_space() {
    let text = ["กขคงจฉช"; 500].join(" ");
    let segmenter = Segmenter::default();
    let sentences = segmenter.split_sentences(&text, &segmenter.tokenize(&text));
    let length = MAX_SENTENCE_TOKENS / 7 * 7;
    assert_eq!(
        sentences,
        [
            0..length,
            length..2 * length,
            2 * length..3 * length,
            3 * length..3500
        ]
    );
}

#[test]
fn a_byte_order_mark_is_no_token() {
    assert_eq!(
        split_text(&Segmenter::default(), "\u{feff}Ann left"),
        ["Ann left"]
    );
}

#[test]
fn version_1_has_none_of_the_later_rules() {
    let segmenter = Segmenter::version_1();
    assert_eq!(
        split_text(&segmenter, "Allergy: pollen\nዝናብ። Dr. Lee.\nso"),
        ["Allergy : pollen ዝናብ ። Dr. Lee .", "so"]
    );
    assert_eq!(split_text(&segmenter, &",".repeat(3000)).len(), 1);
}

#[test]
fn spacing_is_inferred_from_punctuation() {
    let tokens = Vec::from_iter(r#"She said " Ada 's X - ray ( old ) is fine " ."#.split(' '));
    let join =
        |(token, spacing)| [if spacing == Spacing::Space { " " } else { "" }, token].concat();
    let text = String::from_iter(
        tokens
            .iter()
            .copied()
            .zip(Spacing::infer(&tokens))
            .map(join),
    );
    assert_eq!(text, r#"She said "Ada's X-ray (old) is fine"."#);
}
