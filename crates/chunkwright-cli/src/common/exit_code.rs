//! Reporting an error, and deriving the exit code from its causes.

use std::process::ExitCode;
use std::{error::Error, io};

use chunkwright::{file, word_vectors};

use super::{hints, messages};

pub const EXIT_CODES: &str = "\
Exit codes:
  0  done, or the reader of a pipe closed it and every other output is complete
  1  the input is malformed or does not suit the job
  2  the command line is wrong
  3  a file cannot be opened, read or written";

/// An invalid command line that clap cannot detect.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct UsageError(String);

/// An error with exit code 2.
pub fn make_usage_error(message: impl Into<String>) -> anyhow::Error {
    UsageError(message.into()).into()
}

pub fn report_error(error: &anyhow::Error) -> ExitCode {
    let io_kind = error.chain().find_map(get_io_kind);
    if io_kind == Some(io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    messages::log_error(hints::format_error(error));
    ExitCode::from(if io_kind.is_some() {
        3
    } else if error.is::<UsageError>() || error.chain().any(is_invalid_option) {
        2
    } else {
        1
    })
}

fn is_invalid_option(cause: &(dyn Error + 'static)) -> bool {
    cause
        .downcast_ref()
        .is_some_and(chunkwright::Error::is_invalid_option)
        || get_corpus_error(cause).is_some_and(|error| error.kind() == iob_io::ErrorKind::Option)
}

fn get_io_kind(cause: &(dyn Error + 'static)) -> Option<io::ErrorKind> {
    let file_error = cause.downcast_ref().map(|error: &file::Error| &error.fault);
    if let Some(file::Fault::Io(error)) = file_error.or(cause.downcast_ref()) {
        return Some(error.kind());
    }
    if let Some(word_vectors::Error::Io { cause, .. }) = cause.downcast_ref() {
        return Some(cause.kind());
    }
    if let Some(error) = cause.downcast_ref::<serde_json::Error>() {
        return error.io_error_kind();
    }
    match get_corpus_error(cause).map(iob_io::Error::kind) {
        Some(iob_io::ErrorKind::Io(kind)) => Some(kind),
        _ => cause.downcast_ref().map(io::Error::kind),
    }
}

fn get_corpus_error<'a>(cause: &'a (dyn Error + 'static)) -> Option<&'a iob_io::Error> {
    match cause.downcast_ref() {
        Some(chunkwright::Error::Corpus(error)) => Some(error),
        _ => cause.downcast_ref(),
    }
}
