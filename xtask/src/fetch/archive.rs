//! Reads the brat files of an archive in memory.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use flate2::read::GzDecoder;

use crate::files::read_limited;

/// The maximum decompressed size in bytes. The required files have under 10 MiB.
pub const UNPACKED_LIMIT: u64 = 512 << 20;

/// The text of each `.txt` and `.ann` file in a `.tar.gz`: JNLPBA's `<root>/standoff/train/NAME` under the key `NAME`,
/// and MEDDOCAN's `[<root>/]corpus/PART/brat/NAME` under the key `PART/brat/NAME`.
pub fn read_standoff_files(compressed: impl Read, limit: u64) -> Result<BTreeMap<String, String>> {
    let tar =
        read_limited(GzDecoder::new(compressed), limit).context("cannot unpack the archive")?;
    read_entries(&tar).context("cannot read the archive")
}

/// Returns the key of a required entry. A key is safe to use as a relative path.
fn find_key(path: &str) -> Option<String> {
    let (key, name) = match path.split('/').collect::<Vec<_>>()[..] {
        [_, "standoff", "train", name] => (name.to_owned(), name),
        [
            ..,
            "corpus",
            part @ ("train" | "dev" | "test"),
            "brat",
            name,
        ] => (format!("{part}/brat/{name}"), name),
        _ => return None,
    };
    let is_plain = name
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    (is_plain && (name.ends_with(".txt") || name.ends_with(".ann"))).then_some(key)
}

/// Reads the archive at `path` in the directory `data`.
pub fn read_fetched_archive(data: &Path, path: &str) -> Result<BTreeMap<String, String>> {
    let path = data.join(path);
    let read = || read_standoff_files(File::open(&path)?, UNPACKED_LIMIT);
    read().with_context(|| format!("cannot prepare {}", path.display()))
}

fn read_entries(tar: &[u8]) -> io::Result<BTreeMap<String, String>> {
    let mut files = BTreeMap::new();
    for entry in tar::Archive::new(tar).entries()? {
        let entry = entry?;
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        // Only plain files: a sparse one could grow past the limit as it is read.
        if entry.header().entry_type().is_file()
            && let Some(key) = find_key(&path)
        {
            files.insert(key, io::read_to_string(entry)?);
        }
    }
    Ok(files)
}
