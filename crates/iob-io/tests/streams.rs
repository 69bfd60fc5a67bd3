//! Echoing a stream with labels in it, and running text.

mod common;

use common::{format_corpus, options, read, read_error, read_with};
use iob_io::{
    Corpus, Error, ErrorKind, Format, LabelColumn, OffsetUnit, Part, ReadOptions, Reader,
};
use proptest::prelude::*;

fn parts(text: &str, options: &ReadOptions) -> Vec<Part> {
    Reader::new("in.txt", text.as_bytes(), options)
        .unwrap()
        .parts()
        .map(Result::unwrap)
        .collect()
}

/// Tags every token with `label`, for a model of one column.
fn append_label(text: &str, label: &str) -> Result<String, Error> {
    let mut output = Vec::new();
    for part in parts(
        text,
        &options(|options| options.label_column = LabelColumn::After(1)),
    ) {
        part.append(&mut output, &vec![label; part.corpus().n_tokens()])?;
    }
    Ok(String::from_utf8(output).unwrap())
}

fn replace_label(text: &str, label: &str) -> Result<String, Error> {
    let mut output = Vec::new();
    for part in parts(text, &ReadOptions::default()) {
        part.replace(&mut output, &vec![label; part.corpus().n_tokens()])?;
    }
    Ok(String::from_utf8(output).unwrap())
}

fn tokenise(text: &str) -> Corpus {
    read_with(text, |options| options.format = Some(Format::Text))
}

#[test]
fn all_but_the_labels_is_written_back_as_it_was() {
    // `<...>` is what appending adds, and `[old>new]` what replacing changes.
    for template in [
        "# id = 1\r\n-DOCSTART- -X- O< O>\r\n\r\n  a   DT [O>B-X]< B-X>  \r\n \n###MEDLINE:1\nc NN [O>B-X]< B-X>\nb NN\t[B-Y>B-X]<\tB-X>\n",
        "Title\nword\ttag<\tpredicted>\nNew York\t[B-Y>B-X]<\tB-X>\n\n\nword\ttag<\tpredicted>\n\t[O>B-X]<\tB-X>\n",
        "Sentence #;Word;Tag;Notes<;predicted>\n1;\";\";\"[O>B-X]\";\"a \"\"b\"\"\"<;B-X>\n;;;\n;b;[O>B-X];<;B-X>\n",
        "a [O>B-X]< B-X>\n [O>B-X]< B-X>\nb [O>B-X]< B-X>\n",
        "0\ta\t[O>B-X]<\tB-X>\n1\tb\t[B-Y>B-X]<\tB-X>\tQ1\tB town\n2\tc\t[O>B-X]<\tB-X>\n",
        "a,DT,[O>B-X]<,B-X>,,\nb, NN, [O>B-X]<,B-X>\n",
        "# c\n1-2\tab\t_\t_\t_\t_\t_\t_\t_\t_\n1\ta\ta\t[X>B-X]\t_\t_\t0\t_\t_\tA=1<|Predicted=B-X>\n1.1\tb\t_\t_\t_\t_\t_\t_\t_\t_\n\n",
        "{\"id\": 1.0, \"tokens\": (\"a\"), \"tags\": [( \"O\" )>(\"B-X\")] <,\"predicted\":(\"B-X\")>} \r\n\n",
        "{\"text\":\"é\",\"spans\":[()>({\"start\":0,\"end\":1,\"label\":\"X\",\"text\":\"é\"})]<,\"predicted\":({\"start\":0,\"end\":1,\"label\":\"X\",\"text\":\"é\"})>}\n",
        "",
    ] {
        let [mut input, mut with_new, mut with_other] = [const { String::new() }; 3];
        let mut state = ' ';
        for mark in template.chars() {
            match (state, mark) {
                (' ', '<' | '[') | ('[', '>') => state = mark,
                ('<', '>') | ('>', ']') => state = ' ',
                _ => {
                    let mark = match mark {
                        '(' => '[',
                        ')' => ']',
                        other => other,
                    };
                    for (text, states) in [
                        (&mut input, " ["),
                        (&mut with_new, " [<"),
                        (&mut with_other, " >"),
                    ] {
                        text.extend(states.contains(state).then_some(mark));
                    }
                }
            }
        }
        assert_eq!(append_label(&input, "B-X").unwrap(), with_new);
        assert_eq!(replace_label(&input, "B-X").unwrap(), with_other);
    }
}

#[test]
fn an_attribute_of_misc_is_replaced_among_the_others() {
    let rows = |first, second| {
        format!("1\ta\t_\t_\t_\t_\t_\t_\t_\t{first}\n2\tb\t_\t_\t_\t_\t_\t_\t_\t{second}\n")
    };
    assert_eq!(
        replace_label(&rows("A=1|NER=O|B=2", "_"), "B-X").unwrap(),
        rows("A=1|NER=B-X|B=2", "NER=B-X")
    );
}

#[test]
fn labels_are_quoted_or_rejected_and_gold_is_not_checked_for_tagging() {
    assert_eq!(
        append_label("word,tag\na,\nb,B_X", ",").unwrap(),
        "word,tag,predicted\na,,\",\"\nb,B_X,\",\"\n"
    );
    let error = append_label("a\nb\n", "B-a b").unwrap_err();
    assert_eq!(
        (error.kind(), error.line()),
        (ErrorKind::Unwritable, Some(1))
    );
    assert_eq!(
        replace_label("a\nb\n", "O").unwrap_err().kind(),
        ErrorKind::NoLabels
    );
}

#[test]
fn a_long_stream_is_rewritten_in_small_parts() {
    let text = format!("# id = 1\n{}\n", "token O\n".repeat(37)).repeat(2_500);
    let parts = parts(&text, &ReadOptions::default());
    assert!(parts.len() > 2 && parts.iter().all(|part| part.corpus().n_tokens() < 70_000));
    assert!(append_label(&text, "B-X").unwrap() == text.replace(" O", " O B-X"));
}

#[test]
fn text_is_tokenised_in_conll_style() {
    for (text, expected) in [
        (
            "Dr. J. King paid $3.50, e.g. in the U.S. Army. It's 10:30!",
            "Dr. J. King paid $ 3.50 , e.g. in the U.S. Army . | It 's 10:30 !",
        ),
        (
            "\"We don't.\" (Well-known AT&T...) No. 5 said no. Why?!",
            "\" We do n't . \" | ( Well-known AT&T ... ) | No. 5 said no . | Why ? !",
        ),
        (
            "See <https://example.org/a?b=1>, a.b@example.org or #tag.",
            "See < https://example.org/a?b=1 > , a.b@example.org or #tag .",
        ),
        (
            "A title\r\n \r\nHere is one more\nline -- 1,000. Two",
            "A title | Here is one more line -- 1,000 . | Two",
        ),
        ("Zoe\u{308} 👩‍👩‍👧 来了。好", "Zoe\u{308} 👩‍👩‍👧 来 了 。 | 好"),
        (" \n", ""),
    ] {
        assert_eq!(format_corpus(&tokenise(text)), expected);
    }
    let lines = read_with("One. Two\nthree", |options| {
        options.sentence_per_line = true
    });
    assert_eq!(format_corpus(&lines), "One . Two | three");
}

#[test]
fn prose_is_distinguished_from_rows_in_input_for_a_model() {
    let format = |text: &str| {
        read_with(text, |options| options.label_column = LabelColumn::After(1))
            .layout()
            .format
    };
    for prose in [
        "Ada King wrote this",
        "Ada wrote.\nBob read.\n",
        "Well, one two\nthree, four five six\nseven, eight nine ten eleven\n",
    ] {
        assert_eq!(format(prose), Format::Text, "{prose}");
    }
    for rows in [
        "Ada\nMr.\n",
        "a DT B-NP",
        "a a DT\nb b NN\n. . .\n",
        "a b c d\tX\n",
        "Sentence #,Word\nSentence: 1,a\n,b\n",
    ] {
        assert_eq!(format(rows), Format::Columns, "{rows}");
    }
    assert_eq!(
        read_error("Ada wrote.\nBob read it.\n").option(),
        Some("format")
    );
    assert_eq!(read("a b c d").n_tokens(), 1);
}

#[test]
fn short_lines_are_text_unless_they_end_in_categories() {
    let detect_format = |text: &str| {
        let corpus = read_with(text, |options| {
            options.label_column = LabelColumn::After(1);
            options.known_cells = ["Art", "noun"].map(str::to_owned).into();
        });
        corpus.layout().format
    };
    for prose in [
        "lung disease",
        "Allergy: pollen\nTherapy: none\nDose: 40\n",
        "Marta canta en Toledo\nLuis cocina en Valencia\n",
        "asthma\nchest pain\ngout\n",
        "王芳住在上海",
        "วันนี้ฝนตกหนักมากที่เชียงใหม่\nพรุ่งนี้อากาศจะดีขึ้นกว่าเดิม\n",
        "ዝናብ ዘነበ።\nፀሐይ ወጣች።\n",
    ] {
        assert_eq!(detect_format(prose), Format::Text, "{prose}");
    }
    for rows in [
        "De Art\nlever noun\n",
        "the DT\nliver NN\n",
        "Dat Pron\nkan Verb\n. Punc\n",
        "word tag\ncat B-X\n",
        "a,b c\nd,e f\n",
        "one\ntwo\nthree\nfour\nNew\u{a0}York\n",
        "北京\n大学\n。\n",
        "ประเทศ\nอากาศ\n",
    ] {
        assert_eq!(detect_format(rows), Format::Columns, "{rows}");
    }
}

#[test]
fn text_without_white_space_is_read_in_bounded_parts() {
    let text = "雨,;()".repeat(60_000);
    let parts = parts(
        &text,
        &options(|options| options.format = Some(Format::Text)),
    );
    let passages = Vec::from_iter(parts.iter().flat_map(|part| part.corpus().passages()));
    assert!(parts.iter().all(|part| part.corpus().n_tokens() < 140_000));
    assert_eq!(
        String::from_iter(passages.iter().map(|passage| passage.text())),
        text
    );
    let mut sentences = parts.iter().flat_map(|part| part.corpus().sentences());
    assert!(sentences.all(|sentence| sentence.len() <= 1000));
}

#[test]
fn long_text_needs_neither_line_ends_nor_terminators() {
    for (piece, n_sentences) in [
        (
            "Zoë wrote an extraordinarily uncharacteristic note. ",
            Some(25_000),
        ),
        ("extraordinarily uncharacteristic ", None),
    ] {
        let text = piece.repeat(25_000);
        let parts = parts(
            &text,
            &options(|options| options.format = Some(Format::Text)),
        );
        assert!(parts.len() > 1);
        let characters: Vec<_> = text.chars().collect();
        for passage in parts.iter().flat_map(|part| part.corpus().passages()) {
            assert!(passage.text().len() < 600_000);
            assert!(
                passage
                    .text()
                    .chars()
                    .zip(&characters[passage.offset()..])
                    .all(|(a, &b)| a == b)
            );
        }
        let found: usize = parts.iter().map(|part| part.corpus().n_sentences()).sum();
        assert!(n_sentences.is_none_or(|expected| found == expected));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(5), ..ProptestConfig::default() })]

    /// Fields of every length around those that are scanned and copied at once, against plain splitting.
    #[test]
    fn rows_are_cut_and_echoed_as_by_plain_splitting(
        rows in prop::collection::vec((["[xé😀]{1,20}", "[xé😀]{1,20}", "[xé😀]{1,3}"], "\r?\n(\r?\n)?"), 2..30),
        separator in " |\t",
    ) {
        let text = |new: &str| String::from_iter(rows.iter().map(|(fields, end)| fields.join(&separator) + new + end));
        let corpus = read(text(""));
        let mut found = Vec::new();
        for (sentence, first) in corpus.sentences().zip(corpus.with_first_columns(1).sentences()) {
            for (token_idx, label) in sentence.labels().enumerate() {
                prop_assert_eq!(first.cell(token_idx, 0), sentence.cell(token_idx, 0));
                found.push([sentence.cell(token_idx, 0), sentence.cell(token_idx, 1), label].map(str::to_owned));
            }
        }
        prop_assert!(found.iter().eq(rows.iter().map(|(fields, _)| fields)));
        prop_assert_eq!(append_label(&text(""), "B-X").unwrap(), text(&format!("{separator}B-X")));
    }

    #[test]
    fn offsets_lead_to_every_token_and_no_character_is_lost(text in "(a|N|t|5|é|😀|Dr|://|[ \n\r\u{a0}.'\"@#:)\u{301}-]){0,40}") {
        let corpus = tokenise(&text);
        let characters: Vec<_> = text.chars().collect();
        let offsets = corpus.passages().iter().flat_map(|passage| {
            let tokens = passage.token_offsets(OffsetUnit::Characters).into_iter();
            tokens.map(|token| passage.offset() + token.start..passage.offset() + token.end)
        });
        let found: Vec<String> = offsets.map(|token| characters[token].iter().collect()).collect();
        let tokens: Vec<_> = corpus.sentences().flat_map(|sentence| sentence.column(0)).collect();
        prop_assert_eq!(&found, &tokens);
        prop_assert!(!tokens.contains(&""));
        prop_assert_eq!(tokens.concat(), text.split_whitespace().collect::<String>());
    }
}
