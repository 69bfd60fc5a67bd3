//! Rule and template files, word lists, and bad input.

mod common;

use common::*;
use iob_io::Scheme;
use ntpc::{Corrector, Error, MAX_RULES, MAX_SOURCES, Mode, Rules, Settings, Templates};
use proptest::{prop_assert_eq, proptest};
use windowing::{Gazetteer, Resources};

const HEAD: &str = "ntpc-rules 1\nmode tokens\nscheme IOB2\n";
const SPAN_HEAD: &str = "ntpc-rules 1\nmode spans\nscheme IOB2\n";

fn assert_round_trips(word: &str) {
    let mut wrong = sentence("x y", "B-B-cell O", "B-Q O");
    wrong.words[0] = word.to_owned();
    let sentences = vec![wrong; 20];
    for mode in [Mode::Tokens, Mode::Spans] {
        let settings = Settings {
            templates: Some("word".parse().unwrap()),
            ..Settings::new(mode)
        };
        let learned = learn(&settings, &sentences);
        let read: Rules = learned.to_string().parse().unwrap();
        assert_eq!(read, learned);
        assert_eq!(
            apply(&read, &sentences[..1]).0[0][0],
            "B-B-cell",
            "{word:?}"
        );
    }
}

#[test]
fn rule_file_round_trips_special_tokens() {
    for word in [
        "=", "=>", "#", "a b", "\"", "\\", "'", "<pad>", "", "\u{a0}", "a\nb", "errors=1",
        "\u{fffd}", "\0",
    ] {
        assert_round_trips(word);
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn rule_file_round_trips_any_token(word in "[^y]{0,6}") {
        assert_round_trips(&word);
    }

    #[test]
    fn mutated_file_is_rejected_or_round_trips(position in 0..90_usize, letter in "[ -~é]?") {
        let mut text = format!("{SPAN_HEAD}doc.type=P first.word:[1,2]=\"a b\" => end+1 corrections=3 errors=0");
        text.replace_range(position..=position, &letter);
        if let Ok(rules) = text.parse::<Rules>() {
            prop_assert_eq!(rules.to_string().parse::<Rules>()?, rules);
        }
    }
}

#[test]
fn parsing_is_independent_of_encoding_and_line_endings() {
    let clean = format!(
        "{HEAD}lemma = column1\n\nne_0=I-PER lemma:[1,3]=één => ne=I-LOC  corrections=35 errors=0\nword_0=de => ne=O\n"
    );
    let rules: Rules = clean.parse().unwrap();
    assert_eq!((rules.to_string(), rules.n_columns()), (clean.clone(), 2));
    let utf16 = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let commented = format!("# mine = yours\n{}", clean.replace('\n', " \t# a=b\r\n  "));
    for bytes in [
        utf16,
        commented.into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
    ] {
        assert_eq!(Rules::from_bytes("saved", &bytes).unwrap(), rules);
    }
    let latin1 = Vec::from_iter(clean.chars().map(|letter| letter as u8));
    assert!(
        Rules::from_bytes("saved", &latin1)
            .unwrap_err()
            .to_string()
            .starts_with("saved, line 6: this is not UTF-8")
    );
}

#[test]
fn rule_file_error_reports_line_column_and_cause() {
    for (head, line, message) in [
        (
            "",
            "",
            " expected `ntpc-rules 2` or `ntpc-rules 1`, but the file ends",
        ),
        ("", "ne_0=O => ne=B-P", "1:1: expected `ntpc-rules 2`"),
        (
            "",
            "ntpc-rules 3",
            "1:12: this program reads only versions 1 and 2",
        ),
        ("ntpc-rules 1\n", "mode words", "2:6: the mode must be"),
        ("ntpc-rules 1\nmode spans\n", "scheme IOX", "3:8: "),
        (HEAD, "wrod_0=a => ne=O", "4:1: `wrod` is not a column"),
        (HEAD, "word_0 => ne=O", "4:7: expected `=` and a value"),
        (
            HEAD,
            "word_0=\"a => ne=O",
            "4:8: this quote is never closed",
        ),
        (HEAD, "word_0=a", "4:9: expected `=>`"),
        (HEAD, "=> ne=O", "4:3: expected a condition"),
        (
            HEAD,
            "word_0=a => ne=0",
            "4:16: a label of IOB2 is the letter O",
        ),
        (HEAD, "ne_0=S-P => ne=O", "4:6: a label of IOB2"),
        (HEAD, "word_0=a => ne=<pad>", "4:16: this cannot be a label"),
        (HEAD, "word_0=a => end+1", "4:13: expected `ne=`"),
        (
            HEAD,
            "word_0=a => ne=O corrections=x",
            "4:30: expected a whole number",
        ),
        (
            HEAD,
            "word_0=a => ne=O more",
            "4:18: expected the end of the line",
        ),
        (HEAD, "doc.type=P => ne=O", "4:1: this describes a span"),
        (
            SPAN_HEAD,
            "doc.kind=P => type=O",
            "4:1: this is not a property",
        ),
        (
            SPAN_HEAD,
            "word_0=a => end+4",
            "4:13: expected `type=` and a value, or a move",
        ),
        (
            SPAN_HEAD,
            "word_0=a => type=B-P",
            "4:18: a type has no prefix",
        ),
    ] {
        let error = format!("{head}{line}")
            .parse::<Rules>()
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with(&format!("rules:{message}")),
            "{line}: {error}"
        );
    }
}

#[test]
fn template_error_reports_line_column_and_cause() {
    for (text, message) in [
        ("# nothing", " there are no templates"),
        ("word\nne_0 word_1=a", "2:12: a template has no values"),
        ("ne_0,word", "1:5: expected a space"),
        ("ne_0 span.type", "1:6: this describes a span"),
        (
            "word:[-99,99] ne:[-99,99]",
            "1:15: the ranges up to this one",
        ),
        ("word\nlemma = colum", "2:9: expected a column"),
        (&"word ".repeat(17), "1:81: a template may have at most 16"),
    ] {
        let error = Templates::from_bytes("mine", text.as_bytes(), Mode::Tokens)
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with(&format!("mine:{message}")),
            "{text}: {error}"
        );
    }
}

#[test]
fn files_over_the_limits_are_rejected() {
    let rules = |lines: &str| {
        format!("{HEAD}{lines}")
            .parse::<Rules>()
            .map_err(|error| error.to_string())
    };
    // The lines are counted before any is parsed.
    let error = rules(&"?\n".repeat(MAX_RULES + 1)).unwrap_err();
    assert_eq!(error, "rules:1000004:1: there may be at most 1000000 rules");
    let error = "word\n".repeat(4097).parse::<Templates>().unwrap_err();
    assert!(
        error
            .to_string()
            .contains(":4097:1: there may be at most 4096 templates")
    );

    let columns = |n, end| String::from_iter((0..n).map(|idx| format!("column{idx}{end}\n")));
    assert!(rules(&columns(MAX_SOURCES, "=a => ne=O")).is_ok());
    let error = rules(&columns(MAX_SOURCES + 1, "=a => ne=O")).unwrap_err();
    assert!(error.starts_with("rules:260:1: a file may read at most 256 sources"));
    assert!(columns(MAX_SOURCES + 1, "").parse::<Templates>().is_err());
}

#[test]
fn label_column_read_as_feature_is_rejected() {
    let check = |scheme, rule, text: &str| {
        // Without this option, the reader itself keeps a second column of labels out of the features.
        let options = iob_io::ReadOptions {
            feature_columns: Some(vec![iob_io::Column::Index(1)]),
            ..Default::default()
        };
        let tagged = iob_io::Corpus::from_bytes("tagged", text.as_bytes(), &options);
        rules("spans", scheme, rule).check_columns(&tagged.unwrap())
    };
    let (iob2, gold) = (Some(Scheme::Iob2), "a S-P B-P\nb S-Q B-Q\nc O B-Q\n");
    for rule in [
        "pos=N => type=O",
        "pos.prefix1=N => type=O",
        "pos=B-NP => type=P",
    ] {
        assert!(matches!(
            check(iob2, rule, gold),
            Err(Error::LabelsAsFeature { column: 1, .. })
        ));
        assert!(check(iob2, rule, "a V B-P\nb V O\n").is_ok());
    }
    assert!(check(None, "pos=lemma => type=N", "a N N\nb V V\n").is_err());
    // These mean to read another tagger's labels, or do not read the column.
    for rule in [
        "pos=I-P => type=O",
        "pos=B-R => type=R",
        "pos=O => type=O",
        "chunk=N => type=O",
    ] {
        assert!(check(iob2, rule, gold).is_ok(), "{rule}");
    }
}

#[test]
fn built_in_templates_match_column_count_and_round_trip() {
    for mode in [Mode::Tokens, Mode::Spans] {
        let [narrow, wide] =
            [1, 2].map(|n_columns| Templates::built_in(mode, n_columns).to_string());
        assert!(wide.contains("pos_") && !narrow.contains("pos_"));
        assert_eq!(
            Templates::from_bytes("printed", wide.as_bytes(), mode).unwrap(),
            Templates::built_in(mode, 2)
        );
    }
}

#[test]
fn built_in_templates_read_word_lists_only_on_request() {
    let reads_lists = |line: &&str| line.contains("lexicon") || line.contains("entities");
    let all = Templates::built_in_with_word_lists(Mode::Tokens, 2).to_string();
    let (with_lists, without_lists): (Vec<_>, Vec<_>) = all.lines().partition(reads_lists);
    // The template of the paper's Spanish example rule.
    assert!(with_lists.contains(&"ne_0 captype_-1 captype_0 captype_1 lexicon_0 entities_0"));
    let default = Templates::built_in(Mode::Tokens, 2).to_string();
    assert_eq!(Vec::from_iter(default.lines()), without_lists);
}

#[test]
fn word_lists_must_be_given_and_are_then_stored() {
    let list = rules(
        "tokens",
        Some(Scheme::Iob2),
        "gazetteer(places)=B => ne=B-Q\nentities=B-P => ne=B-P",
    );
    assert!(list.needs_training() && list.to_string().contains("training corpus"));
    assert!(!list.first(1).needs_training());
    assert!(rules("tokens", None, "usual(lexicon)=inLex => ne=P").needs_training());
    let (training, _) = build(&[sentence("Ada ran", "B-P O", "O O")]);
    let mut resources = Resources::default();
    let error = Corrector::new(list.clone(), &resources, Some(&training)).unwrap_err();
    assert!(error.to_string().contains("`places`"));
    resources.gazetteers.insert(
        "places".into(),
        Gazetteer::from_bytes("places", b"Rome").unwrap(),
    );
    assert!(matches!(
        Corrector::new(list.clone(), &resources, None),
        Err(Error::NeedsTraining(_))
    ));

    let stored =
        serde_json::to_string(&Corrector::new(list, &resources, Some(&training)).unwrap()).unwrap();
    let (corpus, predicted) = build(&[sentence("Ada in Rome", "O O O", "O O O")]);
    let correct = |json: &str| {
        serde_json::from_str::<Corrector>(json)
            .unwrap()
            .apply(&corpus, &predicted)
    };
    assert_eq!(
        Vec::from_iter(correct(&stored).unwrap().names()),
        ["B-P", "O", "B-Q"]
    );
    let corrupt = serde_json::from_str::<Corrector>(&stored.replace("entities_0=", "shape_0="));
    assert!(
        corrupt
            .unwrap_err()
            .to_string()
            .contains("no tables for `shape`")
    );
}

#[test]
fn invalid_predictions_and_settings_are_rejected() {
    let none = &Resources::default();
    let corrector = Corrector::new(
        rules("tokens", Some(Scheme::Iob2), "pos=N => ne=O"),
        none,
        None,
    )
    .unwrap();
    let (corpus, mut predicted) = build(&[sentence("a b", "O B-P", "O S-P")]);
    let error = corrector
        .apply(&corpus, &predicted)
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with("test:2: the prediction \"S-P\" is not a label of IOB2"),
        "{error}"
    );
    for settings in [
        Settings {
            caution: f64::NAN,
            ..Settings::default()
        },
        Settings {
            n_folds: 1,
            ..Settings::default()
        },
        Settings {
            templates: Some("doc.type".parse().unwrap()),
            ..Settings::new(Mode::Tokens)
        },
    ] {
        assert!(matches!(
            settings.fit(&corpus, &predicted, none),
            Err(Error::Settings(_))
        ));
    }
    assert!(
        Settings::default()
            .fit(&corpus, &predicted, none)
            .unwrap()
            .is_empty()
    );
    predicted.symbols[1] = 0;
    assert!(matches!(
        corrector.apply(&corpus, &predicted),
        Err(Error::Windowing(_))
    ));
    predicted.symbols[1] = 9;
    assert!(matches!(
        corrector.apply(&corpus, &predicted),
        Err(Error::Symbol(1))
    ));
    predicted.symbols.pop();
    assert!(matches!(
        Settings::default().fit(&corpus, &predicted, none),
        Err(Error::Length { .. })
    ));
}

#[test]
fn an_empty_corpus_stays_empty() {
    for (mode, line) in [
        ("tokens", "word=a => ne=O"),
        ("spans", "doc.type=P word=a => type=O"),
    ] {
        assert!(
            apply(&rules(mode, Some(Scheme::Iob2), line), &[])
                .0
                .is_empty()
        );
    }
}
