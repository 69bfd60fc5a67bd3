//! `chunkwright timbl`: TiMBL's command line, also under the name `timbl`.

mod host;
pub mod tune;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;

use clap::Args;

use self::host::{CommandHost, convert_error};

/// Classify a table as TiMBL does, with TiMBL's flags
#[derive(Args)]
#[command(after_help = timbl_cli::HELP, override_usage = "chunkwright timbl -f TRAIN -t TEST [FLAGS]")]
pub struct Arguments {
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

/// Returns the program's arguments with `--` inserted after `timbl`, so that clap does not parse TiMBL's
/// `-q` as `--quiet`. If the program is named `timbl`, that subcommand is inserted first.
pub fn normalise_command_line() -> Vec<OsString> {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    let name = words
        .first()
        .and_then(|program| Path::new(program).file_stem());
    if name.is_some_and(|name| name.eq_ignore_ascii_case("timbl")) {
        words.insert(1, "timbl".into());
    }
    if words.get(1).is_some_and(|word| word == "timbl") {
        words.insert(2, "--".into());
    }
    words
}

pub fn run(arguments: &Arguments, build_parser: fn() -> clap::Command) -> anyhow::Result<()> {
    let has_flag = |names: [&str; 2]| {
        arguments
            .words
            .iter()
            .any(|word| names.contains(&word.as_str()))
    };
    if has_flag(["-h", "--help"]) {
        let mut command = build_parser();
        let help = command
            .find_subcommand_mut("timbl")
            .map(clap::Command::render_help);
        return Ok(write!(io::stdout(), "{}", help.unwrap_or_default())?);
    }
    if has_flag(["-V", "--version"]) {
        return Ok(writeln!(
            io::stdout(),
            "chunkwright timbl {}",
            env!("CARGO_PKG_VERSION")
        )?);
    }
    timbl_cli::run(arguments.words.iter().map(String::as_str), &CommandHost).map_err(convert_error)
}
