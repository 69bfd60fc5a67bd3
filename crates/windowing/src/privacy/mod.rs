//! Keeps the rare text of a training corpus out of saved models.

pub(crate) mod exposure;
pub(crate) mod masking;
pub(crate) mod rarity;
