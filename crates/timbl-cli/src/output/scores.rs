//! The scores of a test, in TiMBL's exact wording and layout, which scripts parse.

use std::io::{self, Write};

use instances::{ClassCounts, ConfusionMatrix, Symbol, Vocabulary};
use timbl_knn::{Algorithm, Answer};

use super::float_format::format_trimmed;
use crate::flags::verbosity::Verbosity;

#[derive(Default)]
pub struct Scores {
    n_rows: usize,
    n_correct: usize,
    n_exact: usize,
    n_ties: usize,
    n_ties_correct: usize,
    confusion: ConfusionMatrix<Symbol>,
}

impl Scores {
    /// Counts an answer for a row of `class`. Returns whether it counts as an exact match.
    pub fn add(&mut self, class: Symbol, answer: &Answer, algorithm: Algorithm) -> bool {
        // Of the ties in a tree's nodes, TiMBL counts only the one at IGTREE's root.
        let is_igtree = algorithm == Algorithm::IgTree;
        let is_tie = answer.tied && (answer.n_voting > 0 || (is_igtree && answer.depth == 0));
        let is_exact = answer.distance.abs() < f64::EPSILON && !is_igtree;
        let is_correct = answer.class == class;
        self.n_rows += 1;
        self.n_correct += usize::from(is_correct);
        self.n_exact += usize::from(is_exact);
        self.n_ties += usize::from(is_tie);
        self.n_ties_correct += usize::from(is_tie && is_correct);
        self.confusion.add(class, answer.class, 1);
        is_exact
    }

    /// The content of the `.%` file.
    pub fn format_percentage(&self) -> String {
        // TiMBL computes it in single precision, which can show in the last digit.
        let percentage = format_trimmed(
            f64::from(self.n_correct as f32 / self.n_rows as f32) * 100.0,
            6,
        );
        format!(
            "{percentage}\ntested {} lines \ncorrect {} lines \n",
            self.n_rows, self.n_correct
        )
    }

    /// `classes` are those of the training data.
    pub fn write(
        &self,
        out: &mut impl Write,
        verbosity: &Verbosity,
        classes: &[Symbol],
        names: &Vocabulary,
    ) -> io::Result<()> {
        if verbosity.averages || verbosity.class_scores || verbosity.confusion {
            self.write_classes(out, verbosity, classes, names)?;
        }
        let Self {
            n_rows,
            n_correct,
            n_exact,
            n_ties,
            n_ties_correct,
            ..
        } = *self;
        write!(
            out,
            "overall accuracy:        {:.6}  ({n_correct}/{n_rows})",
            n_correct as f64 / n_rows as f64
        )?;
        if n_exact > 0 {
            write!(out, ", of which {n_exact} exact matches ")?;
        }
        writeln!(out)?;
        if n_ties > 0 {
            let (were, ties) = if n_ties == 1 {
                ("was", "tie")
            } else {
                ("were", "ties")
            };
            let share = 100.0 * n_ties_correct as f64 / n_ties as f64;
            writeln!(
                out,
                "There {were} {n_ties} {ties} of which {n_ties_correct} ({share:.2}%) {were} correctly resolved"
            )?;
        }
        if verbosity.confusion {
            self.write_confusion(out, classes, names)?;
        }
        Ok(())
    }

    fn write_classes(
        &self,
        out: &mut impl Write,
        verbosity: &Verbosity,
        classes: &[Symbol],
        names: &Vocabulary,
    ) -> io::Result<()> {
        let (counts_by_class, row_count) = (self.confusion.count_by_class(), self.n_rows as u64);
        let get_counts = |class| counts_by_class.get(class).copied().unwrap_or_default();
        let counts = Vec::from_iter(classes.iter().map(get_counts));
        if verbosity.class_scores {
            writeln!(
                out,
                "Scores per Value Class:\nclass  |\tTP\tFP\tTN\tFN\tprecision\trecall(TPR)\tFPR\t\tF-score\t\tAUC"
            )?;
            for (&class, &counts) in classes.iter().zip(&counts) {
                write!(out, "{:>6} | ", names.name(class).unwrap_or_default())?;
                write_class_scores(out, counts, row_count)?;
            }
        }
        let compute_mean = |score: &dyn Fn(ClassCounts) -> Option<f64>,
                            weight: &dyn Fn(ClassCounts) -> u64| {
            let sum = counts.iter().fold(0.0, |sum, &counts| {
                sum + score(counts).unwrap_or(0.0) * weight(counts) as f64
            });
            sum / counts.iter().copied().map(weight).sum::<u64>().max(1) as f64
        };
        // A class that occurs but has no true positives counts with an F of 0.
        let occurs = |counts: ClassCounts| u64::from(counts.actual + counts.predicted > 0);
        let support = |counts: ClassCounts| counts.actual;
        let auc = |counts| compute_auc(counts, row_count);
        let has_auc = |counts| u64::from(auc(counts).is_some());
        for (name, value) in [
            (
                "F-Score beta=1, microav:",
                compute_mean(&compute_f1, &support),
            ),
            (
                "F-Score beta=1, macroav:",
                compute_mean(&compute_f1, &occurs),
            ),
            ("AUC, microav:", compute_mean(&auc, &support)),
            ("AUC, macroav:", compute_mean(&auc, &has_auc)),
        ] {
            writeln!(out, "{name:<24} {value:.6}")?;
        }
        Ok(())
    }

    fn write_confusion(
        &self,
        out: &mut impl Write,
        classes: &[Symbol],
        names: &Vocabulary,
    ) -> io::Result<()> {
        let name = |class| names.name(class).unwrap_or_default();
        write!(out, "\nConfusion Matrix:\n        ")?;
        classes
            .iter()
            .try_for_each(|&class| write!(out, "{:>6} ", name(class)))?;
        writeln!(out, "\n        {}", "-------".repeat(classes.len()))?;
        let unseen: Vec<Symbol> = (0..names.len() as Symbol)
            .filter(|class| !classes.contains(class))
            .collect();
        let rows = classes
            .iter()
            .map(|class| (name(*class), std::slice::from_ref(class)));
        for (title, true_classes) in rows.chain([("-*-", &unseen[..])]) {
            write!(out, "{title:>6} | ")?;
            for &predicted in classes {
                let counts = true_classes
                    .iter()
                    .map(|&class| self.confusion.get(class, predicted));
                write!(out, "{:>6} ", counts.sum::<u64>())?;
            }
            writeln!(out)?;
        }
        writeln!(out)
    }
}

fn compute_f1(counts: ClassCounts) -> Option<f64> {
    let (precision, recall) = (counts.precision()?, counts.recall()?);
    (counts.true_positives > 0).then(|| 2.0 * precision * recall / (precision + recall))
}

fn compute_auc(counts: ClassCounts, row_count: u64) -> Option<f64> {
    Some((1.0 + counts.recall()? - counts.false_positive_rate(row_count)?) / 2.0)
}

fn write_class_scores(out: &mut impl Write, counts: ClassCounts, row_count: u64) -> io::Result<()> {
    for count in [
        counts.true_positives,
        counts.false_positives(),
        counts.true_negatives(row_count),
        counts.false_negatives(),
    ] {
        write!(out, "   \t{count}")?;
    }
    for score in [
        counts.precision(),
        counts.recall(),
        counts.false_positive_rate(row_count),
        compute_f1(counts),
        compute_auc(counts, row_count),
    ] {
        match score {
            Some(score) => write!(out, " \t{score:.5}")?,
            None => write!(out, " \t (nan)\t")?,
        }
    }
    writeln!(out)
}
