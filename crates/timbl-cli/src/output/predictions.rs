//! The lines of the predictions file.

use std::fmt::{self, Write};
use std::ops::Range;

use indexmap::IndexMap;
use instances::{Instances, LineFormat, Schema, Symbol};
use rayon::prelude::*;
use timbl_knn::{Answer, Metric, Model, Shell};

use super::float_format::{format_significant, format_trimmed};
use crate::flags::values::Normalisation;
use crate::flags::verbosity::Verbosity;

/// The default of `-M`: the maximum number of neighbours listed per distance.
const DEFAULT_MAX_LISTED: usize = 500;

/// Formats the predictions of one model.
pub struct PredictionFormatter<'a> {
    pub model: &'a Model,
    pub schema: &'a Schema,
    pub format: LineFormat,
    pub verbosity: &'a Verbosity,
    /// Whether earlier folds of the run have printed lines.
    pub is_later_fold: bool,
}

impl PredictionFormatter<'_> {
    /// Formats `rows` of `test` in parallel, and returns the blocks of text in order.
    pub fn format_lines(
        &self,
        test: &Instances,
        rows: Range<usize>,
        answers: &[Answer],
    ) -> Result<Vec<String>, fmt::Error> {
        let rows = rows.into_par_iter().zip(answers).with_min_len(64);
        let blocks = rows.try_fold(String::new, |mut text, (row, answer)| {
            self.write_row(test, row, &mut text);
            self.write_answer(answer, row == 0 && !self.is_later_fold, &mut text)?;
            Ok(text)
        });
        blocks.collect()
    }

    /// Writes a row of `test` and its class in the input format.
    pub fn write_row(&self, test: &Instances, row_index: usize, out: &mut String) {
        let row = test.rows().row(row_index);
        self.format.write_values(
            (0..row.len()).map(|feature| self.get_value_name(feature, row)),
            out,
        );
        out.push_str(self.get_class_name(test.classes()[row_index]));
    }

    /// Writes the fields after the input row. `is_first` marks the first line of a run.
    fn write_answer(&self, answer: &Answer, is_first: bool, out: &mut String) -> fmt::Result {
        let verbosity = self.verbosity;
        out.push_str(self.format.separator());
        out.push_str(self.get_class_name(answer.class));
        let votes = self.normalise_votes(answer);
        if verbosity.confidence {
            let winner = votes.iter().find(|&&(class, _)| class == answer.class);
            // TiMBL keeps trailing zeros here once it has printed a distance.
            let format_number = if (verbosity.distance || verbosity.neighbours) && !is_first {
                format_significant
            } else {
                format_trimmed
            };
            write!(
                out,
                " [{}]",
                format_number(winner.map_or(0.0, |&(_, votes)| votes), 6)
            )?;
        }
        if verbosity.votes || verbosity.shells {
            out.push(' ');
            self.write_distribution(votes.into_iter(), out)?;
        }
        if verbosity.distance {
            write!(out, "        {}", format_significant(answer.distance, 14))?;
        }
        if verbosity.depth {
            let node = if answer.is_leaf { 'L' } else { 'N' };
            write!(out, " {}:{node}", answer.depth)?;
        }
        out.push('\n');
        for (number, shell) in (1..).zip(&answer.shells) {
            if verbosity.neighbours {
                self.write_neighbours(number, shell, out)?;
            } else if verbosity.shells {
                write!(out, "# k={number}\t")?;
                let counts = shell.counts.iter();
                self.write_distribution(
                    counts.map(|&(class, count)| (class, f64::from(count))),
                    out,
                )?;
                if verbosity.distance {
                    out.push_str(&format_significant(shell.distance, 14));
                }
                out.push('\n');
            }
        }
        Ok(())
    }

    /// The votes after `--Beam` or `-G`.
    fn normalise_votes(&self, answer: &Answer) -> Vec<(Symbol, f64)> {
        let mut votes = answer.votes.clone();
        if let Some(beam) = self.verbosity.beam {
            let mut highest: Vec<f64> = votes.iter().map(|&(_, votes)| votes).collect();
            highest.sort_by(|a, b| b.total_cmp(a));
            highest.dedup_by(|lower, higher| (*higher - *lower).abs() < f64::EPSILON);
            votes.retain(|(_, votes)| highest.get(beam).is_none_or(|threshold| votes > threshold));
            return votes;
        }
        match self.verbosity.normalisation.filter(|_| !votes.is_empty()) {
            None => return votes,
            Some(Normalisation::Probability) => {}
            Some(Normalisation::Logarithm) => votes
                .iter_mut()
                .for_each(|(_, votes)| *votes = (*votes + 1.0).ln()),
            Some(Normalisation::Add(addend)) => {
                // The votes are in the order of the classes.
                let mut remaining_votes = answer.votes.iter().peekable();
                let mut get_votes = |class| {
                    remaining_votes
                        .next_if(|&&(other, _)| other == class)
                        .map_or(0.0, |&(_, votes)| votes)
                };
                votes = self
                    .model
                    .summary()
                    .classes
                    .iter()
                    .map(|&class| (class, get_votes(class) + addend))
                    .collect();
            }
        }
        let sum: f64 = votes.iter().map(|&(_, votes)| votes).sum();
        votes
            .iter_mut()
            .for_each(|(_, votes)| *votes /= sum.max(f64::MIN_POSITIVE));
        votes
    }

    fn write_distribution(
        &self,
        votes: impl Iterator<Item = (Symbol, f64)>,
        out: &mut String,
    ) -> fmt::Result {
        out.push_str("{ ");
        let mut separator = "";
        for (class, votes) in votes.filter(|&(_, votes)| votes >= f64::EPSILON) {
            let (class, votes) = (self.get_class_name(class), format_significant(votes, 6));
            write!(out, "{separator}{class} {votes}")?;
            separator = ", ";
        }
        out.write_str(" }")
    }

    /// Lists each distinct row of a shell once.
    fn write_neighbours(&self, number: usize, shell: &Shell, out: &mut String) -> fmt::Result {
        let (training, features) = (self.model.training(), &self.model.summary().features);
        let limit = self.verbosity.max_listed.unwrap_or(DEFAULT_MAX_LISTED);
        let mut listed = IndexMap::<_, (_, Vec<_>)>::new();
        for &row_index in &shell.rows {
            let (row, class) = (
                training.instances.rows().row(row_index),
                training.instances.classes()[row_index],
            );
            let used_values = row
                .iter()
                .zip(features)
                .filter(|(_, feature)| feature.metric != Metric::Ignore);
            // With exemplar weights, each class of a row is a neighbour of its own.
            let key_class = training.exemplar_weights.as_ref().map(|_| class);
            let key: Vec<Symbol> = used_values
                .map(|(&value, _)| value)
                .chain(key_class)
                .collect();
            if listed.len() < limit || listed.contains_key(&key) {
                listed.entry(key).or_insert((row, Vec::new())).1.push(class);
            }
        }

        write!(
            out,
            "# k={number}, {} Neighbor(s) at distance: \t{}",
            shell.rows.len(),
            format_significant(shell.distance, 14)
        )?;
        if shell.rows.len() > limit {
            write!(out, " (only {limit} shown)")?;
        }
        let ignored = match self.format {
            LineFormat::Compact(length) => "*".repeat(length),
            _ => "-*-".to_owned(),
        };
        for (row, classes) in listed.into_values() {
            out.push_str("\n#\t");
            let get_value = |feature: usize| {
                if features[feature].metric == Metric::Ignore {
                    ignored.as_str()
                } else {
                    self.get_value_name(feature, row)
                }
            };
            self.format.write_values((0..row.len()).map(get_value), out);
            if self.verbosity.votes || self.verbosity.shells {
                let count_class = |&(class, _): &(Symbol, u32)| {
                    (
                        class,
                        classes.iter().filter(|&&other| other == class).count() as f64,
                    )
                };
                self.write_distribution(shell.counts.iter().map(count_class), out)?;
            } else {
                out.push_str(" -*-");
            }
        }
        out.write_char('\n')
    }

    fn get_value_name(&self, feature: usize, row: &[Symbol]) -> &str {
        self.schema.features[feature]
            .values
            .name(row[feature])
            .unwrap_or_default()
    }

    fn get_class_name(&self, class: Symbol) -> &str {
        self.schema.classes.name(class).unwrap_or_default()
    }
}
