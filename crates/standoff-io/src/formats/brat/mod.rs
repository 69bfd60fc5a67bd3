//! brat's standoff format: a text in `NAME.txt`, and its annotations as lines of `NAME.ann`.

pub(crate) mod read;
pub(crate) mod write;

/// The attribute with the `N` lines of an annotation, each as `[type, "Database:id", text]`.
const NORMALISATIONS: &str = "normalisations";
/// The usual type of a `#` line.
const NOTES: &str = "AnnotatorNotes";
/// The field with the lines whose target is not in the file, such as a document's status.
const UNATTACHED_LINES: &str = "brat_lines";
/// The role of an event's trigger, which is its first argument.
const TRIGGER: &str = "trigger";
/// The identifier of every equivalence.
const EQUIVALENCE_ID: &str = "*";
