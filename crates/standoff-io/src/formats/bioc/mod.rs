//! BioC XML: a collection of documents, whose passages and sentences have text, annotations and relations.

mod document;
mod element;

use quick_xml::events::Event;

use self::document::DocumentBuilder;
use self::element::{Element, ElementReader, Interruption};
use super::Parse;
use crate::document::fields::{Json, group_fields, insert_unique};
use crate::entry::Entry;
use crate::error::{Error, ErrorKind, quote};
use crate::limits::check_size;
use crate::lines::count_lines;
use crate::options::ParseOptions;

/// The limit on the collection's own metadata, which its first document carries.
const MAX_METADATA_BYTES: usize = 1 << 14;

pub(crate) struct BioCParser {
    /// The text after the last complete child of the collection, and the line that it starts on.
    pending: String,
    line: usize,
    /// `pending` is parsed again only once it has this many bytes, which keeps the time linear.
    next_attempt_bytes: usize,
    is_in_collection: bool,
    metadata: Vec<(String, Json)>,
    builder: DocumentBuilder,
}

/// Whether `start` is XML whose root is a `collection`, and not the `collection` of another vocabulary.
pub(crate) fn starts_file(start: &str) -> bool {
    start.starts_with('<')
        && start.contains("<collection")
        && ["<passage", "<infon", "BioC.dtd"]
            .iter()
            .any(|mark| start.contains(mark))
}

impl BioCParser {
    pub(crate) fn new(options: &ParseOptions) -> Self {
        Self {
            pending: String::new(),
            line: 1,
            next_attempt_bytes: 0,
            is_in_collection: false,
            metadata: Vec::new(),
            builder: DocumentBuilder::new(options),
        }
    }

    /// Reads the children of the collection in `text`. `consumed` is the number of bytes before the first incomplete one.
    fn read_children(
        &mut self,
        text: &str,
        consumed: &mut usize,
        entries: &mut Vec<Entry>,
    ) -> Result<(), Interruption> {
        let mut reader = ElementReader::new(text, self.line);
        loop {
            match reader.read_event()? {
                Event::Eof => return Ok(()),
                Event::Start(tag) if tag.local_name().as_ref() == "collection" => {
                    self.is_in_collection = true;
                    self.metadata.clear();
                }
                Event::Start(tag) if self.is_in_collection => {
                    let child = reader.read_element(&tag)?;
                    check_size("document", reader.position() - *consumed, child.line)?;
                    self.read_child(&child, entries)
                        .map_err(|error| error.at_line(child.line))?;
                }
                Event::Start(tag) => {
                    let message = format!(
                        "expected the element \"collection\", but found {}",
                        quote(tag.name().as_ref())
                    );
                    return Err(Error::malformed(message).at_line(reader.line()).into());
                }
                Event::End(tag) if tag.local_name().as_ref() == "collection" => {
                    self.is_in_collection = false
                }
                _ => {}
            }
            *consumed = reader.position();
        }
    }

    fn read_child(&mut self, child: &Element, entries: &mut Vec<Entry>) -> Result<(), Error> {
        if child.name == "document" {
            let mut entry = self.builder.build(child)?;
            if !self.metadata.is_empty() {
                let metadata = Json::from_object(&group_fields(std::mem::take(&mut self.metadata)));
                insert_unique(&mut entry.document.fields, "collection", metadata);
            }
            entries.push(entry);
        } else if !child.text.trim().is_empty() {
            let name = child.get_attribute("key").unwrap_or(&child.name);
            self.metadata
                .push((name.to_owned(), child.text.trim().into()));
            let sizes = self
                .metadata
                .iter()
                .map(|(name, value)| name.len() + value.as_json().len());
            if sizes.sum::<usize>() > MAX_METADATA_BYTES {
                let message = format!(
                    "the collection's metadata is longer than the limit of {MAX_METADATA_BYTES} bytes"
                );
                return Err(Error::new(ErrorKind::Limit, message));
            }
        }
        Ok(())
    }
}

impl Parse for BioCParser {
    fn feed(&mut self, block: &str, is_last: bool) -> Result<Vec<Entry>, Error> {
        self.pending += block;
        let (mut entries, mut consumed) = (Vec::new(), 0);
        if self.pending.len() < self.next_attempt_bytes && !is_last {
            return Ok(entries);
        }
        let pending = std::mem::take(&mut self.pending);
        // An entity reference that the block cuts would be an error, whereas a cut tag is recognised as such.
        let end = if is_last {
            pending.len()
        } else {
            pending.rfind('>').map_or(0, |last| last + 1)
        };
        let result = self.read_children(&pending[..end], &mut consumed, &mut entries);
        self.line += count_lines(&pending[..consumed]);
        self.pending = pending[consumed..].to_owned();
        self.next_attempt_bytes = self.pending.len() * 2;
        check_size("document", self.pending.len(), self.line)?;
        match result {
            Err(Interruption::Invalid(error)) => Err(error),
            _ if is_last && (result.is_err() || self.is_in_collection) => Err(Error::malformed(
                "the XML ends inside an element: the file is truncated",
            )
            .at_line(self.line)),
            _ => Ok(entries),
        }
    }
}
