use crate::error::format_count;
use crate::{Corpus, Error, ErrorKind, LabelOptions};

/// Makes a [`Corpus`] in memory. In messages, each token, sentence break and document marker counts as a line.
#[derive(Clone, Debug)]
pub struct CorpusBuilder {
    corpus: Corpus,
    line: usize,
}

impl CorpusBuilder {
    /// An empty corpus with a name for messages. The first token sets the number of columns and whether there are labels.
    pub fn new(name: &str) -> Self {
        Self {
            corpus: Corpus::new(name, 1),
            line: 1,
        }
    }

    /// Adds a token and its features to the open sentence.
    ///
    /// # Errors
    /// If there are no cells, the row differs in shape from the first, or the corpus grows too large.
    pub fn push_token(&mut self, cells: &[&str], label: Option<&str>) -> Result<(), Error> {
        let corpus = &mut self.corpus;
        let found = (cells.len(), label.is_some());
        let expected = match corpus.n_tokens() {
            0 => (found.0.max(1), found.1),
            _ => (corpus.n_columns, !corpus.labels.ids.is_empty()),
        };
        if found != expected {
            let [found, expected] = [found, expected].map(|(n_cells, has_label)| {
                format!(
                    "{} and {} label",
                    format_count(n_cells, "cell"),
                    if has_label { "a" } else { "no" }
                )
            });
            let message = format!("found {found}, expected {expected}");
            return Err(Error::new(ErrorKind::MalformedRow, message)
                .in_file(&corpus.name)
                .at_line(self.line));
        }
        corpus.check_size_limit(cells.iter().map(|cell| cell.len()).sum())?;
        corpus.n_columns = cells.len();
        corpus.push_cells(cells.iter().copied());
        corpus.lines.push(self.line);
        if let Some(label) = label {
            corpus.labels.push(label);
        }
        self.line += 1;
        Ok(())
    }

    /// Ends the open sentence, if it has a token.
    pub fn end_sentence(&mut self) {
        self.corpus.end_sentence();
        self.line += 1;
    }

    /// Ends the open sentence and adds a document marker.
    pub fn start_document(&mut self) {
        self.corpus.start_document();
        self.line += 1;
    }

    /// Makes each sentence before the first document marker a [document](Corpus::documents) of its own, without adding markers.
    pub fn set_independent_sentences(&mut self) {
        self.corpus.layout.has_independent_sentences = true;
    }

    /// Ends the open sentence, and checks and normalises the labels like a file's.
    ///
    /// # Errors
    /// If a label is malformed, or a sentence or the number of labels exceeds its limit.
    pub fn finish(self) -> Result<Corpus, Error> {
        self.finish_with(&LabelOptions::default())
    }

    /// [`finish`](Self::finish) with options for the labels.
    ///
    /// # Errors
    /// If a label is malformed, or a sentence or the number of labels exceeds its limit.
    pub fn finish_with(mut self, options: &LabelOptions) -> Result<Corpus, Error> {
        self.corpus.end_sentence();
        self.corpus.normalise_labels(options)
    }
}
