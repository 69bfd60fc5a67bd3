//! Generates tables with the shapes that stress the search.

use std::fs;
use std::path::Path;

use anyhow::Result;
use instances::create_rng;
use rand::RngExt;

use crate::corpora::GENIA;
use crate::peers::timbl::format_windows;

pub const N_TRAIN: usize = 100_000;
pub const N_TEST: usize = 10_000;

/// Writes `NAME.train` and `NAME.test` for each, in the Columns format.
pub fn write(data: &Path, directory: &Path) -> Result<()> {
    let write = |name: &str, line: &mut dyn FnMut(usize) -> String| {
        for (part, rows) in [("train", 0..N_TRAIN), ("test", N_TRAIN..N_TRAIN + N_TEST)] {
            fs::write(
                directory.join(format!("{name}.{part}")),
                rows.map(|row| line(row) + "\n").collect::<String>(),
            )?;
        }
        anyhow::Ok(())
    };
    let windows = format_windows(&GENIA.read(data)?.train);
    let fields = |row: usize, indices: &[usize]| {
        let all: Vec<&str> = windows[row].split_whitespace().collect();
        indices
            .iter()
            .map(|&field| all[field])
            .collect::<Vec<_>>()
            .join(" ")
    };
    let mut rng = create_rng(1);
    // Seven words and their POS tags, with and without exemplar weights.
    write("windows", &mut |row| windows[row].trim_end().to_owned())?;
    write("weighted", &mut |row| match row {
        ..N_TRAIN => format!("{} {}", windows[row].trim_end(), rng.random_range(1..5)),
        _ => windows[row].trim_end().to_owned(),
    })?;
    // Three words.
    write("words", &mut |row| fields(row, &[2, 3, 4, 14]))?;
    // A word from its context, which makes thousands of classes.
    write("classes", &mut |row| fields(row, &[0, 1, 2, 4, 5, 6, 3]))?;

    // Ten classes, each a noisy copy of its own pattern: of 16 numbers, and of 200 letters.
    let patterns: Vec<Vec<u8>> = (0..10)
        .map(|_| (0..200).map(|_| rng.random_range(0..4)).collect())
        .collect();
    write("numbers", &mut |row| {
        let number = |&centre: &u8| {
            format!(
                "{:.3} ",
                f64::from(centre) + (0..3).map(|_| rng.random_range(-1.0..1.0)).sum::<f64>()
            )
        };
        format!(
            "{}c{}",
            patterns[row % 10][..16]
                .iter()
                .map(number)
                .collect::<String>(),
            row % 10
        )
    })?;
    write("wide", &mut |row| {
        let letter = |&original: &u8| {
            [
                char::from(
                    b'a' + if rng.random_bool(0.6) {
                        original
                    } else {
                        rng.random_range(0..4)
                    },
                ),
                ' ',
            ]
        };
        format!(
            "{}c{}",
            patterns[row % 10]
                .iter()
                .flat_map(letter)
                .collect::<String>(),
            row % 10
        )
    })
}
