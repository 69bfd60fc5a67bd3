//! One published file: its URL and its checksum.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use super::archive;
use super::download::Downloader;
use crate::files::{format_hex, read_limited};

/// The maximum size of a source file in bytes. The largest text file has about 4 MiB.
const SIZE_LIMIT: u64 = 256 << 20;

/// The files that a recipe generates: the path of each in the data directory, and its text.
pub type PreparedFiles = Vec<(String, String)>;

/// A file that is stored as published.
pub struct Source<'a> {
    /// Its path in the data directory.
    pub path: &'a str,
    pub url: &'a str,
    pub checksum: Checksum<'a>,
}

/// A sha256 in hexadecimal, and what it covers.
pub enum Checksum<'a> {
    File(&'a str),
    /// The archive's standoff files, joined in order of name. The host packs the archive on
    /// request, so its own bytes can change while its contents do not.
    Standoff(&'a str),
}

/// Where missing files come from.
pub enum Origin {
    Network(Downloader),
    Directory(PathBuf),
}

impl Source<'_> {
    /// Whether the data directory holds a copy with the expected checksum.
    pub fn is_valid_in(&self, data: &Path) -> bool {
        read_file(&data.join(self.path)).is_ok_and(|bytes| self.verify(&bytes).is_ok())
    }

    /// Reads the file from `origin`, and verifies its checksum.
    pub fn get(&self, origin: &Origin) -> Result<Vec<u8>> {
        let (location, bytes) = match origin {
            Origin::Network(downloader) => {
                (self.url.to_owned(), downloader.get(self.url, SIZE_LIMIT))
            }
            Origin::Directory(directory) => {
                let path = directory.join(self.path);
                (
                    format!("{} (published at {})", path.display(), self.url),
                    read_file(&path),
                )
            }
        };
        bytes
            .and_then(|bytes| self.verify(&bytes).map(|()| bytes))
            .with_context(|| format!("cannot get {} from {location}", self.path))
    }

    fn verify(&self, bytes: &[u8]) -> Result<()> {
        let mut hasher = Sha256::new();
        let (subject, expected) = match self.checksum {
            Checksum::File(expected) => {
                hasher.update(bytes);
                ("the file", expected)
            }
            Checksum::Standoff(expected) => {
                for text in archive::read_standoff_files(bytes, archive::UNPACKED_LIMIT)?.values() {
                    hasher.update(text);
                }
                ("the archive's contents", expected)
            }
        };
        let found = format_hex(&hasher.finalize());
        ensure!(
            found == expected,
            "wrong checksum: the sha256 of {subject} is {found}, not {expected}"
        );
        Ok(())
    }
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    read_limited(File::open(path)?, SIZE_LIMIT)
}
