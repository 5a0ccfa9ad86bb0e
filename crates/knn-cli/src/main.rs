//! The `knn` command: arguments and printing.
#![forbid(unsafe_code)]

mod demo;

use std::io::{self, ErrorKind};
use std::num::NonZero;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Exact k-nearest-neighbour search, classification and regression.
#[derive(Parser)]
#[command(name = "knn", version)]
struct Arguments {
    /// The number of threads [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZero<u16>>,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compute the published iris, diabetes and ten-point results on every index
    Demo,
}

fn main() -> ExitCode {
    let is_closed_pipe = |error: &io::Error| error.kind() == ErrorKind::BrokenPipe;
    match run(Arguments::parse()) {
        Err(error) if !error.downcast_ref().is_some_and(is_closed_pipe) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(arguments: Arguments) -> Result<()> {
    if let Some(threads) = arguments.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.get().into()).build_global()?;
    }
    match arguments.command {
        Command::Demo => demo::run(&mut io::stdout().lock()),
    }
}
