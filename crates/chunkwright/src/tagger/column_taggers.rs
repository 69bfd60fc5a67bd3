//! The feature columns that a tagger reads: checking them, and predicting them for bare words.

use std::borrow::Cow;
use std::collections::BTreeSet;

use instances::{FastMap, Vocabulary};
use iob_io::{Corpus, ErrorKind, LabelColumn, LabelKind, LabelOptions, ReadOptions, Reader, Tag};
use serde::{Deserialize, Serialize};
use windowing::{DocumentCount, DocumentIndex, MIN_DOCUMENTS, Resources, is_identifier};

use super::BaseTagger;
use crate::file::{Fault, LazyDecoded};
use crate::{Error, Hint, Observer, Recipe, Tagger};

/// A column with more values, such as lemmas, is not predicted: time grows with their square.
const MAX_VALUES: usize = 128;
/// A column tagger learns from an even sample of about this many tokens at most.
const MAX_TOKENS: usize = 100_000;
/// The number of tokens that `check_not_gold` examines.
const TOKENS_CHECKED: usize = 2000;

/// Where the feature columns of a file come from. Those of running text are always predicted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Columns {
    /// The file has them.
    #[default]
    Given,
    /// Only its tokens are read.
    Predicted,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct FeatureColumn {
    /// The model's types and `O`, as far as this column had them in training too.
    pub shared_types: BTreeSet<String>,
    pub n_values: usize,
    pub tagger: Option<LazyDecoded<BaseTagger>>,
    /// The labels of `tagger`, which are needed before it is decoded.
    pub values: Vec<String>,
}

impl FeatureColumn {
    pub fn new(
        shared_types: BTreeSet<String>,
        n_values: usize,
        tagger: Option<&BaseTagger>,
    ) -> Result<Self, Fault> {
        let values = tagger
            .iter()
            .flat_map(|tagger| tagger.labelling.vocabulary.names());
        Ok(Self {
            shared_types,
            n_values,
            values: values.map(str::to_owned).collect(),
            tagger: tagger.map(LazyDecoded::new).transpose()?,
        })
    }

    /// A copy whose tagger, if it is from format version 1, holds its feature values as hashes.
    pub fn to_concealed(&self) -> Result<Self, Error> {
        let mut column = self.clone();
        if let Some(packed) = &mut column.tagger
            && !packed.get()?.encoder.is_concealed()
        {
            *packed = LazyDecoded::new(&packed.get()?.to_concealed()?)?;
        }
        Ok(column)
    }
}

impl Tagger {
    /// A copy of the tokens of `corpus`, with the feature columns that the model predicts for them.
    ///
    /// # Errors
    /// [`Error::Columns`] if the model has no tagger for one of them.
    pub fn predict_columns(&self, corpus: &Corpus) -> Result<Corpus, Error> {
        if corpus.n_tokens() == 0 {
            return Ok(corpus.clone());
        }
        let mut completed = corpus.with_first_columns(1);
        if self.describe_unpredictable_column().is_some() {
            return Err(self.make_too_few_columns_error(&completed));
        }
        for column in 1..self.n_columns() {
            let cells = match self.column_tagger(column) {
                Some(tagger) => tagger.get()?.tag(corpus)?,
                None => vec![Cow::Borrowed("_"); corpus.n_tokens()],
            };
            completed = completed.with_column(cells.iter().map(AsRef::as_ref))?;
        }
        Ok(completed)
    }

    /// `options` for reading input to this model: running text is recognised and cut as in training, and a column after
    /// those that the model reads is never a feature.
    pub fn read_options(&self, options: &ReadOptions, columns: Columns) -> ReadOptions {
        let mut options = options.clone();
        options.segmenter = self.segmenter.clone();
        let values = self.columns.iter().flat_map(|column| &column.values);
        let known_cells = BTreeSet::from_iter(values.map(String::as_str).chain(self.types()));
        options.known_cells = known_cells.into_iter().map(str::to_owned).collect();
        if options.label_column == LabelColumn::Auto {
            options.label_column = LabelColumn::After(match columns {
                Columns::Given => self.n_columns(),
                Columns::Predicted => 1,
            });
        }
        options
    }

    /// Reads all of an input that was opened with [`read_options`](Self::read_options).
    ///
    /// # Errors
    /// If it is malformed, or lacks a column that is not to be predicted or cannot be.
    pub fn read(&self, reader: Reader<'_>, columns: Columns) -> Result<Corpus, Error> {
        let corpus = reader
            .read_all()
            .map_err(|error| self.convert_read_error(error))?;
        match columns {
            Columns::Given => Ok(corpus),
            Columns::Predicted => self.predict_columns(&corpus),
        }
    }

    pub(crate) fn convert_read_error(&self, error: iob_io::Error) -> Error {
        if error.kind() != ErrorKind::Mismatch {
            return error.into();
        }
        let line = error
            .line()
            .map_or_else(String::new, |line| format!(", line {line}"));
        self.make_columns_error(format!(
            "{}{line}: {} by the model",
            error.file(),
            error.message()
        ))
    }

    /// The corpus with all columns that the model reads.
    pub(crate) fn ensure_feature_columns<'a>(
        &self,
        corpus: &'a Corpus,
    ) -> Result<Cow<'a, Corpus>, Error> {
        if corpus.n_columns() >= self.n_columns() {
            (1..self.n_columns()).try_for_each(|column| self.check_not_gold(corpus, column))?;
            return Ok(Cow::Borrowed(corpus));
        }
        if corpus.n_tokens() == 0 {
            return Ok(Cow::Borrowed(corpus));
        }
        if is_text(corpus) {
            return self.predict_columns(corpus).map(Cow::Owned);
        }
        Err(self.make_too_few_columns_error(corpus))
    }

    pub(crate) fn learn_columns(
        &self,
        corpus: &Corpus,
        observer: Observer<'_>,
    ) -> Result<Vec<FeatureColumn>, Error> {
        let types = self.types();
        let learn = |column| {
            let mut values = Vocabulary::default();
            cells(corpus, column).for_each(|cell| _ = values.intern(cell));
            let shared = values.names().map(|value| self.type_of(value));
            let is_required = self.recipe().column_taggers && self.reads(column);
            let tagger = (is_required && values.len() <= MAX_VALUES)
                .then(|| train_column(corpus, column, observer));
            let shared_types = shared
                .filter(|kind| types.contains(kind))
                .map(str::to_owned)
                .collect();
            Ok(FeatureColumn::new(
                shared_types,
                values.len(),
                tagger.transpose()?.as_ref(),
            )?)
        };
        (1..self.n_columns()).map(learn).collect()
    }

    /// Why running text cannot be tagged, if it cannot.
    pub(crate) fn describe_unpredictable_column(&self) -> Option<String> {
        let is_missing = |&column: &usize| match self.columns.get(column - 1) {
            Some(known) => known.tagger.is_none() && self.reads(column),
            None => true,
        };
        let column = (1..self.n_columns()).find(is_missing)?;
        let n_values = self
            .columns
            .get(column - 1)
            .map_or(0, |known| known.n_values);
        let reason = if n_values > MAX_VALUES {
            format!("it has {n_values} values, and the limit is {MAX_VALUES}")
        } else {
            "it was trained without a tagger for it".to_owned()
        };
        Some(format!(
            "the model cannot predict column {}: {reason}",
            column + 1
        ))
    }

    fn column_tagger(&self, column: usize) -> Option<&LazyDecoded<BaseTagger>> {
        self.columns.get(column - 1)?.tagger.as_ref()
    }

    /// Rules and document features only tell the last column that they read, so all before it count.
    fn reads(&self, column: usize) -> bool {
        let mut sources = self.base.encoder.window().sources();
        self.rules().any(|rules| rules.n_columns() > column)
            || sources.any(|source| {
                source.n_columns() == column + 1
                    || (source.reads_document() && source.n_columns() > column)
            })
    }

    /// Words with gold labels look like words with a feature, but for the values. Those that are
    /// the model's own types, and that the column never had in training, identify gold labels.
    fn check_not_gold(&self, corpus: &Corpus, column: usize) -> Result<(), Error> {
        let Some(FeatureColumn { shared_types, .. }) = self.columns.get(column - 1) else {
            return Ok(());
        };
        let types = self.types();
        let (mut n_gold, mut n_features, mut first) = (0, 0, None);
        for (token_idx, cell) in cells(corpus, column).take(TOKENS_CHECKED).enumerate() {
            let kind = self.type_of(cell);
            if types.contains(kind) && !shared_types.contains(kind) {
                n_gold += 1;
                first = first.or(Some((token_idx, cell)));
            } else if kind != "O" {
                n_features += 1;
            }
        }
        let Some((token_idx, label)) = first.filter(|_| n_gold > n_features) else {
            return Ok(());
        };
        let sentences = corpus.sentences();
        let mut lines = sentences.flat_map(|all| (0..all.len()).map(move |idx| all.line(idx)));
        Err(self.make_columns_error(format!(
            "{}, line {}: the model reads {} columns of tokens and features, but this has {column}, and then labels such as {label:?}",
            corpus.name(),
            lines.nth(token_idx).unwrap_or_default(),
            self.n_columns(),
        )))
    }

    /// The chunk types and `O`, or the plain labels.
    pub(crate) fn types(&self) -> BTreeSet<&str> {
        let labels = self.base.labelling.vocabulary.names();
        labels.map(|label| self.type_of(label)).collect()
    }

    fn type_of<'a>(&self, label: &'a str) -> &'a str {
        match self.scheme() {
            Some(_) => Tag::parse(label).kind().unwrap_or("O"),
            None => label,
        }
    }

    fn make_too_few_columns_error(&self, corpus: &Corpus) -> Error {
        self.make_columns_error(format!(
            "{}: the model reads {} columns of tokens and features, but this has {}",
            corpus.name(),
            self.n_columns(),
            corpus.n_columns()
        ))
    }

    /// Adds to `message` how to get the missing columns, or why they cannot be predicted.
    fn make_columns_error(&self, message: String) -> Error {
        match self.describe_unpredictable_column() {
            Some(obstacle) => Error::Columns {
                needed: self.n_columns(),
                message: format!("{message}; {obstacle}"),
                hint: None,
            },
            None => Error::Columns {
                needed: self.n_columns(),
                message,
                hint: Some(Hint::new(
                    "predict-columns",
                    "to have the model predict the features",
                )),
            },
        }
    }
}

/// Whether it was read from text with offsets, which cannot have feature columns.
pub(crate) fn is_text(corpus: &Corpus) -> bool {
    corpus.layout().format.has_text()
}

fn train_column(
    corpus: &Corpus,
    column: usize,
    observer: Observer<'_>,
) -> Result<BaseTagger, Error> {
    let step = corpus.n_tokens() as f64 / MAX_TOKENS as f64;
    let chosen = (0..).map(|idx| (f64::from(idx) * step.max(1.0)) as usize);
    let sample = corpus.select(chosen.take_while(|&idx| idx < corpus.n_sentences()))?;
    let options = LabelOptions {
        kind: Some(LabelKind::Plain),
        // What a map gives is not checked, so `_` and `-` are values like any other.
        map: ["", "-", "_"]
            .map(|value| (value.to_owned(), value.to_owned()))
            .into(),
        ..LabelOptions::default()
    };
    let private = find_private_values(corpus, column);
    let labels = cells(&sample, column).map(|cell| if private.contains(cell) { "_" } else { cell });
    let words = sample.with_first_columns(1).with_labels(labels, &options)?;
    let (recipe, resources) = (Recipe::for_column(), Resources::default());
    BaseTagger::train(&recipe, &words, &resources, observer)
}

/// The values of `column` that must not become a column tagger's labels, which are stored as text:
/// the rare ones. In a corpus of too few documents for any value to be common, a value is taken for a
/// category, such as a part of speech, unless it is an identifier or repeats one of the words.
fn find_private_values(corpus: &Corpus, column: usize) -> BTreeSet<&str> {
    let documents = DocumentIndex::new(corpus);
    let mut counts = FastMap::<&str, DocumentCount>::default();
    for (token_idx, cell) in cells(corpus, column).enumerate() {
        documents.count_occurrence(token_idx, counts.entry(cell).or_default());
    }
    counts.retain(|_, count| count.is_rare());
    if documents.document_count() < MIN_DOCUMENTS {
        let words = cells(corpus, 0).filter(|word| word.contains(char::is_alphanumeric));
        let words = BTreeSet::from_iter(words.map(str::to_lowercase));
        counts.retain(|value, _| is_identifier([*value]) || words.contains(&value.to_lowercase()));
    }
    counts.into_keys().collect()
}

fn cells(corpus: &Corpus, column: usize) -> impl Iterator<Item = &str> {
    corpus
        .sentences()
        .flat_map(move |sentence| sentence.column(column))
}
