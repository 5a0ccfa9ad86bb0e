//! The commands, one a file.

mod bench;
mod cluster;
mod demo;
mod eval;
mod explain;
mod fit;
mod index;
mod info;
mod plot;
mod predict;
mod search;

use std::io::Write;

use anyhow::Result;
use clap::{CommandFactory, Subcommand};

#[derive(Subcommand)]
pub(crate) enum Command {
    Eval(eval::EvalCommand),
    Fit(fit::FitCommand),
    Predict(predict::PredictCommand),
    Explain(explain::ExplainCommand),
    Plot(plot::PlotCommand),
    Index(index::IndexCommand),
    Search(search::SearchCommand),
    Cluster(cluster::ClusterCommand),
    Info(info::InfoCommand),
    Bench(bench::BenchCommand),
    Demo(demo::DemoCommand),
    /// Print a script that completes knn's commands and options in a shell
    #[command(after_help = "Example:\n  source <(knn completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub(crate) fn run(self, json: bool) -> Result<()> {
        match self {
            Self::Eval(command) => command.run(json),
            Self::Fit(command) => command.run(json),
            Self::Predict(command) => command.run(json),
            Self::Explain(command) => command.run(json),
            Self::Plot(command) => command.run(json),
            Self::Index(command) => command.run(json),
            Self::Search(command) => command.run(json),
            Self::Cluster(command) => command.run(json),
            Self::Info(command) => command.run(json),
            Self::Bench(command) => command.run(json),
            Self::Demo(command) => command.run(json),
            Self::Completions { shell } => {
                // Write to a buffer first, because the generator panics if it writes to a closed
                // pipe.
                let mut script = Vec::new();
                clap_complete::generate(
                    shell,
                    &mut crate::Arguments::command(),
                    "knn",
                    &mut script,
                );
                Ok(std::io::stdout().write_all(&script)?)
            }
        }
    }
}
