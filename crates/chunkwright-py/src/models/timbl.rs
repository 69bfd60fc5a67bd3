//! Memory-based learning on a table.

use std::collections::BTreeMap;
use std::sync::Arc;

use chunkwright::Named;
use chunkwright::file::stored::SavedKnn;
use instances::{FeatureKind, Instances, Schema, Symbol};
use pyo3::prelude::*;
use timbl_knn::{Algorithm, Answer, Decay, Detail, Metric, Model, Options};

use crate::convert::table::{Cells, Missing, TrainingTable, read_rows};
use crate::errors::{parse_choice, to_model_error, to_pipeline_error, to_value_error};
use crate::jobs;

/// The number of rows classified between two cancellation checks.
const ROWS_PER_BATCH: usize = 16_384;

#[pyclass(frozen, module = "chunkwright._native")]
pub struct Timbl {
    model: Arc<Model>,
    schema: Schema,
}

/// The estimator's parameters.
#[derive(FromPyObject)]
struct EstimatorParameters {
    k: usize,
    metric: String,
    weighting: String,
    decay: String,
    alpha: f64,
    beta: f64,
    min_frequency: u32,
    algorithm: String,
    levels: usize,
    bootstrap: usize,
    n_bins: usize,
    random_state: Option<u64>,
}

#[pymethods]
impl Timbl {
    #[new]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        let saved = SavedKnn::decode_pickle(bytes).map_err(to_model_error)?;
        Self::train(py, saved.options, saved.training.instances, saved.schema)
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((SavedKnn::encode_pickle(&self.model, &self.schema).map_err(to_model_error)?,))
    }

    /// `metrics` maps a feature's index to the metric that overrides the default.
    #[staticmethod]
    fn fit(
        py: Python<'_>,
        table: TrainingTable<'_>,
        metrics: BTreeMap<usize, String>,
        parameters: EstimatorParameters,
    ) -> PyResult<Self> {
        use Metric::{Cosine, DotProduct, Euclidean, Numeric};
        let mut options = parameters.options()?;
        let (instances, schema) = table.read(Missing::Value)?;
        if ![Euclidean, Cosine, DotProduct].contains(&options.settings.distance.metric) {
            let features = schema.features.iter().enumerate();
            let numeric = features.filter(|(_, feature)| feature.kind == FeatureKind::Numeric);
            options.metrics = numeric.map(|(idx, _)| (idx, Numeric)).collect();
        }
        for (idx, name) in metrics {
            options.metrics.insert(idx, parse_name(&name)?);
        }
        Self::train(py, options, instances, schema)
    }

    fn predict(&self, py: Python<'_>, cells: Cells<'_>) -> PyResult<Vec<Symbol>> {
        self.classify(py, &cells, Detail::Class, |answer| answer.class)
    }

    /// The class of each row, and the votes for each class.
    fn votes(&self, py: Python<'_>, cells: Cells<'_>) -> PyResult<Vec<Votes>> {
        self.classify(py, &cells, Detail::Votes, |answer| {
            (answer.class, answer.votes)
        })
    }

    /// For each row, the nearest distances with the training rows at each.
    fn neighbours(&self, py: Python<'_>, cells: Cells<'_>) -> PyResult<Vec<NeighbourGroups>> {
        self.classify(py, &cells, Detail::Neighbours, |answer| {
            let shells = answer.shells.into_iter();
            shells.map(|shell| (shell.distance, shell.rows)).collect()
        })
    }

    fn weights(&self) -> Vec<f64> {
        self.model.weights()
    }
}

type Votes = (Symbol, Vec<(Symbol, f64)>);
type NeighbourGroups = Vec<(f64, Vec<usize>)>;

impl Timbl {
    fn train(
        py: Python<'_>,
        options: Options,
        instances: Instances,
        schema: Schema,
    ) -> PyResult<Self> {
        jobs::run(py, move |cancellation| {
            let model = options.fit_with(instances, &schema, |_| cancellation.to_control_flow());
            let model = Arc::new(model.map_err(to_value_error)?);
            Ok(Self { model, schema })
        })
    }

    fn classify<T: Send + 'static>(
        &self,
        py: Python<'_>,
        cells: &Cells<'_>,
        detail: Detail,
        convert: fn(Answer) -> T,
    ) -> PyResult<Vec<T>> {
        let (model, mut schema) = (Arc::clone(&self.model), self.schema.clone());
        let rows = read_rows(cells, &mut schema, Missing::Value)?;
        jobs::run(py, move |cancellation| {
            let (indices, mut outputs) = (Vec::from_iter(0..rows.len()), Vec::new());
            for batch in indices
                .chunks(ROWS_PER_BATCH)
                .take_while(|_| cancellation.to_control_flow().is_continue())
            {
                let answers = model.answer_batch(&rows.select(batch), &schema, detail);
                outputs.extend(answers.map_err(to_value_error)?.into_iter().map(convert));
            }
            Ok(outputs)
        })
    }
}

impl EstimatorParameters {
    fn options(&self) -> PyResult<Options> {
        let &Self {
            alpha,
            beta,
            levels,
            bootstrap,
            ..
        } = self;
        let algorithms = [
            ("ib1", Algorithm::Ib1),
            ("igtree", Algorithm::IgTree),
            ("tribl", Algorithm::Tribl { levels }),
            ("ib2", Algorithm::Ib2 { bootstrap }),
            ("tribl2", Algorithm::Tribl2),
        ];
        let mut options = Options {
            algorithm: parse_choice("algorithm", &self.algorithm, &algorithms)?,
            n_bins: self.n_bins,
            tie_seed: self.random_state,
            ..Options::default()
        };
        let settings = &mut options.settings;
        settings.distance.metric = parse_name(&self.metric)?;
        settings.distance.weighting = parse_name(&self.weighting)?;
        settings.distance.min_frequency = self.min_frequency;
        settings.vote.k = self.k;
        settings.vote.decay = match parse_name(&self.decay)? {
            // A name such as `exponential:2` brings its own alpha.
            Decay::Exponential { .. } if !self.decay.contains(':') => {
                Decay::Exponential { alpha, beta }
            }
            decay => decay,
        };
        Ok(options)
    }
}

fn parse_name<T: Named>(word: &str) -> PyResult<T> {
    T::named(word).map_err(to_pipeline_error)
}
