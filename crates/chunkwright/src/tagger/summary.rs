//! How a tagger was made, and what is in it.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use windowing::Value;

use crate::{Source, Tagger, WeightedFeature};

/// How a tagger was made, and what is in it. It prints as a few lines of text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// `crf`, `cmm`, `memm`, `mbl` or `boost`.
    pub learner: String,
    /// The learner's settings, in a line.
    pub settings: String,
    /// What it was trained on, oldest first.
    pub sources: Vec<Source>,
    /// Its chunk types or plain labels, sorted.
    pub labels: Vec<String>,
    /// The scheme of its output; `None` for plain labels.
    pub scheme: Option<String>,
    /// The scheme that its learner works in.
    pub learned_scheme: Option<String>,
    /// Its feature templates.
    pub templates: Vec<String>,
    /// The values of templates that it knows; 0 for the memory-based learner, which keeps rows.
    pub n_attributes: usize,
    /// The token and feature columns that it reads.
    pub n_columns: usize,
    /// Why it cannot tag running text, if it cannot.
    pub text_obstacle: Option<String>,
    /// The learned rules that turn class n-grams into labels.
    pub combiner_rules: Vec<String>,
    /// The correction rules, in the order in which they apply.
    pub correction_rules: Vec<String>,
    /// The seed of its samples and folds.
    pub seed: u64,
    /// What its file shows of the training text.
    pub stored_text: StoredText,
    /// Its layers of nested spans, from the outermost. The other fields describe the layer outside these.
    #[serde(default)]
    pub inner_layers: Vec<LayerSummary>,
    /// The word vectors that its network reads, if it has one.
    #[serde(default)]
    pub vectors: Option<VectorSummary>,
}

/// The size of a tagger's table of word vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VectorSummary {
    /// Its words and word pieces.
    pub piece_count: usize,
    /// The length of each vector.
    pub dimension: usize,
}

/// What an inner layer of a tagger predicts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LayerSummary {
    /// Its chunk types, sorted.
    pub labels: Vec<String>,
    /// The types of the layer outside it that it looks into, sorted.
    pub outer_labels: Vec<String>,
}

/// What a model file shows of its training text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredText {
    /// Only values that occur in three or more documents are readable.
    CommonValues,
    /// Rare words are readable too: the model was trained in format version 1.
    AllValues,
    /// All training sentences are readable, because the memory-based learner needs its examples.
    Sentences,
}

impl fmt::Display for StoredText {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::CommonValues => "rare words are hashed or left out",
            Self::AllValues => "holds rare words of its training text readably; train it again before sharing it",
            Self::Sentences => "holds all its training sentences readably, because mbl needs its examples; share it only as you would share that text",
        })
    }
}

impl Tagger {
    /// How it was made, and what is in it.
    pub fn summary(&self) -> Summary {
        let (recipe, labelling) = (self.recipe(), &self.base.labelling);
        let window = self.base.encoder.window();
        let types = self.types().into_iter();
        Summary {
            learner: recipe.learner.name().to_owned(),
            settings: recipe.learner.to_string(),
            sources: self.sources().to_vec(),
            labels: types
                .filter(|&kind| kind != "O" || self.scheme().is_none())
                .map(str::to_owned)
                .collect(),
            scheme: self.scheme().map(|scheme| scheme.to_string()),
            learned_scheme: labelling.schemes.map(|schemes| schemes.learned.to_string()),
            templates: window
                .templates()
                .iter()
                .map(|one| window.names().template(one))
                .collect(),
            n_attributes: self.base.encoder.n_attributes(),
            n_columns: self.n_columns(),
            text_obstacle: self.describe_unpredictable_column(),
            combiner_rules: self.base.model.list_combiner_rules(labelling),
            correction_rules: self
                .rules()
                .flat_map(ntpc::Rules::iter)
                .map(|rule| rule.to_string())
                .collect(),
            seed: recipe.seed,
            vectors: self.base.model.describe_vectors(),
            inner_layers: Vec::from_iter(self.inner_layers.iter().map(|layer| LayerSummary {
                labels: layer.types.iter().cloned().collect(),
                outer_labels: layer.scope.outer_types.iter().cloned().collect(),
            })),
            stored_text: if recipe.learner.adapter().keeps_examples() {
                StoredText::Sentences
            } else if self.base.encoder.is_concealed() {
                StoredText::CommonValues
            } else {
                StoredText::AllValues
            },
        }
    }

    /// For each of the learner's labels, the `n` attributes with the highest weights. The
    /// memory-based learner weighs whole templates for all labels, which it lists under `*`. A value that
    /// is stored as a hash shows as [`windowing::HASHED_NAME`]. The labels of inner layers are
    /// listed as `inner1:B-LOC`.
    pub fn strongest_features(&self, n: usize) -> BTreeMap<String, Vec<WeightedFeature>> {
        let (encoder, labelling) = (&self.base.encoder, &self.base.labelling);
        let mut strongest = (self.base.model).find_strongest_features(encoder, labelling, n);
        for (depth, layer) in (1..).zip(&self.inner_layers) {
            let inner = layer
                .get_tagger()
                .map_or_default(|tagger| tagger.strongest_features(n));
            let rename = |(label, features)| (format!("inner{depth}:{label}"), features);
            strongest.extend(inner.into_iter().map(rename));
        }
        strongest
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "learner:  {} ({})", self.learner, self.settings)?;
        for source in &self.sources {
            let (
                name,
                Source {
                    n_sentences,
                    n_tokens,
                    ..
                },
            ) = (Value(Some(&source.name)), source);
            writeln!(
                out,
                "data:     {name}, {n_sentences} sentences, {n_tokens} tokens"
            )?;
        }
        let join = |labels: &[String]| {
            Vec::from_iter(labels.iter().map(|label| Value(Some(label)).to_string())).join(" ")
        };
        writeln!(out, "labels:   {}", join(&self.labels))?;
        for (depth, layer) in (1..).zip(&self.inner_layers) {
            let (inner, outer) = (join(&layer.labels), join(&layer.outer_labels));
            writeln!(out, "inner {depth}:  {inner}, inside {outer}")?;
        }
        match self.scheme.as_ref().zip(self.learned_scheme.as_ref()) {
            Some((output, learned)) if output != learned => {
                writeln!(out, "scheme:   {output}, learned as {learned}")?;
            }
            Some((output, _)) => writeln!(out, "scheme:   {output}")?,
            None => writeln!(out, "scheme:   plain labels")?,
        }
        write!(out, "features: {} templates", self.templates.len())?;
        match self.n_attributes {
            0 => writeln!(out)?,
            n_attributes => writeln!(out, ", {n_attributes} attributes")?,
        }
        if let Some(VectorSummary {
            piece_count,
            dimension,
        }) = self.vectors
        {
            writeln!(
                out,
                "vectors:  {piece_count} words and pieces, {dimension} dimensions"
            )?;
        }
        match (self.n_columns, &self.text_obstacle) {
            (1, _) => writeln!(out, "input:    tokens, or running text")?,
            (n, None) => writeln!(out, "input:    {n} columns, or running text")?,
            (n, Some(obstacle)) => {
                writeln!(out, "input:    {n} columns; no running text, as {obstacle}")?
            }
        }
        if !self.combiner_rules.is_empty() {
            writeln!(out, "combiner: {} rules", self.combiner_rules.len())?;
        }
        if !self.correction_rules.is_empty() {
            writeln!(out, "rules:    {}", self.correction_rules.len())?;
        }
        writeln!(out, "privacy:  {}", self.stored_text)
    }
}
