//! The CRF, with names for its attributes and labels.

use std::collections::VecDeque;
use std::sync::{Arc, mpsc};

use chunkwright::file::Format;
use chunkwright::file::stored::CrfWeights;
use instances::{Groups, SparseRows, Vocabulary};
use loglinear::{Algorithm, CrfData, Examples, Settings, Start, Workspace};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyList, PyString};

use crate::convert::feature_dicts::{self, Batch, Zeros};
use crate::convert::labels::{Labels, to_label_list, to_py_strings};
use crate::convert::location::Location;
use crate::errors::{parse_choice, to_model_error, to_value_error};
use crate::jobs::Job;

const FORMAT: Format = Format {
    name: "pickled CRF",
    tag: *b"PCRF",
    version: 1,
};

/// The maximum number of batches that are read but not yet decoded.
const MAX_PENDING_BATCHES: usize = 16;

/// What a pickle holds in format version 1: the attributes, the labels and the weights.
type PickleV1<Names> = (Names, Names, CrfWeights);

#[pyclass(frozen, module = "chunkwright._native")]
pub struct Crf {
    model: Arc<Model>,
    #[pyo3(get)]
    labels: Vec<Py<PyString>>,
    state_features: PyOnceLock<Py<PyDict>>,
}

struct Model {
    attributes: Vocabulary,
    labels: Vocabulary,
    crf: loglinear::Crf,
}

/// The estimator's parameters. `None` is the default.
#[derive(FromPyObject)]
struct EstimatorParameters {
    algorithm: Option<String>,
    c1: Option<f64>,
    c2: Option<f64>,
    c: Option<f64>,
    delta: Option<f64>,
    max_iterations: Option<usize>,
    min_freq: Option<f64>,
    #[pyo3(from_py_with = PyAnyMethods::is_truthy)]
    all_possible_states: bool,
    #[pyo3(from_py_with = PyAnyMethods::is_truthy)]
    all_possible_transitions: bool,
    random_state: u64,
}

/// Training rows with interned attributes.
#[derive(Default)]
struct EncodedDataset {
    attributes: Vocabulary,
    rows: SparseRows,
    lengths: Vec<usize>,
}

#[pymethods]
impl Crf {
    #[new]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        let model = py.detach(|| {
            let (attributes, labels, weights): PickleV1<Vocabulary> =
                FORMAT.decode(bytes).map_err(to_model_error)?;
            Model::new(attributes, labels, weights.0)
        })?;
        Ok(Self::from_model(py, model))
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        let model = &self.model;
        let saved: PickleV1<&Vocabulary> = (
            &model.attributes,
            &model.labels,
            CrfWeights(model.crf.to_data()),
        );
        Ok((FORMAT.encode(&saved).map_err(to_model_error)?,))
    }

    /// Calls `report` with the number and the loss of each iteration.
    #[staticmethod]
    fn fit(
        x: &Bound<'_, PyAny>,
        y: &Bound<'_, PyAny>,
        parameters: EstimatorParameters,
        report: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let py = x.py();
        let settings = parameters.to_settings()?;
        let data = EncodedDataset::read(x)?;
        let labels = Labels::read("y", y)?;
        (labels.location).check_lengths(
            &labels.lengths,
            Location::of_argument("X"),
            &data.lengths,
        )?;
        let (sender, reports) = mpsc::channel();
        let job = Job::start(py, move |cancellation| {
            let sentences = labels.sentences();
            let crf = Examples::new(&data.rows, &labels.symbols, &sentences).and_then(|examples| {
                settings.fit_crf_with(&examples, Start::Cold, |progress| {
                    let _ = sender.send((progress.iteration, progress.loss));
                    cancellation.to_control_flow()
                })
            });
            let mut weights = crf.map_err(to_value_error)?.to_data();
            let attributes = remove_unweighted_attributes(&data.attributes, &mut weights);
            Model::new(attributes, labels.names, weights)
        })?;
        let forward = || (reports.try_iter()).try_for_each(|args| report.call1(args).map(drop));
        Ok(Self::from_model(py, job.wait_with(py, forward)??))
    }

    fn predict<'py>(&self, x: &Bound<'py, PyAny>) -> PyResult<Vec<Bound<'py, PyList>>> {
        self.decode_sentences(
            x,
            |lattice, symbols| {
                symbols.extend(lattice.best()?);
                Ok(())
            },
            |symbols| to_label_list(x.py(), &self.labels, symbols),
        )
    }

    fn marginals<'py>(&self, x: &Bound<'py, PyAny>) -> PyResult<Vec<Bound<'py, PyList>>> {
        let by_label = |row: &[f32]| {
            let dict = PyDict::new(x.py());
            for (label, probability) in self.labels.iter().zip(row) {
                dict.set_item(label, probability)?;
            }
            Ok(dict)
        };
        self.decode_sentences(
            x,
            |lattice, probabilities| {
                probabilities.extend(lattice.posterior()?.marginals().flatten());
                Ok(())
            },
            |probabilities| {
                let tokens = probabilities.chunks(self.labels.len()).map(by_label);
                PyList::new(x.py(), tokens.collect::<PyResult<Vec<_>>>()?)
            },
        )
    }

    fn attributes(&self) -> Vec<&str> {
        self.model.attributes.names().collect()
    }

    /// Cached, because users index it in loops.
    fn state_features(&self, py: Python<'_>) -> PyResult<&Py<PyDict>> {
        self.state_features.get_or_try_init(py, || {
            let (attributes, dict) = (
                to_py_strings(py, self.model.attributes.names()),
                PyDict::new(py),
            );
            for entry in self.model.crf.state_weights().iter() {
                let attribute = &attributes[entry.attribute as usize];
                dict.set_item(
                    (attribute, &self.labels[entry.label as usize]),
                    entry.weight,
                )?;
            }
            Ok(dict.unbind())
        })
    }

    /// Indexed by `from * n_labels + to`.
    fn transition_weights(&self) -> Vec<f32> {
        self.model.crf.transition_weights().to_vec()
    }
}

/// Appends one sentence's labels or marginals to the vector.
type Decode<T> = fn(&mut loglinear::Lattice<'_>, &mut Vec<T>) -> Result<(), loglinear::Error>;

impl Crf {
    fn from_model(py: Python<'_>, model: Model) -> Self {
        Self {
            labels: to_py_strings(py, model.labels.names()),
            model: Arc::new(model),
            state_features: PyOnceLock::new(),
        }
    }

    /// Decodes earlier batches on other threads while this one reads the next.
    fn decode_sentences<T: Send + 'static, Output>(
        &self,
        x: &Bound<'_, PyAny>,
        decode: Decode<T>,
        convert: impl Fn(&[T]) -> PyResult<Output>,
    ) -> PyResult<Vec<Output>> {
        let py = x.py();
        let (mut jobs, mut outputs) = (VecDeque::new(), Vec::new());
        let mut append_outputs = |(values, sentences): (Vec<T>, Groups)| {
            for range in sentences.iter() {
                outputs.push(convert(&values[range])?);
            }
            PyResult::Ok(())
        };
        let last =
            feature_dicts::read_batches(Location::of_argument("X"), x, Zeros::Skip, |batch| {
                let model = Arc::clone(&self.model);
                jobs.push_back(Job::start(py, move |_| model.decode(&batch, decode))?);
                let n_excess = jobs.len().saturating_sub(MAX_PENDING_BATCHES);
                jobs.drain(..n_excess)
                    .try_for_each(|job| append_outputs(job.wait(py)??))
            })?;
        // The last batch is decoded inline, so that a short input needs no thread hand-off.
        let last = py.detach(|| self.model.decode(&last, decode))?;
        for job in jobs {
            append_outputs(job.wait(py)??)?;
        }
        append_outputs(last)?;
        Ok(outputs)
    }
}

impl Model {
    fn new(attributes: Vocabulary, labels: Vocabulary, data: CrfData) -> PyResult<Self> {
        if labels.len() != data.n_labels || attributes.len() != data.states.counts.len() {
            return Err(to_model_error(format!(
                "invalid CRF: the weights have {} labels and {} attributes, but the vocabularies have {} and {}",
                data.n_labels,
                data.states.counts.len(),
                labels.len(),
                attributes.len()
            )));
        }
        Ok(Self {
            attributes,
            labels,
            crf: loglinear::Crf::from_data(data).map_err(to_model_error)?,
        })
    }

    /// Returns the values of all sentences, and the range of each sentence.
    fn decode<T>(&self, batch: &Batch, decode: Decode<T>) -> PyResult<(Vec<T>, Groups)> {
        let mut rows = SparseRows::default();
        batch.add_to(&mut rows, |name| self.attributes.get(name))?;
        let (mut workspace, mut values, mut counts) =
            (Workspace::default(), Vec::new(), Vec::new());
        for sentence in Groups::from_lengths(batch.lengths.iter().copied()).iter() {
            let n_earlier = values.len();
            let lattice = self.crf.lattice(&rows, sentence, &mut workspace);
            (lattice.and_then(|mut lattice| decode(&mut lattice, &mut values)))
                .map_err(to_value_error)?;
            counts.push(values.len() - n_earlier);
        }
        Ok((values, Groups::from_lengths(counts)))
    }
}

impl EncodedDataset {
    /// Interns each batch on another thread while this one reads the next.
    fn read(x: &Bound<'_, PyAny>) -> PyResult<Self> {
        let py = x.py();
        let mut job: Option<Job<PyResult<Self>>> = None;
        let wait_for_dataset =
            |job: Option<Job<_>>| job.map_or_else(|| Ok(Self::default()), |job| job.wait(py)?);
        let last =
            feature_dicts::read_batches(Location::of_argument("X"), x, Zeros::Keep, |batch| {
                let data: Self = wait_for_dataset(job.take())?;
                job = Some(Job::start(py, move |_| data.with_batch(&batch))?);
                Ok(())
            })?;
        wait_for_dataset(job)?.with_batch(&last)
    }

    fn with_batch(mut self, batch: &Batch) -> PyResult<Self> {
        batch.add_to(&mut self.rows, |name| Some(self.attributes.intern(name)))?;
        self.lengths.extend(&batch.lengths);
        Ok(self)
    }
}

impl EstimatorParameters {
    fn to_settings(&self) -> PyResult<Settings> {
        let (seed, c) = (self.random_state, self.c.unwrap_or(1.0));
        let (perceptron, passive) = (
            Algorithm::Perceptron { seed },
            Algorithm::PassiveAggressive { c, seed },
        );
        let algorithms = [
            ("lbfgs", Algorithm::Lbfgs),
            ("ap", perceptron),
            ("averaged-perceptron", perceptron),
            ("pa", passive),
            ("passive-aggressive", passive),
        ];
        let name = self.algorithm.as_deref().unwrap_or("lbfgs");
        let algorithm = parse_choice("algorithm", name, &algorithms)?;
        for (parameter, value, required_algorithm) in [
            ("c1", self.c1, Algorithm::Lbfgs),
            ("c2", self.c2, Algorithm::Lbfgs),
            ("delta", self.delta, Algorithm::Lbfgs),
            ("c", self.c, passive),
        ] {
            if value.is_some() && algorithm != required_algorithm {
                return Err(to_value_error(format!(
                    "algorithm={name:?} has no parameter {parameter}"
                )));
            }
        }
        let default = Settings::default();
        let settings = Settings {
            algorithm,
            c1: self.c1.unwrap_or(default.c1),
            c2: self.c2.unwrap_or(default.c2),
            max_iterations: self.max_iterations,
            tolerance: self.delta.unwrap_or(default.tolerance),
            min_freq: self.min_freq.unwrap_or(default.min_freq),
            all_possible_states: self.all_possible_states,
            all_possible_transitions: self.all_possible_transitions,
        };
        settings.validate().map_err(to_value_error)?;
        Ok(settings)
    }
}

/// Drops the attributes that have no weight, which under L1 are most, and returns the others.
fn remove_unweighted_attributes(attributes: &Vocabulary, data: &mut CrfData) -> Vocabulary {
    let mut retained = Vocabulary::default();
    for (name, &count) in attributes.names().zip(&data.states.counts) {
        if count > 0 {
            retained.intern(name);
        }
    }
    data.states.counts.retain(|&count| count > 0);
    retained
}
