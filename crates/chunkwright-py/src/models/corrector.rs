//! Learning and applying correction rules.

use std::path::PathBuf;
use std::sync::Arc;

use chunkwright::file::{Fault, Format, write_atomically};
use iob_io::{LabelKind, LabelOptions};
use ntpc::stored::CorrectorV1;
use ntpc::{Correction, Rules};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::convert::corpus::Corpus;
use crate::convert::labels::{Labels, detect_shared_label_kind, to_label_lists};
use crate::convert::location::Location;
use crate::convert::resources::{ResourceFiles, parse_file};
use crate::convert::tokens::Tokens;
use crate::convert::training_options::OptionValues;
use crate::errors::{to_io_error, to_model_error, to_value_error};
use crate::jobs;

const FORMAT: Format = Format {
    name: "pickled corrector",
    tag: *b"PCOR",
    version: 2,
};

/// A sentence and a token in it, the labels before and after, and the rule.
type Change = (usize, usize, String, String, usize);

#[pyclass(frozen, module = "chunkwright._native")]
pub struct Corrector(pub Arc<ntpc::Corrector>);

#[pymethods]
impl Corrector {
    #[new]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        let payload = FORMAT.read_payload(bytes).map_err(to_model_error)?;
        let corrector = match payload.version() {
            1 => {
                let stored: CorrectorV1 = payload.decode().map_err(to_model_error)?;
                stored.try_into().map_err(to_model_error)?
            }
            2 => payload.decode().map_err(to_model_error)?,
            version => return Err(to_model_error(Fault::Unsupported(version))),
        };
        Ok(Self(Arc::new(corrector)))
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((FORMAT.encode(&*self.0).map_err(to_model_error)?,))
    }

    #[staticmethod]
    fn learn(
        tokens: &Bound<'_, PyAny>,
        documents: &Bound<'_, PyAny>,
        gold: &Bound<'_, PyAny>,
        predicted: &Bound<'_, PyAny>,
        options: &Bound<'_, PyDict>,
        n_folds: Option<usize>,
        resources: ResourceFiles,
    ) -> PyResult<Self> {
        let (py, tokens) = (tokens.py(), Tokens::read(tokens, documents)?);
        let (gold, predicted) = (
            Labels::read("gold", gold)?,
            Labels::read("predicted", predicted)?,
        );
        let values = OptionValues::from_dict(options)?;
        jobs::run(py, move |cancellation| {
            let label_options =
                detect_shared_label_kind(&[&gold, &predicted], LabelOptions::default());
            let corpus = tokens.with_labels(&gold, &label_options)?;
            let predicted = tokens.with_labels(&predicted, &label_options)?;
            let predicted = windowing::Labels::new(&predicted).map_err(to_value_error)?;
            let (choices, resources) = (values.parse()?, resources.read()?);
            let mut settings = choices.correction.unwrap_or_default().rules;
            settings.seed = choices.seed;
            settings.n_folds = n_folds.unwrap_or(settings.n_folds);
            let corrector = (settings.fit_with(&corpus, &predicted, &resources, |_| {
                cancellation.to_control_flow()
            }))
            .and_then(|rules| ntpc::Corrector::new(rules, &resources, Some(&corpus)));
            let corrector = corrector.map_err(|error| locate_error(&tokens, error))?;
            Ok(Self(Arc::new(corrector)))
        })
    }

    #[staticmethod]
    fn load(
        py: Python<'_>,
        path: PathBuf,
        resources: ResourceFiles,
        training: Option<&Corpus>,
    ) -> PyResult<Self> {
        let training = training.map(|corpus| Arc::clone(&corpus.0));
        jobs::run(py, move |_| {
            let rules = parse_file(&path, Rules::from_bytes)?.map_err(to_model_error)?;
            let corrector = ntpc::Corrector::new(rules, &resources.read()?, training.as_deref());
            Ok(Self(Arc::new(corrector.map_err(to_value_error)?)))
        })
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        let text = self.0.rules().to_string();
        write_atomically(&path, text.as_bytes()).map_err(|cause| to_io_error(&path, &cause))
    }

    /// Each rule, with its corrections and errors in learning if they are known.
    fn rules(&self) -> Vec<(String, Option<u32>, Option<u32>)> {
        let rule = |rule: ntpc::Rule<'_>| {
            let counts = rule
                .counts()
                .map(|counts| (counts.corrections, counts.errors));
            let (corrections, errors) = counts.unzip();
            (rule.to_string(), corrections, errors)
        };
        self.0.rules().iter().map(rule).collect()
    }

    /// The corrected labels, and the changes that led to them.
    fn apply<'py>(
        &self,
        tokens: &Bound<'py, PyAny>,
        documents: &Bound<'py, PyAny>,
        predicted: &Bound<'py, PyAny>,
    ) -> PyResult<(Vec<Bound<'py, PyList>>, Vec<Change>)> {
        let (py, tokens) = (tokens.py(), Tokens::read(tokens, documents)?);
        let predicted = Labels::read("predicted", predicted)?;
        let (corrector, sentences) = (Arc::clone(&self.0), tokens.sentences());
        let n_tokens = tokens.corpus.n_tokens();
        let Correction { labels, changes } = jobs::run_sized(py, n_tokens, move |_| {
            apply_rules(&corrector, &tokens, &predicted)
        })?;
        let starts: Vec<usize> = sentences.iter().map(|rows| rows.start).collect();
        let name = |symbol| {
            labels
                .vocabulary
                .name(symbol)
                .unwrap_or_default()
                .to_owned()
        };
        let changes = changes.iter().map(|change| {
            let sentence = starts.partition_point(|&start| start <= change.token_idx) - 1;
            let token = change.token_idx - starts[sentence];
            (
                sentence,
                token,
                name(change.from),
                name(change.to),
                change.rule_idx,
            )
        });
        let lists = to_label_lists(py, &labels.vocabulary, &labels.symbols, &sentences)?;
        Ok((lists, changes.collect()))
    }
}

fn apply_rules(
    corrector: &ntpc::Corrector,
    tokens: &Tokens,
    predicted: &Labels,
) -> PyResult<Correction> {
    let rules = corrector.rules();
    tokens.require_columns(rules.n_columns(), "")?;
    let options = LabelOptions {
        kind: Some(
            rules
                .scheme()
                .map_or(LabelKind::Plain, |_| LabelKind::Chunks),
        ),
        ..LabelOptions::default()
    };
    let corpus = tokens.with_labels(predicted, &options)?;
    let mut labels = windowing::Labels {
        vocabulary: instances::Vocabulary::default(),
        symbols: Vec::new(),
    };
    if corpus.n_tokens() > 0 {
        labels = windowing::Labels::new(&corpus).map_err(to_value_error)?;
    }
    (corrector.apply(&corpus, &labels)).map_err(|error| locate_error(tokens, error))
}

fn locate_error(tokens: &Tokens, error: ntpc::Error) -> PyErr {
    match error {
        ntpc::Error::Scheme {
            line,
            label,
            scheme,
            ..
        } => (tokens.locate_line(Location::of_argument("predicted"), Some(line))).error(format!(
            "{label:?} is not a label of {scheme}, the scheme of the rules"
        )),
        _ => to_value_error(error),
    }
}
