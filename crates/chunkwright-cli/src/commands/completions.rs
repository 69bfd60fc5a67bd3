//! `chunkwright completions`.

use std::io::{self, Write};

use clap::Args;
use clap_complete::Shell;

const EXAMPLES: &str = "\
Examples:
  source <(chunkwright completions bash)
  chunkwright completions fish > ~/.config/fish/completions/chunkwright.fish";

/// Print a completion script for a shell
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The shell
    shell: Shell,
}

pub fn run(arguments: &Arguments, mut command: clap::Command) -> anyhow::Result<()> {
    // `generate` panics on a write error, such as a closed pipe, so it writes to a buffer.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "chunkwright", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
