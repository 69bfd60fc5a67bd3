//! Running text, read a block at a time.

use std::ops::Range;

use standoff_io::Document;
use text_segmenter::{MAX_SENTENCE_TOKENS, is_paragraph_break};

use super::Parse;
use crate::documents::tokens::TokenValues;
use crate::input::decode::BLOCK_BYTES;
use crate::text::scan::count_lines;
use crate::{Corpus, Error, Format, Layout, Passage, ReadOptions};

/// A paragraph with this many tokens is divided, even if it has fewer than [`BLOCK_BYTES`] bytes.
const MAX_PENDING_TOKENS: usize = 50_000;

pub(crate) struct TextParser {
    corpus: Corpus,
    /// The text of the paragraph that may continue in the next block.
    pending: String,
    /// The line and the offset at which `pending` starts.
    line: usize,
    offset: usize,
}

impl TextParser {
    pub(crate) fn new(name: &str, options: &ReadOptions) -> Self {
        let mut corpus = Corpus::new(name, 1);
        corpus.layout = Layout::for_text(Format::Text, options);
        Self {
            corpus,
            pending: String::new(),
            line: 1,
            offset: 0,
        }
    }

    /// Turns the whole paragraphs of `pending` into passages.
    fn flush(&mut self, is_last: bool, options: &ReadOptions) {
        let text = std::mem::take(&mut self.pending);
        let tokens = options.segmenter.tokenize(&text);
        let starts_passage = |next: &usize| {
            let gap = &text[tokens[next - 1].end..tokens[*next].start];
            if options.sentence_per_line {
                gap.contains('\n')
            } else {
                is_paragraph_break(gap)
            }
        };
        let mut ends: Vec<_> = (1..tokens.len()).filter(starts_passage).collect();
        if is_last {
            ends.push(tokens.len());
        } else if ends.is_empty()
            && (text.len() >= BLOCK_BYTES || tokens.len() >= MAX_PENDING_TOKENS)
        {
            // Bound the memory use on text without blank lines or sentence terminators.
            ends.push(find_last_sentence(&text, &tokens, options).unwrap_or(tokens.len()));
        }

        let (mut first, mut done) = (0, 0);
        for end in ends.into_iter().filter(|&end| end > 0) {
            let bytes = tokens[first].start..tokens[end - 1].end;
            self.advance(&text[done..bytes.start], options);
            let shifted = |token: &Range<usize>| token.start - bytes.start..token.end - bytes.start;
            let passage = Passage {
                document: Document::from_text(&text[bytes.clone()]).into(),
                line: self.line,
                offset: self.offset,
                tokens: tokens[first..end].iter().map(shifted).collect(),
                ..Passage::default()
            };
            let lines = passage.list_token_lines();
            self.advance(passage.text(), options);
            self.corpus
                .push_passage(passage, lines, TokenValues::default(), options);
            (first, done) = (end, bytes.end);
        }
        let rest = tokens.get(first).map_or(text.len(), |token| token.start);
        self.advance(&text[done..rest], options);
        self.pending += &text[rest..];
    }

    fn advance(&mut self, text: &str, options: &ReadOptions) {
        self.line += count_lines(text);
        self.offset += options.spans.unit.length(text);
    }
}

/// Returns the first token of the last sentence of `text`, unless that sentence is the only one.
fn find_last_sentence(text: &str, tokens: &[Range<usize>], options: &ReadOptions) -> Option<usize> {
    let search_from = |first: usize| {
        let sentences = options.segmenter.split_sentences(text, &tokens[first..]);
        let start = sentences.last()?.start;
        (start > 0).then_some(first + start)
    };
    // The end of the text nearly always suffices.
    let firsts = [tokens.len().saturating_sub(2 * MAX_SENTENCE_TOKENS), 0];
    firsts
        .into_iter()
        .filter(|_| !options.sentence_per_line)
        .find_map(search_from)
}

impl Parse for TextParser {
    fn feed(&mut self, block: &str, options: &ReadOptions) -> Result<(), Error> {
        self.flush(false, options);
        self.pending += block;
        Ok(())
    }

    fn finish(&mut self, options: &ReadOptions) {
        self.flush(true, options);
    }

    fn corpus(&self) -> &Corpus {
        &self.corpus
    }

    fn next_line(&self) -> usize {
        self.line + count_lines(&self.pending)
    }

    fn take(&mut self) -> Result<Corpus, Error> {
        Ok(self.corpus.take())
    }
}
