use std::{fmt, io};

pub(crate) use standoff_io::quote;

/// Why a corpus could not be read, changed or written.
pub type Error = Diagnostic<ErrorKind>;

/// A non-fatal problem found while reading or converting a corpus.
pub type Warning = Diagnostic<WarningKind>;

/// A message with its file and line, and the options that would resolve it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic<Kind> {
    kind: Kind,
    file: String,
    line: Option<usize>,
    message: String,
    hints: Vec<Hint>,
}

/// An option that would resolve a [`Diagnostic`]: "use `option` `value` to `purpose`".
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hint {
    /// The option's plain name, such as `label-column`.
    pub option: &'static str,
    /// The value to give it, if one is known.
    pub value: Option<String>,
    /// What the option would do, as an infinitive phrase without `to`.
    pub purpose: &'static str,
    /// The case in which it replaces the hint before it, such as `for classes`. `None` for the first hint.
    pub condition: Option<&'static str>,
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file or stream failed.
    Io(io::ErrorKind),
    /// The bytes are not text in the expected encoding.
    Encoding,
    /// The file is in a format that is not supported, such as Parquet or XML.
    Format,
    /// A size limit was exceeded.
    Limit,
    /// A row has the wrong number of fields or an open quote, or a record is malformed.
    MalformedRow,
    /// Spans that are given as offsets do not fit their text.
    Span,
    /// A line parses both as a token and as a header or comment, or the label column or field is ambiguous.
    Ambiguous,
    /// An option has an unknown value, or selects a column that is not there.
    Option,
    /// A label is malformed, or is not of the required [`LabelKind`](crate::LabelKind).
    Label,
    /// The operation requires tokens and there are none.
    NoTokens,
    /// The operation requires labels and there are none.
    NoLabels,
    /// Two corpora, or a corpus and a new column, differ in tokens or shape.
    Mismatch,
    /// The output would not read back as the same corpus.
    Unwritable,
}

/// The cause of a [`Warning`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WarningKind {
    /// Some tokens are the empty string.
    EmptyToken,
    /// The token column looks like a running number or like labels.
    TokenColumn,
    /// A large file is one sentence.
    MissingSentenceBreaks,
    /// Title lines or free-form comments were skipped.
    SkippedLines,
    /// Labels without prefixes occur together with `O`.
    BareTypes,
    /// Unannotated records, or sentences with unannotated tokens, were left out.
    Unannotated,
    /// Records whose `answer` is `reject` or `ignore` were left out.
    RejectedRecords,
    /// No entry of the label map matches a label.
    UnusedLabelMap,
    /// The target scheme merges some adjacent chunks.
    MergedChunks,
    /// Spans were widened to whole tokens, or left out on request.
    RepairedSpans,
    /// Some spans are discontinuous, cover no token or overlap too many others, so no token label stands for them.
    UnlearnableSpans,
    /// The file has annotations that are not read as spans, such as a second annotator's.
    UnreadAnnotations,
    /// The output format cannot hold some fields, attributes, relations or spans.
    LostMetadata,
    /// The output format cannot represent some columns.
    DroppedColumns,
    /// A chunk is not written as its scheme demands.
    IllFormed,
}

impl<Kind: Copy> Diagnostic<Kind> {
    /// The cause.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The name of the file or corpus; empty if none is concerned.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The message, without the location or the hints.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The plain name of the first hint's option, such as `encoding` or `label-map`.
    pub fn option(&self) -> Option<&'static str> {
        self.hints.first().map(|hint| hint.option)
    }

    /// The options that would resolve it. [`Self::message`] never names an option.
    pub fn hints(&self) -> &[Hint] {
        &self.hints
    }

    /// The message after its file and line, without the hints.
    pub fn located_message(&self) -> String {
        match (self.file.as_str(), self.line) {
            ("", _) => self.message.clone(),
            (file, None) => format!("{file}: {}", self.message),
            (file, Some(line)) => format!("{file}, line {line}: {}", self.message),
        }
    }

    /// The whole message. `spell` formats the first hint's option and any value: `--encoding` for `encoding`.
    pub fn describe(&self, spell: impl FnOnce(&str) -> String) -> String {
        let message = self.located_message();
        let Some(hint) = self.hints.first() else {
            return message;
        };
        let option = match &hint.value {
            Some(value) => spell(&format!("{} {value}", hint.option)),
            None => spell(hint.option),
        };
        // After a multi-line list, a hint on the same line would seem to apply to the last item only.
        let separator = if self.message.contains('\n') {
            "\n"
        } else {
            "; "
        };
        let mut text = format!("{message}{separator}use {option} to {}", hint.purpose);
        for Hint {
            option,
            value,
            condition,
            ..
        } in &self.hints[1..]
        {
            let (condition, value) = (
                condition.unwrap_or_default(),
                value.as_deref().unwrap_or_default(),
            );
            text += &format!("; {condition}, set `{option}` to `{value}`");
        }
        text
    }

    /// Removes the hints, for a caller that does not have those options.
    #[must_use]
    pub fn without_hints(mut self) -> Self {
        self.hints.clear();
        self
    }

    pub(crate) fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self {
            kind,
            file: String::new(),
            line: None,
            message: message.into(),
            hints: Vec::new(),
        }
    }

    /// Sets the file name, unless one is already set.
    pub(crate) fn in_file(mut self, file: &str) -> Self {
        if self.file.is_empty() {
            self.file = file.to_owned();
        }
        self
    }

    pub(crate) fn at_line(mut self, line: usize) -> Self {
        self.line = Some(line);
        self
    }

    pub(crate) fn with_hint(mut self, option: &'static str, purpose: &'static str) -> Self {
        self.hints = vec![Hint {
            option,
            value: None,
            purpose,
            condition: None,
        }];
        self
    }

    /// Appends a hint that replaces the first one under `condition`.
    pub(crate) fn with_alternative_hint(
        mut self,
        condition: &'static str,
        option: &'static str,
        value: &str,
        purpose: &'static str,
    ) -> Self {
        let (value, condition) = (Some(value.to_owned()), Some(condition));
        self.hints.push(Hint {
            option,
            value,
            purpose,
            condition,
        });
        self
    }

    /// Sets the value that the hint recommends for its option.
    pub(crate) fn with_hint_value(mut self, value: String) -> Self {
        if let Some(hint) = self.hints.last_mut() {
            hint.value = Some(value);
        }
        self
    }
}

impl<Kind: Copy> fmt::Display for Diagnostic<Kind> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.describe(|option| format!("the option `{option}`")))
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        Self::new(ErrorKind::Io(cause.kind()), cause.to_string())
    }
}

impl From<standoff_io::Error> for Error {
    fn from(cause: standoff_io::Error) -> Self {
        use standoff_io::ErrorKind as Cause;
        let build = |kind| Self {
            line: cause.line(),
            ..Self::new(kind, cause.message())
        };
        match cause.kind() {
            Cause::Io(kind) => build(ErrorKind::Io(kind)),
            Cause::Unsupported => build(ErrorKind::Format),
            Cause::Limit => build(ErrorKind::Limit),
            Cause::Span | Cause::InclusiveEnd => build(ErrorKind::Span),
            Cause::MissingText => {
                build(ErrorKind::NoTokens).with_hint("token-column", "name the one with the text")
            }
            Cause::SpanField => {
                build(ErrorKind::Ambiguous).with_hint("label-column", "name the gold field")
            }
            Cause::Option => build(ErrorKind::Option),
            Cause::Unwritable => build(ErrorKind::Unwritable),
            _ => build(ErrorKind::MalformedRow),
        }
    }
}

/// Formats `count` with `noun` in the singular or plural: `1 token`, `2 tokens`.
pub(crate) fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The value of `name` in `choices`, ignoring case. `what` names the type in the error message.
pub(crate) fn parse_choice<T: Copy>(
    what: &str,
    name: &str,
    choices: &[(&str, T)],
) -> Result<T, Error> {
    let found = choices
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
    found.map(|&(_, value)| value).ok_or_else(|| {
        let known: Vec<_> = choices.iter().map(|&(known, _)| known).collect();
        Error::new(
            ErrorKind::Option,
            format!(
                "{} is not a {what}: choose from {}",
                quote(name),
                known.join(", ")
            ),
        )
    })
}

/// The variant of `T` whose name is `name`, ignoring case.
pub(crate) fn parse_variant<T>(what: &str, name: &str) -> Result<T, Error>
where
    T: Copy + strum::VariantArray + Into<&'static str>,
{
    let choices = T::VARIANTS.iter().map(|&variant| (variant.into(), variant));
    parse_choice(what, name, &Vec::from_iter(choices))
}
