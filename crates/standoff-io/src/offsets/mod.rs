//! Conversion between the offsets of files and the byte offsets of [`Span`](crate::Span)s.

pub(crate) mod map;
pub(crate) mod resolve;
pub(crate) mod unit;
