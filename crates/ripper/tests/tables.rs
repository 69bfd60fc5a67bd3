//! Numbers, sets, missing values, weights and the settings that shape the rules.

use std::ops::ControlFlow;

use instances::{
    Classifier, FeatureKind, SeededRng, Table, TableOptions, UNKNOWN, create_rng, read_csv,
};
use rand::RngExt;
use ripper::{ClassOrder, Condition, Error, RuleSet, Settings};

fn read(text: &str, like: Option<&Table>) -> Table {
    let options = TableOptions {
        kinds: vec![("words".into(), FeatureKind::Set)],
        like: like.map(|table| table.heading.clone()),
        ..TableOptions::default()
    };
    read_csv(&format!("x,y,words,class\n{text}"), &options).unwrap()
}

/// Random rows, of which `concept` gives the class by x, y and the words.
fn generate_table(
    n_rows: usize,
    concept: impl Fn(f64, f64, &str, &mut SeededRng) -> &'static str,
) -> Table {
    let mut random = create_rng(1);
    let row = |_| {
        let [x, y] = [(); 2].map(|()| f64::from(random.random_range(-20..20)) / 2.0);
        let words = [(); 3]
            .map(|()| ["a", "b", "c", "d", "e", "f"][random.random_range(0..6)])
            .join(" ");
        format!("{x},{y},{words},{}\n", concept(x, y, &words, &mut random))
    };
    read(&(0..n_rows).map(row).collect::<String>(), None)
}

fn generate_planted_table() -> Table {
    generate_table(3000, |x, y, words, _| {
        match (words.contains('a') && words.contains('b'), x, y) {
            (true, ..) => "both",
            (_, -2.0..=4.5, 0.0..) => "box",
            _ => "rest",
        }
    })
}

fn generate_banded_table() -> Table {
    generate_table(900, |x, _, _, _| match x {
        ..-9.0 => "rare",
        ..=4.0 => "low",
        _ => "high",
    })
}

/// The probability of "yes" rises with x and y.
fn generate_noisy_table() -> Table {
    generate_table(2000, |x, y, _, random| {
        if x + y > random.random_range(-5.0..15.0) {
            "yes"
        } else {
            "no"
        }
    })
}

fn fit(settings: &Settings, table: &Table) -> RuleSet {
    (settings.fit_with(
        &table.instances,
        &table.heading.schema,
        table.weights.as_deref(),
        |_| ControlFlow::Continue(()),
    ))
    .unwrap()
}

fn predict<'a>(rules: &RuleSet, table: &'a Table) -> Vec<&'a str> {
    let schema = &table.heading.schema;
    let predictions = rules.classify(table.instances.rows(), schema).unwrap();
    (predictions
        .iter()
        .map(|prediction| schema.classes.name(prediction.class).unwrap()))
    .collect()
}

fn n_predicted(class: &str, settings: &Settings, table: &Table) -> usize {
    predict(&fit(settings, table), table)
        .iter()
        .filter(|found| **found == class)
        .count()
}

#[test]
fn finds_bounds_and_elements_and_applies_them_to_new_and_missing_values() {
    let training = generate_planted_table();
    let rules = fit(&Settings::default(), &training);
    let lengths: Vec<usize> = rules
        .rules
        .iter()
        .map(|rule| rule.conditions.len())
        .collect();
    assert_eq!(
        lengths,
        [2, 3],
        "{:?}",
        rules.describe(&training.heading.schema)
    );
    let test = read(
        "4.5,0,,\n4.51,0,,\n-2.01,1e3,c,\n-1.99,77,new,\n?,3,a,\n1,,a a,\n?,?,b new a,\n",
        Some(&training),
    );
    assert_eq!(
        predict(&rules, &test),
        ["box", "rest", "rest", "box", "rest", "rest", "both"]
    );
    assert!(matches!(
        rules.predict(test.instances.rows()),
        Err(Error::Kind(2))
    ));
}

#[test]
fn confidence_is_laplaces_estimate() {
    let table = read(
        &("1,1,a,yes\n".repeat(17) + "1,1,a,no\n" + &"1,1,b,no\n".repeat(38)),
        None,
    );
    let rules = fit(&Settings::default(), &table);
    let predictions = rules
        .classify(table.instances.rows(), &table.heading.schema)
        .unwrap();
    assert_eq!(
        (predictions[0].confidence, predictions[20].confidence),
        (18.0 / 20.0, 39.0 / 40.0)
    );
}

#[test]
fn a_rule_has_one_bound_of_a_kind_on_each_feature() {
    let rules = fit(
        &Settings {
            prune: false,
            ..Settings::default()
        },
        &generate_noisy_table(),
    );
    assert!(rules.rules.len() > 3);
    for rule in &rules.rules {
        let bounds = rule
            .conditions
            .iter()
            .filter(|test| !matches!(test, Condition::Contains { .. }));
        let kinds: Vec<_> = bounds
            .map(|test| (test.feature(), std::mem::discriminant(test)))
            .collect();
        assert!((0..kinds.len()).all(|idx| !kinds[..idx].contains(&kinds[idx])));
    }
}

#[test]
fn weights_of_one_change_nothing_zero_removes_a_row_and_more_favours_it() {
    let (settings, mut table) = (Settings::default(), generate_noisy_table());
    let (baseline, baseline_yes) = (
        fit(&settings, &table),
        n_predicted("yes", &settings, &table),
    );
    table.weights = Some(vec![1.0; 2000]);
    assert_eq!(fit(&settings, &table), baseline);

    let yes = table.heading.schema.classes.get("yes").unwrap();
    let classes = table.instances.classes().iter();
    table.weights = Some(
        classes
            .map(|&class| if class == yes { 2.0 } else { 0.5 })
            .collect(),
    );
    assert!(n_predicted("yes", &settings, &table) > baseline_yes + 200);
    let covered: f64 = fit(&settings, &table)
        .outcomes()
        .map(|outcome| outcome.covered())
        .sum();
    assert_eq!(covered, table.weights.iter().flatten().sum::<f64>());

    table.weights = Some([vec![1.0; 900], vec![0.0; 1100]].concat());
    let with_zeros = fit(&settings, &table);
    (table.instances, table.weights) = (table.instances.select(&Vec::from_iter(0..900)), None);
    assert_eq!(with_zeros, fit(&settings, &table));
}

#[test]
fn the_loss_ratio_trades_recall_for_precision() {
    let table = generate_noisy_table();
    let found = [0.2, 1.0, 5.0].map(|loss_ratio| {
        n_predicted(
            "yes",
            &Settings {
                loss_ratio,
                ..Settings::default()
            },
            &table,
        )
    });
    assert!(
        found[0] > found[1] + 150 && found[1] > found[2] + 150 && found[2] > 0,
        "{found:?}"
    );
}

#[test]
fn rules_follow_class_order() {
    let table = generate_banded_table();
    let classes = &table.heading.schema.classes;
    let given = |names: &[&str]| {
        ClassOrder::Given(
            names
                .iter()
                .map(|name| classes.get(name).unwrap())
                .collect(),
        )
    };
    for (class_order, expected) in [
        (ClassOrder::RarestFirst, ["rare", "high", "low"]),
        (ClassOrder::CommonestFirst, ["low", "high", "rare"]),
        (given(&["high"]), ["high", "rare", "low"]),
        (given(&["rare", "low"]), ["rare", "low", "high"]),
    ] {
        let rules = fit(
            &Settings {
                class_order,
                ..Settings::default()
            },
            &table,
        );
        let mut found: Vec<&str> = rules
            .outcomes()
            .map(|outcome| classes.name(outcome.class).unwrap())
            .collect();
        found.dedup();
        assert_eq!(found, expected);
    }
}

#[test]
fn limits_hold_for_the_final_rules() {
    let table = generate_noisy_table();
    for (limit, prune) in [
        (0, true),
        (1, true),
        (2, true),
        (5, true),
        (2, false),
        (5, false),
    ] {
        let (limit, base) = (Some(limit), || Settings {
            prune,
            ..Settings::default()
        });
        let short = fit(
            &Settings {
                max_conditions: limit,
                ..base()
            },
            &table,
        );
        assert!(
            short
                .rules
                .iter()
                .all(|rule| Some(rule.conditions.len()) <= limit)
        );
        let few = fit(
            &Settings {
                max_rules: limit,
                ..base()
            },
            &table,
        );
        assert_eq!(
            Some(few.rules.len()),
            limit.min(Some(fit(&base(), &table).rules.len()))
        );
        let small = fit(
            &Settings {
                max_total_conditions: limit,
                ..base()
            },
            &table,
        );
        assert!(Some(small.conditions().count()) <= limit);
    }
    // The rule that is kept is the most useful one, not the first.
    let table = generate_banded_table();
    let one = Settings {
        max_rules: Some(1),
        ..Settings::default()
    };
    assert_eq!(n_predicted("rare", &one, &table), 0);
    assert!(n_predicted("high", &one, &table) > 200);
}

#[test]
fn cross_validation_is_stratified_and_excludes_held_out_rows() {
    let table = generate_table(400, |x, _, _, random| {
        if x == 0.0 {
            "?"
        } else if random.random_bool(0.3) {
            "yes"
        } else {
            "no"
        }
    });
    let (instances, schema) = (&table.instances, &table.heading.schema);
    let settings = Settings {
        prune: false,
        ..Settings::default()
    };
    let folds = settings.cross_validate(instances, schema, None, 7).unwrap();
    let labelled: Vec<usize> = (0..400)
        .filter(|&row| instances.classes()[row] != UNKNOWN)
        .collect();
    let mut held_out: Vec<usize> = folds.iter().flat_map(|fold| fold.rows.clone()).collect();
    held_out.sort_unstable();
    assert!(held_out == labelled && labelled.len() < 400);
    let n_first = |rows: &[usize]| {
        rows.iter()
            .filter(|&&row| instances.classes()[row] == 0)
            .count()
    };
    for fold in &folds {
        assert!(n_first(&fold.rows).abs_diff(n_first(&labelled) / 7) <= 1);
        let others: Vec<usize> = (0..400).filter(|row| !fold.rows.contains(row)).collect();
        let rules = settings
            .fit_with(&instances.select(&others), schema, None, |_| {
                ControlFlow::Continue(())
            })
            .unwrap();
        assert_eq!(
            fold.predictions,
            rules
                .classify(&instances.rows().select(&fold.rows), schema)
                .unwrap()
        );
    }
    for n_folds in [0, 1, 400] {
        assert!(matches!(
            settings.cross_validate(instances, schema, None, n_folds),
            Err(Error::CrossValidation { .. })
        ));
    }
}

#[test]
fn invalid_weights_ratios_and_schemas_are_rejected() {
    let table = read("1,2,a,yes\n3,4,b,no\n", None);
    let (instances, mut schema) = (table.instances, table.heading.schema);
    let settings = Settings::default();
    let with_weights = |weights: &[f64]| {
        settings.fit_with(&instances, &schema, Some(weights), |_| {
            ControlFlow::Continue(())
        })
    };
    for bad in [-1.0, f64::NAN, f64::INFINITY, 1e12] {
        assert!(matches!(
            with_weights(&[1.0, bad]),
            Err(Error::Weight { row: 1, .. })
        ));
    }
    assert!(matches!(with_weights(&[1.0]), Err(Error::Weights { .. })));
    assert!(matches!(with_weights(&[0.0, 0.0]), Err(Error::Empty)));
    assert!(with_weights(&[1e-7, 9e10]).is_ok());
    for loss_ratio in [0.0, f64::NAN, f64::INFINITY] {
        let settings = Settings {
            loss_ratio,
            ..Settings::default()
        };
        assert!(matches!(
            settings.fit_with(&instances, &schema, None, |_| ControlFlow::Continue(())),
            Err(Error::LossRatio(_))
        ));
    }
    schema.features[2].kind = FeatureKind::Numeric;
    assert!(matches!(
        settings.fit_with(&instances, &schema, None, |_| ControlFlow::Continue(())),
        Err(Error::Value { .. })
    ));
    schema.features.pop();
    assert!(matches!(
        settings.fit_with(&instances, &schema, None, |_| ControlFlow::Continue(())),
        Err(Error::Schema { .. })
    ));
}

#[test]
fn learning_reports_each_rule_and_stops_at_any_break() {
    let table = generate_planted_table();
    let run = |n_allowed| {
        let mut reports = Vec::new();
        let outcome = Settings::default().fit_with(
            &table.instances,
            &table.heading.schema,
            None,
            |progress| {
                reports.push((progress.classes_done, progress.n_classes));
                if reports.len() > n_allowed {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            },
        );
        (outcome, reports)
    };
    let (rules, all) = run(usize::MAX);
    assert!(all.len() > rules.unwrap().rules.len() && all.is_sorted());
    assert_eq!((all[0], all[all.len() - 1]), ((0, 2), (1, 2)));
    for n_allowed in 0..all.len() {
        let (outcome, reports) = run(n_allowed);
        assert!(matches!(outcome, Err(Error::Cancelled)) && reports.len() == n_allowed + 1);
    }
}
