//! Runs the binary in a temporary directory.

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub struct Scratch(TempDir);

/// The exit code and the captured output of a run.
#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Copies a file from the repository's `fixtures` directory to `name`.
    pub fn copy_fixture(&self, fixture: &str, name: &str) -> &Self {
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures");
        self.write(name, fs::read(fixtures.join(fixture)).unwrap())
    }

    /// The binary with these arguments, split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_chunkwright"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::capture(&mut self.command(arguments))
    }

    /// Runs a script in which `$0` is the binary.
    #[cfg(target_os = "linux")]
    pub fn run_shell(&self, script: &str) -> Outcome {
        let arguments = ["-c", script, env!("CARGO_BIN_EXE_chunkwright")];
        Outcome::capture(
            Command::new("sh")
                .args(arguments)
                .current_dir(self.0.path()),
        )
    }

    /// Runs with `input` on standard input.
    pub fn run_with_stdin(&self, input: impl AsRef<[u8]>, arguments: &str) -> Outcome {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_ref()).unwrap();
        file.rewind().unwrap();
        Outcome::capture(self.command(arguments).stdin(file))
    }

    /// Runs with standard output connected to a closed pipe.
    pub fn run_with_closed_stdout(&self, arguments: &str) -> Outcome {
        let (_, writer) = std::io::pipe().unwrap();
        Outcome::capture(self.command(arguments).stdout(writer))
    }
}

impl Outcome {
    pub fn capture(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Asserts success, and returns standard output.
    #[track_caller]
    pub fn expect_success(&self) -> &str {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        &self.stdout
    }

    /// Asserts success, and parses standard output.
    #[track_caller]
    pub fn parse_json(&self) -> serde_json::Value {
        serde_json::from_str(self.expect_success()).unwrap()
    }

    /// Asserts this exit code, and an error message that contains each of `parts`.
    #[track_caller]
    pub fn expect_failure(&self, code: i32, parts: &[&str]) {
        assert_eq!(self.code, Some(code), "{self:?}");
        let (_, message) = self.stderr.split_once("error: ").expect("an error message");
        assert_contains_all(message, parts);
    }
}

#[track_caller]
pub fn assert_contains_all(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
