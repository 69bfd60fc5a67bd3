//! Runs an experiment's expensive stages, shows their progress, and caches their results.

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use chunkwright::file::Format;
use chunkwright::{Observer, Progress};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

const STAGE_FILE: Format = Format {
    name: "finished stage",
    tag: *b"STAG",
    version: 1,
};

pub struct Stages {
    directory: PathBuf,
    /// The hash of everything that a stage's result can depend on: this executable and the declared
    /// inputs.
    key: Sha256,
    pub times: Vec<StageTime>,
}

#[derive(Serialize)]
pub struct StageTime {
    pub stage: String,
    /// The duration of the run that computed the result.
    pub seconds: f64,
    pub resumed: bool,
}

impl Stages {
    /// Caches results under `out`.
    pub fn new(out: &Path, seed: u64) -> Result<Self> {
        let directory = out.join("stages");
        fs::create_dir_all(&directory)
            .with_context(|| format!("cannot create {}", directory.display()))?;
        let program = std::env::current_exe()
            .and_then(fs::read)
            .context("cannot read this program's own file")?;
        Ok(Self {
            directory,
            key: Sha256::new()
                .chain_update(program)
                .chain_update(seed.to_le_bytes()),
            times: Vec::new(),
        })
    }

    /// Declares an input of all later stages, such as a corpus's checksum.
    pub fn add_dependency(&mut self, input: &str) {
        self.key.update(Sha256::digest(input));
    }

    /// Returns the cached result of stage `name` if its key matches, and otherwise calls `compute`.
    pub fn run<T: Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
        compute: impl FnOnce(Observer<'_>) -> Result<T, chunkwright::Error>,
    ) -> Result<T> {
        let path = self.directory.join(name.replace(' ', "-"));
        let key: [u8; 32] = self.key.clone().chain_update(name).finalize().into();
        let (seconds, result, resumed) = match STAGE_FILE.load::<([u8; 32], f64, T)>(&path) {
            Ok((saved_key, seconds, result)) if saved_key == key => (seconds, result, true),
            // A missing, corrupt or stale file is a cache miss.
            _ => {
                let start = Instant::now();
                let result = with_spinner(name, compute)
                    .with_context(|| format!("in the stage `{name}`"))?;
                let seconds = start.elapsed().as_secs_f64();
                STAGE_FILE.save(&path, &(key, seconds, &result))?;
                (seconds, result, false)
            }
        };
        eprintln!(
            "{name:<44} {}",
            if resumed {
                "resumed".to_owned()
            } else {
                format!("{seconds:5.1} s")
            }
        );
        self.times.push(StageTime {
            stage: name.to_owned(),
            seconds,
            resumed,
        });
        Ok(result)
    }
}

/// The spinner shows only on a terminal.
fn with_spinner<T>(name: &str, compute: impl FnOnce(Observer<'_>) -> T) -> T {
    let style = ProgressStyle::with_template("{prefix:<44} {elapsed:>7} {spinner} {msg}");
    let spinner = ProgressBar::new_spinner().with_prefix(name.to_owned());
    spinner.set_style(style.expect("the template is well formed"));
    spinner.enable_steady_tick(Duration::from_millis(200));
    let result = compute(&mut |Progress { unit, done, total }| {
        let of_total = total
            .map(|total| format!(" of {total}"))
            .unwrap_or_default();
        spinner.set_message(format!("{unit} {}{of_total}", done + 1));
        ControlFlow::Continue(())
    });
    spinner.finish_and_clear();
    result
}
