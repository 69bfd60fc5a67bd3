//! Adding and removing training rows.

use instances::Schema;

use crate::{Error, Model, Options, Training};

/// A model whose training rows can change. Get one with `Editor::from(model)`.
///
/// An edit only records its rows, and the next call of [`model`](Self::model) applies it, with the
/// answers of retraining. Under IB1, that call adds a few rows to the existing index and recomputes
/// the weights. It retrains after a removal, and in the cases that the crate's documentation lists.
pub struct Editor {
    options: Options,
    /// `None` if the last training failed.
    model: Option<Model>,
    /// The rows that follow those of `model`.
    added: Training,
    removed: Vec<usize>,
}

impl Editor {
    /// Appends rows.
    ///
    /// # Errors
    /// If `rows` differ from the existing rows in width, or in having exemplar weights.
    pub fn add(&mut self, rows: impl Into<Training>) -> Result<(), Error> {
        self.added.append(&rows.into())
    }

    /// Removes a row. Later rows keep their indices until [`model`](Self::model) is called.
    ///
    /// # Errors
    /// [`Error::NoSuchRow`] if the index is out of range.
    pub fn remove(&mut self, row_idx: usize) -> Result<(), Error> {
        let n_trained = self
            .model
            .as_ref()
            .map_or(0, |model| model.training.instances.len());
        if row_idx >= n_trained + self.added.instances.len() {
            return Err(Error::NoSuchRow(row_idx));
        }
        self.removed.push(row_idx);
        Ok(())
    }

    /// Returns the model of the current rows.
    ///
    /// # Errors
    /// As [`Options::fit`]. The rows are retained, so that further edits can correct the error.
    pub fn model(&mut self, schema: &Schema) -> Result<&Model, Error> {
        let mut model = self.model.take();
        let is_current = self.removed.is_empty()
            && model
                .as_mut()
                .is_some_and(|model| model.try_append(&self.added, schema));
        let model = match model {
            Some(model) if is_current => model,
            stale => self.retrain(stale, schema)?,
        };
        self.added = self.added.select(&[]);
        Ok(self.model.insert(model))
    }

    /// Moves all current rows to `added`, and trains on them.
    fn retrain(&mut self, stale: Option<Model>, schema: &Schema) -> Result<Model, Error> {
        if let Some(Model { mut training, .. }) = stale {
            training.append(&self.added)?;
            self.added = training;
        }
        let mut is_retained = vec![true; self.added.instances.len()];
        self.removed
            .drain(..)
            .for_each(|row| is_retained[row] = false);
        let retained = Vec::from_iter((0..is_retained.len()).filter(|&row| is_retained[row]));
        self.added = self.added.select(&retained);
        self.options.fit(self.added.clone(), schema)
    }
}

impl From<Model> for Editor {
    fn from(model: Model) -> Self {
        Self {
            options: model.options().clone(),
            added: model.training().select(&[]),
            removed: Vec::new(),
            model: Some(model),
        }
    }
}
