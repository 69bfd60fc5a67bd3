//! The items of `+v`, and the other flags that shape the output.

use timbl_knn::Detail;

use super::values::Normalisation;

/// The optional fields of the predictions file and sections of the log.
#[derive(Clone, Default)]
pub struct Verbosity {
    pub confidence: bool,
    pub votes: bool,
    pub distance: bool,
    pub depth: bool,
    pub neighbours: bool,
    pub shells: bool,
    pub normalisation: Option<Normalisation>,
    pub beam: Option<usize>,
    pub max_listed: Option<usize>,
    pub score_file: bool,
    pub averages: bool,
    pub class_scores: bool,
    pub confusion: bool,
    pub exact_matches: bool,
    pub options: bool,
    pub no_features: bool,
    pub only_scores: bool,
}

impl Verbosity {
    pub fn get_detail(&self) -> Detail {
        if self.neighbours {
            Detail::Neighbours
        } else if self.votes || self.confidence || self.shells {
            Detail::Votes
        } else {
            Detail::Class
        }
    }

    /// Turns one item of `+v` on or off.
    pub fn set_item(&mut self, item: &str, is_on: bool) -> Result<(), String> {
        match item.to_ascii_lowercase().as_str() {
            "cf" => self.confidence = is_on,
            "db" => self.votes = is_on,
            "di" => self.distance = is_on,
            "md" => self.depth = is_on,
            "n" => self.neighbours = is_on,
            "k" => self.shells = is_on,
            "as" => self.averages = is_on,
            "cs" => self.class_scores = is_on,
            "cm" => self.confusion = is_on,
            "e" => self.exact_matches = is_on,
            "o" => self.options = is_on,
            "f" => self.no_features = !is_on,
            "s" => self.only_scores = is_on,
            _ => {
                return Err(format!(
                    "the item {item:?} is not supported; -h lists those that are"
                ));
            }
        }
        Ok(())
    }
}
