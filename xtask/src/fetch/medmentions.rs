//! Prepares the stand-in for MED: MedMentions, with its UMLS types merged into twelve semantic groups.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::parse_file;
use super::source::PreparedFiles;

pub const GROUPS: &str = "medmentions/source/SemGroups_2018.txt";
pub const DEVELOPMENT: &str = "medmentions/source/mm_ner_sts.dev.conll";
pub const TEST: &str = "medmentions/source/mm_ner_sts.test.conll";

/// Concepts, activities and places are not medical; without them twelve groups remain, as in MED.
const DROPPED_GROUPS: [&str; 3] = ["CONC", "ACTI", "GEOG"];

/// The semantic group of each UMLS type that we keep.
type Groups = BTreeMap<String, String>;

/// Makes `mm12.train` and `mm12.test` from the sources in the data directory.
pub fn prepare(data: &Path) -> Result<PreparedFiles> {
    let groups = parse_file(data, GROUPS, parse_groups)?;
    let mut documents = parse_file(data, DEVELOPMENT, |text| convert(text, &groups))?;
    documents.extend(parse_file(data, TEST, |text| convert(text, &groups))?);
    // The paper's split: 90% to train, 10% to test.
    let (train, test) = documents.split_at(documents.len() * 9 / 10);
    Ok(vec![
        ("medmentions/mm12.train".to_owned(), train.concat()),
        ("medmentions/mm12.test".to_owned(), test.concat()),
    ])
}

fn parse_groups(text: &str) -> Result<Groups> {
    let mut groups = Groups::new();
    for (number, line) in (1..).zip(text.lines()) {
        let [group, _, umls_type, _] = line.split('|').collect::<Vec<_>>()[..] else {
            bail!("line {number}: expected `GROUP|name|TYPE|name`");
        };
        if !DROPPED_GROUPS.contains(&group) {
            groups.insert(umls_type.to_owned(), group.to_owned());
        }
    }
    Ok(groups)
}

/// Each document of `text`, as `word label` rows.
fn convert(text: &str, groups: &Groups) -> Result<Vec<String>> {
    let mut documents: Vec<String> = Vec::new();
    let mut previous = None;
    for (number, line) in (1..).zip(text.lines()) {
        if line.is_empty() || line.starts_with("-DOCSTART-") {
            end_sentence(&mut documents);
            previous = None;
            documents.extend((!line.is_empty()).then(|| "-DOCSTART- O\n\n".to_owned()));
            continue;
        }
        let document = documents
            .last_mut()
            .with_context(|| format!("line {number}: a row before the first -DOCSTART-"))?;
        let [word, .., label] = line.split('\t').collect::<Vec<_>>()[..] else {
            bail!("line {number}: expected a word and a label, separated by a tab");
        };
        let word = word.split_whitespace().collect::<Vec<_>>().join("_");
        if word.is_empty() {
            continue;
        }
        let (prefix, umls_types) = label.split_once('-').unwrap_or((label, ""));
        let group = umls_types
            .split(',')
            .next()
            .and_then(|first| groups.get(first));
        match group {
            None => document.extend([&word, " O\n"]),
            Some(name) => {
                let continues = prefix == "I" && group == previous;
                document.extend([
                    word.as_str(),
                    if continues { " I-" } else { " B-" },
                    name,
                    "\n",
                ]);
            }
        }
        previous = group;
    }
    end_sentence(&mut documents);
    Ok(documents)
}

fn end_sentence(documents: &mut [String]) {
    if let Some(document) = documents.last_mut()
        && !document.ends_with("\n\n")
    {
        document.push('\n');
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fetch::tests::assert_contains_all;
    use crate::files::write_atomically;

    const TABLE: &str = "DISO|a|T1|b\nDISO|a|T2|c\nANAT|d|T3|e\nGEOG|f|T4|g\n";

    /// The rows of one document, joined by `|`.
    fn convert_to_rows(text: &str) -> String {
        let documents = convert(
            &format!("-DOCSTART- (1)\n\n{text}"),
            &parse_groups(TABLE).unwrap(),
        )
        .unwrap();
        documents[0]["-DOCSTART- O\n\n".len()..]
            .trim_end()
            .replace('\n', "|")
    }

    #[test]
    fn the_first_type_gives_the_group() {
        assert_eq!(
            convert_to_rows(
                "a\tO\tB-T1,T3\nb\tO\tI-T2\nc\tO\tB-T2\nd\tO\tB-T4\ne\tO\tB-T9,T1\nf\tO\tO\n"
            ),
            "a B-DISO|b I-DISO|c B-DISO|d O|e O|f O"
        );
    }

    #[test]
    fn an_inside_label_that_opens_a_chunk_becomes_a_beginning() {
        assert_eq!(
            convert_to_rows("a\tI-T1\nb\tI-T3\n\nc\tI-T3\nd\tB-T4\ne\tI-T3\n"),
            "a B-DISO|b B-ANAT||c B-ANAT|d O|e B-ANAT"
        );
    }

    #[test]
    fn blank_words_are_removed_and_inner_spaces_are_replaced() {
        assert_eq!(
            convert_to_rows(" \tB-T1\n5 mg\tI-T1\n\n\tO\n\nb\tO"),
            "5_mg B-DISO||b O"
        );
    }

    #[test]
    fn split_is_ninety_percent_and_errors_report_file_and_line() {
        let data = tempfile::tempdir().unwrap();
        let write =
            |path, text: &str| write_atomically(&data.path().join(path), text.as_bytes()).unwrap();
        write(GROUPS, TABLE);
        write(DEVELOPMENT, &"-DOCSTART- (1)\n\na\tO\n".repeat(8));
        write(TEST, &"-DOCSTART- (2)\n\nb\tO\n\n".repeat(2));
        let (a, b) = ("-DOCSTART- O\n\na O\n\n", "-DOCSTART- O\n\nb O\n\n");
        let expected = [
            ("medmentions/mm12.train".to_owned(), a.repeat(8) + b),
            ("medmentions/mm12.test".to_owned(), b.to_owned()),
        ];
        assert_eq!(prepare(data.path()).unwrap(), expected);

        write(TEST, "-DOCSTART- (2)\n\nb O\n");
        assert_contains_all(
            &format!("{:#}", prepare(data.path()).unwrap_err()),
            &[TEST, "line 3", "tab"],
        );
    }
}
