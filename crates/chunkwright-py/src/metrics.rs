//! Scores, intervals and the paired test.

use std::sync::Arc;

use bootstrap_eval::{
    Average, Bootstrap, Criterion, Interval, Measure, PairedDocuments, Ratios, Score, Scores, Side,
};
use iob_io::standoff_io::Document;
use iob_io::{LabelKind, LabelOptions, Scheme, Tag};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::convert::corpus::Corpus;
use crate::convert::documents::to_documents;
use crate::convert::labels::{Labels, detect_shared_label_kind};
use crate::convert::tokens::check_document_count;
use crate::errors::{InputError, parse_choice, to_corpus_error, to_value_error};
use crate::jobs;

/// Precision, recall and F; then the numbers of gold and of predicted chunks.
type ScoreRow = ((f64, f64, f64), u64, u64);

/// The fields of an [`Interval`], in order.
type Bounds = (f64, f64, f64, f64, f64);

#[pyclass(frozen, module = "chunkwright._native")]
pub struct Evaluation {
    evaluation: Arc<bootstrap_eval::Evaluation>,
    scores: Scores,
}

/// A [`Bootstrap`]'s samples, seed, confidence and measure.
#[derive(FromPyObject)]
struct Resampling(usize, u64, f64, String);

#[pymethods]
impl Evaluation {
    /// Strict scoring without a scheme takes that of the gold labels. `document_ids` has an ID for
    /// each sentence.
    #[new]
    fn new(
        y_true: &Bound<'_, PyAny>,
        y_pred: &Bound<'_, PyAny>,
        suffix: bool,
        strict: bool,
        scheme: Option<&str>,
        document_ids: Option<Vec<usize>>,
    ) -> PyResult<Self> {
        let scheme = scheme.map(str::parse).transpose().map_err(to_value_error)?;
        let sides = read_pair(y_true, y_pred)?;
        let [gold, predicted] = &sides;
        let options = build_label_options(&[gold, predicted], suffix);
        if let Some(document_ids) = &document_ids {
            check_document_count(document_ids.len(), gold.lengths.len())?;
        }
        y_true.py().detach(|| {
            let corpora = [gold.to_corpus(&options)?, predicted.to_corpus(&options)?];
            let mut evaluation = if options.kind == Some(LabelKind::Plain) {
                bootstrap_eval::Evaluation::per_token()
            } else if strict {
                let scheme = scheme.or_else(|| corpora.iter().find_map(|side| side.scheme()));
                let scheme = scheme.unwrap_or(Scheme::Iob2);
                (sides.iter()).try_for_each(|side| check_prefixes(side, &options, scheme))?;
                bootstrap_eval::Evaluation::strict(scheme, scheme)
            } else {
                bootstrap_eval::Evaluation::default()
            };
            for (gold, predicted) in corpora[0].sentences().zip(corpora[1].sentences()) {
                (evaluation.add(gold.labels(), predicted.labels())).map_err(to_value_error)?;
            }
            if let Some(document_ids) = document_ids {
                // The corpora omit the empty sentences.
                let pairs = document_ids.into_iter().zip(&gold.lengths);
                let ids = pairs.filter_map(|(id, &length)| (length > 0).then_some(id));
                evaluation
                    .set_documents(ids.collect())
                    .map_err(to_value_error)?;
            }
            Ok(evaluation.into())
        })
    }

    /// Each side is a corpus, or texts with their spans.
    #[staticmethod]
    fn from_offsets(
        y_true: &Bound<'_, PyAny>,
        y_pred: &Bound<'_, PyAny>,
        overlap: bool,
    ) -> PyResult<Self> {
        let (gold, predicted) = (
            SpanSource::read("y_true", y_true)?,
            SpanSource::read("y_pred", y_pred)?,
        );
        jobs::run(y_true.py(), move |_| {
            let predicted = match (&gold, predicted) {
                (SpanSource::Corpus(gold), SpanSource::Corpus(corpus)) if !corpus.has_offsets() => {
                    let predictions = Arc::unwrap_or_clone(corpus).into_predictions(gold);
                    SpanSource::Corpus(Arc::new(predictions.map_err(to_corpus_error)?))
                }
                (_, predicted) => predicted,
            };
            let (gold, predicted) = (gold.into_documents()?, predicted.into_documents()?);
            let paired = Side::from_gold("y_true", &gold).and_then(|gold| {
                PairedDocuments::new(gold, Side::from_predictions("y_pred", &predicted)?)
            });
            let paired = paired.map_err(|error| InputError::new_err(error.to_string()))?;
            Ok(paired
                .with_criterion(to_criterion(overlap))
                .evaluate()
                .into())
        })
    }

    /// The summary as JSON, with intervals if `resampling` is given.
    fn summarise(&self, py: Python<'_>, resampling: Option<Resampling>) -> PyResult<String> {
        let bootstrap = resampling.map(Resampling::into_bootstrap).transpose()?;
        let evaluation = Arc::clone(&self.evaluation);
        jobs::run(py, move |_| {
            let summary = evaluation.summarise(bootstrap.as_ref());
            serde_json::to_string(&summary.map_err(to_value_error)?).map_err(to_value_error)
        })
    }

    fn accuracy(&self) -> f64 {
        self.scores.accuracy
    }

    /// `"sentence"` or `"document"`.
    fn resampling_unit(&self) -> String {
        self.evaluation.resampling().unit.to_string()
    }

    fn by_type(&self, zero_division: f64) -> Vec<(&str, ScoreRow)> {
        let types = self.scores.by_type.iter();
        types
            .map(|(kind, score)| {
                (
                    kind.as_str(),
                    to_score_row(score.ratios(zero_division), score),
                )
            })
            .collect()
    }

    fn average(&self, average: &str, zero_division: f64) -> PyResult<ScoreRow> {
        let averages = [
            ("micro", Average::Micro),
            ("macro", Average::Macro),
            ("weighted", Average::Weighted),
        ];
        let average = parse_choice("average", average, &averages)?;
        let ratios = self.scores.average(average, zero_division);
        Ok(to_score_row(ratios, &self.scores.overall))
    }

    fn interval(
        &self,
        py: Python<'_>,
        kind: Option<String>,
        resampling: Resampling,
    ) -> PyResult<Bounds> {
        let (evaluation, bootstrap) = (Arc::clone(&self.evaluation), resampling.into_bootstrap()?);
        jobs::run(py, move |_| {
            let interval = match kind {
                Some(kind) => evaluation.type_interval(&kind, &bootstrap),
                None => evaluation.interval(&bootstrap),
            };
            interval.map(to_bounds).map_err(to_value_error)
        })
    }

    /// The interval of the difference, and the p-value.
    fn compare(
        &self,
        py: Python<'_>,
        other: &Self,
        resampling: Resampling,
    ) -> PyResult<(Bounds, f64)> {
        let [first, second] = [self, other].map(|side| Arc::clone(&side.evaluation));
        let bootstrap = resampling.into_bootstrap()?;
        jobs::run(py, move |_| {
            let result =
                bootstrap_eval::compare(&first, &second, &bootstrap).map_err(to_value_error)?;
            Ok((to_bounds(result.difference), result.p_value))
        })
    }
}

impl From<bootstrap_eval::Evaluation> for Evaluation {
    fn from(evaluation: bootstrap_eval::Evaluation) -> Self {
        Self {
            scores: evaluation.scores(),
            evaluation: Arc::new(evaluation),
        }
    }
}

/// One side of scoring by offsets.
enum SpanSource {
    Corpus(Arc<iob_io::Corpus>),
    Documents(Vec<Document>),
}

impl SpanSource {
    fn read(argument: &'static str, value: &Bound<'_, PyAny>) -> PyResult<Self> {
        if let Ok(corpus) = value.cast::<Corpus>() {
            return Ok(Self::Corpus(Arc::clone(&corpus.get().0)));
        }
        let mut documents = to_documents(value.extract()?, argument)?;
        // Equal texts then pair by index, even if one of them is unannotated.
        for (index, document) in documents.iter_mut().enumerate() {
            document.name = format!("texts[{index}]");
        }
        Ok(Self::Documents(documents))
    }

    fn into_documents(self) -> PyResult<Vec<Document>> {
        match self {
            Self::Corpus(corpus) => {
                corpus.require_labels().map_err(to_corpus_error)?;
                Ok(corpus.to_documents())
            }
            Self::Documents(documents) => Ok(documents),
        }
    }
}

pub fn to_criterion(overlap: bool) -> Criterion {
    if overlap {
        Criterion::Overlap
    } else {
        Criterion::Exact
    }
}

/// Each chunk's type, first token and last token, counting one position between sentences.
#[pyfunction]
pub fn extract_entities(
    seq: &Bound<'_, PyAny>,
    suffix: bool,
) -> PyResult<Vec<(String, usize, usize)>> {
    let labels = Labels::read("seq", seq)?;
    let corpus = labels.to_corpus(&build_label_options(&[&labels], suffix))?;
    let mut entities = Vec::new();
    for sentence in corpus.sentences() {
        // Lines count in the same way, but from 1.
        let position = |token_idx| sentence.line(token_idx) - 1;
        for span in sentence.spans() {
            entities.push((
                span.kind.to_owned(),
                position(span.start),
                position(span.end - 1),
            ));
        }
    }
    Ok(entities)
}

/// Gold labels as lists, with their shape checked.
#[pyfunction]
pub fn read_gold_lists<'py>(y_true: &Bound<'py, PyAny>) -> PyResult<Vec<Bound<'py, PyList>>> {
    Labels::read("y_true", y_true)?.to_lists(y_true.py())
}

/// Gold and predicted labels as lists, if their sentence lengths are equal.
#[pyfunction]
pub fn read_paired_lists<'py>(
    y_true: &Bound<'py, PyAny>,
    y_pred: &Bound<'py, PyAny>,
) -> PyResult<[Vec<Bound<'py, PyList>>; 2]> {
    let [gold, predicted] = read_pair(y_true, y_pred)?;
    Ok([
        gold.to_lists(y_true.py())?,
        predicted.to_lists(y_true.py())?,
    ])
}

fn read_pair(y_true: &Bound<'_, PyAny>, y_pred: &Bound<'_, PyAny>) -> PyResult<[Labels; 2]> {
    let (gold, predicted) = (
        Labels::read("y_true", y_true)?,
        Labels::read("y_pred", y_pred)?,
    );
    (predicted.location).check_lengths(&predicted.lengths, gold.location, &gold.lengths)?;
    Ok([gold, predicted])
}

impl Resampling {
    fn into_bootstrap(self) -> PyResult<Bootstrap> {
        let Self(samples, seed, confidence, measure) = self;
        let measures = [
            ("f1", Measure::F1),
            ("precision", Measure::Precision),
            ("recall", Measure::Recall),
        ];
        Ok(Bootstrap {
            samples,
            seed,
            confidence,
            measure: parse_choice("measure", &measure, &measures)?,
        })
    }
}

/// With `suffix`, `PER-B` is read as `B-PER`.
fn build_label_options(all: &[&Labels], suffix: bool) -> LabelOptions {
    let names = all.iter().flat_map(|labels| labels.names.names());
    let prefixed = names.filter(|_| suffix).filter_map(|name| {
        let (kind, prefix) = name.rsplit_once('-')?;
        let prefixed = format!("{prefix}-{kind}");
        Tag::parse(&prefixed).prefix()?;
        Some((name.to_owned(), prefixed))
    });
    let options = LabelOptions {
        map: prefixed.collect(),
        ..LabelOptions::default()
    };
    detect_shared_label_kind(all, options)
}

/// Labels of another scheme would all be discarded, and the score would look like a poor model's.
fn check_prefixes(labels: &Labels, options: &LabelOptions, scheme: Scheme) -> PyResult<()> {
    for name in labels.names.names() {
        let prefix = Tag::parse(options.map.get(name).map_or(name, String::as_str)).prefix();
        if prefix.is_some_and(|prefix| !scheme.prefixes().contains(&prefix)) {
            let message = format!("the label {name:?} is not of the scheme {scheme}");
            return Err(labels.locate_label(name).error(message));
        }
    }
    Ok(())
}

fn to_score_row(ratios: Ratios, counts: &Score) -> ScoreRow {
    let ratios = (ratios.precision, ratios.recall, ratios.f1);
    (ratios, counts.gold, counts.predicted)
}

fn to_bounds(interval: Interval) -> Bounds {
    let Interval {
        observed,
        mean,
        half_width,
        low,
        high,
    } = interval;
    (observed, mean, half_width, low, high)
}
