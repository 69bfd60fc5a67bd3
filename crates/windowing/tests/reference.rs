//! Compares the encoder with a reference that builds a string for every attribute of every token.

mod common;

use std::collections::{BTreeMap, BTreeSet};

use common::{CLUSTERS, PLACES, config, corpus, learn, load, names, resources, save};
use instances::UNKNOWN;
use iob_io::{Corpus, Sentence};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use rand::RngExt;
use unicode_segmentation::UnicodeSegmentation;
use windowing::{Encoder, HeldOut, Value};

/// A source and its first and last offset.
type Atom = (&'static str, isize, isize);
/// `None` is padding.
type Values = Vec<Option<String>>;

const SINGLE: &[&str] = &[
    "word",
    "pos",
    "bias",
    "lower",
    "prefix2",
    "lower.suffix2",
    "pos.suffix1",
    "shape",
    "fullshape",
    "length",
    "capitalised",
    "cluster(brown)",
    "lower.cluster(brown).prefix3",
    "gazetteer(places)",
    "lower.gazetteer(places)",
    "lower.usual(shape_0)",
    "usual(word_1)",
    "usual(gazetteer(places)_0)",
];
const SETS: &[&str] = &[
    "ngrams2",
    "lower.elsewhere(word_-1)",
    "capitalised.elsewhere(pos_1)",
];
const WORDS: &[&str] = &[
    "ab",
    "Ab",
    "New",
    "York",
    "york",
    "Times",
    "IL-22",
    "één",
    "E\u{301}e\u{301}n",
    "q\u{301}’",
    "<pad>",
    "肝臓",
    "\"",
];

/// Covers those of `WORDS` that are not in normal form.
fn normalise(cell: &str) -> String {
    cell.replace("E\u{301}e\u{301}", "Éé").replace('’', "'")
}

fn transform(steps: &str, cell: &str) -> String {
    steps.split('.').fold(normalise(cell), |cell, step| {
        let mut characters = Vec::from_iter(cell.graphemes(true));
        let size = step.chars().last().and_then(|digit| digit.to_digit(10));
        let size = characters.len().min(size.unwrap_or(0) as usize);
        match step.trim_end_matches(char::is_numeric) {
            "" | "word" | "pos" => cell.clone(),
            "bias" => "1".to_owned(),
            "lower" => cell.to_lowercase(),
            "prefix" => characters[..size].concat(),
            "suffix" => characters[characters.len() - size..].concat(),
            "length" => characters.len().to_string(),
            "capitalised" if cell.starts_with(char::is_uppercase) => cell.clone(),
            "capitalised" => String::new(),
            "cluster(brown)" => BTreeMap::from(CLUSTERS)
                .get(&*cell)
                .unwrap_or(&"")
                .to_string(),
            shape => {
                for character in &mut characters {
                    if character.starts_with(char::is_uppercase) {
                        *character = "X";
                    } else if character.starts_with(char::is_alphabetic) {
                        *character = "x";
                    } else if character.starts_with(char::is_numeric) {
                        *character = "d";
                    }
                }
                if shape == "shape" {
                    characters.dedup();
                }
                characters.concat()
            }
        }
    })
}

fn gazetteer(steps: &str, sentence: Sentence<'_>) -> Vec<String> {
    let words = Vec::from_iter(sentence.column(0).map(|word| transform(steps, word)));
    let mut tags = Vec::new();
    while tags.len() < words.len() {
        let mut matches = BTreeMap::<usize, BTreeSet<&str>>::new();
        for line in PLACES.lines() {
            let (phrase, kind) = line.split_once('\t').unwrap_or((line, ""));
            let phrase = Vec::from_iter(phrase.split(' ').map(|word| transform(steps, word)));
            if words[tags.len()..].starts_with(&phrase) {
                matches.entry(phrase.len()).or_default().insert(kind);
            }
        }
        match matches.pop_last() {
            None => tags.push("not-inGaz".to_owned()),
            Some((length, kinds)) => tags.extend((0..length).map(|idx| {
                let tag = format!(
                    "{}-{}",
                    if idx == 0 { "B" } else { "I" },
                    Vec::from_iter(kinds.clone()).join("|")
                );
                tag.trim_end_matches('-').to_owned()
            })),
        }
    }
    tags
}

fn compute_source_values(
    source: &str,
    corpus: &Corpus,
    sentence_idx: usize,
    position: isize,
) -> Values {
    let sentence = corpus.sentence(sentence_idx);
    let Some(idx) = usize::try_from(position)
        .ok()
        .filter(|&idx| idx < sentence.len())
    else {
        return vec![None];
    };
    let cell = &normalise(sentence.cell(idx, usize::from(source.starts_with("pos"))));
    if let Some((steps, inner)) = source
        .split_once("usual(")
        .or(source.split_once("elsewhere("))
    {
        let (inner, offset) = inner.strip_suffix(')').unwrap().rsplit_once('_').unwrap();
        let (key, offset) = (transform(steps, cell), offset.parse::<isize>().unwrap());
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for other in corpus
            .documents()
            .find(|document| document.contains(&sentence_idx))
            .unwrap()
        {
            for (other_idx, word) in corpus.sentence(other).column(0).enumerate() {
                let order = (other, other_idx).cmp(&(sentence_idx, idx));
                if order.is_ne() && !key.is_empty() && transform(steps, word) == key {
                    let side = if order.is_lt() {
                        &mut before
                    } else {
                        &mut after
                    };
                    side.extend(compute_source_values(
                        inner,
                        corpus,
                        other,
                        other_idx as isize + offset,
                    ));
                }
            }
        }
        let mut found = Vec::from_iter(
            before
                .into_iter()
                .rev()
                .take(5)
                .chain(after.into_iter().take(5)),
        );
        if source.contains("usual") {
            let all = found.clone();
            found.sort_by_key(|value| all.iter().filter(|&other| other != value).count());
            found.resize(1, Some(String::new()));
        }
        found
    } else if let Some(steps) = source.strip_suffix("gazetteer(places)") {
        vec![Some(gazetteer(steps, sentence).swap_remove(idx))]
    } else if source == "ngrams2" {
        let characters = Vec::from_iter(cell.graphemes(true));
        characters
            .windows(2)
            .map(|pair| Some(pair.concat()))
            .collect()
    } else {
        vec![Some(transform(source, cell))]
    }
}

fn format_atom((source, first, last): Atom) -> String {
    if first == last {
        format!("{source}_{first}")
    } else {
        format!("{source}:[{first},{last}]")
    }
}

fn format_window(templates: &[Vec<Atom>]) -> String {
    let line =
        |atoms: &Vec<Atom>| Vec::from_iter(atoms.iter().copied().map(format_atom)).join(" ") + "\n";
    templates.iter().map(line).collect()
}

/// Each token's attributes, sorted.
fn encode_reference(templates: &[Vec<Atom>], corpus: &Corpus) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for (sentence_idx, sentence) in corpus.sentences().enumerate() {
        for idx in 0..sentence.len() as isize {
            let mut row = BTreeSet::new();
            for atoms in templates {
                let mut names = vec![String::new()];
                for &atom @ (source, first, last) in atoms {
                    let values = (first..=last).flat_map(|offset| {
                        compute_source_values(source, corpus, sentence_idx, idx + offset)
                    });
                    let longer = values.flat_map(|value| {
                        let condition =
                            format!("{}={}", format_atom(atom), Value(value.as_deref()));
                        names.iter().map(move |name| format!("{name} {condition}"))
                    });
                    names = longer.collect();
                }
                row.extend(names.iter().map(|name| name[1..].to_owned()));
            }
            rows.push(Vec::from_iter(row));
        }
    }
    rows
}

fn filter_attributes(
    mut rows: Vec<Vec<String>>,
    predicate: impl Fn(&String) -> bool,
) -> Vec<Vec<String>> {
    rows.iter_mut().for_each(|row| row.retain(&predicate));
    rows
}

fn corpora() -> impl Strategy<Value = Corpus> {
    let sentence = |words| vec(select(words), 1..8).prop_map(|words: Vec<&str>| words.join(" "));
    let line =
        prop_oneof![3 => sentence(WORDS), 3 => sentence(&WORDS[2..6]), 1 => Just("---".to_owned())];
    vec(line, 0..9).prop_map(|lines| corpus(&lines.join("\n")))
}

fn windows(sources: Vec<&'static str>, max_width: isize) -> impl Strategy<Value = Vec<Vec<Atom>>> {
    let atom = (select(sources), -2..=2isize, -max_width..=max_width);
    let atom = atom.prop_map(|(source, first, more)| (source, first, first + more.max(0)));
    let within_limits =
        |atoms: &Vec<Atom>| atoms.iter().filter(|atom| SETS.contains(&atom.0)).count() < 2;
    proptest::collection::btree_set(vec(atom, 1..4).prop_filter("", within_limits), 1..5)
        .prop_map(Vec::from_iter)
}

#[test]
fn long_sentences_wide_ranges_and_many_batches_match() {
    let mut random = instances::create_rng(1);
    let mut sentence = |len| {
        Vec::from_iter((0..len).map(|_| WORDS[random.random_range(0..WORDS.len())])).join(" ")
    };
    let documents = [300, 1, 255, 40, 257, 150, 90].map(&mut sentence);
    let text = corpus(&documents.join("\n---\n"));
    let templates = [
        vec![("word", -255, -255), ("lower", 255, 255)],
        vec![("lower", -3, 4)],
        vec![("prefix2", -17, 1)],
        vec![("ngrams2", 0, 0)],
        vec![
            ("pos", 0, 0),
            ("shape", 1, 1),
            ("length", 2, 2),
            ("word", -1, -1),
        ],
        vec![("capitalised.elsewhere(pos_1)", 0, 0)],
    ];
    let (encoder, rows) = learn(&format_window(&templates), &text, 1);
    assert_eq!(names(&encoder, &rows), encode_reference(&templates, &text));
    let batches = encoder.map_sparse(&text, |rows, sentences| {
        assert_eq!(sentences.n_rows(), rows.len());
        names(&encoder, rows)
    });
    assert!(batches.as_ref().is_ok_and(|batches| batches.len() > 1));
    assert_eq!(batches.unwrap().concat(), names(&encoder, &rows));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, ..config() })]

    #[test]
    fn sparse_rows_match(
        templates in windows([SINGLE, SETS, SETS].concat(), 2),
        train in corpora(),
        test in corpora(),
        min_count in 0..4u32,
    ) {
        let (mut encoder, rows) = learn(&format_window(&templates), &train, min_count);
        let [expected_train, expected_test] = [&train, &test].map(|corpus| encode_reference(&templates, corpus));
        let mut counts = BTreeMap::new();
        for name in expected_train.concat() {
            *counts.entry(name).or_insert(0) += 1;
        }
        counts.retain(|_, count| *count >= min_count);
        let is_known = |name: &String| counts.contains_key(name);
        prop_assert_eq!(encoder.n_attributes(), counts.len());
        prop_assert_eq!(names(&encoder, &rows), filter_attributes(expected_train, is_known));
        let test_rows = encoder.encode_sparse(&test).unwrap();
        prop_assert_eq!(names(&encoder, &test_rows), filter_attributes(expected_test.clone(), is_known));

        // Pruned, saved and loaded.
        let retained = Vec::from_iter((0..).step_by(3).map_while(|id| encoder.attribute_name(id)));
        encoder.retain_attributes(|id| id % 3 == 0);
        let mut loaded = load(&save(&encoder)).unwrap();
        prop_assert_eq!(&loaded, &encoder);
        prop_assert!((0..).map_while(|id| loaded.attribute_name(id)).eq(retained.clone()));
        let test_rows = loaded.encode_sparse(&test).unwrap();
        prop_assert_eq!(&test_rows, &encoder.encode_sparse(&test).unwrap());
        prop_assert_eq!(names(&loaded, &test_rows), filter_attributes(expected_test.clone(), |name| retained.contains(name)));

        // Then extended.
        let rows = loaded.learn_sparse(&test, HeldOut::default(), 1).unwrap();
        prop_assert_eq!(names(&loaded, &rows), expected_test);
        prop_assert!((0..retained.len() as u32).flat_map(|id| loaded.attribute_name(id)).eq(retained));
    }

    #[test]
    fn fixed_width_rows_match(templates in windows(SINGLE.to_vec(), 0), train in corpora(), test in corpora()) {
        let window = format_window(&templates).parse().unwrap();
        let mut encoder = Encoder::new(&window, &resources()).unwrap();
        let train_rows = encoder.learn(&train, HeldOut::default()).unwrap();
        let test_rows = encoder.encode(&test).unwrap();
        for (template_idx, atoms) in templates.chunks(1).enumerate() {
            let seen = encode_reference(atoms, &train).concat();
            let all = [seen.clone(), encode_reference(atoms, &test).concat()].concat();
            let symbols = Vec::from_iter(train_rows.iter().chain(test_rows.iter()).map(|row| row[template_idx]));
            prop_assert_eq!(symbols.len(), all.len());
            for (symbol, expected) in symbols.into_iter().zip(all) {
                let Some(name) = encoder.values(template_idx).name(symbol) else {
                    prop_assert!(symbol == UNKNOWN && !seen.contains(&expected));
                    continue;
                };
                let values = expected.split(' ').map(|part| part.split_once('=').unwrap().1);
                let found = match atoms[0].len() {
                    1 => Value((symbol != windowing::PADDING).then_some(name)).to_string(),
                    _ => name.to_owned(),
                };
                prop_assert_eq!(found, Vec::from_iter(values).join(" "));
            }
        }
    }
}
