//! The averaged perceptron and passive-aggressive learning.

use std::ops::Range;

use instances::Symbol;

use crate::chain::transitions::PaddedMatrix;
use crate::chain::viterbi::Viterbi;
use crate::settings::ProgressCallback;
use crate::simd::{Blocks, new_score_row, vectorised};
use crate::train::layout::ParameterLayout;
use crate::train::task::Task;
use crate::{Error, Progress};

/// One weight's feature value under the gold labels minus that under the predicted labels.
struct Difference {
    /// The index in the state weights followed by the transition weights.
    index: usize,
    attribute: Symbol,
    amount: f32,
}

/// Trains the layout's weights in place, and returns the averages of the state weights and of the
/// transition weights. `max_step` is the passive-aggressive `c`; the perceptron has none.
pub(crate) fn train(
    task: &Task<'_>,
    layout: &mut ParameterLayout,
    max_step: Option<f64>,
    seed: u64,
    report: ProgressCallback<'_>,
) -> Result<(Vec<f32>, Vec<f32>), Error> {
    let (examples, n_labels, n_states) =
        (&task.examples, task.examples.n_labels, layout.states.len());
    let sentences = task.sentences();
    let initial_scores = new_score_row(n_labels);
    let blocks = initial_scores.len();
    let mut transitions = PaddedMatrix::scores(n_labels, &layout.transitions);
    let (mut scores, mut viterbi, mut differences) =
        (Blocks::default(), Viterbi::default(), Vec::new());
    // The sum of each update times `n_seen`. Divided by the final `n_seen`, it is the last weight
    // minus the average.
    let mut weighted_updates = vec![0.0f64; n_states + layout.transitions.len()];
    let mut n_seen = 0.0;

    for iteration in 1..=task.settings.iteration_limit() {
        let mut n_wrong = 0;
        for sentence_idx in sentences.shuffled(seed.wrapping_add(iteration as u64)) {
            let sentence = sentences.rows(sentence_idx);
            let scores = scores.reuse(sentence.len() * blocks);
            vectorised!(task.level, simd, blocks => {
                for (row_idx, scores) in sentence.clone().zip(scores.chunks_exact_mut(blocks)) {
                    scores.copy_from_slice(&initial_scores[..blocks]);
                    layout.states.add_scores(simd, examples.rows.row(row_idx).iter(), scores);
                }
                viterbi.run(simd, blocks, &transitions, None, scores)
            })?;
            let (gold, predicted) = (&examples.labels[sentence.clone()], &viterbi.labels);
            let n_errors = gold.iter().zip(predicted).filter(|(a, b)| a != b).count();
            if n_errors > 0 {
                n_wrong += n_errors;
                find_differences(task, layout, sentence, predicted, &mut differences);
                let step = max_step.map_or(1.0, |max_step| {
                    let score = |labels: &[Symbol]| transitions.path_score(scores, labels);
                    let hinge_loss = score(predicted) - score(gold) + (n_errors as f64).sqrt();
                    let norm: f64 = differences
                        .iter()
                        .map(|d| f64::from(d.amount) * f64::from(d.amount))
                        .sum();
                    if norm > 0.0 {
                        (hinge_loss / norm).min(max_step)
                    } else {
                        0.0
                    }
                });
                for &Difference {
                    index,
                    attribute,
                    amount,
                } in &differences
                {
                    let change = (step * f64::from(amount)) as f32;
                    weighted_updates[index] += n_seen * f64::from(change);
                    if let Some(idx) = index.checked_sub(n_states) {
                        layout.transitions[idx] += change;
                        transitions.set(idx / n_labels, idx % n_labels, layout.transitions[idx]);
                    } else {
                        layout.states.add(attribute, index, change);
                    }
                }
            }
            n_seen += 1.0;
        }
        Progress {
            iteration,
            loss: n_wrong as f64,
        }
        .notify(report)?;
        if n_wrong == 0 {
            break;
        }
    }
    let last = layout
        .states
        .iter()
        .map(|weight| weight.weight)
        .chain(layout.transitions.iter().copied());
    let mut averages: Vec<f32> = last
        .zip(weighted_updates)
        .map(|(last, weighted_updates)| (f64::from(last) - weighted_updates / n_seen) as f32)
        .collect();
    let transitions = averages.split_off(n_states);
    Ok((averages, transitions))
}

/// Writes to `out` one [`Difference`] per weight that the gold and `predicted` labels use
/// differently.
fn find_differences(
    task: &Task<'_>,
    layout: &ParameterLayout,
    sentence: Range<usize>,
    predicted: &[Symbol],
    out: &mut Vec<Difference>,
) {
    let examples = &task.examples;
    let gold = &examples.labels[sentence.clone()];
    out.clear();
    for (labels, sign) in [(gold, 1.0), (predicted, -1.0)] {
        for (t, row_idx) in sentence.clone().enumerate() {
            if gold[t] != predicted[t] {
                out.extend(
                    examples
                        .rows
                        .row(row_idx)
                        .iter()
                        .filter_map(|(attribute, value)| {
                            let index = layout.states.find(attribute, labels[t])?;
                            Some(Difference {
                                index,
                                attribute,
                                amount: sign * value,
                            })
                        }),
                );
            }
            if t > 0 && gold[t - 1..=t] != predicted[t - 1..=t] {
                let idx = labels[t - 1] as usize * examples.n_labels + labels[t] as usize;
                if layout.trained_transitions[idx] {
                    out.push(Difference {
                        index: layout.states.len() + idx,
                        attribute: 0,
                        amount: sign,
                    });
                }
            }
        }
    }
    out.sort_by_key(|difference| difference.index);
    out.dedup_by(|duplicate, first| {
        let same = duplicate.index == first.index;
        first.amount += if same { duplicate.amount } else { 0.0 };
        same
    });
}
