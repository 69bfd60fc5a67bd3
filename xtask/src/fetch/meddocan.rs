//! Prepares MEDDOCAN: the brat directories of its archive.

use std::path::Path;

use anyhow::Result;

use super::archive::read_fetched_archive;
use super::source::PreparedFiles;

pub const ARCHIVE: &str = "meddocan/brat.tar.gz";

/// Unpacks `meddocan/{train,dev,test}/brat` from the archive in the data directory.
pub fn prepare(data: &Path) -> Result<PreparedFiles> {
    let files = read_fetched_archive(data, ARCHIVE)?.into_iter();
    Ok(files
        .map(|(key, text)| (format!("meddocan/{key}"), text))
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fetch::tests::build_archive;
    use crate::files::write_atomically;

    #[test]
    fn only_brat_files_with_plain_names_are_unpacked() {
        let data = tempfile::tempdir().unwrap();
        let compressed = build_archive(&[
            ("root/corpus/test/brat/a.txt", "\u{feff}text"),
            ("corpus/dev/brat/b.ann", "spans"),
            ("root/corpus/test/xml/a.txt", "ignored"),
            ("root/corpus/../brat/c.txt", "ignored"),
            ("root/corpus/test/brat/..\\d.txt", "ignored"),
        ]);
        write_atomically(&data.path().join(ARCHIVE), &compressed).unwrap();
        let expected = [
            ("meddocan/dev/brat/b.ann", "spans"),
            ("meddocan/test/brat/a.txt", "\u{feff}text"),
        ];
        assert_eq!(
            prepare(data.path()).unwrap(),
            expected.map(|(path, text)| (path.into(), text.into()))
        );
    }
}
