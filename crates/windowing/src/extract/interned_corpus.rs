//! Evaluates sentence-level sources over one corpus.

use iob_io::{Corpus, Matching, Sentence, Spacing};
use rayon::prelude::*;

use crate::error::Error;
use crate::extract::distinct_cells::DistinctCells;
use crate::extract::plan::Plan;
use crate::extract::terminal_steps::TransformedColumn;
use crate::extract::transform::{Cell, TransformChain, classify_capitalisation};
use crate::limits::MAX_PHRASE_TOKENS;
use crate::privacy::rarity::is_identifier;
use crate::resources::class_tables::ClassTables;
use crate::resources::phrase_trie::{FoldCounts, PhraseLookup, PhraseTrie};
use crate::segments::compute_min_jobs_per_thread;
use crate::symbols::lookup::SymbolLookup;
use crate::symbols::track::Track;
use crate::template::source::{Input, Source, TerminalStep};

/// A corpus with the distinct cells of its columns.
pub(crate) struct InternedCorpus<'a> {
    pub(crate) corpus: &'a Corpus,
    columns: Vec<(Input, DistinctCells)>,
    class_tables: &'a ClassTables,
}

impl<'a> InternedCorpus<'a> {
    pub(crate) fn new(
        corpus: &'a Corpus,
        predicted_labels: Option<&[&str]>,
        plan: &Plan,
        class_tables: &'a ClassTables,
        matching: Matching,
    ) -> Result<Self, Error> {
        let (found, n_tokens) = (corpus.n_columns(), corpus.n_tokens());
        // An empty corpus has no column count to check.
        if found < plan.n_columns && n_tokens > 0 {
            return Err(Error::Columns {
                corpus: corpus.name().to_owned(),
                needed: plan.n_columns,
                found,
            });
        }
        let predicted_labels = match (predicted_labels, &plan.label_reader) {
            (None, Some(source)) => return Err(Error::LabelAtom(source.to_string())),
            (Some(predicted_labels), _) if predicted_labels.len() != n_tokens => {
                return Err(Error::LabelCount {
                    n_tokens,
                    n_labels: predicted_labels.len(),
                });
            }
            _ => predicted_labels.unwrap_or_default(),
        };
        let intern_column = |input| match input {
            Input::Label => {
                DistinctCells::new(n_tokens, predicted_labels.iter().copied(), matching)
            }
            Input::Spacing => {
                let spacing = corpus.sentences().flat_map(Sentence::spacing);
                DistinctCells::new(n_tokens, spacing.map(Spacing::as_str), matching)
            }
            Input::Column(column) => DistinctCells::new(
                n_tokens,
                corpus
                    .sentences()
                    .flat_map(|sentence| sentence.column(column)),
                matching,
            ),
        };
        let inputs = plan
            .inputs
            .par_iter()
            .with_min_len(compute_min_jobs_per_thread(corpus));
        Ok(Self {
            corpus,
            columns: inputs.map(|&input| (input, intern_column(input))).collect(),
            class_tables,
        })
    }

    /// The number of distinct cells in the column that `source` reads.
    pub(crate) fn count_distinct_cells(&self, source: &Source) -> usize {
        self.get_cells(source).len()
    }

    /// Adds the corpus's lower-case words or its entities to `phrases`, if `source` reads them.
    /// Identifiers are left out if `skips_identifiers`.
    pub(crate) fn collect_phrases(
        &self,
        source: &Source,
        phrases: &mut PhraseTrie,
        folds: &mut FoldCounts<'_>,
        skips_identifiers: bool,
    ) {
        let (sentences, buffer) = (self.corpus.sentences().enumerate(), &mut String::new());
        let (distinct, cells) = self.transform_cells(source, buffer);
        let originals = Vec::from_iter(distinct.texts());
        match source.terminal_step {
            Some(TerminalStep::Lexicon) => {
                let is_lower =
                    |word: &Cell<'_>| classify_capitalisation(word.text)[0] == "alllower";
                let words = cells.iter().zip(&originals).map(|(word, &original)| {
                    let is_skipped = skips_identifiers && is_identifier([original]);
                    (is_lower(word) && !is_skipped).then(|| word.lower())
                });
                let words = Vec::from_iter(words);
                for (sentence_idx, sentence) in sentences {
                    for word in sentence
                        .token_range()
                        .flat_map(|idx| distinct.get_for_token(&words, idx))
                    {
                        folds.add(phrases.add([word], ""), sentence_idx);
                    }
                }
            }
            Some(TerminalStep::Entities) => {
                for (sentence_idx, sentence) in sentences {
                    let start = sentence.token_range().start;
                    for span in sentence.spans() {
                        let tokens = start + span.start..start + span.end;
                        let words = tokens
                            .clone()
                            .map(|idx| *distinct.get_for_token(&originals, idx));
                        let is_skipped = skips_identifiers && is_identifier(words);
                        if tokens.len() <= MAX_PHRASE_TOKENS && !is_skipped {
                            let phrase = tokens.map(|idx| distinct.get_for_token(&cells, idx).text);
                            folds.add(phrases.add(phrase, span.kind), sentence_idx);
                        }
                    }
                }
            }
            _ => {}
        }
    }

    /// Evaluates `source` at every token. `list` is its lexicon or gazetteer, if it reads one.
    pub(crate) fn extract_track(
        &self,
        source: &Source,
        list: Option<PhraseLookup<'_>>,
        mut lookup: impl SymbolLookup,
    ) -> Track {
        let buffer = &mut String::new();
        let (distinct, cells) = self.transform_cells(source, buffer);
        let column = TransformedColumn {
            corpus: self.corpus,
            distinct,
            cells,
        };
        match (&source.terminal_step, list) {
            (Some(TerminalStep::Captype), _) => column.extract_captypes(lookup),
            (Some(TerminalStep::Ngrams(n)), _) => column.extract_ngrams(*n, lookup),
            (Some(TerminalStep::Lexicon), Some(list)) => column.match_lexicon(list, lookup),
            (_, Some(list)) => column.match_gazetteer(list, lookup),
            (_, None) => {
                let symbols = lookup.get_symbols(column.texts());
                Track::from_symbols(distinct.map_to_tokens(&symbols).copied().collect())
            }
        }
    }

    pub(crate) fn get_cells(&self, source: &Source) -> &DistinctCells {
        let before = |(input, _): &(Input, DistinctCells)| *input < source.input;
        &self.columns[self.columns.partition_point(before)].1
    }

    fn transform_cells<'b>(
        &'b self,
        source: &Source,
        buffer: &'b mut String,
    ) -> (&'b DistinctCells, Vec<Cell<'b>>) {
        let (distinct, chain) = (
            self.get_cells(source),
            TransformChain::new(&source.transforms, self.class_tables),
        );
        (distinct, distinct.apply_transforms(chain, buffer))
    }
}
