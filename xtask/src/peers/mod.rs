//! Running the programs that we are measured against.

pub mod crfsuite;
pub mod spacy;
pub mod timbl;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;

/// The output and peak memory of a process that has exited.
pub struct ProcessOutput {
    pub stdout: String,
    pub stderr: String,
    pub peak_megabytes: f64,
}

/// What to install for a script that imports `chunkwright`.
pub const PACKAGE_REQUIREMENT: &str =
    "`pip install ./crates/chunkwright-py sklearn-crfsuite seqeval`";

impl ProcessOutput {
    /// Parses the standard output as JSON. Also returns the peak megabytes.
    pub fn parse_json<T: DeserializeOwned>(self) -> Result<(T, f64)> {
        Ok((serde_json::from_str(&self.stdout)?, self.peak_megabytes))
    }
}

/// A command that runs `script`, from any directory.
pub fn build_python_command(interpreter: &Path, script: &str) -> Result<Command> {
    // A bare name is looked up in PATH. Symbolic links are not resolved, because they select the
    // virtual environment.
    let mut command = match interpreter.components().count() {
        1 => Command::new(interpreter),
        _ => Command::new(std::path::absolute(interpreter)?),
    };
    command.args(["-c", script]);
    Ok(command)
}

/// Runs `command` under GNU time. `requirement` is what to install if it fails.
pub fn run(command: &Command, requirement: Option<&str>) -> Result<ProcessOutput> {
    let usage = tempfile::NamedTempFile::new()?;
    let mut timed = Command::new("time");
    timed
        .args(["-f", "%M", "-o"])
        .arg(usage.path())
        .arg(command.get_program())
        .args(command.get_args());
    timed.envs(
        command
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    if let Some(directory) = command.get_current_dir() {
        timed.current_dir(directory);
    }
    let output = timed
        .output()
        .context("cannot run GNU time; install the package `time`")?;
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    ensure!(
        output.status.success(),
        "{} failed{}:\n{stderr}",
        command.get_program().display(),
        requirement.map_or(String::new(), |requirement| format!(
            " (it requires {requirement})"
        ))
    );
    let kilobytes: f64 = fs::read_to_string(usage.path())?
        .trim()
        .parse()
        .context("cannot read what GNU time measured")?;
    Ok(ProcessOutput {
        stdout,
        stderr,
        peak_megabytes: kilobytes / 1024.0,
    })
}
