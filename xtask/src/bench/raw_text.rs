//! The default recipe on raw text: F on exact character spans, the cost of confidences, and memory.

use std::fs;
use std::process::Command;

use anyhow::Result;
use bootstrap_eval::Criterion;
use chunkwright::{Choices, Columns, Tagger, unobserved};
use iob_io::{Corpus, Format, OffsetUnit, ReadOptions};

use super::Arguments;
use super::harness::table::{Comparison, Goal};
use super::harness::timing::measure_min_seconds;
use crate::corpora::{DUTCH, GENIA, GENIA_ABSTRACTS, MEDDOCAN, NCBI, NCBI_PUBTATOR, read_fetched};
use crate::peers;

/// Each text is repeated to about this many bytes for timing.
const TIMED_BYTES: usize = 1 << 20;

/// What the F of a case is compared with.
enum Target<'a> {
    MinF1(f64),
    /// The most that F may fall below the F on this corpus of gold tokens.
    MaxLoss(&'a Corpus, f64),
}

pub fn run(arguments: &Arguments) -> Result<Comparison> {
    let data = &arguments.data;
    let (meddocan, genia, dutch) = (MEDDOCAN.read(data)?, GENIA.read(data)?, DUTCH.read(data)?);
    let pubtator = NCBI_PUBTATOR.read(data)?;
    let abstracts = merge_types(&pubtator.test)?;
    // This has a space between tokens, and one sentence a line.
    let dutch_lines =
        Corpus::from_documents("lines", dutch.test.to_documents(), &ReadOptions::default())?;
    let cases = [
        (
            "MEDDOCAN",
            meddocan.train,
            meddocan.test,
            Target::MinF1(96.5),
        ),
        (
            "NCBI columns",
            NCBI.read(data)?.train,
            abstracts.clone(),
            Target::MinF1(82.0),
        ),
        (
            "NCBI PubTator",
            merge_types(&pubtator.train)?,
            abstracts,
            Target::MinF1(83.5),
        ),
        (
            "GENIA columns",
            genia.train,
            read_fetched(data, GENIA_ABSTRACTS.files[1])?,
            Target::MaxLoss(&genia.test, 1.5),
        ),
        (
            "Dutch columns",
            dutch.train,
            dutch_lines,
            Target::MaxLoss(&dutch.test, 1.0),
        ),
    ];
    let mut comparison = Comparison::default();
    for (name, train, test, target) in cases {
        eprintln!("training on {name}");
        let tagger = Choices::default().train(&train, &mut unobserved)?;
        let compute_f1 =
            |gold| anyhow::Ok(100.0 * tagger.evaluate(gold, Criterion::Exact)?.scores().overall.f1);
        let f1 = compute_f1(&test)?;
        match target {
            Target::MinF1(minimum) => comparison.add(
                "F, beside the target",
                name,
                [f1, minimum],
                Goal::MinDifference(0.0),
            ),
            Target::MaxLoss(tokens, maximum) => {
                let values = [f1, compute_f1(tokens)?];
                comparison.add(
                    "F, beside gold tokens",
                    name,
                    values,
                    Goal::MinDifference(-maximum),
                );
            }
        }
        let milliseconds = measure_confidences(&tagger, &test)?.map(|seconds| 1e3 * seconds);
        comparison.add(
            "With confidences, beside labels alone, ms",
            name,
            milliseconds,
            Goal::MaxRatio(1.3),
        );
        if name == "MEDDOCAN" {
            let megabytes = measure_punctuation(&tagger, arguments)?;
            comparison.add(
                "Peak MB on 4 MB of punctuation, beside 1 MB",
                name,
                megabytes,
                Goal::MaxRatio(1.2),
            );
        }
    }
    Ok(comparison)
}

/// Gives every span of `corpus` the one type of NCBI's column files.
fn merge_types(corpus: &Corpus) -> Result<Corpus> {
    let mut documents = corpus.to_documents();
    for span in documents
        .iter_mut()
        .flat_map(|document| &mut document.spans)
    {
        "Disease".clone_into(&mut span.label);
    }
    Ok(Corpus::from_documents(
        corpus.name(),
        documents,
        &ReadOptions::default(),
    )?)
}

/// Returns the seconds on one thread for the text of `test`: to spans with confidences, and to labels alone.
fn measure_confidences(tagger: &Tagger, test: &Corpus) -> Result<[f64; 2]> {
    let text =
        Vec::from_iter(test.passages().iter().map(|passage| passage.text())).join("\n\n") + "\n\n";
    let text = text.repeat(TIMED_BYTES.div_ceil(text.len()));
    let mut options = tagger.read_options(&ReadOptions::default(), Columns::Given);
    options.format = Some(Format::Text);
    let tag_labels =
        || anyhow::Ok(tagger.tag(&Corpus::from_bytes("text", text.as_bytes(), &options)?)?);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    pool.install(|| {
        Ok([
            measure_min_seconds(|| tagger.tag_text(&text, OffsetUnit::Characters))?,
            measure_min_seconds(tag_labels)?,
        ])
    })
}

/// Returns the peak megabytes of `chunkwright tag` on 4 MB and on 1 MB of punctuation without white space.
fn measure_punctuation(tagger: &Tagger, arguments: &Arguments) -> Result<[f64; 2]> {
    let directory = tempfile::tempdir()?;
    let [model, input] = ["model", "input.txt"].map(|name| directory.path().join(name));
    tagger.save(&model)?;
    let measure_megabytes = |byte_count: usize| {
        fs::write(&input, ",;()".repeat(byte_count / 4))?;
        let mut command = Command::new(arguments.binary.resolve_path()?);
        command
            .args(["tag", "--format=text", "--threads=1"])
            .args([&model, &input]);
        anyhow::Ok(peers::run(&command, None)?.peak_megabytes)
    };
    Ok([measure_megabytes(4_000_000)?, measure_megabytes(1_000_000)?])
}
