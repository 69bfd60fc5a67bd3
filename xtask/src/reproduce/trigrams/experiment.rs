//! Scores the systems of the class-trigram experiment, and compares them.

use std::collections::BTreeMap;

use anyhow::Result;
use bootstrap_eval::{Bootstrap, Comparison, Interval, Scores, compare};
use combine::Agreement;
use serde::Serialize;

use super::design::Design;
use super::systems::{SearchScope, TunedSettings, run_systems};
use crate::corpora::Summary;
use crate::reproduce::{Context, evaluate_by_sentence};

/// The systems of the tables. All but the last are the paper's.
const SYSTEMS: [&str; 8] = [
    "baseline",
    "handcrafted",
    "learned1",
    "learned2",
    "cmm",
    "memm",
    "crf",
    "viterbi",
];

/// The paper's claims and then ours, each as a system and the one that it is measured against.
const CLAIMS: [(&str, &str); 10] = [
    ("handcrafted", "baseline"),
    ("learned1", "baseline"),
    ("learned2", "baseline"),
    ("learned1", "handcrafted"),
    ("learned2", "handcrafted"),
    ("cmm", "learned2"),
    ("memm", "learned2"),
    ("crf", "learned2"),
    ("viterbi", "handcrafted"),
    ("viterbi", "crf"),
];

/// Each n, with the systems that use it under the vote and under Viterbi.
const NGRAM_LENGTHS: [(usize, &str, &str); 3] = [
    (1, "baseline", "viterbi1"),
    (3, "handcrafted", "viterbi"),
    (5, "vote5", "viterbi5"),
];

/// The content of `results.json`.
#[derive(Serialize)]
pub struct Results {
    pub corpus: Summary,
    /// More than 1 for a cross-validation.
    pub fold_count: usize,
    pub features: &'static str,
    pub settings: Vec<TunedSettings>,
    pub systems: Vec<System>,
    pub differences: Vec<Difference>,
    pub ngram_lengths: Vec<NgramLength>,
    /// Of Learned 2 with the vote.
    pub agreement: Agreement,
    /// Those of the first fold.
    pub rules: BTreeMap<&'static str, Vec<String>>,
}

#[derive(Serialize)]
pub struct System {
    pub name: &'static str,
    pub scores: Scores,
    pub interval: Interval,
    /// Its F less the baseline's.
    pub gain: Comparison,
    #[serde(skip)]
    pub labels: Vec<String>,
}

#[derive(Serialize)]
pub struct Difference {
    pub system: &'static str,
    pub minus: &'static str,
    #[serde(flatten)]
    pub comparison: Comparison,
}

/// The chunk F of class n-grams of one length.
#[derive(Serialize)]
pub struct NgramLength {
    pub n: usize,
    pub vote: f64,
    pub viterbi: f64,
}

pub fn run(context: &mut Context, design: &Design, scope: SearchScope) -> Result<Results> {
    context.stages.add_dependency(&design.summary.sha256);
    (context.stages).add_dependency(&format!("{} folds", design.folds.len()));
    let mut outputs = run_systems(&mut context.stages, design, scope, context.seed)?;
    let bootstrap = Bootstrap {
        seed: context.seed,
        ..Bootstrap::default()
    };
    let mut evaluations = BTreeMap::new();
    for (&name, labels) in &outputs.labels {
        evaluations.insert(name, evaluate_by_sentence(&design.gold, labels)?);
    }
    let compare_systems =
        |system, minus| compare(&evaluations[system], &evaluations[minus], &bootstrap);
    let mut systems = Vec::new();
    for name in SYSTEMS {
        systems.push(System {
            name,
            scores: evaluations[name].scores(),
            interval: evaluations[name].interval(&bootstrap)?,
            gain: compare_systems(name, "baseline")?,
            labels: outputs.labels.remove(name).unwrap_or_default(),
        });
    }
    let mut differences = Vec::new();
    for (system, minus) in CLAIMS {
        differences.push(Difference {
            system,
            minus,
            comparison: compare_systems(system, minus)?,
        });
    }
    let ngram_lengths = NGRAM_LENGTHS.map(|(n, vote, viterbi)| NgramLength {
        n,
        vote: evaluations[vote].scores().overall.f1,
        viterbi: evaluations[viterbi].scores().overall.f1,
    });
    Ok(Results {
        corpus: design.summary.clone(),
        fold_count: design.folds.len(),
        features: match design.gold.n_columns() {
            0 | 1 => "seven words (the corpus has no POS column)",
            _ => "seven words and their seven POS tags",
        },
        settings: outputs.settings,
        systems,
        differences,
        ngram_lengths: ngram_lengths.into(),
        agreement: outputs.agreement,
        rules: outputs.rules,
    })
}
