//! The joint decoder, beside an enumeration of all labellings.

use combine::{Decoder, Distribution, Error, MAX_DECODER_ORDER, ViterbiSettings};
use instances::{Allowed, Groups, Symbol, create_rng};
use rand::RngExt;

const OUTSIDE: Symbol = 0;

/// The labels of an n-gram, each with its position in the sentence.
type PositionedLabels = Vec<(isize, Option<Symbol>)>;

/// One sentence, with everything that its decoder is built from.
struct Problem {
    settings: ViterbiSettings,
    n: usize,
    table: Vec<Option<Symbol>>,
    allowed: Allowed,
    outside: Option<Symbol>,
    sentence: Vec<Distribution>,
}

impl Problem {
    fn generate(n: usize, label_count: u32, token_count: usize, seed: u64) -> Self {
        let mut random = create_rng(seed);
        let table = Vec::from_iter((0..12 * n).map(|index| {
            (index % n == n / 2 || random.random_bool(0.85))
                .then(|| random.random_range(0..label_count))
        }));
        let outside = random.random_bool(0.7).then_some(OUTSIDE);
        let mask: u64 = random.random::<u64>() | random.random::<u64>();
        let allowed = Allowed::from_fn(label_count as usize, |from, to| {
            let [from, to] = [from, to].map(|label| label.map_or(0, |label| label + 1));
            outside.is_none() || (from <= 1 && to <= 1) || mask >> ((from * 7 + to) % 64) & 1 == 1
        });
        let sentence = Vec::from_iter((0..token_count).map(|_| {
            let classes = 0..random.random_range(1..5);
            Vec::from_iter(classes.map(|_| (random.random_range(0..12), random.random())))
        }));
        let settings = ViterbiSettings {
            mismatch_weight: random.random_range(0.0..0.5),
            floor: random.random_range(1e-4..0.1),
            outside_penalty: random.random_range(-1.0..2.0),
            max_candidates: random.random_range(2..=if n > 5 { 3 } else { 5 }),
            temperature: random.random_range(1.0..3.0),
        };
        Self {
            settings,
            n,
            table,
            allowed,
            outside,
            sentence,
        }
    }

    fn build_decoder(&self) -> Result<Decoder, Error> {
        let allowed = self.allowed.clone();
        Decoder::new(self.settings, self.n, &self.table, allowed, self.outside)
    }

    fn decode(&self) -> Result<Vec<Symbol>, Error> {
        let sentences = Groups::from_lengths([self.sentence.len()]);
        self.build_decoder()?.decode(&self.sentence, &sentences)
    }

    /// For each class of the token `centre`: its probability, and its label at each compared position.
    fn list_ngrams(&self, centre: usize) -> Vec<(f64, PositionedLabels)> {
        let total: f64 = self.sentence[centre].iter().map(|entry| entry.1).sum();
        let reach = (self.n.min(MAX_DECODER_ORDER) / 2) as isize;
        let list_labels = |class: Symbol| {
            let middle = (class as usize * self.n + self.n / 2) as isize;
            let get_label = |offset| self.table[(middle + offset) as usize];
            Vec::from_iter(
                (-reach..=reach).map(|offset| (centre as isize + offset, get_label(offset))),
            )
        };
        let classes = self.sentence[centre].iter();
        Vec::from_iter(classes.map(|&(class, weight)| (weight / total, list_labels(class))))
    }

    fn list_candidates(&self, token: usize) -> Vec<Symbol> {
        let mut masses = vec![0.0; self.allowed.n_labels()];
        for (probability, ngram) in (0..self.sentence.len()).flat_map(|at| self.list_ngrams(at)) {
            for (position, label) in ngram {
                if let Some(label) = label.filter(|_| position == token as isize) {
                    masses[label as usize] += probability;
                }
            }
        }
        let mut labels = Vec::from_iter(0..masses.len() as Symbol);
        labels.retain(|&label| masses[label as usize] > 0.0 && Some(label) != self.outside);
        labels.sort_by(|&a, &b| masses[b as usize].total_cmp(&masses[a as usize]));
        let labels = self.outside.into_iter().chain(labels);
        labels.take(self.settings.max_candidates).collect()
    }

    fn is_well_formed(&self, labels: &[Symbol]) -> bool {
        let get_previous = |token: usize| Some(labels[token.checked_sub(1)?] as usize);
        (0..labels.len()).all(|at| self.allowed.after(get_previous(at))[labels[at] as usize])
            && (labels.last()).is_none_or(|&last| self.allowed.last()[last as usize])
    }

    /// The score as the README defines it.
    fn compute_score(&self, labels: &[Symbol]) -> f64 {
        let get_label = |position: isize| labels.get(usize::try_from(position).ok()?).copied();
        let score_window = |token: usize| {
            let mut support = self.settings.floor;
            for (probability, ngram) in self.list_ngrams(token) {
                if ngram[ngram.len() / 2].1 == Some(labels[token]) {
                    let mismatches = ngram.iter().filter(|&&(at, label)| get_label(at) != label);
                    support += probability
                        * (self.settings.mismatch_weight).powi(mismatches.count() as i32);
                }
            }
            let is_outside = Some(labels[token]) == self.outside;
            support.ln() - f64::from(is_outside) * self.settings.outside_penalty
        };
        (0..labels.len()).map(score_window).sum()
    }

    /// Every well-formed sequence of candidates, with its score.
    fn enumerate_labellings(&self) -> Vec<(Vec<Symbol>, f64)> {
        let mut labellings = vec![Vec::new()];
        for token in 0..self.sentence.len() {
            let candidates = self.list_candidates(token);
            let extend = |prefix: &Vec<Symbol>| {
                Vec::from_iter(
                    candidates
                        .iter()
                        .map(|&label| [prefix, &[label][..]].concat()),
                )
            };
            labellings = labellings.iter().flat_map(extend).collect();
        }
        labellings.retain(|labels| self.is_well_formed(labels));
        let scores = Vec::from_iter(labellings.iter().map(|labels| self.compute_score(labels)));
        labellings.into_iter().zip(scores).collect()
    }
}

fn generate_small_problems() -> impl Iterator<Item = Problem> {
    (0..105).map(|seed| {
        let n = [1, 3, 5, 7, 9][seed % 5];
        Problem::generate(n, 2 + seed as u32 % 4, seed % 7 * 5 / 6, seed as u64)
    })
}

#[test]
fn the_decoded_labelling_has_the_highest_score_of_the_enumeration() {
    for problem in generate_small_problems() {
        let (labellings, decoded) = (problem.enumerate_labellings(), problem.decode().unwrap());
        let highest = (labellings.iter().map(|entry| entry.1)).fold(f64::MIN, f64::max);
        let found = labellings.iter().find(|entry| entry.0 == decoded).unwrap();
        assert!((found.1 - highest).abs() < 1e-9, "{found:?}, {highest}");
    }
}

#[test]
fn probabilities_equal_those_of_the_enumeration() {
    for problem in generate_small_problems() {
        let labellings = problem.enumerate_labellings();
        let sum_weights = |accepts: &dyn Fn(&[Symbol]) -> bool| -> f64 {
            let accepted = labellings.iter().filter(|entry| accepts(&entry.0));
            (accepted.map(|entry| (entry.1 / problem.settings.temperature).exp())).sum()
        };
        let total = sum_weights(&|_| true);
        let decoder = problem.build_decoder().unwrap();
        let posterior = decoder.compute_posterior(&problem.sentence).unwrap();
        for token in 0..problem.sentence.len() {
            for (label, found) in (0..).zip(posterior.compute_marginals(token)) {
                let expected = sum_weights(&|labels| labels[token] == label) / total;
                assert!((found - expected).abs() < 1e-9, "{found}, {expected}");
            }
            let accepts = |at: usize, label: Symbol| !(at + label as usize).is_multiple_of(3);
            let tokens = token..problem.sentence.len().min(token + 3);
            let expected = sum_weights(&|labels| tokens.clone().all(|at| accepts(at, labels[at])));
            let found = posterior.compute_probability(token..token + 3, accepts);
            assert!((found - expected / total).abs() < 1e-9);
        }
    }
}

#[test]
fn sentences_are_decoded_independently() {
    let mut problem = Problem::generate(5, 4, 30, 1);
    let (all_tokens, sentences) = (
        problem.sentence.clone(),
        Groups::from_lengths([9, 0, 1, 20]),
    );
    let decoder = problem.build_decoder().unwrap();
    let together = decoder.decode(&all_tokens, &sentences).unwrap();
    for tokens in sentences.iter() {
        problem.sentence = all_tokens[tokens.clone()].to_vec();
        assert_eq!(problem.decode().unwrap(), together[tokens]);
    }
}

#[test]
fn pruning_the_candidates_of_long_ngrams_keeps_the_labels_with_most_weight() {
    let (n, token_count) = (25, 15);
    let mut problem = Problem::generate(n, 20, token_count, 0);
    (problem.outside, problem.allowed) = (Some(OUTSIDE), Allowed::from_fn(20, |_, _| true));
    problem.settings = ViterbiSettings {
        max_candidates: 14,
        ..ViterbiSettings::default()
    };
    let expected = Vec::from_iter(1..=token_count as Symbol);
    for (token, distribution) in problem.sentence.iter_mut().enumerate() {
        distribution.push(((problem.table.len() / n) as Symbol, 10.0));
        let get_label = |position: usize| expected.get(position.checked_sub(n / 2)?).copied();
        problem.table.extend((token..token + n).map(get_label));
    }
    assert_eq!(problem.decode().unwrap(), expected);
}

#[test]
fn the_only_well_formed_path_survives_a_long_sentence() {
    // The label 1 has all the support, but can be followed only by itself.
    let problem = Problem {
        settings: ViterbiSettings::default(),
        n: 1,
        table: vec![Some(1)],
        allowed: Allowed::from_fn(2, |from, to| from != Some(1) || to == Some(1)),
        outside: Some(OUTSIDE),
        sentence: vec![vec![(0, 1.0)]; 2_000],
    };
    assert_eq!(problem.decode().unwrap(), [OUTSIDE; 2_000]);
    let decoder = problem.build_decoder().unwrap();
    let posterior = decoder.compute_posterior(&problem.sentence).unwrap();
    assert_eq!(posterior.compute_marginals(1_000), [1.0, 0.0]);

    let without_outside = Problem {
        outside: None,
        ..problem
    };
    assert!(matches!(without_outside.decode(), Err(Error::NoLabelling)));
}

#[test]
fn a_token_without_weight_gets_the_outside_label() {
    let mut problem = Problem::generate(1, 3, 0, 0);
    (problem.outside, problem.allowed) = (Some(2), Allowed::from_fn(3, |_, _| true));
    problem.sentence = vec![vec![], vec![(0, 0.0)]];
    assert_eq!(problem.decode().unwrap(), [2, 2]);
}

#[test]
fn invalid_input_is_an_error() {
    type Change = fn(&mut Problem);
    let cases: [(Change, &str); 8] = [
        (|problem| problem.n = 4, "must be odd, got 4"),
        (|problem| problem.n = 5, "not a multiple of n = 5"),
        (
            |problem| problem.outside = Some(3),
            "label 3 is out of range",
        ),
        (
            |problem| problem.table[0] = Some(9),
            "label 9 is out of range",
        ),
        (|problem| problem.settings.floor = 0.0, "floor must be from"),
        (
            |problem| problem.sentence[1][0].0 = 12,
            "token 1: the table has no",
        ),
        (
            |problem| problem.sentence[1][0].1 = -1.0,
            "token 1: weights must",
        ),
        (
            |problem| problem.sentence[0][0].1 = f64::NAN,
            "token 0: weights must",
        ),
    ];
    for (change, expected) in cases {
        let mut problem = Problem::generate(3, 3, 2, 0);
        change(&mut problem);
        let message = problem.decode().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    let decoder = Problem::generate(3, 3, 2, 0).build_decoder().unwrap();
    let result = decoder.decode(&[], &Groups::from_lengths([1]));
    assert!(matches!(result, Err(Error::Length { .. })));
}
