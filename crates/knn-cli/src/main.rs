//! The `knn` command: arguments and printing.

mod arguments;
mod commands;
mod input;
mod memory;
mod messages;
mod progress;
mod records;
mod report;

use std::io::{self, ErrorKind};
use std::num::NonZero;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::Parser;

use commands::Command;

/// Exact k-nearest-neighbour search, classification and regression.
///
/// DATA is a table (delimited text, a workbook, Parquet, .npy, JSON Lines, ARFF or LIBSVM), `-` for
/// standard input, or `iris` or `diabetes`. A column is given by name, or by number from 1. Rows are numbered from 0.
#[derive(Parser)]
#[command(name = "knn", version, after_help = "Example:\n  knn eval penguins.csv --target species")]
struct Arguments {
    /// The number of threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "Everywhere")]
    threads: Option<NonZero<u16>>,

    /// Write JSON, one object a line
    #[arg(long, global = true, help_heading = "Everywhere")]
    json: bool,

    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let is_closed_pipe = |error: &io::Error| error.kind() == ErrorKind::BrokenPipe;
    match run(Arguments::parse()) {
        Err(error) if !error.downcast_ref().is_some_and(is_closed_pipe) => {
            messages::error(&error);
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(arguments: Arguments) -> Result<()> {
    knn::instruction_set()?;
    // Start the pool here, because rayon's lazy start panics if the system cannot create the
    // threads.
    let threads = arguments.threads.map_or(0, |threads| threads.get().into());
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().map_err(|error| {
        anyhow!("the threads could not start ({error}): allow more memory, or pass fewer --threads")
    })?;
    arguments.command.run(arguments.json)
}
