//! `cargo xtask check-install`: tests each installation method on a clone of the last commit.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tempfile::TempDir;

use crate::binary::{build_cargo_command, run_and_capture};

/// The files that each library's package must contain, besides its sources.
const REQUIRED_FILES: [&str; 3] = ["LICENSE-APACHE", "LICENSE-MIT", "README.md"];

/// Name prefixes of argument-parsing crates, which only a library named `*-cli` may depend on.
const PARSER_PREFIXES: [&str; 2] = ["anstream", "clap"];

/// Name prefixes of application, Python and network crates, which no library may depend on.
const FORBIDDEN_PREFIXES: [&str; 12] = [
    "anyhow",
    "console",
    "indicatif",
    "pyo3",
    "curl",
    "http",
    "hyper",
    "openssl",
    "reqwest",
    "rustls",
    "tokio",
    "ureq",
];

const SCRIPT: &str = "from importlib.metadata import files
from chunkwright import Tagger, read_corpus
assert {'LICENSE-APACHE', 'LICENSE-MIT', 'py.typed'} <= {file.name for file in files('chunkwright')}
for labels in Tagger.train('train.conll').tag(read_corpus('test.conll')):
    print(*labels)";

/// The options of `cargo xtask check-install`.
#[derive(clap::Args)]
pub struct Arguments {
    /// Build the command and the wheel without optimisation, which takes far less time
    #[arg(long)]
    unoptimised: bool,
    /// The interpreter that makes the virtual environment
    #[arg(long, value_name = "PATH", default_value = "python3")]
    python: PathBuf,
    /// Build in this directory, and keep it for the next run [default: a temporary one]
    #[arg(long, value_name = "DIR")]
    target_dir: Option<PathBuf>,
}

/// A temporary directory, with a clone of the checkout in `repository`.
struct Sandbox {
    directory: TempDir,
    url: String,
    target_dir: PathBuf,
    is_unoptimised: bool,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    kind: Vec<String>,
}

/// Stops at the first check that fails.
pub fn run(arguments: &Arguments) -> Result<()> {
    let sandbox = Sandbox::new(arguments)?;
    let libraries = sandbox.list_libraries()?;
    eprintln!("packaging {} libraries", libraries.len());
    sandbox.check_packages(&libraries)?;
    for name in &libraries {
        eprintln!("building {name} as a git dependency");
        sandbox.check_dependency(name)?;
    }
    eprintln!("installing the command");
    let labels = sandbox.tag_with_command()?;
    ensure!(
        labels.iter().any(|label| label.starts_with("B-")),
        "the command found no chunk"
    );
    eprintln!("installing the wheel");
    ensure!(
        sandbox.tag_with_wheel(&arguments.python)? == labels,
        "the wheel and the command gave different labels"
    );
    println!("The libraries package and build alone; the command and the wheel train and tag.");
    Ok(())
}

impl Sandbox {
    fn new(arguments: &Arguments) -> Result<Self> {
        let directory = tempfile::tempdir()?;
        let repository = directory.path().join("repository");
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        run_and_capture(
            Command::new("git")
                .arg("clone")
                .args([&checkout, &repository]),
        )?;
        for name in ["train.conll", "test.conll"] {
            let sample = repository.join("fixtures/med-sample");
            fs::copy(sample.join(name), directory.path().join(name))?;
        }
        let target_dir = (arguments.target_dir.clone()).unwrap_or(directory.path().join("target"));
        Ok(Self {
            url: format!("file://{}", repository.display()),
            target_dir: std::path::absolute(target_dir)?,
            is_unoptimised: arguments.unoptimised,
            directory,
        })
    }

    /// Lists every workspace member with a `lib` target.
    fn list_libraries(&self) -> Result<Vec<String>> {
        let json = self.run_cargo(
            "repository",
            &["metadata", "--no-deps", "--format-version=1"],
        )?;
        let mut packages = serde_json::from_str::<Metadata>(&json)?.packages;
        packages.retain(|package| package.targets.iter().any(|target| target.kind == ["lib"]));
        // That one is part of the command and of the wheel.
        packages.retain(|package| package.name != "model-hub");
        ensure!(!packages.is_empty(), "the workspace has no library");
        Ok(packages.into_iter().map(|package| package.name).collect())
    }

    /// Cargo builds each package from its archive, so a file that the code includes cannot be missing.
    fn check_packages(&self, libraries: &[String]) -> Result<()> {
        let mut package_all = vec!["package"];
        for name in libraries {
            let list = self.run_cargo("repository", &["package", "--list", "-p", name])?;
            for file in REQUIRED_FILES {
                let is_packaged = list.lines().any(|line| line == file);
                ensure!(is_packaged, "the package of {name} lacks {file}");
            }
            package_all.extend(["-p", name]);
        }
        self.run_cargo("repository", &package_all).map(drop)
    }

    fn check_dependency(&self, name: &str) -> Result<()> {
        let project = format!("uses-{name}");
        self.run_cargo("", &["new", "--lib", "--vcs=none", &project])?;
        self.run_cargo(&project, &["add", "--git", &self.url, name])?;
        self.run_cargo(&project, &["build"])?;
        let tree = self.run_cargo(&project, &["tree", "--prefix=none"])?;
        let mut prefixes = FORBIDDEN_PREFIXES.to_vec();
        if !name.ends_with("-cli") {
            prefixes.extend(PARSER_PREFIXES);
        }
        let is_forbidden = |line: &&str| prefixes.iter().any(|prefix| line.starts_with(prefix));
        let forbidden = Vec::from_iter(tree.lines().filter(is_forbidden));
        ensure!(
            forbidden.is_empty(),
            "{name} has the forbidden dependencies {forbidden:?}"
        );
        Ok(())
    }

    fn tag_with_command(&self) -> Result<Vec<String>> {
        let install = ["install", "--locked", "--root=.", "--git", &self.url];
        self.run_cargo("", &[&install[..], &["chunkwright-cli"]].concat())?;
        let command = self.directory.path().join("bin/chunkwright");
        self.run_program(&command, &["train", "train.conll", "-o", "model"])?;
        let rows = self.run_program(&command, &["tag", "model", "test.conll"])?;
        let tokens = rows.lines().filter(|row| !row.starts_with("-DOCSTART-"));
        let labels = tokens.filter_map(|row| row.split_whitespace().last());
        Ok(labels.map(str::to_owned).collect())
    }

    fn tag_with_wheel(&self, interpreter: &Path) -> Result<Vec<String>> {
        let environment = self.directory.path().join("venv");
        run_and_capture(
            Command::new(interpreter)
                .args(["-m", "venv"])
                .arg(&environment),
        )?;
        let python = environment.join("bin/python");
        let source = format!("git+{}#subdirectory=crates/chunkwright-py", self.url);
        self.run_program(&python, &["-m", "pip", "install", "--no-compile", &source])?;
        let labels = self.run_program(&python, &["-I", "-c", SCRIPT])?;
        Ok(labels.split_whitespace().map(str::to_owned).collect())
    }

    fn run_cargo(&self, subdirectory: &str, arguments: &[&str]) -> Result<String> {
        self.run_command(build_cargo_command().args(arguments), subdirectory)
    }

    fn run_program(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Result<String> {
        self.run_command(Command::new(program).args(arguments), "")
    }

    fn run_command(&self, command: &mut Command, subdirectory: &str) -> Result<String> {
        command
            .current_dir(self.directory.path().join(subdirectory))
            .env("CARGO_TARGET_DIR", &self.target_dir)
            .envs([("CARGO_INCREMENTAL", "0"), ("CARGO_PROFILE_DEV_DEBUG", "0")])
            // The checkout's Cargo configuration sets these, and a user's does not.
            .env_remove("PYO3_BUILD_EXTENSION_MODULE")
            .env_remove("PYO3_NO_PYTHON");
        if self.is_unoptimised {
            command
                .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
                .env("CARGO_PROFILE_RELEASE_LTO", "false");
        }
        String::from_utf8(run_and_capture(command)?).context("a program's output is not UTF-8")
    }
}
