//! Classes and distances at full size: all of GENIA's training windows.

use std::path::Path;

use anyhow::{Result, ensure};
use instances::{Learner, Schema};
use rayon::prelude::*;

use crate::peers::timbl::{SETTINGS, WindowFiles, read_table};

/// TiMBL prints distances to 12 or 13 decimals.
const DISTANCE_TOLERANCE: f64 = 1e-12;

/// Fails if any class or distance differs, on at least `n_rows` test windows for each metric.
pub fn run(data: &Path, n_rows: usize) -> Result<()> {
    let tables = WindowFiles::genia(data, n_rows)?;
    let mut schema = Schema::default();
    let (train, sample) = (
        read_table(&tables.train, &mut schema)?,
        read_table(&tables.sample, &mut schema)?,
    );
    let peer_results: Result<Vec<_>> = SETTINGS
        .par_iter()
        .map(|settings| tables.run_timbl(settings))
        .collect();
    let mut n_differences = 0;
    for (settings, theirs) in SETTINGS.iter().zip(peer_results?) {
        let ours = settings.fit(&train)?.classify(sample.rows(), &schema)?;
        ensure!(
            ours.len() == theirs.predictions.len(),
            "TiMBL classified {} of {} rows",
            theirs.predictions.len(),
            ours.len()
        );
        let pairs = ours.iter().zip(&theirs.predictions);
        let n_classes = pairs
            .clone()
            .filter(|(ours, (class, _))| schema.classes.name(ours.class) != Some(class))
            .count();
        let n_distances = pairs
            .filter(|(ours, (_, distance))| (ours.distance - distance).abs() > DISTANCE_TOLERANCE)
            .count();
        println!(
            "{settings}: of {} windows, {n_classes} classes and {n_distances} distances differ",
            ours.len()
        );
        n_differences += n_classes + n_distances;
    }
    ensure!(n_differences == 0, "our predictions differ from TiMBL's");
    Ok(())
}
