//! The paths that a run reads and writes, so that they can be checked before any output is opened.

use std::path::{Path, PathBuf};

use timbl_knn::{Algorithm, Options};

use super::paths::append_extension;
use super::{Flags, Test};

impl Flags {
    /// Where `-I` saves the instance base. `-i` reads no standard input, so `-` names a file.
    pub fn get_base_path(&self) -> Option<PathBuf> {
        let path = self.resolve_output(self.save.as_ref()?);
        Some(if path == Path::new("-") {
            "./-".into()
        } else {
            path
        })
    }

    /// The file of `-W`, and for IGTREE the path of `-I` with `.wgt` appended.
    pub fn list_weights_paths(&self, algorithm: Algorithm) -> Vec<PathBuf> {
        let tree_base = (self.save.iter()).filter(|_| algorithm == Algorithm::IgTree);
        let mut paths = Vec::from_iter(
            self.save_weights
                .iter()
                .map(|name| self.resolve_output(name)),
        );
        paths.extend(tree_base.map(|name| append_extension(&self.resolve_output(name), "wgt")));
        paths.dedup();
        paths
    }

    /// The `.%` file for `predictions`, for a fold or under `+%`.
    pub fn get_score_path(&self, predictions: &Path) -> Option<PathBuf> {
        match self.test {
            Some(Test::CrossValidate) => Some(append_extension(predictions, "%")),
            _ => self
                .verbosity
                .score_file
                .then(|| predictions.with_extension("%")),
        }
    }

    /// The file that `-t` names, if it names a test table.
    pub fn get_test_path(&self) -> Option<PathBuf> {
        match &self.test {
            Some(Test::File(name)) => Some(self.resolve_input(name)),
            _ => None,
        }
    }

    /// The file that `-w` names.
    pub fn get_weights_input_path(&self) -> Option<PathBuf> {
        self.weights_file
            .as_ref()
            .map(|(name, _)| self.resolve_input(name))
    }

    /// The files of one test, whose training table or, in cross-validation, fold is `source`.
    pub fn list_output_paths(&self, options: &Options, source: &Path) -> Vec<PathBuf> {
        let predictions = match &self.test {
            Some(Test::File(name)) => {
                Some(self.get_predictions_path(&self.resolve_input(name), options))
            }
            Some(Test::LeaveOneOut) => Some(self.get_predictions_path(source, options)),
            Some(Test::CrossValidate) => Some(self.derive_output_path(source, "cv")),
            Some(Test::List(_)) | None => None,
        };
        let mut paths = self.list_weights_paths(options.algorithm);
        paths.extend(self.get_base_path());
        paths.extend(
            predictions
                .as_deref()
                .and_then(|path| self.get_score_path(path)),
        );
        paths.extend(predictions);
        paths
    }
}
