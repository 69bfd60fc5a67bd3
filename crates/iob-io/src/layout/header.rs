//! Finding the row that names the columns.

use super::sample_row::{SampleRow, end_in_labels};
use crate::error::quote;
use crate::tags::tag::is_chunk_label;
use crate::{Error, ErrorKind};

/// A header is looked for in this many rows: title lines, then itself.
pub(crate) const HEADER_ROWS: usize = 10;

/// The role that a column's name indicates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Token,
    /// The token, unless another column is.
    Text,
    Label,
    /// A tagger's labels.
    Prediction,
    /// A further layer of annotation: never a feature, and the label only on request.
    Layer,
    /// The layer of spans inside those of the column before it.
    Inner,
    Feature,
    Sentence,
    Document,
    /// Numbering, offsets and notes, which no learner should see.
    Unused,
    /// HIPE's flags, of which one marks the last token of a sentence.
    Miscellaneous,
    Unknown,
}

pub(crate) fn role(name: &str) -> Role {
    let letters: String = name
        .chars()
        .filter(|letter| letter.is_alphabetic())
        .flat_map(char::to_lowercase)
        .collect();
    match letters
        .strip_suffix('s')
        .filter(|stem| stem.len() > 2 && !stem.ends_with("po") && !stem.ends_with('s'))
        .unwrap_or(&letters)
    {
        "word" | "token" | "form" | "wordform" | "woord" => Role::Token,
        "text" => Role::Text,
        "tag" | "label" | "ner" | "nertag" | "nerlabel" | "netag" | "entity" | "chunk"
        | "chunktag" | "class" | "iob" | "bio" | "iobtag" | "biotag" | "gold" | "ne"
        | "necoarselit" => Role::Label,
        "pred" | "predicted" | "prediction" => Role::Prediction,
        "necoarsemeto" | "nefinelit" | "nefinemeto" | "nefinecomp" | "nenested" | "nellit"
        | "nelmeto" => Role::Layer,
        "inner" | "innerlabel" | "predictedinner" | "chunkwrightpredictedinner" => Role::Inner,
        "misc" => Role::Miscellaneous,
        "pos" | "postag" | "upos" | "xpos" | "lemma" | "feature" => Role::Feature,
        "sentence" | "sentenceid" | "sentenceidx" | "sentenceno" | "sentencenumber" | "sent"
        | "sentid" | "sid" => Role::Sentence,
        "document" | "documentid" | "doc" | "docid" => Role::Document,
        "" if name.trim().parse::<usize>().is_ok() => Role::Unknown,
        "" | "unnamed" | "id" | "idx" | "index" | "tokenid" | "wordid" | "start" | "end"
        | "begin" | "offset" | "position" | "note" | "comment" | "annotator" => Role::Unused,
        _ => Role::Unknown,
    }
}

/// `#,Word,Tag`: a header whose first column is the running number.
pub(crate) fn starts_with_number_sign(line: &str) -> bool {
    let fields: Vec<_> = line.split(['\t', ',', ';']).map(str::to_owned).collect();
    fields[0] == "#" && names_columns(&fields, &[])
}

/// The first row that names a token column and another, fits the row below, and has no labelled row above it.
pub(crate) fn find_named(rows: &[SampleRow]) -> Option<usize> {
    let fits = |header: &SampleRow, row: &SampleRow| {
        row.n_filled <= header.fields.len() && header.n_filled <= row.fields.len()
    };
    let mut unlabelled = rows
        .iter()
        .take(HEADER_ROWS)
        .take_while(|row| {
            !row.filled()
                .iter()
                .skip(1)
                .any(|field| is_chunk_label(field))
        })
        .enumerate();
    unlabelled.position(|(index, row)| {
        names_columns(row.filled(), &rows[index + 1..])
            && rows.get(index + 1).is_none_or(|next| fits(row, next))
    })
}

/// The index of the header among `rows`, if there is one.
pub(crate) fn find(rows: &[SampleRow], option: Option<bool>) -> Result<Option<usize>, Error> {
    if rows.is_empty() || option == Some(false) {
        return Ok(None);
    }
    let named = find_named(rows);
    let index = named.unwrap_or(0);
    let (header, below) = (&rows[index], &rows[index + 1..]);
    if option == Some(true) {
        return Ok(Some(index));
    }
    let name_is_a_label = below
        .iter()
        .any(|row| row.last() == header.last() && row.filled() != header.filled());
    let is_ambiguous = if named.is_some() {
        let title_is_a_row = rows[..index]
            .iter()
            .any(|title| title.n_filled == header.n_filled);
        name_is_a_label || (title_is_a_row && !end_in_labels(below))
    } else if header.n_filled > 1
        && ["tag", "label"]
            .iter()
            .any(|name| header.last().eq_ignore_ascii_case(name))
        && !name_is_a_label
    {
        !end_in_labels(below)
    } else {
        return Ok(None);
    };
    if is_ambiguous {
        let message = format!(
            "{} reads both as column names and as a token",
            quote(&header.filled().join(" "))
        );
        return Err(Error::new(ErrorKind::Ambiguous, message)
            .at_line(header.line)
            .with_hint("header", "say whether the file has one"));
    }
    Ok(Some(index))
}

/// Whether `fields` name a token column and another, or are the numbers that pandas gives to unnamed columns. Any name
/// serves for a column that has chunk labels in the rows `below`.
fn names_columns(fields: &[String], below: &[SampleRow]) -> bool {
    let roles = || {
        fields
            .iter()
            .filter(|field| field.contains(char::is_alphabetic))
            .map(|field| role(field))
    };
    let heads_labels = || {
        let has_labels = |column: usize| {
            let mut cells = below.iter().take(HEADER_ROWS).map(|row| row.cell(column));
            !below.is_empty() && cells.all(is_chunk_label)
        };
        (0..fields.len()).any(|column| role(&fields[column]) != Role::Token && has_labels(column))
    };
    let is_other_name = |role| {
        matches!(
            role,
            Role::Label | Role::Prediction | Role::Feature | Role::Sentence
        )
    };
    let numbers = &fields[usize::from(fields[0].is_empty())..];
    let is_numbered = numbers.len() > 1
        && (numbers.iter().enumerate()).all(|(index, name)| name.parse() == Ok(index));
    let has_token_name = roles().any(|role| matches!(role, Role::Token | Role::Text));
    ((has_token_name && roles().any(is_other_name))
        || ((has_token_name || is_numbered) && heads_labels()))
        && !fields.iter().any(|field| is_chunk_label(field))
}
