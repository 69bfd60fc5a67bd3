//! The curves of Figures 2 to 4: test F after each rule.

use std::collections::BTreeSet;

use anyhow::Result;
use bootstrap_eval::Evaluation;
use iob_io::Sentence;
use ntpc::{Corrector, Rules, Settings};
use serde::Serialize;

use super::experiment::TaggedCorpus;

/// Figure 2 goes on past the paper's stopping point, by this many rules.
const FIGURE_2_RULES: usize = 1000;
const EPSILONS: [Option<u32>; 6] = [Some(0), Some(1), Some(2), Some(3), Some(4), None];

#[derive(Serialize)]
pub struct Figures {
    pub piped: Curve,
    /// Learned from the base tagger's labels for its own training data.
    pub unpiped: Curve,
    pub tolerances: Vec<Curve>,
}

#[derive(Serialize)]
pub struct Curve {
    pub epsilon_max: Option<u32>,
    /// The number of rules with more corrections than the paper's τ_min.
    pub stop: usize,
    /// A number of rules and the F that they give. F holds until the next point.
    pub points: Vec<(usize, f64)>,
}

impl Figures {
    /// `paper` has the paper's thresholds, which each curve varies.
    pub fn new(
        paper: &Settings,
        held_out: &TaggedCorpus<'_>,
        resubstitution: &TaggedCorpus<'_>,
        test: &TaggedCorpus<'_>,
    ) -> Result<Self> {
        let build_curve = |rules: Rules, epsilon_max| {
            let corrector = held_out.compile(rules)?;
            let stop = count_accepted_rules(paper, corrector.rules());
            anyhow::Ok(Curve {
                epsilon_max,
                stop,
                points: compute_points(&corrector, test)?,
            })
        };
        let tolerances = EPSILONS.map(|epsilon_max| {
            let settings = Settings {
                epsilon_max,
                ..paper.clone()
            };
            build_curve(held_out.learn_rules(&settings)?, epsilon_max)
        });
        Ok(Self {
            piped: build_curve(learn_past_threshold(paper, held_out)?, paper.epsilon_max)?,
            unpiped: build_curve(
                learn_past_threshold(paper, resubstitution)?,
                paper.epsilon_max,
            )?,
            tolerances: tolerances.into_iter().collect::<Result<_>>()?,
        })
    }
}

impl Curve {
    /// The F of the first `n_rules`.
    pub fn at(&self, n_rules: usize) -> f64 {
        let earlier = self.points.iter().rfind(|&&(n, _)| n <= n_rules);
        earlier.map_or(0.0, |&(_, f1)| f1)
    }
}

/// The rules that `paper` accepts, and the next [`FIGURE_2_RULES`] below its `tau_min`.
///
/// Rules are sorted by corrections, so halving `tau_min` until there are enough gives the same rules as
/// a `tau_min` of 0, from far fewer candidates.
fn learn_past_threshold(paper: &Settings, source: &TaggedCorpus<'_>) -> Result<Rules> {
    let mut settings = paper.clone();
    loop {
        settings.tau_min /= 2;
        let rules = source.learn_rules(&settings)?;
        let rule_count = count_accepted_rules(paper, &rules) + FIGURE_2_RULES;
        if rules.len() >= rule_count || settings.tau_min == 0 {
            return Ok(rules.first(rule_count));
        }
    }
}

/// The number of `rules` with more corrections than the `tau_min` of `paper`.
fn count_accepted_rules(paper: &Settings, rules: &Rules) -> usize {
    let counts = rules.iter().filter_map(|rule| rule.counts());
    counts
        .filter(|counts| counts.corrections > paper.tau_min)
        .count()
}

/// Applies the rules once and replays their changes, scoring again only the sentences that a rule
/// changes.
fn compute_points(corrector: &Corrector, test: &TaggedCorpus<'_>) -> Result<Vec<(usize, f64)>> {
    let (correction, mut labels) = (test.correct(corrector)?, test.names());
    let sentences = Vec::from_iter(test.corpus.sentences());
    // F's numerator and denominator, which both add up over sentences.
    let fraction = |labels: &[&str], sentences: &[Sentence<'_>]| -> Result<[f64; 2]> {
        let mut evaluation = Evaluation::default();
        for sentence in sentences {
            evaluation.add(
                sentence.labels(),
                labels[sentence.token_range()].iter().copied(),
            )?;
        }
        let score = evaluation.scores().overall;
        Ok([2 * score.correct, score.gold + score.predicted].map(|count| count as f64))
    };
    let mut total = fraction(&labels, &sentences)?;
    let f1 = |total: [f64; 2]| total[0] / total[1].max(1.0);
    let mut points = vec![(0, f1(total))];
    let rule_changes = Vec::from_iter(correction.changes.iter().filter(|change| !change.is_repair));
    for changes in rule_changes.chunk_by(|a, b| a.rule_idx == b.rule_idx) {
        let sentence_of = |token_idx| {
            sentences.partition_point(|sentence| sentence.token_range().end <= token_idx)
        };
        let affected =
            BTreeSet::from_iter(changes.iter().map(|change| sentence_of(change.token_idx)));
        let affected = Vec::from_iter(affected.into_iter().map(|idx| sentences[idx]));
        let before = fraction(&labels, &affected)?;
        for change in changes {
            labels[change.token_idx] = correction.name(change.to);
        }
        let after = fraction(&labels, &affected)?;
        let (rule_idx, previous) = (changes[0].rule_idx, f1(total));
        total = [0, 1].map(|part| total[part] + after[part] - before[part]);
        points.extend([(rule_idx, previous), (rule_idx + 1, f1(total))]);
    }
    points.push((corrector.rules().len(), f1(total)));
    points.dedup();
    Ok(points)
}
