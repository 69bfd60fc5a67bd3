//! The in-memory [`Document`], independent of file formats.

pub(crate) mod fields;
pub(crate) mod span;

use self::fields::{Fields, Json};
use self::span::Span;
use crate::error::{Error, ErrorKind, quote};

/// The field in which JSON stores a document's name, unless another field has it.
pub const DOCUMENT_ID: &str = "doc_id";

/// The fields that name a document, in order of preference.
const NAME_FIELDS: [&str; 3] = [DOCUMENT_ID, "id", "pmid"];

/// A text with its spans and the other fields that came with it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Document {
    /// Its identifier in its file, or the stem of its file name; empty if it has neither.
    pub name: String,
    /// The text, exactly as it was read.
    pub text: String,
    /// The annotated spans, in the order of the source.
    pub spans: Vec<Span>,
    /// Whether it was annotated. If so, an empty `spans` means that the text has none.
    pub is_annotated: bool,
    /// A model's spans, if it has been tagged.
    pub predicted: Option<Vec<Span>>,
    /// The relations and events between its spans.
    pub relations: Vec<Relation>,
    /// The fields that have no other role, such as `id` and `meta`.
    pub fields: Fields,
}

/// A typed link between spans, other relations or concepts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Relation {
    /// Its identifier, such as brat's `R1` or `E1`.
    pub id: Option<Json>,
    /// Its type.
    pub label: String,
    /// The role and the target of each argument. A target is the `id` of a span or a relation, or a concept identifier.
    pub arguments: Vec<(String, Json)>,
    /// Its other properties.
    pub attributes: Fields,
}

impl Document {
    /// An annotated document without a name.
    pub fn new(text: impl Into<String>, spans: Vec<Span>) -> Self {
        Self {
            spans,
            is_annotated: true,
            ..Self::from_text(text)
        }
    }

    /// An unannotated document without a name.
    pub fn from_text(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    /// Whether its field `answer` is `reject` or `ignore`, as in Prodigy. Its spans are then no gold standard.
    pub fn is_rejected(&self) -> bool {
        fields::has_negative_answer(&self.fields)
    }

    /// Checks that each fragment of its gold and predicted spans is a byte range of its text.
    ///
    /// # Errors
    /// For the first span that has no fragments, or one that is not such a range.
    pub fn check_spans(&self) -> Result<(), Error> {
        let mut spans = self.predicted.iter().flatten().chain(&self.spans);
        let is_invalid = |span: &&Span| {
            let mut fragments = span.fragments.iter().cloned();
            span.fragments.is_empty() || fragments.any(|bytes| self.text.get(bytes).is_none())
        };
        spans.find(is_invalid).map_or(Ok(()), |span| {
            let (label, fragments) = (quote(&span.label), &span.fragments);
            let message = format!("{label} at {fragments:?} is not a byte range of its text");
            Err(Error::new(ErrorKind::Span, message))
        })
    }

    /// Sets its name from the field that identifies it, if it has one.
    pub(crate) fn name_from_fields(&mut self) {
        let values = NAME_FIELDS.iter().filter_map(|&name| self.fields.get(name));
        let mut names = values.filter(|value| !value.is_null()).map(Json::to_text);
        self.name = names.next().unwrap_or_default().into_owned();
    }

    /// The field whose value is its name.
    pub(crate) fn find_name_field(&self) -> Option<&'static str> {
        let has_name = |value: &Json| value.to_text() == self.name;
        (NAME_FIELDS.into_iter()).find(|&name| self.fields.get(name).is_some_and(has_name))
    }
}

impl Relation {
    /// A relation from `source` to `target`, which have the roles `Arg1` and `Arg2`.
    pub fn new(label: impl Into<String>, source: Json, target: Json) -> Self {
        Self {
            label: label.into(),
            arguments: vec![("Arg1".to_owned(), source), ("Arg2".to_owned(), target)],
            ..Self::default()
        }
    }

    /// Its source and its target, if it has only the roles of [`new`](Self::new).
    pub(crate) fn as_pair(&self) -> Option<[&Json; 2]> {
        let [(first_role, source), (second_role, target)] = self.arguments.as_slice() else {
            return None;
        };
        (first_role == "Arg1" && second_role == "Arg2").then_some([source, target])
    }
}
