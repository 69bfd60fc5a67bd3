//! Correcting the labels of a stream with rules.

use std::io::Write;

use iob_io::{Corpus, Part, Reader};
use ntpc::Corrector;
use windowing::Labels;

use super::stream::relabel;
use crate::tagger::describe_changes;
use crate::{Error, FiredRule};

/// Copies a stream in bounded memory, with its labels corrected. `seen` gets each part as it was
/// read, with the changes to it in the order of its tokens.
///
/// # Errors
/// If the input is malformed, has no labels or does not suit the rules, or `seen` or the output fails.
pub fn correct_stream(
    corrector: &Corrector,
    reader: Reader<'_>,
    output: impl Write,
    mut seen: impl FnMut(&Corpus, Vec<FiredRule>) -> std::io::Result<()>,
) -> Result<(), Error> {
    let correct = |corpus: &Corpus| {
        corpus.require_labels()?;
        let correction = corrector.apply(corpus, &Labels::new(corpus)?)?;
        let mut tokens = Vec::from_iter(correction.names().map(|label| Corrected {
            label: label.to_owned(),
            fired: Vec::new(),
        }));
        for rule in describe_changes(corrector.rules(), &correction) {
            tokens[rule.token_idx].fired.push(rule);
        }
        Ok(tokens)
    };
    let report = |part: &Part, tokens: Vec<Corrected>| {
        let changes = tokens
            .into_iter()
            .enumerate()
            .flat_map(|(token_idx, token)| {
                token
                    .fired
                    .into_iter()
                    .map(move |rule| FiredRule { token_idx, ..rule })
            });
        Ok(seen(part.corpus(), changes.collect())?)
    };
    let parts = reader.parts().enumerate().map(|(part_idx, part)| {
        let part = part?;
        if part_idx == 0 {
            corrector.rules().check_columns(part.corpus())?;
        }
        Ok(part)
    });
    relabel(
        parts,
        correct,
        |part, tokens, text| part.replace(text, tokens),
        output,
        report,
    )
}

struct Corrected {
    label: String,
    fired: Vec<FiredRule>,
}

impl AsRef<str> for Corrected {
    fn as_ref(&self) -> &str {
        &self.label
    }
}
