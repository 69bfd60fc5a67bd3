//! The `chunkwright` command. `commands` has the subcommands, and `common` the code that they share.

mod commands;
mod common;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, value_parser};

use commands::{Command, timbl};
use common::{exit_code, messages};

/// Fast, exact and explainable sequence labelling.
#[derive(Parser)]
#[command(name = "chunkwright", version, after_help = exit_code::EXIT_CODES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Use this many threads; results do not depend on it [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "General", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Show no notes and no progress, only warnings and errors
    #[arg(short, long, global = true, help_heading = "General")]
    quiet: bool,
}

fn main() -> ExitCode {
    run(Arguments::parse_from(timbl::normalise_command_line())).map_or_else(
        |error| exit_code::report_error(&error),
        |()| ExitCode::SUCCESS,
    )
}

fn run(arguments: Arguments) -> anyhow::Result<()> {
    messages::set_quiet(arguments.quiet);
    if let Some(threads) = arguments.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()?;
    }
    arguments.command.run(Arguments::command)
}
