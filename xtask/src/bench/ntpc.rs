//! Boosting beside its reference implementation, and correction beside the tagger that it corrects,
//! on one core.

#[path = "../../../crates/adaboost-mh/tests/reference/mod.rs"]
#[expect(dead_code, reason = "only the crate's tests compare each round's Z")]
mod reference;

use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result};
use chunkwright::{Recipe, unobserved};
use cpu_time::ThreadTime;
use iob_io::Corpus;
use ntpc::{Mode, Settings};
use windowing::{Encoder, HeldOut, Labels, Resources};

use super::harness::table::{Comparison, Goal};
use crate::corpora::{Split, format_fetch_command};
use crate::reproduce::ntpc::Options;
use crate::reproduce::ntpc::base_models::BaseModel;
use crate::reproduce::ntpc::experiment::{N_FOLDS, TaggedCorpus};
use crate::reproduce::ntpc::languages::DUTCH;

/// Tagging takes milliseconds, so the minimum of this many runs is reported.
const RUN_COUNT: usize = 20;

pub fn run(data: &Path) -> Result<Comparison> {
    let dataset = DUTCH.read(data, &Options::default())?;
    let split = dataset
        .with_context(|| {
            format!(
                "CoNLL-2002 is missing; get it with `{}`",
                format_fetch_command(data)
            )
        })?
        .split;
    let recipe = BaseModel::Stronger.build_recipe(&split.train)?;
    let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    eprintln!("timing correction");
    let held_out = recipe.held_out(
        &split.train,
        &Resources::default(),
        N_FOLDS,
        &mut unobserved,
    )?;
    let mut comparison = Comparison::default();
    one_core.install(|| measure_correction(&recipe, &split, &held_out, &mut comparison))?;
    eprintln!("timing boosting");
    one_core.install(|| measure_boosting(&recipe, &split.train, &mut comparison))?;
    Ok(comparison)
}

fn measure_boosting(recipe: &Recipe, train: &Corpus, comparison: &mut Comparison) -> Result<()> {
    let mut encoder = Encoder::new(&recipe.features, &Resources::default())?;
    let rows = encoder.learn_sparse(train, HeldOut::default(), recipe.min_count)?;
    let Labels {
        vocabulary,
        symbols,
    } = Labels::new(train)?;
    let settings = adaboost_mh::Settings::default();
    let (model, seconds) = measure_cpu_seconds(|| {
        settings.fit_with(&rows, &symbols, vocabulary.len(), |_| {
            ControlFlow::Continue(())
        })
    });
    let (reference_rounds, reference_seconds) = measure_cpu_seconds(|| {
        reference::train(
            &rows,
            &symbols,
            vocabulary.len(),
            settings.rounds,
            settings.smoothing,
        )
    });

    let is_close =
        |ours: &[f64], theirs: &[f64]| ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-6);
    let model = model?;
    let same = model
        .stumps()
        .iter()
        .zip(&reference_rounds)
        .filter(|(stump, round)| {
            stump.attribute == round.attribute
                && is_close(&stump.absent, &round.outputs[0])
                && is_close(&stump.present, &round.outputs[1])
        });
    let mut add = |name, values, goal| comparison.add("Beside plain boosting", name, values, goal);
    let counts = [same.count() as f64, reference_rounds.len() as f64];
    add("Stumps that are the same", counts, Goal::MinRatio(1.0));
    add(
        "Training, s",
        [seconds, reference_seconds],
        Goal::MinInverseRatio(30.0),
    );
    Ok(())
}

fn measure_correction(
    recipe: &Recipe,
    Split { train, test, .. }: &Split,
    held_out: &[String],
    comparison: &mut Comparison,
) -> Result<()> {
    let (tagger, training_seconds) = measure_cpu_seconds(|| recipe.train(train));
    let tagger = tagger?;
    let tagging = measure_min_milliseconds(|| Ok(tagger.tag(test)?))?;
    let (held_out, tagged) = (
        TaggedCorpus::new(train, held_out)?,
        TaggedCorpus::new(test, &tagger.tag(test)?)?,
    );
    for mode in [Mode::Tokens, Mode::Spans] {
        let (corrector, seconds) = measure_cpu_seconds(|| held_out.learn(&Settings::new(mode)));
        let corrector = corrector?;
        let applying = measure_min_milliseconds(|| tagged.correct(&corrector))?;
        let n_rules = corrector.rules().len();
        let group = format!("Rules on {mode}, beside the boosted tagger");
        let times = [seconds, training_seconds];
        comparison.add(&group, "Learning, s", times, Goal::MinInverseRatio(1.0));
        let name = format!("Applying {n_rules} rules, ms");
        comparison.add(
            &group,
            &name,
            [applying, tagging],
            Goal::MinInverseRatio(5.0),
        );
    }
    Ok(())
}

fn measure_min_milliseconds<T>(task: impl Fn() -> Result<T>) -> Result<f64> {
    (0..RUN_COUNT).try_fold(f64::INFINITY, |minimum, _| {
        let (result, seconds) = measure_cpu_seconds(&task);
        result.map(|_| minimum.min(1000.0 * seconds))
    })
}

/// The result of `task`, and this thread's CPU seconds, which other programs' load hardly changes.
fn measure_cpu_seconds<T>(task: impl FnOnce() -> T) -> (T, f64) {
    let start = ThreadTime::now();
    (task(), start.elapsed().as_secs_f64())
}
