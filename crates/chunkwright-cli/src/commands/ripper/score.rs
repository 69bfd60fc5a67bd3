//! The predictions for a table, and their confusion matrix, weighted by row.

use anyhow::Result;
use instances::{ConfusionMatrix, Symbol, Table, UNKNOWN, Vocabulary};
use ripper::{Prediction, RuleSet};

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Training,
    CrossValidation,
    Test,
}

/// Predictions for the rows of a table. A cross-validation has none for rows without a class.
pub struct Run<'a> {
    pub source: Source,
    pub table: &'a Table,
    pub predictions: Vec<Option<Prediction>>,
}

pub struct Score<'a> {
    pub source: Source,
    pub names: &'a Vocabulary,
    pub confusion: ConfusionMatrix<Symbol, f64>,
}

impl<'a> Run<'a> {
    pub fn classify(source: Source, table: &'a Table, rules: &RuleSet) -> Result<Self> {
        let predictions = rules.classify(table.instances.rows(), &table.heading.schema)?;
        let predictions = predictions.into_iter().map(Some).collect();
        Ok(Self {
            source,
            table,
            predictions,
        })
    }
}

impl<'a> Score<'a> {
    pub fn new(run: &Run<'a>) -> Self {
        let mut confusion = ConfusionMatrix::default();
        for (row, (&actual, prediction)) in run
            .table
            .instances
            .classes()
            .iter()
            .zip(&run.predictions)
            .enumerate()
        {
            if let Some(prediction) = prediction.filter(|_| actual != UNKNOWN) {
                let weight = run
                    .table
                    .weights
                    .as_ref()
                    .map_or(1.0, |weights| weights[row]);
                confusion.add(actual, prediction.class, weight);
            }
        }
        Self {
            source: run.source,
            names: &run.table.heading.schema.classes,
            confusion,
        }
    }

    pub fn get_class_name(&self, class: Symbol) -> &'a str {
        self.names.name(class).unwrap_or_default()
    }
}
