//! Joins the corpora of several files.

use std::path::Path;

use crate::error::format_count;
use crate::{Corpus, Error, ErrorKind, LabelKind, ReadOptions, Scheme};

impl Corpus {
    /// Reads each of `paths` as [`read`](Self::read) does, and [concatenates](Self::concatenate) them.
    ///
    /// # Errors
    /// As for those.
    pub fn read_all(paths: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Self, Error> {
        let corpora = paths.iter().map(|path| Self::read(path, options));
        Self::concatenate(corpora.collect::<Result<_, _>>()?)
    }

    /// One labelled corpus of all `corpora`, in which no document runs over two of them. If their tag schemes differ, its
    /// scheme is IOB2. Those without tokens are skipped. If none has labels, the result is the first.
    ///
    /// # Errors
    /// If there are none, one lacks labels or has an ambiguous label column, they differ in their number of columns or their kind of
    /// labels, or together they exceed a limit.
    pub fn concatenate(mut corpora: Vec<Self>) -> Result<Self, Error> {
        if !corpora.iter().any(Self::has_labels) || corpora.len() == 1 {
            let first = corpora.into_iter().next();
            return first
                .ok_or_else(|| Error::new(ErrorKind::NoTokens, "there are no files to read"));
        }
        corpora.retain(|corpus| corpus.n_tokens() > 0);
        corpora.iter().try_for_each(Self::require_labels)?;
        check_compatible(&corpora)?;
        let mut schemes = corpora.iter().filter_map(Self::scheme);
        let first_scheme = schemes.next();
        let has_mixed_schemes = schemes.any(|scheme| Some(scheme) != first_scheme);
        let has_document_labels = corpora
            .iter()
            .all(|corpus| corpus.layout.has_document_labels);

        let first = &corpora[0];
        let mut joined = first.empty_like();
        joined.name = format!(
            "{} and {}",
            first.name,
            format_count(corpora.len() - 1, "more file")
        );
        let is_plain = corpora
            .iter()
            .any(|corpus| corpus.label_kind == Some(LabelKind::Plain));
        joined.label_kind = Some(if is_plain {
            LabelKind::Plain
        } else {
            LabelKind::Chunks
        });
        joined.clear_layers();
        for mut corpus in corpora {
            if has_mixed_schemes {
                corpus = corpus.convert(Scheme::Iob2)?;
            }
            corpus.markers = corpus
                .documents()
                .map(|sentences| sentences.start)
                .collect();
            corpus.clear_layers();
            joined.append_sentences(&corpus)?;
            joined.warnings.append(&mut corpus.warnings);
        }
        joined.layout.has_document_labels = has_document_labels;
        joined.check_limits(0)?;
        Ok(joined)
    }
}

fn check_compatible(corpora: &[Corpus]) -> Result<(), Error> {
    let first = &corpora[0];
    if let Some(other) = corpora
        .iter()
        .find(|other| other.n_columns != first.n_columns)
    {
        let [found, expected] =
            [other, first].map(|corpus| format_count(corpus.n_columns - 1, "feature column"));
        let message = format!("it has {found}, but {} has {expected}", first.name);
        let error = Error::new(ErrorKind::Mismatch, message).in_file(&other.name);
        return Err(error.with_hint(
            "feature-columns",
            "name the columns that all files have, or `none`",
        ));
    }
    let plain = corpora
        .iter()
        .find(|corpus| corpus.label_kind == Some(LabelKind::Plain));
    match plain.zip(corpora.iter().find(|corpus| corpus.scheme().is_some())) {
        Some((plain, chunked)) => {
            let message = format!(
                "it has plain labels, but those of {} mark chunks",
                chunked.name
            );
            Err(Error::new(ErrorKind::Mismatch, message).in_file(&plain.name))
        }
        None => Ok(()),
    }
}
