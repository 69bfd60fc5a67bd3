//! Writing a file so that an interruption or a full disk never leaves half of one.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf, is_separator};

use atomic_write_file::AtomicWriteFile;

/// A buffered file that takes the place of its target on [`commit`](Self::commit). Dropping it
/// leaves the target as it was. On Linux it has no name until then, so that even a killed process
/// leaves nothing behind.
pub struct AtomicFile(Destination);

enum Destination {
    Temporary(BufWriter<AtomicWriteFile>),
    /// A device, a pipe or an open descriptor cannot be replaced.
    Direct(BufWriter<File>),
}

const BUFFER_BYTES: usize = 1 << 16;

impl AtomicFile {
    /// Starts a file beside `path`. A file that it replaces hands on its permissions and, if it may,
    /// its owner. A symbolic link is followed. A device or pipe is written directly.
    ///
    /// # Errors
    /// If `path` is a directory or is read-only, or its directory does not exist or cannot be written.
    pub fn create(path: &Path) -> io::Result<Self> {
        let existing = match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            found => Some(found?),
        };
        if path.to_string_lossy().ends_with(is_separator) {
            return Err(ErrorKind::IsADirectory.into());
        }
        // Appending keeps what a shell has already put behind `/dev/stdout`.
        let open = || File::options().append(true).open(path);
        let is_special = existing.as_ref().is_some_and(|about| !about.is_file());
        let Some(target) = follow_links(path).filter(|_| !is_special) else {
            let file = BufWriter::with_capacity(BUFFER_BYTES, open()?);
            return Ok(Self(Destination::Direct(file)));
        };
        if let Some(about) = existing {
            // Renaming asks only for the directory's permission, and would bypass the file's.
            if about.permissions().readonly() {
                return Err(io::Error::new(
                    ErrorKind::PermissionDenied,
                    "it is read-only",
                ));
            }
            open()?;
        }
        let file = BufWriter::with_capacity(BUFFER_BYTES, AtomicWriteFile::open(target)?);
        Ok(Self(Destination::Temporary(file)))
    }

    /// Renames the finished file to its path.
    ///
    /// # Errors
    /// If it cannot be written to disk or renamed.
    pub fn commit(self) -> io::Result<()> {
        match self.0 {
            Destination::Temporary(file) => file.into_inner()?.commit(),
            Destination::Direct(mut file) => file.flush(),
        }
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.0 {
            Destination::Temporary(file) => file.write(bytes),
            Destination::Direct(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.0 {
            Destination::Temporary(file) => file.flush(),
            Destination::Direct(file) => file.flush(),
        }
    }
}

/// Replaces `path` with `bytes` in one step.
///
/// # Errors
/// As for [`AtomicFile`].
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = AtomicFile::create(path)?;
    file.write_all(bytes)?;
    file.commit()
}

/// Where symbolic links lead, which need not exist yet; `None` if that is an open descriptor, such
/// as `/dev/stdout`. Reading the path's metadata has already rejected a loop.
fn follow_links(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    loop {
        let directory = path.parent().unwrap_or(&path);
        let lists_descriptors = |directory: PathBuf| {
            directory == Path::new("/dev/fd")
                || (directory.starts_with("/proc") && directory.ends_with("fd"))
        };
        if fs::canonicalize(directory).is_ok_and(lists_descriptors) {
            return None;
        }
        match fs::read_link(&path) {
            Ok(next) => path = directory.join(next),
            Err(_) => return Some(path),
        }
    }
}
