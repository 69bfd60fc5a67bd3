//! Deciding, once for a file, which field has the tokens, the features and the labels.

use std::collections::BTreeSet;

use serde_json::Value;
use standoff_io::json::{
    Decoder, GOLD_FIELDS, GoldField, Record, SAMPLE_RECORDS, SourceRecord, TEXT, sample_records,
};

use super::PREDICTED;
use super::cells::{PARTS_OF_SPEECH, TOKENS, build_record_error};
use crate::error::{format_count, quote};
use crate::input::unsupported::identify_record;
use crate::tags::tag::is_chunk_label;
use crate::{Column, Error, ErrorKind, Format, LabelColumn, Layout, MAX_COLUMNS, ReadOptions};

/// The first of `sources` that are records.
pub(super) fn parse_sample(sources: &[SourceRecord]) -> Vec<Record<'_>> {
    let records = sources
        .iter()
        .filter_map(|source| Record::parse(&source.text).ok());
    records.take(SAMPLE_RECORDS).collect()
}

/// Whether the records in `start` are texts with spans, which can be read as documents without their tokens.
pub(crate) fn has_text_records(start: &str, options: &ReadOptions) -> bool {
    let sources = sample_records(start);
    let records = parse_sample(&sources);
    if records.is_empty() {
        return start.contains("\"text\"");
    }
    Selection::detect(&records, options, false).is_ok_and(|Selection { layout, .. }| {
        let has_cells = |name: &String| {
            records
                .iter()
                .any(|record| record.has_items(name) && !record.has_spans(name))
        };
        let names_tokens = options.token_column.is_some() && has_cells(&layout.header[0]);
        let labels = &layout.header[1 + layout.feature_columns.len()..];
        layout.format == Format::JsonSpans && !names_tokens && !labels.iter().any(has_cells)
    })
}

/// The fields to read.
pub(super) struct Selection {
    /// Its header names the tokens or the text, any features, any labels, and any predictions beside those.
    pub(super) layout: Layout,
    /// `None` if the sample has none of the usual fields and no option names one.
    pub(super) gold: Option<GoldField>,
}

/// The first records of a file.
struct Sample<'a> {
    records: &'a [Record<'a>],
    field_names: BTreeSet<String>,
}

impl Selection {
    /// With `selects_predictions`, any predictions are the labels. Otherwise they are so only if there is no gold field.
    pub(super) fn detect(
        records: &[Record<'_>],
        options: &ReadOptions,
        selects_predictions: bool,
    ) -> Result<Self, Error> {
        let sample = Sample::new(records);
        let tokens = match &options.token_column {
            Some(column) => sample.resolve_column(column, "token-column")?,
            None => sample.find_token_field()?,
        };
        let is_tokenised = sample.has_list(&tokens);
        let mut features = match &options.feature_columns {
            Some(columns) => columns
                .iter()
                .map(|column| sample.resolve_column(column, "feature-columns"))
                .collect::<Result<_, _>>()?,
            None if is_tokenised => sample.find_feature_fields(),
            None => Vec::new(),
        };
        let mut gold =
            GoldField::detect(records, is_tokenised).or_else(|| sample.find_tags_of_text(options));
        let gold_name = gold.as_ref().map(|gold| gold.name().to_owned());
        let mut prediction = None;
        let label = match &options.label_column {
            LabelColumn::At(column) => {
                let name = sample.resolve_column(column, "label-column")?;
                if name != PREDICTED {
                    gold = Some(GoldField::new(name.clone()));
                }
                Some(name)
            }
            LabelColumn::None => None,
            LabelColumn::Auto => {
                sample.check_hidden_labels(&tokens, gold_name.as_deref())?;
                let gold_name = gold_name.or_else(|| sample.find_gold_parts_of_speech());
                // Scoring names its gold field as a feature.
                let is_feature =
                    |name: &String| options.feature_columns.is_some() && features.contains(name);
                match gold_name {
                    name if !sample.has_list(PREDICTED) => name,
                    Some(name) if !selects_predictions && !is_feature(&name) => {
                        prediction = Some(PREDICTED.to_owned());
                        Some(name)
                    }
                    name => {
                        if options.feature_columns.is_none() {
                            features.retain(|feature| Some(feature) != name.as_ref());
                        }
                        gold = gold.filter(|_| !selects_predictions);
                        Some(PREDICTED.to_owned())
                    }
                }
            }
            LabelColumn::After(n_columns) => {
                // Untokenised text has no features, so a model predicts them.
                if is_tokenised && features.len() + 1 < *n_columns {
                    let found = format_count(features.len() + 1, "column");
                    let message =
                        format!("found {found} of tokens and features, but {n_columns} are needed");
                    return Err(Error::new(ErrorKind::Mismatch, message)
                        .with_hint("feature-columns", "name the fields that hold features"));
                }
                features.truncate(n_columns.saturating_sub(1));
                gold_name
            }
        };
        features.retain(|name| Some(name) != label.as_ref());

        let has_spans = label.as_deref().is_some_and(|name| {
            sample.has_any(|record| record.has_spans(name))
                || (sample.field_names.contains(TEXT)
                    && !sample
                        .has_any(|record| record.has_items(name) || !record.has_items(&tokens)))
        });
        let format = if is_tokenised && !has_spans {
            Format::JsonLines
        } else {
            Format::JsonSpans
        };
        let prediction_column = prediction.as_ref().map(|_| 2 + features.len());
        let (feature_count, has_label) = (features.len(), label.is_some());
        let header = [tokens]
            .into_iter()
            .chain(features)
            .chain(label)
            .chain(prediction);
        let header = Vec::from_iter(header);
        let layout = Layout {
            feature_columns: (1..=feature_count).collect(),
            has_explicit_features: feature_count > 0 && options.feature_columns.is_some(),
            label_column: has_label.then_some(1 + feature_count),
            label_options: options.labels.clone(),
            prediction_column,
            has_named_prediction: prediction_column.is_some(),
            layer_columns: Vec::from_iter(prediction_column),
            n_fields: header.len(),
            header,
            has_independent_sentences: true,
            ..Layout::for_text(format, options)
        };
        Ok(Self { layout, gold })
    }
}

impl<'a> Sample<'a> {
    fn new(records: &'a [Record<'a>]) -> Self {
        let names = BTreeSet::from_iter(records.iter().flat_map(Record::field_names));
        Self {
            field_names: names.into_iter().map(str::to_owned).collect(),
            records,
        }
    }

    fn has_any(&self, test: impl Fn(&Record<'a>) -> bool) -> bool {
        self.records.iter().any(test)
    }

    fn has_list(&self, name: &str) -> bool {
        self.has_any(|record| record.has_list(name))
    }

    fn find_list(&self, names: &[&str]) -> Option<String> {
        let name = names.iter().find(|name| self.has_list(name))?;
        Some((*name).to_owned())
    }

    fn resolve_column(&self, column: &Column, option: &'static str) -> Result<String, Error> {
        match column {
            Column::Name(name) if self.field_names.contains(name) => Ok(name.clone()),
            _ => Err(self
                .build_missing_field_error(&quote(&column.to_string()), ErrorKind::Option)
                .with_hint(option, "name one of them")),
        }
    }

    fn find_token_field(&self) -> Result<String, Error> {
        let text = || {
            let find_other = || {
                let gold = GoldField::detect(self.records, false);
                Decoder::find_text_field(self.records, gold.as_ref().map(GoldField::name))
            };
            self.field_names.get(TEXT).cloned().or_else(find_other)
        };
        self.find_list(&TOKENS).or_else(text).ok_or_else(|| {
            let error =
                self.build_missing_field_error("\"tokens\" or \"text\"", ErrorKind::NoTokens);
            let has_strings = |record: &Record<'_>| {
                let mut values = record.field_names().filter_map(|name| record.get_raw(name));
                values.any(|raw| {
                    raw.strip_prefix('[')
                        .unwrap_or(raw)
                        .trim_start()
                        .starts_with('"')
                })
            };
            match identify_record(|name| self.field_names.contains(name)) {
                Some(error) => error,
                None if self.has_any(has_strings) => {
                    error.with_hint("token-column", "name the one with the tokens or the text")
                }
                None => error,
            }
        })
    }

    /// A field of chunk tags beside an untokenised text. It is taken as gold, so that the error explains what is missing.
    fn find_tags_of_text(&self, options: &ReadOptions) -> Option<GoldField> {
        let has_tags = |record: &Record<'_>, name: &str| {
            let tags = record.parse_list::<String>(name).ok().flatten();
            tags.is_some_and(|tags| tags.iter().any(|tag| is_chunk_label(tag)))
        };
        let name = GOLD_FIELDS
            .into_iter()
            .find(|name| self.has_any(|record| has_tags(record, name)));
        (name.filter(|_| options.label_column == LabelColumn::Auto))
            .map(|name| GoldField::new(name.to_owned()))
    }

    fn find_feature_fields(&self) -> Vec<String> {
        // Parts of speech that are copied to the gold field would leak the labels.
        let is_gold_copy = |name: &String| {
            GOLD_FIELDS.iter().any(|gold| {
                !self.has_any(|record| {
                    record.has_value(gold) && record.get_raw(name) != record.get_raw(gold)
                }) && self.has_any(|record| record.has_items(gold))
            })
        };
        let numbered = (1..MAX_COLUMNS).map(|number| format!("feature_{number}"));
        (self.find_list(&PARTS_OF_SPEECH).into_iter())
            .filter(|name| !is_gold_copy(name))
            .chain(numbered.take_while(|name| self.has_list(name)))
            .collect()
    }

    /// Without other labels, parts of speech are gold, unless the predictions are chunk labels.
    fn find_gold_parts_of_speech(&self) -> Option<String> {
        let predicts_chunks = self.has_any(|record| {
            let values = record
                .parse_list::<Value>(PREDICTED)
                .ok()
                .flatten()
                .unwrap_or_default();
            !values.is_empty()
                && (values.iter()).all(|value| value.as_str().is_none_or(is_chunk_label))
        });
        self.find_list(&PARTS_OF_SPEECH)
            .filter(|_| !predicts_chunks)
    }

    /// Fails if the `gold` field has no labels, while the tokens or a field with an unusual name have some.
    fn check_hidden_labels(&self, tokens: &str, gold: Option<&str>) -> Result<(), Error> {
        if gold.is_some_and(|gold| self.has_any(|record| record.has_items(gold))) {
            return Ok(());
        }
        for record in self.records {
            let parse_objects = |name: &str| {
                let values = record
                    .has_spans(name)
                    .then(|| record.parse_list::<Value>(name).ok());
                values.flatten().flatten()
            };
            let token = parse_objects(tokens).and_then(|values| values.into_iter().next());
            let token = token.unwrap_or_default();
            let mut keys = GOLD_FIELDS.into_iter().chain(["tag"]);
            if let Some(key) = keys.find(|key| token[key].as_str().is_some_and(is_chunk_label)) {
                return Err(build_record_error(format!(
                    "each of {} has its own {}: move the labels to a list named \"tags\"",
                    quote(tokens),
                    quote(key)
                )));
            }
            let has_spans =
                |name: &&str| ![tokens, PREDICTED].contains(name) && record.has_valid_span(name);
            if let Some(gold) = gold
                && let Some(name) = record.field_names().find(has_spans)
            {
                let message = format!("{} is empty, but {} has spans", quote(gold), quote(name));
                return Err(Error::new(ErrorKind::Ambiguous, message)
                    .with_hint("label-column", "name the gold field"));
            }
        }
        Ok(())
    }

    fn build_missing_field_error(&self, expected: &str, kind: ErrorKind) -> Error {
        let names = Vec::from_iter(self.field_names.iter().map(String::as_str));
        let names = quote(&names.join(", "));
        Error::new(
            kind,
            format!("there is no field {expected}: the records have {names}"),
        )
    }
}
