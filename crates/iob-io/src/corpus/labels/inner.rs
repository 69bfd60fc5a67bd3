//! Reads the inner layers of a corpus from further label columns.

use super::Labels;
use crate::corpus::nested::InnerSpans;
use crate::{Corpus, Error, LabelKind, LabelOptions, Scheme, Sentence, assign_layers};

impl Corpus {
    /// Sets the inner spans from the columns that are nested in the label column, validated and mapped like it.
    pub(super) fn read_inner_columns(mut self, options: &LabelOptions) -> Result<Self, Error> {
        let fields = self.layout.inner_columns();
        if fields.is_empty() || self.label_kind != Some(LabelKind::Chunks) {
            return Ok(self);
        }
        let has_map = !options.map.is_empty();
        let mut options = LabelOptions {
            kind: Some(LabelKind::Chunks),
            skip_unannotated: false,
            ..options.clone()
        };
        for placeholder in ["", "-", "_"] {
            options.map.insert(placeholder.to_owned(), "O".to_owned());
        }
        let outer_labels = std::mem::take(&mut self.labels);
        let mut inner_spans = InnerSpans::default();
        for (depth, field) in (1..).zip(fields) {
            let Some(labels) = self.get_layer(field) else {
                break;
            };
            self.labels = labels.clone();
            self = self.normalise_label_column(&options)?;
            let sentences = self.sentences();
            inner_spans.insert_layer(
                depth,
                sentences.map(|one| (one.start, Sentence::spans(one))),
            );
        }
        self.labels = outer_labels;
        self.inner_spans = inner_spans;
        if has_map && self.n_layers() > 1 {
            self.promote_inner_spans();
        }
        Ok(self)
    }

    /// Whether the map of `options` replaces a label in an inner column.
    pub(super) fn maps_inner_label(&self, options: &LabelOptions) -> bool {
        let fields = self.layout.inner_columns().into_iter();
        let mut names = fields
            .filter_map(|field| self.get_layer(field))
            .flat_map(|layer| &layer.names);
        names.any(|name| options.map_label(name.trim()).is_some())
    }

    /// Assigns the spans to layers again, since a label map may have removed the span around another.
    fn promote_inner_spans(&mut self) {
        let scheme = self.scheme().unwrap_or(Scheme::Iob2);
        let (mut labels, mut inner_spans) = (Labels::default(), InnerSpans::default());
        for sentence in self.sentences() {
            let layers = assign_layers(sentence.all_spans()).layers;
            if layers[0] == sentence.spans() {
                sentence.labels().for_each(|label| labels.push(label));
            } else {
                let encoded = scheme.encode(&layers[0], sentence.len());
                encoded.iter().for_each(|label| labels.push(label));
            }
            inner_spans.insert_layers(sentence.start, &layers[1..]);
        }
        (self.labels, self.inner_spans) = (labels, inner_spans);
    }
}
