//! Every feature through every interface: its time and memory at three sizes, and on two cores.

mod catalogue;
mod growth;
mod inputs;
pub mod startup;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Error, Result, ensure};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use self::catalogue::Feature;
use self::inputs::{Inputs, NORMAL, ONE_SENTENCE};
use super::Arguments;
use super::harness::job::Job;
use super::harness::table::{MarkdownTable, format_number, format_verdict};
use super::harness::timing::{RUN_COUNT, measure_min_seconds_within, measure_seconds};
use crate::binary::run_and_capture;
use crate::peers;

/// A measurement is repeated until its total time reaches this budget.
const TIME_BUDGET_SECONDS: f64 = 0.25;

/// The maximum ratio of the time on the large corpus to the time on the normal one.
const MAX_TIME_RATIO: f64 = 12.0;

/// The maximum such ratio for the peak memory of `chunkwright tag`.
const MAX_MEMORY_RATIO: f64 = 1.25;

#[derive(clap::Args)]
#[group(id = "features-options")]
pub struct Options {
    /// The features, by name or by its first word, such as `read,tag,train-crf` [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    features: Vec<String>,
    /// The interfaces [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    interfaces: Vec<Interface>,
    /// Cut the normal corpus to this many sentences, for a short run
    #[arg(long, value_name = "N")]
    sentences: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Interface {
    Crate,
    Command,
    Python,
}

/// Measures one feature through the crates.
#[derive(Serialize, Deserialize)]
pub struct FeatureJob {
    feature: String,
    directory: PathBuf,
}

struct Bench<'a> {
    arguments: &'a Arguments,
    inputs: Inputs<'a>,
}

pub fn run(arguments: &Arguments) -> Result<MarkdownTable> {
    let options = &arguments.features;
    let features = options.select_features()?;
    let bench = Bench::new(arguments)?;
    let mut rows = Vec::new();
    for feature in &features {
        eprintln!("timing {}", feature.name);
        for &interface in Interface::value_variants() {
            let is_selected =
                options.interfaces.is_empty() || options.interfaces.contains(&interface);
            if is_selected && interface.supports(feature) {
                rows.push(bench.measure_row(feature, interface)?);
            }
        }
    }
    let header = [
        "Feature",
        "Through",
        "One sentence, ms",
        "Normal, ms",
        "Ten times, ms",
        "Growth",
        "Second core",
        "Normal, MB",
        "Ten times, MB",
        "Goals",
    ];
    let header = header.map(str::to_owned).into();
    Ok(MarkdownTable { header, rows })
}

impl Options {
    fn select_features(&self) -> Result<Vec<Feature>> {
        let matches_name = |feature: &Feature, name: &String| {
            feature.name == *name || feature.name.starts_with(&format!("{name}-"))
        };
        let mut features = catalogue::list_features();
        for name in &self.features {
            ensure!(
                features.iter().any(|feature| matches_name(feature, name)),
                "unknown feature {name:?}; choose from {}",
                Vec::from_iter(features.iter().map(|feature| feature.name.as_str())).join(", ")
            );
        }
        if !self.features.is_empty() {
            features.retain(|feature| self.features.iter().any(|name| matches_name(feature, name)));
        }
        Ok(features)
    }
}

impl Interface {
    fn supports(self, feature: &Feature) -> bool {
        match self {
            Self::Crate => true,
            Self::Command => feature.command.is_some(),
            Self::Python => feature.python.is_some(),
        }
    }
}

impl<'a> Bench<'a> {
    fn new(arguments: &'a Arguments) -> Result<Self> {
        let inputs = Inputs::write(arguments)?;
        Ok(Self { arguments, inputs })
    }

    fn measure_row(&self, feature: &Feature, interface: Interface) -> Result<Vec<String>> {
        let measure = |size, n_threads| {
            let measured = self.measure(feature, interface, size, n_threads);
            measured.with_context(|| format!("{} through {interface:?}, {size}", feature.name))
        };
        let mut sentence = f64::NAN;
        if feature.takes_one_sentence {
            sentence = measure(ONE_SENTENCE, 1)?.0;
        }
        let (normal, normal_megabytes) = measure(feature.sizes[0], 1)?;
        let (large, large_megabytes) = measure(feature.sizes[1], 1)?;
        let (two_cores, _) = measure(feature.sizes[1], 2)?;

        let mut goals = Vec::new();
        if feature.is_linear {
            let is_met = large <= MAX_TIME_RATIO * normal;
            goals.push(format_verdict(format!("{MAX_TIME_RATIO}x"), is_met));
        }
        // A tenth of the corpus does not fill the command's buffer, so its memory is no baseline.
        let is_normal = feature.sizes[0] == NORMAL;
        if is_normal && interface == Interface::Command && feature.name.starts_with("tag-") {
            let is_met = large_megabytes <= MAX_MEMORY_RATIO * normal_megabytes;
            goals.push(format_verdict("flat memory", is_met));
        }
        let note = if is_normal { "" } else { ", on a tenth" };
        Ok(vec![
            format!("`{}`{note}", feature.name),
            format!("{interface:?}"),
            format_number(1e3 * sentence),
            format_number(1e3 * normal),
            format_number(1e3 * large),
            format!("{:.1}x", large / normal),
            format!("{:.1}x", large / two_cores),
            format_number(normal_megabytes.round()),
            format_number(large_megabytes.round()),
            goals.join("; "),
        ])
    }

    /// Returns the seconds, and the peak megabytes of the whole process.
    fn measure(
        &self,
        feature: &Feature,
        interface: Interface,
        size: &str,
        n_threads: usize,
    ) -> Result<(f64, f64)> {
        let directory = self.inputs.get_directory(size);
        match interface {
            Interface::Crate => {
                let feature = feature.name.clone();
                FeatureJob { feature, directory }.spawn(n_threads)
            }
            Interface::Command => {
                let arguments = feature.command.as_ref().context("no command")?;
                let threads = if arguments.starts_with("timbl") {
                    "--clones"
                } else {
                    "--threads"
                };
                let arguments = format!("{arguments} {threads}={n_threads}");
                measure_process(self.inputs.build_command(size, &arguments))
            }
            Interface::Python => {
                let script = include_str!("../../peers/python_call.py");
                let mut command = peers::build_python_command(&self.arguments.python, script)?;
                command
                    .arg(feature.python.as_ref().context("no expression")?)
                    .args([RUN_COUNT.to_string(), TIME_BUDGET_SECONDS.to_string()])
                    .env("RAYON_NUM_THREADS", n_threads.to_string())
                    .current_dir(directory);
                peers::run(&command, Some(peers::PACKAGE_REQUIREMENT))?.parse_json()
            }
        }
    }
}

impl Job for FeatureJob {
    const NAME: &str = "feature";
    type Output = f64;

    fn run(&self) -> Result<f64> {
        std::env::set_current_dir(&self.directory)?;
        (find_feature(&self.feature)?.library)()
    }
}

fn find_feature(name: &str) -> Result<Feature> {
    let mut features = catalogue::list_features().into_iter();
    (features.find(|feature| feature.name == name)).with_context(|| format!("no feature {name}"))
}

fn measure_feature<T, E: Into<Error>>(work: impl FnMut() -> Result<T, E>) -> Result<f64> {
    measure_min_seconds_within(TIME_BUDGET_SECONDS, work)
}

/// GNU time adds a millisecond, so a command within the time budget is timed again without it.
fn measure_process(mut command: Command) -> Result<(f64, f64)> {
    let (process_output, mut seconds) = measure_seconds(|| peers::run(&command, None));
    let megabytes = process_output?.peak_megabytes;
    if seconds < TIME_BUDGET_SECONDS {
        seconds = seconds.min(measure_feature(|| run_and_capture(&mut command))?);
    }
    Ok((seconds, megabytes))
}
