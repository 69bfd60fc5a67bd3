//! Conversions between Python values and the libraries' types.

pub mod corpus;
pub mod documents;
pub mod feature_dicts;
pub mod labels;
pub mod location;
pub mod resources;
pub mod table;
pub mod tokens;
pub mod training_options;
