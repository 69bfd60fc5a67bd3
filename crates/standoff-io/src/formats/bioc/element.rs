//! Reads one XML element as a tree. No DTD is read, so only the predefined entities are expanded.

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::error::{Error, ErrorKind, quote};
use crate::limits::MAX_XML_DEPTH;
use crate::lines::count_lines;

pub(super) struct Element {
    pub(super) name: String,
    pub(super) line: usize,
    attributes: Vec<(String, String)>,
    /// Its character data, without that of its children.
    pub(super) text: String,
    pub(super) children: Vec<Self>,
}

impl Element {
    pub(super) fn get_attribute(&self, name: &str) -> Option<&str> {
        let found = self.attributes.iter().find(|(key, _)| key == name);
        found.map(|(_, value)| value.as_str())
    }

    pub(super) fn find_children(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub(super) fn get_child_text(&self, name: &str) -> Option<&str> {
        self.find_children(name)
            .next()
            .map(|child| child.text.as_str())
    }
}

/// Why reading stopped.
pub(super) enum Interruption {
    /// The text ends inside an element.
    Incomplete,
    Invalid(Error),
}

impl From<Error> for Interruption {
    fn from(error: Error) -> Self {
        Self::Invalid(error)
    }
}

pub(super) struct ElementReader<'a> {
    reader: Reader<&'a [u8]>,
    text: &'a str,
    /// The line at the byte `counted_bytes`.
    line: usize,
    counted_bytes: usize,
}

impl<'a> ElementReader<'a> {
    /// A reader of `text`, which starts on `line` and may start inside the root element.
    pub(super) fn new(text: &'a str, line: usize) -> Self {
        let mut reader = Reader::from_str(text);
        reader.config_mut().allow_unmatched_ends = true;
        reader.config_mut().expand_empty_elements = true;
        Self {
            reader,
            text,
            line,
            counted_bytes: 0,
        }
    }

    /// The number of bytes that are read.
    pub(super) fn position(&self) -> usize {
        // The XML reader skips a byte-order mark without counting it.
        let skipped = self.text.len()
            - self
                .text
                .strip_prefix('\u{feff}')
                .unwrap_or(self.text)
                .len();
        self.text
            .floor_char_boundary(self.reader.buffer_position() as usize + skipped)
    }

    pub(super) fn line(&mut self) -> usize {
        let position = self.position().max(self.counted_bytes);
        self.line += count_lines(&self.text[self.counted_bytes..position]);
        self.counted_bytes = position;
        self.line
    }

    pub(super) fn read_event(&mut self) -> Result<Event<'a>, Interruption> {
        self.reader.read_event().map_err(|cause| match cause {
            quick_xml::Error::Syntax(_) if self.position() == self.text.len() => {
                Interruption::Incomplete
            }
            cause => self.reject(cause),
        })
    }

    /// Reads the rest of the element that `tag` opens.
    pub(super) fn read_element(&mut self, tag: &BytesStart<'_>) -> Result<Element, Interruption> {
        self.read_nested_element(tag, 1)
    }

    fn read_nested_element(
        &mut self,
        tag: &BytesStart<'_>,
        depth: usize,
    ) -> Result<Element, Interruption> {
        if depth > MAX_XML_DEPTH {
            let message = format!("elements are nested deeper than the limit of {MAX_XML_DEPTH}");
            return Err(Error::new(ErrorKind::Limit, message)
                .at_line(self.line())
                .into());
        }
        let mut element = Element {
            name: tag.local_name().as_ref().to_owned(),
            line: self.line(),
            attributes: Vec::new(),
            text: String::new(),
            children: Vec::new(),
        };
        // The check for duplicates takes quadratic time.
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|cause| self.reject(cause))?;
            let value = attribute
                .normalized_value(XmlVersion::Implicit1_0)
                .map_err(|cause| self.reject(cause))?;
            element
                .attributes
                .push((attribute.key.as_ref().to_owned(), value.into_owned()));
        }
        loop {
            match self.read_event()? {
                Event::Start(child) => element
                    .children
                    .push(self.read_nested_element(&child, depth + 1)?),
                Event::Text(text) => element.text += &text.xml10_content(),
                Event::CData(text) => element.text += &text.xml10_content(),
                Event::GeneralRef(name) => {
                    match (name.resolve_char_ref(), resolve_xml_entity(&name)) {
                        (Ok(Some(character)), _) => element.text.push(character),
                        (_, Some(text)) => element.text += text,
                        _ => {
                            return Err(self
                                .reject(format!("the entity {} is not predefined", quote(&name))));
                        }
                    }
                }
                Event::End(_) => return Ok(element),
                Event::Eof => return Err(Interruption::Incomplete),
                _ => {}
            }
        }
    }

    fn reject(&mut self, cause: impl std::fmt::Display) -> Interruption {
        let mut message = format!("malformed XML: {cause}");
        message.truncate(message.floor_char_boundary(300));
        Error::malformed(message).at_line(self.line()).into()
    }
}
