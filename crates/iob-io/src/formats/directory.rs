//! Documents that are files of their own: brat's `NAME.txt` with `NAME.ann`, and plain texts.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use standoff_io::{Document, Entry, parse_brat};

use crate::input::block_reader::BlockReader;
use crate::input::unsupported::TextFormat;
use crate::{Error, ErrorKind, Format, ReadOptions};

/// The files of one document.
pub(crate) struct DocumentFiles {
    text: PathBuf,
    pub(crate) annotations: Option<PathBuf>,
}

/// The files that reading `path` may open: the path itself, the texts and brat annotations in a directory, and the
/// other file of a brat pair.
pub fn list_source_files(path: &Path) -> Vec<PathBuf> {
    let documents = list_documents(path).unwrap_or_default().into_iter();
    let existing = documents.filter(|files| files.annotations.as_deref().is_none_or(Path::is_file));
    let files = existing.flat_map(|files| [files.text].into_iter().chain(files.annotations));
    files.chain([path.to_owned()]).collect()
}

/// The brat pair that `path` names, or the documents directly in that directory, sorted by name.
pub(crate) fn list_documents(path: &Path) -> Result<Vec<DocumentFiles>, Error> {
    let has_extension = |file: &Path, extension| {
        file.extension()
            .is_some_and(|own| own.eq_ignore_ascii_case(extension))
    };
    let pair_with_text = |annotations: PathBuf| DocumentFiles {
        text: annotations.with_extension("txt"),
        annotations: Some(annotations),
    };
    if !path.is_dir() {
        let annotations = if has_extension(path, "ann") {
            path.to_owned()
        } else {
            path.with_extension("ann")
        };
        return Ok(vec![pair_with_text(annotations)]);
    }
    let (mut documents, mut texts) = (BTreeMap::new(), Vec::new());
    for entry in fs::read_dir(path)? {
        let (name, file) = entry.map(|entry| (entry.file_name(), entry.path()))?;
        // macOS leaves `._NAME.ann` beside each file in an archive.
        if name.as_encoded_bytes().starts_with(b".") {
        } else if has_extension(&file, "ann") {
            documents.insert(file.with_extension("txt"), pair_with_text(file));
        } else if has_extension(&file, "txt") && !file.is_dir() {
            texts.push(file);
        }
    }
    for text in texts {
        let unannotated = || DocumentFiles {
            text: PathBuf::new(),
            annotations: None,
        };
        let key = text.with_extension("txt");
        documents.entry(key).or_insert_with(unannotated).text = text;
    }
    Ok(documents.into_values().collect())
}

impl DocumentFiles {
    /// The file that messages name.
    pub(crate) fn name(&self) -> String {
        self.annotations
            .as_ref()
            .unwrap_or(&self.text)
            .display()
            .to_string()
    }

    /// Reads the files, and adds their sizes to `byte_count`, which must stay within the size limit.
    pub(crate) fn read(&self, options: &ReadOptions, byte_count: &mut u64) -> Result<Entry, Error> {
        let mut read_file = |path: &Path, format| {
            let mut read = || {
                let mut source = BlockReader::new(File::open(path)?, options.encoding.as_deref())?;
                source.set_format(format);
                source.read_to_end(options, byte_count)
            };
            read().map_err(|error: Error| error.in_file(&path.display().to_string()))
        };
        let Some(path) = &self.annotations else {
            let text = read_file(&self.text, Format::Text)?;
            return match TextFormat::detect(&text).filter(|_| options.format != Some(Format::Text))
            {
                Some(format) => {
                    let message = format!(
                        "this is {}, but a directory is read only for plain texts and brat: name the file itself",
                        format.description
                    );
                    Err(Error::new(ErrorKind::Format, message)
                        .in_file(&self.name())
                        .with_hint("format", "read it as `text` all the same"))
                }
                None => Ok(build_text_entry(&self.text, text)),
            };
        };
        let annotations = read_file(path, Format::JsonLines)?;
        let text = read_file(&self.text, Format::Brat)?;
        let entry = parse_brat(
            &format_stem(path),
            text,
            &annotations,
            &options.to_parse_options(),
        );
        entry.map_err(|error| Error::from(error).in_file(&self.name()))
    }
}

/// An unannotated document that is named after its file.
pub(crate) fn build_text_entry(path: &Path, text: String) -> Entry {
    let mut document = Document::from_text(text);
    document.name = format_stem(path);
    Entry::new(document, 1)
}

pub(crate) fn format_stem(path: &Path) -> String {
    let is_gzip = path.extension().is_some_and(|extension| extension == "gz");
    let path = if is_gzip {
        path.with_extension("")
    } else {
        path.to_owned()
    };
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}
