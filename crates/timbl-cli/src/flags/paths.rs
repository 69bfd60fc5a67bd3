//! Resolving paths against `-P` and `-O`, and TiMBL's default file names.

use std::path::{Path, PathBuf};

use timbl_knn::{Algorithm, Options, Shortcut};

use super::values::WEIGHTINGS;
use super::{Flags, Test};

impl Flags {
    /// Resolves `name` against `-P`, unless it has a directory component.
    pub fn resolve_input(&self, name: &Path) -> PathBuf {
        join_if_bare(self.input_directory.as_deref(), name)
    }

    /// Resolves `name` against `-O`, unless it has a directory component.
    pub fn resolve_output(&self, name: &Path) -> PathBuf {
        join_if_bare(self.output_directory.as_deref(), name)
    }

    /// The path of the predictions for the table at `test`.
    pub fn get_predictions_path(&self, test: &Path, options: &Options) -> PathBuf {
        if let Some(output) = &self.output {
            return self.resolve_output(output);
        }
        let weighting = if self.weights_file.is_some() {
            "ud"
        } else {
            WEIGHTINGS[options.settings.distance.weighting as usize].1
        };
        let mut parts = vec![self.format_algorithm_name(options.algorithm)];
        if options.algorithm == Algorithm::IgTree {
            parts.push(weighting.into());
        } else {
            parts.push(self.raw_metric.clone().unwrap_or("O".into()));
            parts.extend(
                self.raw_frequency
                    .iter()
                    .map(|frequency| format!("L{frequency}")),
            );
            parts.extend([weighting.into(), format!("k{}", options.settings.vote.k)]);
            parts.extend(self.raw_decay.clone());
            parts.extend((options.shortcut == Shortcut::Always).then(|| "X".into()));
        }
        self.derive_output_path(test, &format!("{}.out", parts.join(".")))
    }

    /// Appends `extension` to `input`, and moves it to the directory of `-O` if that is given.
    pub fn derive_output_path(&self, input: &Path, extension: &str) -> PathBuf {
        let directory = self.output_directory.as_ref();
        let path = directory.map_or(input.into(), |directory| {
            directory.join(input.file_name().unwrap_or_default())
        });
        append_extension(&path, extension)
    }

    pub fn format_algorithm_name(&self, algorithm: Algorithm) -> String {
        match (algorithm, &self.test) {
            (_, Some(Test::LeaveOneOut)) => "LOO".into(),
            (_, Some(Test::CrossValidate)) => "CV".into(),
            (Algorithm::Ib1, _) => "IB1".into(),
            (Algorithm::IgTree, _) => "IGTree".into(),
            (Algorithm::Tribl { levels }, _) => format!("TRIBL-{levels}"),
            (Algorithm::Ib2 { .. }, _) => "IB2".into(),
            (Algorithm::Tribl2, _) => "TRIBL2".into(),
        }
    }
}

pub fn append_extension(path: &Path, extension: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(format!(".{extension}"));
    name.into()
}

fn join_if_bare(directory: Option<&Path>, name: &Path) -> PathBuf {
    let is_bare = name.parent() == Some(Path::new("")) && name != Path::new("-");
    directory
        .filter(|_| is_bare)
        .map_or(name.into(), |directory| directory.join(name))
}
