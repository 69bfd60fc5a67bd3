//! Label Studio's tasks: the text in `data`, and spans in the `result` of `annotations` and `predictions`.
//!
//! The other members of `data` become the document's fields. What else a task has is kept in the field [`METADATA`], so
//! that it can be written back.

pub(crate) mod read;
pub(crate) mod write;

/// The field with a task's other members, and with the keys below.
const METADATA: &str = "label_studio";
/// The key of `data` that has the text, unless it is `text`.
const TEXT_KEY: &str = "text_key";
/// The names of the interface's label control and text object, unless they are the defaults.
const CONTROL_NAMES: [(&str, &str); 2] = [("from_name", "label"), ("to_name", "text")];

const DATA: &str = "data";
const RESULT: &str = "result";
const VALUE: &str = "value";
const LABELS: &str = "labels";

/// The keys for one of a task's two lists of results.
struct ListKeys {
    /// The task's list. In [`METADATA`] it has the items that were not read.
    list: &'static str,
    /// In `METADATA`, the item that was read, with only the results that are not spans or relations.
    item: &'static str,
}

const ANNOTATIONS: ListKeys = ListKeys {
    list: "annotations",
    item: "annotation",
};
const PREDICTIONS: ListKeys = ListKeys {
    list: "predictions",
    item: "prediction",
};
