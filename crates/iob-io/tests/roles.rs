//! Column roles that follow from the cells.

mod common;

use common::*;
use iob_io::{Alignment, Column, ErrorKind, LabelColumn, LabelOptions, ReadOptions, align};

/// Two sentences of `word POS label`.
const ROWS: [[&str; 3]; 7] = [
    ["Ada", "NNP", "B-PER"],
    ["King", "NNP", "I-PER"],
    ["left", "VBD", "O"],
    ["Bath", "NNP", "B-LOC"],
    ["She", "PRP", "O"],
    ["saw", "VBD", "O"],
    ["York", "NNP", "B-LOC"],
];
const WORDS: &str = "Ada=B-PER King=I-PER left=O Bath=B-LOC | She=O saw=O York=B-LOC";
const WITH_POS: &str =
    "Ada/NNP=B-PER King/NNP=I-PER left/VBD=O Bath/NNP=B-LOC | She/PRP=O saw/VBD=O York/NNP=B-LOC";

/// The rows with the fields that `template` names, separated by tabs. Any other name stands for itself.
fn build_file(template: &str) -> String {
    let (mut text, mut offset) = (String::new(), 0);
    for (index, [word, pos, label]) in ROWS.into_iter().enumerate() {
        let (sentence, position) = (index / 4, index % 4);
        let get_field = |name: &str| match name {
            "word" => word.to_owned(),
            "pos" => pos.to_owned(),
            "label" => label.to_owned(),
            "from0" => position.to_string(),
            "from1" => (position + 1).to_string(),
            "row" => index.to_string(),
            "sentence" => (sentence + 7).to_string(),
            "id" => format!("s{sentence}_w{position}"),
            "start" => offset.to_string(),
            "end" => (offset + word.len()).to_string(),
            "range" => format!("{offset}-{}", offset + word.len()),
            "annotator" => if label == "O" { "-" } else { "kim" }.to_owned(),
            "inner" => if word == "King" { "B-LOC" } else { "O" }.to_owned(),
            "chunk" => ["B-NP", "I-NP", "B-VP", "B-NP", "B-NP", "B-VP", "B-NP"][index].to_owned(),
            "guess" => label.replace("I-PER", "O"),
            "other_guess" => if word == "York" { "O" } else { label }.to_owned(),
            constant => constant.to_owned(),
        };
        if index == 4 {
            text.push('\n');
        }
        text += &Vec::from_iter(template.split(' ').map(get_field)).join("\t");
        text.push('\n');
        offset += word.len() + 1;
    }
    text
}

/// The gold and predicted fields, from 0.
#[track_caller]
fn find_scored_columns(text: &str) -> (usize, usize) {
    let (gold, _) = read(text)
        .split_predictions(&LabelOptions::default())
        .unwrap();
    let layout = gold.layout();
    (layout.gold_column.unwrap(), layout.label_column.unwrap())
}

#[test]
fn numbering_offsets_constants_and_extra_fields_have_no_role() {
    for template in [
        "from0 word label",
        "from1 word label - annotator",
        "from1 word label inner",
        "row word inner label",
        "id word label",
        "word start end label",
        "start end word label",
        "word range label",
        "word doc17 start end label",
        "word -X- _ label",
        "word O O label",
        "en word label",
        "label word",
        "word label pos",
        "word label from1",
        "word label O",
        "news/a1 0 from0 word label",
    ] {
        let corpus = read(build_file(template));
        assert_eq!(format_corpus(&corpus), WORDS, "{template}");
        assert_eq!(corpus.require_labels(), Ok(()), "{template}");
    }
    for template in [
        "from1 word pos label",
        "word en pos sentence label",
        "word pos label inner",
    ] {
        assert_eq!(
            format_corpus(&read(build_file(template))),
            WITH_POS,
            "{template}"
        );
    }
    assert!(
        format_corpus(&read(build_file("from1 word pos"))).starts_with("Ada=NNP King=NNP left=VBD")
    );
}

#[test]
fn numbering_shows_sentence_boundaries_without_blank_lines() {
    for template in [
        "from0 word label",
        "row sentence word label",
        "sentence from1 word label",
    ] {
        for separator in ["\t", ",", " "] {
            let text = build_file(template)
                .replace("\n\n", "\n")
                .replace('\t', separator);
            assert_eq!(format_corpus(&read(text)), WORDS, "{template}");
        }
    }
    check(",0,1\n0,Ada,B-PER\n1,left,O\n", "Ada=B-PER left=O");
}

#[test]
fn tokens_may_really_be_numbers() {
    check("1 O\n2 O\n3 B-X\n4 O\n", "1=O 2=O 3=B-X 4=O");
    check("1 40 O\n2 17 B-X\n3 40 O\n", "40=O 17=B-X 40=O");
    check(
        "1 10 O\n2 20 B-X\n3 35 O\n4 80 O\n",
        "10=O 20=B-X 35=O 80=O",
    );
    check(
        "10 CD O\n20 JJ B-X\n35 CD O\n80 CD O\n",
        "10/CD=O 20/JJ=B-X 35/CD=O 80/CD=O",
    );
    check("7 odd\n4 even\n9 odd\n", "7=odd 4=even 9=odd");
    let text = "1 odd\n2 even\n3 odd\n";
    let error = read(text).require_labels().unwrap_err();
    check_error(&error, ErrorKind::NoLabels, 1, Some("token-column"), &[]);
    let corpus = read_with(text, |options| {
        options.token_column = Some(Column::Index(0))
    });
    assert_eq!(format_corpus(&corpus), "1=odd 2=even 3=odd");
}

#[test]
fn syntactic_chunks_stay_a_feature_of_entities() {
    for repeat_count in [1, 100] {
        let corpus = read((build_file("word pos chunk label") + "\n").repeat(repeat_count));
        assert!(format_corpus(&corpus).starts_with("Ada/NNP/B-NP=B-PER King/NNP/I-NP=I-PER"));
        assert_eq!(corpus.require_labels(), Ok(()));
    }
    check(
        "She PRP B-NP O\nsaw VBD B-VP O\n",
        "She/PRP/B-NP=O saw/VBD/B-VP=O",
    );
}

#[test]
fn roles_do_not_depend_on_the_first_rows_alone() {
    let unlabelled = (build_file("from1 word no O O") + "\n").repeat(100);
    let corpus = read(unlabelled + &build_file("from1 word pos label inner"));
    let layout = corpus.layout();
    assert_eq!(
        (&layout.feature_columns[..], layout.label_column),
        (&[2][..], Some(3))
    );
}

#[test]
fn a_header_may_name_layers_and_flag_sentence_ends() {
    let text = "TOKEN\tNE-COARSE-LIT\tNE-FINE-LIT\tNEL-LIT\tMISC\n# x:document_id = a\n\
        Ada\tB-pers\tB-pers.ind\tQ1\t_\n.\tO\tO\t_\tEndOfLine|EndOfSentence\n# page = 2\nBath\tB-loc\tB-loc.town\tNIL\t_\n";
    check(text, "* Ada=B-pers .=O | Bath=B-loc");
    check(
        "token\tmine\tremark\nAda\tB-PER\tok\nleft\tO\tunsure\n",
        "Ada=B-PER left=O",
    );
    check(
        "word,ner,predicted\nAda,B-PER,O\nleft,O,B-PER\n",
        "Ada=B-PER left=O",
    );
    check(
        "word,baseline,tag\nAda,B-PER,B-PER\nleft,B-PER,O\n",
        "Ada=B-PER left=O",
    );
}

#[test]
fn rows_inside_a_chunk_may_have_further_fields() {
    check(
        "0\tAda\tB-PER\tbn:1n\tQ7\tAda King\n1\tleft\tO\n\n0\tYork\tB-LOC\tbn:2n\tQ9\tYork\n",
        "Ada=B-PER left=O | York=B-LOC",
    );
}

#[test]
fn ambiguous_labels_stop_training_and_name_the_option() {
    for (text, words) in [
        (
            build_file("word label guess"),
            &["columns 2", "and 3", "gold"][..],
        ),
        (
            build_file("word pos pos").replacen("VBD\n", "NNP\n", 1),
            &["columns 2", "and 3"],
        ),
        (
            "1 a x DT det\n2 b y NN obj\n3 c z VB root\n".to_owned(),
            &["column 4", "column 5"],
        ),
        (
            "Ada NNP (PERSON* -\nKing NNP *) (1)\nleft VBD * -\n".to_owned(),
            &["column 3", "bracket"],
        ),
    ] {
        let error = read(&text).require_labels().unwrap_err();
        check_error(&error, ErrorKind::Ambiguous, 1, Some("label-column"), words);
    }
    for column in [1, 2] {
        let corpus = read_with(build_file("word label guess"), |options| {
            options.label_column = LabelColumn::At(Column::Index(column))
        });
        assert_eq!((corpus.n_columns(), corpus.require_labels()), (1, Ok(())));
    }
    let copies = read(build_file("word label label"));
    assert_eq!(
        (format_corpus(&copies).as_str(), copies.require_labels()),
        (WORDS, Ok(()))
    );
}

#[test]
fn input_for_a_model_gets_the_roles_of_its_training_file() {
    for (template, n_columns, token, features) in [
        ("from1 word", 1, 1, &[][..]),
        ("from1 word label inner", 1, 1, &[]),
        ("from1 word pos", 2, 1, &[2]),
        ("from1 word pos label - annotator", 2, 1, &[2]),
        ("word start end pos", 2, 0, &[3]),
        ("word en pos", 2, 0, &[2]),
        ("word _ pos label", 2, 0, &[2]),
        ("word pos chunk", 3, 0, &[1, 2]),
        ("word pos chunk label", 3, 0, &[1, 2]),
        // A feature can be constant in a short input.
        ("word NN label", 2, 0, &[1]),
        ("word NN chunk", 2, 0, &[1]),
        ("word NN pos", 3, 0, &[1, 2]),
        // The model was trained with these as features.
        ("word -X- _ label", 3, 0, &[1, 2]),
        ("word guess pos label", 3, 0, &[1, 2]),
    ] {
        let corpus = read_with(build_file(template), |options| {
            options.label_column = LabelColumn::After(n_columns)
        });
        let layout = corpus.layout();
        let found = (layout.token_column, &layout.feature_columns[..]);
        assert_eq!(found, (token, features), "{template}");
    }
    for template in ["from1 word", "word start end"] {
        let error = read_error_with(build_file(template), |options| {
            options.label_column = LabelColumn::After(2)
        });
        assert_eq!(error.kind(), ErrorKind::Mismatch);
    }
}

#[test]
fn predictions_are_scored_against_the_column_that_they_predict() {
    for (template, gold) in [
        ("word pos label guess", 2),
        ("from1 word label inner guess", 2),
        ("from1 word label inner O", 2),
        ("from1 word label inner inner", 3),
        ("from1 word label - annotator guess", 2),
        ("word pos chunk label guess", 3),
        ("word pos chunk label chunk", 2),
        ("word pos chunk pos", 1),
        ("word pos NNP", 1),
        ("word O guess", 1),
    ] {
        let last = template.matches(' ').count();
        assert_eq!(
            find_scored_columns(&build_file(template)),
            (gold, last),
            "{template}"
        );
    }
    let named = "word,predicted,gold\nAda,O,B-PER\nleft,O,O\n";
    assert_eq!(find_scored_columns(named), (2, 1));

    let split = |text| {
        read(text)
            .split_predictions(&LabelOptions::default())
            .unwrap_err()
    };
    let error = split(build_file("word label other_guess guess"));
    check_error(
        &error,
        ErrorKind::Ambiguous,
        1,
        Some("gold-column"),
        &["2 and 3"],
    );
    let untagged = (build_file("from1 word label inner") + "\n").repeat(20);
    check_error(
        &split(untagged),
        ErrorKind::Ambiguous,
        1,
        Some("predicted-column"),
        &["inner layer"],
    );
}

#[test]
fn a_second_file_is_scored_by_its_predictions() {
    // Predictions that only cut gold spans short are predictions all the same.
    let repeat = |template| read((build_file(template) + "\n").repeat(20));
    let (gold, tagged) = (repeat("from1 word label"), repeat("from1 word label inner"));
    let (_, predicted) = align(gold, tagged, Alignment::Tokens).unwrap();
    assert!(predicted == repeat("word inner"));

    let gold = read(build_file("from1 word label inner"));
    for (template, expected) in [
        ("from1 word label inner guess", "word guess"),
        ("from1 word label inner O", "word O"),
        ("from1 word guess O", "word guess"),
        ("word label guess", "word guess"),
    ] {
        let predicted = read(build_file(template));
        let (_, predicted) = align(gold.clone(), predicted, Alignment::Tokens).unwrap();
        assert_eq!(
            format_corpus(&predicted),
            format_corpus(&read(build_file(expected))),
            "{template}"
        );
    }
}

#[test]
fn writing_keeps_gold_predictions_and_inner_layers() {
    let write = |text: &str| {
        let mut bytes = Vec::new();
        read(text).write(&mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    };
    let tagged = build_file("word label guess");
    assert_eq!(write(&tagged), tagged.clone() + "\n");
    assert_eq!(
        write(&build_file("from1 word label inner")),
        build_file("word label inner") + "\n"
    );
    let mut csv = Vec::new();
    let nested = read(build_file("word label inner"));
    nested.write_as(&mut csv, iob_io::Format::Csv).unwrap();
    assert!(read(String::from_utf8(csv).unwrap()) == nested);
}

/// The number of spans in each layer.
fn count_layer_spans(corpus: &iob_io::Corpus) -> Vec<usize> {
    let count = |depth| {
        corpus
            .sentences()
            .map(|one| one.layer_spans(depth).len())
            .sum()
    };
    (0..corpus.n_layers()).map(count).collect()
}

#[test]
fn a_column_of_inner_chunks_is_an_inner_layer() {
    for template in ["from1 word label inner", "word pos label inner O"] {
        assert_eq!(
            count_layer_spans(&read(build_file(template))),
            [3, 1],
            "{template}"
        );
    }
    assert_eq!(
        count_layer_spans(&read(build_file("word inner label"))),
        [3, 1]
    );
    assert_eq!(
        count_layer_spans(&read(build_file("word chunk label"))),
        [3]
    );

    let text = build_file("word label inner");
    let read_with = |options| iob_io::Corpus::from_bytes("", text.as_bytes(), &options).unwrap();
    let named = ReadOptions {
        label_column: LabelColumn::At(Column::Index(1)),
        ..ReadOptions::default()
    };
    assert_eq!(count_layer_spans(&read_with(named)), [3]);
    let mut mapped = ReadOptions::default();
    mapped.labels.map.insert("LOC".into(), "GPE".into());
    assert_eq!(read_with(mapped).sentence(0).layer_spans(1)[0].kind, "GPE");
    let mut removed = ReadOptions::default();
    removed.labels.map.insert("PER".into(), "O".into());
    assert_eq!(count_layer_spans(&read_with(removed)), [3]);
}

#[test]
fn scoring_pairs_the_layers_of_each_side() {
    for (template, gold_counts, predicted_counts) in [
        (
            "from1 word label inner other_guess inner",
            &[3, 1][..],
            &[2, 1][..],
        ),
        ("from1 word label inner other_guess O", &[3, 1], &[2]),
        ("from1 word label O other_guess inner", &[3], &[2, 1]),
        ("from1 word label inner other_guess", &[3, 1], &[2]),
        ("from1 word label inner O O", &[3, 1], &[0]),
        ("word pos label other_guess inner", &[3], &[2, 1]),
    ] {
        let tagged = read(build_file(template));
        let gold_file = read(build_file("from1 word label inner"));
        let (gold, predicted) = tagged
            .clone()
            .split_predictions(&LabelOptions::default())
            .unwrap();
        assert_eq!(count_layer_spans(&gold), gold_counts, "{template}");
        assert_eq!(
            count_layer_spans(&predicted),
            predicted_counts,
            "{template}"
        );
        let (_, predicted) = align(gold_file, tagged, Alignment::Tokens).unwrap();
        assert_eq!(
            count_layer_spans(&predicted),
            predicted_counts,
            "{template}"
        );
    }
    let other_types = read("Bank B-ORG O B-ORG\nUlm I-ORG B-LOC I-ORG\nhires O O O\n");
    let (gold, _) = other_types
        .split_predictions(&LabelOptions::default())
        .unwrap();
    assert_eq!(count_layer_spans(&gold), [1, 1]);
    let [gold, untagged] = ["from1 word label inner", "word other_guess inner"].map(build_file);
    let (_, predicted) = align(read(gold), read(untagged), Alignment::Tokens).unwrap();
    assert_eq!(count_layer_spans(&predicted), [2, 1]);
}

#[test]
fn layers_follow_their_sentences_through_a_stream() {
    let text = (build_file("from1 word label inner guess") + "\n").repeat(4_000);
    let options = ReadOptions::default();
    let mut parts = iob_io::Reader::new("in.txt", text.as_bytes(), &options).unwrap();
    let mut joined = parts.next().unwrap().unwrap();
    assert!(joined.n_tokens() < 28_000);
    parts.for_each(|part| joined.append(&part.unwrap()).unwrap());
    let (gold, _) = joined.split_predictions(&options.labels).unwrap();
    assert!(gold == read((build_file("word label inner") + "\n").repeat(4_000)));
}

#[test]
fn a_corrupt_number_changes_no_role() {
    for damaged in ["NaN", "", "#REF!", "２"] {
        let text = build_file("from1 word label").replacen('2', damaged, 1);
        assert_eq!(format_corpus(&read(text)), WORDS, "{damaged}");
    }
}
