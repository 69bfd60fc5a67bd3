//! Models that were changed and given a matching checksum. `CORRUPTION_TRIALS` sets how many of each.

use std::ops::ControlFlow;

use chunkwright::{Recipe, Tagger};
use iob_io::OffsetUnit;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::support::{corrector, read, recipes, sentences};

const HEADER_BYTES: usize = 28;

fn update_length_and_checksum(bytes: &mut [u8]) {
    let length = (bytes.len() - HEADER_BYTES) as u64;
    bytes[16..24].copy_from_slice(&length.to_le_bytes());
    let checksum = crc32fast::hash(&[&bytes[..24], &bytes[HEADER_BYTES..]].concat());
    bytes[24..HEADER_BYTES].copy_from_slice(&checksum.to_le_bytes());
}

#[test]
fn corrupt_model_is_rejected_or_does_not_panic() {
    let n_trials = std::env::var("CORRUPTION_TRIALS").map_or(150, |n| n.parse().unwrap());
    let corpus = read(&sentences("organ", &["liver", "left lung"]));
    let input = read("the DT O\nleft NN B-organ\nlung NN I-organ\n\nliver NN B-organ\nis VB O\n");
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for (idx, recipe) in recipes().into_iter().enumerate() {
        let recipe = Recipe {
            column_taggers: idx == 1,
            features: "word_0\nword_-1 pos_0\nlower.entities_0".parse().unwrap(),
            ..recipe
        };
        let rules = corrector("span.text=liver word_1=is => end+1");
        let model = recipe
            .train(&corpus)
            .unwrap()
            .with_rules(rules)
            .unwrap()
            .to_bytes()
            .unwrap();
        let mut n_loaded = 0;
        for _ in 0..n_trials {
            let mut bytes = model.clone();
            let position = random.random_range(HEADER_BYTES..bytes.len());
            let replacement = match random.random_range(0..5) {
                0 => vec![bytes[position].wrapping_add(1)],
                1 => vec![bytes[position].wrapping_sub(1)],
                2 => vec![random.random()],
                3 => vec![0],
                // How postcard writes a number near four thousand million.
                _ => vec![0xf0, 0xff, 0xff, 0xff, 0x0f],
            };
            bytes.splice(position..=position, replacement);
            update_length_and_checksum(&mut bytes);
            let Ok(tagger) = Tagger::from_reader(&bytes[..]) else {
                continue;
            };
            n_loaded += 1;
            if let Ok(tagging) = tagger.tag_spans(&input) {
                assert_eq!(tagging.labels.len(), input.n_tokens());
            }
            _ = tagger.tag_text("The liver fails.", OffsetUnit::Characters);
            _ = tagger
                .explain(&input, 0, 1)
                .map(|explanation| explanation.to_string());
            _ = (tagger.summary().to_string(), tagger.strongest_features(2));
            if n_loaded % 10 == 0 {
                _ = tagger.extend(&input, &mut |_| ControlFlow::Break(()));
            }
        }
        assert!(n_loaded > 0 && n_loaded < n_trials, "{}", recipe.learner);
    }
}
