//! Writes records. Fields have a fixed order, with the text first.

use standoff_io::json::format_record;
use standoff_io::{DOCUMENT_ID, Document, Fields, Json};

use super::PREDICTED;
use crate::documents::export::Exporter;
use crate::{Corpus, Error, Format, OffsetUnit, Passage, Sentence};

impl Corpus {
    /// A record for each sentence.
    pub(crate) fn format_token_records(&self) -> String {
        let (mut text, predicted) = (String::new(), self.build_predicted_corpus());
        for sentence in self.sentences() {
            let mut fields = self.list_token_fields(sentence);
            if self.has_labels() {
                fields.insert("tags".to_owned(), Json::from_strings(sentence.labels()));
            }
            if let Some(predicted) = &predicted {
                let labels = predicted.sentence(sentence.index).labels();
                fields.insert(PREDICTED.to_owned(), Json::from_strings(labels));
            }
            text.extend([Json::from_object(&fields).as_json(), "\n"]);
        }
        text
    }

    /// A record for each passage or, without source text, for each sentence.
    pub(crate) fn format_span_records(&self) -> Result<String, Error> {
        self.check_span_edges(&self.list_token_spans())?;
        let exporter = Exporter::new(self);
        let format = |passage: &Passage| {
            let mut document = exporter.export(passage);
            self.add_source_fields(passage, &mut document);
            format_record(&document, OffsetUnit::Characters)
        };
        Ok(match self.has_text() {
            true => self.passages.iter().map(format).collect(),
            false => (0..self.n_sentences())
                .map(|index| format(&self.build_passage(index..index + 1)))
                .collect(),
        })
    }

    /// Gives `document` the offset of `passage` in its running text, or the tokens and features that its source gave.
    pub(crate) fn add_source_fields(&self, passage: &Passage, document: &mut Document) {
        if self.layout.format == Format::Text && document.name.is_empty() {
            document
                .fields
                .insert("offset".to_owned(), passage.offset.into());
        }
        if passage.has_own_tokens && !passage.tokens.is_empty() {
            let sentence = self.sentence(self.sentences_in(passage.token_range()).start);
            for (name, value) in self.list_token_fields(sentence) {
                document.fields.entry(name).or_insert(value);
            }
        }
    }

    fn list_token_fields(&self, sentence: Sentence<'_>) -> Fields {
        let mut fields = Fields::new();
        let document = self.document_number(sentence.index);
        if document > 0 {
            fields.insert(DOCUMENT_ID.to_owned(), document.into());
        }
        fields.insert("tokens".to_owned(), Json::from_strings(sentence.column(0)));
        for column in 1..self.n_columns {
            fields.insert(
                format!("feature_{column}"),
                Json::from_strings(sentence.column(column)),
            );
        }
        fields
    }
}
