//! Averages over types, worked out on paper.

use bootstrap_eval::{Average, Evaluation};

fn check(gold: &str, predicted: &str, average: Average, zero_division: f64, expected: [f64; 3]) {
    let mut evaluation = Evaluation::default();
    evaluation
        .add(gold.split(' '), predicted.split(' '))
        .unwrap();
    let ratios = evaluation.scores().average(average, zero_division);
    let found = [ratios.precision, ratios.recall, ratios.f1];
    let is_close = |idx: usize| (found[idx] - expected[idx]).abs() < 1e-12;
    assert!((0..3).all(is_close), "{average:?}: {found:?}");
}

#[test]
fn types_count_by_their_chunks_or_equally() {
    // X has precision 1, recall 1/3 and F 1/2. Y is never predicted.
    let (gold, predicted) = ("B-X B-X B-X B-Y", "B-X O O O");
    check(gold, predicted, Average::Micro, 0.0, [1.0, 0.25, 0.4]);
    check(gold, predicted, Average::Macro, 0.0, [0.5, 1.0 / 6.0, 0.25]);
    check(gold, predicted, Average::Macro, 1.0, [1.0, 1.0 / 6.0, 0.25]);
    check(gold, predicted, Average::Weighted, 0.0, [0.75, 0.25, 0.375]);
}

#[test]
fn no_gold_chunks_give_no_nan() {
    for average in [Average::Micro, Average::Macro, Average::Weighted] {
        check("O", "O", average, 0.0, [0.0; 3]);
        check("O", "O", average, 1.0, [1.0; 3]);
        check("O", "B-X", average, 1.0, [0.0, 1.0, 0.0]);
    }
}
