//! The project's experiments, data downloads and checks against peers.

mod bench;
mod binary;
mod conform;
mod corpora;
mod fetch;
mod files;
mod install;
mod peers;
mod reproduce;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::reproduce::{ntpc, trigrams};

/// Chunkwright's experiments, data downloads and checks against peers.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Run the class-trigram paper on your own MED, else on the stand-in, else on the embedded sample
    ReproduceMed {
        #[command(flatten)]
        corpus: reproduce::custom_corpus::CustomCorpus,
        #[command(flatten)]
        arguments: reproduce::Arguments,
    },
    /// Run the class-trigram paper on GENIA
    ReproduceGenia(reproduce::Arguments),
    /// Run the NTPC paper on your own corpus, else on CoNLL-2002 and CoNLL-2003, else on the embedded sample
    ReproduceNtpc {
        #[command(flatten)]
        options: ntpc::Options,
        #[command(flatten)]
        arguments: reproduce::Arguments,
    },
    /// Run every experiment into one report
    ReproduceAll(reproduce::Arguments),
    /// Get the public corpora, check them, prepare GENIA and the MedMentions stand-in, and show their terms
    Fetch(fetch::Arguments),
    /// Measure speed and memory beside the peers
    Bench(bench::Arguments),
    /// Check our predictions against TiMBL's
    Conform(conform::Arguments),
    /// Install the command, the wheel and each library from the last commit, as a user would
    CheckInstall(install::Arguments),
    #[command(hide = true)]
    BenchJob { name: String, json: String },
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::ReproduceMed { corpus, arguments } => {
            reproduce::run("med", &arguments, |context| {
                trigrams::run_med(context, &corpus)
            })
        }
        Command::ReproduceGenia(arguments) => {
            reproduce::run("genia", &arguments, trigrams::run_genia)
        }
        Command::ReproduceNtpc { options, arguments } => {
            reproduce::run("ntpc", &arguments, |context| ntpc::run(context, &options))
        }
        Command::ReproduceAll(arguments) => reproduce::run_all(&arguments),
        Command::Fetch(arguments) => fetch::run(&arguments),
        Command::Bench(arguments) => bench::run(&arguments),
        Command::Conform(arguments) => conform::run(&arguments),
        Command::CheckInstall(arguments) => install::run(&arguments),
        Command::BenchJob { name, json } => bench::run_job(&name, &json),
    };
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match result {
        Err(error) if !error.downcast_ref().is_some_and(is_closed_pipe) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
