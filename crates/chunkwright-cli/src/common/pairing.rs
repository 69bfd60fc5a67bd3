//! A system's predictions paired with gold labels: token by token, or by offsets if either side has those.

use bootstrap_eval::{Bootstrap, Contrast, Criterion, Error, Paired, PairedDocuments, Summary};
use chunkwright_report::Report;

pub enum Pairing {
    Tokens(Box<Paired>),
    Offsets(PairedDocuments),
}

impl Pairing {
    /// Sets how spans are matched and resampled.
    pub fn configure(self, criterion: Criterion, ignores_documents: bool) -> Self {
        match self {
            Self::Tokens(paired) => {
                let paired = paired.with_criterion(criterion);
                Self::Tokens(Box::new(paired.ignore_documents(ignores_documents)))
            }
            Self::Offsets(paired) => Self::Offsets(
                paired
                    .with_criterion(criterion)
                    .ignore_documents(ignores_documents),
            ),
        }
    }

    /// The name of the file with the predictions.
    pub fn get_name(&self) -> &str {
        match self {
            Self::Tokens(paired) => paired.predicted().name(),
            Self::Offsets(paired) => bootstrap_eval::Analyse::names(paired)[1],
        }
    }

    pub fn summarise(&self, bootstrap: Option<&Bootstrap>) -> Result<Summary, Error> {
        match self {
            Self::Tokens(paired) => paired.summary(bootstrap),
            Self::Offsets(paired) => paired.summary(bootstrap),
        }
    }

    pub fn report_errors(&self, summary: &Summary) -> Report {
        match self {
            Self::Tokens(paired) => Report::of_errors(&**paired, summary),
            Self::Offsets(paired) => Report::of_errors(paired, summary),
        }
    }

    /// Compares by offsets if either system is scored so.
    pub fn contrast(&self, other: &Self, bootstrap: &Bootstrap) -> Result<Contrast, Error> {
        match (self, other) {
            (Self::Tokens(first), Self::Tokens(second)) => first.contrast(second, bootstrap),
            (Self::Offsets(first), Self::Offsets(second)) => first.contrast(second, bootstrap),
            (Self::Tokens(first), Self::Offsets(second)) => {
                first.to_documents()?.contrast(second, bootstrap)
            }
            (Self::Offsets(first), Self::Tokens(second)) => {
                first.contrast(&second.to_documents()?, bootstrap)
            }
        }
    }
}
