//! Fetches a model's tokenizer, and the weight file that holds its embedding table.

use std::path::{Path, PathBuf};

use hf_hub::progress::{DownloadEvent, Progress, ProgressEvent, ProgressHandler};
use hf_hub::{HFClientSync, HFError, split_id};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use word_vectors::{TOKENIZER_FILE, WEIGHT_INDEX_FILE, WEIGHTS_FILE, find_table_shard};

const BAR_TEMPLATE: &str =
    "downloading {msg} {wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left";

struct DownloadBar(ProgressBar);

/// The directory of the model `name` in the cache, or why it cannot be fetched. A cached model needs no network.
pub(crate) fn fetch_model(name: &str, shows_progress: bool) -> Result<PathBuf, String> {
    let client = HFClientSync::new().map_err(describe_error)?;
    let (owner, model) = split_id(name);
    let repository = client.model(owner, model);
    let fetch_files = |is_offline: bool| {
        let fetch_file = |file: &str, revision: Option<&str>| {
            let progress =
                (shows_progress && !is_offline).then(|| Progress::new(DownloadBar::new(file)));
            let request = repository
                .download_file()
                .filename(file)
                .maybe_revision(revision);
            request
                .local_files_only(is_offline)
                .maybe_progress(progress)
                .send()
        };
        let mut directory = fetch_file(TOKENIZER_FILE, None).map_err(describe_error)?;
        directory.pop();
        // The directory is named after the commit, so that all files are of the same one.
        let revision = directory.file_name().and_then(|name| name.to_str());
        if let Err(error) = fetch_file(WEIGHTS_FILE, revision) {
            let is_absent = is_offline || matches!(error, HFError::EntryNotFound { .. });
            let index = is_absent
                .then(|| fetch_file(WEIGHT_INDEX_FILE, revision).ok())
                .flatten();
            let shard = find_shard(&index.ok_or_else(|| describe_error(error))?)?;
            fetch_file(&shard, revision).map_err(describe_error)?;
        }
        Ok(directory)
    };
    let is_offline = std::env::var("HF_HUB_OFFLINE")
        .is_ok_and(|value| ["1", "on", "true", "yes"].contains(&&*value.to_lowercase()));
    fetch_files(true).or_else(|cause: String| match is_offline {
        true => Err(format!("HF_HUB_OFFLINE is set. {cause}")),
        false => fetch_files(false),
    })
}

fn find_shard(index: &Path) -> Result<String, String> {
    find_table_shard(index).map_err(|error| error.to_string())
}

fn describe_error(error: HFError) -> String {
    match error {
        HFError::AuthRequired { .. } | HFError::Forbidden { .. } | HFError::RepoNotFound { .. } => {
            "there is no such model, or it needs a token in HF_TOKEN".to_owned()
        }
        HFError::EntryNotFound { path, .. } => {
            format!("there is no such model, or it has no {path}")
        }
        other => other.to_string(),
    }
}

impl DownloadBar {
    fn new(file: &str) -> Self {
        let style = ProgressStyle::with_template(BAR_TEMPLATE)
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self(
            ProgressBar::no_length()
                .with_style(style)
                .with_message(file.to_owned())
                .with_finish(ProgressFinish::AndClear),
        )
    }
}

impl ProgressHandler for DownloadBar {
    fn on_progress(&self, event: &ProgressEvent) {
        let byte_counts = match event {
            ProgressEvent::Download(DownloadEvent::Progress { files }) => files
                .first()
                .map(|file| (file.bytes_completed, file.total_bytes)),
            ProgressEvent::Download(DownloadEvent::AggregateProgress {
                bytes_completed,
                total_bytes,
                ..
            }) => Some((*bytes_completed, *total_bytes)),
            _ => None,
        };
        if let Some((completed, total)) = byte_counts {
            self.0.set_length(total);
            self.0.set_position(completed);
        }
    }
}
