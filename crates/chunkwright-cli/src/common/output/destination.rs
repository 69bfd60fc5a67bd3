//! The identity of the file or pipe that an output path refers to.

use std::fs;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::open_regular_file;
use crate::common::input;

/// Linux's limit on the symbolic links in one path.
const MAX_LINK_COUNT: usize = 40;

#[derive(PartialEq, Eq)]
pub enum Destination {
    /// A regular file, which need not exist yet, by its canonical path. The file that standard
    /// output is redirected to is `-`.
    File(PathBuf),
    /// A named or anonymous pipe, by its device and inode.
    #[cfg(unix)]
    Pipe(u64, u64),
}

impl Destination {
    /// `None` for a device, and for a path that cannot be written.
    pub fn identify(path: &Path) -> Option<Self> {
        let stdout_path = Path::new("-");
        if let Some(file) = open_regular_file(path, Handle::stdout)
            && open_regular_file(stdout_path, Handle::stdout) == Some(file)
        {
            return Some(Self::File(stdout_path.to_owned()));
        }
        let metadata = if input::is_stdio(path) {
            Some(Handle::stdout().ok()?.as_file().metadata().ok()?)
        } else {
            fs::metadata(path).ok()
        };
        #[cfg(unix)]
        if let Some(metadata) = &metadata {
            use std::os::unix::fs::{FileTypeExt, MetadataExt};
            if metadata.file_type().is_fifo() {
                return Some(Self::Pipe(metadata.dev(), metadata.ino()));
            }
        }
        match metadata {
            Some(metadata) if !metadata.is_file() => None,
            Some(_) => fs::canonicalize(path).ok().map(Self::File),
            None => resolve_absent_file(path).map(Self::File),
        }
    }
}

/// The canonical path that writing `path` would create, through any dangling symbolic links.
fn resolve_absent_file(path: &Path) -> Option<PathBuf> {
    let mut path = std::path::absolute(path).ok()?;
    for _ in 0..MAX_LINK_COUNT {
        let directory = fs::canonicalize(path.parent()?).ok()?;
        match fs::read_link(&path) {
            Ok(target) => path = directory.join(target),
            Err(_) => return Some(directory.join(path.file_name()?)),
        }
    }
    None
}
