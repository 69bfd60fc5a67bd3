//! Models as plain data.

use std::ops::ControlFlow;

use instances::{Symbol, create_rng};
use loglinear::{Allowed, Crf, Error, Feedback, Markov, MaxEnt, Settings, Start, Workspace};
use rand::RngExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::reference::Corpus;

/// `data` round-trips through JSON, and with any one value changed it is rejected or gives a usable
/// model.
fn check_round_trip_and_corruption<Data: Serialize + DeserializeOwned>(
    data: Data,
    expected: Vec<Symbol>,
    load_and_use: impl Fn(Data) -> Result<Vec<Symbol>, Error>,
) {
    let stored = serde_json::to_value(data).unwrap();
    assert_eq!(
        load_and_use(serde_json::from_value(stored.clone()).unwrap()),
        Ok(expected)
    );
    let (mut random, mut n_rejected) = (create_rng(1), 0);
    for _ in 0..200 {
        let mut corrupt = stored.clone();
        let mut part = &mut corrupt;
        loop {
            let len = part
                .as_array()
                .map(Vec::len)
                .or(part.as_object().map(|fields| fields.len()));
            let Some(idx) = len.map(|len| random.random_range(0..len)) else {
                let numbers = [
                    json!(0),
                    json!(1),
                    json!(2),
                    json!(15),
                    json!(u32::MAX),
                    json!(u64::MAX),
                    json!(-9e14),
                    json!(1e39),
                ];
                *part = part
                    .as_bool()
                    .map_or(numbers[random.random_range(0..8)].clone(), |flag| {
                        json!(!flag)
                    });
                break;
            };
            if part.is_array() && random.random_bool(0.2) {
                part.as_array_mut().unwrap().remove(idx);
                break;
            }
            part = match part {
                Value::Object(fields) => fields.values_mut().nth(idx).unwrap(),
                list => &mut list[idx],
            };
        }
        if let Ok(data) = serde_json::from_value(corrupt) {
            n_rejected += usize::from(load_and_use(data).is_err());
        }
    }
    assert!(n_rejected > 20);
}

#[test]
fn stored_models_round_trip_and_corrupt_ones_do_not_panic() {
    let corpus = Corpus::random(1, 4, 3, true);
    let (examples, rows, sentences) = (corpus.examples(), &corpus.rows, &corpus.sentences);
    let settings = Settings {
        max_iterations: Some(1),
        ..Settings::default()
    };
    let allowed = Allowed::from_fn(3, |from, to| from != to);
    let no_progress = |_| ControlFlow::Continue(());

    let crf = settings
        .fit_crf(&examples)
        .unwrap()
        .with_allowed(allowed.clone())
        .unwrap();
    check_round_trip_and_corruption(crf.to_data(), crf.tag(rows, sentences).unwrap(), |data| {
        let (crf, mut workspace) = (Crf::from_data(data)?, Workspace::default());
        let mut lattice = crf.lattice(rows, 0..rows.len(), &mut workspace)?;
        let best = lattice.n_best(3)?.remove(0).labels;
        assert!((0.0..=1.0).contains(&lattice.posterior()?.span_probability(0, &best)?));
        Crf::from_data(
            settings
                .fit_crf_with(&examples, Start::Extend(&crf), no_progress)?
                .to_data(),
        )
        .unwrap();
        crf.tag(rows, sentences)
    });

    let maxent = settings.fit_maxent(&examples).unwrap();
    check_round_trip_and_corruption(maxent.to_data(), maxent.predict(rows), |data| {
        Ok(MaxEnt::from_data(data)?.predict(rows))
    });

    for feedback in [
        Feedback::Memm,
        Feedback::Cmm {
            history: 2,
            beam_width: 2,
        },
    ] {
        let tagger = settings
            .fit_markov(&examples, feedback)
            .unwrap()
            .with_allowed(allowed.clone())
            .unwrap();
        check_round_trip_and_corruption(
            tagger.to_data(),
            tagger.tag(rows, sentences).unwrap(),
            |data| {
                let tagger = Markov::from_data(data)?;
                settings.fit_markov_with(
                    &examples,
                    feedback,
                    Start::Extend(&tagger),
                    no_progress,
                )?;
                tagger.tag(rows, sentences)
            },
        );
    }
}

#[test]
fn models_can_be_shared_between_threads() {
    let corpus = Corpus::random(2, 8, 3, false);
    let (examples, settings) = (corpus.examples(), Settings::default());
    let crf = settings.fit_crf(&examples).unwrap();
    let memm = settings.fit_markov(&examples, Feedback::Memm).unwrap();
    let maxent = settings.fit_maxent(&examples).unwrap();
    let (rows, sentences) = (&corpus.rows, &corpus.sentences);
    let tag = || {
        (
            crf.tag(rows, sentences),
            memm.tag(rows, sentences),
            maxent.predict(rows),
        )
    };
    std::thread::scope(|scope| assert_eq!(scope.spawn(tag).join().unwrap(), tag()));
}
