//! Decomposed accents and curly quotes give the same labels as composed accents and straight quotes.

use chunkwright::{Choices, Features, unobserved};
use iob_io::{Corpus, Format, OffsetUnit, ReadOptions};
use ntpc::Corrector;
use windowing::{Gazetteer, Resources};

use crate::support::{labels, read, sentences};

fn respell(text: &str) -> String {
    text.replace('é', "e\u{301}")
        .replace('É', "E\u{301}")
        .replace('\'', "’")
        .replace('"', "“")
}

fn write_corpus() -> String {
    sentences("person", &["René", "O'Neil", "É. Léon-André"])
        + &sentences("place", &["Orléans", "L'Aquila", "\" Lyon"])
}

#[test]
fn every_learner_reads_both_forms_alike() {
    let [plain, respelled] = [write_corpus(), respell(&write_corpus())].map(|text| read(&text));
    for learner in ["crf", "mbl"] {
        let choices = Choices {
            learner: Some(learner.to_owned()),
            features: Some(Features::Paper),
            c2: (learner == "crf").then_some(0.01),
            k: (learner == "mbl").then_some(1),
            ..Choices::default()
        };
        for (train, test) in [(&plain, &respelled), (&respelled, &plain)] {
            let tagger = choices.train(train, &mut unobserved).unwrap();
            assert_eq!(tagger.tag(test).unwrap(), labels(test), "{learner}");
        }
    }
}

#[test]
fn spans_of_running_text_keep_the_input_and_its_offsets() {
    let tagger = Choices::default()
        .train(&read(&write_corpus()), &mut unobserved)
        .unwrap();
    let text = "the É. Léon-André fails\n\nher L'Aquila hurts";
    let [plain, respelled] =
        [text, &respell(text)].map(|text| tagger.tag_text(text, OffsetUnit::Characters).unwrap());
    let found = Vec::from_iter(
        respelled
            .iter()
            .map(|span| (span.start, span.end, &*span.text)),
    );
    assert_eq!(
        found,
        [(4, 20, &*respell("É. Léon-André")), (32, 40, "L’Aquila")]
    );
    let scores = |spans: &[chunkwright::TextSpan]| {
        Vec::from_iter(
            spans
                .iter()
                .map(|span| (span.label.clone(), span.confidence)),
        )
    };
    assert_eq!(scores(&plain), scores(&respelled));
}

#[test]
fn word_lists_match_in_either_form() {
    let (corpus, list) = (
        read(&write_corpus()),
        "René\tperson\nO'Neil\tperson\nOrléans\tplace\n",
    );
    let train = |list: &str| {
        let features = Features::Templates("gazetteer(names)".parse().unwrap());
        let mut choices = Choices {
            features: Some(features),
            ..Choices::default()
        };
        let gazetteer = Gazetteer::from_bytes("names", list.as_bytes()).unwrap();
        choices
            .resources
            .gazetteers
            .insert("names".to_owned(), gazetteer);
        choices
            .train(&corpus, &mut unobserved)
            .map(|tagger| tagger.to_bytes().unwrap())
    };
    assert_eq!(train(list).unwrap(), train(&respell(list)).unwrap());
    let error = train("Lisbon\tplace\n").unwrap_err().to_string();
    assert!(
        error.contains("`names` has no usable entry") && error.contains("Lisbon"),
        "{error}"
    );
}

#[test]
fn rule_files_normalise_from_version_2() {
    let corpus = read(&respell("René B-x\nsaw O\n\nO'Neil B-x\nran O\n"));
    for (version, expected) in [(1, ["B-x", "O", "B-x", "O"]), (2, ["B-y", "O", "B-z", "O"])] {
        let rules = format!(
            "ntpc-rules {version}\nmode spans\nscheme IOB2\nspan.text=René => type=y\nfirst.word=O'Neil => type=z\n"
        );
        let corrector =
            Corrector::new(rules.parse().unwrap(), &Resources::default(), None).unwrap();
        assert!(
            corrector
                .rules()
                .to_string()
                .starts_with(&format!("ntpc-rules {version}"))
        );
        let correction = corrector.apply(&corpus, &windowing::Labels::new(&corpus).unwrap());
        assert_eq!(Vec::from_iter(correction.unwrap().names()), expected);
    }
}

#[test]
fn running_text_is_cut_alike_in_either_form() {
    let cut = |text: &str| {
        let options = ReadOptions {
            format: Some(Format::Text),
            ..ReadOptions::default()
        };
        let corpus = Corpus::from_bytes("text", text.as_bytes(), &options).unwrap();
        Vec::from_iter(
            corpus
                .sentences()
                .map(|one| Vec::from_iter(one.column(0)).join("|")),
        )
    };
    let text = "É. Léon's café-théâtre said ''no''. Then: \"See (No. 5).\" André-Noé left.";
    let expected = cut(text);
    assert_eq!(expected.len(), 3);
    assert_eq!(
        cut(&respell(text)),
        Vec::from_iter(expected.iter().map(|one| respell(one)))
    );
}
