//! The saved layouts of an [`Encoder`] and a [`Tracker`] in each format version.
//!
//! Both serialise in the latest version. Decode an older one as the type here, and convert it with `TryFrom`.

use std::collections::BTreeMap;

use instances::{Symbol, Vocabulary};
use iob_io::Matching;
use serde::Deserialize;
use smallvec::SmallVec;

use crate::encode::{Encoder, EncoderFields};
use crate::extract::{Tracker, TrackerV2};
use crate::resources::Clusters;
use crate::resources::class_tables::ClassTables;
use crate::resources::phrase_trie::PhraseTrie;
use crate::symbols::tuple_interner::TupleInterner;
use crate::symbols::value_table::{ValueTable, ValueTableV1};
use crate::template::source::Source;

/// An [`Encoder`] in format version 1.
#[derive(Deserialize)]
pub struct EncoderV1(EncoderFields<TrackerV1>);

/// A [`Tracker`] in format version 1, which holds all values as text and compares them exactly.
#[derive(Deserialize)]
pub struct TrackerV1 {
    sources: Vec<Source>,
    values: Vec<ValueTableV1>,
    phrases: Vec<PhrasesV1>,
    clusters: BTreeMap<String, Clusters>,
}

#[derive(Deserialize)]
struct PhrasesV1 {
    words: ValueTableV1,
    kinds: Vocabulary,
    nodes: TupleInterner,
    counts: Vec<SmallVec<(Symbol, u32), 2>>,
}

impl TryFrom<EncoderV1> for Encoder {
    type Error = &'static str;

    fn try_from(EncoderV1(fields): EncoderV1) -> Result<Self, Self::Error> {
        Self::try_from(EncoderFields {
            window: fields.window,
            tracker: Tracker::try_from(fields.tracker)?,
            tuples: fields.tuples,
            attributes: fields.attributes,
        })
    }
}

impl TryFrom<TrackerV1> for Tracker {
    type Error = &'static str;

    fn try_from(stored: TrackerV1) -> Result<Self, Self::Error> {
        let phrases = stored.phrases.into_iter().map(|phrases| {
            Ok(PhraseTrie {
                words: phrases.words.try_into()?,
                kinds: phrases.kinds,
                nodes: phrases.nodes,
                counts: phrases.counts,
            })
        });
        Self::try_from(TrackerV2 {
            sources: stored.sources,
            values: Result::from_iter(stored.values.into_iter().map(ValueTable::try_from))?,
            phrases: phrases.collect::<Result<_, Self::Error>>()?,
            class_tables: ClassTables {
                clusters: stored.clusters,
                vector_classes: None,
            },
            matching: Matching::Exact,
            is_concealed: false,
            masks_case: false,
        })
    }
}
