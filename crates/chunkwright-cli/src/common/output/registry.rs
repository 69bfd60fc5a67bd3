//! The outputs that the process has open. Each [`Output`](super::Output) registers itself, so that
//! every command gets the same protection against closed pipes and colliding paths.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

static OPEN_PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Lists a path as open until it is dropped.
pub struct Registration(PathBuf);

impl Registration {
    /// Fails if an open output writes the same file as `path`.
    pub fn new(path: &Path) -> anyhow::Result<Self> {
        let mut open_paths = lock_open_paths();
        super::check_distinct_outputs(open_paths.iter().map(PathBuf::as_path).chain([path]))?;
        open_paths.push(path.to_owned());
        Ok(Self(path.to_owned()))
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let mut open_paths = lock_open_paths();
        if let Some(index) = open_paths.iter().position(|path| *path == self.0) {
            open_paths.remove(index);
        }
    }
}

/// Whether any output is unfinished and still has a reader.
pub fn has_open_output() -> bool {
    !lock_open_paths().is_empty()
}

fn lock_open_paths() -> MutexGuard<'static, Vec<PathBuf>> {
    OPEN_PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}
