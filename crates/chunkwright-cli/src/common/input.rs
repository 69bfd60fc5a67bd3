//! Reading corpora from files and standard input.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::Context;
use clap::{Args, builder::BoolishValueParser};
use iob_io::{
    Column, Corpus, CutTokens, Format, LabelColumn, LabelKind, LabelOptions, OffsetUnit,
    ReadOptions, Reader, Separator, SpanOptions, Warning, WarningKind,
};

use super::label_map::{LabelMap, parse_label_map};
use super::{exit_code, hints, messages};

const HEADING: &str = "Reading (detected unless given)";

// Flatten this into a subcommand's arguments.
#[derive(Args)]
pub struct ReadArguments {
    /// The input's format: columns, csv, conllu, jsonl, brat, label-studio, pubtator, bioc, webanno, text-csv or text
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    format: Option<Format>,
    /// The text encoding, such as latin1 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    encoding: Option<String>,
    /// What separates fields: space, tab, comma or semicolon
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    separator: Option<Separator>,
    /// Whether fields are quoted as in CSV
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true, help_heading = HEADING)]
    quotes: Option<bool>,
    /// Whether a row names the columns
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true, help_heading = HEADING)]
    header: Option<bool>,
    /// Whether lines that start with # are comments
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true, help_heading = HEADING)]
    comments: Option<bool>,
    /// The tokens or the text: a number from 1, a negative number from the end, or a name
    #[arg(long, value_name = "COLUMN", allow_negative_numbers = true, help_heading = HEADING)]
    token_column: Option<Column>,
    /// The features, separated by commas, or `none`
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', allow_hyphen_values = true, help_heading = HEADING)]
    feature_columns: Option<Vec<Column>>,
    /// The labels, or `none`
    #[arg(long, value_name = "COLUMN", allow_negative_numbers = true, help_heading = HEADING)]
    label_column: Option<Column>,
    /// A column whose value changes where a sentence starts
    #[arg(long, value_name = "COLUMN", allow_negative_numbers = true, help_heading = HEADING)]
    sentence_column: Option<Column>,
    /// What the labels stand for: chunks or plain
    #[arg(long, value_name = "KIND", help_heading = HEADING)]
    label_kind: Option<LabelKind>,
    /// Read labels as others, such as 0=O,1=B-PER; may be repeated
    #[arg(long, value_name = "OLD=NEW", value_parser = parse_label_map, allow_hyphen_values = true, help_heading = HEADING)]
    label_map: Vec<LabelMap>,
    /// Read each run of one bare type, such as PER PER, as a chunk
    #[arg(long, help_heading = HEADING)]
    runs_as_chunks: bool,
    /// Leave out sentences in which a label is -, _ or empty
    #[arg(long, help_heading = HEADING)]
    skip_unannotated: bool,
    /// What offsets into a text count: characters, utf-16 or bytes [default: detected; tag writes characters]
    #[arg(long, value_name = "UNIT", help_heading = HEADING)]
    offset_unit: Option<OffsetUnit>,
    /// Where a span starts or ends inside a token: split the token (the default), or widen the span
    #[arg(long, value_name = "split|widen", help_heading = HEADING)]
    cut_tokens: Option<CutTokens>,
    /// Leave out spans that run past their text or differ from the text that the file quotes
    #[arg(long, help_heading = HEADING)]
    drop_bad_spans: bool,
    /// Take each line of a text as one sentence
    #[arg(long, help_heading = HEADING)]
    sentence_per_line: bool,
    /// Refuse to hold more text than this at once [default and maximum: 1073741824]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    max_bytes: Option<usize>,
}

impl ReadArguments {
    pub fn to_options(&self) -> ReadOptions {
        let is_none = |column: &Column| matches!(column, Column::Name(name) if name == "none");
        ReadOptions {
            format: self.format,
            encoding: self.encoding.clone(),
            separator: self.separator,
            quotes: self.quotes,
            header: self.header,
            comments: self.comments,
            token_column: self.token_column.clone(),
            feature_columns: self.feature_columns.clone().map(|mut columns| {
                columns.retain(|column| !is_none(column));
                columns
            }),
            label_column: match &self.label_column {
                None => LabelColumn::Auto,
                Some(column) if is_none(column) => LabelColumn::None,
                Some(column) => LabelColumn::At(column.clone()),
            },
            sentence_column: self.sentence_column.clone(),
            labels: LabelOptions {
                kind: self.label_kind,
                map: self.label_map.iter().flat_map(LabelMap::clone).collect(),
                runs_as_chunks: self.runs_as_chunks,
                skip_unannotated: self.skip_unannotated,
            },
            spans: SpanOptions {
                unit: self.offset_unit.unwrap_or_default(),
                cut_tokens: self.cut_tokens,
                drop_bad_spans: self.drop_bad_spans,
            },
            fixes_offset_unit: self.offset_unit.is_some(),
            sentence_per_line: self.sentence_per_line,
            max_bytes: self.max_bytes,
            ..ReadOptions::default()
        }
    }
}

/// Reads a whole corpus, and logs its layout and warnings.
pub fn read_corpus(path: &Path, options: &ReadOptions) -> anyhow::Result<Corpus> {
    read_corpora(&[path], options)
}

/// Reads the labelled files at `paths` as one corpus, and logs each layout and the warnings.
pub fn read_corpora(paths: &[&Path], options: &ReadOptions) -> anyhow::Result<Corpus> {
    let (mut corpora, mut layouts) = (Vec::new(), HashSet::new());
    for path in paths {
        let corpus = read_corpus_silently(path, options)?;
        if layouts.insert((
            corpus.layout().to_string(),
            corpus.scheme().map(|scheme| scheme.to_string()),
        )) {
            log_layout(&corpus);
        }
        corpora.push(corpus);
    }
    // A label map is an error if no file uses it. Where some do, the others need no warning.
    let is_unused_map = |warning: &&Warning| warning.kind() == WarningKind::UnusedLabelMap;
    let unused = corpora
        .iter()
        .map(|corpus| corpus.warnings().iter().find(is_unused_map));
    if let Some([warning, ..]) = unused.collect::<Option<Vec<_>>>().as_deref() {
        return Err(exit_code::make_usage_error(hints::format_warning(warning)));
    }
    let warnings = corpora.iter().flat_map(Corpus::warnings);
    warnings
        .filter(|warning| !is_unused_map(warning))
        .for_each(log_warning);
    Ok(Corpus::concatenate(corpora)?)
}

/// Reads a whole corpus without logging.
pub fn read_corpus_silently(path: &Path, options: &ReadOptions) -> Result<Corpus, iob_io::Error> {
    if is_stdio(path) {
        Corpus::from_reader(&format_name(path), io::stdin().lock(), options)
    } else {
        Corpus::read(path, options)
    }
}

/// Opens a corpus for streaming.
pub fn open_reader(path: &Path, options: &ReadOptions) -> Result<Reader<'static>, iob_io::Error> {
    if is_stdio(path) {
        Reader::new(&format_name(path), io::stdin().lock(), options)
    } else {
        Reader::open(path, options)
    }
}

/// Opens a file or standard input.
pub fn open_file(path: &Path) -> anyhow::Result<Box<dyn Read + Send>> {
    if is_stdio(path) {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(
        File::open(path).with_context(|| format_name(path))?,
    ))
}

/// The text of a whole file or of standard input.
pub fn read_text(path: &Path, encoding: Option<&str>) -> anyhow::Result<String> {
    Ok(iob_io::read_text(
        &format_name(path),
        open_file(path)?,
        encoding,
        iob_io::MAX_TEXT_BYTES,
    )?)
}

/// Reads at most `limit + 1` bytes, so that the parser can reject a file that exceeds `limit`.
pub fn read_bytes(path: &Path, limit: usize) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut input = open_file(path)?.take(limit as u64 + 1);
    input
        .read_to_end(&mut bytes)
        .with_context(|| format_name(path))?;
    Ok(bytes)
}

/// Returns a callback that logs the layout of a stream's first part, and each kind of warning once.
pub fn make_stream_logger() -> impl FnMut(&Corpus) {
    let (mut is_first, mut kinds) = (true, Vec::new());
    move |part| {
        if std::mem::take(&mut is_first) {
            log_layout(part);
        }
        for warning in part.warnings() {
            if !kinds.contains(&warning.kind()) {
                kinds.push(warning.kind());
                log_warning(warning);
            }
        }
    }
}

/// The name of an input in messages.
pub fn format_name(path: &Path) -> String {
    if is_stdio(path) {
        "standard input".to_owned()
    } else {
        path.display().to_string()
    }
}

/// Logs the detected layout and tag scheme.
pub fn log_layout(corpus: &Corpus) {
    if messages::is_quiet() || corpus.n_tokens() == 0 {
        return;
    }
    let labels = match corpus.scheme() {
        Some(scheme) => format!("; {scheme} chunks"),
        None if corpus.label_kind() == Some(LabelKind::Plain) => "; plain labels".to_owned(),
        None => String::new(),
    };
    messages::log_note(format_args!(
        "{}: {}{labels}",
        corpus.name(),
        corpus.layout()
    ));
}

pub fn log_warnings(corpus: &Corpus) {
    corpus.warnings().iter().for_each(log_warning);
}

pub fn log_warning(warning: &Warning) {
    messages::log_warning(hints::format_warning(warning));
}

/// Fails if more than one of `paths` is `-`.
pub fn check_single_stdin(paths: &[&Path]) -> anyhow::Result<()> {
    if paths.iter().filter(|path| is_stdio(path)).count() > 1 {
        return Err(exit_code::make_usage_error(
            "only one input can be standard input",
        ));
    }
    Ok(())
}

pub fn is_stdio(path: &Path) -> bool {
    path.as_os_str() == "-"
}
