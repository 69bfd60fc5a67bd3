//! The parser and the writer of each file format.

pub(crate) mod brat;
pub(crate) mod columns;
mod conllu;
pub(crate) mod directory;
pub(crate) mod documents;
mod hash_line;
pub(crate) mod json;
pub(crate) mod running_text;
mod write;

use crate::{Corpus, Error, ReadOptions};

/// Parses blocks of text in one format into sentences, without normalising the labels.
pub(crate) trait Parse {
    fn feed(&mut self, block: &str, options: &ReadOptions) -> Result<(), Error>;

    /// Looks at a block of CoNLL-U before any is fed, and returns whether it must see the next one too.
    fn preview_block(&mut self, _block: &str, _first_line: usize, _: &ReadOptions) -> bool {
        false
    }

    /// Takes the predictions as the labels, in a file that has gold labels too. Called before the first block.
    fn select_predictions(&mut self) {}

    /// Leaves the corpus without labels from here on, in a format that reads them for a model too.
    fn skip_labels(&mut self) {}

    /// For JSON, the records since the last call. They are kept only after a first call.
    fn take_records(&mut self) -> Option<json::RecordBatch> {
        None
    }

    /// Finishes the open sentence at the end of the input.
    fn finish(&mut self, _: &ReadOptions) {}

    /// The tokens parsed since the last [`take`](Self::take).
    fn corpus(&self) -> &Corpus;

    /// The number of the line that the next block starts on.
    fn next_line(&self) -> usize;

    /// Removes and returns the finished sentences. An open sentence remains.
    fn take(&mut self) -> Result<Corpus, Error>;
}

/// A corpus that is already parsed, as the formats of documents give it.
impl Parse for Corpus {
    fn feed(&mut self, _: &str, _: &ReadOptions) -> Result<(), Error> {
        Ok(())
    }

    fn corpus(&self) -> &Corpus {
        self
    }

    fn next_line(&self) -> usize {
        1
    }

    fn take(&mut self) -> Result<Corpus, Error> {
        Ok(Corpus::take(self))
    }
}
