//! The vote and the learned combiners through the public interface.

use combine::{
    AgreementCounts, Combiner, Description, Error, NgramPredictions, agreement, has_majority,
    middle, vote,
};
use instances::{Groups, Symbol, UNKNOWN, create_rng};
use rand::RngExt;

const DESCRIPTIONS: [Description; 2] = [Description::Atoms, Description::Overlap];

/// Predictions in which every token has an n-gram class of its own.
struct Fixture {
    n: usize,
    table: Vec<Option<Symbol>>,
    classes: Vec<Symbol>,
    distances: Vec<f64>,
    sentences: Groups,
}

impl Fixture {
    /// In `text`, a digit is a label and `_` is outside. Spaces separate tokens, and `|` separates
    /// sentences.
    fn parse(text: &str, distances: &[f64]) -> Self {
        let lengths = text
            .split('|')
            .map(|sentence| sentence.split_whitespace().count());
        let table: Vec<_> = (text.chars().filter(|character| !" |".contains(*character)))
            .map(|character| character.to_digit(10))
            .collect();
        Self {
            n: table.len() / distances.len(),
            table,
            classes: (0..distances.len() as Symbol).collect(),
            distances: distances.to_vec(),
            sentences: Groups::from_lengths(lengths),
        }
    }

    /// Generates random gold labels and their n-grams. Each entry is randomised with probability
    /// `noise`.
    fn random(n: usize, n_sentences: usize, noise: f64, seed: u64) -> (Self, Vec<Symbol>) {
        let mut random = create_rng(seed);
        let sentences = Groups::from_lengths((0..n_sentences).map(|_| random.random_range(0..12)));
        let gold = Vec::from_iter((0..sentences.n_rows()).map(|_| random.random_range(0..3)));
        let mut table = Vec::new();
        for sentence in sentences.iter() {
            for (token, position) in sentence
                .clone()
                .flat_map(|token| (0..n).map(move |position| (token, position)))
            {
                let source = (token + position)
                    .checked_sub(n / 2)
                    .filter(|source| sentence.contains(source));
                table.push(if random.random_bool(noise) {
                    (position == n / 2 || random.random_bool(0.8))
                        .then(|| random.random_range(0..3))
                } else {
                    source.map(|source| gold[source])
                });
            }
        }
        let classes = (0..gold.len() as Symbol).collect();
        let distances = gold
            .iter()
            .map(|_| f64::from(random.random_range(0..3)))
            .collect();
        (
            Self {
                n,
                table,
                classes,
                distances,
                sentences,
            },
            gold,
        )
    }

    fn try_view(&self) -> Result<NgramPredictions<'_>, Error> {
        NgramPredictions::new(
            self.n,
            &self.table,
            &self.classes,
            &self.distances,
            &self.sentences,
        )
    }

    fn view(&self) -> NgramPredictions<'_> {
        self.try_view().unwrap()
    }

    fn fit(&self, description: Description, gold: &[Symbol]) -> Result<Combiner, Error> {
        combine::Settings {
            description,
            ..Default::default()
        }
        .fit(&self.view(), gold)
    }
}

#[track_caller]
fn assert_vote(text: &str, distances: &[f64], labels: &[Symbol], majorities: &[bool]) {
    let fixture = Fixture::parse(text, distances);
    assert_eq!(vote(&fixture.view()), labels);
    assert_eq!(has_majority(&fixture.view()), majorities);
}

#[test]
fn majority_overrides_smaller_distance() {
    assert_vote("_01 020 10_", &[9.0, 0.0, 9.0], &[0, 1, 0], &[true; 3]);
}

#[test]
fn ties_break_by_distance_then_offset_then_leftmost() {
    for (distances, label) in [
        ([1.0, 2.0, 3.0], 1),
        ([3.0, 2.0, 1.0], 3),
        ([1.0; 3], 2),
        ([1.0, f64::INFINITY, 1.0], 1),
    ] {
        assert_vote(
            "_01 020 30_",
            &distances,
            &[0, label, 0],
            &[true, false, true],
        );
    }
}

#[test]
fn first_and_last_tokens_have_two_votes() {
    assert_vote("_12 34_", &[2.0, 1.0], &[3, 4], &[false; 2]);
    assert_vote("_12 34_", &[1.0, 2.0], &[1, 2], &[false; 2]);
}

#[test]
fn votes_do_not_cross_sentence_boundaries() {
    assert_vote(
        "111 | 121 | | 111",
        &[0.0, 9.0, 0.0],
        &[1, 2, 1],
        &[true; 3],
    );
}

#[test]
fn outside_marker_within_sentence_does_not_vote() {
    assert_vote("_0_ 020 _0_", &[0.0, 9.0, 0.0], &[0, 2, 0], &[true; 3]);
}

#[test]
fn vote_matches_reference() {
    for seed in 0..40 {
        let n = 1 + 2 * (seed as usize % 4);
        let (fixture, gold) = Fixture::random(n, 20, 0.6, seed);
        let mut token_votes = vec![Vec::new(); gold.len()];
        for sentence in fixture.sentences.iter() {
            for voter in sentence.clone() {
                for token in sentence
                    .clone()
                    .filter(|token| token.abs_diff(voter) <= n / 2)
                {
                    let label = fixture.table[voter * n + n / 2 + token - voter];
                    let order = (
                        fixture.distances[voter] as usize,
                        token.abs_diff(voter),
                        voter,
                    );
                    token_votes[token].extend(label.map(|label| (order, label)));
                }
            }
        }
        let view = fixture.view();
        let (labels, majorities, middles) = (vote(&view), has_majority(&view), middle(&view));
        for (token, token_votes) in token_votes.iter_mut().enumerate() {
            token_votes.sort();
            let votes = |label| token_votes.iter().filter(|entry| entry.1 == label).count();
            let max_votes = (0..3).map(votes).max().unwrap();
            assert_eq!(
                labels[token],
                token_votes
                    .iter()
                    .find(|entry| votes(entry.1) == max_votes)
                    .unwrap()
                    .1
            );
            assert_eq!(majorities[token], 2 * max_votes > token_votes.len());
            assert_eq!(Some(middles[token]), fixture.table[token * n + n / 2]);
        }
    }
}

#[test]
fn deserialised_combiner_predicts_gold_labels_from_a_different_table() {
    for (n, description) in [1, 3, 5]
        .into_iter()
        .flat_map(|n| DESCRIPTIONS.map(|description| (n, description)))
    {
        let (training, gold) = Fixture::random(n, 1000, 0.0, 1);
        let combiner = training.fit(description, &gold).unwrap();
        let loaded: Combiner =
            serde_json::from_str(&serde_json::to_string(&combiner).unwrap()).unwrap();
        assert_eq!(loaded, combiner);
        let (test, gold) = Fixture::random(n, 100, 0.0, 2);
        let labels = loaded.apply(&test.view()).unwrap();
        let n_errors = labels
            .iter()
            .zip(&gold)
            .filter(|pair| pair.0 != pair.1)
            .count();
        // Some 5-grams are too rare to get a rule.
        let max_errors = if (n, description) == (5, Description::Atoms) {
            gold.len() / 20
        } else {
            0
        };
        assert!(
            n_errors <= max_errors,
            "{n_errors} errors with n = {n} and {description:?}"
        );
    }
}

#[test]
fn overlap_rules_agree_with_majority_vote() {
    let (training, gold) = Fixture::random(3, 2000, 0.25, 3);
    let combiner = training.fit(Description::Overlap, &gold).unwrap();
    let (test, _) = Fixture::random(3, 500, 0.25, 4);
    let (voted, majorities) = (vote(&test.view()), has_majority(&test.view()));
    let percent = |labels: &[Symbol]| {
        agreement(labels, &voted, &majorities)
            .unwrap()
            .majority
            .percent()
            .unwrap()
    };
    assert!(percent(&combiner.apply(&test.view()).unwrap()) > 98.0);
    assert!(percent(&middle(&test.view())) < 95.0);
}

#[test]
fn unseen_ngrams_get_a_training_label() {
    let (training, gold) = Fixture::random(3, 200, 0.1, 5);
    let unseen = Fixture::parse("777 | _8_ _9_", &[0.0; 3]);
    for description in DESCRIPTIONS {
        let labels = training
            .fit(description, &gold)
            .unwrap()
            .apply(&unseen.view())
            .unwrap();
        assert!(labels.len() == 3 && labels.iter().all(|label| gold.contains(label)));
    }
}

#[test]
fn agreement_counts_tokens_with_and_without_majority() {
    let actual = agreement(&[1, 2, 3, 4], &[1, 2, 0, 0], &[true, true, true, false]).unwrap();
    assert_eq!(
        actual.majority,
        AgreementCounts {
            agreed: 2,
            tokens: 3
        }
    );
    assert_eq!(
        actual.no_majority,
        AgreementCounts {
            agreed: 0,
            tokens: 1
        }
    );
    assert_eq!(AgreementCounts::default().percent(), None);
    assert!(matches!(
        agreement(&[1], &[], &[true]),
        Err(Error::Length { .. })
    ));
}

#[test]
fn invalid_predictions_are_rejected() {
    let get_error = |corrupt: fn(&mut Fixture)| {
        let mut fixture = Fixture::parse("_01 01_", &[0.0; 2]);
        corrupt(&mut fixture);
        fixture.try_view().unwrap_err()
    };
    assert!(matches!(
        get_error(|fixture| fixture.n = 0),
        Error::EvenN(0)
    ));
    assert!(matches!(
        get_error(|fixture| fixture.n = 5),
        Error::TableLength { .. }
    ));
    assert!(matches!(
        get_error(|fixture| fixture.classes.push(0)),
        Error::Length { .. }
    ));
    assert!(matches!(
        get_error(|fixture| fixture.distances.clear()),
        Error::Length { .. }
    ));
    assert!(matches!(
        get_error(|fixture| fixture.classes[1] = 2),
        Error::Class { token: 1, .. }
    ));
    assert!(matches!(
        get_error(|fixture| fixture.table[1] = None),
        Error::Class { token: 0, .. }
    ));
    assert!(matches!(
        get_error(|fixture| fixture.table[0] = Some(UNKNOWN)),
        Error::UnknownLabel(_)
    ));
    assert!(matches!(
        get_error(|fixture| fixture.distances[1] = f64::NAN),
        Error::Distance { token: 1 }
    ));
}

#[test]
fn fit_and_apply_reject_invalid_input() {
    let (trigram, wide) = (
        Fixture::parse("_0_", &[0.0]),
        Fixture::parse(&"0".repeat(27), &[0.0]),
    );
    let (empty, _) = Fixture::random(3, 0, 0.0, 1);
    assert!(matches!(
        wide.fit(Description::Overlap, &[0]),
        Err(Error::OverlapTooWide(27))
    ));
    for description in DESCRIPTIONS {
        assert!(matches!(
            trigram.fit(description, &[]),
            Err(Error::Length { .. })
        ));
        assert!(matches!(
            trigram.fit(description, &[UNKNOWN]),
            Err(Error::UnknownLabel(_))
        ));
        assert!(matches!(empty.fit(description, &[]), Err(Error::Ripper(_))));
        let combiner = trigram.fit(description, &[0]).unwrap();
        assert!(matches!(
            combiner.apply(&wide.view()),
            Err(Error::NMismatch { .. })
        ));
        assert!(combiner.apply(&empty.view()).unwrap().is_empty());
    }
}

#[test]
fn learning_can_be_cancelled() {
    let fixture = Fixture::parse("_01 010 10_", &[0.0; 3]);
    let cancel = |_| std::ops::ControlFlow::Break(());
    let result = combine::Settings::default().fit_with(&fixture.view(), &[0, 1, 0], cancel);
    assert!(matches!(result, Err(Error::Cancelled)));
}
