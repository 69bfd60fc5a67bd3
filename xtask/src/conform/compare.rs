//! Runs both programs on a case, and compares their output files and scores.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::case::Case;

/// The lines of each file in a run's directory, and of the scores on its standard output.
type RunOutput = BTreeMap<String, Vec<String>>;

/// The first words of each section of scores.
const SCORE_PREFIXES: [&str; 3] = [
    "Scores per Value Class",
    "F-Score beta=1",
    "overall accuracy",
];

/// The first words that either program prints for the next fold.
const NEXT_FOLD_PREFIXES: [&str; 3] = ["Examine", "Number of Features", "Reading weights"];

/// The result of comparing the two programs on a case.
pub enum Verdict {
    Same,
    /// Distances within 2^-52 count as one, and either program may print any of them. If only
    /// one of the two is below 2^-52, the programs also count exact matches differently.
    SameToLastDigit,
    /// Different only on rows where rounding splits one distance into two. Which of three such
    /// distances are merged depends on TiMBL's visiting order.
    SameButForRounding,
    /// TiMBL exited with an error, as it does when a dot product is large.
    TimblFailed,
    /// Holds a description of the first difference.
    Different(String),
}

pub fn run(case: &Case, binary: &Path) -> Result<Verdict> {
    let run_both = |extra_flags: &[&str]| {
        let theirs = collect_output(case, Command::new("timbl").args(extra_flags))
            .context("cannot run TiMBL; install Debian's package `timbl`")?;
        anyhow::Ok((
            theirs,
            collect_output(
                case,
                Command::new(binary)
                    .args(["timbl", "--clones=1"])
                    .args(extra_flags),
            )?,
        ))
    };
    let (theirs, ours) = match run_both(&[])? {
        (_, Err(message)) => {
            return Ok(Verdict::Different(format!(
                "  chunkwright failed: {message}"
            )));
        }
        (Err(_), _) => return Ok(Verdict::TimblFailed),
        (Ok(theirs), Ok(ours)) if theirs == ours => return Ok(Verdict::Same),
        (Ok(theirs), Ok(ours)) => (theirs, ours),
    };
    let n_exact = |run_output| {
        split_predictions(run_output)
            .iter()
            .filter(|lines| is_exact(&lines[0]))
            .count()
    };
    let expected = replace_exact_count(&theirs, n_exact(&theirs), n_exact(&ours));
    let Some(difference) = find_difference(&expected, &ours) else {
        return Ok(Verdict::SameToLastDigit);
    };
    let is_rounding = match run_both(&["+vk+di"])? {
        (Ok(their_neighbours), Ok(our_neighbours)) => differ_by_rounding(
            [&theirs, &ours, &their_neighbours, &our_neighbours].map(split_predictions),
        ),
        _ => false,
    };
    Ok(if is_rounding {
        Verdict::SameButForRounding
    } else {
        Verdict::Different(difference)
    })
}

/// Whether a line of output has a distance that counts as an exact match.
fn is_exact(line: &str) -> bool {
    let distance = line
        .rsplit_once("        ")
        .and_then(|(_, rest)| rest.split(' ').next()?.parse::<f64>().ok());
    // 2^-52 itself is rounded down when printed.
    distance.is_some_and(|distance| distance.abs() < 0.99 * f64::EPSILON)
}

/// `run_output` with another number of exact matches in its scores.
fn replace_exact_count(run_output: &RunOutput, old: usize, new: usize) -> RunOutput {
    let [old, new] = [old, new].map(|count| format!("of which {count} exact"));
    let mut run_output = run_output.clone();
    for line in run_output.get_mut("scores").into_iter().flatten() {
        *line = line.replace(&old, &new);
    }
    run_output
}

/// Each test row's line with the `#` lines after it.
fn split_predictions(run_output: &RunOutput) -> Vec<&[String]> {
    let outputs = run_output
        .iter()
        .filter(|(name, _)| name.ends_with(".out") || name.ends_with(".cv"));
    outputs
        .flat_map(|(_, lines)| {
            lines.chunk_by(|_, next| next.starts_with("# k=") || next.starts_with("#\t"))
        })
        .collect()
}

/// Whether the two programs' predictions differ, and only on rows where one of them lists a distance
/// twice that the other does not.
fn differ_by_rounding(
    [theirs, ours, their_neighbours, our_neighbours]: [Vec<&[String]>; 4],
) -> bool {
    let count_repeated_distances = |lines: &[String]| {
        let distances: Vec<_> = lines[1..]
            .iter()
            .filter(|line| line.starts_with("# k="))
            .filter_map(|line| line.rsplit(['}', '\t']).next())
            .collect();
        distances
            .array_windows()
            .filter(|&&pair| lines_match(pair))
            .count()
    };
    let rows = theirs
        .iter()
        .zip(&ours)
        .zip(their_neighbours.iter().zip(&our_neighbours));
    let mut differing = rows.filter(|((theirs, ours), _)| theirs != ours).peekable();
    theirs.len() == ours.len()
        && differing.peek().is_some()
        && differing.all(|(_, (theirs, ours))| {
            count_repeated_distances(theirs) != count_repeated_distances(ours)
        })
}

fn find_difference(theirs: &RunOutput, ours: &RunOutput) -> Option<String> {
    if !theirs.keys().eq(ours.keys()) {
        return Some(format!(
            "  TiMBL wrote {:?}\n  we wrote    {:?}",
            theirs.keys(),
            ours.keys()
        ));
    }
    theirs
        .iter()
        .zip(ours.values())
        .find_map(|((name, theirs), ours)| {
            let get_lines = |idx| {
                [theirs, ours].map(|lines| lines.get(idx).map_or("(nothing)", String::as_str))
            };
            let idx =
                (0..theirs.len().max(ours.len())).find(|&idx| !lines_match(get_lines(idx)))?;
            let [theirs, ours] = get_lines(idx);
            Some(format!(
                "  {name}, line {}\n  TiMBL: {theirs}\n  ours:  {ours}",
                idx + 1
            ))
        })
}

/// Whether two lines are the same, but for the last of a distance's 14 digits.
fn lines_match(lines: [&str; 2]) -> bool {
    let [theirs, ours] = lines.map(|line| line.split_inclusive([' ', '\t', '}']));
    let is_close = |a: &str, b: &str| match (a.trim().parse::<f64>(), b.trim().parse::<f64>()) {
        (Ok(x), Ok(y)) => {
            a.len() > 14 && a.len() == b.len() && (x - y).abs() <= 1.1e-13 * x.abs() + f64::EPSILON
        }
        _ => false,
    };
    theirs.clone().count() == ours.clone().count()
        && theirs.zip(ours).all(|(a, b)| a == b || is_close(a, b))
}

/// Runs `command` on `case`. Returns its output, or its standard error if it failed.
fn collect_output(case: &Case, command: &mut Command) -> Result<Result<RunOutput, String>> {
    let directory = tempfile::tempdir()?;
    case.write_files(directory.path())?;
    let output = command.args(&case.flags).current_dir(&directory).output()?;
    if !output.status.success() {
        return Ok(Err(String::from_utf8_lossy(&output.stderr).into_owned()));
    }
    let mut run_output = RunOutput::from([(
        "scores".into(),
        extract_scores(&String::from_utf8_lossy(&output.stdout)),
    )]);
    for entry in fs::read_dir(&directory)? {
        let entry = entry?;
        let mut lines: Vec<String> = fs::read_to_string(entry.path())?
            // In Tabbed files, TiMBL puts a space after an ignored value.
            .replace("-*-\t", "-*- ")
            .split('\n')
            .map(String::from)
            .collect();
        // The neighbours at one distance are in unspecified order.
        lines
            .chunk_by_mut(|a, b| a.starts_with("#\t") && b.starts_with("#\t"))
            .for_each(<[_]>::sort);
        run_output.insert(entry.file_name().to_string_lossy().into_owned(), lines);
    }
    Ok(Ok(run_output))
}

fn extract_scores(stdout: &str) -> Vec<String> {
    let mut is_score = false;
    let lines = stdout.lines().filter(|line| {
        let is_next_fold = NEXT_FOLD_PREFIXES
            .iter()
            .any(|prefix| line.starts_with(prefix));
        is_score = (is_score && !is_next_fold)
            || SCORE_PREFIXES.iter().any(|prefix| line.starts_with(prefix));
        // TiMBL leaves the classes that it never found out of the macro average.
        is_score && !line.is_empty() && !line.starts_with("F-Score beta=1, macroav")
    });
    // And it has no average where no class has a score.
    lines.map(|line| line.replace("-nan", "0.000000")).collect()
}
