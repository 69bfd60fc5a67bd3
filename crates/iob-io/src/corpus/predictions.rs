//! Separates gold labels from predictions in a corpus with several label columns.

use super::labels::Labels;
use crate::layout::header::{Role, role};
use crate::layout::layer::{CONCLUSIVE_SPANS, Layer, Relation};
use crate::{
    Alignment, Corpus, Error, ErrorKind, Format, LabelKind, LabelOptions, Sentence, align,
};

/// Columns are compared on this many tokens.
const COMPARED_TOKENS: usize = 50_000;

/// Where a corpus keeps a column that may be gold.
#[derive(Clone, Copy, PartialEq)]
enum Storage {
    /// A column of its cells.
    Feature(usize),
    /// An index into its layers.
    Layer(usize),
}

/// A column that may be gold.
#[derive(Clone, Copy)]
struct Candidate {
    field: usize,
    storage: Storage,
}

impl Corpus {
    /// Gold and predicted corpora from one that was read from a tagger's output.
    ///
    /// The predictions are the column that the header or the options name, or else the last. Gold is the one feature
    /// that the options name, or else the column that has the same labels as the predictions.
    ///
    /// # Errors
    /// If it has no such two columns, two columns fit as gold, or the labels are malformed.
    pub fn split_predictions(mut self, options: &LabelOptions) -> Result<(Self, Self), Error> {
        self.layout.ambiguity = None;
        self.require_labels()?;
        let label_field = self.layout.label_column;
        let is_swapped = self.swap_in_predictions();
        let gold_field = label_field
            .filter(|_| is_swapped)
            .or(self.layout.parallel_column);
        let gold = self.choose_gold(gold_field)?;

        if is_swapped {
            self.check_not_inner_layer(gold)?;
        }

        let (gold_labels, n_columns) = match gold.storage {
            Storage::Layer(index) => (self.layers[index].clone(), self.n_columns),
            Storage::Feature(column) => {
                let cells = (0..self.n_tokens()).map(|token_idx| self.cell(token_idx, column));
                (cells.collect(), column)
            }
        };
        if n_columns < self.n_columns {
            self.cells = self.cells.first_columns(self.n_columns, n_columns);
            self.n_columns = n_columns;
        }
        self.layout.gold_column = Some(gold.field);
        self.layout.feature_columns.truncate(n_columns - 1);
        // Neither side is an inner layer of the other.
        let sides = [Some(gold.field), self.layout.label_column];
        (self.layout.nestings).retain(|nesting| !sides.contains(&Some(nesting.inner)));
        let predicted_labels = std::mem::take(&mut self.labels);
        let mut gold_corpus = Self {
            labels: gold_labels,
            ..self.clone()
        };
        self.labels = predicted_labels;
        if is_swapped {
            self = self.normalise_labels(options)?;
        } else if self.layout.inner_columns().is_empty() {
            self.inner_spans.truncate(0);
        }
        gold_corpus.inner_spans.truncate(0);
        gold_corpus.layout.label_column = Some(gold.field);
        let mut gold = gold_corpus.normalise_labels(options)?;
        gold.layout.label_column = self.layout.label_column;
        gold.clear_layers();
        self.clear_layers();
        align(gold, self, Alignment::Position)
    }

    /// The same corpus with its predictions as its labels, for scoring against `gold` from another file.
    ///
    /// # Errors
    /// If the predictions are malformed.
    pub fn into_predictions(mut self, gold: &Self) -> Result<Self, Error> {
        self.layout.ambiguity = None;
        if self.ends_in_annotation(gold) || !self.swap_in_predictions() {
            return Ok(self);
        }
        let options = self.layout.label_options.clone();
        self.normalise_labels(&options)
    }

    /// Whether the column that may hold predictions is a further layer of the labels instead.
    fn ends_in_annotation(&self, gold: &Self) -> bool {
        let layout = &self.layout;
        let has_gold_shape = (layout.n_fields, layout.prediction_column)
            == (gold.layout.n_fields, gold.layout.prediction_column)
            && layout.layer_columns.len() == 1;
        let inner_columns = layout.inner_columns();
        // After a copy of all the gold layers, a column is a prediction even if it only cuts spans short.
        let follows_gold = || {
            let gold_count = gold.n_layers().max(1 + gold.layout.inner_columns().len());
            let gold_spans = gold.sentences().map(Sentence::spans);
            inner_columns.len() >= gold_count
                && self.sentences().map(Sentence::spans).eq(gold_spans)
        };
        let is_inner = (layout.prediction_column).is_some_and(|last| inner_columns.contains(&last));
        !layout.has_named_prediction && (has_gold_shape || (is_inner && !follows_gold()))
    }

    /// Fails if the label column is ambiguous, unless the two candidate columns are equal.
    pub(crate) fn check_ambiguity(&self) -> Result<(), Error> {
        let parallel = self
            .layout
            .parallel_column
            .and_then(|field| self.get_layer(field));
        match &self.layout.ambiguity {
            Some(_) if parallel.is_some_and(|layer| layer.iter().eq(self.labels.iter())) => Ok(()),
            Some(error) => Err(error.clone().in_file(&self.name)),
            None => Ok(()),
        }
    }

    /// Appends a token's label, as it is written, to the layer at `index` in `Layout::layer_columns`.
    #[inline]
    pub(crate) fn push_layer(&mut self, index: usize, label: &str) {
        if self.layers.len() <= index {
            self.layers.resize_with(index + 1, Labels::default);
        }
        self.layers[index].push(label);
    }

    /// Removes the extra label columns, for a corpus whose labels are no longer those of its file.
    pub(crate) fn clear_layers(&mut self) {
        self.layers.clear();
        let layout = &mut self.layout;
        layout.layer_columns.clear();
        layout.has_document_labels = false;
        (
            layout.prediction_column,
            layout.parallel_column,
            layout.ambiguity,
        ) = (None, None, None);
    }

    /// The labels of a field as they are written, if it is one of the layers.
    pub(crate) fn get_layer(&self, field: usize) -> Option<&Labels> {
        self.layers.get(self.find_layer(field)?)
    }

    fn find_layer(&self, field: usize) -> Option<usize> {
        let fields = &self.layout.layer_columns;
        let index = fields.iter().position(|&other| other == field);
        index.filter(|&index| index < self.layers.len())
    }

    /// Exchanges the labels with the layer of predictions, if there is one. The new labels are not yet normalised.
    fn swap_in_predictions(&mut self) -> bool {
        let prediction = self.layout.prediction_column.take();
        let (Some(index), Some(label)) = (
            prediction.and_then(|field| self.find_layer(field)),
            self.layout.label_column,
        ) else {
            return false;
        };
        std::mem::swap(&mut self.labels, &mut self.layers[index]);
        self.layout.layer_columns[index] = label;
        self.layout.label_column = prediction;
        self.layout.has_document_labels = false;
        self.label_kind = None;
        self.inner_spans.truncate(0);
        true
    }

    /// `default_field` is the column that training would take as the label, if that is known.
    fn choose_gold(&self, default_field: Option<usize>) -> Result<Candidate, Error> {
        let layout = &self.layout;
        let prediction = self.build_layer(self.labels.iter());
        let has_chunks =
            LabelKind::detect(self.labels.names.iter().map(String::as_str)) == LabelKind::Chunks;
        let mut candidates = self.list_candidates();
        let is_feature = |candidate: &Candidate| matches!(candidate.storage, Storage::Feature(_));
        if layout.has_explicit_features {
            candidates.retain(is_feature);
        }
        let is_named = |candidate: &&Candidate| self.get_role(candidate.field) == Role::Label;
        let default = (candidates
            .iter()
            .find(|other| Some(other.field) == default_field))
        .or_else(|| candidates.iter().rfind(is_named))
        // In CoNLL-U, a layer after the features is gold for plain labels only if it matches them.
        .or_else(|| {
            let is_plain_conllu = layout.format == Format::Conllu && !has_chunks;
            candidates
                .iter()
                .rfind(|other| is_plain_conllu && is_feature(other))
        })
        .or(candidates.last());
        let Some(&default) = default else {
            let message = "each row needs a token, then a gold and a predicted label, but there is one column of labels";
            return Err(Error::new(ErrorKind::NoLabels, message)
                .in_file(&self.name)
                .at_line(self.lines[0]));
        };
        // Chunk labels like the predictions are never among the features.
        candidates
            .retain(|other| other.field != default.field && !(has_chunks && is_feature(other)));
        if candidates.is_empty() || layout.has_explicit_features {
            return Ok(default);
        }

        let default_layer = self.build_candidate_layer(default);
        let (mut gold, mut match_count) = (default, default_layer.count_matches(&prediction));
        for other in candidates {
            let layer = self.build_candidate_layer(other);
            if layer.cells == default_layer.cells || layer.spans().is_empty() {
                continue;
            }
            let is_parallel = match has_chunks {
                true => {
                    layer.shares_types(&default_layer)
                        && layer.relate_to(&default_layer) == Relation::Parallel
                }
                false => layer.has_same_values(&default_layer),
            };
            let other_count = layer.count_matches(&prediction);
            if !is_parallel && other_count > match_count {
                (gold, match_count) = (other, other_count);
            } else if is_parallel
                && !is_named(&&default)
                && Some(other.field + 1) == layout.label_column
            {
                let [first, second] = [default, other].map(|one| layout.describe_column(one.field));
                let message = format!(
                    "columns {first} and {second} have the same kind of labels, and either may be gold"
                );
                let error = Error::new(ErrorKind::Ambiguous, message).at_line(self.lines[0]);
                return Err(error
                    .in_file(&self.name)
                    .with_hint("gold-column", "name the column with the gold labels"));
            }
        }
        Ok(gold)
    }

    /// Rejects an untagged file such as GermEval's, whose only other labels are a sparse layer inside the gold spans.
    fn check_not_inner_layer(&self, gold: Candidate) -> Result<(), Error> {
        let layout = &self.layout;
        if layout.has_named_prediction || layout.token_column == 0 || self.layers.len() > 1 {
            return Ok(());
        }
        let (inner, outer) = (
            self.build_layer(self.labels.iter()),
            self.build_candidate_layer(gold),
        );
        let is_sparse = (CONCLUSIVE_SPANS..=outer.spans().len() / 2).contains(&inner.spans().len());
        if !is_sparse || !inner.is_nested_in(&outer) {
            return Ok(());
        }
        let message = format!(
            "the last column looks like an inner layer of column {}, not like predictions",
            layout.describe_column(gold.field)
        );
        let error = Error::new(ErrorKind::Ambiguous, message)
            .in_file(&self.name)
            .at_line(self.lines[0]);
        Err(error.with_hint(
            "predicted-column",
            "name the predictions, if the file has any",
        ))
    }

    /// Features and layers in the order of the file, without earlier predictions and what follows the predictions.
    fn list_candidates(&self) -> Vec<Candidate> {
        let layout = &self.layout;
        let features = (1..self.n_columns).map(|column| Candidate {
            field: layout
                .feature_columns
                .get(column - 1)
                .copied()
                .unwrap_or(column),
            storage: Storage::Feature(column),
        });
        let layers = layout
            .layer_columns
            .iter()
            .take(self.layers.len())
            .enumerate()
            .map(|(index, &field)| Candidate {
                field,
                storage: Storage::Layer(index),
            });
        let is_gold = |layer: &Candidate| match self.get_role(layer.field) {
            Role::Prediction | Role::Inner => false,
            Role::Label => true,
            _ => {
                layout.has_named_prediction
                    || layout.format == Format::Conllu
                    || Some(layer.field) < layout.label_column
            }
        };
        let mut candidates = Vec::from_iter(features.chain(layers.filter(is_gold)));
        if !layout.has_explicit_features {
            candidates.sort_by_key(|candidate| candidate.field);
        }
        candidates
    }

    fn get_role(&self, field: usize) -> Role {
        self.layout
            .header
            .get(field)
            .map_or(Role::Unknown, |name| role(name))
    }

    fn build_candidate_layer(&self, candidate: Candidate) -> Layer<'_> {
        match candidate.storage {
            Storage::Layer(index) => self.build_layer(self.layers[index].iter()),
            Storage::Feature(column) => {
                self.build_layer((0..self.n_tokens()).map(|token_idx| self.cell(token_idx, column)))
            }
        }
    }

    fn build_layer<'a>(&self, cells: impl Iterator<Item = &'a str>) -> Layer<'a> {
        Layer::new(cells.take(COMPARED_TOKENS).collect())
    }
}
