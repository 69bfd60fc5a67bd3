//! Pretrained word vectors, through the network and as classes.

use chunkwright::{Choices, Corpus, Error, Features, Recipe, Tagger, unobserved};

use crate::support::{create_vectors, labels, read, sentences};

const ORGANS: [&str; 10] = [
    "liver", "heart", "lung", "kidney", "bowel", "brain", "skin", "thymus", "spleen", "colon",
];
const PEOPLE: [&str; 10] = [
    "nurse", "doctor", "aunt", "baker", "child", "coach", "guest", "monk", "judge", "pilot",
];

/// The first eight names of each type to train on, and the others to test on. Their contexts are the same.
fn create_corpora() -> [Corpus; 2] {
    [0..8, 8..10].map(|names| {
        read(&(sentences("organ", &ORGANS[names.clone()]) + &sentences("person", &PEOPLE[names])))
    })
}

fn train_with_vectors(corpus: &Corpus, learner: &str) -> Tagger {
    let mut choices = Choices {
        learner: Some(learner.to_owned()),
        rounds: (learner == "boost").then_some(40),
        // Its default list of entities would fit the training data as well as the classes do.
        features: (learner == "boost").then_some(Features::Paper),
        no_column_taggers: true,
        ..Choices::default()
    };
    choices.resources.vectors = Some(create_vectors(&ORGANS, &PEOPLE));
    choices.train(corpus, &mut unobserved).unwrap()
}

#[test]
fn saved_models_label_unseen_words_by_their_vectors() {
    let [train, test] = create_corpora();
    assert_ne!(
        Recipe::default_for(&train)
            .train(&train)
            .unwrap()
            .tag(&test)
            .unwrap(),
        labels(&test)
    );
    for learner in ["crf", "mbl", "boost"] {
        let tagger =
            Tagger::from_reader(&train_with_vectors(&train, learner).to_bytes().unwrap()[..])
                .unwrap();
        assert_eq!(tagger.tag(&test).unwrap(), labels(&test), "{learner}");
        assert_eq!(tagger.summary().vectors.is_some(), learner == "crf");
    }
    let without_vectors = Recipe::with_vectors_for(&train).train(&train);
    assert!(matches!(without_vectors, Err(Error::Inconsistent(_))));
}

#[test]
fn results_depend_on_neither_threads_nor_earlier_calls() {
    let [train, test] = create_corpora();
    let [one, three] = [1, 3].map(|thread_count| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(thread_count)
            .build()
            .unwrap();
        pool.install(|| train_with_vectors(&train, "crf"))
    });
    assert_eq!(one.to_bytes().unwrap(), three.to_bytes().unwrap());
    three.tag(&train).unwrap();
    assert_eq!(
        one.tag_spans(&test).unwrap(),
        three.tag_spans(&test).unwrap()
    );
}

#[test]
fn an_explanation_gives_the_share_of_the_vectors() {
    let [train, test] = create_corpora();
    let explanation = train_with_vectors(&train, "crf")
        .explain(&test, 0, 1)
        .unwrap();
    let lead = explanation.lead.unwrap();
    assert!(lead.vectors.unwrap() > lead.features.abs(), "{explanation}");
    // The sentence's other labels are certain, so the lead is about the log odds of the two labels.
    let [first, second] = [0, 1].map(|idx| explanation.candidates[idx].probability);
    let total = lead.features + lead.vectors.unwrap() + lead.document.unwrap_or(0.0);
    assert!((total - (first / second).ln()).abs() < 0.3, "{explanation}");
}

#[test]
fn an_extended_model_keeps_its_vectors_and_learns_more_labels() {
    let [train, test] = create_corpora();
    let new_types = ["drug", "tool", "town", "food", "wine"]
        .map(|kind| sentences(kind, &[&format!("{kind}s"), &format!("big {kind} too")]));
    let added = read(&new_types.concat());
    let tagger = train_with_vectors(&train, "crf")
        .extend(&added, &mut unobserved)
        .unwrap();
    assert_eq!(tagger.tag(&added).unwrap(), labels(&added));
    assert_eq!(tagger.tag(&test).unwrap(), labels(&test));
}
