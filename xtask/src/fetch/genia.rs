//! Prepares GENIA: tokens, sentences and POS from the tagged files, entities from JNLPBA's standoff files.

use std::collections::BTreeMap;
use std::mem;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::source::PreparedFiles;
use super::standoff::{self, Entity};
use super::{archive, parse_file};

pub const TAGGED_TRAIN: &str = "genia/source/GENIAtrain.pos";
pub const TAGGED_TEST: &str = "genia/source/GENIAtest.pos";
pub const ARCHIVE: &str = "genia/source/jnlpba-4455122de861c6e448e2e8c7f19ef8f49dbc32b2.tar.gz";

/// Ends a sentence in the middle of a line.
const SENTENCE_BREAK: &str = ".====================";

struct Abstract<'a> {
    id: &'a str,
    sentences: Vec<Vec<Token<'a>>>,
}

struct Token<'a> {
    word: &'a str,
    tag: &'a str,
}

/// Makes `genia.train` and `genia.test` from the sources in the data directory, and a brat directory with the original
/// abstracts of each.
pub fn prepare(data: &Path) -> Result<PreparedFiles> {
    let files = archive::read_fetched_archive(data, ARCHIVE)?;
    // An id can recur across the two files, so they share one count.
    let (mut occurrences, mut prepared) = (BTreeMap::new(), Vec::new());
    for (part, path) in [("train", TAGGED_TRAIN), ("test", TAGGED_TEST)] {
        let (columns, names) = parse_file(data, path, |tagged| {
            convert(tagged, &files, &mut occurrences)
        })?;
        prepared.push((format!("genia/genia.{part}"), columns));
        for name in names
            .iter()
            .flat_map(|name| [format!("{name}.txt"), format!("{name}.ann")])
        {
            prepared.push((
                format!("genia/abstracts/{part}/{name}"),
                files[&name].clone(),
            ));
        }
    }
    Ok(prepared)
}

/// Returns the rows of the abstracts in `tagged`, and the names of their standoff files without an extension.
fn convert(
    tagged: &str,
    files: &BTreeMap<String, String>,
    occurrences: &mut BTreeMap<String, usize>,
) -> Result<(String, Vec<String>)> {
    let file = |name: String| {
        files
            .get(&name)
            .with_context(|| format!("the archive has no {name}"))
    };
    let (mut columns, mut names) = (String::new(), Vec::new());
    for Abstract { id, sentences } in parse_abstracts(tagged)? {
        let name = match *occurrences
            .entry(id.to_owned())
            .and_modify(|count| *count += 1)
            .or_insert(1)
        {
            1 => id.to_owned(),
            count => format!("{id}-{count}"),
        };
        let characters: Vec<char> = sentences
            .iter()
            .flatten()
            .flat_map(|token| token.word.chars())
            .collect();
        let entities = standoff::align_entities(
            file(format!("{name}.ann"))?,
            file(format!("{name}.txt"))?,
            &characters,
        )
        .with_context(|| format!("{name}.ann"))?;
        let entity_indices = map_characters_to_entities(&entities, characters.len())
            .with_context(|| format!("{name}.ann"))?;
        write_abstract(&sentences, &entity_indices, &entities, &mut columns);
        names.push(name);
    }
    Ok((columns, names))
}

fn parse_abstracts(tagged: &str) -> Result<Vec<Abstract<'_>>> {
    let mut abstracts = Vec::new();
    for (number, line) in (1..).zip(tagged.lines()) {
        let fragments: Vec<&str> = line.split_whitespace().collect();
        let fragments = match &fragments[..] {
            [] => continue,
            ["UI/LS", "-/:", id] => {
                let id = split_tag(id).map_or(*id, |token| token.word);
                abstracts.push(Abstract {
                    id,
                    sentences: Vec::new(),
                });
                continue;
            }
            ["TI/LS" | "AB/LS", "-/:", rest @ ..] | rest => rest,
        };
        let current = abstracts
            .last_mut()
            .with_context(|| format!("line {number}: text before the first UI line"))?;
        current
            .sentences
            .extend(parse_sentences(fragments).with_context(|| format!("line {number}"))?);
    }
    Ok(abstracts)
}

fn parse_sentences<'a>(fragments: &[&'a str]) -> Result<Vec<Vec<Token<'a>>>> {
    let (mut sentences, mut sentence, mut untagged) = (Vec::new(), Vec::new(), Vec::new());
    for &fragment in fragments {
        let ends_sentence = fragment == SENTENCE_BREAK;
        // The source tags a word with an inner space, such as `S. aureus/FW`, only at its end.
        let Some(token) = split_tag(if ends_sentence { "./." } else { fragment }) else {
            untagged.push(fragment);
            continue;
        };
        sentence.extend(untagged.drain(..).map(|word| Token {
            word,
            tag: token.tag,
        }));
        sentence.push(token);
        if ends_sentence {
            sentences.push(mem::take(&mut sentence));
        }
    }
    ensure!(untagged.is_empty(), "`{}` has no tag", untagged.join(" "));
    sentences.extend((!sentence.is_empty()).then_some(sentence));
    Ok(sentences)
}

/// Splits `word/TAG`. Words have slashes too, so what follows the last one must look like a tag.
fn split_tag(fragment: &str) -> Option<Token<'_>> {
    let (word, tag) = fragment.rsplit_once('/')?;
    let is_tag = !tag.is_empty()
        && tag
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_punctuation());
    (is_tag && !word.is_empty()).then_some(Token { word, tag })
}

/// For each character, the index of the entity that covers it.
fn map_characters_to_entities(entities: &[Entity], length: usize) -> Result<Vec<Option<usize>>> {
    let mut entity_indices = vec![None; length];
    for (number, entity) in entities.iter().enumerate() {
        let covered = &mut entity_indices[entity.span.clone()];
        ensure!(
            covered.iter().all(Option::is_none),
            "line {}: the entity overlaps another",
            number + 1
        );
        covered.fill(Some(number));
    }
    Ok(entity_indices)
}

/// Writes `word POS label` rows, splitting a token wherever the entity index changes.
fn write_abstract(
    sentences: &[Vec<Token>],
    entity_indices: &[Option<usize>],
    entities: &[Entity],
    columns: &mut String,
) {
    columns.push_str("-DOCSTART- -X- O\n\n");
    let mut entity_indices = entity_indices.iter().copied();
    for sentence in sentences {
        let mut previous = None;
        for Token { word, tag } in sentence {
            let characters: Vec<(char, Option<usize>)> =
                word.chars().zip(&mut entity_indices).collect();
            for segment in characters.chunk_by(|left, right| left.1 == right.1) {
                let entity_index = segment[0].1;
                columns.extend(segment.iter().map(|&(character, _)| character));
                columns.extend([" ", tag, " "]);
                match entity_index {
                    None => columns.push('O'),
                    Some(number) => columns.extend([
                        if entity_index == previous { "I-" } else { "B-" },
                        entities[number].kind,
                    ]),
                }
                columns.push('\n');
                previous = entity_index;
            }
        }
        columns.push('\n');
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fetch::tests::{assert_contains_all, build_archive};
    use crate::files::write_atomically;

    /// The rows of one abstract, joined by `|`, or the error.
    fn convert_to_rows(tagged: &str, text: &str, annotations: &str) -> String {
        let files = [
            ("7.txt".into(), text.into()),
            ("7.ann".into(), annotations.into()),
        ]
        .into();
        match convert(
            &format!("UI/LS -/: 7/CD \n{tagged}"),
            &files,
            &mut BTreeMap::new(),
        ) {
            Ok((columns, _)) => columns["-DOCSTART- -X- O\n\n".len()..]
                .trim_end()
                .replace('\n', "|"),
            Err(error) => format!("{error:#}"),
        }
    }

    #[test]
    fn prefixes_are_removed_and_sentences_end_at_lines_and_breaks() {
        let tagged = "TI/LS -/: Moss/NN \nAB/LS -/: Grows/VBZ .==================== Slowly/RB ./. ";
        assert_eq!(
            convert_to_rows(tagged, "Moss\nGrows. Slowly.", ""),
            "Moss NN O||Grows VBZ O|. . O||Slowly RB O|. . O"
        );
    }

    #[test]
    fn a_fragment_without_a_tag_takes_the_next_one() {
        let tagged = "Q. x/ y/Z9 robur/FW and/or/CC";
        assert_eq!(
            convert_to_rows(tagged, "", ""),
            "Q. FW O|x/ FW O|y/Z9 FW O|robur FW O|and/or CC O"
        );
    }

    #[test]
    fn tokens_are_split_at_entity_boundaries() {
        let annotations = "T1\tprotein 0 2\tβ1\nT2\tprotein 3 6\tQ 2\nT3\tDNA 6 8\tR3\n";
        assert_eq!(
            convert_to_rows("β1/Q/NN 2R3-like/JJ", "β1/Q 2R3-like", annotations),
            "β1 NN B-protein|/ NN O|Q NN B-protein|2 JJ I-protein|R3 JJ B-DNA|-like JJ O"
        );
    }

    #[test]
    fn entities_align_despite_differences_in_punctuation() {
        assert_eq!(
            convert_to_rows(
                "``/`` the/DT Zq-4/NN gene/NN",
                "\"the, Zq4 gene.",
                "T1\tDNA 6 15\tZq4 gene.\n"
            ),
            "`` `` O|the DT O|Zq-4 NN B-DNA|gene NN I-DNA"
        );
    }

    #[test]
    fn errors_report_their_line() {
        for (tagged, annotations, expected) in [
            ("ab/NN cd", "", "line 2: `cd` has no tag"),
            ("ab/NN", "T1 DNA", "7.ann: line 1: expected"),
            ("ab/NN", "T1\tDNA 0 9\tab", "7.ann: line 1: the offsets"),
            (
                "ab/NN",
                "T1\tDNA 3 5\tcd",
                "7.ann: line 1: the entity is not among",
            ),
            (
                "ab/NN",
                "T1\tDNA 0 2\tab\nT2\tRNA 1 2\tb",
                "7.ann: line 2: the entity overlaps",
            ),
            ("UI/LS -/: 8/CD", "", "no 8.ann"),
        ] {
            assert_contains_all(&convert_to_rows(tagged, "ab cd", annotations), &[expected]);
        }
    }

    #[test]
    fn a_repeated_id_has_its_own_standoff_files() {
        let data = tempfile::tempdir().unwrap();
        let compressed = build_archive(&[
            ("root/standoff/train/7.txt", "Zq"),
            ("root/standoff/train/7.ann", "T1\tDNA 0 2\tZq\n"),
            ("root/standoff/train/7-2.txt", "Zq"),
            ("root/standoff/train/7-2.ann", "T1\tRNA 0 2\tZq\n"),
        ]);
        let tagged = b"UI/LS -/: 7/CD\nTI/LS -/: Zq/NN\n".as_slice();
        for (path, bytes) in [
            (ARCHIVE, &compressed[..]),
            (TAGGED_TRAIN, tagged),
            (TAGGED_TEST, tagged),
        ] {
            write_atomically(&data.path().join(path), bytes).unwrap();
        }
        let expected = [("train", "7", "DNA"), ("test", "7-2", "RNA")].map(|(part, name, kind)| {
            [
                (
                    format!("genia/genia.{part}"),
                    format!("-DOCSTART- -X- O\n\nZq NN B-{kind}\n\n"),
                ),
                (
                    format!("genia/abstracts/{part}/{name}.txt"),
                    "Zq".to_owned(),
                ),
                (
                    format!("genia/abstracts/{part}/{name}.ann"),
                    format!("T1\t{kind} 0 2\tZq\n"),
                ),
            ]
        });
        assert_eq!(prepare(data.path()).unwrap(), expected.concat());
    }
}
