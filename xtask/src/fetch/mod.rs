//! `cargo xtask fetch`: gets the public corpora, checks them and prepares GENIA, MEDDOCAN and the stand-in for MED.

mod archive;
mod catalogue;
mod download;
mod genia;
mod meddocan;
mod medmentions;
mod source;
mod standoff;
#[cfg(test)]
mod tests;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::catalogue::Corpus;
use self::download::Downloader;
use self::source::Origin;
use crate::files::write_atomically;

/// More prepared files in one directory are reported as that directory.
const MAX_LISTED_FILES: usize = 10;

/// The options of `cargo xtask fetch`.
#[derive(clap::Args)]
pub struct Arguments {
    /// Read the source files from this directory, laid out like the data directory, instead of the network
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// The directory that receives the corpora
    #[arg(long, value_name = "DIR", default_value = "data")]
    data: PathBuf,
}

/// Brings every corpus in the data directory up to date.
pub fn run(arguments: &Arguments) -> Result<()> {
    let origin = match &arguments.from {
        Some(directory) => {
            ensure!(
                directory.is_dir(),
                "--from {}: no such directory",
                directory.display()
            );
            Origin::Directory(directory.clone())
        }
        None => Origin::Network(Downloader::new(
            download::IDLE_TIMEOUT,
            ureq::Proxy::try_from_env(),
        )),
    };
    fetch_all(
        catalogue::CORPORA,
        &origin,
        &arguments.data,
        &mut io::stdout(),
    )
}

/// Continues after a failure, so that one unreachable URL does not block the other corpora.
fn fetch_all(corpora: &[Corpus], origin: &Origin, data: &Path, out: &mut impl Write) -> Result<()> {
    let mut failures = Vec::new();
    for corpus in corpora {
        writeln!(
            out,
            "{}\n  credit: {}\n  terms:  {}",
            corpus.name, corpus.credit, corpus.terms
        )?;
        if let Err(error) = fetch_corpus(corpus, origin, data, out) {
            writeln!(out, "  FAILED")?;
            failures.push(format!("  {}: {error:#}", corpus.name));
        }
        writeln!(out)?;
    }
    ensure!(
        failures.is_empty(),
        "{} of {} corpora failed; the next run gets only what is missing\n{}",
        failures.len(),
        corpora.len(),
        failures.join("\n")
    );
    Ok(writeln!(out, "The corpora are in {}", data.display())?)
}

fn fetch_corpus(corpus: &Corpus, origin: &Origin, data: &Path, out: &mut impl Write) -> Result<()> {
    let mut report = |action: &str, path: &Path| writeln!(out, "  {action:<8} {}", path.display());
    for source in corpus.sources {
        let path = data.join(source.path);
        if source.is_valid_in(data) {
            report("present", &path)?;
        } else {
            write_atomically(&path, &source.get(origin)?)?;
            report("fetched", &path)?;
        }
    }
    let Some(recipe) = corpus.recipe else {
        return Ok(());
    };
    // A recipe is fast, so it always runs and its output is compared with the existing files.
    let mut outcomes = Vec::new();
    for (path, text) in recipe(data)? {
        let path = data.join(path);
        let is_present = fs::read(&path).is_ok_and(|bytes| bytes == text.as_bytes());
        if !is_present {
            write_atomically(&path, text.as_bytes())?;
        }
        outcomes.push((if is_present { "present" } else { "prepared" }, path));
    }
    for group in outcomes.chunk_by(|a, b| (a.0, a.1.parent()) == (b.0, b.1.parent())) {
        let (action, first_path) = &group[0];
        match first_path
            .parent()
            .filter(|_| group.len() > MAX_LISTED_FILES)
        {
            Some(directory) => report(action, directory)?,
            None => group
                .iter()
                .try_for_each(|(_, path)| report(action, path))?,
        }
    }
    Ok(())
}

/// Parses the text file `path` of the data directory, and names it in any error.
fn parse_file<T>(data: &Path, path: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let path = data.join(path);
    let read = || parse(&fs::read_to_string(&path)?);
    read().with_context(|| format!("cannot prepare {}", path.display()))
}
