//! The model file in each format version. Version 2 differs from version 1 in the layout of
//! encoders, correctors and replays, which can hold values as hashes and normalise their input, and
//! it adds the segmenter, inner layers and the network.

mod recipe;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::Read;

use iob_io::Segmenter;
use ntpc::Corrector;
use ntpc::stored::CorrectorV1;
use serde::{Deserialize, Serialize, Serializer};
use windowing::Encoder;
use windowing::stored::EncoderV1;

use self::recipe::{RecipeAdditionsV2, RecipeV1};
use super::layers::InnerLayer;
use super::replay::{Graph, ReplayData};
use super::{BaseTagger, FeatureColumn};
use crate::file::{Fault, Format, LazyDecoded};
use crate::label_encoder::LabelEncoder;
use crate::learners::ModelData;
use crate::{Error, Source, Tagger};

pub(crate) const MODEL_FILE: Format = Format {
    name: "tagger model",
    tag: *b"TAGR",
    version: 2,
};

/// Reads a model file of any version.
pub(crate) fn read_tagger(input: impl Read) -> Result<Tagger, Fault> {
    let payload = MODEL_FILE.read_payload(input)?;
    match payload.version() {
        1 => migrate_tagger(payload.decode()?),
        2 => payload.decode(),
        version => Err(Fault::Unsupported(version)),
    }
}

/// The name of a training file, and its numbers of sentences, tokens and columns.
type SourceV1 = (String, usize, usize, usize);

#[derive(Serialize, Deserialize)]
pub(crate) struct TaggerFields<Base, Correctors, Columns, Replays, Segmentation, Layers> {
    sources: Vec<SourceV1>,
    base: Base,
    correctors: Correctors,
    columns: Columns,
    replays: Replays,
    /// This and the next field are `()` in version 1, which takes no bytes.
    segmenter: Segmentation,
    inner_layers: Layers,
}

type TaggerV1 =
    TaggerFields<BaseTaggerV1, Vec<CorrectorV1>, Vec<ColumnV1>, Vec<LazyDecoded<Graph>>, (), ()>;
pub(crate) type TaggerV2 = TaggerFields<
    BaseTagger,
    Vec<Corrector>,
    Vec<FeatureColumn>,
    Vec<LazyDecoded<ReplayData>>,
    Segmenter,
    Vec<InnerLayer>,
>;

#[derive(Serialize, Deserialize)]
pub(crate) struct BaseTaggerFields<'a, Additions, Features> {
    recipe: RecipeV1,
    /// `()` in version 1.
    additions: Additions,
    labelling: Cow<'a, LabelEncoder>,
    encoder: Features,
    model: ModelData,
}

type BaseTaggerV1 = BaseTaggerFields<'static, (), EncoderV1>;
pub(crate) type BaseTaggerV2 = BaseTaggerFields<'static, RecipeAdditionsV2, Encoder>;

#[derive(Deserialize)]
struct ColumnV1 {
    shared_types: BTreeSet<String>,
    n_values: usize,
    tagger: Option<LazyDecoded<BaseTaggerV1>>,
}

fn migrate_tagger(stored: TaggerV1) -> Result<Tagger, Fault> {
    let migrate_column = |column: ColumnV1| {
        let tagger = column
            .tagger
            .map(|packed| migrate_base_tagger(packed.decode()?));
        FeatureColumn::new(
            column.shared_types,
            column.n_values,
            tagger.transpose()?.as_ref(),
        )
    };
    let migrate_graph =
        |graph: &LazyDecoded<Graph>| LazyDecoded::new(&ReplayData::from(graph.decode()?));
    let correctors = stored.correctors.into_iter().map(Corrector::try_from);
    Ok(Tagger::from(TaggerV2 {
        sources: stored.sources,
        base: migrate_base_tagger(stored.base)?,
        correctors: Result::from_iter(correctors).map_err(to_damaged)?,
        columns: Result::from_iter(stored.columns.into_iter().map(migrate_column))?,
        replays: Result::from_iter(stored.replays.iter().map(migrate_graph))?,
        segmenter: Segmenter::version_1(),
        inner_layers: Vec::new(),
    }))
}

fn migrate_base_tagger(stored: BaseTaggerV1) -> Result<BaseTagger, Fault> {
    let migrated = BaseTaggerV2 {
        recipe: stored.recipe,
        additions: RecipeAdditionsV2::default(),
        labelling: stored.labelling,
        encoder: Encoder::try_from(stored.encoder).map_err(to_damaged)?,
        model: stored.model,
    };
    BaseTagger::try_from(migrated).map_err(to_damaged)
}

fn to_damaged(cause: impl ToString) -> Fault {
    Fault::Damaged(cause.to_string())
}

impl From<TaggerV2> for Tagger {
    fn from(stored: TaggerV2) -> Self {
        let to_source = |(name, n_sentences, n_tokens, n_columns)| Source {
            name,
            n_sentences,
            n_tokens,
            n_columns,
        };
        Self {
            sources: stored.sources.into_iter().map(to_source).collect(),
            segmenter: stored.segmenter,
            base: stored.base,
            correctors: stored.correctors,
            columns: stored.columns,
            replays: stored.replays,
            inner_layers: stored.inner_layers,
        }
    }
}

impl Serialize for Tagger {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let to_stored = |one: &Source| {
            (
                one.name.clone(),
                one.n_sentences,
                one.n_tokens,
                one.n_columns,
            )
        };
        let stored = TaggerFields {
            sources: self.sources.iter().map(to_stored).collect(),
            base: &self.base,
            correctors: &self.correctors,
            columns: &self.columns,
            replays: &self.replays,
            segmenter: &self.segmenter,
            inner_layers: &self.inner_layers,
        };
        stored.serialize(serializer)
    }
}

impl TryFrom<BaseTaggerV2> for BaseTagger {
    type Error = Error;

    fn try_from(stored: BaseTaggerV2) -> Result<Self, Error> {
        Self::from_parts(
            stored.additions.join_recipe(stored.recipe),
            stored.labelling.into_owned(),
            stored.encoder,
            stored.model,
        )
    }
}

impl Serialize for BaseTagger {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = BaseTaggerFields {
            recipe: self.recipe.clone().into(),
            additions: RecipeAdditionsV2::new(&self.recipe),
            labelling: Cow::Borrowed(&self.labelling),
            encoder: &self.encoder,
            model: self.model.to_data(),
        };
        stored.serialize(serializer)
    }
}
