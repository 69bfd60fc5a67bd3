//! A k-NN model of a table, as an instance base or a pickle.
//!
//! Both store the training rows. From version 2, an instance base also has the layout of their index.

use std::io::Read;

use instances::{Instances, Rows, Schema, Symbol};
use serde::{Deserialize, Serialize};
use timbl_knn::stored::SchemaV1;
use timbl_knn::{Algorithm, IndexLayout, Metric, Model, Options, Training};

use super::knn::{KnnMetric, KnnOptions};
use crate::file::{Fault, Format};

const INSTANCE_BASE: Format = Format {
    name: "instance base",
    tag: *b"BASE",
    version: 2,
};

const PICKLE: Format = Format {
    name: "pickled memory",
    tag: *b"PMBL",
    version: 1,
};

/// A decoded k-NN model. `options.fit(training, &schema)` rebuilds it.
#[derive(Clone, Debug)]
pub struct SavedKnn {
    /// From an instance base, only `metrics` and `weights` are set.
    pub options: Options,
    /// The training rows.
    pub training: Training,
    /// The names of their values and classes.
    pub schema: Schema,
    /// For `Options::fit_from_layout`, which is faster than `fit`.
    pub layout: Option<IndexLayout>,
}

#[derive(Serialize, Deserialize)]
struct InstanceBaseV1 {
    schema: SchemaV1,
    /// Row-major, with the class as the last cell of each row.
    cells: Vec<Symbol>,
    exemplar_weights: Option<Vec<f64>>,
    /// The ignored and the numeric features.
    metrics: Vec<(usize, KnnMetric)>,
    /// The feature weights, if the algorithm builds a tree.
    tree_weights: Option<Vec<f64>>,
}

type InstanceBaseV2 = (InstanceBaseV1, Option<IndexLayout>);

#[derive(Serialize, Deserialize)]
struct PickleV1 {
    options: KnnOptions,
    schema: SchemaV1,
    rows: Vec<Vec<Symbol>>,
    classes: Vec<Symbol>,
}

impl SavedKnn {
    /// Encodes the file of `chunkwright timbl -I`. For IB2 it has only the retained rows.
    ///
    /// # Errors
    /// As for [`Format::encode`].
    pub fn encode_instance_base(model: &Model, schema: &Schema) -> Result<Vec<u8>, Fault> {
        let training = model.training().select(&model.selected_rows());
        let rows = (training.instances.rows().iter()).zip(training.instances.classes());
        let features = model.summary().features.iter().enumerate();
        let algorithm = model.options().algorithm;
        let has_tree = !matches!(algorithm, Algorithm::Ib1 | Algorithm::Ib2 { .. });
        let base = InstanceBaseV1 {
            schema: schema.clone().into(),
            cells: rows
                .flat_map(|(row, class)| row.iter().chain([class]).copied())
                .collect(),
            exemplar_weights: training.exemplar_weights,
            metrics: features
                .filter(|(_, feature)| matches!(feature.metric, Metric::Ignore | Metric::Numeric))
                .map(|(index, feature)| (index, KnnMetric(feature.metric)))
                .collect(),
            tree_weights: has_tree.then(|| model.weights()),
        };
        // IB2's index covers the rows that it discarded too.
        let layout = (model.to_layout()).filter(|_| !matches!(algorithm, Algorithm::Ib2 { .. }));
        INSTANCE_BASE.encode(&(base, layout))
    }

    /// Decodes the output of [`encode_instance_base`](Self::encode_instance_base).
    ///
    /// # Errors
    /// As for [`Format::decode`], or if a row does not match the schema.
    pub fn decode_instance_base(input: impl Read) -> Result<Self, Fault> {
        let payload = INSTANCE_BASE.read_payload(input)?;
        let (saved, layout): InstanceBaseV2 = match payload.version() {
            1 => (payload.decode()?, None),
            2 => payload.decode()?,
            version => return Err(Fault::Unsupported(version)),
        };
        let schema = Schema::from(saved.schema);
        let rows = (saved.cells.chunks(schema.features.len() + 1)).filter_map(<[_]>::split_last);
        let metrics = saved.metrics.into_iter();
        Ok(Self {
            options: Options {
                metrics: metrics.map(|(index, metric)| (index, metric.0)).collect(),
                weights: saved.tree_weights,
                ..Options::default()
            },
            training: Training {
                instances: build_instances(rows, &schema).ok_or_else(make_mismatch_error)?,
                exemplar_weights: saved.exemplar_weights,
            },
            schema,
            layout,
        })
    }

    /// Encodes the state of Python's `TimblClassifier`: all options and rows, but no exemplar weights.
    ///
    /// # Errors
    /// As for [`Format::encode`].
    pub fn encode_pickle(model: &Model, schema: &Schema) -> Result<Vec<u8>, Fault> {
        let instances = &model.training().instances;
        PICKLE.encode(&PickleV1 {
            options: model.options().into(),
            schema: schema.clone().into(),
            rows: instances.rows().iter().map(<[Symbol]>::to_vec).collect(),
            classes: instances.classes().to_vec(),
        })
    }

    /// Decodes the output of [`encode_pickle`](Self::encode_pickle).
    ///
    /// # Errors
    /// As for [`Format::decode`], or if a row does not match the schema.
    pub fn decode_pickle(input: impl Read) -> Result<Self, Fault> {
        let saved: PickleV1 = PICKLE.decode(input)?;
        let schema = Schema::from(saved.schema);
        let rows = (saved.classes.iter()).zip(saved.rows.iter().map(Vec::as_slice));
        let instances =
            build_instances(rows, &schema).filter(|_| saved.rows.len() == saved.classes.len());
        Ok(Self {
            options: saved.options.into(),
            training: instances.ok_or_else(make_mismatch_error)?.into(),
            schema,
            layout: None,
        })
    }
}

/// Returns `None` if a row has the wrong width, or a symbol that `schema` does not name.
fn build_instances<'a>(
    labelled_rows: impl Iterator<Item = (&'a Symbol, &'a [Symbol])>,
    schema: &Schema,
) -> Option<Instances> {
    let (mut rows, mut classes) = (Rows::new(schema.features.len()), Vec::new());
    for (&class, row) in labelled_rows {
        let mut cells = row.iter().zip(&schema.features);
        if class as usize >= schema.classes.len()
            || cells.any(|(&symbol, feature)| symbol as usize >= feature.values.len())
        {
            return None;
        }
        rows.push(row).ok()?;
        classes.push(class);
    }
    Instances::new(rows, classes).ok()
}

fn make_mismatch_error() -> Fault {
    Fault::Damaged("its rows do not fit its values".to_owned())
}
