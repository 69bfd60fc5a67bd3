//! The template, rule and word-list files that arguments name.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use chunkwright::{WordVectors, word_vectors};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use windowing::{Clusters, Gazetteer, MAX_RESOURCE_BYTES, Resources};

use crate::errors::{to_io_error, to_value_error};

/// The files of the gazetteers and of the cluster tables by name, and the source of word vectors.
#[derive(FromPyObject)]
pub struct ResourceFiles(
    BTreeMap<String, PathBuf>,
    BTreeMap<String, PathBuf>,
    Option<PathBuf>,
);

impl ResourceFiles {
    pub fn read(self) -> PyResult<Resources> {
        let mut resources = Resources::default();
        for (name, path) in self.0 {
            let gazetteer = parse_file(&path, Gazetteer::from_bytes)?.map_err(to_value_error)?;
            resources.gazetteers.insert(name, gazetteer);
        }
        for (name, path) in self.1 {
            let clusters = parse_file(&path, Clusters::from_bytes)?.map_err(to_value_error)?;
            resources.clusters.insert(name, clusters);
        }
        if let Some(source) = self.2 {
            let path = model_hub::resolve_source(&source, true)
                .map_err(|error| PyOSError::new_err(error.to_string()))?;
            let vectors = WordVectors::read(&path).map_err(|error| match error {
                word_vectors::Error::Io { cause, .. } => to_io_error(&path, &cause),
                other => to_value_error(other),
            });
            resources.vectors = Some(vectors?.into());
        }
        Ok(resources)
    }
}

/// Passes the name and bytes of the file at `path` to `parse`, which enforces its own size limit.
pub fn parse_file<T>(path: &Path, parse: impl FnOnce(&str, &[u8]) -> T) -> PyResult<T> {
    let mut bytes = Vec::new();
    let limit = MAX_RESOURCE_BYTES as u64 + 1;
    let read = File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes));
    read.map_err(|cause| to_io_error(path, &cause))?;
    Ok(parse(&path.display().to_string(), &bytes))
}
