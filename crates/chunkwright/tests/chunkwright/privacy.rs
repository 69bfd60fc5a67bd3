//! What a saved model shows of its training text.

use chunkwright::{Choices, CorrectionSettings, Features, StoredText, Tagger, unobserved};
use instances::create_rng;
use iob_io::Corpus;
use rand::RngExt;
use xxhash_rust::xxh3::xxh3_64;

use crate::support::read;

const NOTE_COUNT: usize = 60;
const DIAGNOSES: [&str; 4] = ["asthma", "diabetes", "migraine", "psoriasis"];

/// The values that occur in one invented clinic note only.
struct Patient {
    surname: String,
    /// A lower-case word outside any chunk.
    street: String,
    address: String,
    telephone: String,
}

fn invent_patients(seed: u64) -> Vec<Patient> {
    let mut random = create_rng(seed);
    let mut draw = |characters: std::ops::RangeInclusive<char>| -> String {
        (0..9)
            .map(|_| random.random_range(characters.clone()))
            .collect()
    };
    let mut invent = || Patient {
        surname: format!("Q{}", draw('a'..='z')),
        street: draw('a'..='z'),
        address: format!("{}@example.org", draw('a'..='z')),
        telephone: draw('0'..='9'),
    };
    (0..NOTE_COUNT).map(|_| invent()).collect()
}

/// A document for each patient. Every sentence occurs `repeat_count` times, and the second column
/// repeats the surname.
fn write_notes(patients: &[Patient], repeat_count: usize) -> Corpus {
    let write_note = |(patient, diagnosis): (&Patient, &str)| {
        let Patient {
            surname,
            street,
            address,
            telephone,
        } = patient;
        let sentences = format!(
            "Patient N O\n{surname} {surname} B-name\n{diagnosis} N B-disease\nlives V O\nin P O\n{street} N O\n\n\
             Contact V O\n{address} N B-email\nor C O\n{telephone} N B-phone\n\n"
        );
        format!("-DOCSTART- -X- O\n\n{}", sentences.repeat(repeat_count))
    };
    read(&String::from_iter(
        patients
            .iter()
            .zip(DIAGNOSES.into_iter().cycle())
            .map(write_note),
    ))
}

fn contains_text(model: &[u8], text: &str) -> bool {
    String::from_utf8_lossy(model)
        .to_lowercase()
        .contains(&text.to_lowercase())
}

fn contains_hash(model: &[u8], text: &str) -> bool {
    let hashes = [text, &text.to_lowercase()].map(|form| xxh3_64(form.as_bytes()).to_le_bytes());
    model.array_windows().any(|bytes| hashes.contains(bytes))
}

fn assert_conceals(tagger: &Tagger, patients: &[Patient]) {
    let (model, learner) = (tagger.to_bytes().unwrap(), tagger.recipe().learner.name());
    assert!(contains_text(&model, "diabetes"), "{learner}");
    for Patient {
        surname,
        street,
        address,
        telephone,
    } in patients
    {
        for text in [
            surname,
            street,
            &address[..9],
            telephone,
            &surname[..5],
            &telephone[1..],
        ] {
            assert!(!contains_text(&model, text), "{learner}: {text}");
        }
        for text in [address, telephone, &address[..5], &telephone[4..]] {
            assert!(!contains_hash(&model, text), "{learner}: {text}");
        }
    }
    assert_eq!(tagger.summary().stored_text, StoredText::CommonValues);
}

#[test]
fn rare_values_are_unreadable_and_rare_identifiers_are_absent() {
    let [first, second] = [1, 2].map(invent_patients);
    for learner in ["crf", "memm", "cmm", "boost"] {
        let choices = Choices {
            learner: Some(learner.to_owned()),
            iterations: (learner != "boost").then_some(4),
            rounds: (learner == "boost").then_some(30),
            ..Choices::default()
        };
        let tagger = choices
            .train(&write_notes(&first, 3), &mut unobserved)
            .unwrap();
        assert_conceals(&tagger, &first);
        assert!(contains_hash(
            &tagger.to_bytes().unwrap(),
            &first[0].surname
        ));
        let extended = tagger
            .extend(&write_notes(&second, 3), &mut unobserved)
            .unwrap();
        assert_conceals(&extended, &first);
        assert_conceals(&extended, &second);
    }
}

#[test]
fn a_value_becomes_readable_in_its_third_document_or_segment() {
    let marked = "-DOCSTART- O\n\n".to_owned();
    let unmarked = "filler O\n\n".repeat(windowing::SEGMENT_TOKENS);
    for separator in [marked, unmarked] {
        let text = [
            "thrice B-x\ntwofold B-x\n\n",
            "thrice B-x\ntwofold B-x\n\n",
            "thrice B-x\n\n",
        ];
        let corpus = read(&String::from_iter(
            text.map(|rows| separator.clone() + &rows.repeat(4)),
        ));
        let choices = Choices {
            features: Some(Features::Paper),
            iterations: Some(3),
            ..Choices::default()
        };
        let model = choices
            .train(&corpus, &mut unobserved)
            .unwrap()
            .to_bytes()
            .unwrap();
        assert!(contains_text(&model, "thrice") && !contains_text(&model, "twofold"));
    }
}

#[test]
fn a_rare_pair_of_common_words_is_not_stored() {
    let (first_names, surnames) = (
        ["Ann", "Bob", "Cas", "Dee", "Eli"],
        ["Moss", "Nash", "Orr", "Pike", "Reed"],
    );
    let names = Vec::from_iter(
        first_names
            .iter()
            .flat_map(|first| surnames.map(|last| (first, last))),
    );
    let write_note = |(first, last): &(_, _)| {
        "-DOCSTART- O\n\n".to_owned()
            + &format!("see O\n{first} B-name\n{last} I-name\nnow O\n\n").repeat(3)
    };
    let corpus = read(&String::from_iter(names.iter().map(write_note)));
    let choices = Choices {
        features: Some(Features::Rich),
        c1: Some(0.0),
        ..Choices::default()
    };
    let tagger = choices.train(&corpus, &mut unobserved).unwrap();
    let features = tagger
        .strongest_features(usize::MAX)
        .into_values()
        .flatten();
    let features = Vec::from_iter(features.map(|one| one.feature)).join("\n");
    assert!(features.contains("lower_-1=see lower_0=ann"));
    let model = tagger.to_bytes().unwrap();
    for (first, last) in names {
        assert!(!features.contains(&format!("lower_-1={first} lower_0={last}").to_lowercase()));
        assert!(
            !contains_text(&model, &format!("{first}{last}")),
            "{first} {last}"
        );
    }
}

#[test]
fn stored_values_do_not_follow_the_order_of_the_corpus() {
    let words = Vec::from_iter(invent_patients(3).into_iter().map(|patient| patient.street));
    let list_stored_words = |words: &[String]| {
        let rows = String::from_iter(words.iter().map(|word| format!("{word} B-x\nand O\n\n")));
        let corpus = read(&format!("-DOCSTART- O\n\n{rows}").repeat(3));
        let choices = Choices {
            features: Some(Features::Paper),
            iterations: Some(3),
            ..Choices::default()
        };
        let model = choices
            .train(&corpus, &mut unobserved)
            .unwrap()
            .to_bytes()
            .unwrap();
        let stored = model
            .windows(9)
            .filter_map(|bytes| words.iter().find(|word| word.as_bytes() == bytes));
        Vec::from_iter(stored.cloned())
    };
    let stored = list_stored_words(&words);
    assert!(stored.len() >= words.len());
    assert_eq!(
        stored,
        list_stored_words(&Vec::from_iter(words.iter().rev().cloned()))
    );
}

#[test]
fn learned_rules_name_only_common_values() {
    let patients = invent_patients(4);
    let mut rules = ntpc::Settings::new(ntpc::Mode::Tokens);
    (rules.templates, rules.tau_min) = (Some("ne_0 word_0".parse().unwrap()), 2);
    let choices = Choices {
        features: Some(Features::Templates("bias".parse().unwrap())),
        correction: Some(CorrectionSettings { rules, n_folds: 2 }),
        iterations: Some(2),
        ..Choices::default()
    };
    let tagger = choices
        .train(&write_notes(&patients, 4), &mut unobserved)
        .unwrap();
    let rules = tagger.summary().correction_rules.join("\n");
    assert!(rules.contains("word_0=diabetes"), "{rules}");
    assert_conceals(&tagger, &patients);
}

#[test]
fn an_explanation_names_hashed_features_from_its_input() {
    let patients = invent_patients(5);
    let corpus = write_notes(&patients, 3);
    let features = Features::Templates("word_0\nprefix5_0 shape_1\nngrams9".parse().unwrap());
    let choices = Choices {
        features: Some(features),
        ..Choices::default()
    };
    let model = choices
        .train(&corpus, &mut unobserved)
        .unwrap()
        .to_bytes()
        .unwrap();
    let tagger = Tagger::from_reader(&model[..]).unwrap();
    let explanation = tagger.explain(&corpus, 0, 1).unwrap().to_string();
    let surname = &patients[0].surname;
    for name in [
        format!("word_0={surname}"),
        format!("prefix5_0={} shape_1=x", &surname[..5]),
        format!("ngrams9_0={}", &surname[1..]),
    ] {
        assert!(explanation.contains(&name), "{name}: {explanation}");
    }
    assert!(!explanation.contains(windowing::HASHED_NAME));
}

#[test]
fn a_memory_based_model_says_that_it_holds_its_sentences() {
    let choices = Choices {
        learner: Some("mbl".to_owned()),
        ..Choices::default()
    };
    let tagger = choices.train(&write_notes(&invent_patients(6), 1), &mut unobserved);
    let summary = tagger.unwrap().summary();
    assert_eq!(summary.stored_text, StoredText::Sentences);
    assert!(
        summary
            .to_string()
            .contains("holds all its training sentences")
    );
}
