//! The grid of a table search, and scoring with shared models.

use instances::{Instances, LineLayout, Schema, read_lines};
use knn_tuning::{Error, TableSearch, score_settings};
use timbl_knn::{Algorithm, Metric, Options, Prediction, Settings, Vote};

fn build_table() -> (Instances, Schema) {
    let format_row = |row| format!("a{},b{},c{}\n", row % 4, row % 7, row * row % 11 % 3);
    let text: String = (0..60).map(format_row).collect();
    let mut schema = Schema::default();
    let table = read_lines(text.as_bytes(), LineLayout::default(), &mut schema).unwrap();
    (table.instances, schema)
}

#[test]
fn shared_models_score_like_separate_models() {
    let (table, schema) = build_table();
    let training = table.select(&Vec::from_iter(0..40));
    let test = table.select(&Vec::from_iter(40..60));
    let compute_checksum = |predictions: Vec<Prediction>| {
        let terms = (1..).zip(predictions).map(|(row, one)| row * one.class);
        Ok::<_, Error>(f64::from(terms.sum::<u32>()))
    };
    let (grid, options) = (Settings::grid(), Options::default());
    let classify_separately = |&settings: &Settings| {
        let model = Options::from(settings).fit(training.clone(), &schema)?;
        compute_checksum(model.classify(test.rows(), &schema)?)
    };
    let expected: Result<Vec<_>, _> = grid.iter().map(classify_separately).collect();
    let scores = score_settings(
        &options,
        &grid,
        &training,
        test.rows(),
        &schema,
        compute_checksum,
    );
    assert_eq!(scores.unwrap(), expected.unwrap());
}

#[test]
fn igtree_searches_only_weightings() {
    let (table, schema) = build_table();
    let mut search = TableSearch::default();
    search.options.algorithm = Algorithm::IgTree;
    let grid = search.run(&table, &schema).unwrap().grid;
    assert_eq!(grid.len(), 5);
    assert!(grid.iter().all(|settings| settings.vote == Vote::default()));
}

#[test]
fn global_metric_is_fixed_in_every_candidate() {
    let (table, schema) = build_table();
    let search = TableSearch {
        global_metric: Some(Metric::JensenShannon),
        ..TableSearch::default()
    };
    let grid = search.run(&table, &schema).unwrap().grid;
    let mut distances = grid.iter().map(|settings| settings.distance);
    assert!((distances.clone()).all(|distance| distance.metric == Metric::JensenShannon));
    assert!(distances.any(|distance| distance.min_frequency > 1));
}

#[test]
fn metric_for_missing_feature_is_an_error() {
    let (table, schema) = build_table();
    let mut search = TableSearch::default();
    search.options.metrics.insert(9, Metric::Numeric);
    assert!(matches!(
        search.run(&table, &schema),
        Err(Error::Learner(_))
    ));
}
