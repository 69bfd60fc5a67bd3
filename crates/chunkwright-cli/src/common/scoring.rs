//! What `eval` and `compare` share: pairing files, and resampling.

use std::path::Path;

use bootstrap_eval::{Bootstrap, Criterion, Paired, PairedDocuments};
use clap::Args;
use iob_io::{Alignment, Column, Corpus, LabelColumn, Passage, ReadOptions, Scheme, WarningKind};

use super::input::{self, ReadArguments};
use super::messages;
use super::pairing::Pairing;

// Flatten this into a subcommand's arguments.
#[derive(Args)]
pub struct ScoringArguments {
    /// Leave out chunks that break their tag scheme, where conlleval would count them
    #[arg(long)]
    strict: bool,
    /// Count a span as correct if it overlaps a gold span of its type; each is in at most one pair
    #[arg(long)]
    overlap: bool,
    /// The tag scheme of both sides, such as IOB2 or BIOES [default: detected for each]
    #[arg(long, value_name = "NAME")]
    scheme: Option<Scheme>,
    /// Pair the rows of two files even where their tokens differ
    #[arg(long)]
    by_position: bool,
    /// The gold labels [default: the column with the same labels as the predictions, or the gold file's label column]
    #[arg(long, value_name = "COLUMN", allow_negative_numbers = true)]
    gold_column: Option<Column>,
    /// The predicted labels [default: the last column]
    #[arg(long, value_name = "COLUMN", allow_negative_numbers = true)]
    predicted_column: Option<Column>,
    /// The number of resampled test sets
    #[arg(long, value_name = "N", default_value_t = Bootstrap::default().samples as u64, value_parser = clap::value_parser!(u64).range(1..=Bootstrap::MAX_SAMPLES as u64))]
    samples: u64,
    /// The share of samples inside an interval
    #[arg(long, value_name = "SHARE", default_value_t = Bootstrap::default().confidence, value_parser = parse_confidence)]
    confidence: f64,
    /// Resample sentences even if a file marks 20 or more documents, which are resampled by default
    #[arg(long)]
    resample_sentences: bool,
    /// Decides the samples
    #[arg(long, value_name = "N", default_value_t = Bootstrap::default().seed)]
    seed: u64,
    #[command(flatten)]
    read: ReadArguments,
}

impl ScoringArguments {
    pub fn to_bootstrap(&self) -> Bootstrap {
        Bootstrap {
            samples: self.samples as usize,
            seed: self.seed,
            confidence: self.confidence,
            ..Bootstrap::default()
        }
    }

    /// Reads a file of gold labels.
    pub fn read_gold(&self, path: &Path) -> anyhow::Result<Corpus> {
        read_and_log(path, &self.build_label_options(self.gold_column.as_ref()))
    }

    /// Pairs a file's predictions with `gold` or, without that, with its own gold labels.
    pub fn read_pair(&self, gold: Option<Corpus>, path: &Path) -> anyhow::Result<Pairing> {
        let options = self.build_label_options(self.predicted_column.as_ref());
        let pairing = match gold {
            Some(gold) => self.pair_corpora(gold, read_and_log(path, &options)?)?,
            None => self.read_tagged(path, options)?,
        };
        let criterion = if self.overlap {
            Criterion::Overlap
        } else {
            Criterion::Exact
        };
        Ok(pairing.configure(criterion, self.resample_sentences))
    }

    fn pair_corpora(&self, gold: Corpus, predicted: Corpus) -> anyhow::Result<Pairing> {
        let offset_count = usize::from(gold.has_offsets()) + usize::from(predicted.has_offsets());
        // Only tags can break a scheme.
        let checks_tags = offset_count == 1 && self.strict;
        if self.by_position {
            return Ok(self.configure_tokens(Paired::new(gold, predicted, Alignment::Position)?));
        }
        if offset_count == 0 || checks_tags {
            return Ok(self.configure_tokens(Paired::new(gold, predicted, Alignment::Tokens)?));
        }
        let predicted = match predicted.has_offsets() {
            true => predicted,
            false => predicted.into_predictions(&gold)?,
        };
        gold.require_labels()?;
        predicted.require_labels()?;
        let paired = PairedDocuments::from_corpora(&gold, &predicted)?;
        if paired.unscored_count() > 0 {
            messages::log_warning(format_args!(
                "{}: the text of {} of its documents is not annotated in {}, so they are not scored",
                predicted.name(),
                paired.unscored_count(),
                gold.name()
            ));
        }
        Ok(Pairing::Offsets(paired))
    }

    /// Reads a file with both gold and predicted labels.
    fn read_tagged(&self, path: &Path, mut options: ReadOptions) -> anyhow::Result<Pairing> {
        let gold_column = self.gold_column.clone().map(|column| vec![column]);
        options.feature_columns = gold_column.or(self.read.to_options().feature_columns);
        let corpus = input::read_corpus_silently(path, &options)?;
        log_warnings(&corpus);
        let has_both = |passage: &Passage| {
            passage.document().is_annotated && passage.document().predicted.is_some()
        };
        if corpus.has_offsets() && corpus.passages().iter().any(has_both) {
            log_layout(&corpus);
            return Ok(Pairing::Offsets(PairedDocuments::from_corpora(
                &corpus, &corpus,
            )?));
        }
        let logged_warnings = corpus.warnings().to_vec();
        let paired = Paired::from_columns(corpus, &options.labels)?;
        log_layout(paired.predicted());
        let gold_warnings = paired.gold().warnings().iter();
        gold_warnings
            .filter(|warning| !logged_warnings.contains(warning))
            .for_each(input::log_warning);
        Ok(self.configure_tokens(paired))
    }

    fn configure_tokens(&self, mut paired: Paired) -> Pairing {
        if let Some(scheme) = self.scheme {
            paired = paired.with_scheme(scheme);
        }
        // An option that names a column asks for that layer alone.
        let names_label = matches!(self.read.to_options().label_column, LabelColumn::At(_));
        if names_label || self.gold_column.is_some() || self.predicted_column.is_some() {
            paired = paired.without_inner_layers();
        }
        Pairing::Tokens(Box::new(paired.strict(self.strict)))
    }

    fn build_label_options(&self, column: Option<&Column>) -> ReadOptions {
        let options = self.read.to_options();
        ReadOptions {
            label_column: column
                .cloned()
                .map_or(options.label_column, LabelColumn::At),
            feature_columns: Some(Vec::new()),
            ..options
        }
    }
}

fn read_and_log(path: &Path, options: &ReadOptions) -> anyhow::Result<Corpus> {
    let corpus = input::read_corpus_silently(path, options)?;
    log_layout(&corpus);
    log_warnings(&corpus);
    Ok(corpus)
}

/// Omits the warning about spans that cannot be learned, since those are scored.
fn log_warnings(corpus: &Corpus) {
    let warnings = corpus.warnings().iter();
    warnings
        .filter(|warning| warning.kind() != WarningKind::UnlearnableSpans)
        .for_each(input::log_warning);
}

/// Omits the tag schemes, which the report prints.
fn log_layout(corpus: &Corpus) {
    // Standard error is unbuffered, so `format_args!` would make one system call per argument.
    messages::log_note(format!("{}: {}", corpus.name(), corpus.layout()));
}

fn parse_confidence(text: &str) -> Result<f64, &'static str> {
    let confidence = text
        .parse()
        .ok()
        .filter(|&confidence| confidence > 0.0 && confidence < 1.0);
    confidence.ok_or("give a number between 0 and 1, such as 0.95")
}
