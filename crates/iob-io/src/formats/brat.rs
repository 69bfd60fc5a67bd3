//! Names and formats the pairs of brat files for some documents.

use std::collections::{HashMap, HashSet};

use standoff_io::{Document, Losses, format_brat};

use crate::documents::export::locate_error;
use crate::{Corpus, Error};

/// Most file systems allow 255 bytes, which must also hold a number and the extension.
const MAX_NAME_BYTES: usize = 200;

/// The contents of one pair of brat files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BratDocument {
    /// The file stem.
    pub name: String,
    /// For `NAME.txt`.
    pub text: String,
    /// For `NAME.ann`.
    pub annotations: String,
}

impl BratDocument {
    /// A pair of files for each of `documents`. `losses` counts what brat cannot hold.
    ///
    /// Each has its document's name, made safe and unique as a file name, or else a number.
    ///
    /// # Errors
    /// If a type is empty or holds white space.
    pub fn from_documents(
        documents: Vec<Document>,
        losses: &mut Losses,
    ) -> Result<Vec<Self>, Error> {
        let width = documents.len().to_string().len();
        let (mut used_names, mut last_suffixes) = (HashSet::new(), HashMap::<String, usize>::new());
        let convert = |(number, document): (usize, Document)| {
            let annotations = format_brat(&document, losses)
                .map_err(|error| locate_error(error, &document, number))?;
            let stem = match document.name.as_str() {
                "" => format!("document-{number:0width$}"),
                name => sanitise_name(name),
            };
            let (mut name, suffix) = (
                stem.clone(),
                last_suffixes.entry(stem.to_lowercase()).or_insert(1),
            );
            // Some file systems ignore case.
            while !used_names.insert(name.to_lowercase()) {
                *suffix += 1;
                name = format!("{stem}-{suffix}");
            }
            let is_renamed = !document.name.is_empty() && name != document.name;
            losses.add(
                "names that repeat or are no file names",
                usize::from(is_renamed),
            );
            Ok(Self {
                name,
                text: document.text,
                annotations,
            })
        };
        (1..).zip(documents).map(convert).collect()
    }
}

/// A file stem that stays in its directory and is not hidden.
fn sanitise_name(name: &str) -> String {
    let is_forbidden =
        |character: char| character.is_control() || "/\\:*?\"<>|".contains(character);
    let stem = name[..name.floor_char_boundary(MAX_NAME_BYTES)].replace(is_forbidden, "_");
    stem.strip_prefix('.')
        .map_or_else(|| stem.clone(), |rest| format!("_{rest}"))
}

impl Corpus {
    /// A pair of brat files for each passage or, if the corpus has no source text, for each document, a sentence a line.
    ///
    /// # Errors
    /// If a type is empty or holds white space, or a chunk starts or ends with a blank token.
    pub fn to_brat(&self) -> Result<Vec<BratDocument>, Error> {
        let pairs = BratDocument::from_documents(self.export_documents()?, &mut Losses::default());
        pairs.map_err(|error| error.in_file(&self.name))
    }
}
