//! Parses PubTator files.

use super::{EXTRA_FIELDS, IDENTIFIER};
use crate::document::fields::{Fields, Json};
use crate::document::span::Span;
use crate::document::{Document, Relation};
use crate::entry::Entry;
use crate::error::{Error, quote};
use crate::formats::{Parse, SECTIONS, build_section};
use crate::limits::check_size;
use crate::lines::{LineBuffer, trim_line_end};
use crate::offsets::resolve::{Resolver, SourceSpan};
use crate::offsets::unit::OffsetUnit;
use crate::options::ParseOptions;

pub(crate) struct PubTatorParser {
    lines: LineBuffer,
    resolver: Resolver,
    open: Option<Article>,
}

/// A document whose lines are being read.
#[derive(Default)]
struct Article {
    document: Document,
    line: usize,
    byte_count: usize,
    sections: Vec<Json>,
    character_count: usize,
    spans: Vec<SourceSpan>,
}

/// Whether `start` begins with a title whose identifier is a number or also has an abstract.
pub(crate) fn starts_file(start: &str) -> bool {
    let first_line = start.lines().next().unwrap_or_default();
    split_text_line(first_line).is_some_and(|(id, kind, _)| {
        kind == "t" && (id.parse::<u64>().is_ok() || start.contains(&format!("\n{id}|a|")))
    })
}

/// The identifier, the section and the text of a line such as `12|t|A title`.
fn split_text_line(line: &str) -> Option<(&str, &str, &str)> {
    let (id, rest) = line.split_once('|')?;
    let (kind, text) = rest.split_once('|')?;
    let is_kind = !kind.is_empty()
        && kind
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    (is_kind && !id.is_empty() && !id.contains('\t')).then_some((id, kind, text))
}

impl PubTatorParser {
    pub(crate) fn new(options: &ParseOptions) -> Self {
        Self {
            lines: LineBuffer::default(),
            resolver: Resolver::new(options.unit),
            open: None,
        }
    }
}

impl Parse for PubTatorParser {
    fn feed(&mut self, block: &str, is_last: bool) -> Result<Vec<Entry>, Error> {
        let (open, mut finished) = (&mut self.open, Vec::new());
        self.lines.feed(block, is_last, |number, line| {
            let line = trim_line_end(line);
            if line.trim().is_empty() {
                return Ok(());
            }
            let text_line = split_text_line(line);
            if let Some((id, kind, _)) = text_line
                && open
                    .as_ref()
                    .is_none_or(|article| kind == "t" || article.document.name != id)
            {
                finished.extend(open.replace(Article::new(id, number)));
            }
            let article = open.as_mut().ok_or_else(|| {
                Error::malformed(format!(
                    "expected a title such as \"12|t|Title\", but found {}",
                    quote(line)
                ))
            })?;
            article.byte_count += line.len();
            check_size("document", article.byte_count, article.line)?;
            match text_line {
                Some((_, kind, text)) => article.push_section(kind, text),
                None => article.push_annotation(line, number)?,
            }
            Ok(())
        })?;
        finished.extend(open.take_if(|_| is_last));
        Ok(finished
            .into_iter()
            .map(|article| article.finish(&mut self.resolver))
            .collect())
    }
}

impl Article {
    fn new(id: &str, line: usize) -> Self {
        let mut document = Document::new("", Vec::new());
        document.name = id.to_owned();
        Self {
            document,
            line,
            ..Self::default()
        }
    }

    fn push_section(&mut self, kind: &str, text: &str) {
        let kind = match kind {
            "t" => "title",
            "a" if text.is_empty() => return,
            "a" => "abstract",
            other => other,
        };
        if !self.sections.is_empty() {
            self.document.text.push(' ');
            self.character_count += 1;
        }
        let length = text.chars().count();
        self.sections
            .push(build_section(self.character_count, length, Some(&kind.into())).finish());
        self.document.text += text;
        self.character_count += length;
    }

    fn push_annotation(&mut self, line: &str, number: usize) -> Result<(), Error> {
        let fields = Vec::from_iter(line.trim_end().split('\t').map(str::trim));
        let is_offset =
            |field: &str| field.starts_with(|first: char| first.is_ascii_digit() || first == '-');
        let malformed = || {
            let expected = "an identifier, a start, an end, the text and a type, separated by tabs";
            Error::malformed(format!(
                "a mention needs {expected}, but found {}",
                quote(line)
            ))
        };
        match fields.as_slice() {
            [id, _, ..] if *id != self.document.name.trim() => {
                let (id, name) = (quote(id), quote(&self.document.name));
                return Err(Error::malformed(format!(
                    "this line has the identifier {id}, but follows the text of {name}"
                )));
            }
            [_, start, end, quoted_text, label, rest @ ..] if is_offset(start) => {
                let offsets = start.parse().ok().zip(end.parse().ok());
                let mut span = offsets
                    .map(|(start, end)| Span::new(start..end, *label))
                    .ok_or_else(malformed)?;
                if let Some((identifier, extra)) = rest.split_first() {
                    span.attributes
                        .insert(IDENTIFIER.to_owned(), (*identifier).into());
                    insert_extra_fields(&mut span.attributes, extra);
                }
                self.spans.push(SourceSpan {
                    span,
                    quoted_text: Some((*quoted_text).to_owned()),
                    line: number,
                });
            }
            [_, label, source, target, extra @ ..] if !is_offset(label) => {
                let mut relation = Relation::new(*label, (*source).into(), (*target).into());
                insert_extra_fields(&mut relation.attributes, extra);
                self.document.relations.push(relation);
            }
            _ => return Err(malformed()),
        }
        Ok(())
    }

    fn finish(self, resolver: &mut Resolver) -> Entry {
        let mut document = self.document;
        let resolved = resolver.resolve(&document.text, self.spans, OffsetUnit::Characters);
        document.spans = resolved.spans;
        if self.sections.len() > 1 {
            document
                .fields
                .insert(SECTIONS.to_owned(), Json::from_list(self.sections));
        }
        Entry {
            unit: resolved.counting.unit,
            invalid_spans: resolved.invalid_spans,
            ..Entry::new(document, self.line)
        }
    }
}

fn insert_extra_fields(attributes: &mut Fields, extra: &[&str]) {
    if !extra.is_empty() {
        attributes.insert(
            EXTRA_FIELDS.to_owned(),
            Json::from_list(extra.iter().map(|&field| Json::from(field))),
        );
    }
}
