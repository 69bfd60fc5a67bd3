//! Joint decoding as the memory-based learner's combination.

use chunkwright::{Choices, Combination, Error, Learner, Scheme, Tagger, evaluate, unobserved};
use iob_io::Corpus;

use crate::support::{corpus, read};

fn read_sample() -> (Corpus, Corpus) {
    let all = read(include_str!("../../../../fixtures/med-sample/train.conll"));
    (all.select(0..300).unwrap(), all.select(300..380).unwrap())
}

fn choose_mbl() -> Choices {
    Choices {
        learner: Some("mbl".to_owned()),
        no_column_taggers: true,
        ..Choices::default()
    }
}

fn train(choices: Choices, corpus: &Corpus) -> Tagger {
    choices.train(corpus, &mut unobserved).unwrap()
}

#[test]
fn the_default_beats_the_vote_and_a_higher_outside_penalty_raises_recall() {
    let (training, test) = read_sample();
    let score = |combination: Option<&str>, outside_penalty| {
        let choices = Choices {
            combination: combination.map(str::to_owned),
            outside_penalty,
            ..choose_mbl()
        };
        let tagger = train(choices, &training);
        let labels = tagger.tag(&test).unwrap();
        evaluate(&test, &labels).unwrap().scores().overall
    };
    let (default, vote) = (score(None, None), score(Some("vote"), None));
    assert!(default.f1 > vote.f1 + 0.02, "{default:?} {vote:?}");
    let cautious = score(Some("viterbi"), Some(-2.0));
    assert!(cautious.recall < default.recall && cautious.precision > default.precision);
}

#[test]
fn decoded_labels_are_well_formed_in_the_learned_scheme_for_any_n() {
    let (training, test) = read_sample();
    let test = test.select(0..12).unwrap();
    for (ngram, scheme) in [(1, Scheme::Bioes), (5, Scheme::Iob1), (9, Scheme::Iob2)] {
        let choices = Choices {
            ngram: Some(ngram),
            scheme: Some(scheme),
            ..choose_mbl()
        };
        let tagger = train(choices, &training);
        let mut chunk_token_count = 0;
        for (sentence_idx, sentence) in test.sentences().enumerate() {
            let positions = Vec::from_iter((0..sentence.len()).map(|idx| (sentence_idx, idx)));
            let explanations = tagger.explain_all(&test, &positions).unwrap();
            let labels = explanations.iter().map(|one| Some(one.choice.as_str()));
            let padded = [vec![None], labels.collect(), vec![None]].concat();
            assert!(
                padded
                    .windows(2)
                    .all(|pair| scheme.allows(pair[0], pair[1])),
                "{padded:?}"
            );
            chunk_token_count += explanations.iter().filter(|one| one.choice != "O").count();
        }
        assert!(chunk_token_count > 5, "n = {ngram}");
    }
}

#[test]
fn an_explanation_marks_the_decoded_ngram_of_each_window() {
    let (training, test) = read_sample();
    let tagger = train(choose_mbl(), &training);
    let explanation = tagger.explain(&test, 0, 1).unwrap();
    let decoded = Vec::from_iter(explanation.shares.iter().filter(|one| one.is_decoded));
    assert_eq!(decoded.len(), 3);
    for (token_idx, share) in decoded.into_iter().enumerate() {
        assert_eq!(share.token_idx, token_idx);
        assert_eq!(share.ngram[2 - token_idx], Some(explanation.choice.clone()));
    }
    let total: f64 = explanation
        .candidates
        .iter()
        .map(|one| one.probability)
        .sum();
    assert!((total - 1.0).abs() < 1e-9);
    assert!(explanation.to_string().contains("n-gram shares"));
}

#[test]
fn tuning_keeps_joint_decoding_and_handcrafted_means_the_vote() {
    let get_combination = |choices| match train(choices, &corpus()).recipe().learner {
        Learner::Memory(settings) => settings.combination,
        ref other => panic!("{other}"),
    };
    let tuned = get_combination(Choices {
        tune: true,
        ..choose_mbl()
    });
    assert!(matches!(tuned, Combination::Viterbi(_)));
    let handcrafted = get_combination(Choices {
        combination: Some("Handcrafted".to_owned()),
        ..choose_mbl()
    });
    assert_eq!(handcrafted, Combination::Vote);
}

#[test]
fn an_invalid_outside_penalty_is_an_option_error() {
    for (combination, penalty, tune, expected) in [
        ("vote", 1.0, false, "a setting of joint decoding"),
        ("viterbi", f64::NAN, false, "must be from -20 to 20"),
        ("viterbi", 1.0, true, "tuning chooses"),
    ] {
        let choices = Choices {
            combination: Some(combination.to_owned()),
            outside_penalty: Some(penalty),
            tune,
            ..choose_mbl()
        };
        let error: Error = choices.recipe(&corpus()).unwrap_err();
        assert!(
            error.is_invalid_option() && error.to_string().contains(expected),
            "{error}"
        );
    }
}
