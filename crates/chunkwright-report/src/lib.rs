#![doc = include_str!("../README.md")]

mod document;
mod evaluation;
mod render;

pub use document::cases::{Case, Cases, TextRun};
pub use document::plot::{Estimate, IntervalPlot, IntervalRow, LinePlot, Series};
pub use document::{Align, Block, Cell, Column, Listing, Report, Section, Table};
