//! Runs a measurement in a child process, so that its peak memory can be measured.

use std::io::{self, Write};
use std::process::Command;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::peers;

/// A measurement whose parameters and output are passed as JSON.
pub trait Job: Serialize + DeserializeOwned {
    /// The argument of `bench-job` that selects this type.
    const NAME: &str;
    type Output: Serialize + DeserializeOwned;

    fn run(&self) -> Result<Self::Output>;

    /// Calls [`Self::run`] in a child process. Returns its output and peak memory in megabytes.
    fn spawn(&self, n_threads: usize) -> Result<(Self::Output, f64)> {
        let mut command = Command::new(std::env::current_exe()?);
        command
            .args(["bench-job", Self::NAME, &serde_json::to_string(self)?])
            .env("RAYON_NUM_THREADS", n_threads.to_string());
        peers::run(&command, None)?.parse_json()
    }

    /// The child's side of [`Self::spawn`]: runs the job in `json` and prints its output.
    fn run_from_json(json: &str) -> Result<()> {
        let output = serde_json::from_str::<Self>(json)?.run()?;
        Ok(writeln!(
            io::stdout(),
            "{}",
            serde_json::to_string(&output)?
        )?)
    }
}
