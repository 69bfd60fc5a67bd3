//! `chunkwright validate`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::ensure;
use chunkwright_report::{Block, Report, Section};
use clap::Args;
use iob_io::{Corpus, LabelKind, Passage, Scheme, WarningKind};
use serde::Serialize;

use crate::common::input::{self, ReadArguments};
use crate::common::output::OutputArguments;
use crate::common::{exit_code, hints, messages};

const EXAMPLES: &str = "\
Examples:
  chunkwright validate train.conll test.conll
  chunkwright validate predicted.jsonl --scheme iob2
  chunkwright validate train.conll --json

The exit code is 0 only if every file reads and every chunk is well formed.
`chunkwright convert --scheme` repairs ill-formed chunks.";

/// Check files: how they read, what they hold, and which chunks break the tag scheme
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Files, or directories of brat files; - is standard input
    #[arg(default_value = "-")]
    files: Vec<PathBuf>,
    /// The scheme that chunks must follow, such as IOB2 or BIOES [default: the one that fits best]
    #[arg(long, value_name = "NAME")]
    scheme: Option<Scheme>,
    /// Print one JSON object: the totals of documents, sentences, tokens and spans, and each file's details
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten)]
    read: ReadArguments,
}

/// The output of `--json`.
#[derive(Default, Serialize)]
struct Summary {
    #[serde(flatten)]
    counts: Counts,
    /// Groups of types that differ only in case or punctuation, within a file or between files.
    similar_types: Vec<Vec<String>>,
    /// The files that could be read.
    files: Vec<FileSummary>,
    errors: Vec<String>,
}

#[derive(Default, Serialize)]
struct Counts {
    documents: usize,
    sentences: usize,
    tokens: usize,
    spans: usize,
    /// The number of spans of each type.
    types: BTreeMap<String, usize>,
}

#[derive(Serialize)]
struct FileSummary {
    file: String,
    layout: String,
    labels: String,
    #[serde(flatten)]
    counts: Counts,
    document_markers: usize,
    ill_formed: Vec<String>,
    warnings: Vec<String>,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let inputs: Vec<_> = arguments.files.iter().map(PathBuf::as_path).collect();
    input::check_single_stdin(&inputs)?;
    let mut output = arguments.output.create(&inputs)?;
    let options = arguments.read.to_options();
    let (mut summary, mut failures) = (Summary::default(), Vec::new());
    let mut is_map_unused = true;
    for path in inputs {
        match input::read_corpus_silently(path, &options) {
            Ok(corpus) => {
                input::log_warnings(&corpus);
                let mut warnings = corpus.warnings().iter();
                is_map_unused &=
                    warnings.any(|warning| warning.kind() == WarningKind::UnusedLabelMap);
                let file = FileSummary::new(&corpus, arguments.scheme);
                failures
                    .extend(check_chunks(&corpus, arguments.scheme, file.ill_formed.len()).err());
                summary.counts.add(&file.counts);
                summary.files.push(file);
            }
            Err(error) => failures.push(error.into()),
        }
    }
    if is_map_unused && failures.is_empty() {
        failures.push(exit_code::make_usage_error(
            "--label-map matches no label in any file",
        ));
    }
    summary.errors = failures.iter().map(hints::format_error).collect();
    let types = summary.counts.types.keys().map(String::as_str);
    summary.similar_types = (LabelKind::group_similar_types(types).into_iter())
        .map(|group| group.into_iter().map(str::to_owned).collect())
        .collect();
    let report = match arguments.json {
        true => serde_json::to_string_pretty(&summary)? + "\n",
        false => summary.to_text(),
    };
    let write_result = output
        .write_all(report.as_bytes())
        .map_err(Into::into)
        .and_then(|()| output.finish());
    // Every file is checked, and the last failure sets the exit code, even if the output pipe is closed.
    let last = failures.pop();
    failures
        .iter()
        .map(hints::format_error)
        .for_each(messages::log_error);
    last.map_or(write_result, Err)
}

fn check_chunks(
    corpus: &Corpus,
    required: Option<Scheme>,
    ill_formed_count: usize,
) -> anyhow::Result<()> {
    let Some(scheme) = required.or_else(|| corpus.scheme()) else {
        return Ok(());
    };
    let name = corpus.name();
    ensure!(
        corpus.n_tokens() == 0 || corpus.label_kind() == Some(LabelKind::Chunks),
        "{name}: there are no chunk labels to check against {scheme}"
    );
    ensure!(
        ill_formed_count == 0,
        "{name}: chunks that are ill-formed in {scheme}: {ill_formed_count}"
    );
    Ok(())
}

impl Summary {
    fn to_text(&self) -> String {
        let mut sections = Vec::from_iter(self.files.iter().map(FileSummary::to_text));
        let describe_type = |name: &String| format!("{name:?} ({})", self.counts.types[name]);
        let lines = self.similar_types.iter().map(|group| {
            let types = Vec::from_iter(group.iter().map(describe_type)).join(", ");
            format!("types that differ only in case or punctuation: {types}; use --label-map to merge them\n")
        });
        sections.extend(Some(String::from_iter(lines)).filter(|text| !text.is_empty()));
        sections.join("\n")
    }
}

impl Counts {
    fn new(corpus: &Corpus) -> Self {
        let mut types = BTreeMap::<_, usize>::new();
        if corpus.has_offsets() {
            for document in corpus.passages().iter().map(Passage::document) {
                let predicted = document
                    .predicted
                    .as_ref()
                    .filter(|_| !document.is_annotated);
                for span in predicted.unwrap_or(&document.spans) {
                    *types.entry(span.label.as_str()).or_default() += 1;
                }
            }
        } else {
            for span in corpus.sentences().flat_map(|sentence| sentence.all_spans()) {
                *types.entry(span.kind).or_default() += 1;
            }
        }
        Self {
            documents: corpus.documents().count(),
            sentences: corpus.n_sentences(),
            tokens: corpus.n_tokens(),
            spans: types.values().sum(),
            types: (types.into_iter())
                .map(|(name, count)| (name.to_owned(), count))
                .collect(),
        }
    }

    fn add(&mut self, other: &Self) {
        self.documents += other.documents;
        self.sentences += other.sentences;
        self.tokens += other.tokens;
        self.spans += other.spans;
        for (name, count) in &other.types {
            *self.types.entry(name.clone()).or_default() += count;
        }
    }
}

impl FileSummary {
    fn new(corpus: &Corpus, required: Option<Scheme>) -> Self {
        let scheme = required.or_else(|| corpus.scheme());
        let labels = match (corpus.label_kind(), scheme) {
            (None, _) => "none".to_owned(),
            (Some(LabelKind::Plain), _) => "plain".to_owned(),
            (Some(LabelKind::Chunks), Some(scheme)) => format!("{scheme} chunks"),
            (Some(LabelKind::Chunks), None) => "only O".to_owned(),
        };
        let ill_formed = scheme
            .into_iter()
            .flat_map(|scheme| corpus.ill_formed(scheme));
        Self {
            file: corpus.name().to_owned(),
            layout: corpus.layout().to_string(),
            labels,
            counts: Counts::new(corpus),
            document_markers: corpus.n_document_markers(),
            ill_formed: ill_formed.map(|violation| violation.to_string()).collect(),
            warnings: corpus
                .warnings()
                .iter()
                .map(hints::format_warning)
                .collect(),
        }
    }

    fn to_text(&self) -> String {
        let facts = [
            ("layout", self.layout.clone()),
            ("tokens", self.counts.tokens.to_string()),
            ("sentences", self.counts.sentences.to_string()),
            ("document markers", self.document_markers.to_string()),
            ("spans", self.counts.spans.to_string()),
            ("labels", self.labels.clone()),
        ];
        let types =
            (self.counts.types.iter()).map(|(name, count)| (name.as_str(), count.to_string()));
        let blocks = [Block::facts(facts), Block::facts(types)];
        let report = Report {
            sections: vec![Section::new(&self.file, blocks)],
            ..Report::default()
        };
        let mut text = report.to_text();
        text += if self.ill_formed.is_empty() { "" } else { "\n" };
        text.extend(
            self.ill_formed
                .iter()
                .map(|violation| format!("{violation}\n")),
        );
        text
    }
}
