//! The class-trigram method from the single crates, without `chunkwright`: windows, nearest
//! neighbours that predict label trigrams, their combination, and scoring.
//!
//! `cargo run --release -p chunkwright --example trigram_knn [TRAIN TEST]`

use std::error::Error;

use bootstrap_eval::Evaluation;
use combine::NgramPredictions;
use instances::{Instances, Learner, Schema, Symbol};
use iob_io::{Corpus, ReadOptions};
use timbl_knn::{Decay, Distance, Metric, Settings, Vote};
use windowing::{ClassNgrams, Encoder, Labels, Window, sentence_groups};

const SAMPLE_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/med-sample");
const NGRAM_SIZE: usize = 3;

fn main() -> Result<(), Box<dyn Error>> {
    let get_path = |idx, name| {
        std::env::args()
            .nth(idx)
            .unwrap_or(format!("{SAMPLE_DIRECTORY}/{name}"))
    };
    let train = Corpus::read(get_path(1, "train.conll"), &ReadOptions::default())?;
    let test = Corpus::read(get_path(2, "test.conll"), &ReadOptions::default())?;

    // Each token becomes a row of seven words and their parts of speech. Its class is a trigram of labels.
    let window = Window::symmetric(0..train.n_columns().min(2), 3);
    let (encoder, rows) = Encoder::fit(&window, &train)?;
    let labels = Labels::new(&train)?;
    let trigrams = ClassNgrams::new(NGRAM_SIZE, &labels.symbols, &sentence_groups(&train))?;

    let settings = Settings {
        distance: Distance {
            metric: Metric::Mvdm,
            ..Distance::default()
        },
        vote: Vote {
            k: 5,
            decay: Decay::InverseDistance,
        },
    };
    let model = settings.fit(&Instances::new(rows, trigrams.classes().to_vec())?)?;
    let predictions = model.classify(&encoder.encode(&test)?, &Schema::default())?;

    // Each token is covered by three predicted trigrams.
    let (classes, distances): (Vec<_>, Vec<_>) = predictions
        .iter()
        .map(|one| (one.class, one.distance))
        .unzip();
    let sentences = sentence_groups(&test);
    let overlapping = NgramPredictions::new(
        NGRAM_SIZE,
        trigrams.table(),
        &classes,
        &distances,
        &sentences,
    )?;

    for (method, predicted) in [
        ("middle", combine::middle(&overlapping)),
        ("vote", combine::vote(&overlapping)),
    ] {
        let get_name = |&label: &Symbol| labels.vocabulary.name(label).unwrap_or_default();
        let mut evaluation = Evaluation::default();
        for sentence in test.sentences() {
            evaluation.add(
                sentence.labels(),
                predicted[sentence.token_range()].iter().map(get_name),
            )?;
        }
        println!(
            "{method:<6} F {:.2}",
            100.0 * evaluation.scores().overall.f1
        );
    }
    Ok(())
}
