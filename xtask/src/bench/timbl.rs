//! IB1 beside TiMBL and beside an earlier `chunkwright`, on one core.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use instances::{Learner, Schema};
use serde::{Deserialize, Serialize};
use timbl_knn::{
    Decay, Detail, Distance, Editor, Metric, Model, Settings, SimdLevel, Training, Vote, Weighting,
};

use super::harness::job::Job;
use super::harness::table::{Comparison, Goal, MarkdownTable};
use super::harness::timing::measure_seconds;
use crate::corpora::MEDMENTIONS;
use crate::peers::timbl::{SETTINGS, WindowFiles, read_table};

/// The test rows that TiMBL is timed on. On the stand-in it takes seconds for each.
const GENIA_SAMPLE_ROWS: usize = 300;
const STAND_IN_SAMPLE_ROWS: usize = 10;

/// The minimum ratio of our throughput to TiMBL's on GENIA, for each of [`SETTINGS`].
const GENIA_GOALS: [f64; 3] = [2000.0, 2000.0, 100.0];

/// The minimum ratio of our throughput to release 0.1.0's on the stand-in.
const STAND_IN_GOAL: f64 = 3.0;

const STAND_IN_SETTINGS: Settings = Settings {
    distance: Distance {
        metric: Metric::Mvdm,
        min_frequency: 1,
        weighting: Weighting::SharedVariance,
    },
    vote: Vote {
        k: 9,
        decay: Decay::InverseLinear,
    },
};

/// The number of rows that are alternately added and queried.
const ADDED_ROWS: usize = 100;

/// The options of the suite `timbl`.
#[derive(clap::Args)]
#[group(id = "timbl-options")]
pub struct Options {
    /// An earlier `chunkwright` command, whose k-NN is timed in the same run
    #[arg(long, value_name = "PATH")]
    earlier_binary: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct KnnJob {
    train: PathBuf,
    test: PathBuf,
    settings: Settings,
    /// An index into [`SimdLevel::available`].
    instructions_idx: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Speed {
    learning_seconds: f64,
    rows_per_second: f64,
}

/// Times restoring a model from its layout, and adding rows to it.
#[derive(Serialize, Deserialize)]
pub struct UpdateJob(KnnJob);

#[derive(Serialize, Deserialize)]
pub struct UpdateTimes {
    training_seconds: f64,
    restoring_seconds: f64,
    /// The mean time to add one row and then answer one query.
    adding_seconds: f64,
}

pub fn run(data: &Path, options: &Options) -> Result<MarkdownTable> {
    let mut comparison = Comparison::default();
    let genia = WindowFiles::genia(data, GENIA_SAMPLE_ROWS)?;
    for (settings, goal) in SETTINGS.into_iter().zip(GENIA_GOALS) {
        let goals = [Goal::MinRatio(goal), Goal::MinRatio(1.0)];
        compare_settings(&mut comparison, ("GENIA", &genia), settings, goals, options)?;
    }
    let stand_in = WindowFiles::new(&MEDMENTIONS, data, STAND_IN_SAMPLE_ROWS)?;
    let goals = [Goal::MinRatio(2000.0), Goal::MinRatio(STAND_IN_GOAL)];
    compare_settings(
        &mut comparison,
        ("Stand-in", &stand_in),
        STAND_IN_SETTINGS,
        goals,
        options,
    )?;
    Ok(comparison.into_table("TiMBL, or as named"))
}

/// `goals` are for our rate beside TiMBL's, and beside the earlier binary's.
fn compare_settings(
    comparison: &mut Comparison,
    (corpus, tables): (&str, &WindowFiles),
    settings: Settings,
    [goal, earlier_goal]: [Goal; 2],
    options: &Options,
) -> Result<()> {
    let name = format!("{corpus}, `{settings}`");
    eprintln!("timing {name}");
    let mut add = |group, values, goal| comparison.add(group, &name, values, goal);
    let create_job = |test: &Path, instructions_idx| KnnJob {
        train: tables.train.clone(),
        test: test.to_owned(),
        settings,
        instructions_idx,
    };
    let peer = tables.run_timbl(&settings)?;
    let (all, megabytes) = create_job(&tables.test, 0).spawn(1)?;
    add(
        "Rows a second, all",
        [all.rows_per_second, peer.rows_per_second],
        goal,
    );
    // AVX2 is the widest instruction set on most processors.
    let avx2 = (SimdLevel::available().iter()).position(|set| set.name() == "AVX2");
    if let Some(avx2) = avx2.filter(|&idx| idx > 0) {
        let (speed, _) = create_job(&tables.test, avx2).spawn(1)?;
        add(
            "The same with AVX2",
            [speed.rows_per_second, peer.rows_per_second],
            goal,
        );
    }
    if let Some(binary) = &options.earlier_binary {
        let rates = [
            all.rows_per_second,
            tables.measure_command_rate(binary, &settings)?,
        ];
        add("The same beside the earlier binary", rates, earlier_goal);
    }
    let (sample, _) = create_job(&tables.sample, 0).spawn(1)?;
    add(
        "Rows a second, TiMBL's sample",
        [sample.rows_per_second, peer.rows_per_second],
        Goal::MinRatio(100.0),
    );
    add(
        "Reading and learning, s",
        [all.learning_seconds, peer.learning_seconds],
        Goal::MinInverseRatio(10.0),
    );
    add(
        "Peak MB",
        [megabytes, peer.peak_megabytes],
        Goal::MinInverseRatio(2.0),
    );

    let (times, _) = UpdateJob(create_job(&tables.test, 0)).spawn(1)?;
    let beside_training = |seconds: f64| [seconds * 1e3, times.training_seconds * 1e3];
    add(
        "Restoring the index beside training, ms",
        beside_training(times.restoring_seconds),
        Goal::MinInverseRatio(2.0),
    );
    add(
        "Adding a row and a query beside training, ms",
        beside_training(times.adding_seconds),
        Goal::MinInverseRatio(20.0),
    );
    Ok(())
}

impl Job for UpdateJob {
    const NAME: &str = "timbl-update";
    type Output = UpdateTimes;

    fn run(&self) -> Result<UpdateTimes> {
        let (mut schema, options) = (Schema::default(), timbl_knn::Options::from(self.0.settings));
        let training = Training::from(read_table(&self.0.train, &mut schema)?);
        let (test, copy) = (read_table(&self.0.test, &mut schema)?, training.clone());
        let (model, training_seconds) = measure_seconds(|| options.fit(copy, &schema));
        let layout = Model::to_layout(&model?).context("an IB1 model has no layout")?;
        let (model, restoring_seconds) =
            measure_seconds(|| options.fit_from_layout(training, &schema, &layout));
        let mut editor = Editor::from(model?);
        let (result, seconds) = measure_seconds(|| {
            (0..ADDED_ROWS).try_for_each(|row| {
                editor.add(test.select(&[row]))?;
                let query = test.rows().row(row + 1);
                editor
                    .model(&schema)?
                    .answer(query, &schema, Detail::Class)
                    .map(drop)
            })
        });
        result?;
        Ok(UpdateTimes {
            training_seconds,
            restoring_seconds,
            adding_seconds: seconds / ADDED_ROWS as f64,
        })
    }
}

impl Job for KnnJob {
    const NAME: &str = "timbl";
    type Output = Speed;

    /// Both times include reading the table, as TiMBL's do.
    fn run(&self) -> Result<Speed> {
        let mut schema = Schema::default();
        let (model, learning_seconds) = measure_seconds(|| {
            anyhow::Ok(self.settings.fit(&read_table(&self.train, &mut schema)?)?)
        });
        let model = model?.with_simd_level(SimdLevel::available()[self.instructions_idx]);
        let (predictions, seconds) = measure_seconds(|| {
            let test = read_table(&self.test, &mut schema)?;
            anyhow::Ok(model.classify(test.rows(), &schema)?)
        });
        Ok(Speed {
            learning_seconds,
            rows_per_second: predictions?.len() as f64 / seconds,
        })
    }
}
