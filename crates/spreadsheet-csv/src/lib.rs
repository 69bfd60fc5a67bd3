#![doc = include_str!("../README.md")]

mod formula;
mod width;

pub use formula::{escape_formula, needs_formula_escape, unescape_formula};
pub use width::{ModalWidth, count_filled_fields, find_modal_width};
