//! Integer labels, which are either classes or the indices of chunk tags.

use super::Labels;
use crate::error::quote;
use crate::tags::label_kind::is_integer;
use crate::{Corpus, Error, ErrorKind};

const PART_OF_SPEECH_NAMES: [&str; 5] = ["pos", "pos_tags", "upos", "xpos", "pos_tag"];

impl Corpus {
    /// Fails if one of the plain labels may be an integer that stands for `O`, since scoring would count it as a class.
    pub(super) fn check_integer_labels(&self) -> Result<(), Error> {
        let Some(outside) = find_outside_candidate(&self.labels) else {
            return Ok(());
        };
        let column_name =
            (self.layout.label_column).and_then(|index| self.layout.header.get(index));
        if column_name.is_some_and(|name| PART_OF_SPEECH_NAMES.contains(&&*name.to_lowercase())) {
            return Ok(());
        }
        let token_index = self.labels.iter().position(|label| label == outside);
        let message = format!(
            "the integer label {} may stand for \"O\" or for a class",
            quote(outside)
        );
        Err(Error::new(ErrorKind::Ambiguous, message)
            .in_file(&self.name)
            .at_line(self.lines[token_index.unwrap_or(0)])
            .with_hint(
                "label-map",
                "give each integer its tag, as in 0=O,1=B-PER,2=I-PER",
            )
            .with_alternative_hint(
                "for classes such as part-of-speech ids",
                "label-kind",
                "plain",
                "read the integers as classes, such as part-of-speech ids",
            ))
    }
}

/// The integer label that may mean `O`: the majority label, or `0` if all are integers. `None` if `O` occurs.
fn find_outside_candidate(labels: &Labels) -> Option<&str> {
    let names = labels.names.iter().map(String::as_str);
    if labels.outside.is_some() || !names.clone().any(is_integer) {
        return None;
    }
    let mut counts = vec![0usize; labels.names.len()];
    labels.ids.iter().for_each(|&id| counts[id as usize] += 1);
    let majority = (names.clone().zip(counts))
        .find(|&(name, count)| count * 2 > labels.ids.len() && is_integer(name));
    let zero = names.clone().find(|name| matches!(*name, "0" | "0.0"));
    (majority.map(|(name, _)| name)).or(zero.filter(|_| names.clone().all(is_integer)))
}
