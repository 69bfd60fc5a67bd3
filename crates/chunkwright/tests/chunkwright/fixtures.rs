//! Saved models and rules must go on loading, and predicting as they did.
//!
//! `WRITE_FIXTURES=1 cargo test -p chunkwright fixtures` writes those of the current format version.

use std::fs;
use std::path::{Path, PathBuf};

use chunkwright::{
    Choices, Columns, Features, StoredText, Tagger, evaluate, learn_rules, unobserved,
};
use iob_io::{Corpus, ReadOptions, Reader};
use ntpc::{Corrector, Settings};
use windowing::{Gazetteer, Resources};

const LEARNERS: [&str; 5] = ["crf", "memm", "cmm", "mbl", "boost"];

const VERSION_1: &str = "models";
const VERSION_2: &str = "models/v2";

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../fixtures")
        .join(name)
}

fn sample(name: &str, sentences: std::ops::Range<usize>) -> Corpus {
    let corpus = Corpus::read(path(&format!("med-sample/{name}")), &ReadOptions::default());
    corpus.unwrap().select(sentences).unwrap()
}

fn load_model(directory: &str, name: &str) -> Tagger {
    Tagger::load(path(&format!("{directory}/{name}.model"))).unwrap()
}

/// The columns that `fixtures/models/README.md` lists.
fn predict_rows(directory: &str) -> String {
    let model = |name| load_model(directory, name);
    let rules = fs::read_to_string(path(&format!("{directory}/crf.rules"))).unwrap();
    let corrector = Corrector::new(rules.parse().unwrap(), &Resources::default(), None).unwrap();
    let corrected = model("crf").with_rules(corrector).unwrap();
    let mut corpus = sample("test.conll", 0..30);
    let input = corpus.clone();
    corpus = corpus.with_first_columns(1);
    let predicted = model("crf").predict_columns(&input).unwrap();
    corpus = corpus
        .with_column(predicted.sentences().flat_map(|one| one.column(1)))
        .unwrap();
    for tagger in LEARNERS.map(model).into_iter().chain([corrected]) {
        corpus = corpus
            .with_column(tagger.tag(&input).unwrap().iter().map(AsRef::as_ref))
            .unwrap();
    }
    let mut text = Vec::new();
    corpus.write(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// What `chunkwright tag` writes for `text.txt`.
fn predict_text(tagger: &Tagger) -> String {
    let options = tagger.read_options(&ReadOptions::default(), Columns::Given);
    let reader = Reader::open(&path("models/text.txt"), &options).unwrap();
    let mut output = Vec::new();
    tagger
        .tag_stream(reader, Columns::Given, &mut output, |_| {})
        .unwrap();
    String::from_utf8(output).unwrap()
}

fn read_expected(directory: &str, name: &str) -> String {
    let text = fs::read_to_string(path(&format!("{directory}/{name}")));
    text.unwrap().replace("\r\n", "\n")
}

fn write_fixtures(directory: &str) {
    let get_path = |name: &str| path(&format!("{directory}/{name}"));
    fs::create_dir_all(path(directory)).unwrap();
    let train = sample("train.conll", 0..80);
    for learner in LEARNERS {
        let choices = Choices {
            learner: Some(learner.to_owned()),
            features: learner.ends_with("mm").then_some(Features::Rich),
            combination: (learner == "mbl").then(|| "learned2".to_owned()),
            min_count: (learner != "mbl").then_some(3),
            rounds: (learner == "boost").then_some(100),
            no_column_taggers: learner != "crf",
            ..Choices::default()
        };
        let tagger = choices.train(&train, &mut unobserved).unwrap();
        tagger.save(get_path(&format!("{learner}.model"))).unwrap();
    }
    let (unseen, crf) = (sample("train.conll", 80..600), load_model(directory, "crf"));
    let rules = learn_rules(
        &Settings::default(),
        &unseen,
        &crf.tag(&unseen).unwrap(),
        &Resources::default(),
    );
    fs::write(get_path("crf.rules"), rules.unwrap().to_string()).unwrap();
    fs::write(get_path("expected.conll"), predict_rows(directory)).unwrap();

    let words = sample("train.conll", 0..120).with_first_columns(1);
    let terms = Gazetteer::from_bytes(
        "terms",
        "koorts\tsymptom\nbacteriën\tmicroorganism\n".as_bytes(),
    );
    let mut choices = Choices {
        min_count: Some(3),
        ..Choices::default()
    };
    choices
        .resources
        .gazetteers
        .insert("terms".to_owned(), terms.unwrap());
    let rules = "ntpc-rules 2\nmode spans\nscheme IOB2\nfirst.lower.entities=B-symptom word_1=krijgt => type=disease\n";
    let corrector = Corrector::new(rules.parse().unwrap(), &Resources::default(), Some(&words));
    let tagger = choices.train(&words, &mut unobserved).unwrap();
    tagger
        .with_rules(corrector.unwrap())
        .unwrap()
        .save(get_path("lists.model"))
        .unwrap();
    let choices = Choices {
        learner: Some("mbl".to_owned()),
        ..Choices::default()
    };
    let tagger = choices.train(&words, &mut unobserved).unwrap();
    tagger.save(get_path("viterbi.model")).unwrap();
    let mut choices = Choices {
        min_count: Some(3),
        iterations: Some(10),
        ..Choices::default()
    };
    let vectors =
        crate::support::create_vectors(&["koorts", "hoest", "pijn"], &["arts", "patiënt", "kind"]);
    choices.resources.vectors = Some(vectors);
    let rules = "ntpc-rules 2\nmode spans\nscheme IOB2\nspan.type=disease first.vectorclass=1 => type=symptom\n";
    let corrector = Corrector::new(rules.parse().unwrap(), &choices.resources, Some(&words));
    let tagger = choices
        .train(&words, &mut unobserved)
        .unwrap()
        .with_rules(corrector.unwrap());
    tagger.unwrap().save(get_path("vectors.model")).unwrap();
    for name in ["crf", "lists", "viterbi", "vectors"] {
        let spans = predict_text(&load_model(directory, name));
        fs::write(get_path(&format!("{name}.text.jsonl")), spans).unwrap();
    }
}

#[test]
fn saved_models_and_rules_predict_as_before() {
    if std::env::var_os("WRITE_FIXTURES").is_some() {
        write_fixtures(VERSION_2);
    }
    for directory in [VERSION_1, VERSION_2] {
        let expected = read_expected(directory, "expected.conll");
        assert_eq!(predict_rows(directory), expected, "{directory}");
        let mut rows = expected.lines().map(|row| Vec::from_iter(row.split(' ')));
        assert!(
            rows.any(|row| row.len() == 9 && row[2] != row[7]),
            "no rule fires"
        );
        let new_models = (directory == VERSION_2).then_some(["viterbi", "vectors"]);
        for name in ["crf", "lists"]
            .into_iter()
            .chain(new_models.into_iter().flatten())
        {
            let (tagger, expected) = (
                load_model(directory, name),
                read_expected(directory, &format!("{name}.text.jsonl")),
            );
            assert_eq!(predict_text(&tagger), expected, "{directory}/{name}");
            // Pickling a model saves it again, in the current version.
            let resaved = Tagger::from_reader(&tagger.to_bytes().unwrap()[..]).unwrap();
            assert_eq!(predict_text(&resaved), expected, "{directory}/{name}");
            assert_eq!(resaved.summary(), tagger.summary());
        }
    }
}

#[test]
fn extending_a_version_1_model_keeps_its_accuracy_and_conceals_its_rare_words() {
    let (old, new) = (
        sample("train.conll", 0..80),
        sample("train.conll", 300..330),
    );
    let compute_f1 = |tagger: &Tagger| {
        evaluate(&old, &tagger.tag(&old).unwrap())
            .unwrap()
            .scores()
            .overall
            .f1
    };
    let all_words = [&old, &new]
        .into_iter()
        .flat_map(Corpus::sentences)
        .flat_map(|one| one.column(0));
    let text = Vec::from_iter(all_words).join(" ").to_lowercase();
    let rare_words = text
        .split(' ')
        .filter(|word| word.len() > 8 && text.matches(word).count() == 1);
    let count_readable = |tagger: &Tagger| {
        let saved = String::from_utf8_lossy(&tagger.to_bytes().unwrap()).to_lowercase();
        rare_words
            .clone()
            .filter(|word| saved.contains(word))
            .count()
    };
    for learner in LEARNERS {
        let tagger = load_model(VERSION_1, learner);
        let extended = tagger.extend(&new, &mut unobserved).unwrap();
        let [before, after] = [&tagger, &extended].map(compute_f1);
        // Boosting starts again from the generated sentences, and so forgets more.
        let kept_share = if learner == "boost" { 0.6 } else { 0.85 };
        assert!(
            after > kept_share * before,
            "{learner}: F fell from {before} to {after}"
        );
        assert!(count_readable(&tagger) > 20, "{learner}");
        if learner != "mbl" {
            assert_eq!(tagger.summary().stored_text, StoredText::AllValues);
            assert_eq!(extended.summary().stored_text, StoredText::CommonValues);
            assert_eq!(count_readable(&extended), 0, "{learner}");
        }
    }
}
