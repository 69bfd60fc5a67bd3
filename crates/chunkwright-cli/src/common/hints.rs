//! Formats the libraries' errors and warnings, with the option of each hint as a `--flag`.

use std::error::Error;

/// Joins the messages of `error` and its causes with colons.
pub fn format_error(error: &anyhow::Error) -> String {
    Vec::from_iter(error.chain().map(format_cause)).join(": ")
}

pub fn format_warning(warning: &iob_io::Warning) -> String {
    warning.describe(format_flag)
}

/// Formats an error or warning of the table readers.
pub fn append_table_hints(message: &str, hints: &[instances::Hint]) -> String {
    let format_hint =
        |hint: &instances::Hint| format!("; use {} to {}", format_flag(hint.option), hint.purpose);
    message.to_owned() + &String::from_iter(hints.iter().map(format_hint))
}

fn format_cause(cause: &(dyn Error + 'static)) -> String {
    if let Some(error) = cause.downcast_ref::<chunkwright::Error>() {
        return error.describe(format_flag);
    }
    find_corpus_error(cause).map_or_else(|| cause.to_string(), |error| error.describe(format_flag))
}

/// `#[error(transparent)]` hides a wrapped error from `source`, so each wrapper is matched.
fn find_corpus_error<'a>(cause: &'a (dyn Error + 'static)) -> Option<&'a iob_io::Error> {
    match (cause.downcast_ref(), cause.downcast_ref()) {
        (Some(ntpc::Error::Windowing(inner)), _) => find_corpus_error(inner),
        (Some(ntpc::Error::Corpus(error)), _) | (_, Some(windowing::Error::Corpus(error))) => {
            Some(error)
        }
        _ => cause.downcast_ref(),
    }
}

fn format_flag(option: &str) -> String {
    format!("--{option}")
}
