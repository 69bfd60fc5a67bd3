//! Parses records into tokens, sentences and documents.

use std::ops::Range;
use std::sync::Arc;

use standoff_io::json::{Decoder, FieldRoles, GoldField, Record, SourceRecord, Splitter, TEXT};
use standoff_io::{DOCUMENT_ID, Document};

use super::PREDICTED;
use super::cells::{TOKENS, build_record_error, locate_tokens, parse_cells};
use super::count::RecordCount;
use super::selection::{Selection, parse_sample};
use crate::documents::builder::remove_rejected_spans;
use crate::documents::report::SpanReport;
use crate::documents::tokens::{EncodedSpans, TokenValues};
use crate::error::{format_count, quote};
use crate::formats::Parse;
use crate::text::scan::count_lines;
use crate::{
    Corpus, CutTokens, Error, Format, LabelColumn, Layout, Passage, ReadOptions, WarningKind,
};

pub(crate) struct RecordParser {
    corpus: Corpus,
    options: ReadOptions,
    splitter: Splitter,
    decoder: Decoder,
    /// The line that the next block starts on, and that of the record being read.
    next_line: usize,
    line: usize,
    document_id: Option<String>,
    /// Whether this part or an earlier one has a document marker.
    has_markers: bool,
    gold: Option<GoldField>,
    /// Whether the records are read to be written back with new labels, and not as gold.
    is_relabelling: bool,
    /// The records in `corpus`, which prove to be unannotated if a gold field first occurs after them.
    accepted: RecordCount,
    unannotated: RecordCount,
    rejected: RecordCount,
    report: SpanReport,
    /// The records of `corpus`, if they are to be written back.
    batch: Option<RecordBatch>,
    /// An error at the end of the input, which `take` returns.
    failure: Option<Error>,
}

/// Records as JSON Lines, with an item of `tokens` for each line.
#[derive(Default)]
pub(crate) struct RecordBatch {
    pub(crate) source: String,
    pub(crate) tokens: Vec<RecordTokens>,
}

/// What a corpus holds of one record.
#[derive(Clone, Debug)]
pub(crate) struct RecordTokens {
    pub(crate) tokens: Range<usize>,
    pub(crate) passage_idx: Option<usize>,
}

/// The tokens of a record.
enum Tokens {
    /// The segmenter cuts them from the text.
    Segmented,
    /// The record lists them. It may also have a text that holds them at these bytes.
    Listed(Vec<String>, Option<Vec<Range<usize>>>),
}

/// The values of a field of features or labels: one for each token, or `None` if it has spans.
type Layer = Option<Vec<String>>;

impl RecordParser {
    pub(crate) fn new(name: &str, options: &ReadOptions) -> Self {
        let mut corpus = Corpus::new(name, 1);
        corpus.layout = Layout::for_text(Format::JsonLines, options);
        Self {
            corpus,
            options: options.clone(),
            splitter: Splitter::default(),
            decoder: Decoder::new(options.to_parse_options().unit),
            next_line: 1,
            line: 1,
            document_id: None,
            has_markers: false,
            gold: None,
            is_relabelling: false,
            accepted: RecordCount::default(),
            unannotated: RecordCount::default(),
            rejected: RecordCount::default(),
            report: SpanReport::default(),
            batch: None,
            failure: None,
        }
    }

    fn read_block(
        &mut self,
        block: &str,
        is_last: bool,
        options: &ReadOptions,
    ) -> Result<(), Error> {
        self.next_line += count_lines(block);
        let sources = self.splitter.feed(block, is_last)?;
        for (index, source) in sources.iter().enumerate() {
            let (first_token, passage_idx) = (self.corpus.n_tokens(), self.corpus.passages.len());
            self.line = source.line;
            if !source.text.trim().is_empty() {
                self.read_source(&sources[index..], options)
                    .map_err(|error| error.at_line(source.line))?;
            }
            if let Some(batch) = &mut self.batch {
                batch.source += &source.text;
                batch.tokens.push(RecordTokens {
                    tokens: first_token..self.corpus.n_tokens(),
                    passage_idx: (passage_idx < self.corpus.passages.len()).then_some(passage_idx),
                });
            }
        }
        Ok(())
    }

    /// Reads the first of `sources`. The others are the sample from which fields are selected.
    fn read_source(
        &mut self,
        sources: &[SourceRecord],
        options: &ReadOptions,
    ) -> Result<(), Error> {
        let record = Record::parse(&sources[0].text)?;
        if self.corpus.layout.n_fields == 0 {
            self.select_fields(sources, options)?;
        }
        if self.is_first_gold_record(&record, options)? {
            self.select_fields(sources, options)?;
        }
        self.read_record(&record, options)
    }

    /// Whether `record` is the first with a gold field, after a sample that had none.
    fn is_first_gold_record(
        &self,
        record: &Record<'_>,
        options: &ReadOptions,
    ) -> Result<bool, Error> {
        if self.gold.is_some() || self.is_relabelling || options.label_column != LabelColumn::Auto {
            return Ok(false);
        }
        let has_gold = GoldField::detect(
            std::slice::from_ref(record),
            record.has_list(&self.corpus.layout.header[0]),
        )
        .is_some();
        if !has_gold {
            GoldField::check_shapes(record)?;
        }
        Ok(has_gold)
    }

    /// Selects the fields from `sources`. Any records that were read before them had no gold field, and are left out.
    fn select_fields(
        &mut self,
        sources: &[SourceRecord],
        options: &ReadOptions,
    ) -> Result<(), Error> {
        let sample = parse_sample(sources);
        let Selection { layout, gold } = Selection::detect(&sample, options, self.is_relabelling)?;
        if let Some(gold) = gold.as_ref().filter(|_| layout.format == Format::JsonSpans) {
            let is_listed = sample
                .iter()
                .any(|record| record.has_list(&layout.header[0]));
            let text_field = if is_listed { TEXT } else { &layout.header[0] };
            self.decoder.observe(&sample, text_field, gold.name());
        }
        let n_skipped = self.corpus.n_sentences() + self.corpus.skipped.len();
        self.corpus = Corpus::new(&self.corpus.name, 1 + layout.feature_columns.len());
        self.corpus.layout = layout;
        if options.labels.skip_unannotated {
            self.corpus.skipped.extend(0..n_skipped);
        }
        self.unannotated.append(std::mem::take(&mut self.accepted));
        (self.gold, self.document_id, self.has_markers) = (gold, None, false);
        Ok(())
    }

    /// The fields of `record` that have its features, its labels and its predictions; `None` if it is unannotated.
    fn resolve_fields(
        &self,
        record: &Record<'_>,
        is_tokenised: bool,
        has_labels: bool,
        options: &ReadOptions,
    ) -> Result<Option<Vec<&str>>, Error> {
        let layout = &self.corpus.layout;
        let names = &layout.header[1..self.corpus.n_columns + usize::from(has_labels)];
        let mut names = Vec::from_iter(names.iter().map(String::as_str));
        let Some(&label) = names.last().filter(|_| has_labels) else {
            return Ok(Some(names));
        };
        // A tagger labels every record, even if an option names the gold field.
        let keeps_all = self.is_relabelling && options.label_column != LabelColumn::Auto;
        let mut required = label;
        if let Some(gold) = self.gold.as_ref().filter(|_| !keeps_all) {
            let Some(field) = gold.resolve(record, is_tokenised)? else {
                return Ok(None);
            };
            names
                .iter_mut()
                .filter(|name| **name == gold.name())
                .for_each(|name| *name = field);
            required = field;
        }
        // An empty list says that there are no spans, but it cannot be the tags of any tokens.
        let is_annotated = match layout.format {
            Format::JsonLines if record.has_list(required) => {
                record.has_items(required) || !record.has_items(&layout.header[0])
            }
            Format::JsonSpans if required != PREDICTED && record.is_accepted() => true,
            _ => record.has_value(required),
        };
        names.extend(layout.prediction_column.map(|_| PREDICTED));
        Ok((is_annotated || keeps_all).then_some(names))
    }

    /// With `skip_unannotated`, records the sentences of a record that is left out, so that scoring skips their predictions.
    fn skip_sentences(
        &mut self,
        record: &Record<'_>,
        tokens: &Tokens,
        options: &ReadOptions,
    ) -> Result<(), Error> {
        if !options.labels.skip_unannotated {
            return Ok(());
        }
        let sentence_count = match tokens {
            Tokens::Listed(tokens, _) => tokens.len().min(1),
            Tokens::Segmented => {
                let mut split = Corpus::new("", 1);
                if let (Some(passage), _) = self.build_passage(record, tokens, &[], &[], options)? {
                    split.push_passage(
                        passage,
                        std::iter::repeat(0),
                        TokenValues::default(),
                        options,
                    );
                }
                split.n_sentences()
            }
        };
        let first = self.corpus.n_sentences() + self.corpus.skipped.len();
        self.corpus.skipped.extend(first..first + sentence_count);
        Ok(())
    }

    fn read_record(&mut self, record: &Record<'_>, options: &ReadOptions) -> Result<(), Error> {
        let layout = &self.corpus.layout;
        let tokens = Tokens::parse(record, &layout.header[0])?;
        let has_labels =
            layout.label_column.is_some() && !matches!(options.label_column, LabelColumn::After(_));
        let is_rejected = has_labels && !self.is_relabelling && record.is_rejected();
        let is_tokenised = matches!(tokens, Tokens::Listed(..));
        let names = match is_rejected {
            true => None,
            false => self.resolve_fields(record, is_tokenised, has_labels, options)?,
        };
        let Some(names) = names else {
            match is_rejected {
                true => self.rejected.add(self.line),
                false => self.unannotated.add(self.line),
            }
            return self.skip_sentences(record, &tokens, options);
        };
        let layers = names
            .iter()
            .map(|name| self.parse_layer(record, name, &tokens));
        let layers = layers.collect::<Result<Vec<_>, _>>()?;
        let names = Vec::from_iter(names.into_iter().map(str::to_owned));
        self.accepted.add(self.line);

        let id = record.get_raw(DOCUMENT_ID);
        if id.map_or(!is_tokenised || self.has_markers, |id| {
            self.document_id.as_deref() != Some(id)
        }) {
            self.corpus.start_document();
            self.has_markers = true;
        }
        self.document_id = id.map(str::to_owned);

        let has_predictions = has_labels && self.corpus.layout.prediction_column.is_some();
        let label_idx = has_labels.then(|| layers.len() - 1 - usize::from(has_predictions));
        self.corpus.layout.has_document_labels =
            label_idx.is_some_and(|index| layers[index].is_none());
        let (passage, span_lists) =
            self.build_passage(record, &tokens, &names, &layers, options)?;
        let (mut span_lists, mut columns, mut inner_layers) =
            (span_lists.iter(), Vec::new(), Vec::new());
        for (index, layer) in layers.into_iter().enumerate() {
            let spans = layer.is_none().then(|| span_lists.next()).flatten();
            let encoded = match passage.as_ref().zip(spans) {
                Some((passage, spans)) => passage.encode_spans(spans, &mut self.report),
                None => EncodedSpans {
                    labels: layer.unwrap_or_default(),
                    ..EncodedSpans::default()
                },
            };
            columns.push(encoded.labels);
            if Some(index) == label_idx {
                inner_layers = encoded.inner_layers;
            }
        }
        let predictions = has_predictions.then(|| columns.pop()).flatten();
        let labels = has_labels.then(|| columns.pop()).flatten();
        let values = TokenValues {
            features: &columns,
            labels: labels.as_deref(),
            inner_layers: &inner_layers,
            predictions: predictions.as_deref(),
        };
        if let Some(passage) = passage {
            self.corpus
                .push_passage(passage, std::iter::repeat(self.line), values, options);
        } else if let Tokens::Listed(tokens, _) = &tokens {
            for (token_idx, token) in tokens.iter().enumerate() {
                self.corpus.push_token(token, token_idx, values, self.line);
            }
            self.corpus.end_sentence();
        }
        Ok(())
    }

    fn parse_layer(
        &self,
        record: &Record<'_>,
        name: &str,
        tokens: &Tokens,
    ) -> Result<Layer, Error> {
        let has_text = !matches!(tokens, Tokens::Listed(_, None));
        let has_spans = match record.has_items(name) {
            true => record.has_spans(name),
            false => has_text && self.corpus.layout.format == Format::JsonSpans,
        };
        let message = match tokens {
            _ if has_spans && has_text => return Ok(None),
            _ if has_spans => format!(
                "the spans in {} need a \"text\" that holds the tokens in order",
                quote(name)
            ),
            Tokens::Segmented => format!(
                "{} holds no spans, and tags need a list of tokens beside them",
                quote(name)
            ),
            Tokens::Listed(tokens, _) => {
                let mut cells = parse_cells(record, name)?;
                // Training does not need the predictions, and scoring rejects empty labels.
                if cells.is_empty() && name == PREDICTED {
                    cells.resize(tokens.len(), String::new());
                }
                if cells.len() == tokens.len() {
                    return Ok(Some(cells));
                }
                let (found, expected) = (
                    format_count(cells.len(), "value"),
                    format_count(tokens.len(), "token"),
                );
                format!("found {found} in {} for {expected}", quote(name))
            }
        };
        Err(build_record_error(message))
    }

    /// The passage of `record`, if it has a text, and the spans of each of `layers` that has spans.
    fn build_passage(
        &mut self,
        record: &Record<'_>,
        tokens: &Tokens,
        names: &[String],
        layers: &[Layer],
        options: &ReadOptions,
    ) -> Result<(Option<Passage>, Vec<Vec<standoff_io::Span>>), Error> {
        let token_field = self.corpus.layout.header[0].clone();
        let text = match tokens {
            Tokens::Segmented => &token_field,
            Tokens::Listed(_, Some(_)) => TEXT,
            Tokens::Listed(_, None) => return Ok((None, Vec::new())),
        };
        let span_layers = names
            .iter()
            .zip(layers)
            .filter(|(_, layer)| layer.is_none());
        let span_fields = Vec::from_iter(span_layers.map(|(name, _)| name.as_str()));
        // Scoring names its gold field as a feature, so the last two fields of spans are gold and predicted.
        let (features, spans, predicted) = match span_fields.as_slice() {
            [features @ .., gold, predicted] => (features, Some(*gold), Some(*predicted)),
            [PREDICTED] => (&[][..], None, Some(PREDICTED)),
            only => (&[][..], only.first().copied(), None),
        };
        let mut decode = |spans, predicted| -> Result<Document, Error> {
            let entry = self.decoder.decode(
                record,
                self.line,
                FieldRoles {
                    text,
                    spans,
                    predicted,
                },
            )?;
            let mut document = self.report.accept(entry, None, options);
            remove_rejected_spans(&mut document);
            Ok(document)
        };
        let span_lists = features
            .iter()
            .map(|&name| Ok(decode(Some(name), None)?.spans));
        let mut span_lists = span_lists.collect::<Result<Vec<_>, Error>>()?;
        let mut document = decode(spans, predicted)?;
        span_lists.extend(
            spans
                .map(|_| document.spans.clone())
                .into_iter()
                .chain(document.predicted.clone()),
        );
        document
            .fields
            .retain(|name, _| *name != token_field && !names.contains(name));

        let mut passage = match tokens {
            Tokens::Listed(_, Some(ranges)) => Passage {
                document: Arc::new(document),
                line: self.line,
                tokens: ranges.clone(),
                has_own_tokens: true,
                ..Passage::default()
            },
            _ => Passage::segment(Arc::new(document), self.line, options),
        };
        // A token that has a value in another field cannot be split.
        if span_fields.len() == layers.len() && options.spans.cut_tokens != Some(CutTokens::Widen) {
            passage.split_tokens(span_lists.iter().flatten());
        }
        Ok((Some(passage), span_lists))
    }
}

impl Tokens {
    /// `field` holds the text or the list of tokens.
    fn parse(record: &Record<'_>, field: &str) -> Result<Self, Error> {
        match record.get_raw(field) {
            Some(raw) if !raw.starts_with('"') => {
                let tokens = parse_cells(record, field)?;
                let ranges = locate_tokens(record, &tokens);
                Ok(Self::Listed(tokens, ranges))
            }
            None if TOKENS.contains(&field) => Err(build_record_error(format!(
                "the record has no {}",
                quote(field)
            ))),
            _ => Ok(Self::Segmented),
        }
    }
}

impl Parse for RecordParser {
    fn feed(&mut self, block: &str, options: &ReadOptions) -> Result<(), Error> {
        self.read_block(block, false, options)
    }

    fn select_predictions(&mut self) {
        self.is_relabelling = true;
    }

    fn take_records(&mut self) -> Option<RecordBatch> {
        Some(
            self.batch
                .replace(RecordBatch::default())
                .unwrap_or_default(),
        )
    }

    fn finish(&mut self, options: &ReadOptions) {
        self.failure = self.read_block("", true, options).err();
    }

    fn corpus(&self) -> &Corpus {
        &self.corpus
    }

    fn next_line(&self) -> usize {
        self.next_line
    }

    fn take(&mut self) -> Result<Corpus, Error> {
        self.failure.take().map_or(Ok(()), Err)?;
        let mut taken = self.corpus.take();
        self.corpus.layout.has_independent_sentences = !self.has_markers;
        self.report.flush(&mut taken, &self.options)?;
        self.accepted = RecordCount::default();
        let reason = "whose \"answer\" is \"reject\" or \"ignore\"";
        (self.rejected).report(&mut taken, WarningKind::RejectedRecords, reason);
        (self.unannotated).report(&mut taken, WarningKind::Unannotated, "without annotation");
        Ok(taken)
    }
}
