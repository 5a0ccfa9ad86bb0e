//! `knn plot`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use knn::plot::{Picture, draw_choice_of_k, draw_plane};
use knn::table::{Plane, TableModel};

use crate::arguments::ModelArgs;
use crate::report::Report;
use crate::{input, messages, progress};

/// Draw a model of two columns, or its score against k, as SVG or PNG
#[derive(Args)]
#[command(
    after_help = "Examples:\n  knn plot iris --x 3 --y 4 --query 5,1.6 -o iris.png\n  knn plot diabetes --curve -o curve.svg"
)]
pub(crate) struct PlotCommand {
    /// The table
    data: PathBuf,

    /// The column across
    #[arg(long, value_name = "COLUMN", required_unless_present = "curve", requires = "y")]
    x: Option<String>,

    /// The column up
    #[arg(long, value_name = "COLUMN", required_unless_present = "curve", requires = "x")]
    y: Option<String>,

    /// Mark this point and its neighbours
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    query: Option<[f64; 2]>,

    /// Draw the points alone, without the model's predictions behind them
    #[arg(long)]
    scatter: bool,

    /// Draw the leave-one-out score against k
    #[arg(long, conflicts_with_all = ["query", "scatter", "k"])]
    curve: bool,

    /// The picture, ending in .svg or .png
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    #[command(flatten)]
    model: ModelArgs,
}

fn point(text: &str) -> Result<[f64; 2], &'static str> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let pair = text.split_once(',').and_then(|(x, y)| Some([number(x)?, number(y)?]));
    pair.ok_or("give two numbers with a comma between, such as 4.5,1.5")
}

impl PlotCommand {
    pub(super) fn run(self, json: bool) -> Result<()> {
        input::check_output(&self.output, &self.data)?;
        Picture::check_extension(&self.output)?;
        let (table, options) = (self.model.columns.read(&self.data)?, self.model.options());
        let (fit, picture) = progress::during("drawing", || -> Result<_> {
            let (fit, picture) = match self.x.as_deref().zip(self.y.as_deref()) {
                Some(axes) => {
                    let plane = Plane::fit(&table, axes.into(), &options)?;
                    let picture =
                        (!self.curve).then(|| draw_plane(&plane, self.query, self.scatter));
                    (plane.fit, picture)
                }
                None => (TableModel::fit(&table, &options)?, None),
            };
            let picture = picture.unwrap_or_else(|| draw_choice_of_k(&fit))?;
            Ok((fit, picture))
        })?;
        messages::notes(&fit.notes);
        picture.save(&self.output)?;
        let mut report = Report::of_fit(&fit);
        report.fact("saved", self.output.to_string_lossy());
        Ok(report.print(json)?)
    }
}
