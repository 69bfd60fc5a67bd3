//! The default recipe on text without case, and with many types of entity.

use std::path::Path;

use anyhow::Result;
use chunkwright::{Choices, Recipe, unobserved};
use iob_io::{Corpus, CorpusBuilder, OffsetUnit, Scheme, Sentence, Span};
use sha2::{Digest, Sha256};

use super::{measure_first_call, score_tagger};
use crate::bench::Arguments;
use crate::bench::harness::table::{Comparison, Goal};
use crate::bench::harness::timing::measure_seconds;
use crate::corpora::{SPANISH, Split};

/// F differs by about a point between seeds, so a cost of 0.2 shows only in a mean.
const SEED_COUNT: u64 = 5;

pub fn run(arguments: &Arguments) -> Result<Comparison> {
    let (split, directory) = (SPANISH.read(&arguments.data)?, tempfile::tempdir()?);
    let mut comparison = Comparison::default();
    measure_case(&split, &mut comparison)?;
    let model = directory.path().join("model");
    let (many, few) = (
        measure_types(&split, 100, &model)?,
        measure_types(&split, 10, &model)?,
    );
    let group = "100 types, beside 10";
    comparison.add(
        group,
        "Training, s",
        [many[0], few[0]],
        Goal::MaxRatio(12.0),
    );
    comparison.add(
        group,
        "Tagging raw text, s",
        [many[1], few[1]],
        Goal::MaxRatio(5.0),
    );
    Ok(comparison)
}

fn measure_case(split: &Split, comparison: &mut Comparison) -> Result<()> {
    let change_words = |change: fn(&str) -> String| {
        copy_corpus(&split.test, change, |sentence| {
            sentence.labels().map(str::to_owned).collect()
        })
    };
    let tests = [
        &change_words(str::to_lowercase)?,
        &change_words(str::to_uppercase)?,
        &split.test,
    ];
    let (mut means, mut reference) = ([0.0; 3], 0.0);
    for seed in 0..SEED_COUNT {
        let choices = Choices {
            seed,
            no_column_taggers: true,
            ..Choices::default()
        };
        let recipe = choices.recipe(&split.train)?;
        let tagger = recipe.train(&split.train)?;
        for (mean, test) in means.iter_mut().zip(tests) {
            *mean += score_tagger(&tagger, test)? / SEED_COUNT as f64;
        }
        let cased = Recipe {
            caseless_sentences: false,
            ..recipe
        };
        reference += score_tagger(&cased.train(&split.train)?, &split.test)? / SEED_COUNT as f64;
    }
    let group = "Mean F on Spanish";
    comparison.add(
        group,
        "Lower case, beside the target",
        [means[0], 65.0],
        Goal::MinDifference(0.0),
    );
    comparison.add(
        group,
        "Capitals, beside the target",
        [means[1], 65.0],
        Goal::MinDifference(0.0),
    );
    comparison.add(
        group,
        "As it is, beside a model for that alone",
        [means[2], reference],
        Goal::MinDifference(-0.2),
    );
    Ok(())
}

/// The seconds on one thread to train with `type_count` types, and to tag the test set's text with confidences.
fn measure_types(split: &Split, type_count: u16, model: &Path) -> Result<[f64; 2]> {
    let train = copy_corpus(&split.train, str::to_owned, |sentence| {
        retype_spans(sentence, type_count)
    })?
    .with_first_columns(1);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let (tagger, training_seconds) =
        pool.install(|| measure_seconds(|| Choices::default().train(&train, &mut unobserved)));
    tagger?.save(model)?;
    let lines = split
        .test
        .sentences()
        .map(|sentence| Vec::from_iter(sentence.column(0)).join(" ") + "\n");
    let text = String::from_iter(lines);
    let tagging_seconds = measure_first_call(model, |tagger| {
        tagger.tag_text(&text, OffsetUnit::Characters)
    })?;
    Ok([training_seconds, tagging_seconds])
}

/// Labels in which a hash of each span's first word decides its type. An unseen word then fits every type about
/// equally, which is the slowest case for decoding.
fn retype_spans(sentence: Sentence<'_>, type_count: u16) -> Vec<String> {
    let spans = sentence.spans();
    let kinds = Vec::from_iter(spans.iter().map(|span| {
        let digest = Sha256::digest(sentence.cell(span.start, 0));
        format!(
            "T{}",
            u16::from_le_bytes([digest[0], digest[1]]) % type_count
        )
    }));
    let retyped = spans
        .iter()
        .zip(&kinds)
        .map(|(span, kind)| Span { kind, ..*span });
    Scheme::Iob2.encode(&Vec::from_iter(retyped), sentence.len())
}

fn copy_corpus(
    corpus: &Corpus,
    change_word: fn(&str) -> String,
    list_labels: impl Fn(Sentence<'_>) -> Vec<String>,
) -> Result<Corpus> {
    let mut builder = CorpusBuilder::new(corpus.name());
    for sentence in corpus.sentences() {
        for (token_idx, label) in list_labels(sentence).iter().enumerate() {
            let word = change_word(sentence.cell(token_idx, 0));
            let features = (1..corpus.n_columns()).map(|column| sentence.cell(token_idx, column));
            builder.push_token(
                &Vec::from_iter([&*word].into_iter().chain(features)),
                Some(label),
            )?;
        }
        builder.end_sentence();
    }
    Ok(builder.finish()?)
}
