use std::borrow::Cow;
use std::io;
use std::io::Write;

use spreadsheet_csv::{escape_formula, needs_formula_escape};

use crate::corpus::labels::Labels;
use crate::error::{format_count, quote};
use crate::layout::ESCAPED_TOKEN_HEADER;
use crate::rows::line_kind::DOCUMENT_MARKER;
use crate::{
    Column, Corpus, DocumentWriter, Error, ErrorKind, Format, LabelColumn, ReadOptions, Scheme,
    Separator, Warning, WarningKind,
};

/// The name of a column that holds an inner layer.
const INNER: &str = "inner";

impl Corpus {
    /// Writes a column file in UTF-8: token, features and label, without header or comments.
    ///
    /// Spaces separate the fields if they did in its source and still can; otherwise tabs do.
    ///
    /// # Errors
    /// If the output fails. If the text would not read back as this corpus, the error names the token and nothing is written.
    pub fn write(&self, output: impl Write) -> Result<(), Error> {
        self.write_with(output, None, None)
    }

    /// Like [`write`](Self::write), with each token's prediction as a last column, after its label if it has one.
    ///
    /// # Errors
    /// As for `write`, and if there is not one prediction for each token.
    pub fn write_predictions<'a>(
        &self,
        output: impl Write,
        labels: impl IntoIterator<Item = &'a str>,
    ) -> Result<(), Error> {
        self.write_with(output, None, Some(&self.collect_per_token(labels)?))
    }

    /// [`write`](Self::write) or [`write_predictions`](Self::write_predictions) with a set separator. A comma or semicolon gives CSV.
    ///
    /// # Errors
    /// As for those, and if a cell holds the separator.
    pub fn write_with(
        &self,
        mut output: impl Write,
        separator: Option<Separator>,
        predictions: Option<&[&str]>,
    ) -> Result<(), Error> {
        self.check_length(predictions.map_or(self.n_tokens(), <[_]>::len))?;
        let formatter = RowFormatter {
            corpus: self,
            labels: self.list_label_columns(),
            predictions: predictions.unwrap_or_default(),
        };
        let text = match separator {
            Some(separator) => formatter.format_and_verify(separator),
            None if self.layout.separator == Separator::Space => formatter
                .format_and_verify(Separator::Space)
                .or_else(|_| formatter.format_and_verify(Separator::Tab)),
            None => formatter.format_and_verify(Separator::Tab),
        };
        output.write_all(text.map_err(|error| error.in_file(&self.name))?.as_bytes())?;
        Ok(output.flush()?)
    }

    /// Writes it in any format that is written but brat, for which there is [`to_brat`](Self::to_brat). Offsets count characters.
    ///
    /// The warning, if any, reports columns or fields that the format cannot represent.
    ///
    /// # Errors
    /// As for [`write`](Self::write).
    pub fn write_as(
        &self,
        mut output: impl Write,
        format: Format,
    ) -> Result<Option<Warning>, Error> {
        let all = |text| (text, self.n_columns);
        let written = match format {
            Format::Columns => return self.write(output).map(|()| None),
            Format::Csv => {
                return self
                    .write_with(output, Some(Separator::Comma), None)
                    .map(|()| None);
            }
            Format::Conllu => self.format_conllu(),
            Format::JsonLines => Ok(all(self.format_token_records())),
            Format::JsonSpans => self.format_span_records().map(all),
            Format::Text => Ok((self.format_running_text(), 1)),
            Format::LabelStudio
            | Format::PubTator
            | Format::BioC
            | Format::WebAnno
            | Format::TextCsv => {
                return self.write_documents(output, format);
            }
            Format::Brat => Err(Error::new(
                ErrorKind::Option,
                "brat is written as a directory of files",
            )),
        };
        let (text, n_columns) = written.map_err(|error| error.in_file(&self.name))?;
        output.write_all(text.as_bytes())?;
        output.flush()?;
        let is_json = matches!(format, Format::JsonLines | Format::JsonSpans);
        let is_dropped = |name| {
            name == "gold"
                || (name == "predicted" && !is_json)
                || (name == INNER && format != Format::JsonSpans)
        };
        let layers = self.list_label_columns().into_iter();
        let dropped_count =
            self.n_columns - n_columns + layers.filter(|&(name, _)| is_dropped(name)).count();
        Ok((dropped_count > 0).then(|| {
            let message = format!(
                "{format} cannot represent {}",
                format_count(
                    dropped_count,
                    if n_columns < self.n_columns {
                        "feature column"
                    } else {
                        "further label column"
                    }
                )
            );
            Warning::new(WarningKind::DroppedColumns, message).in_file(&self.name)
        }))
    }

    /// The labels, with the gold labels before them or the predictions after them if its file had both. Each is
    /// followed by its inner layers.
    fn list_label_columns(&self) -> Vec<(&'static str, Cow<'_, Labels>)> {
        let layout = &self.layout;
        let prediction = layout
            .prediction_column
            .filter(|_| layout.has_named_prediction);
        let get_layers = |name, field: Option<usize>| {
            let inner = field.map_or_default(|field| layout.list_inner_columns(field));
            let fields = field.map(|field| (name, field)).into_iter();
            (fields.chain(inner.into_iter().map(|field| (INNER, field))))
                .filter_map(|(name, field)| Some((name, Cow::Borrowed(self.get_layer(field)?))))
        };
        let mut columns = Vec::from_iter(get_layers("gold", layout.parallel_column));
        columns.extend((self.has_labels()).then_some(("label", Cow::Borrowed(&self.labels))));
        columns.extend((1..self.n_layers()).map(|depth| {
            let labels = self.encode_layer(depth, self.scheme().unwrap_or(Scheme::Iob2));
            (
                INNER,
                Cow::Owned(labels.iter().map(String::as_str).collect()),
            )
        }));
        columns.extend(get_layers("predicted", prediction));
        columns
    }

    fn write_documents(
        &self,
        output: impl Write,
        format: Format,
    ) -> Result<Option<Warning>, Error> {
        let mut writer = DocumentWriter::new(format, output)?;
        for document in self.export_documents()? {
            writer
                .write(&document)
                .map_err(|error| error.in_file(&self.name))?;
        }
        writer.finish()
    }

    /// Its passages with blank lines between them or, without source text, a sentence a line.
    fn format_running_text(&self) -> String {
        let texts: Vec<_> = if self.has_text() {
            self.passages
                .iter()
                .map(|passage| format!("{}\n", passage.text().trim_end()))
                .collect()
        } else {
            self.documents()
                .map(|sentences| format!("{}\n", self.build_passage(sentences).text()))
                .collect()
        };
        texts.join("\n")
    }
}

/// Formats the rows of a corpus as a column file or CSV.
struct RowFormatter<'a> {
    corpus: &'a Corpus,
    /// The columns of labels, with their names in CSV.
    labels: Vec<(&'static str, Cow<'a, Labels>)>,
    predictions: &'a [&'a str],
}

impl RowFormatter<'_> {
    fn row(&self, token_idx: usize) -> impl Iterator<Item = &str> {
        let labels = self
            .labels
            .iter()
            .filter_map(move |(_, labels)| labels.get(token_idx));
        let last = labels.chain(self.predictions.get(token_idx).copied());
        self.corpus.row(token_idx).chain(last)
    }

    /// The text is read back, so that the writer needs no copy of the reader's rules for markers, comments and headers.
    fn format_and_verify(&self, separator: Separator) -> Result<String, Error> {
        let is_csv = matches!(separator, Separator::Comma | Separator::Semicolon);
        let text = if is_csv {
            self.format_csv(separator)?
        } else {
            self.format_columns(separator)?
        };
        // Roles are given, since a feature that the caller chose may be constant.
        let first_column = usize::from(is_csv) * (1 + usize::from(!self.corpus.markers.is_empty()));
        let feature_count = self.corpus.n_columns - 1
            + self.labels.len()
            + usize::from(!self.predictions.is_empty());
        let features = (1..=feature_count).map(|index| Column::Index(first_column + index));
        let options = ReadOptions {
            token_column: Some(Column::Index(first_column)),
            feature_columns: Some(features.collect()),
            label_column: LabelColumn::None,
            ..ReadOptions::default()
        };
        let n_tokens = self.corpus.n_tokens();
        let changed = match Corpus::from_bytes("", text.as_bytes(), &options) {
            Ok(read) => (0..n_tokens).find(|&token_idx| {
                token_idx >= read.n_tokens() || !read.row(token_idx).eq(self.row(token_idx))
            }),
            Err(error) if error.kind() == ErrorKind::Limit => {
                return Err(Error::new(
                    ErrorKind::Limit,
                    format!("cannot write it: {}", error.message()),
                ));
            }
            Err(error) if is_csv => Some(error.line().unwrap_or(0).saturating_sub(2)),
            Err(error) => Some(self.find_token_at_line(error.line().unwrap_or(1))),
        };
        match changed {
            Some(token_idx) => Err(self.build_unwritable_error(
                token_idx,
                self.corpus.cell(token_idx, 0),
                "its row would not read back as it is",
            )),
            None => Ok(text),
        }
    }

    fn format_columns(&self, separator: Separator) -> Result<String, Error> {
        let corpus = self.corpus;
        let delimiter = char::from(separator.byte());
        let n_labels = self.labels.len() + usize::from(!self.predictions.is_empty());
        let placeholders = format!("{delimiter}-X-").repeat(corpus.n_columns - 1)
            + &format!("{delimiter}O").repeat(n_labels);
        let marker = format!("{DOCUMENT_MARKER}{placeholders}\n\n");

        let mut text = String::new();
        let mut markers = corpus.markers.iter().peekable();
        for sentence in corpus.sentences() {
            while markers.next_if_eq(&&sentence.index).is_some() {
                text += &marker;
            }
            for token_idx in sentence.token_range() {
                for cell in self.row(token_idx) {
                    if cell.bytes().any(|byte| {
                        matches!(byte, b'\n' | b'\r' | b'\t') || byte == separator.byte()
                    }) {
                        return Err(self.build_unwritable_error(
                            token_idx,
                            cell,
                            "it contains a separator or a line break",
                        ));
                    }
                    text += cell;
                    text.push(delimiter);
                }
                text.pop();
                text.push('\n');
            }
            text.push('\n');
        }
        markers.for_each(|_| text += &marker);
        Ok(text)
    }

    /// A header, then a row for each token that starts with the numbers of its document and its sentence.
    fn format_csv(&self, separator: Separator) -> Result<String, Error> {
        let corpus = self.corpus;
        let has_documents = !corpus.markers.is_empty();
        let escapes_formulas =
            (0..corpus.n_tokens()).any(|token_idx| self.row(token_idx).any(needs_formula_escape));
        let mut names = vec![
            "sentence_id".to_owned(),
            if escapes_formulas {
                ESCAPED_TOKEN_HEADER
            } else {
                "token"
            }
            .to_owned(),
        ];
        names.splice(..0, has_documents.then(|| "doc_id".to_owned()));
        names.extend((1..corpus.n_columns).map(|column| format!("feature_{column}")));
        names.extend(self.labels.iter().map(|&(name, _)| name.to_owned()));
        names.extend(self.predictions.first().map(|_| "predicted".to_owned()));

        let mut writer = csv::WriterBuilder::new()
            .delimiter(separator.byte())
            .from_writer(Vec::new());
        writer.write_record(names).map_err(io::Error::from)?;
        for sentence in corpus.sentences() {
            let document = has_documents.then(|| match corpus.document_number(sentence.index) {
                0 => String::new(),
                number => number.to_string(),
            });
            let sentence_number = (sentence.index + 1).to_string();
            for token_idx in sentence.token_range() {
                for number in document.iter().chain([&sentence_number]) {
                    writer.write_field(number).map_err(io::Error::from)?;
                }
                for cell in self.row(token_idx) {
                    if cell.contains(['\n', '\r']) {
                        return Err(self.build_unwritable_error(
                            token_idx,
                            cell,
                            "it contains a line break",
                        ));
                    }
                    writer
                        .write_field(&*escape_formula(cell))
                        .map_err(io::Error::from)?;
                }
                writer.write_record(None::<&str>).map_err(io::Error::from)?;
            }
        }
        let bytes = writer.into_inner().map_err(|error| error.into_error())?;
        Ok(String::from_utf8(bytes).expect("the writer adds only ASCII to UTF-8 fields"))
    }

    /// The token on a line of the written text, where a marker takes two lines and a sentence break one.
    fn find_token_at_line(&self, line: usize) -> usize {
        let corpus = self.corpus;
        let token_idx = corpus.sentences().find_map(|sentence| {
            let n_markers = corpus.document_number(sentence.index);
            Some(line.saturating_sub(1 + sentence.index + 2 * n_markers))
                .filter(|&token_idx| token_idx < sentence.end)
        });
        token_idx.unwrap_or(0)
    }

    fn build_unwritable_error(&self, token_idx: usize, cell: &str, reason: &str) -> Error {
        Error::new(
            ErrorKind::Unwritable,
            format!("cannot write {}: {reason}", quote(cell)),
        )
        .at_line(self.corpus.lines[token_idx])
    }
}
