//! Explanations, against what tagging does.

use chunkwright::{Error, Explanation, Learner, Recipe};

use crate::support::{corpus, corrector, read, recipes, sentences};

#[test]
fn every_token_is_explained_with_the_label_that_it_gets() {
    let unseen = read(&sentences("organ", &["right lung", "nurse"]));
    let sentences = unseen.sentences().enumerate();
    let positions = Vec::from_iter(
        sentences.flat_map(|(idx, all)| (0..all.len()).map(move |token| (idx, token))),
    );
    for recipe in recipes() {
        let tagger = recipe.train(&corpus()).unwrap();
        let tagger = tagger
            .with_rules(corrector("span.text=nurse word_1=heals => type=healer"))
            .unwrap();
        let explanations = tagger.explain_all(&unseen, &positions).unwrap();
        for (one, label) in explanations.iter().zip(tagger.tag(&unseen).unwrap()) {
            assert_eq!(one.label, label);
            assert_eq!(one.corrections.len(), usize::from(label == "B-healer"));
            let total: f64 = one
                .candidates
                .iter()
                .map(|candidate| candidate.probability)
                .sum();
            assert!((total - 1.0).abs() < 1e-3, "{}: {one}", recipe.learner);
            let is_memory = matches!(recipe.learner, Learner::Memory(_));
            assert_eq!(
                (one.neighbours.is_empty(), one.votes.is_empty()),
                (!is_memory, !is_memory)
            );
            let json = serde_json::to_string(one).unwrap();
            assert_eq!(&serde_json::from_str::<Explanation>(&json).unwrap(), one);
        }
        for (sentence_idx, token_idx) in [(10, 0), (0, 4)] {
            assert!(matches!(
                tagger.explain(&unseen, sentence_idx, token_idx),
                Err(Error::NoSuchToken(_))
            ));
        }
    }
}

#[test]
fn the_weights_add_up_to_the_log_odds_of_a_local_classifier() {
    let learner = Learner::Markov(Learner::CMM, loglinear::Settings::default());
    let tagger = Recipe::new("word_0\npos_0".parse().unwrap(), learner)
        .train(&corpus())
        .unwrap();
    let one = tagger
        .explain(&read("the DT O\nliver NN B-person\n"), 0, 1)
        .unwrap();
    assert_eq!(
        (one.choice.as_str(), one.rival.as_deref()),
        ("B-organ", Some("B-person"))
    );
    let probability = |label| {
        one.candidates
            .iter()
            .find(|one| one.label == label)
            .unwrap()
            .probability
    };
    let lead: f64 = one
        .features_for
        .iter()
        .chain(&one.features_against)
        .map(|one| one.weight)
        .sum();
    assert!((lead - (probability("B-organ") / probability("B-person")).ln()).abs() < 1e-3);
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let tagger = recipes()[0].train(&corpus()).unwrap();
    let text = tagger
        .explain(&read("\u{1b}[2J DT O\n"), 0, 0)
        .unwrap()
        .to_string();
    assert!(text.contains("\\u{1b}[2J") && !text.contains('\u{1b}'));
}
