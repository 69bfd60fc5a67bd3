//! Compares token rules with a reference that applies the paper's formulas to strings.

mod common;

use std::collections::BTreeSet;

use common::*;
use instances::{SeededRng, create_rng};
use iob_io::Scheme;
use ntpc::{Mode, Settings};
use proptest::{prop_assert, prop_assert_eq, proptest};
use rand::RngExt;
use windowing::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Atom(&'static str, isize, isize);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rule(Vec<(Atom, Option<String>)>, String);

impl Atom {
    fn random(random: &mut SeededRng) -> Self {
        let first = random.random_range(-2..=2_i64) as isize;
        let width = [0, 0, 1, 2][random.random_range(0..4)];
        Self(
            ["ne", "word", "lower"][random.random_range(0..3)],
            first,
            first + width,
        )
    }

    fn text(self) -> String {
        let Self(source, first, last) = self;
        if first == last {
            format!("{source}_{first}")
        } else {
            format!("{source}:[{first},{last}]")
        }
    }

    fn values(self, words: &[String], labels: &[String], token_idx: usize) -> Vec<Option<String>> {
        let positions = (self.1..=self.2).map(|offset| token_idx.wrapping_add_signed(offset));
        let value = |position: usize| match self.0 {
            "ne" => labels.get(position).cloned(),
            "word" => words.get(position).cloned(),
            _ => words.get(position).map(|word| word.to_lowercase()),
        };
        positions.map(value).collect()
    }
}

impl Rule {
    fn text(&self) -> String {
        let conditions = self
            .0
            .iter()
            .map(|(atom, value)| format!("{}={} ", atom.text(), Value(value.as_deref())));
        format!("{}=> ne={}", String::from_iter(conditions), self.1)
    }

    fn find_matches(&self, words: &[String], labels: &[String]) -> Vec<usize> {
        let holds = |idx: usize| {
            self.0
                .iter()
                .all(|(atom, value)| atom.values(words, labels, idx).contains(value))
        };
        (0..words.len())
            .filter(|&idx| labels[idx] != self.1 && holds(idx))
            .collect()
    }
}

/// Every rule that the template gives at a wrong token, with its corrections and errors.
fn score_reference(template: &[Atom], sentences: &[Sentence]) -> Vec<(String, u32, u32)> {
    let mut rules = BTreeSet::new();
    for Sentence {
        words,
        gold,
        predicted,
        ..
    } in sentences
    {
        for idx in (0..words.len()).filter(|&idx| gold[idx] != predicted[idx]) {
            let mut partial = vec![Vec::new()];
            for &atom in template {
                let longer = |start: &Vec<_>| {
                    Vec::from_iter(
                        atom.values(words, predicted, idx)
                            .into_iter()
                            .map(|value| [&start[..], &[(atom, value)]].concat()),
                    )
                };
                partial = partial.iter().flat_map(longer).collect();
            }
            rules.extend(
                partial
                    .into_iter()
                    .map(|conditions| Rule(conditions, gold[idx].clone())),
            );
        }
    }
    let score = |rule: Rule| {
        let outcomes = sentences.iter().flat_map(|sentence| {
            rule.find_matches(&sentence.words, &sentence.predicted)
                .into_iter()
                .map(|idx| sentence.gold[idx] == rule.1)
        });
        let (right, wrong): (Vec<bool>, Vec<bool>) = outcomes.partition(|&is_right| is_right);
        (rule.text(), right.len() as u32, wrong.len() as u32)
    };
    rules.into_iter().map(score).collect()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn learning_matches_reference(seed: u64, tau_min in 0..2_u32, epsilon in 0..3_u32) {
        let random = &mut create_rng(seed);
        let scheme = [None, Some(Scheme::Iob2)][random.random_range(0..2)];
        let mut sentences = random_sentences(random, scheme, 12);
        // These labels determine the scheme.
        let settled = if scheme.is_some() { "B-P I-P O B-P O B-Q O B-Q" } else { "P P O P O Q O Q" };
        sentences.extend(vec![sentence("a a a a a a a a", settled, settled); 3]);
        let template = Vec::from_iter((0..random.random_range(1..3)).map(|_| Atom::random(random)));
        let text = Vec::from_iter(template.iter().map(|atom| atom.text())).join(" ");
        let epsilon_max = Some(epsilon).filter(|&epsilon| epsilon < 2);
        let settings = Settings { templates: Some(text.parse()?), tau_min, epsilon_max, ..Settings::new(Mode::Tokens) };

        let learned = learn(&settings, &sentences);
        let mut found = Vec::from_iter(learned.iter().map(|rule| (rule.to_string(), rule.counts().unwrap().corrections, rule.counts().unwrap().errors)));
        prop_assert!(found.is_sorted_by(|a, b| a.1 >= b.1));
        let mut expected = score_reference(&template, &sentences);
        expected.retain(|&(_, tau, errors)| tau > tau_min && errors <= epsilon_max.unwrap_or(u32::MAX) && errors < tau);
        expected.sort();
        found.sort();
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn apply_matches_reference_and_adds_no_invalid_transition(seed: u64) {
        let random = &mut create_rng(seed);
        let scheme = choose_scheme(random);
        let (sentences, labels) = (random_sentences(random, scheme, 20), list_labels(scheme));
        let list = Vec::from_iter((0..8).map(|_| {
            let conditions = (0..random.random_range(1..4)).map(|_| {
                let atom = Atom::random(random);
                let value = if atom.0 == "ne" { pick(random, &labels) } else { pick(random, &WORDS) };
                (atom, random.random_bool(0.9).then_some(value))
            });
            Rule(conditions.collect(), pick(random, &labels))
        }));
        let all = rules("tokens", scheme, &Vec::from_iter(list.iter().map(Rule::text)).join("\n"));
        let n_rules = random.random_range(1..=list.len());
        let (corrected, correction) = apply(&all.first(n_rules), &sentences);

        for (sentence, corrected) in sentences.iter().zip(corrected) {
            let mut expected = sentence.predicted.clone();
            for rule in &list[..n_rules] {
                for idx in rule.find_matches(&sentence.words, &expected) {
                    expected[idx].clone_from(&rule.1);
                }
            }
            if let Some(scheme) = scheme {
                prop_assert_eq!(spans(&corrected), spans(&expected));
                assert_no_new_invalid_transitions(scheme, &sentence.predicted, &corrected);
            } else {
                prop_assert_eq!(corrected, expected);
            }
        }
        let early = |changes: Vec<ntpc::Change>| Vec::from_iter(changes.into_iter().filter(|change| change.rule_idx < n_rules && !change.is_repair));
        prop_assert_eq!(early(apply(&all, &sentences).1.changes), early(correction.changes));
    }
}

#[test]
fn a_rule_needs_sixteen_corrections_and_no_error() {
    let wrong = sentence("De kat", "O B-P", "B-P B-P");
    let n_rules = |sentences: &[Sentence]| learn(&Settings::new(Mode::Tokens), sentences).len();
    let mut sentences = vec![wrong.clone(); 15];
    assert_eq!(n_rules(&sentences), 0);
    sentences.push(wrong);
    assert!(n_rules(&sentences) > 0);
    // Turning one wrong label into another is an error too.
    sentences.push(sentence("De kat", "B-Q B-P", "B-P B-P"));
    assert_eq!(n_rules(&sentences), 0);
}

#[test]
fn a_repair_is_traced_to_its_rule() {
    let list = rules(
        "tokens",
        Some(Scheme::Iob2),
        "word=x => ne=O\nne_0=B-P word_0=De => ne=O",
    );
    let (labels, correction) = apply(
        &list,
        &[sentence("De Jong a b", "O O O O", "B-P I-P O I-Q")],
    );
    assert_eq!(labels, [["O", "B-P", "O", "I-Q"]]);
    let trace = correction
        .changes
        .iter()
        .map(|change| (change.token_idx, change.rule_idx, change.is_repair));
    assert_eq!(Vec::from_iter(trace), [(0, 1, false), (1, 1, true)]);
}

#[test]
fn rules_take_the_scheme_of_the_predictions() {
    let sentences = vec![sentence("a b c", "B-P O B-Q", "S-Q O S-Q"); 20];
    let learned = learn(&Settings::new(Mode::Tokens), &sentences);
    assert_eq!(learned.scheme(), Some(Scheme::Bioes));
    assert_eq!(apply(&learned, &sentences[..1]).0, [["S-P", "O", "S-Q"]]);
}
