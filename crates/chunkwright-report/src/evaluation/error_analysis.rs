//! The confusion table, and the errors in their sentences.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use bootstrap_eval::{Analyse, Analysis, Excerpt, MistakeKind, SpanError, Summary};
use iob_io::{Span, assign_layers};

use crate::document::cases::{Case, Cases, TextRun};
use crate::document::{Block, Cell, Column, Table};
use crate::evaluation::format::format_type_name;

// These limits keep the page readable, and its size linear in that of the test set.
const MAX_TYPES: usize = 60;
const MAX_CASES_PER_KIND_AND_TYPE: usize = 500;
const CONTEXT_TOKENS: usize = 40;
const MAX_TOKEN_CHARACTERS: usize = 100;

/// The types that have a row in the table and a filter of their own.
type TypeSet<'a> = BTreeSet<&'a str>;

pub(crate) fn select_frequent_types(summary: &Summary) -> TypeSet<'_> {
    let mut types: Vec<_> = summary.by_type.iter().collect();
    types.sort_by_key(|(_, row)| Reverse(row.score.gold + row.score.predicted));
    let frequent = types.into_iter().take(MAX_TYPES);
    frequent.map(|(kind, _)| kind.as_str()).collect()
}

pub(crate) fn build_confusion_table(
    analysis: &Analysis<'_>,
    types: &TypeSet<'_>,
    n_types: usize,
) -> Table {
    let mut caption = "Gold types down, predicted types across. A chunk is under (none) if the other side has none on exactly its tokens.".to_owned();
    if n_types > MAX_TYPES {
        caption += &format!(" These are the {MAX_TYPES} most frequent of {n_types} types.");
    }
    let sides: Vec<_> = types.iter().copied().map(Some).chain([None]).collect();
    let name = |side: Option<&str>| side.map_or("(none)", format_type_name).to_owned();
    let row = |&gold: &Option<&str>| {
        let cell = |&predicted: &Option<&str>| match analysis.confusion.get(gold, predicted) {
            0 => "·".into(),
            count if gold == predicted => Cell::emphasised(count.to_string()),
            count => count.to_string().into(),
        };
        [name(gold).into()]
            .into_iter()
            .chain(sides.iter().map(cell))
            .collect()
    };
    Table {
        caption,
        columns: [Column::left("")]
            .into_iter()
            .chain(sides.iter().map(|&side| Column::right(name(side))))
            .collect(),
        rows: sides.iter().map(row).collect(),
    }
}

pub(crate) fn build_error_blocks<'a>(
    paired: &impl Analyse,
    analysis: &Analysis<'a>,
    types: &TypeSet<'_>,
) -> Vec<Block> {
    if analysis.mistakes.is_empty() {
        return vec![Block::Paragraph("There are none.".to_owned())];
    }
    let total = |(kind, meaning): (MistakeKind, &str)| {
        let count = analysis
            .mistakes
            .iter()
            .filter(|mistake| mistake.kind() == kind)
            .count();
        (kind.to_string(), format!("{count}: {meaning}"))
    };
    let meanings = [
        (
            MistakeKind::Missed,
            "a gold chunk that no predicted chunk overlaps",
        ),
        (
            MistakeKind::Spurious,
            "a predicted chunk that overlaps no gold chunk",
        ),
        (
            MistakeKind::Boundary,
            "chunks that overlap, but start or end elsewhere",
        ),
        (MistakeKind::Type, "the right tokens with the wrong type"),
    ];
    let mut n_seen = BTreeMap::<_, usize>::new();
    let is_within_limit = |mistake: &&SpanError<'a>| {
        let first = mistake.gold.iter().chain(&mistake.predicted).next();
        let count = n_seen
            .entry((
                mistake.kind(),
                first.map(|span| get_filter_name(span, types)),
            ))
            .or_default();
        *count += 1;
        *count <= MAX_CASES_PER_KIND_AND_TYPE
    };
    let cases: Vec<_> = analysis
        .mistakes
        .iter()
        .filter(is_within_limit)
        .map(|mistake| build_case(paired, mistake, types))
        .collect();
    let caption = match analysis.mistakes.len() {
        all if all == cases.len() => "All errors, in the order of the file.".to_owned(),
        all => format!(
            "{} of {all} errors: the first {MAX_CASES_PER_KIND_AND_TYPE} of each kind and type.",
            cases.len()
        ),
    };
    vec![
        Block::facts(meanings.map(total)),
        Block::Cases(Cases { caption, cases }),
    ]
}

fn build_case(paired: &impl Analyse, mistake: &SpanError<'_>, types: &TypeSet<'_>) -> Case {
    let excerpt = paired.excerpt(mistake, CONTEXT_TOKENS);
    let SpanError {
        gold, predicted, ..
    } = &excerpt.mistake;
    let mut annotations = Vec::new();
    for (name, spans) in [("gold", gold), ("predicted", predicted)] {
        // Spans that overlap each other go on separate lines.
        let layers = assign_layers(spans.iter().copied()).layers.into_iter();
        let layers = layers.filter(|layer| !layer.is_empty());
        annotations
            .extend(layers.map(|layer| (name.to_owned(), build_text_runs(&excerpt, &layer))));
    }
    let types: BTreeSet<_> = (gold.iter().chain(predicted))
        .map(|span| get_filter_name(span, types).to_owned())
        .collect();
    Case {
        kind: mistake.kind().to_string(),
        types: types.into_iter().collect(),
        location: excerpt.location,
        annotations,
    }
}

fn build_text_runs(excerpt: &Excerpt<'_>, spans: &[Span<'_>]) -> Vec<TextRun> {
    let run = |tokens: Range<usize>, label: Option<&str>| {
        let words: Vec<_> = tokens
            .map(|token_idx| truncate_token(excerpt.tokens[token_idx]))
            .collect();
        (!words.is_empty()).then(|| TextRun {
            text: words.join(" "),
            label: label.map(str::to_owned),
        })
    };
    let ellipsis = |is_truncated: bool| {
        is_truncated.then(|| TextRun {
            text: "…".to_owned(),
            label: None,
        })
    };
    let mut runs = Vec::from_iter(ellipsis(excerpt.is_truncated[0]));
    let mut offset = 0;
    for span in spans {
        runs.extend(run(offset..span.start, None));
        runs.extend(run(span.start..span.end, Some(format_type_name(span.kind))));
        offset = span.end;
    }
    runs.extend(run(offset..excerpt.tokens.len(), None));
    runs.extend(ellipsis(excerpt.is_truncated[1]));
    runs
}

/// The filter that a chunk falls under.
fn get_filter_name<'a>(span: &Span<'a>, types: &TypeSet<'_>) -> &'a str {
    if types.contains(span.kind) {
        format_type_name(span.kind)
    } else {
        "(rarer types)"
    }
}

fn truncate_token(token: &str) -> String {
    match token.char_indices().nth(MAX_TOKEN_CHARACTERS) {
        Some((end, _)) => format!("{}…", &token[..end]),
        None => token.to_owned(),
    }
}
