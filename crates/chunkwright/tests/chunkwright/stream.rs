//! Streams, against whole corpora.

use std::cell::Cell;
use std::io::{self, Read, Write};

use chunkwright::{Columns, Recipe, Tagger, correct_stream};
use iob_io::{ReadOptions, Reader};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::support::{corrector, labels, read, recipes};

/// Long words fill the reader's parts with few tokens. A word recurs about once in a piece, and
/// only then gets a label, so any other cut changes some.
fn text(n_sentences: usize, marker_chance: f64) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut text = String::new();
    for _ in 0..n_sentences {
        if random.random_bool(marker_chance) {
            text += "-DOCSTART- O\n\n";
        }
        for _ in 0..random.random_range(1..9) {
            let label = ["O", "B-x", "B-y"][random.random_range(0..3)];
            text += &format!("{:a>80} {label}\n", random.random_range(0..1000));
        }
        text += "\n";
    }
    text
}

fn tagger_of_repeats() -> Tagger {
    let documents =
        (0..20).map(|idx| format!("-DOCSTART- O\n\na{idx} B-x\n\na{idx} B-x\n\nb{idx} O\n\n"));
    let recipe = Recipe {
        features: "usual(bias_0)".parse().unwrap(),
        ..recipes().remove(0)
    };
    recipe.train(&read(&String::from_iter(documents))).unwrap()
}

fn on_threads(n_threads: usize, job: impl FnOnce() + Send) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(n_threads);
    pool.build().unwrap().install(job);
}

#[test]
fn document_features_and_rules_give_the_labels_of_the_whole_file() {
    let (tagger, rules) = (
        tagger_of_repeats(),
        corrector("span.type=x doc.type=y => type=y"),
    );
    for (n_threads, marker_chance) in [(1, 0.0), (3, 0.002)] {
        let text = text(2500, marker_chance);
        let whole = read(&text);
        let expected = tagger.tag(&whole).unwrap();
        assert!(
            ["O", "B-x"]
                .iter()
                .all(|label| expected.contains(&(*label).into()))
        );
        let corrected = rules
            .apply(&whole, &windowing::Labels::new(&whole).unwrap())
            .unwrap();
        on_threads(n_threads, || {
            let reader = |options| Reader::new("test", text.as_bytes(), options).unwrap();
            let (mut output, mut n_parts) = (Vec::new(), 0);
            let options = tagger.read_options(&ReadOptions::default(), Columns::Given);
            tagger
                .tag_stream(reader(&options), Columns::Given, &mut output, |_| {
                    n_parts += 1
                })
                .unwrap();
            assert!(n_parts > 3 && expected == labels(&read(str::from_utf8(&output).unwrap())));

            let (mut output, mut n_changes) = (Vec::new(), 0);
            correct_stream(
                &rules,
                reader(&ReadOptions::default()),
                &mut output,
                |part, changes| {
                    assert!(
                        changes
                            .iter()
                            .all(|change| labels(part)[change.token_idx] == "B-x")
                    );
                    n_changes += changes.len();
                    Ok(())
                },
            )
            .unwrap();
            assert!(
                corrected
                    .names()
                    .eq(labels(&read(str::from_utf8(&output).unwrap())))
            );
            assert!(n_changes > 0 && n_changes == corrected.changes.len());
        });
    }
}

/// Counts the bytes that were read and are not yet written, and the most there ever were.
#[derive(Clone, Copy)]
struct Gauge<'a>(&'a [u8], &'a Cell<(usize, usize)>);

impl Read for Gauge<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (n_bytes, (held, most)) = (self.0.read(buffer)?, self.1.get());
        self.1.set((held + n_bytes, most.max(held + n_bytes)));
        Ok(n_bytes)
    }
}

impl Write for Gauge<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (held, most) = self.1.get();
        self.1.set((held.saturating_sub(bytes.len()), most));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_file_without_document_marks_is_not_held_whole() {
    let (tagger, text) = (tagger_of_repeats(), text(8000, 0.0));
    on_threads(1, || {
        let counts = Cell::new((0, 0));
        let gauge = Gauge(text.as_bytes(), &counts);
        let options = tagger.read_options(&ReadOptions::default(), Columns::Given);
        let reader = Reader::new("test", gauge, &options).unwrap();
        tagger
            .tag_stream(reader, Columns::Given, gauge, |_| {})
            .unwrap();
        assert!(counts.get().1 < text.len() / 2, "{:?}", counts.get());
    });
}

#[test]
fn a_corpus_of_several_batches_has_the_labels_of_its_pieces() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut sentence = |_| {
        let words = (0..37).map(|_| format!("w{}\n", random.random_range(0..3000)));
        String::from_iter(words) + "\n"
    };
    let corpus = read(&String::from_iter((0..2300).map(&mut sentence)));
    let tagger = tagger_of_repeats();
    let of_piece = |piece| tagger.tag(&corpus.select(piece).unwrap()).unwrap();
    let expected = Vec::from_iter(windowing::pieces(&corpus).into_iter().flat_map(of_piece));
    assert!(expected.contains(&"O".into()) && expected.contains(&"B-x".into()));
    assert!(tagger.tag(&corpus).unwrap() == expected);
    let tagging = tagger.tag_spans(&corpus).unwrap();
    assert!(tagging.labels == expected && tagging.spans.len() == corpus.n_sentences());
}
