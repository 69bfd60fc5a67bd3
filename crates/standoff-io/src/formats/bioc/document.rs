//! Makes a document from a `document` element.

use std::collections::HashSet;

use super::element::Element;
use crate::document::fields::{Fields, Json, group_fields, insert_unique};
use crate::document::span::Span;
use crate::document::{Document, Relation};
use crate::entry::Entry;
use crate::error::{Error, quote};
use crate::formats::assembler::TextAssembler;
use crate::formats::{SECTIONS, build_section};
use crate::json::spans::take;
use crate::offsets::resolve::{Resolver, SourceSpan};
use crate::offsets::unit::OffsetUnit;
use crate::options::ParseOptions;

/// The infons that may have an annotation's type, in order of preference.
const TYPE_KEYS: [&str; 6] = ["type", "Type", "entity_type", "class", "category", "label"];

pub(super) struct DocumentBuilder {
    assembler: TextAssembler,
    resolver: Resolver,
    type_key: Option<String>,
}

/// The parts of a document that are found while its passages are read.
#[derive(Default)]
struct Contents {
    entry: Entry,
    sections: Vec<Json>,
    /// The annotations that lie outside the passage that has them.
    outlying_spans: Vec<SourceSpan>,
    /// The identifiers of the annotations in earlier passages.
    earlier_ids: HashSet<String>,
    /// What fills the gap before the next passage.
    separator: char,
}

impl DocumentBuilder {
    pub(super) fn new(options: &ParseOptions) -> Self {
        Self {
            assembler: TextAssembler::new(OffsetUnit::Characters),
            resolver: Resolver::new(options.unit),
            type_key: options.span_field.clone(),
        }
    }

    pub(super) fn build(&mut self, element: &Element) -> Result<Entry, Error> {
        let mut contents = Contents {
            entry: Entry::new(Document::new("", Vec::new()), element.line),
            separator: ' ',
            ..Contents::default()
        };
        for passage in element.find_children("passage") {
            self.read_passage(passage, &mut contents)?;
            for sentence in passage.find_children("sentence") {
                self.read_passage(sentence, &mut contents)?;
                contents.separator = ' ';
            }
            // PubTator joins a title and its abstract with a space, and the two formats should give one text.
            let is_title = read_infons(passage).get("type") == Some(&"title".into());
            contents.separator = if is_title { ' ' } else { '\n' };
        }
        for annotation in element.find_children("annotation") {
            contents
                .outlying_spans
                .push(self.read_annotation(annotation)?);
        }
        let Contents {
            mut entry,
            sections,
            outlying_spans,
            ..
        } = contents;
        let document = &mut entry.document;
        document.text = self.assembler.take_text();
        let resolved =
            self.resolver
                .resolve(&document.text, outlying_spans, OffsetUnit::Characters);
        document.spans.extend(resolved.spans);
        entry.invalid_spans.extend(resolved.invalid_spans);
        document
            .relations
            .extend(element.find_children("relation").map(read_relation));
        document.name = element
            .get_child_text("id")
            .unwrap_or_default()
            .trim()
            .to_owned();
        document.fields = read_infons(element);
        if !sections.is_empty() {
            insert_unique(&mut document.fields, SECTIONS, Json::from_list(sections));
        }
        Ok(entry)
    }

    /// Reads a passage or a sentence, without the sentences in it.
    ///
    /// Its annotations are resolved in its own text, since files differ in whether offsets count bytes or characters.
    fn read_passage(&mut self, passage: &Element, contents: &mut Contents) -> Result<(), Error> {
        let offset = parse_offset(passage, "offset", passage.get_child_text("offset"))?;
        let has_sentences = passage
            .find_children("sentence")
            .any(|sentence| sentence.get_child_text("text").is_some());
        let text = passage
            .get_child_text("text")
            .filter(|_| !has_sentences)
            .unwrap_or_default();
        let position = match text {
            "" => None,
            _ => Some(
                self.assembler
                    .push(offset, text, contents.separator)
                    .map_err(|error| error.at_line(passage.line))?,
            ),
        };
        let mut infons = read_infons(passage);
        if passage.name == "passage" || !infons.is_empty() {
            let start = position.map_or(offset, |position| position.offset);
            let mut section = build_section(
                start,
                text.chars().count(),
                infons.shift_remove("type").as_ref(),
            );
            contents
                .sections
                .push(section.extend(&infons, &["offset", "length"]).finish());
        }

        // An identifier need be unique only in its passage.
        let qualify = |id: &mut Json| {
            if contents.earlier_ids.contains(&*id.to_text()) {
                *id = format!("{}@{offset}", id.to_text()).as_str().into();
            }
        };
        let own_ids = passage
            .find_children("annotation")
            .filter_map(|annotation| annotation.get_attribute("id"));
        let own_ids = HashSet::<_>::from_iter(own_ids.map(str::to_owned));
        for mut relation in passage.find_children("relation").map(read_relation) {
            let targets = relation.arguments.iter_mut().map(|(_, target)| target);
            targets
                .filter(|target| own_ids.contains(&*target.to_text()))
                .for_each(qualify);
            contents.entry.document.relations.push(relation);
        }
        let mut sources = Vec::new();
        for annotation in passage.find_children("annotation") {
            let mut source = self.read_annotation(annotation)?;
            source.span.id.iter_mut().for_each(qualify);
            let fragments = &mut source.span.fragments;
            if position.is_some()
                && fragments
                    .iter()
                    .all(|range| range.start >= offset && range.end - offset <= text.len())
            {
                fragments
                    .iter_mut()
                    .for_each(|range| *range = range.start - offset..range.end - offset);
                sources.push(source);
            } else {
                contents.outlying_spans.push(source);
            }
        }
        contents.earlier_ids.extend(own_ids);

        let mut resolved = self.resolver.resolve(text, sources, OffsetUnit::Characters);
        let shift = position.map_or(0, |position| position.byte);
        for bytes in resolved
            .spans
            .iter_mut()
            .flat_map(|span| &mut span.fragments)
        {
            *bytes = bytes.start + shift..bytes.end + shift;
        }
        if resolved.counting.unit != OffsetUnit::Characters {
            contents.entry.unit = resolved.counting.unit;
        }
        contents.entry.document.spans.extend(resolved.spans);
        let origin = format!(", counting from its {} at {offset}", passage.name);
        let errors = resolved.invalid_spans.into_iter();
        contents
            .entry
            .invalid_spans
            .extend(errors.map(|error| error.with_suffix(&origin)));
        Ok(())
    }

    fn read_annotation(&self, annotation: &Element) -> Result<SourceSpan, Error> {
        let mut span = Span {
            id: annotation.get_attribute("id").map(Json::from),
            attributes: read_infons(annotation),
            ..Span::default()
        };
        for location in annotation.find_children("location") {
            let start = parse_offset(location, "offset", location.get_attribute("offset"))?;
            let length = parse_offset(location, "length", location.get_attribute("length"))?;
            span.fragments.push(start..start.saturating_add(length));
        }
        let named_key = self.type_key.as_deref();
        let keys = if named_key.is_some() {
            named_key.as_slice()
        } else {
            &TYPE_KEYS
        };
        let label = take(&mut span.attributes, keys, |label| {
            Some(label.to_str()?.trim().to_owned())
        });
        span.label = label
            .filter(|_| !span.fragments.is_empty())
            .ok_or_else(|| {
                let message = format!(
                    "the annotation needs a location and an infon with the key {}",
                    quote(keys[0])
                );
                Error::malformed(message).at_line(annotation.line)
            })?;
        // The text of an annotation with several locations has no fixed form.
        let quoted_text = annotation
            .get_child_text("text")
            .filter(|text| span.fragments.len() == 1 && !text.is_empty());
        Ok(SourceSpan {
            quoted_text: quoted_text.map(str::to_owned),
            span,
            line: annotation.line,
        })
    }
}

fn read_relation(relation: &Element) -> Relation {
    let mut attributes = read_infons(relation);
    let nodes = relation.find_children("node").map(|node| {
        let [role, target] =
            ["role", "refid"].map(|name| node.get_attribute(name).unwrap_or_default());
        (role.to_owned(), Json::from(target))
    });
    Relation {
        id: relation.get_attribute("id").map(Json::from),
        label: take(&mut attributes, &["type", "relation"], |label| {
            label.to_str().map(String::from)
        })
        .unwrap_or_default(),
        arguments: nodes.collect(),
        attributes,
    }
}

fn read_infons(element: &Element) -> Fields {
    let infons = element.find_children("infon");
    group_fields(infons.map(|infon| {
        (
            infon.get_attribute("key").unwrap_or_default().to_owned(),
            infon.text.as_str().into(),
        )
    }))
}

fn parse_offset(element: &Element, name: &str, value: Option<&str>) -> Result<usize, Error> {
    let value = value.unwrap_or_default();
    value.trim().parse().map_err(|_| {
        let message = format!(
            "the {name} of a {} must be a whole number from 0, but is {}",
            element.name,
            quote(value)
        );
        Error::malformed(message).at_line(element.line)
    })
}
