//! The layers that the header declares, and which of them are read.

use std::ops::Range;

use crate::error::{Error, ErrorKind, quote};

/// The columns before those of the layers: the token's number, its offsets and its text.
pub(super) const TOKEN_COLUMN_COUNT: usize = 3;
const MAX_COLUMNS: usize = 4096;
/// Spans repeat the names of their layer and features, so longer ones would multiply the size.
const MAX_NAME_BYTES: usize = 256;
/// The built-in layers that describe every token instead of marking spans.
const TOKEN_LAYER_PACKAGES: [&str; 3] = [".api.lexmorph.", ".api.segmentation.", ".api.syntax."];
/// The usual names of the feature that has a span's type, in order of preference.
const LABEL_FEATURES: [&str; 6] = ["value", "label", "type", "category", "tag", "class"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LayerKind {
    Span,
    Chain,
    Relation,
}

pub(super) struct Layer {
    pub(super) kind: LayerKind,
    pub(super) name: String,
    /// The name and the column of each feature that has plain values.
    pub(super) features: Vec<(String, usize)>,
    /// The same for the features that link to other annotations.
    pub(super) slots: Vec<(String, usize)>,
    /// For a relation layer: the layer that it links, and the column with each relation's source.
    pub(super) base: Option<(String, usize)>,
    pub(super) columns: Range<usize>,
}

#[derive(Default)]
pub(super) struct Schema {
    pub(super) layers: Vec<Layer>,
}

impl Schema {
    pub(super) fn column_count(&self) -> usize {
        self.layers
            .last()
            .map_or(TOKEN_COLUMN_COUNT, |layer| layer.columns.end)
    }

    /// Adds the layer in a line such as `#T_SP=webanno.custom.Name|value`.
    pub(super) fn declare_layer(&mut self, line: &str) -> Result<(), Error> {
        let (kind, declaration) = match line.trim_end().split_once('=') {
            Some(("#T_SP", rest)) => (LayerKind::Span, rest),
            Some(("#T_CH", rest)) => (LayerKind::Chain, rest),
            Some(("#T_RL", rest)) => (LayerKind::Relation, rest),
            _ => {
                return Err(Error::malformed(format!(
                    "{} declares no span, chain or relation layer",
                    quote(line)
                )));
            }
        };
        let (first_column, mut names) = (self.column_count(), declaration.split('|'));
        if first_column + names.clone().count() > MAX_COLUMNS
            || names.clone().any(|name| name.len() > MAX_NAME_BYTES)
        {
            let message = format!(
                "the header exceeds the limit of {MAX_COLUMNS} columns, or of {MAX_NAME_BYTES} bytes in a name"
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let mut layer = Layer {
            kind,
            name: names.next().unwrap_or_default().to_owned(),
            features: Vec::new(),
            slots: Vec::new(),
            base: None,
            columns: first_column..first_column,
        };
        let mut names = names.filter(|name| !name.is_empty());
        while let Some(name) = names.next() {
            let column = layer.columns.end;
            if let Some(role) = name.strip_prefix("ROLE_") {
                // The next name is the target's type, which has a column too.
                layer.columns.end += usize::from(names.next().is_some());
                layer.slots.push((role.to_owned(), column));
            } else if let Some(base) = name
                .strip_prefix("BT_")
                .filter(|_| kind == LayerKind::Relation)
            {
                layer.base = Some((base.to_owned(), column));
            } else {
                layer.features.push((name.to_owned(), column));
            }
            layer.columns.end += 1;
        }
        // A layer without features has a column of placeholders.
        layer.columns.end = layer.columns.end.max(first_column + 1);
        self.layers.push(layer);
        Ok(())
    }

    /// For each layer, whether its annotations become spans: the one that `name` or its feature names, or else all span
    /// layers but the built-in ones of tokens, or else those.
    pub(super) fn select_layers(&self, name: Option<&str>) -> Result<Vec<bool>, Error> {
        let select = |test: &dyn Fn(&Layer) -> bool| {
            let selection = Vec::from_iter(
                self.layers
                    .iter()
                    .map(|layer| layer.kind == LayerKind::Span && test(layer)),
            );
            Some(selection).filter(|selection| selection.contains(&true))
        };
        let Some(name) = name else {
            let has_spans = |layer: &Layer| {
                !TOKEN_LAYER_PACKAGES
                    .iter()
                    .any(|package| layer.name.contains(package))
            };
            return Ok(select(&has_spans)
                .or_else(|| select(&|_| true))
                .unwrap_or_else(|| vec![false; self.layers.len()]));
        };
        let is_named =
            |layer: &Layer| layer.name == name || layer.short_name().eq_ignore_ascii_case(name);
        select(&is_named)
            .or_else(|| select(&|layer| layer.find_feature(name).is_some()))
            .ok_or_else(|| {
                let names = Vec::from_iter(self.layers.iter().map(Layer::short_name)).join(", ");
                let message = format!(
                    "there is no span layer or feature {}: the layers are {}",
                    quote(name),
                    quote(&names)
                );
                Error::new(ErrorKind::SpanField, message)
            })
    }
}

impl Layer {
    pub(super) fn short_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    /// The index of the feature with the type: the one called `name`, or else one with a usual name, or else the first
    /// that is neither a link to a knowledge base nor a flag.
    pub(super) fn find_label_feature(
        &self,
        name: Option<&str>,
        is_flag: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let find = |test: &dyn Fn(&str) -> bool| {
            (0..self.features.len()).find(|&index| test(&self.features[index].0) && !is_flag(index))
        };
        (name
            .into_iter()
            .chain(LABEL_FEATURES)
            .find_map(|name| self.find_feature(name)))
        .or_else(|| {
            find(&|name| {
                ["Value", "Type", "type", "label"]
                    .iter()
                    .any(|suffix| name.ends_with(suffix))
            })
        })
        .or_else(|| find(&|name| name != "identifier"))
    }

    fn find_feature(&self, name: &str) -> Option<usize> {
        self.features
            .iter()
            .position(|(other, _)| other.eq_ignore_ascii_case(name))
    }
}
