//! Collects the sentences and annotations of one document.

use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexMap;

use super::cell::{parse_values, unescape};
use super::schema::{Layer, LayerKind, Schema};
use crate::document::fields::{Fields, Json};
use crate::document::span::Span;
use crate::document::{Document, Relation};
use crate::entry::Entry;
use crate::error::{Error, ErrorKind, quote};
use crate::formats::assembler::TextAssembler;
use crate::formats::{SECTIONS, build_section};
use crate::offsets::map::OffsetMap;
use crate::offsets::resolve::{Resolver, SourceSpan};
use crate::offsets::unit::OffsetUnit;
use crate::options::ParseOptions;

/// A file is one document, and has some ten bytes for each byte of its text.
const MAX_FILE_BYTES: usize = 1 << 28;
/// More annotations of one layer on a row than this are an error, since each copies the token.
const MAX_STACKED_ANNOTATIONS: usize = 256;

/// Identifies an annotation: its layer's index, and its disambiguation identifier or else its row's number such as `1-2`.
type Key = (usize, String);

#[derive(Default)]
pub(super) struct Body {
    line: usize,
    byte_count: usize,
    /// The text and the identifier of the sentence whose first row is next.
    sentence: Option<String>,
    sentence_id: Option<Json>,
    /// The offset of the current sentence in the file and in the assembled text; `None` before the first row.
    origin: Option<(usize, usize)>,
    /// Each sentence that has an identifier, with its bytes in the assembled text.
    named_sentences: Vec<(Json, Range<usize>)>,
    annotations: IndexMap<Key, Annotation>,
    links: Vec<Link>,
    /// For each column of slots and chains, the number of rows that have a value.
    unread_counts: HashMap<usize, usize>,
}

/// The index and the value of each feature that is set.
type Features = Vec<(usize, String)>;

struct Annotation {
    offsets: Range<usize>,
    /// The texts of its rows; `None` if they overlap.
    quoted_text: Option<String>,
    features: Features,
    line: usize,
}

struct Link {
    layer_idx: usize,
    /// The identifiers of the source and the target, as in a [`Key`].
    ends: [String; 2],
    features: Features,
}

/// One row of a token or a sub-token.
struct Row<'a> {
    cells: Vec<&'a str>,
    offsets: Range<usize>,
    line: usize,
}

impl Body {
    pub(super) fn new(line: usize) -> Self {
        Self {
            line,
            ..Self::default()
        }
    }

    pub(super) fn has_rows(&self) -> bool {
        self.origin.is_some()
    }

    pub(super) fn read_line(
        &mut self,
        line: &str,
        number: usize,
        schema: &Schema,
        assembler: &mut TextAssembler,
    ) -> Result<(), Error> {
        self.byte_count += line.len();
        if self.byte_count > MAX_FILE_BYTES {
            let message =
                format!("the document is longer than the limit of {MAX_FILE_BYTES} bytes");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        if let Some(text) = line.strip_prefix("#Text=") {
            // A sentence has such a line for each of its lines.
            let separator = if self.sentence.is_some() { "\n" } else { "" };
            self.sentence
                .get_or_insert_default()
                .extend([separator, &unescape(text)]);
        } else if let Some(id) = line.strip_prefix("#Sentence.id=") {
            self.sentence_id = Some(id.trim().into());
        } else if !line.starts_with('#') {
            let row = self.parse_row(line, number, schema, assembler)?;
            for (layer_idx, layer) in schema.layers.iter().enumerate() {
                self.read_layer(&row, layer_idx, layer)?;
            }
        }
        Ok(())
    }

    fn parse_row<'a>(
        &mut self,
        line: &'a str,
        number: usize,
        schema: &Schema,
        assembler: &mut TextAssembler,
    ) -> Result<Row<'a>, Error> {
        let cells = Vec::from_iter(line.trim_end_matches([' ', '\t']).split('\t'));
        if cells.len() != schema.column_count() {
            let message = format!(
                "found {} fields, but the header declares {}",
                cells.len(),
                schema.column_count()
            );
            return Err(Error::malformed(message));
        }
        let parse_offsets = || {
            let (start, end) = cells[1].trim().split_once('-')?;
            Some((
                start.parse::<u32>().ok()? as usize,
                end.parse::<u32>().ok()? as usize,
            ))
        };
        let (start, end) = parse_offsets().ok_or_else(|| {
            Error::malformed(format!(
                "expected offsets such as \"0-4\", but found {}",
                quote(cells[1])
            ))
        })?;
        if let Some(sentence) = self.sentence.take() {
            // The format does not record what separates sentences, and a line break keeps them apart.
            let sentence = sentence.trim_start();
            let position = assembler.push(start, sentence, '\n')?;
            self.origin = Some((start, position.offset));
            let bytes = position.byte..position.byte + sentence.len();
            self.named_sentences
                .extend(self.sentence_id.take().map(|id| (id, bytes)));
        }
        let (file_offset, text_offset) = self
            .origin
            .ok_or_else(|| Error::malformed("this row follows no \"#Text=\" line"))?;
        let shift = |offset: usize| (offset + text_offset).saturating_sub(file_offset);
        Ok(Row {
            cells,
            offsets: shift(start)..shift(end),
            line: number,
        })
    }

    fn read_layer(&mut self, row: &Row<'_>, layer_idx: usize, layer: &Layer) -> Result<(), Error> {
        let chain_column = (layer.kind == LayerKind::Chain).then_some(layer.columns.start);
        for column in layer
            .slots
            .iter()
            .map(|&(_, column)| column)
            .chain(chain_column)
        {
            let has_value = parse_values(row.cells[column])
                .iter()
                .any(|value| value.text.is_some() || chain_column.is_some());
            *self.unread_counts.entry(column).or_default() += usize::from(has_value);
        }
        let first_feature = layer.features.first().map(|&(_, column)| column);
        let key_column = layer
            .base
            .as_ref()
            .map(|&(_, column)| column)
            .or(first_feature);
        let keys = parse_values(row.cells[key_column.unwrap_or(layer.columns.start)]);
        if keys.is_empty() || chain_column.is_some() {
            return Ok(());
        }
        if keys.len() > MAX_STACKED_ANNOTATIONS {
            let message =
                format!("a cell has more annotations than the limit of {MAX_STACKED_ANNOTATIONS}");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let mut features = vec![Features::new(); keys.len()];
        for (feature_idx, &(_, column)) in layer.features.iter().enumerate() {
            for (features, value) in features.iter_mut().zip(parse_values(row.cells[column])) {
                features.extend(value.text.map(|text| (feature_idx, text)));
            }
        }
        let address = row.cells[0].trim();
        for (stack_idx, (key, features)) in keys.into_iter().zip(features).enumerate() {
            if layer.kind == LayerKind::Relation {
                // `1-3[2_0]` has the identifiers of the source and the target, where 0 is none.
                let ids = key
                    .id
                    .and_then(|ids| ids.split_once('_'))
                    .unwrap_or(("0", "0"));
                let ends = [
                    (ids.0, key.text.as_deref().unwrap_or_default()),
                    (ids.1, address),
                ];
                let ends =
                    ends.map(|(id, address)| if id == "0" { address } else { id }.to_owned());
                self.links.push(Link {
                    layer_idx,
                    ends,
                    features,
                });
                continue;
            }
            let id = match (key.id, stack_idx) {
                (Some(id), _) => id.to_owned(),
                (None, 0) => address.to_owned(),
                (None, _) => format!("{address}/{stack_idx}"),
            };
            let annotation =
                self.annotations
                    .entry((layer_idx, id))
                    .or_insert_with(|| Annotation {
                        offsets: row.offsets.start..row.offsets.start,
                        quoted_text: Some(String::new()),
                        features,
                        line: row.line,
                    });
            annotation.extend(row);
        }
        Ok(())
    }

    pub(super) fn finish(
        self,
        schema: &Schema,
        assembler: &mut TextAssembler,
        options: &ParseOptions,
    ) -> Result<Entry, Error> {
        let name = options.span_field.as_deref();
        let is_selected = schema
            .select_layers(name)
            .map_err(|error| error.at_line(self.line))?;
        let mut entry = Entry::new(Document::new(assembler.take_text(), Vec::new()), self.line);
        entry.document.is_annotated = is_selected.contains(&true);
        let formatter = Formatter::new(schema, &self, &is_selected, name);
        let mut count_unread = |role: &str, name: &str, count| {
            entry
                .unread
                .add(&format!("the {role} {}", quote(name)), count)
        };

        let mut sources = Vec::new();
        for (key, annotation) in &self.annotations {
            if !is_selected[key.0] {
                count_unread("layer", schema.layers[key.0].short_name(), 1);
                continue;
            }
            let (label, attributes) = formatter.split_features(key.0, &annotation.features);
            sources.push(SourceSpan {
                span: Span {
                    id: Some(formatter.format_id(key)),
                    attributes,
                    ..Span::new(annotation.offsets.clone(), label)
                },
                quoted_text: annotation.quoted_text.clone(),
                line: annotation.line,
            });
        }
        let base_indices = Vec::from_iter(schema.layers.iter().map(|layer| {
            let base = layer.base.as_ref()?;
            schema
                .layers
                .iter()
                .position(|other| other.name == base.0)
                .filter(|&index| is_selected[index])
        }));
        for link in &self.links {
            let Some(base_idx) = base_indices[link.layer_idx] else {
                count_unread("layer", schema.layers[link.layer_idx].short_name(), 1);
                continue;
            };
            let [source, target] = link
                .ends
                .clone()
                .map(|id| formatter.format_id(&(base_idx, id)));
            let (label, attributes) = formatter.split_features(link.layer_idx, &link.features);
            entry.document.relations.push(Relation {
                attributes,
                ..Relation::new(label, source, target)
            });
        }
        for layer in &schema.layers {
            let get_count = |column| self.unread_counts.get(column).copied().unwrap_or(0);
            if layer.kind == LayerKind::Chain {
                count_unread(
                    "chain layer",
                    layer.short_name(),
                    get_count(&layer.columns.start),
                );
            }
            for (_, column) in &layer.slots {
                count_unread("slots of the layer", layer.short_name(), get_count(column));
            }
        }

        let document = &mut entry.document;
        let resolved =
            Resolver::new(options.unit).resolve(&document.text, sources, OffsetUnit::Utf16);
        (document.spans, entry.invalid_spans, entry.unit) = (
            resolved.spans,
            resolved.invalid_spans,
            resolved.counting.unit,
        );
        if !self.named_sentences.is_empty() {
            let map = OffsetMap::new(&document.text, OffsetUnit::Characters);
            let sections = self.named_sentences.iter().map(|(id, bytes)| {
                let offsets = map.to_offsets(bytes);
                build_section(offsets.start, offsets.len(), Some(&"sentence".into()))
                    .push_json("id", id)
                    .finish()
            });
            document
                .fields
                .insert(SECTIONS.to_owned(), Json::from_list(sections));
        }
        Ok(entry)
    }
}

impl Annotation {
    fn extend(&mut self, row: &Row<'_>) {
        if row.offsets.start >= self.offsets.end {
            self.quoted_text
                .iter_mut()
                .for_each(|text| *text += &unescape(row.cells[2]));
        } else if row.offsets.start < self.offsets.start || row.offsets.end > self.offsets.end {
            self.quoted_text = None;
        }
        self.offsets =
            self.offsets.start.min(row.offsets.start)..self.offsets.end.max(row.offsets.end);
    }
}

/// Turns keys and features into the identifiers, labels and attributes of a document.
struct Formatter<'a> {
    schema: &'a Schema,
    label_features: Vec<Option<usize>>,
    has_several_layers: bool,
}

impl<'a> Formatter<'a> {
    fn new(schema: &'a Schema, body: &Body, is_selected: &[bool], name: Option<&str>) -> Self {
        let mut has_names = Vec::from_iter(
            schema
                .layers
                .iter()
                .map(|layer| vec![false; layer.features.len()]),
        );
        let spans = body
            .annotations
            .iter()
            .map(|(key, annotation)| (key.0, &annotation.features));
        for (layer_idx, features) in spans.chain(
            body.links
                .iter()
                .map(|link| (link.layer_idx, &link.features)),
        ) {
            for (feature_idx, value) in features {
                has_names[layer_idx][*feature_idx] |= value != "true" && value != "false";
            }
        }
        let layers = schema.layers.iter().zip(&has_names);
        Self {
            schema,
            label_features: layers
                .map(|(layer, has_names)| layer.find_label_feature(name, |index| !has_names[index]))
                .collect(),
            has_several_layers: is_selected
                .iter()
                .filter(|&&is_selected| is_selected)
                .count()
                > 1,
        }
    }

    fn format_id(&self, (layer_idx, id): &Key) -> Json {
        match self.has_several_layers {
            true => format!("{}:{id}", self.schema.layers[*layer_idx].short_name())
                .as_str()
                .into(),
            false => id.as_str().into(),
        }
    }

    /// The label and the attributes. Without a value for its type, an annotation has its layer's name as the label.
    fn split_features(&self, layer_idx: usize, features: &Features) -> (String, Fields) {
        let layer = &self.schema.layers[layer_idx];
        let (mut label, mut attributes) = (layer.short_name(), Fields::new());
        for (feature_idx, value) in features {
            match self.label_features[layer_idx] == Some(*feature_idx) {
                true => label = value,
                false => drop(attributes.insert(
                    layer.features[*feature_idx].0.clone(),
                    value.as_str().into(),
                )),
            }
        }
        (label.to_owned(), attributes)
    }
}
