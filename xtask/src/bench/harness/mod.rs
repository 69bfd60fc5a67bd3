//! Timing, child processes and result tables, which all suites share.

pub mod job;
pub mod table;
pub mod timing;
