//! Writes a document's annotations as the lines of `NAME.ann`.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use super::{EQUIVALENCE_ID, NORMALISATIONS, NOTES, TRIGGER, UNATTACHED_LINES};
use crate::document::fields::{Fields, Json};
use crate::document::span::Span;
use crate::document::{Document, Relation};
use crate::error::{Error, ErrorKind, quote};
use crate::formats::selection::{count_lost_fields, select_spans};
use crate::losses::Losses;
use crate::offsets::map::OffsetMap;
use crate::offsets::unit::OffsetUnit;

const LINE_BREAKS: [char; 2] = ['\n', '\r'];

/// The contents of `NAME.ann` for `document`, whose text goes to `NAME.txt` unchanged. The spans are the gold ones, or else
/// the predicted ones. `losses` counts what brat cannot hold.
///
/// # Errors
/// If a span is not a byte range of the text, or its type is empty or holds white space.
pub fn format_brat(document: &Document, losses: &mut Losses) -> Result<String, Error> {
    document.check_spans()?;
    count_lost_fields(document, &[UNATTACHED_LINES], losses);
    let spans = select_spans(document, losses);
    let unattached = document
        .fields
        .get(UNATTACHED_LINES)
        .and_then(Json::to_list)
        .unwrap_or_default();
    let unattached = Vec::from_iter(
        unattached
            .iter()
            .map(|line| line.to_text().replace(LINE_BREAKS, " ")),
    );
    let mut lines = Lines {
        text: String::new(),
        ids: IdAllocator::default(),
        losses,
    };
    let unattached_ids = unattached
        .iter()
        .filter_map(|line| line.split_whitespace().next());
    lines.ids.used.extend(unattached_ids.map(str::to_owned));

    let relations = select_relations(document, &spans, lines.losses);
    let span_keys = spans.iter().map(|span| ('T', span.id.as_ref()));
    let relation_keys = relations
        .iter()
        .map(|relation| (choose_prefix(relation), relation.id.as_ref()));
    let keys = Vec::from_iter(span_keys.chain(relation_keys));
    let ids = lines.ids.assign(&keys, lines.losses);
    let renamed = keys
        .iter()
        .zip(&ids)
        .rev()
        .filter_map(|((_, old), new)| Some(((*old)?, new.as_str())));
    let renamed = HashMap::<_, _>::from_iter(renamed);

    let map = OffsetMap::new(&document.text, OffsetUnit::Characters);
    for (span, id) in spans.iter().zip(&ids) {
        lines.push_span(id, span, &document.text, &map)?;
    }
    for (relation, id) in relations.iter().zip(&ids[spans.len()..]) {
        lines.push_relation(id, relation, &renamed);
    }
    lines
        .text
        .extend(unattached.iter().flat_map(|line| [line, "\n"]));
    Ok(lines.text)
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && !text.contains(char::is_whitespace)
}

fn choose_prefix(relation: &Relation) -> char {
    let roles = Vec::from_iter(relation.arguments.iter().map(|(role, _)| role.as_str()));
    match roles.as_slice() {
        [TRIGGER, ..] => 'E',
        _ if relation.id == Some(EQUIVALENCE_ID.into()) => '*',
        _ => 'R',
    }
}

/// The relations that brat can express, and whose targets are written too.
fn select_relations<'a>(
    document: &'a Document,
    spans: &[&Span],
    losses: &mut Losses,
) -> Vec<&'a Relation> {
    let relations = &document.relations;
    let span_ids = spans.iter().filter_map(|span| span.id.as_ref());
    let known = HashSet::<_>::from_iter(
        span_ids.chain(relations.iter().filter_map(|relation| relation.id.as_ref())),
    );
    let is_writable = |relation: &Relation| {
        is_word(&relation.label)
            && (choose_prefix(relation) != 'R' || relation.arguments.len() == 2)
            && (relation.arguments.iter())
                .all(|(role, target)| known.contains(target) && (role.is_empty() || is_word(role)))
    };
    let mut is_kept = Vec::from_iter(relations.iter().map(is_writable));
    let mut dependents = HashMap::<_, Vec<_>>::new();
    for (index, relation) in relations.iter().enumerate() {
        for (_, target) in &relation.arguments {
            dependents.entry(target).or_default().push(index);
        }
    }
    let mut dropped = Vec::from_iter((0..relations.len()).filter(|&index| !is_kept[index]));
    while let Some(index) = dropped.pop() {
        is_kept[index] = false;
        let affected = relations[index]
            .id
            .as_ref()
            .and_then(|id| dependents.remove(id));
        dropped.extend(affected.into_iter().flatten());
    }
    losses.add(
        "relations",
        is_kept.iter().filter(|&&is_kept| !is_kept).count(),
    );
    let kept = relations
        .iter()
        .zip(is_kept)
        .filter(|(_, is_kept)| *is_kept);
    kept.map(|(relation, _)| relation).collect()
}

#[derive(Default)]
struct IdAllocator {
    used: HashSet<String>,
    last_numbers: HashMap<char, usize>,
}

impl IdAllocator {
    /// An identifier for each prefix and source identifier. A number gets the prefix, and a valid identifier is kept.
    fn assign(&mut self, keys: &[(char, Option<&Json>)], losses: &mut Losses) -> Vec<String> {
        let keep = |&(prefix, id): &(char, Option<&Json>)| {
            let id = id?.to_text();
            if prefix == '*' {
                return Some(id.into_owned());
            }
            let number = id.strip_prefix(prefix).unwrap_or(&id);
            let is_valid = number.starts_with(|digit: char| digit.is_ascii_digit())
                && (number.bytes().all(|byte| byte.is_ascii_digit())
                    || (id.starts_with(prefix) && is_word(number) && !number.contains(':')));
            let id = is_valid.then(|| format!("{prefix}{number}"));
            let id = id.filter(|id| self.used.insert(id.clone()));
            losses.add("identifiers that are not brat's", usize::from(id.is_none()));
            id
        };
        let kept = Vec::from_iter(keys.iter().map(keep));
        let ids = kept.into_iter().zip(keys);
        ids.map(|(id, &(prefix, _))| id.unwrap_or_else(|| self.allocate(prefix)))
            .collect()
    }

    fn allocate(&mut self, prefix: char) -> String {
        let number = self.last_numbers.entry(prefix).or_default();
        loop {
            *number += 1;
            let id = format!("{prefix}{number}");
            if self.used.insert(id.clone()) {
                return id;
            }
        }
    }
}

struct Lines<'a> {
    text: String,
    ids: IdAllocator,
    losses: &'a mut Losses,
}

impl Lines<'_> {
    /// A `T` line, with a fragment for each line of `text` that the span runs over.
    fn push_span(
        &mut self,
        id: &str,
        span: &Span,
        text: &str,
        map: &OffsetMap<'_>,
    ) -> Result<(), Error> {
        if !is_word(&span.label) {
            let message = format!(
                "cannot write the type {}: brat needs a name without spaces",
                quote(&span.label)
            );
            return Err(Error::new(ErrorKind::Unwritable, message));
        }
        let (mut offsets, mut texts) = (Vec::new(), Vec::new());
        for bytes in &span.fragments {
            for line in text[bytes.clone()]
                .split(LINE_BREAKS)
                .filter(|line| !line.is_empty())
            {
                let start = line.as_ptr().addr() - text.as_ptr().addr();
                let range = map.to_offsets(&(start..start + line.len()));
                offsets.push(format!("{} {}", range.start, range.end));
                texts.push(line);
            }
        }
        if offsets.is_empty() {
            offsets.push(format!("{0} {0}", map.to_offsets(&span.extent()).start));
        }
        let _ = writeln!(
            self.text,
            "{id}\t{} {}\t{}",
            span.label,
            offsets.join(";"),
            texts.join(" ")
        );
        self.push_attributes(id, &span.attributes);
        Ok(())
    }

    fn push_relation(&mut self, id: &str, relation: &Relation, renamed: &HashMap<&Json, &str>) {
        let _ = write!(self.text, "{id}\t{}", relation.label);
        for (number, (role, target)) in (1..).zip(&relation.arguments) {
            let target = renamed.get(target).copied().unwrap_or_default();
            let _ = match (choose_prefix(relation), role.as_str()) {
                ('E', _) if number == 1 => write!(self.text, ":{target}"),
                ('*', _) => write!(self.text, " {target}"),
                (_, "") => write!(self.text, " Arg{number}:{target}"),
                _ => write!(self.text, " {role}:{target}"),
            };
        }
        self.text.push('\n');
        self.push_attributes(id, &relation.attributes);
    }

    fn push_attributes(&mut self, target: &str, attributes: &Fields) {
        for (name, value) in attributes {
            let values = value.to_list().unwrap_or_else(|| vec![value.clone()]);
            let lines = values
                .iter()
                .map(|value| format_property(target, name, value));
            let lines = lines
                .collect::<Option<Vec<_>>>()
                .filter(|lines| !lines.is_empty());
            let Some(lines) = lines.filter(|_| is_word(name) && target != EQUIVALENCE_ID) else {
                self.losses.add_named("attribute", name);
                continue;
            };
            for (prefix, line) in lines {
                let _ = writeln!(self.text, "{}\t{line}", self.ids.allocate(prefix));
            }
        }
    }
}

/// The prefix of the line's identifier, and the rest of the line. A text with spaces is a note.
fn format_property(target: &str, name: &str, value: &Json) -> Option<(char, String)> {
    let is_line = |text: &str| !text.contains(LINE_BREAKS);
    if name == NORMALISATIONS {
        let [kind, reference, text] = <[Json; 3]>::try_from(value.to_list()?).ok()?;
        let [kind, reference, text] = [&kind, &reference, &text].map(Json::to_text);
        let is_valid = is_word(&kind) && is_word(&reference) && is_line(&text);
        return is_valid.then(|| ('N', format!("{kind} {target} {reference}\t{text}")));
    }
    if value.is_true() {
        return Some(('A', format!("{name} {target}")));
    }
    let text = value
        .to_str()
        .or_else(|| value.to_number().map(|_| value.to_text()))?;
    match is_word(&text) && name != NOTES {
        true => Some(('A', format!("{name} {target} {text}"))),
        false => (is_line(&text) && !text.trim().is_empty())
            .then(|| ('#', format!("{name} {target}\t{text}"))),
    }
}
