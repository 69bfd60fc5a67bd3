use crate::{Instances, Rows, Symbol};

/// Settings from which a [`Classifier`] can be trained.
pub trait Learner {
    /// The trained model.
    type Model: Classifier;

    /// Trains a model.
    ///
    /// # Errors
    /// If the settings are out of range or the instances cannot be learned from, as when there
    /// are none.
    fn fit(&self, instances: &Instances)
    -> Result<Self::Model, <Self::Model as Classifier>::Error>;
}

/// A trained model. It never changes, so threads can share it.
pub trait Classifier: Send + Sync {
    /// The learner's own error type.
    type Error: std::error::Error + Send + Sync + 'static;

    /// The class of each row.
    ///
    /// # Errors
    /// If the rows are not as wide as those that the model was trained on.
    fn predict(&self, rows: &Rows) -> Result<Vec<Symbol>, Self::Error>;
}
