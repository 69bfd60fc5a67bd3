//! The attributes in CoNLL-U's MISC column, such as `SpaceAfter=No|NER=B-LOC`. Keys match in any letter case.

use std::borrow::Cow;

use crate::tags::tag::is_chunk_label;

/// The attribute with gold chunk labels.
pub(crate) const CHUNK_KEY: &str = "NER";
/// The attribute with a tagger's labels. Its values are escaped, since labels such as `N|sing` are common.
pub(crate) const PREDICTION_KEY: &str = "Predicted";

/// Each character that a value cannot hold, with the escape sequence that Universal Dependencies uses in `SpacesAfter`.
const ESCAPES: [(char, &str); 3] = [('\\', r"\\"), ('|', r"\p"), (' ', r"\s")];
/// No more keys than this are collected from a file.
const MAX_KEYS: usize = 16;

/// The keys whose values are labels, as the file spells them, each with its first line.
#[derive(Default)]
pub(crate) struct LabelKeys(pub(crate) Vec<(String, usize)>);

impl LabelKeys {
    /// Adds the keys of `misc` that have a chunk label or a known name, or are `requested_key`.
    pub(crate) fn collect(&mut self, misc: &str, line: usize, requested_key: Option<&str>) {
        for (key, value) in misc.split('|').filter_map(|pair| pair.split_once('=')) {
            let mut known_keys = [CHUNK_KEY, PREDICTION_KEY].into_iter().chain(requested_key);
            let has_label = known_keys.any(|known| known.eq_ignore_ascii_case(key))
                || (value.len() > 2 && is_chunk_label(value) && self.0.len() < MAX_KEYS);
            if has_label && !self.contains(key) {
                self.0.push((key.to_owned(), line));
            }
        }
    }

    pub(crate) fn contains(&self, key: &str) -> bool {
        self.0
            .iter()
            .any(|(known, _)| known.eq_ignore_ascii_case(key))
    }
}

pub(crate) fn get_attribute<'a>(misc: &'a str, key: &str) -> Option<&'a str> {
    misc.split('|').find_map(|pair| {
        let (name, value) = pair.split_at_checked(key.len())?;
        value
            .strip_prefix('=')
            .filter(|_| name.eq_ignore_ascii_case(key))
    })
}

/// MISC with one attribute set and the others as they were. A missing attribute is read as `O`, so only a prediction of
/// `O` is added.
pub(crate) fn set_attribute(misc: &str, key: &str, value: &str) -> String {
    let mut pairs = Vec::from_iter(
        misc.split('|')
            .filter(|pair| !matches!(pair.trim(), "" | "_")),
    );
    let old_index = pairs
        .iter()
        .position(|pair| get_attribute(pair, key).is_some());
    let new_pair = format!(
        "{}={value}",
        old_index.map_or(key, |index| &pairs[index][..key.len()])
    );
    match old_index {
        Some(index) => pairs[index] = &new_pair,
        None if value == "O" && !is_prediction_key(key) => return misc.to_owned(),
        None => pairs.push(&new_pair),
    }
    pairs.join("|")
}

pub(crate) fn is_prediction_key(key: &str) -> bool {
    key.eq_ignore_ascii_case(PREDICTION_KEY)
}

pub(crate) fn escape_value(value: &str) -> Cow<'_, str> {
    ESCAPES
        .iter()
        .fold(value.into(), |value, &(character, sequence)| {
            match value.contains(character) {
                true => value.replace(character, sequence).into(),
                false => value,
            }
        })
}

pub(crate) fn unescape_value(value: &str) -> Cow<'_, str> {
    if !value.contains('\\') {
        return value.into();
    }
    let (mut unescaped, mut rest) = (String::new(), value);
    while let Some(first) = rest.chars().next() {
        let escape = ESCAPES
            .iter()
            .find(|(_, sequence)| rest.starts_with(sequence));
        unescaped.push(escape.map_or(first, |&(character, _)| character));
        rest = &rest[escape.map_or(first.len_utf8(), |(_, sequence)| sequence.len())..];
    }
    unescaped.into()
}
