//! The subcommands. Each is a module with `Arguments` and `run`.

mod compare;
mod completions;
mod convert;
mod correct;
mod eval;
mod explain;
mod inspect;
mod ripper;
mod tag;
pub mod timbl;
mod train;
mod validate;

use clap::Subcommand;

use self::timbl::tune;

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one value in a run")]
pub enum Command {
    Train(train::Arguments),
    Tag(tag::Arguments),
    Explain(explain::Arguments),
    Inspect(inspect::Arguments),
    Correct(correct::Arguments),
    Eval(eval::Arguments),
    Compare(compare::Arguments),
    Convert(convert::Arguments),
    Validate(validate::Arguments),
    Timbl(timbl::Arguments),
    Tune(tune::Arguments),
    Ripper(ripper::Arguments),
    Completions(completions::Arguments),
}

impl Command {
    /// `build_parser` returns the parser of the whole program, for help and completions.
    pub fn run(self, build_parser: fn() -> clap::Command) -> anyhow::Result<()> {
        match self {
            Self::Train(arguments) => train::run(&arguments),
            Self::Tag(arguments) => tag::run(&arguments),
            Self::Explain(arguments) => explain::run(&arguments),
            Self::Inspect(arguments) => inspect::run(&arguments),
            Self::Correct(arguments) => correct::run(&arguments),
            Self::Timbl(arguments) => timbl::run(&arguments, build_parser),
            Self::Tune(arguments) => tune::run(&arguments),
            Self::Ripper(arguments) => ripper::run(&arguments),
            Self::Eval(arguments) => eval::run(&arguments),
            Self::Compare(arguments) => compare::run(&arguments),
            Self::Convert(arguments) => convert::run(&arguments),
            Self::Validate(arguments) => validate::run(&arguments),
            Self::Completions(arguments) => completions::run(&arguments, build_parser()),
        }
    }
}
