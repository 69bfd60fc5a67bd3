//! Writing a stream back as it was read, with new labels in it.

use std::borrow::Cow;
use std::io::Write;

use crate::corpus::string_arena::push_slice;
use crate::error::quote;
use crate::formats::json::{PREDICTED, RecordTokens};
use crate::layout::conllu::{PREDICTION_COLUMN, parse_declaration};
use crate::rows::fields::Splitter;
use crate::rows::line_kind::{is_marker, trim_line_start};
use crate::rows::misc::{PREDICTION_KEY, escape_value, is_prediction_key, set_attribute};
use crate::text::scan::Scanner;
use crate::{Corpus, Error, ErrorKind, Format, LabelKind, Separator, Span, TokenSpan};

/// Some whole sentences of a stream, with the lines that they were read from. See [`Reader::parts`](crate::Reader::parts).
///
/// Writing each part in turn gives the input back in UTF-8, with its comments, headers, quoting and line ends.
/// The elements of a JSON array become lines, and the other formats of text become JSON Lines of text with spans.
#[derive(Clone, Debug)]
pub struct Part {
    pub(crate) corpus: Corpus,
    pub(crate) source: String,
    pub(crate) first_line: usize,
    /// For JSON, an item for each line of `source`.
    pub(crate) records: Vec<RecordTokens>,
}

/// Returns the confidence of a span, given the index of its sentence.
type Confidence<'a> = Option<&'a dyn Fn(usize, Span<'_>) -> f64>;

#[derive(Clone, Copy, PartialEq)]
enum WriteMode {
    Append,
    Replace,
}

impl Part {
    /// The sentences; perhaps none.
    pub fn corpus(&self) -> &Corpus {
        &self.corpus
    }

    /// Writes its lines with a label for each token as a new last column, as the JSON field `predicted`, or as the
    /// attribute `Predicted` in CoNLL-U's MISC.
    ///
    /// # Errors
    /// If the output fails, there is not one label for each token, or a label holds the separator.
    pub fn append(&self, output: impl Write, labels: &[impl AsRef<str>]) -> Result<(), Error> {
        self.write(output, labels, WriteMode::Append, None)
    }

    /// Like [`append`](Self::append), for the labels of each layer of nested spans from the outermost. An inner layer is
    /// a further column or JSON field `predicted_inner`, or the attribute `PredictedInner`; later ones have a number.
    ///
    /// # Errors
    /// As for `append`.
    pub fn append_layers(&self, mut output: impl Write, layers: &[Vec<&str>]) -> Result<(), Error> {
        let mut part = self.clone();
        for (depth, labels) in layers.iter().enumerate() {
            self.corpus.check_length(labels.len())?;
            let text = match self.corpus.layout.format {
                Format::Columns | Format::Csv | Format::Conllu => {
                    part.rewrite_rows(labels, WriteMode::Append, None, depth)
                }
                Format::JsonLines => part.rewrite_tags(
                    labels,
                    &format_layer_name(PREDICTED, "_inner", depth),
                    false,
                ),
                _ => return self.append_span_layers(output, layers),
            };
            part.source = text.map_err(|error| error.in_file(&self.corpus.name))?;
            let layout = &mut part.corpus.layout;
            if layout
                .conllu
                .prediction
                .take()
                .or(layout.conllu.misc)
                .is_none()
            {
                layout.n_fields += 1;
            }
        }
        Ok(output.write_all(part.source.as_bytes())?)
    }

    /// For a format with [text](Format::has_text): writes its records with `spans`, which are sorted by their start, in the
    /// field `predicted`; or, from another format than JSON, a record for each passage with them as its `spans`.
    ///
    /// # Errors
    /// If the output fails, the format has no text, or a span is not within one sentence.
    pub fn append_spans(
        &self,
        mut output: impl Write,
        spans: &[TokenSpan<'_>],
    ) -> Result<(), Error> {
        let text = match self.corpus.layout.format.has_text() || self.corpus.n_tokens() == 0 {
            true => self.rewrite_spans(spans, PREDICTED, false),
            false => Err(Error::new(
                ErrorKind::Unwritable,
                "spans with offsets need a format with text",
            )),
        };
        Ok(output.write_all(
            text.map_err(|error| error.in_file(&self.corpus.name))?
                .as_bytes(),
        )?)
    }

    fn append_span_layers(&self, output: impl Write, layers: &[Vec<&str>]) -> Result<(), Error> {
        layers
            .iter()
            .try_for_each(|labels| self.corpus.check_length(labels.len()))?;
        let corpora = Vec::from_iter(
            layers
                .iter()
                .map(|labels| self.build_labelled_corpus(labels, WriteMode::Append)),
        );
        let mut spans = Vec::from_iter(corpora.iter().flat_map(Corpus::list_token_spans));
        spans.sort_by_key(|span| span.tokens.start);
        self.append_spans(output, &spans)
    }

    /// Like [`append`](Self::append). Where labels are written as spans with offsets, each has the confidence that is given
    /// for its sentence's index and its tokens in that sentence.
    ///
    /// # Errors
    /// As for `append`.
    pub fn append_with_confidence(
        &self,
        output: impl Write,
        labels: &[impl AsRef<str>],
        confidence: impl Fn(usize, Span<'_>) -> f64,
    ) -> Result<(), Error> {
        self.write(output, labels, WriteMode::Append, Some(&confidence))
    }

    /// Writes its lines with these labels in place of those in the label column.
    ///
    /// # Errors
    /// As for [`append`](Self::append), and if there is no label column.
    pub fn replace(&self, output: impl Write, labels: &[impl AsRef<str>]) -> Result<(), Error> {
        self.write(output, labels, WriteMode::Replace, None)
    }

    fn write(
        &self,
        mut output: impl Write,
        labels: &[impl AsRef<str>],
        mode: WriteMode,
        confidence: Confidence<'_>,
    ) -> Result<(), Error> {
        let corpus = &self.corpus;
        let labels = corpus.collect_per_token(labels.iter().map(AsRef::as_ref))?;
        let column = corpus
            .layout
            .label_column
            .filter(|_| mode == WriteMode::Replace);
        let (format, is_replacing) = (corpus.layout.format, mode == WriteMode::Replace);
        let is_json = matches!(format, Format::JsonLines | Format::JsonSpans);
        let name =
            (column.filter(|_| is_json)).map_or(PREDICTED, |column| &corpus.layout.header[column]);
        let text = if is_replacing
            && column.is_none()
            && !labels.is_empty()
            && (is_json || !format.has_text())
        {
            Err(Error::new(
                ErrorKind::NoLabels,
                "there is no column of labels to replace",
            )
            .at_line(corpus.lines[0]))
        } else if format.has_text() {
            let labelled = self.build_labelled_corpus(&labels, mode);
            let mut spans = labelled.list_token_spans();
            for span in &mut spans {
                span.confidence = confidence.map(|confidence| {
                    let sentence_idx = corpus.sentences_in(0..span.tokens.start + 1).end - 1;
                    let [start, end] = [span.tokens.start, span.tokens.end]
                        .map(|token_idx| token_idx - corpus.bounds[sentence_idx]);
                    confidence(
                        sentence_idx,
                        Span {
                            start,
                            end,
                            kind: span.label,
                        },
                    )
                });
            }
            self.rewrite_spans(&spans, name, is_replacing)
        } else if is_json {
            self.rewrite_tags(&labels, name, is_replacing)
        } else {
            self.rewrite_rows(&labels, mode, column, 0)
        };
        Ok(output.write_all(
            text.map_err(|error| error.in_file(&corpus.name))?
                .as_bytes(),
        )?)
    }

    /// A replacement of the labels keeps the inner layers.
    fn build_labelled_corpus(&self, labels: &[&str], mode: WriteMode) -> Corpus {
        let mut corpus = match mode {
            WriteMode::Append => self.corpus.clone().without_inner_layers(),
            WriteMode::Replace => self.corpus.clone(),
        };
        corpus.labels = labels.iter().copied().collect();
        corpus.label_kind = Some(LabelKind::detect(
            corpus.labels.names.iter().map(String::as_str),
        ));
        corpus
    }

    /// Calls `edit` with each line's number and text, and the output buffer to append its replacement to.
    pub(super) fn edit_lines(
        &self,
        mut edit: impl FnMut(usize, &str, &mut String) -> Result<(), Error>,
    ) -> Result<String, Error> {
        let mut text = String::with_capacity(self.source.len() * 2);
        let mut scanner = Scanner::for_lines(&self.source);
        for number in self.first_line.. {
            let rest = scanner.rest();
            let Some(line) = scanner.next_line(|_| {}) else {
                break;
            };
            edit(number, line, &mut text).map_err(|error| error.at_line(number))?;
            match &rest[line.len()..rest.len() - scanner.rest().len()] {
                end if end.len() > 1 && end.ends_with('\n') => text += end,
                _ => text.push('\n'),
            }
        }
        Ok(text)
    }

    fn rewrite_rows(
        &self,
        labels: &[&str],
        mode: WriteMode,
        column: Option<usize>,
        depth: usize,
    ) -> Result<String, Error> {
        let layout = &self.corpus.layout;
        let header_name = format_layer_name(PREDICTED, "_inner", depth);
        let declared_name = format_layer_name(PREDICTION_COLUMN, "_INNER", depth);
        let misc_key = format_layer_name(PREDICTION_KEY, "Inner", depth);
        let mut splitter = layout.create_splitter();
        let conllu = &layout.conllu;
        // The field to rewrite, and the attribute in it; `None` for a new column.
        let target = match (column, conllu.prediction, conllu.misc) {
            (Some(column), ..) => Some(
                (layout.get_misc_key(column))
                    .map_or((column, None), |(misc, key)| (misc, Some(key))),
            ),
            (None, Some(prediction), _) => Some((prediction, None)),
            (None, None, misc) => misc.map(|misc| (misc, Some(&*misc_key))),
        };
        let extends_conllu =
            layout.format == Format::Conllu && mode == WriteMode::Append && target.is_none();
        let mut tokens = self.corpus.lines.iter().zip(labels).peekable();
        let separator = layout.separator.byte();
        let has_one_separator = layout.separator != Separator::Space || !self.source.contains('\t');
        let is_text = |&byte: &u8| byte != separator && !matches!(byte, b' ' | b'\t' | b'"');
        self.edit_lines(|number, line, text| {
            let label = match tokens.next_if(|&(&token_line, _)| token_line == number) {
                Some((_, &label)) => Some(label),
                None if extends_conllu && parse_declaration(line).is_some() => {
                    text.extend([line.trim_end(), " ", &declared_name]);
                    return Ok(());
                }
                None if mode == WriteMode::Replace || target.is_some() || line.is_empty() => None,
                None => self.get_placeholder(line, &header_name, &mut splitter),
            };
            match (label, target) {
                (None, _) => *text += line,
                // No padding follows the last field, so the line need not be split again.
                (Some(label), None)
                    if has_one_separator
                        && !layout.has_extra_fields
                        && line.as_bytes().last().is_some_and(is_text) =>
                {
                    push_slice::<32>(text, &self.source, line);
                    text.push(separator.into());
                    *text += &self.format_cell(label)?;
                }
                (Some(label), None) => {
                    let last = splitter.find_raw_range(line, layout.n_fields - 1)?;
                    let has_tab = layout.separator == Separator::Space
                        && layout.n_fields > 1
                        && line[..last.start].ends_with('\t');
                    *text += &line[..last.end];
                    text.push(if has_tab { '\t' } else { separator.into() });
                    // Quoting in a tab-separated file is detected only if every field has it.
                    let previous = if layout.separator == Separator::Tab {
                        &line[last.clone()]
                    } else {
                        ""
                    };
                    text.extend([
                        &self.format_replacement(previous, label, None)?,
                        &line[last.end..],
                    ]);
                }
                (Some(label), Some((column, key))) => {
                    let old = splitter.find_raw_range(line, column)?;
                    let new = self.format_replacement(&line[old.clone()], label, key)?;
                    text.extend([&line[..old.start], &new, &line[old.end..]]);
                }
            }
            Ok(())
        })
    }

    /// The new column's value on a header, marker or CoNLL-U range, so that the table stays rectangular for conlleval and
    /// spreadsheets.
    fn get_placeholder<'a>(
        &self,
        line: &str,
        header_name: &'a str,
        splitter: &mut Splitter,
    ) -> Option<&'a str> {
        let layout = &self.corpus.layout;
        let row = splitter.split(line).ok()?;
        if !row.fits(layout.n_fields) || row.n_filled() == 0 {
            return None;
        }
        if layout.format == Format::Conllu {
            return (!trim_line_start(line, true).starts_with('#')).then_some("_");
        }
        let is_marker = is_marker(trim_line_start(line, layout.quotes))
            || is_marker(row.get(layout.token_column));
        (layout.is_header(row).then_some(header_name)).or(is_marker.then_some("O"))
    }

    /// The field that replaces `old`, keeping its quotes or its other attributes.
    fn format_replacement<'a>(
        &self,
        old: &str,
        label: &'a str,
        key: Option<&str>,
    ) -> Result<Cow<'a, str>, Error> {
        if let Some(key) = key {
            let value = if is_prediction_key(key) {
                escape_value(label)
            } else {
                label.into()
            };
            if value.contains('|') {
                return Err(build_unwritable_label_error(label));
            }
            return Ok(set_attribute(old, key, &self.format_cell(&value)?).into());
        }
        let cell = self.format_cell(label)?;
        let needs_quotes =
            self.corpus.layout.quotes && old.starts_with('"') && !cell.starts_with('"');
        Ok(if needs_quotes {
            format!("\"{cell}\"").into()
        } else {
            cell
        })
    }

    #[inline(always)]
    fn format_cell<'a>(&self, label: &'a str) -> Result<Cow<'a, str>, Error> {
        let layout = &self.corpus.layout;
        let is_forbidden = |byte| match byte {
            b'\n' | b'\r' => true,
            b'\t' | b' ' if layout.separator == Separator::Space => true,
            _ => byte == layout.separator.byte() && !layout.quotes,
        };
        if label.bytes().any(is_forbidden)
            || (label.is_empty() && layout.separator == Separator::Space)
        {
            return Err(build_unwritable_label_error(label));
        }
        Ok(if layout.quotes {
            quote_field(label, layout.separator, layout.escapes_formulas)
        } else {
            label.into()
        })
    }
}

/// The name of the predictions at `depth`: `name`, then `name` with `suffix`, then that with `depth`.
fn format_layer_name(name: &str, suffix: &str, depth: usize) -> String {
    match depth {
        0 => name.to_owned(),
        1 => format!("{name}{suffix}"),
        _ => format!("{name}{suffix}{depth}"),
    }
}

#[cold]
fn build_unwritable_label_error(label: &str) -> Error {
    let message = format!(
        "cannot write the label {}: it contains a separator or a line break",
        quote(label)
    );
    Error::new(ErrorKind::Unwritable, message)
}

/// Formats one CSV field to splice into an existing line, which `csv::Writer` cannot do.
fn quote_field(cell: &str, separator: Separator, escapes_formulas: bool) -> Cow<'_, str> {
    let cell = match escapes_formulas {
        true => spreadsheet_csv::escape_formula(cell),
        false => cell.into(),
    };
    match cell
        .bytes()
        .any(|byte| byte == b'"' || byte == separator.byte())
    {
        true => format!("\"{}\"", cell.replace('"', "\"\"")).into(),
        false => cell,
    }
}
