//! The names of attributes, with hashed values recovered from the input.

use instances::{FastMap, Symbol};
use iob_io::Corpus;

use crate::encode::Encoder;
use crate::error::Error;
use crate::template::names::Value;

/// Formats attributes like [`Encoder::attribute_name`], and also resolves the hashed values that occur in one
/// corpus.
pub struct AttributeNames<'a> {
    encoder: &'a Encoder,
    /// For each source, the text of its hashed values.
    recovered: Vec<FastMap<Symbol, String>>,
}

impl Encoder {
    /// An attribute in the notation of rules, such as `lower_-1=in shape_0=Xx`. A value that is
    /// stored as a hash shows as [`HASHED_NAME`](crate::HASHED_NAME).
    pub fn attribute_name(&self, attribute: Symbol) -> Option<String> {
        let names = AttributeNames {
            encoder: self,
            recovered: Vec::new(),
        };
        names.get(attribute)
    }

    /// The full names of all attributes that the rows of `corpus` have.
    ///
    /// # Errors
    /// As for [`encode_sparse`](Self::encode_sparse).
    pub fn recover_names(&self, corpus: &Corpus) -> Result<AttributeNames<'_>, Error> {
        Ok(AttributeNames {
            encoder: self,
            recovered: self.tracker.recover_hashed_values(corpus)?,
        })
    }
}

impl AttributeNames<'_> {
    /// `None` if there is no such attribute.
    pub fn get(&self, attribute: Symbol) -> Option<String> {
        let Encoder { window, .. } = self.encoder;
        let &(template_idx, value) = self.encoder.attributes.get(attribute as usize)?;
        let atoms = window.templates()[usize::from(template_idx)].atoms();
        let parts = atoms
            .iter()
            .zip(self.encoder.parts(template_idx.into(), &value));
        let names = parts.map(|(atom, (source_idx, symbol))| {
            let recovered = self
                .recovered
                .get(source_idx)
                .and_then(|texts| texts.get(&symbol));
            let value = match recovered {
                Some(text) => Value(Some(text)),
                None => self.encoder.part_name((source_idx, symbol)),
            };
            format!("{}={value}", window.names().atom(atom))
        });
        Some(Vec::from_iter(names).join(" "))
    }
}
