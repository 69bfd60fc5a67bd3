//! Deserialisation of truncated, corrupt and edited combiners.

use combine::{Combiner, Description, NgramPredictions};
use instances::{Groups, Vocabulary};
use serde_json::json;

fn with_predictions(check: impl Fn(&NgramPredictions, Combiner)) {
    let (o, b) = (Some(0), Some(1));
    let table = [None, o, b, o, o, o, b, o, None];
    let (classes, sentences) = ([0, 1, 2].repeat(10), Groups::from_lengths([3; 10]));
    let predictions = NgramPredictions::new(3, &table, &classes, &[0.5; 30], &sentences).unwrap();
    let (gold, settings) = ([0, 1, 0].repeat(10), ripper::Settings::default());
    for description in [Description::Atoms, Description::Overlap] {
        check(
            &predictions,
            combine::Settings {
                description,
                ripper: settings.clone(),
            }
            .fit(&predictions, &gold)
            .unwrap(),
        );
    }
}

#[test]
fn corrupt_bytes_are_rejected_or_do_not_panic() {
    with_predictions(|predictions, combiner| {
        let bytes = postcard::to_stdvec(&combiner).unwrap();
        let decode = |bytes: &[u8]| postcard::from_bytes::<Combiner>(bytes);
        assert_eq!(decode(&bytes).unwrap(), combiner);
        // 2^63 - 1 as a variable-length integer.
        let huge = [255, 255, 255, 255, 255, 255, 255, 255, 127];
        for position in 0..bytes.len() {
            assert!(decode(&bytes[..position]).is_err());
            for patch in (0..=255).map(|byte| vec![byte]).chain([huge.to_vec()]) {
                let corrupted = [&bytes[..position], &patch, &bytes[position + 1..]].concat();
                if let Ok(combiner) = decode(&corrupted) {
                    assert_eq!(combiner.apply(predictions).unwrap().len(), 30);
                    assert_eq!(
                        combiner.rules(&Vocabulary::default()).len(),
                        combiner.labels().count()
                    );
                }
            }
        }
    });
}

#[test]
fn inconsistent_fields_are_rejected() {
    with_predictions(|_, combiner| {
        let huge = json!(u64::MAX);
        for edits in [
            vec![("/n", json!(5))],
            vec![
                ("/n", huge.clone()),
                ("/ngrams", json!([])),
                ("/rules/n_features", huge),
            ],
            vec![("/ngrams", json!([[0]]))],
            vec![("/rules/rules/0/conditions/0/Equals/feature", json!(7))],
            vec![("/rules/default/class", json!(u32::MAX))],
        ] {
            let mut stored = serde_json::to_value(&combiner).unwrap();
            for (path, value) in &edits {
                *stored.pointer_mut(path).unwrap() = value.clone();
            }
            assert!(
                serde_json::from_value::<Combiner>(stored).is_err(),
                "{edits:?}"
            );
        }
    });
}
