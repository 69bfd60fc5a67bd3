//! Atomic writes, size-limited reads and checksum formatting.

use std::fs;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Atomically replaces `path` with `bytes`, creating missing parent directories.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(Path::new("")))
        .and_then(|()| chunkwright::file::write_atomically(path, bytes))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// A digest in hexadecimal.
pub fn format_hex(digest: &[u8]) -> String {
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Reads to the end, or fails as soon as there are more than `limit` bytes.
pub fn read_limited(reader: impl Read, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader
        .take(limit + 1)
        .read_to_end(&mut bytes)
        .with_context(|| format!("reading stopped after {} bytes", bytes.len()))?;
    ensure!(
        bytes.len() as u64 <= limit,
        "larger than the limit of {limit} bytes"
    );
    Ok(bytes)
}
