//! `chunkwright timbl` beside TiMBL, as whole processes on one core, with every algorithm and metric.

mod tables;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use self::tables::{N_TEST, N_TRAIN};
use super::Arguments;
use super::harness::table::{Comparison, Goal};
use crate::peers::timbl::DIMIN;

/// A table, and the flags to run on it.
const CASES: [(&str, &str); 22] = [
    ("windows", "-a0"),
    ("windows", "-a1"),
    ("windows", "-a2 -q2"),
    ("windows", "-a3 -b99800"),
    ("windows", "-a4"),
    ("windows", "-mM -k5"),
    ("windows", "-mJ -k15 -L2"),
    ("windows", "-mS -k5"),
    ("windows", "-w0 -k15"),
    ("windows", "-t leave_one_out"),
    ("windows", "-t leave_one_out -mM -k3"),
    ("weighted", "-s1"),
    ("words", "-mL"),
    ("words", "-mDC"),
    ("classes", "-a1"),
    ("classes", "-mM -k3"),
    ("numbers", "-mN -k3"),
    ("numbers", "-mE"),
    ("numbers", "-mC"),
    ("numbers", "-mD"),
    ("wide", "-a0"),
    ("wide", "-a1"),
];

/// TiMBL is killed after both this many rows and this many seconds since its first output.
const MIN_ROWS: usize = 2;
const MIN_SECONDS: f64 = 1.0;

/// The unit of the times in `/proc`, which is the same on every Linux.
const SECONDS_PER_TICK: f64 = 0.01;

pub fn run(arguments: &Arguments) -> Result<Comparison> {
    let (ours, directory) = (arguments.binary.resolve_path()?, tempfile::tempdir()?);
    tables::write(&arguments.data, directory.path())?;
    let command = |program: &Path, first: &str, table: &str, flags: &str| {
        let mut command = Command::new(program);
        let test = if flags.contains("-t ") {
            String::new()
        } else {
            format!("-t {table}.test")
        };
        let words = format!("{first} -f {table}.train {test} -o out {flags}");
        command
            .args(words.split_whitespace())
            .current_dir(&directory)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    };
    let ours = |table, flags| {
        measure_mean_seconds(&mut command(
            ours,
            "timbl --clones=1 -F Columns",
            table,
            flags,
        ))
    };

    let mut comparison = Comparison::default();
    for (table, flags) in CASES {
        eprintln!("timing {flags} on {table}");
        let n_rows = if flags.contains("leave_one_out") {
            N_TRAIN
        } else {
            N_TEST
        };
        let mut timbl = command("timbl".as_ref(), "-F Columns", table, flags);
        let (peer, n_classified) =
            extrapolate_seconds(&mut timbl, &directory.path().join("out"), n_rows)?;
        let basis = if n_classified < n_rows {
            format!(" (TiMBL from {n_classified} rows)")
        } else {
            String::new()
        };
        let (name, times) = (format!("`{flags}`{basis}"), [ours(table, flags)?, peer]);
        comparison.add(
            &format!("{table}, s"),
            &name,
            times,
            Goal::MinInverseRatio(20.0),
        );
    }
    for flags in [
        "-F C4.5 -a0",
        "-F C4.5 -a1",
        "-F C4.5 -a4",
        "-F C4.5 -mM -k3",
    ] {
        let peer = measure_mean_seconds(&mut command("timbl".as_ref(), "", DIMIN, flags))?;
        let times = [ours(DIMIN, flags)?, peer];
        comparison.add(
            "dimin, s",
            &format!("`{flags}`"),
            times,
            Goal::MinInverseRatio(1.0),
        );
    }
    Ok(comparison)
}

/// Repeats `command` for at least 30 clock ticks, and returns the mean CPU time.
fn measure_mean_seconds(command: &mut Command) -> Result<f64> {
    let (start, mut n_runs) = (read_child_cpu_seconds()?, 0);
    while read_child_cpu_seconds()? - start < 30.0 * SECONDS_PER_TICK {
        ensure!(command.status()?.success(), "{command:?} failed");
        n_runs += 1;
    }
    Ok((read_child_cpu_seconds()? - start) / f64::from(n_runs))
}

/// The time that TiMBL takes, or would take, to write `n_rows` lines, and the number that it wrote.
fn extrapolate_seconds(timbl: &mut Command, output: &Path, n_rows: usize) -> Result<(f64, usize)> {
    fs::write(output, "")?;
    let start = read_child_cpu_seconds()?;
    let mut process = timbl
        .spawn()
        .context("cannot run TiMBL; install Debian's package `timbl`")?;
    // The CPU time and line count at the first output, and the latest line count.
    let (mut first, mut n_seen) = (None, 0);
    loop {
        std::thread::sleep(Duration::from_millis(20));
        if let Some(status) = process.try_wait()? {
            ensure!(status.success(), "{timbl:?} failed");
            return Ok((read_child_cpu_seconds()? - start, n_rows));
        }
        let n_lines = fs::read(output)?
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count();
        if n_lines == std::mem::replace(&mut n_seen, n_lines) {
            continue;
        }
        let seconds = read_cpu_seconds(&process.id().to_string(), 0)?;
        let (first_seconds, first_lines) = *first.get_or_insert((seconds, n_lines));
        if seconds - first_seconds >= MIN_SECONDS && n_lines - first_lines >= MIN_ROWS {
            process.kill()?;
            process.wait()?;
            let seconds_per_row = (seconds - first_seconds) / (n_lines - first_lines) as f64;
            return Ok((
                seconds + seconds_per_row * (n_rows - n_lines) as f64,
                n_lines,
            ));
        }
    }
}

/// The CPU time of all the processes that we have waited for.
fn read_child_cpu_seconds() -> Result<f64> {
    read_cpu_seconds("self", 2)
}

/// The user and system time of a process, or with an offset of 2, of its finished children.
fn read_cpu_seconds(process: &str, offset: usize) -> Result<f64> {
    let stat =
        fs::read_to_string(format!("/proc/{process}/stat")).context("this suite needs Linux")?;
    let (_, fields) = stat
        .rsplit_once(')')
        .context("cannot read a process's times")?;
    let ticks = fields
        .split_whitespace()
        .skip(11 + offset)
        .take(2)
        .map(str::parse::<f64>);
    Ok(ticks.sum::<Result<f64, _>>()? * SECONDS_PER_TICK)
}
