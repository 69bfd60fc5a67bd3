//! Renderers of a `Report`: plain text and HTML.

pub(crate) mod case_filter;
pub(crate) mod escape;
pub(crate) mod html;
pub(crate) mod text;
