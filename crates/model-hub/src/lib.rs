//! What the `chunkwright` command and the Python package share of the option `vectors`: telling a path from a model's
//! name, and downloading the model. No library crate depends on this one.

#[cfg(feature = "download")]
mod download;

use std::path::{Path, PathBuf};

/// A source that ends in one of these is a file, even if there is none.
const FILE_EXTENSIONS: [&str; 9] = [
    "bin",
    "csv",
    "gz",
    "json",
    "safetensors",
    "tsv",
    "txt",
    "vec",
    "zip",
];

/// Why a model could not be fetched.
#[derive(Debug, thiserror::Error)]
#[error(
    "{name} is no local file or directory, and cannot be fetched from the Hugging Face Hub: {cause}"
)]
pub struct Error {
    name: String,
    cause: String,
}

/// The path at which `word_vectors::WordVectors::read` finds `source`. A model's name is looked up in the Hugging Face
/// cache, and downloaded into it if it is missing. With `shows_progress`, a download draws a bar on a terminal.
///
/// # Errors
/// If `source` names a model that cannot be fetched.
pub fn resolve_source(source: &Path, shows_progress: bool) -> Result<PathBuf, Error> {
    let Some(name) = parse_model_name(source) else {
        return Ok(source.to_owned());
    };
    #[cfg(feature = "download")]
    let directory = download::fetch_model(name, shows_progress);
    #[cfg(not(feature = "download"))]
    let directory = {
        _ = shows_progress;
        Err("this program was built without the feature `download`".to_owned())
    };
    directory.map_err(|cause| Error {
        name: name.to_owned(),
        cause,
    })
}

/// `source` if it is `name` or `owner/name`, and nothing suggests a path. So a mistyped path is not sent anywhere.
fn parse_model_name(source: &Path) -> Option<&str> {
    let name = source.to_str()?;
    let is_valid = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part
                .chars()
                .all(|one| one.is_ascii_alphanumeric() || "-_.".contains(one))
    };
    let parts = Vec::from_iter(name.split('/'));
    let extension = source.extension().unwrap_or_default();
    let is_name = parts.len() <= 2
        && parts.iter().all(|part| is_valid(part))
        && !FILE_EXTENSIONS
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
        && !Path::new(parts[0]).exists();
    is_name.then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_cannot_be_a_path_is_a_model_name() {
        for name in ["google-bert/bert-base-cased", "gpt2", "owner/model-v1.5"] {
            assert_eq!(parse_model_name(Path::new(name)), Some(name));
        }
        let paths = [
            "src",
            "src/missing",
            "./model",
            "/model",
            "a/b/c",
            "a/b/",
            "~/model",
            "a/cc.300.VEC",
            "glove.txt.gz",
            "my model",
            "C:\\model",
            "",
        ];
        for path in paths.map(Path::new) {
            assert_eq!(resolve_source(path, false).unwrap(), path);
        }
    }
}
