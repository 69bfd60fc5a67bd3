//! Writes a document as PubTator.

use super::{EXTRA_FIELDS, IDENTIFIER};
use crate::document::Document;
use crate::document::fields::{Fields, Json};
use crate::error::{Error, ErrorKind, quote};
use crate::formats::selection::{count_lost_fields, select_spans};
use crate::formats::{SECTIONS, build_section};
use crate::losses::Losses;
use crate::offsets::map::OffsetMap;
use crate::offsets::unit::OffsetUnit;

const LINE_BREAKS: [char; 2] = ['\n', '\r'];
const SEPARATORS: [char; 3] = ['\n', '\r', '\t'];

/// The lines of `document` and a blank line. Without a name, its identifier is `number`.
pub(crate) fn format_article(
    document: &Document,
    number: usize,
    losses: &mut Losses,
) -> Result<String, Error> {
    let mut id = document.name.trim().replace(
        |character: char| character == '|' || character == '\u{feff}' || character.is_control(),
        "_",
    );
    losses.add(
        "characters of names that delimit fields",
        usize::from(id != document.name),
    );
    if id.is_empty() {
        id = number.to_string();
    }
    let mut output = format_text(document, &id, losses);
    let mut push_line = |fields: &[&str], attributes: &Fields| {
        let extra = attributes
            .get(EXTRA_FIELDS)
            .and_then(Json::to_list)
            .unwrap_or_default();
        let fields = fields
            .iter()
            .map(|&field| field.into())
            .chain(extra.iter().map(Json::to_text));
        output += &id;
        output.extend(fields.flat_map(|field| ["\t".to_owned(), field.replace(SEPARATORS, " ")]));
        output.push('\n');
    };

    let map = OffsetMap::new(&document.text, OffsetUnit::Characters);
    for span in select_spans(document, losses) {
        if span.label.trim().is_empty() || span.label.contains(SEPARATORS) {
            let message = format!(
                "cannot write the type {}: PubTator needs a name without tabs or line breaks",
                quote(&span.label)
            );
            return Err(Error::new(ErrorKind::Unwritable, message));
        }
        let Some(bytes) = span.find_continuous_range(&document.text) else {
            losses.add("discontinuous spans", 1);
            continue;
        };
        losses.add("identifiers of spans", usize::from(span.id.is_some()));
        losses.add_fields("attribute", &span.attributes, &[IDENTIFIER, EXTRA_FIELDS]);
        let offsets = map.to_offsets(&bytes);
        let [start, end] = [offsets.start, offsets.end].map(|offset| offset.to_string());
        // Readers of PubTator expect six fields, and `-` is the usual mark for no concept.
        let identifier = span
            .attributes
            .get(IDENTIFIER)
            .map_or("-".into(), Json::to_text);
        push_line(
            &[
                &start,
                &end,
                &document.text[bytes],
                &span.label,
                &identifier,
            ],
            &span.attributes,
        );
    }

    // Its relations hold between concepts, not between spans.
    let has_span_ids = document.spans.iter().any(|span| span.id.is_some());
    for relation in &document.relations {
        let pair = relation
            .as_pair()
            .filter(|_| !has_span_ids && relation.label.starts_with(char::is_alphabetic));
        let Some([source, target]) = pair
            .map(|pair| pair.map(Json::to_text))
            .filter(|pair| !pair[1].trim().is_empty())
        else {
            losses.add("relations", 1);
            continue;
        };
        losses.add(
            "identifiers of relations",
            usize::from(relation.id.is_some()),
        );
        losses.add_fields("attribute", &relation.attributes, &[EXTRA_FIELDS]);
        push_line(&[&relation.label, &source, &target], &relation.attributes);
    }
    Ok(output + "\n")
}

/// The title is the first of the document's sections, or else its first line. The abstract is the rest.
fn format_text(document: &Document, id: &str, losses: &mut Losses) -> String {
    let text = document.text.as_str();
    let sections = document.fields.get(SECTIONS);
    let find_title_end = || {
        let length = sections?
            .to_list()?
            .first()?
            .to_object()?
            .get("length")?
            .to_offset()?;
        text.char_indices()
            .nth(length)
            .filter(|&(_, next)| matches!(next, ' ' | '\n' | '\r'))
            .map(|(byte, _)| byte)
    };
    let title_end = find_title_end()
        .or_else(|| text.find(LINE_BREAKS))
        .filter(|end| end + 1 < text.len());
    let (title, rest) = title_end.map_or((text, ""), |end| (&text[..end], &text[end + 1..]));
    let title_length = title.chars().count();
    let written_sections = [
        build_section(0, title_length, Some(&"title".into())).finish(),
        build_section(
            title_length + 1,
            rest.chars().count(),
            Some(&"abstract".into()),
        )
        .finish(),
    ];
    let kept = (sections == Some(&Json::from_list(written_sections))).then_some(SECTIONS);
    count_lost_fields(document, kept.as_slice(), losses);
    losses.add(
        "line breaks, which become spaces",
        text.matches(LINE_BREAKS).count(),
    );
    let [title, rest] = [title, rest].map(|section| section.replace(LINE_BREAKS, " "));
    format!("{id}|t|{title}\n{id}|a|{rest}\n")
}
