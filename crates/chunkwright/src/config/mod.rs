//! What a user chooses: options by name, and the recipes that they become.

mod choices;
mod default_recipe;
mod features;
mod knn_names;
mod names;
mod option_table;
mod recipe;

pub use self::choices::Choices;
pub(crate) use self::default_recipe::MAX_COLUMNS;
pub use self::features::Features;
pub use self::knn_names::Named;
pub(crate) use self::knn_names::{METRICS, WEIGHTINGS};
pub(crate) use self::names::{make_option_error, parse_name, parse_optional_name};
pub use self::option_table::{OptionGroup, TRAINING_OPTIONS, TrainingOption};
pub use self::recipe::{Combination, CorrectionSettings, Learner, MemorySettings, Recipe, Tuning};
