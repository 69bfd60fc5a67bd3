//! Learning, applying, saving and printing through the public interface.

use instances::{
    Classifier, Instances, Learner, Rows, Schema, Symbol, UNKNOWN, create_rng, read_columns,
};
use rand::RngExt;
use ripper::{Condition, Error, Outcome, Rule, RuleSet, Settings};

fn concept(row: &[Symbol]) -> Symbol {
    match row {
        [0, 0, ..] => 1,
        [_, _, 1, 1, ..] | [_, 2, 2, ..] => 2,
        _ => 0,
    }
}

/// Random rows of the concept, with the fraction `noise` given a random class.
fn generate_table(n_rows: usize, noise: f64, seed: u64) -> Instances {
    let mut random = create_rng(seed);
    let (mut rows, mut classes) = (Rows::new(6), Vec::new());
    for _ in 0..n_rows {
        let row = [(); 6].map(|()| random.random_range(0..4));
        rows.push(&row).unwrap();
        classes.push(if random.random_bool(noise) {
            random.random_range(0..3)
        } else {
            concept(&row)
        });
    }
    Instances::new(rows, classes).unwrap()
}

fn table(width: usize, lines: &[(&[Symbol], Symbol)]) -> Instances {
    let mut rows = Rows::new(width);
    lines.iter().for_each(|line| rows.push(line.0).unwrap());
    Instances::new(rows, lines.iter().map(|line| line.1).collect()).unwrap()
}

#[test]
fn recovers_a_planted_concept_under_noise() {
    let clean = generate_table(1000, 0.0, 99);
    for seed in 0..5 {
        let mut rules = Settings::default()
            .fit(&generate_table(4000, 0.1, seed))
            .unwrap();
        // The noise may produce one extra small rule.
        assert!(rules.rules.len() <= 4, "seed {seed}");
        rules.rules.retain(|rule| rule.outcome.covered() > 20.0);
        assert_eq!(rules.rules.len(), 3, "seed {seed}");
        assert_eq!(rules.predict(clean.rows()).unwrap(), clean.classes());
    }
}

#[test]
fn optimisation_and_pruning_each_shorten_the_rules() {
    let size = |passes, prune| -> usize {
        let settings = Settings {
            passes,
            prune,
            ..Settings::default()
        };
        let rules =
            (0..10).flat_map(|seed| settings.fit(&generate_table(600, 0.2, seed)).unwrap().rules);
        rules.map(|rule| rule.conditions.len()).sum()
    };
    assert!(size(2, true) < size(0, true) && size(0, true) < size(0, false));
}

#[test]
fn predictions_and_counts_match_exhaustive_evaluation() {
    for seed in 0..100 {
        let mut random = create_rng(seed);
        let instances = generate_table(
            random.random_range(1..25_usize).pow(2),
            random.random(),
            seed,
        );
        let settings = Settings {
            folds: random.random_range(2..6),
            min_positives: random.random_range(0.0..4.0),
            passes: random.random_range(0..3),
            seed,
            check_error_rate: random.random(),
            prune: random.random(),
            max_rules: random.random_bool(0.3).then_some(2),
            ..Settings::default()
        };
        let set = settings.fit(&instances).unwrap();
        let reference_first_match = |row: &[Symbol]| {
            let holds = |test: &Condition| matches!(*test, Condition::Equals { feature, value } if row[feature] == value);
            let first = set
                .rules
                .iter()
                .position(|rule| rule.conditions.iter().all(holds));
            first.unwrap_or(set.rules.len())
        };
        let firsts: Vec<_> = instances.rows().iter().map(reference_first_match).collect();
        assert_eq!(first_matches(&set, &instances), firsts);

        for (rule_idx, outcome) in set.outcomes().enumerate() {
            let mut by_class = [0.0; 3];
            for (&first, &class) in firsts.iter().zip(instances.classes()) {
                by_class[class as usize] += f64::from(first == rule_idx);
            }
            assert_eq!([0, 1, 2].map(|class| outcome.count(class)), by_class);
            assert_eq!(
                outcome.covered() - outcome.wrong(),
                by_class.into_iter().fold(0.0, f64::max)
            );
        }
    }
}

fn first_matches(set: &RuleSet, instances: &Instances) -> Vec<usize> {
    let predictions = set.classify(instances.rows(), &Schema::default()).unwrap();
    predictions
        .iter()
        .map(|prediction| prediction.rule)
        .collect()
}

#[test]
fn seed_determines_the_rules_and_they_round_trip() {
    let instances = generate_table(300, 0.3, 1);
    let fit = |seed| {
        Settings {
            seed,
            ..Settings::default()
        }
        .fit(&instances)
        .unwrap()
    };
    assert_eq!(fit(1), fit(1));
    assert!((2..10).any(|seed| fit(seed) != fit(1)));
    let saved = serde_json::to_string(&fit(1)).unwrap();
    assert_eq!(serde_json::from_str::<RuleSet>(&saved).unwrap(), fit(1));
}

#[test]
fn uninformative_tables_predict_the_majority_class() {
    for instances in [
        table(1, &[(&[5], 7)]),
        table(0, &[(&[], 7), (&[], 3), (&[], 7)]),
        table(
            1,
            &[
                (&[UNKNOWN - 1][..], 7),
                (&[UNKNOWN - 1], 3),
                (&[UNKNOWN - 1], 7),
            ]
            .repeat(40),
        ),
        table(1, &[(&[0][..], 7), (&[UNKNOWN], 3), (&[0], 7)].repeat(40)),
    ] {
        let set = Settings::default().fit(&instances).unwrap();
        assert_eq!(set.rules, []);
        assert_eq!(
            set.predict(instances.rows()).unwrap(),
            vec![7; instances.len()]
        );
    }
}

#[test]
fn invalid_input_is_rejected() {
    let instances = generate_table(50, 0.0, 1);
    let with_folds = |folds| {
        Settings {
            folds,
            ..Settings::default()
        }
        .fit(&instances)
    };
    assert!(matches!(with_folds(1), Err(Error::Folds(1))));
    assert!(matches!(
        Settings::default().fit(&table(2, &[])),
        Err(Error::Empty)
    ));
    let narrow = with_folds(usize::MAX).unwrap().predict(&Rows::new(2));
    assert!(matches!(
        narrow,
        Err(Error::Width {
            expected: 6,
            found: 2
        })
    ));
}

/// One rule for each (feature, value), all for class 0.
fn build_rule_set(tests: impl IntoIterator<Item = (usize, Symbol)>) -> RuleSet {
    let outcome = Outcome {
        class: 0,
        counts: vec![(0, 1.0), (1, 1.0)],
    };
    let rule = |(feature, value)| Rule {
        conditions: vec![Condition::Equals { feature, value }],
        outcome: outcome.clone(),
    };
    RuleSet {
        n_features: 1,
        rules: tests.into_iter().map(rule).collect(),
        default: outcome,
    }
}

#[test]
fn edited_rules_apply_in_order() {
    let mut set = build_rule_set([(0, 9), (0, 1), (0, 2), (0, 3)]);
    set.rules[2].conditions.clear();
    let instances = table(1, &[(&[0], 0), (&[1], 0), (&[3], 0)]);
    assert_eq!(first_matches(&set, &instances), [2, 1, 2]);
    assert!(build_rule_set([(9, 0)]).predict(instances.rows()).is_err());
}

#[test]
fn any_token_prints_unambiguously() {
    let mut schema = Schema::default();
    read_columns("café =>".as_bytes(), &mut schema).unwrap();
    let values = &mut schema.features[0].values;
    for name in ["", "a) and (b", "\"x\\", "a\nb\u{202e}", "<pad>", "#8"] {
        values.intern(name);
    }
    values.reserve("pad");
    let expected = [
        "café",
        r#""""#,
        r#""a) and (b""#,
        r#""\"x\\""#,
        r#""a\nb\u{202e}""#,
        r#""<pad>""#,
        "\"#8\"",
        "<pad>",
        "#8",
    ];
    let lines = build_rule_set((0..9).map(|value| (0, value))).describe(&schema);
    assert_eq!(
        lines[..9],
        expected.map(|value| format!("(f1 = {value}) => \"=>\" (2/1)"))
    );
    assert_eq!(
        build_rule_set([(4, 2)]).describe(&Schema::default()),
        ["(#4 = #2) => #0 (2/1)", "otherwise => #0 (2/1)"]
    );
}
