//! Code that several subcommands share.

pub mod exit_code;
pub mod hints;
pub mod input;
mod label_map;
pub mod messages;
pub mod model;
pub mod output;
pub mod pairing;
pub mod progress;
pub mod rules;
pub mod scoring;
pub mod training_options;
