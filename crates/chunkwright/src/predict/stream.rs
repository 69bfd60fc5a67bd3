//! Labels a stream of any length, with the same result as if it were one corpus.
//!
//! Features look no further than a [piece](windowing::pieces) of a document, but the reader's parts
//! end anywhere. So the last piece of each part is held back and labelled with the next, and a part
//! is written once all its tokens have labels.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{self, Write};

use iob_io::standoff_io::Document;
use iob_io::{Corpus, LabelKind, LabelOptions, Part, Reader, TokenSpan};
use rayon::prelude::*;
use windowing::pieces;

use crate::{Columns, Error, ScoredSpan, Tagger};

impl Tagger {
    /// Copies an input that was opened with [`read_options`](Self::read_options), with a label for
    /// each token as a new last column. Text becomes JSON Lines of spans with confidences.
    /// It holds about 256 KiB of input for each of rayon's threads. `seen` gets each part, for its
    /// layout and warnings.
    ///
    /// # Errors
    /// As for [`read`](Self::read) and [`tag`](Self::tag), and if the output fails.
    pub fn tag_stream(
        &self,
        reader: Reader<'_>,
        columns: Columns,
        output: impl Write,
        seen: impl FnMut(&Corpus),
    ) -> Result<(), Error> {
        let tag =
            |corpus: &Corpus| self.tag_tokens(corpus, columns, corpus.layout().format.has_text());
        let write = |part: &Part, tokens: &[Tagged<'_>], text: &mut Vec<u8>| {
            if part.corpus().layout().format.has_text() {
                return part.append_spans(text, &list_spans(tokens));
            }
            if self.n_layers() == 1 {
                return part.append(text, tokens);
            }
            let get_layer =
                |depth| Vec::from_iter(tokens.iter().map(|token| token.get_label(depth)));
            part.append_layers(text, &Vec::from_iter((0..self.n_layers()).map(get_layer)))
        };
        relabel(self.read_parts(reader, seen), tag, write, output, |_, _| {
            Ok(())
        })
    }

    /// Passes each document of an input that was opened with [`read_options`](Self::read_options) to `write`, with
    /// its name, fields and gold spans, and the model's spans as `predicted`. Text is streamed as in
    /// [`tag_stream`](Self::tag_stream). Tokens are read whole, and joined into a text for each document.
    ///
    /// # Errors
    /// As for `tag_stream`, and those of `write`.
    pub fn tag_documents(
        &self,
        reader: Reader<'_>,
        columns: Columns,
        mut write: impl FnMut(Document) -> Result<(), iob_io::Error>,
        mut seen: impl FnMut(&Corpus),
    ) -> Result<(), Error> {
        let tag = |corpus: &Corpus| self.tag_tokens(corpus, columns, true);
        let mut write_all = |corpus: &Corpus, tokens: Vec<Tagged<'_>>| {
            let documents = corpus.to_tagged_documents(&list_spans(&tokens))?;
            documents.into_iter().try_for_each(&mut write)
        };
        if reader.has_documents() || reader.format().has_text() {
            let write_part = |part: &Part, tokens| write_all(part.corpus(), tokens);
            return relabel(
                self.read_parts(reader, seen),
                tag,
                |_, _, _| Ok(()),
                io::sink(),
                write_part,
            );
        }
        let corpus = self.read(reader, Columns::Given)?;
        seen(&corpus);
        Ok(write_all(&corpus, tag(&corpus)?)?)
    }

    /// A copy of `corpus` with the model's labels, for writing in another format. A flat model's labels stand beside any
    /// gold labels, and the layers of a nested model replace them.
    ///
    /// # Errors
    /// As for [`tag`](Self::tag).
    pub fn label_corpus(&self, corpus: &Corpus) -> Result<Corpus, Error> {
        let layers = self.tag_layers(corpus)?;
        let labels = layers[0].iter().map(AsRef::as_ref);
        let options = LabelOptions {
            kind: Some(
                self.scheme()
                    .map_or(LabelKind::Plain, |_| LabelKind::Chunks),
            ),
            ..LabelOptions::default()
        };
        if layers.len() == 1 {
            return Ok(corpus.with_predictions(labels, &options)?);
        }
        let mut labelled = corpus.with_labels(labels, &options)?;
        for tokens in corpus.sentences().map(|sentence| sentence.token_range()) {
            let inner = layers[1..]
                .iter()
                .map(|labels| iob_io::spans(labels[tokens.clone()].iter().map(AsRef::as_ref)));
            labelled.insert_inner_layers(tokens.start, &Vec::from_iter(inner));
        }
        Ok(labelled)
    }

    fn read_parts(
        &self,
        reader: Reader<'_>,
        mut seen: impl FnMut(&Corpus),
    ) -> impl Iterator<Item = Result<Part, Error>> {
        reader.parts().map(move |part| {
            let part = part.map_err(|error| self.convert_read_error(error))?;
            seen(part.corpus());
            Ok(part)
        })
    }

    /// Each token's labels or, with `needs_spans`, its outermost label and the spans that start at it.
    fn tag_tokens(
        &self,
        corpus: &Corpus,
        columns: Columns,
        needs_spans: bool,
    ) -> Result<Vec<Tagged<'_>>, Error> {
        let corpus = match columns {
            Columns::Given => corpus,
            Columns::Predicted => &self.predict_columns(corpus)?,
        };
        let build_token = |label| Tagged {
            label,
            details: None,
        };
        if !needs_spans {
            let mut layers = self.tag_layers(corpus)?;
            let mut tokens = Vec::from_iter(layers.remove(0).into_iter().map(build_token));
            for labels in layers {
                for (token, label) in tokens.iter_mut().zip(labels) {
                    token
                        .details
                        .get_or_insert_default()
                        .inner_labels
                        .push(label);
                }
            }
            return Ok(tokens);
        }
        let tagging = self.tag_spans(corpus)?;
        let mut tokens = Vec::from_iter(tagging.labels.into_iter().map(build_token));
        for (sentence, spans) in corpus.sentences().zip(tagging.spans) {
            for span in spans {
                let starting_spans = &mut tokens[sentence.token_range().start + span.start]
                    .details
                    .get_or_insert_default()
                    .spans;
                starting_spans.reserve_exact(1);
                starting_spans.push(span);
            }
        }
        Ok(tokens)
    }
}

fn list_spans<'a>(tokens: &'a [Tagged<'_>]) -> Vec<TokenSpan<'a>> {
    let spans = tokens.iter().enumerate().flat_map(|(token_idx, token)| {
        token
            .details
            .iter()
            .flat_map(|details| &details.spans)
            .map(move |span| TokenSpan {
                tokens: token_idx..token_idx + span.end - span.start,
                label: &span.label,
                confidence: Some(span.confidence),
            })
    });
    spans.collect()
}

struct Tagged<'a> {
    label: Cow<'a, str>,
    /// Most tokens have none, and are then small and quick to move.
    details: Option<Box<Details<'a>>>,
}

#[derive(Default)]
struct Details<'a> {
    inner_labels: Vec<Cow<'a, str>>,
    /// The spans of all layers that start at this token.
    spans: Vec<ScoredSpan>,
}

impl Tagged<'_> {
    fn get_label(&self, depth: usize) -> &str {
        let inner = depth.checked_sub(1).zip(self.details.as_ref());
        inner.map_or(&self.label, |(index, details)| &details.inner_labels[index])
    }
}

impl AsRef<str> for Tagged<'_> {
    fn as_ref(&self) -> &str {
        &self.label
    }
}

/// `label` gives a result for each token of some whole pieces, and `render` writes a part with its
/// results; both run on all threads. `written` then gets each part in turn.
pub(crate) fn relabel<T: Send + Sync>(
    parts: impl Iterator<Item = Result<Part, Error>>,
    label: impl Fn(&Corpus) -> Result<Vec<T>, Error> + Sync,
    render: impl Fn(&Part, &[T], &mut Vec<u8>) -> Result<(), iob_io::Error> + Sync,
    mut output: impl Write,
    mut written: impl FnMut(&Part, Vec<T>) -> Result<(), iob_io::Error>,
) -> Result<(), Error> {
    let mut parts = parts.peekable();
    let (mut waiting, mut results) = (VecDeque::new(), VecDeque::new());
    let mut held_back: Option<Corpus> = None;
    while parts.peek().is_some() {
        let mut jobs = Vec::new();
        while jobs.len() < rayon::current_num_threads()
            && let Some(part) = parts.next().transpose()?
        {
            let mut job = match held_back.take() {
                Some(mut corpus) => corpus.append(part.corpus()).map(|()| corpus)?,
                None => part.corpus().clone(),
            };
            if let Some(last) = pieces(&job).pop().filter(|_| parts.peek().is_some()) {
                held_back = Some(job.select(last.clone())?);
                job = job.select(0..last.start)?;
            }
            jobs.push(job);
            waiting.push_back(part);
        }
        jobs.retain(|job| job.n_tokens() > 0);
        // Collecting all results first makes an error the earliest one, at any thread count.
        for labelled in jobs.par_iter().map(&label).collect::<Vec<_>>() {
            results.extend(labelled?);
        }
        let mut ready = Vec::new();
        while let Some(n_tokens) = waiting.front().map(|part| part.corpus().n_tokens())
            && n_tokens <= results.len()
        {
            let tokens = Vec::from_iter(results.drain(..n_tokens));
            ready.extend(waiting.pop_front().map(|part| (part, tokens)));
        }
        let rendered = ready.par_iter().map(|(part, tokens)| {
            let mut text = Vec::new();
            render(part, tokens, &mut text).map(|()| text)
        });
        for (text, (part, tokens)) in rendered.collect::<Vec<_>>().into_iter().zip(ready) {
            output.write_all(&text?).map_err(iob_io::Error::from)?;
            written(&part, tokens)?;
        }
    }
    Ok(())
}
