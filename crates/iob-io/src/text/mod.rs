//! String routines without corpus types.

pub(crate) mod scan;
