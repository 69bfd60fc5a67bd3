//! Gazetteers and word clusters from outside the corpus.

pub(crate) mod class_tables;
pub(crate) mod phrase_trie;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use instances::{Symbol, Vocabulary};
use iob_io::{Matching, Segmenter};
use serde::{Deserialize, Serialize};
use word_vectors::WordVectors;

use crate::error::Error;
use crate::limits::MAX_PHRASE_TOKENS;
use crate::text_file::{TextFile, format_excerpt};

/// The maximum size of a gazetteer or cluster file.
pub const MAX_RESOURCE_BYTES: usize = 1 << 30;

/// What `gazetteer(NAME)`, `cluster(NAME)` and `vectorclass` refer to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    /// By name.
    pub gazetteers: BTreeMap<String, Gazetteer>,
    /// By name.
    pub clusters: BTreeMap<String, Clusters>,
    /// Pretrained word vectors.
    pub vectors: Option<Arc<WordVectors>>,
}

/// Phrases of one or more tokens, each with an optional type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gazetteer {
    /// Tokens joined by single spaces, and a type that may be empty.
    pub(crate) entries: BTreeSet<(String, String)>,
}

impl Gazetteer {
    /// Adds each phrase again with the tokens that `segmenter` finds in it, so that it matches text that is cut so.
    pub fn add_segmented_phrases(&mut self, segmenter: &Segmenter) {
        let segment = |(phrase, kind): &(String, String)| {
            let tokens = Vec::from_iter(
                segmenter
                    .tokenize(phrase)
                    .into_iter()
                    .map(|bytes| &phrase[bytes]),
            );
            (1..=MAX_PHRASE_TOKENS)
                .contains(&tokens.len())
                .then(|| (tokens.join(" "), kind.clone()))
        };
        let segmented = Vec::from_iter(self.entries.iter().filter_map(segment));
        self.entries.extend(segmented);
    }

    /// Parses lines of `phrase` or `phrase<TAB>type`. `name` is the file name for error messages.
    ///
    /// # Errors
    /// If `bytes` is not text, is empty, exceeds a limit, or has another format.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        const LAYOUT: &str = "a line is a phrase, then perhaps a tab and a type";
        let file = TextFile::new(name, bytes, MAX_RESOURCE_BYTES)?;
        let mut entries = BTreeSet::new();
        let mut lines = file
            .lines()
            .filter(|(_, line)| !is_comment(line))
            .peekable();
        lines.next_if(|(_, line)| is_header(line));
        for (line_number, line) in lines {
            let (phrase, kind) = match split_fields(line, '\t')[..] {
                [phrase] => (phrase, ""),
                [phrase, kind] => (phrase, kind),
                _ => {
                    return Err(
                        file.make_line_error(line_number, format!("too many tabs; {LAYOUT}"))
                    );
                }
            };
            // A no-break space, as pasted from a web page, also separates tokens.
            let tokens = Vec::from_iter(phrase.split_whitespace());
            if !(1..=MAX_PHRASE_TOKENS).contains(&tokens.len()) {
                return Err(file.make_line_error(
                    line_number,
                    format!("a phrase must have from 1 to {MAX_PHRASE_TOKENS} tokens"),
                ));
            }
            entries.insert((tokens.join(" "), kind.to_owned()));
        }
        let phrases = BTreeSet::from_iter(entries.iter().map(|(phrase, _)| phrase));
        let kinds = BTreeSet::from_iter(entries.iter().map(|(_, kind)| kind));
        let n_like_csv = entries
            .iter()
            .filter(|(phrase, kind)| kind.is_empty() && is_like_csv(phrase))
            .count();
        let is_swapped = |(phrase, kind): &(String, String)| {
            !phrase.contains(char::is_lowercase) && kind.contains(char::is_lowercase)
        };
        let has_types_first = (kinds.len() >= 10 && kinds.len() > 2 * phrases.len())
            || (kinds.len() > phrases.len() && entries.iter().all(is_swapped));
        if entries.is_empty() {
            Err(file.error("there are no phrases"))
        } else if !phrases.iter().any(|phrase| is_usable(phrase)) {
            Err(file.error(&format!(
                "there are no usable phrases, only markup or punctuation; {LAYOUT}"
            )))
        } else if 2 * n_like_csv > entries.len() {
            Err(file.error(&format!(
                "the fields seem to be separated by `,`, `;` or `|`; {LAYOUT}"
            )))
        } else if has_types_first {
            Err(file.error(&format!("the types seem to come first; {LAYOUT}")))
        } else {
            Ok(Self { entries })
        }
    }
}

/// A map from word to class. Collect `(word, class)` pairs to build one; the first pair for a word wins.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clusters {
    words: Vocabulary,
    classes: Vocabulary,
    class_of_word: Vec<Symbol>,
}

impl Clusters {
    /// Parses lines of `bits word count` (Brown clustering output) or `word class`. `name` is the file name for
    /// error messages.
    ///
    /// # Errors
    /// If it is not text, is empty or too large, has a line of another form, or gives a word two classes.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let file = TextFile::new(name, bytes, MAX_RESOURCE_BYTES)?;
        let is_bits = |field: &str| field.bytes().all(|digit| matches!(digit, b'0' | b'1'));
        let is_count = |field: &str| field.starts_with(char::is_numeric);
        let starts = file.lines().filter(|(_, line)| !is_comment(line));
        let starts = starts.filter_map(|(_, line)| line.split_ascii_whitespace().next());
        let is_brown = 2 * starts
            .clone()
            .filter(|start| is_bits(unquote(start)))
            .count()
            > starts.count();
        let (mut clusters, mut lines) = (Self::default(), file.lines().peekable());
        lines.next_if(|(_, line)| is_header(line));
        for (line_number, line) in lines {
            let fields = split_fields(
                line,
                if line.trim_ascii().contains('\t') {
                    '\t'
                } else {
                    ' '
                },
            );
            let (word, class) = match fields[..] {
                [bits, word] if is_brown && is_bits(bits) => (word, bits),
                [bits, word, count] if is_brown && is_bits(bits) && is_count(count) => (word, bits),
                // `# 12` gives the word `#` a class, but `# classes` is a comment.
                [_, class] if !is_brown && is_comment(line) && !is_count(class) => continue,
                [word, class] if !is_brown => (word, class),
                _ if is_comment(line) => continue,
                _ => {
                    let layout = if is_brown {
                        "`bits word count`"
                    } else {
                        "`word class`"
                    };
                    return Err(file.make_line_error(
                        line_number,
                        format!(
                            "expected {layout}, separated by tabs or spaces, found `{}`",
                            format_excerpt(line)
                        ),
                    ));
                }
            };
            clusters.insert(word, class);
            if clusters.get(word) != Some(class) {
                return Err(file.make_line_error(
                    line_number,
                    format!("`{}` is already in another class", format_excerpt(word)),
                ));
            }
        }
        if clusters.words.is_empty() {
            return Err(file.error("there are no words"));
        }
        Ok(clusters)
    }

    /// The class of a word.
    pub fn get(&self, word: &str) -> Option<&str> {
        self.classes
            .name(*self.class_of_word.get(self.words.get(word)? as usize)?)
    }

    /// A copy whose words are in the form that `matching` compares.
    pub(crate) fn with_matching(&self, matching: Matching) -> Self {
        let classes = self
            .class_of_word
            .iter()
            .flat_map(|&class| self.classes.name(class));
        self.words
            .names()
            .map(|word| matching.apply(word))
            .zip(classes)
            .collect()
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.class_of_word.len() == self.words.len()
            && self
                .class_of_word
                .iter()
                .all(|&class| (class as usize) < self.classes.len())
    }

    fn insert(&mut self, word: &str, class: &str) {
        if self.words.intern(word) as usize == self.class_of_word.len() {
            self.class_of_word.push(self.classes.intern(class));
        }
    }
}

impl<W: AsRef<str>, C: AsRef<str>> FromIterator<(W, C)> for Clusters {
    fn from_iter<I: IntoIterator<Item = (W, C)>>(pairs: I) -> Self {
        let mut clusters = Self::default();
        for (word, class) in pairs {
            clusters.insert(word.as_ref(), class.as_ref());
        }
        clusters
    }
}

pub(crate) fn get_resource<'a, T>(
    resources: &'a BTreeMap<String, T>,
    kind: &'static str,
    name: &str,
) -> Result<&'a T, Error> {
    resources.get(name).ok_or_else(|| Error::Resource {
        kind,
        name: name.to_owned(),
    })
}

/// Whether `line` consists of two or more column names, like a spreadsheet's header row.
fn is_header(line: &str) -> bool {
    const NAMES: &str = "phrase name term entity text word token type label tag class category \
                         cluster bits path count frequency";
    let is_name = |field: &&str| {
        NAMES
            .split(' ')
            .any(|name| field.eq_ignore_ascii_case(name))
    };
    let fields = split_fields(line, '\t');
    fields.len() > 1 && fields.iter().all(is_name)
}

/// `# text` is a comment, but `#tag` is an entry.
fn is_comment(line: &str) -> bool {
    line.trim_ascii() == "#" || line.trim_ascii_start().starts_with("# ")
}

/// Returns the non-blank fields of `line`, trimmed and unquoted.
fn split_fields(line: &str, separator: char) -> Vec<&str> {
    let fields = line
        .split(separator)
        .map(|field| unquote(field.trim_ascii()));
    fields.filter(|field| !field.is_empty()).collect()
}

fn unquote(field: &str) -> &str {
    let inner = field
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    inner
        .filter(|inner| !inner.is_empty() && !inner.contains('"'))
        .unwrap_or(field)
}

/// True for `Paris,LOC`; false for `Paris, Texas` and `2,4-D`.
fn is_like_csv(phrase: &str) -> bool {
    let last_field = phrase.rsplit_once([',', ';', '|']);
    last_field
        .is_some_and(|(_, last)| !last.starts_with(|next: char| next == ' ' || next.is_numeric()))
}

/// Whether `phrase` could be text: it is not a line of JSON or XML, or only punctuation.
fn is_usable(phrase: &str) -> bool {
    let is_markup = phrase.starts_with(['{', '[', '<'])
        && phrase.trim_end_matches(',').ends_with(['}', ']', '>']);
    !is_markup
        && !phrase
            .chars()
            .all(|character| "{}[],;|\"".contains(character))
}
