//! `cargo xtask conform`: checks our predictions against TiMBL's.

mod case;
mod compare;
mod genia;
mod samples;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use self::case::Case;
use self::compare::Verdict;
use crate::binary::Binary;

/// The options of `cargo xtask conform`.
#[derive(clap::Args)]
pub struct Arguments {
    /// The directory that `cargo xtask fetch` filled
    #[arg(long, value_name = "DIR", default_value = "data")]
    data: PathBuf,
    /// The number of combinations of table, format and flags
    #[arg(long, value_name = "N", default_value_t = 600)]
    cases: u64,
    /// The seed of the first case; each further case increments it
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The minimum number of GENIA test windows to compare at full size, or 0 for none
    #[arg(long, value_name = "N", default_value_t = 1000)]
    rows: usize,
    #[command(flatten)]
    binary: Binary,
    /// Keep the input files of each combination that differs, in a directory named after its seed
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

/// Fails if any output file or score differs.
pub fn run(arguments: &Arguments) -> Result<()> {
    let ours = arguments.binary.resolve_path()?;
    let tables = samples::load_tables(&arguments.data)?;
    let check = |idx: u64| {
        let case = Case::generate(&tables, arguments.seed.wrapping_add(idx));
        Ok((compare::run(&case, ours)?, case))
    };
    let results: Vec<_> = (0..arguments.cases)
        .into_par_iter()
        .map(check)
        .collect::<Result<_>>()?;

    let mut coverage = BTreeMap::<_, BTreeMap<_, usize>>::new();
    let (mut n_same, mut n_close, mut n_timbl_failures, mut n_differing) = (0, 0, 0, 0);
    for (verdict, case) in &results {
        for (dimension, choice) in &case.choices {
            *coverage
                .entry(dimension)
                .or_default()
                .entry(choice)
                .or_default() += 1;
        }
        match verdict {
            Verdict::Same => n_same += 1,
            Verdict::SameToLastDigit | Verdict::SameButForRounding => n_close += 1,
            Verdict::TimblFailed => n_timbl_failures += 1,
            Verdict::Different(difference) => {
                println!(
                    "seed {}: timbl {}\n{difference}\n",
                    case.seed,
                    case.flags.join(" ")
                );
                n_differing += 1;
                if let Some(directory) = &arguments.keep {
                    case.write_files(&directory.join(case.seed.to_string()))?;
                }
            }
        }
    }
    for (dimension, counts) in coverage {
        let counts: Vec<_> = counts
            .iter()
            .map(|(choice, count)| format!("{choice} {count}"))
            .collect();
        println!("{dimension}: {}", counts.join(", "));
    }
    println!(
        "{n_same} the same, {n_close} the same but for the rounding of equal distances, {n_differing} different; TiMBL stopped on {n_timbl_failures}"
    );
    ensure!(
        n_timbl_failures <= results.len() / 20,
        "TiMBL failed on {n_timbl_failures} cases, more than 5%"
    );
    ensure!(n_differing == 0, "our output differs from TiMBL's");
    if arguments.rows > 0 {
        genia::run(&arguments.data, arguments.rows)?;
    }
    Ok(())
}
