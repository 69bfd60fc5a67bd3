//! Counts what a conversion leaves out.

use std::fmt;

use indexmap::IndexMap;

use crate::document::Document;
use crate::document::fields::Fields;
use crate::error::quote;

/// Further kinds are counted together, so that a message stays short.
const MAX_KINDS: usize = 20;

/// How often each kind of information was left out. It displays as `confidences (3), the field "meta" (1)`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Losses(IndexMap<String, usize>);

impl Losses {
    /// Whether nothing was left out.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each kind with its count, in the order of first occurrence.
    pub fn iter(&self) -> impl Iterator<Item = (&str, usize)> {
        self.0.iter().map(|(kind, &count)| (kind.as_str(), count))
    }

    /// Counts `count` more occurrences of `kind`, a noun phrase.
    pub fn add(&mut self, kind: &str, count: usize) {
        if count > 0 {
            let has_capacity = self.0.len() < MAX_KINDS || self.0.contains_key(kind);
            let kind = if has_capacity { kind } else { "others" };
            *self.0.entry(kind.to_owned()).or_default() += count;
        }
    }

    /// Adds the counts of `other`.
    pub fn merge(&mut self, other: &Self) {
        other.iter().for_each(|(kind, count)| self.add(kind, count));
    }

    /// Counts what `document` has besides its text and the positions and types of its spans.
    pub fn add_metadata(&mut self, document: &Document) {
        self.add("names of documents", usize::from(!document.name.is_empty()));
        self.add_fields(
            "field",
            &document.fields,
            document.find_name_field().as_slice(),
        );
        for span in document.predicted.iter().flatten().chain(&document.spans) {
            self.add("confidences", usize::from(span.confidence.is_some()));
            self.add_fields("attribute", &span.attributes, &[]);
        }
        self.add("relations", document.relations.len());
    }

    /// Counts one value called `name`, whose `role` is a noun such as `field`.
    pub(crate) fn add_named(&mut self, role: &str, name: &str) {
        self.add(&format!("the {role} {}", quote(name)), 1);
    }

    /// Counts each of `fields` except those in `kept`.
    pub(crate) fn add_fields(&mut self, role: &str, fields: &Fields, kept: &[&str]) {
        let names = fields.keys().filter(|name| !kept.contains(&name.as_str()));
        names.for_each(|name| self.add_named(role, name));
    }
}

impl fmt::Display for Losses {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = self.iter().map(|(kind, count)| format!("{kind} ({count})"));
        formatter.write_str(&Vec::from_iter(kinds).join(", "))
    }
}
