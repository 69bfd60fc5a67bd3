//! TiMBL's output: the predictions file, the scores and the log.

pub mod float_format;
pub mod log;
pub mod predictions;
pub mod scores;
