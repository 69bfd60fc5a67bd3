//! Writing a corpus as a directory of brat files: either completely, or with no change to the directory.

use std::collections::{BTreeSet, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use iob_io::BratDocument;

use super::check_not_an_input;
use super::documents::has_extension;
use crate::common::exit_code::make_usage_error;
use crate::common::input;

/// An output directory that is absent, empty, or allowed to have its corpus replaced.
pub struct BratDirectory<'a> {
    path: &'a Path,
    inputs: &'a [&'a Path],
    /// The names of each `NAME.ann` and its `NAME.txt` that the directory holds now.
    old_names: BTreeSet<OsString>,
}

/// A source path and its destination.
type Rename = (PathBuf, PathBuf);

impl<'a> BratDirectory<'a> {
    /// Checks the directory at `path` without changing it. It must hold none of `inputs` among the files that it replaces.
    pub fn open(path: &'a Path, inputs: &'a [&'a Path], should_replace: bool) -> Result<Self> {
        let first_entry = match fs::read_dir(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            entries => entries.and_then(|mut entries| entries.next().transpose()),
        };
        let first_entry =
            first_entry.with_context(|| format!("cannot write {}", path.display()))?;
        let mut directory = Self {
            path,
            inputs,
            old_names: BTreeSet::new(),
        };
        let Some(first_entry) = first_entry else {
            return Ok(directory);
        };
        let old_files = iob_io::list_source_files(path).into_iter();
        directory.old_names = old_files
            .filter(|file| {
                file.is_file()
                    && (has_extension(file, "ann") || file.with_extension("ann").is_file())
            })
            .filter_map(|file| file.file_name().map(OsStr::to_owned))
            .collect();
        directory.check_not_input(&directory.old_names)?;
        ensure!(
            should_replace,
            make_usage_error(format!(
                "{} is not empty: it holds {:?}; write to a new directory, or use --replace to \
                 delete its .ann files and their .txt files",
                path.display(),
                first_entry.file_name()
            ))
        );
        Ok(directory)
    }

    /// Replaces the directory's corpus with `documents`. Other files and subdirectories are kept.
    pub fn write(self, documents: &[BratDocument]) -> Result<()> {
        let files = list_files(documents);
        let mut replaced_names = self.old_names.clone();
        let new_names = files.iter().map(|(name, _)| name);
        let exists = |name: &&OsString| self.path.join(name).symlink_metadata().is_ok();
        replaced_names.extend(new_names.filter(exists).cloned());
        self.check_not_input(&replaced_names)?;
        for path in replaced_names.iter().map(|name| self.path.join(name)) {
            check_replaceable(&path)
                .with_context(|| format!("cannot replace {}", path.display()))?;
        }

        let is_new = !self.path.exists();
        fs::create_dir_all(self.path)
            .with_context(|| format!("cannot create {}", self.path.display()))?;
        let result = self.stage_and_swap(&files, &replaced_names);
        if result.is_err() && is_new {
            let _ = fs::remove_dir(self.path);
        }
        result
    }

    /// The staging directory is inside the output directory, so that no rename crosses file systems.
    fn stage_and_swap(
        &self,
        files: &[(OsString, &str)],
        replaced_names: &BTreeSet<OsString>,
    ) -> Result<()> {
        let staging = create_staging_directory(self.path)
            .with_context(|| format!("cannot write {}", self.path.display()))?;
        let (new_directory, old_directory) = (staging.join("new"), staging.join("old"));
        let stage = || {
            fs::create_dir(&new_directory)?;
            fs::create_dir(&old_directory)?;
            files.iter().try_for_each(|(name, contents)| {
                let destination = self.path.join(name);
                stage_file(&new_directory.join(name), contents, &destination)
                    .with_context(|| format!("cannot write {}", destination.display()))
            })
        };
        let move_out =
            (replaced_names.iter()).map(|name| (self.path.join(name), old_directory.join(name)));
        let move_in =
            (files.iter()).map(|(name, _)| (new_directory.join(name), self.path.join(name)));
        let result = stage().and_then(|()| rename_all(&Vec::from_iter(move_out.chain(move_in))));
        if result.is_ok() {
            return fs::remove_dir_all(&staging)
                .with_context(|| format!("cannot remove the old files in {}", staging.display()));
        }
        // `remove_dir` fails on a directory with content, so a file that was not restored is kept.
        let _ = fs::remove_dir_all(&new_directory);
        let _ = fs::remove_dir(&old_directory);
        let _ = fs::remove_dir(&staging);
        result
    }

    /// Fails if one of `names` is a file of an input.
    fn check_not_input(&self, names: &BTreeSet<OsString>) -> Result<()> {
        let mut paths = names.iter().map(|name| self.path.join(name));
        if let Some(stdin) = self.inputs.iter().find(|path| input::is_stdio(path)) {
            paths
                .clone()
                .try_for_each(|path| check_not_an_input(&path, &[stdin]))?;
        }
        // Comparing each pair of files would take quadratic time.
        let input_files = self
            .inputs
            .iter()
            .flat_map(|path| iob_io::list_source_files(path));
        let input_files = HashSet::<_>::from_iter(input_files.flat_map(fs::canonicalize));
        let is_input =
            |path: &PathBuf| fs::canonicalize(path).is_ok_and(|path| input_files.contains(&path));
        paths.find(is_input).map_or(Ok(()), |path| {
            Err(make_usage_error(format!(
                "{} is both input and output; write to another directory",
                path.display()
            )))
        })
    }
}

/// The name and the contents of each file to write.
fn list_files(documents: &[BratDocument]) -> Vec<(OsString, &str)> {
    let files = documents.iter().flat_map(|document| {
        let files = [("txt", &document.text), ("ann", &document.annotations)];
        files.map(|(extension, contents)| {
            (
                format!("{}.{extension}", document.name).into(),
                contents.as_str(),
            )
        })
    });
    files.collect()
}

/// A rename needs only the directory's permission, and would bypass that of the file.
fn check_replaceable(path: &Path) -> io::Result<()> {
    let metadata = path.symlink_metadata()?;
    if metadata.is_dir() {
        Err(ErrorKind::IsADirectory.into())
    } else if metadata.permissions().readonly() {
        Err(io::Error::new(
            ErrorKind::PermissionDenied,
            "it is read-only",
        ))
    } else {
        Ok(())
    }
}

/// Never reuses a name, because the staging directory of a killed process may hold the old files.
fn create_staging_directory(parent: &Path) -> io::Result<PathBuf> {
    let mut number = 0;
    loop {
        number += 1;
        let path = parent.join(format!(".chunkwright-{number}"));
        match fs::create_dir(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            result => return result.map(|()| path),
        }
    }
}

/// Writes a new file at `path`, with the permissions of `destination` if that exists.
fn stage_file(path: &Path, contents: &str, destination: &Path) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    if let Ok(metadata) = fs::metadata(destination) {
        file.set_permissions(metadata.permissions())?;
    }
    file.write_all(contents.as_bytes())?;
    file.sync_all()
}

/// Performs the renames in order. If one fails, reverts those before it.
fn rename_all(renames: &[Rename]) -> Result<()> {
    let rename = |from: &Path, to: &Path| {
        fs::rename(from, to)
            .with_context(|| format!("cannot move {} to {}", from.display(), to.display()))
    };
    for (index, (from, to)) in renames.iter().enumerate() {
        if let Err(error) = rename(from, to) {
            for (from, to) in renames[..index].iter().rev() {
                rename(to, from).with_context(|| format!("{error:#}; the rollback failed too"))?;
            }
            return Err(error);
        }
    }
    Ok(())
}
