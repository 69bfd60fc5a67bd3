//! Finds the subexpressions that sources share, so that each is computed and stored once.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use crate::template::source::{Input, Source, TerminalStep};

/// The evaluation plan of a list of sources. It is rebuilt when a tracker is deserialised.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Plan {
    pub(crate) inputs: Vec<Input>,
    pub(crate) n_columns: usize,
    /// The first source that reads the current labels.
    pub(crate) label_reader: Option<Source>,
    /// The sources that read a lexicon or gazetteer.
    pub(crate) lists: Vec<Source>,
    /// The distinct sources before `elsewhere` and `usual`, which define "the same word".
    pub(crate) keys: Vec<Source>,
    /// The distinct arguments of `elsewhere` and `usual`.
    pub(crate) inners: Vec<SentenceSource>,
    /// One for each source.
    pub(crate) steps: Vec<Step>,
}

/// A source that reads only the token's sentence.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SentenceSource {
    pub(crate) source: Source,
    pub(crate) list_idx: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    SentenceSource(SentenceSource),
    /// A source that is also in `inners`, at this index.
    Inner(usize),
    Document {
        key_idx: usize,
        inner_idx: usize,
        offset: isize,
        is_single: bool,
    },
}

impl Plan {
    pub(crate) fn new(sources: &[Source]) -> Self {
        let (mut lists, mut keys, mut inners) = (IndexSet::new(), IndexSet::new(), IndexSet::new());
        let mut local = |source: &Source| {
            let has_list = matches!(
                source.terminal_step,
                Some(TerminalStep::Lexicon | TerminalStep::Entities | TerminalStep::Gazetteer(_))
            );
            SentenceSource {
                source: source.clone(),
                list_idx: has_list.then(|| lists.insert_full(source.clone()).0),
            }
        };
        let mut steps = Vec::from_iter(sources.iter().map(|source| {
            match &source.terminal_step {
                Some(TerminalStep::Elsewhere(atom) | TerminalStep::Usual(atom)) => Step::Document {
                    key_idx: keys
                        .insert_full(Source {
                            terminal_step: None,
                            ..source.clone()
                        })
                        .0,
                    inner_idx: inners.insert_full(local(&atom.source)).0,
                    offset: atom.first,
                    is_single: source.is_single(),
                },
                _ => Step::SentenceSource(local(source)),
            }
        }));
        for step in &mut steps {
            if let Step::SentenceSource(local) = step
                && let Some(inner_idx) = inners.get_index_of(local)
            {
                *step = Step::Inner(inner_idx);
            }
        }
        let parts = sources.iter().flat_map(Source::parts);
        Self {
            inputs: Vec::from_iter(BTreeSet::from_iter(parts.map(|part| part.input))),
            n_columns: sources.iter().map(Source::n_columns).max().unwrap_or(0),
            label_reader: sources.iter().find(|one| one.reads_labels()).cloned(),
            lists: Vec::from_iter(lists),
            keys: Vec::from_iter(keys),
            inners: Vec::from_iter(inners),
            steps,
        }
    }
}
