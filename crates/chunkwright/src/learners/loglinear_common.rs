//! What the adapters of the CRF and of the Markov taggers share.

use std::fmt;
use std::mem::discriminant;

use instances::Symbol;
use loglinear::{Algorithm, Contribution, Examples, Settings, Start, Stochastic, WeightsData};
use windowing::{Encoder, Frequencies};

use super::adapter::{ExplainedToken, TuningPlan};
use super::sparse::SparseTask;
use crate::config::{make_option_error, parse_optional_name};
use crate::{Choices, Error, Features, Learner};

pub(super) const OPTIONS: [&str; 5] = ["min_count", "algorithm", "c1", "c2", "iterations"];

/// What a setting is multiplied by. The first wins ties.
const REGULARISATION_FACTORS: [f64; 6] = [1.0, 0.3, 0.1, 0.03, 0.01, 3.0];
/// For the dropout and the miss margin.
const STOCHASTIC_FACTORS: [[f64; 2]; 6] = [
    [1.0, 1.0],
    [0.5, 1.0],
    [1.0, 2.0],
    [0.5, 2.0],
    [1.0, 0.0],
    [0.5, 0.0],
];

/// Ranking settings does not need the last digits of the loss.
const TOLERANCE: f64 = 1e-3;

/// The settings that go with the chosen features, before any other option is applied.
pub(super) fn choose_base_settings(choices: &Choices) -> Settings {
    match choices.features {
        Some(Features::Paper) => Settings::default(),
        _ => make_usual_lbfgs(),
    }
}

pub(super) fn apply_options(choices: &Choices, settings: &mut Settings) -> Result<(), Error> {
    if choices.iterations == Some(0) {
        return Err(make_option_error(
            "iterations",
            "training needs an iteration",
            "1 or more",
        ));
    }
    let seed = choices.seed;
    let algorithms = [
        ("lbfgs", Algorithm::Lbfgs),
        ("stochastic", Algorithm::Stochastic(Stochastic::default())),
        ("perceptron", Algorithm::Perceptron { seed }),
        (
            "passive-aggressive",
            Algorithm::PassiveAggressive { c: 1.0, seed },
        ),
    ];
    let is_regularised = choices.c1.or(choices.c2).is_some();
    let chosen = parse_optional_name("algorithm", &choices.algorithm, &algorithms)?;
    match chosen.or(is_regularised.then_some(Algorithm::Lbfgs)) {
        Some(algorithm) if is_regularised && algorithm != Algorithm::Lbfgs => {
            return Err(make_option_error(
                "algorithm",
                "the online trainers have no c1 or c2",
                "lbfgs",
            ));
        }
        Some(algorithm) if discriminant(&algorithm) == discriminant(&settings.algorithm) => {}
        Some(Algorithm::Lbfgs) => *settings = make_usual_lbfgs(),
        Some(algorithm) => {
            *settings = Settings {
                algorithm,
                ..Settings::default()
            }
        }
        None => {}
    }
    if let Algorithm::Perceptron { seed }
    | Algorithm::PassiveAggressive { seed, .. }
    | Algorithm::Stochastic(Stochastic { seed, .. }) = &mut settings.algorithm
    {
        *seed = choices.seed;
    }
    settings.c1 = choices.c1.unwrap_or(settings.c1);
    settings.c2 = choices.c2.unwrap_or(settings.c2);
    settings.max_iterations = choices.iterations.or(settings.max_iterations);
    Ok(settings.validate()?)
}

/// The settings that usually go with rich features.
fn make_usual_lbfgs() -> Settings {
    Settings {
        c1: 0.1,
        c2: 0.1,
        max_iterations: Some(100),
        ..Settings::default()
    }
}

pub(super) fn write_settings(settings: &Settings, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    match settings.algorithm {
        Algorithm::Lbfgs => write!(
            out,
            "L-BFGS, c1 {}, c2 {}",
            settings.c1 as f32, settings.c2 as f32
        )?,
        Algorithm::Stochastic(options) => write!(
            out,
            "stochastic, dropout {}, margin {}, miss margin {}",
            options.dropout, options.margin, options.miss_margin
        )?,
        Algorithm::Perceptron { .. } => write!(out, "averaged perceptron")?,
        Algorithm::PassiveAggressive { c, .. } => {
            write!(out, "passive-aggressive, c {}", c as f32)?
        }
    }
    (settings.max_iterations).map_or(Ok(()), |count| write!(out, ", at most {count} iterations"))
}

/// A grid over the strength of regularisation, whose trials stop at [`TOLERANCE`].
pub(super) fn plan_tuning(
    settings: &Settings,
    to_learner: impl Fn(Settings) -> Learner,
) -> TuningPlan {
    let candidates = list_variants(settings).map(|settings| {
        let tolerance = settings.tolerance.max(TOLERANCE);
        let trial = to_learner(Settings {
            tolerance,
            ..settings.clone()
        });
        (to_learner(settings), trial)
    });
    TuningPlan::Grid(candidates.into())
}

fn list_variants(settings: &Settings) -> [Settings; 6] {
    if let Algorithm::Stochastic(options) = settings.algorithm {
        return STOCHASTIC_FACTORS.map(|[dropout, miss_margin]| Settings {
            algorithm: Algorithm::Stochastic(Stochastic {
                dropout: options.dropout * dropout,
                miss_margin: options.miss_margin * miss_margin,
                ..options
            }),
            ..settings.clone()
        });
    }
    REGULARISATION_FACTORS.map(|factor| {
        let mut settings = settings.clone();
        settings.c1 *= factor;
        settings.c2 *= factor;
        if let Algorithm::PassiveAggressive { c, .. } = &mut settings.algorithm {
            *c *= factor;
        }
        settings
    })
}

pub(super) fn make_examples<'a>(task: &SparseTask<'a>) -> Result<Examples<'a>, Error> {
    let vocabulary = &task.labelling.vocabulary;
    let background = task.labelling.schemes.and(vocabulary.get("O"));
    let examples = Examples::new(task.rows, task.labels, task.sentences)?
        .with_background(background)
        .with_auxiliary_rows(task.corpus.n_tokens());
    Ok(examples.with_n_labels(vocabulary.len())?)
}

/// Replayed sentences teach less than the real ones did, so training stays close to an `earlier`
/// model. With `Algorithm::Stochastic`, `Start::Extend` stays too close for a large batch.
pub(super) fn choose_start<'a, Model>(
    settings: &Settings,
    earlier: Option<&'a Model>,
    is_large_batch: bool,
) -> Start<'a, Model> {
    match (earlier, settings.algorithm) {
        (None, _) => Start::Cold,
        (Some(model), Algorithm::Stochastic(_)) if is_large_batch => Start::Warm(model),
        (Some(model), _) => Start::Extend(model),
    }
}

/// Conceals `encoder` without the attributes that have no weight, and renumbers `states` to match.
pub(super) fn conceal_states(
    states: &mut WeightsData,
    encoder: &mut Encoder,
    frequencies: &Frequencies,
) {
    let has_weights = |attribute: Symbol| states.counts.get(attribute as usize) > Some(&0);
    *states = states.select_attributes(&encoder.conceal(frequencies, has_weights));
}

pub(super) fn name_contributions(
    token: &ExplainedToken<'_>,
    parts: Vec<Contribution>,
) -> Vec<(String, f64)> {
    let name = |part: Contribution| (token.name_attribute(part.attribute), f64::from(part.score));
    parts.into_iter().map(name).collect()
}
