//! The two feature encodings of a token's overlapping n-grams for the rule learner.
//!
//! Value 0 of an n-gram or focus feature means "none"; n-gram or label `s` is value `s + 1`.

use instances::{FastMap, Feature, Instances, Rows, Schema, Symbol, UNKNOWN, Vocabulary};
use serde::{Deserialize, Serialize};

use crate::error::check_length;
use crate::predictions::{Overlap, focus_label};
use crate::{Error, NgramPredictions};

const NONE: Symbol = 0;

/// A label for each position, or `None` outside the sentence.
pub(crate) type Ngram = Vec<Option<Symbol>>;

/// The features that the rule learner receives for each token.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Description {
    /// The overlapping n-grams, each as one atomic value: the paper's "Learned 1".
    Atoms,
    /// Whether each pair of n-grams matches on the token, whether all do, and the label that each
    /// gives it: the paper's "Learned 2".
    #[default]
    Overlap,
}

impl Description {
    /// The table that a [`Combiner`](crate::Combiner) learns from: a row for each token, with its
    /// `gold` label as the class.
    ///
    /// # Errors
    /// If `gold` does not have one known label per token, or n exceeds [`MAX_OVERLAP_N`](crate::MAX_OVERLAP_N) for
    /// [`Self::Overlap`].
    pub fn instances(
        self,
        predictions: &NgramPredictions,
        gold: &[Symbol],
    ) -> Result<Instances, Error> {
        check_length("gold labels", predictions.n_tokens(), gold.len())?;
        if gold.contains(&UNKNOWN) {
            return Err(Error::UnknownLabel("gold labels"));
        }
        let rows = self.encode_rows(predictions, &self.collect_atoms(predictions))?;
        Ok(Instances::new(rows, gold.to_vec())?)
    }

    /// The n-grams that rules can refer to.
    pub(crate) fn collect_atoms(self, predictions: &NgramPredictions) -> Vec<Ngram> {
        match self {
            Self::Atoms => predictions.ngrams().map(Vec::from).collect(),
            Self::Overlap => Vec::new(),
        }
    }

    /// The number of features.
    pub(crate) fn count_features(self, n: usize) -> Result<usize, Error> {
        match self {
            Self::Atoms => Ok(n),
            Self::Overlap if n > crate::MAX_OVERLAP_N => Err(Error::OverlapTooWide(n)),
            Self::Overlap => Ok(iter_pairs(n).count() + 1 + n),
        }
    }

    /// Returns one row per token. An n-gram's value is its index in `atoms` plus 1.
    pub(crate) fn encode_rows(
        self,
        predictions: &NgramPredictions,
        atoms: &[Ngram],
    ) -> Result<Rows, Error> {
        let width = self.count_features(predictions.n())?;
        match self {
            Self::Atoms => {
                let values: FastMap<&[_], _> = atoms.iter().map(Vec::as_slice).zip(1..).collect();
                let value_of_class: Vec<Symbol> = (predictions.ngrams())
                    .map(|ngram| values.get(ngram).copied().unwrap_or(UNKNOWN))
                    .collect();
                let value = |overlap: &Option<Overlap>| {
                    overlap.map_or(NONE, |overlap| value_of_class[overlap.class as usize])
                };
                collect_rows(predictions, width, |overlaps, row| {
                    row.extend(overlaps.iter().map(value));
                })
            }
            Self::Overlap => collect_rows(predictions, width, encode_overlap),
        }
    }

    /// Returns the feature and value names for the rows of [`Self::encode_rows`].
    pub(crate) fn build_schema(self, n: usize, atoms: &[Ngram], labels: &Vocabulary) -> Schema {
        let offset = |position: usize| match position as isize - (n / 2) as isize {
            0 => "0".to_owned(),
            offset => format!("{offset:+}"),
        };
        let feature = |name: String, values: &Vocabulary| Feature {
            name,
            values: values.clone(),
            ..Feature::default()
        };
        let mut features = Vec::new();
        let mut values = Vocabulary::default();
        values.reserve("none");
        let prefix = match self {
            Self::Atoms => {
                for ngram in atoms {
                    append_value(&mut values, &format_ngram(ngram, labels));
                }
                "ngram"
            }
            Self::Overlap => {
                let mut booleans = Vocabulary::default();
                booleans.intern("false");
                booleans.intern("true");
                features.extend(iter_pairs(n).map(|(left, right)| {
                    feature(
                        format!("match[{},{}]", offset(left), offset(right)),
                        &booleans,
                    )
                }));
                features.push(feature("all_agree".to_owned(), &booleans));
                labels
                    .names()
                    .for_each(|name| append_value(&mut values, name));
                "focus"
            }
        };
        features.extend(
            (0..n).map(|position| feature(format!("{prefix}[{}]", offset(position)), &values)),
        );
        Schema {
            features,
            classes: labels.clone(),
        }
    }
}

fn collect_rows(
    predictions: &NgramPredictions,
    width: usize,
    describe: impl Fn(&[Option<Overlap>], &mut Vec<Symbol>),
) -> Result<Rows, Error> {
    let mut rows = Rows::with_capacity(width, predictions.n_tokens());
    let (mut row, mut result) = (Vec::new(), Ok(()));
    predictions.map_tokens(|overlaps| {
        row.clear();
        describe(overlaps, &mut row);
        if let Err(error) = rows.push(&row) {
            result = Err(error.into());
        }
    });
    result.map(|()| rows)
}

fn encode_overlap(overlaps: &[Option<Overlap>], row: &mut Vec<Symbol>) {
    let label = |position: usize| focus_label(&overlaps[position]);
    // Two n-grams that both give the token no label do not match.
    let matches = |(left, right)| label(left).is_some() && label(left) == label(right);
    row.extend(iter_pairs(overlaps.len()).map(matches).map(Symbol::from));
    row.push(Symbol::from(!row.contains(&Symbol::from(false))));
    row.extend((0..overlaps.len()).map(|position| label(position).map_or(NONE, |label| label + 1)));
}

fn iter_pairs(n: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..n).flat_map(move |left| (left + 1..n).map(move |right| (left, right)))
}

/// Assigns `name` the next symbol, even if `values` already contains it.
fn append_value(values: &mut Vocabulary, name: &str) {
    match values.get(name) {
        Some(_) => values.reserve(name),
        None => values.intern(name),
    };
}

/// Joins the labels with `+`, with `_` for outside. Labels that would be ambiguous are quoted.
fn format_ngram(ngram: &Ngram, labels: &Vocabulary) -> String {
    let part = |label: &Option<Symbol>| match label.map(|label| (label, labels.name(label))) {
        None => "_".to_owned(),
        Some((label, None)) => format!("#{label}"),
        Some((_, Some(name))) if name == "_" || name.contains(['+', '"', '#']) => {
            format!("{name:?}")
        }
        Some((_, Some(name))) => name.to_owned(),
    };
    ngram.iter().map(part).collect::<Vec<_>>().join("+")
}

#[cfg(test)]
mod tests {
    use instances::Groups;

    use super::*;

    /// Describes the paper's example: the trigrams OOA, ABA and AOC.
    fn describe(description: Description, lengths: &[usize], token: usize) -> String {
        let mut labels = Vocabulary::default();
        let table =
            ["O", "O", "A", "A", "B", "A", "A", "O", "C"].map(|name| Some(labels.intern(name)));
        let sentences = Groups::from_lengths(lengths.iter().copied());
        let predictions =
            NgramPredictions::new(3, &table, &[0, 1, 2], &[0.0; 3], &sentences).unwrap();
        let atoms: Vec<Ngram> = predictions.ngrams().map(Vec::from).collect();
        let rows = description.encode_rows(&predictions, &atoms).unwrap();
        let features = description.build_schema(3, &atoms, &labels).features;
        let cells = (features.iter().zip(rows.row(token))).map(|(feature, &value)| {
            format!("{}={}", feature.name, feature.values.name(value).unwrap())
        });
        cells.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn features_match_the_papers_example() {
        assert_eq!(
            describe(Description::Atoms, &[3], 1),
            "ngram[-1]=O+O+A ngram[0]=A+B+A ngram[+1]=A+O+C"
        );
        assert_eq!(
            describe(Description::Overlap, &[3], 1),
            "match[-1,0]=false match[-1,+1]=true match[0,+1]=false all_agree=false \
             focus[-1]=A focus[0]=B focus[+1]=A"
        );
    }

    #[test]
    fn one_token_sentence_has_no_neighbours_or_matches() {
        assert_eq!(
            describe(Description::Atoms, &[1, 1, 1], 1),
            "ngram[-1]=none ngram[0]=A+B+A ngram[+1]=none"
        );
        assert_eq!(
            describe(Description::Overlap, &[1, 1, 1], 1),
            "match[-1,0]=false match[-1,+1]=false match[0,+1]=false all_agree=false \
             focus[-1]=none focus[0]=B focus[+1]=none"
        );
    }

    #[test]
    fn all_agree_requires_a_label_from_every_ngram() {
        let overlap_with = |label| {
            Some(Overlap {
                class: 0,
                label,
                distance: 0.0,
            })
        };
        for (last, expected) in [
            (Some(4), [1, 1, 1, 1, 5, 5, 5]),
            (None, [1, 0, 0, 0, 5, 5, NONE]),
        ] {
            let mut row = Vec::new();
            encode_overlap(
                &[
                    overlap_with(Some(4)),
                    overlap_with(Some(4)),
                    overlap_with(last),
                ],
                &mut row,
            );
            assert_eq!(row, expected);
        }
    }

    #[test]
    fn labels_containing_ngram_syntax_are_quoted() {
        let mut labels = Vocabulary::default();
        let ngram = vec![
            None,
            Some(labels.intern("_")),
            Some(labels.intern("CD4+")),
            Some(9),
        ];
        assert_eq!(format_ngram(&ngram, &labels), r#"_+"_"+"CD4+"+#9"#);
    }
}
