//! The I/O that a run needs from its caller.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use instances::Schema;
use timbl_knn::{IndexLayout, Model, Options, Training};

use crate::error::HostError;

/// The file system and the terminal. The path `-` stands for standard input or output.
pub trait Host: Sync {
    /// Reads a whole file. `encoding` is the WHATWG name of the value of `--encoding`.
    ///
    /// # Errors
    /// If the file cannot be read or decoded.
    fn read_text(&self, path: &Path, encoding: Option<&str>) -> Result<String, HostError>;

    /// Opens an output. `inputs` are the files that the run has read.
    ///
    /// # Errors
    /// If the file cannot be created, or is one of `inputs`.
    fn create_output(
        &self,
        path: &Path,
        inputs: &[PathBuf],
    ) -> Result<Box<dyn OutputFile>, HostError>;

    /// Writes part of the log or the scores.
    ///
    /// # Errors
    /// If `text` cannot be written.
    fn print(&self, text: &str) -> io::Result<()>;

    /// Reports a probable mistake in the flags or the data.
    fn warn(&self, message: &str);

    /// Reports a flag that has no effect. The default ignores it.
    fn note(&self, _message: &str) {}

    /// Receives the value of `--quiet`. The default ignores it.
    fn set_quiet(&self, _is_quiet: bool) {}

    /// Whether to print only the scores, without the log. The default is `false`.
    fn is_quiet(&self) -> bool {
        false
    }

    /// Checks all paths of a run before its first output is opened. The default accepts any.
    ///
    /// # Errors
    /// If an output would overwrite an input or another output.
    fn check_outputs(&self, _outputs: &[PathBuf], _inputs: &[PathBuf]) -> Result<(), HostError> {
        Ok(())
    }

    /// Encodes the file of `-I`.
    ///
    /// # Errors
    /// The default always fails.
    fn encode_instance_base(&self, _model: &Model, _schema: &Schema) -> Result<Vec<u8>, HostError> {
        Err("-I is not supported".into())
    }

    /// Loads the file of `-i`.
    ///
    /// # Errors
    /// The default always fails.
    fn load_instance_base(&self, _path: &Path) -> Result<InstanceBase, HostError> {
        Err("-i is not supported".into())
    }
}

/// An open output. It is dropped without [`finish`](Self::finish) if the run fails.
pub trait OutputFile: Write {
    /// Completes the file.
    ///
    /// # Errors
    /// If the remaining bytes cannot be written.
    fn finish(self: Box<Self>) -> Result<(), HostError>;
}

impl OutputFile for File {
    fn finish(self: Box<Self>) -> Result<(), HostError> {
        Ok(())
    }
}

/// The content of a saved instance base.
pub struct InstanceBase {
    /// The training rows.
    pub training: Training,
    /// The names of their values and classes.
    pub schema: Schema,
    /// Only two fields are read: `metrics`, with the ignored and numeric features, and `weights`,
    /// with the feature weights of a tree.
    pub options: Options,
    /// The result of `Model::to_layout`. With `None`, the index is rebuilt.
    pub layout: Option<IndexLayout>,
}
