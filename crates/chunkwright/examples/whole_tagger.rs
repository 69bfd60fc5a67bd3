//! Trains, saves, loads, scores and explains a tagger, with `chunkwright` as the only dependency.
//!
//! `cargo run --release -p chunkwright --example whole_tagger [TRAIN TEST]`

use std::error::Error;

use chunkwright::{Choices, Corpus, OffsetUnit, ReadOptions, Tagger, evaluate, unobserved};

const SAMPLE_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/med-sample");

fn main() -> Result<(), Box<dyn Error>> {
    let get_path = |idx, name| {
        std::env::args()
            .nth(idx)
            .unwrap_or(format!("{SAMPLE_DIRECTORY}/{name}"))
    };
    let train = Corpus::read(get_path(1, "train.conll"), &ReadOptions::default())?;
    let test = Corpus::read(get_path(2, "test.conll"), &ReadOptions::default())?;

    // `save` and `load` do the same with a file.
    let model_bytes = Choices::default()
        .train(&train, &mut unobserved)?
        .to_bytes()?;
    let tagger = Tagger::from_reader(&model_bytes[..])?;
    print!("{}", tagger.summary());

    let scores = evaluate(&test, &tagger.tag(&test)?)?.scores();
    println!("\nF on {}: {:.2}\n", test.name(), 100.0 * scores.overall.f1);

    for span in tagger.tag_text(
        "De huisarts geeft paracetamol tegen koorts.",
        OffsetUnit::Characters,
    )? {
        println!(
            "{}..{} {} {:?} {:.2}",
            span.start, span.end, span.label, span.text, span.confidence
        );
    }
    print!("\n{}", tagger.explain(&test, 0, 0)?);
    Ok(())
}
