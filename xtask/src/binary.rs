//! Running the `chunkwright` command and Cargo.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};

/// The option `--binary`.
#[derive(clap::Args)]
pub struct Binary {
    /// The `chunkwright` command to run [default: built from this checkout]
    #[arg(long = "binary", value_name = "PATH")]
    explicit_path: Option<PathBuf>,
    #[arg(skip)]
    resolved_path: OnceLock<PathBuf>,
}

impl Binary {
    /// Returns the absolute path. Without `--binary`, the first call builds the command.
    pub fn resolve_path(&self) -> Result<&Path> {
        if let Some(resolved_path) = self.resolved_path.get() {
            return Ok(resolved_path);
        }
        let resolved_path = match &self.explicit_path {
            Some(explicit_path) => explicit_path
                .canonicalize()
                .with_context(|| explicit_path.display().to_string())?,
            None => build_binary()?,
        };
        Ok(self.resolved_path.get_or_init(|| resolved_path))
    }
}

/// Returns a command for the Cargo executable that started this program.
pub fn build_cargo_command() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// Runs `command` with an empty standard input, and returns its standard output.
pub fn run_and_capture(command: &mut Command) -> Result<Vec<u8>> {
    let output = (command.stdin(Stdio::null()).output())
        .with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let log = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed:\n{log}");
    Ok(output.stdout)
}

fn build_binary() -> Result<PathBuf> {
    let output = build_cargo_command()
        .args(["build", "--release", "--package", "chunkwright-cli"])
        .arg("--message-format=json-render-diagnostics")
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .stderr(Stdio::inherit())
        .output()?;
    let messages =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    let built = messages
        .flatten()
        .find_map(|message| Some(message["executable"].as_str()?.into()));
    built.context("cannot build the chunkwright command")
}
