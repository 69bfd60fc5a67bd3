//! Debian's `timbl`, on the trigram windows of a corpus.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use instances::{Instances, Schema, read_columns};
use iob_io::Corpus;
use tempfile::TempDir;
use timbl_knn::{Decay, Distance, Metric, Settings, Vote, Weighting};

use super::ProcessOutput;
use crate::corpora::{GENIA, Source};

/// Where Debian puts the diminutive data, which has the extensions `train` and `test`.
pub const DIMIN: &str = "/usr/share/doc/timbl/examples/dimin";

/// One setting for each metric.
pub const SETTINGS: [Settings; 3] = [
    build_settings(Metric::Overlap, 1, 1, Decay::None),
    build_settings(Metric::Mvdm, 1, 5, Decay::InverseDistance),
    build_settings(Metric::Jeffrey, 2, 15, Decay::InverseDistance),
];

const fn build_settings(metric: Metric, min_frequency: u32, k: usize, decay: Decay) -> Settings {
    Settings {
        distance: Distance {
            metric,
            min_frequency,
            weighting: Weighting::GainRatio,
        },
        vote: Vote { k, decay },
    }
}

/// Seven words, seven POS tags if the corpus has them, and a class trigram a line, in a temporary directory.
pub struct WindowFiles {
    pub train: PathBuf,
    pub test: PathBuf,
    /// Evenly spaced lines of `test`, because TiMBL is too slow for all.
    pub sample: PathBuf,
    directory: TempDir,
}

/// TiMBL's predictions, and the times that it reports.
pub struct TimblOutput {
    /// The class and distance of each line of the sample.
    pub predictions: Vec<(String, f64)>,
    pub learning_seconds: f64,
    pub rows_per_second: f64,
    pub peak_megabytes: f64,
}

impl WindowFiles {
    pub fn genia(data: &Path, n_sample_rows: usize) -> Result<Self> {
        Self::new(&GENIA, data, n_sample_rows)
    }

    pub fn new(source: &Source, data: &Path, n_sample_rows: usize) -> Result<Self> {
        let split = source.read(data)?;
        let directory = tempfile::tempdir()?;
        let [train, test, sample] =
            ["train", "test", "sample"].map(|name| directory.path().join(name));
        let test_lines = format_windows(&split.test);
        let step = (test_lines.len() / n_sample_rows.max(1)).max(1);
        fs::write(&train, format_windows(&split.train).concat())?;
        fs::write(&test, test_lines.concat())?;
        fs::write(
            &sample,
            test_lines.into_iter().step_by(step).collect::<String>(),
        )?;
        Ok(Self {
            train,
            test,
            sample,
            directory,
        })
    }

    /// Runs TiMBL on the sample.
    pub fn run_timbl(&self, settings: &Settings) -> Result<TimblOutput> {
        let output = tempfile::NamedTempFile::new_in(&self.directory)?;
        let mut command = Command::new("timbl");
        self.add_flags(command.arg("+vdi"), settings, &self.sample, output.path());
        let ProcessOutput {
            stdout,
            stderr,
            peak_megabytes,
        } = super::run(&command, Some("Debian's package `timbl`"))?;
        let log = stdout + &stderr;
        let prediction = |line: &str| {
            let mut fields = line.split_whitespace().rev();
            let distance = fields.next()?.parse().ok()?;
            Some((fields.next()?.to_owned(), distance))
        };
        let predictions: Option<Vec<_>> = fs::read_to_string(output.path())?
            .lines()
            .map(prediction)
            .collect();
        let predictions = predictions.context("cannot read TiMBL's output file")?;
        Ok(TimblOutput {
            learning_seconds: parse_seconds(&log, "Preparation took")?
                + parse_seconds(&log, "Learning took")?,
            rows_per_second: predictions.len() as f64 / parse_seconds(&log, "Seconds taken:")?,
            predictions,
            peak_megabytes,
        })
    }

    /// Returns the rows per second of `binary timbl` on all test rows and one thread, by its own clock.
    pub fn measure_command_rate(&self, binary: &Path, settings: &Settings) -> Result<f64> {
        let output = self.directory.path().join("command.out");
        let mut command = Command::new(binary);
        self.add_flags(
            command.args(["timbl", "--clones=1"]),
            settings,
            &self.test,
            &output,
        );
        let ProcessOutput { stdout, stderr, .. } = super::run(&command, None)?;
        let n_rows = fs::read_to_string(output)?.lines().count();
        Ok(n_rows as f64 / parse_seconds(&(stdout + &stderr), "Seconds taken:")?)
    }

    fn add_flags(&self, command: &mut Command, settings: &Settings, test: &Path, output: &Path) {
        command
            .args(["-F", "Columns"])
            .args(settings.to_string().split(' '));
        for (flag, path) in [("-f", self.train.as_path()), ("-t", test), ("-o", output)] {
            command.arg(flag).arg(path);
        }
    }
}

pub fn read_table(path: &Path, schema: &mut Schema) -> Result<Instances> {
    let file = std::io::BufReader::new(fs::File::open(path)?);
    read_columns(file, schema).with_context(|| path.display().to_string())
}

/// Each token as seven words, seven POS tags if the corpus has them, and a class trigram, separated by spaces.
pub fn format_windows(corpus: &Corpus) -> Vec<String> {
    let mut lines = Vec::new();
    for sentence in corpus.sentences() {
        let columns =
            (0..corpus.n_columns().min(2)).map(|column| pad_cells(sentence.column(column), 3));
        let (columns, labels) = (Vec::from_iter(columns), pad_cells(sentence.labels(), 1));
        lines.extend(labels.windows(3).enumerate().map(|(idx, labels)| {
            let cells = Vec::from_iter(
                columns
                    .iter()
                    .flat_map(|column| &column[idx..idx + 7])
                    .copied(),
            );
            format!("{} {}\n", cells.join(" "), labels.join("|"))
        }));
    }
    lines
}

fn pad_cells<'a>(cells: impl Iterator<Item = &'a str>, width: usize) -> Vec<&'a str> {
    let padding = std::iter::repeat_n("<pad>", width);
    padding.clone().chain(cells).chain(padding).collect()
}

/// Reads `2 seconds, 252 milliseconds and 934 microseconds`, or a plain `6.8016`, after `label`.
fn parse_seconds(log: &str, label: &str) -> Result<f64> {
    let line = log
        .lines()
        .find_map(|line| line.strip_prefix(label))
        .with_context(|| format!("TiMBL did not print `{label}`"))?;
    let numbers = line
        .split_whitespace()
        .filter_map(|word| word.parse::<f64>().ok());
    Ok(numbers
        .zip([1.0, 1e-3, 1e-6])
        .map(|(number, unit)| number * unit)
        .sum())
}
