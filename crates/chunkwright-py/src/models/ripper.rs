//! RIPPER's rules for a table.

use std::sync::Arc;

use chunkwright::file::Format;
use instances::{Schema, Symbol};
use pyo3::prelude::*;
use ripper::stored::RuleSetV1;
use ripper::{ClassOrder, RuleSet, Settings};
use timbl_knn::stored::SchemaV1;

use crate::convert::table::{Cells, Missing, TrainingTable, read_rows};
use crate::errors::{parse_choice, to_model_error, to_value_error};
use crate::jobs;

const FORMAT: Format = Format {
    name: "pickled rule set",
    tag: *b"PRIP",
    version: 1,
};

/// What a pickle holds in format version 1.
type PickleV1 = (RuleSetV1, SchemaV1);

#[pyclass(frozen, module = "chunkwright._native")]
pub struct Ripper {
    rules: Arc<RuleSet>,
    schema: Schema,
}

/// The estimator's parameters.
#[derive(FromPyObject)]
struct EstimatorParameters {
    folds: usize,
    min_positives: f64,
    passes: usize,
    random_state: Option<u64>,
    check_error_rate: bool,
    prune: bool,
    class_order: String,
    loss_ratio: f64,
    max_conditions: Option<usize>,
    max_total_conditions: Option<usize>,
    max_rules: Option<usize>,
}

#[pymethods]
impl Ripper {
    #[new]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        let (rules, schema): PickleV1 = FORMAT.decode(bytes).map_err(to_model_error)?;
        Ok(Self {
            rules: Arc::new(rules.try_into().map_err(to_model_error)?),
            schema: schema.into(),
        })
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        let saved: PickleV1 = (self.rules.as_ref().into(), self.schema.clone().into());
        Ok((FORMAT.encode(&saved).map_err(to_model_error)?,))
    }

    #[staticmethod]
    fn fit(
        py: Python<'_>,
        table: TrainingTable<'_>,
        weights: Option<Vec<f64>>,
        parameters: EstimatorParameters,
    ) -> PyResult<Self> {
        let settings = parameters.to_settings()?;
        let (instances, schema) = table.read(Missing::Unknown)?;
        jobs::run(py, move |cancellation| {
            let rules = settings.fit_with(&instances, &schema, weights.as_deref(), |_| {
                cancellation.to_control_flow()
            });
            let rules = Arc::new(rules.map_err(to_value_error)?);
            Ok(Self { rules, schema })
        })
    }

    /// The first rule that each row matches. The default is the last.
    fn apply(&self, py: Python<'_>, cells: Cells<'_>) -> PyResult<Vec<usize>> {
        let (rules, mut schema) = (Arc::clone(&self.rules), self.schema.clone());
        let rows = read_rows(&cells, &mut schema, Missing::Unknown)?;
        jobs::run(py, move |_| {
            let predictions = rules.classify(&rows, &schema).map_err(to_value_error)?;
            Ok(predictions.iter().map(|found| found.rule).collect())
        })
    }

    /// Each rule's class, and the weight of each class among its training rows.
    fn outcomes(&self) -> Vec<(Symbol, Vec<(Symbol, f64)>)> {
        let outcomes = self.rules.outcomes();
        outcomes
            .map(|outcome| (outcome.class, outcome.counts.clone()))
            .collect()
    }

    fn describe(&self) -> Vec<String> {
        self.rules.describe(&self.schema)
    }
}

impl EstimatorParameters {
    fn to_settings(&self) -> PyResult<Settings> {
        let orders = [
            ("rarest_first", &ClassOrder::RarestFirst),
            ("commonest_first", &ClassOrder::CommonestFirst),
        ];
        Ok(Settings {
            folds: self.folds,
            min_positives: self.min_positives,
            passes: self.passes,
            seed: self.random_state.unwrap_or(Settings::default().seed),
            check_error_rate: self.check_error_rate,
            prune: self.prune,
            class_order: parse_choice("class_order", &self.class_order, &orders)?.clone(),
            loss_ratio: self.loss_ratio,
            max_conditions: self.max_conditions,
            max_total_conditions: self.max_total_conditions,
            max_rules: self.max_rules,
        })
    }
}
