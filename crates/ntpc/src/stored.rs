//! The saved layout of a [`Corrector`] in each format version.
//!
//! A corrector serialises in the latest version. Decode an older one as the type here, and convert it with `TryFrom`.

use serde::Deserialize;
use windowing::Tracker;
use windowing::stored::TrackerV1;

use crate::apply::{Corrector, CorrectorV2};
use crate::error::Error;
use crate::rules::Rules;

/// A [`Corrector`] in format version 1.
#[derive(Deserialize)]
pub struct CorrectorV1 {
    rules: Rules,
    tracker: TrackerV1,
}

impl TryFrom<CorrectorV1> for Corrector {
    type Error = Error;

    fn try_from(CorrectorV1 { rules, tracker }: CorrectorV1) -> Result<Self, Error> {
        let tracker = Tracker::try_from(tracker).map_err(Error::InvalidTables)?;
        Self::try_from(CorrectorV2 { rules, tracker })
    }
}
