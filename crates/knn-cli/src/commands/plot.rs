//! `knn plot`

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use knn::plot::{ClassScatter, Curve, Labels, Picture, ValueScatter, score_curves};
use knn::table::{Fit, Plane, TableModel, TargetValues};

use super::fit::{describe, score_name};
use crate::arguments::Modelling;
use crate::{input, messages, progress};

/// Draw a model of two columns, or its score against k, as SVG or PNG
#[derive(Args)]
#[command(
    after_help = "Examples:\n  knn plot iris --x 3 --y 4 --query 5,1.6 -o iris.png\n  knn plot diabetes --curve -o curve.svg"
)]
pub(crate) struct Plot {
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
    model: Modelling,
}

fn point(text: &str) -> Result<[f64; 2], &'static str> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let pair = text.split_once(',').and_then(|(x, y)| Some([number(x)?, number(y)?]));
    pair.ok_or("give two numbers with a comma between, such as 4.5,1.5")
}

impl Plot {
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
            let picture = picture.unwrap_or_else(|| draw_curve(&fit, options.balanced))?;
            Ok((fit, picture))
        })?;
        messages::notes(&fit.notes);
        picture.save(&self.output)?;
        let mut report = describe(&fit, options.balanced);
        report.fact("saved", self.output.to_string_lossy());
        Ok(report.print(json)?)
    }
}

pub(super) fn draw_plane(
    plane: &Plane,
    query: Option<[f64; 2]>,
    points_alone: bool,
) -> Result<Picture> {
    let Plane { fit, axes: [x, y], points, target, .. } = plane;
    let title = format!("{} by the {} nearest", target.name, fit.choices.k);
    let labels = Labels { title: &title, x, y };
    let neighbors = query.map(|query| plane.neighbors(query)).transpose()?.unwrap_or_default();
    let places = |labels: &[u32]| labels.iter().map(|&class| class as usize).collect::<Vec<_>>();
    match &target.values {
        TargetValues::Labels { classes, labels: of_points } => {
            let (of_points, names) =
                (places(of_points), Vec::from_iter(classes.iter().map(String::as_str)));
            let scatter = ClassScatter::new(points, &of_points, &names)?;
            let scatter = query
                .into_iter()
                .try_fold(scatter, |scatter, query| scatter.with_query(query, &neighbors))?;
            if points_alone {
                return Ok(scatter.draw(labels));
            }
            scatter.draw_regions(labels, |grid| match plane.predict(grid)? {
                TargetValues::Labels { labels, .. } => Ok(places(&labels)),
                TargetValues::Numbers(_) => bail!("a classifier gave numbers"),
            })
        }
        TargetValues::Numbers(values) => {
            let scatter = ValueScatter::new(points, values, &target.name)?;
            let scatter = query
                .into_iter()
                .try_fold(scatter, |scatter, query| scatter.with_query(query, &neighbors))?;
            if points_alone {
                return Ok(scatter.draw(labels));
            }
            scatter.draw_surface(labels, |grid| match plane.predict(grid)? {
                TargetValues::Numbers(values) => Ok(values),
                TargetValues::Labels { .. } => bail!("a regressor gave classes"),
            })
        }
    }
}

pub(super) fn draw_curve(fit: &Fit, balanced: bool) -> Result<Picture> {
    let by_weights = fit.curve.chunk_by(|a, b| a.weights == b.weights).map(|trials| {
        let scores: Vec<_> = trials.iter().map(|trial| (trial.k, trial.score)).collect();
        let best_k = (trials[0].weights == fit.choices.weights).then_some(fit.choices.k);
        (format!("{} weights", trials[0].weights), scores, best_k)
    });
    let by_weights: Vec<_> = by_weights.collect();
    let curves: Vec<_> = by_weights
        .iter()
        .map(|(name, scores, best_k)| Curve { name, scores, best_k: *best_k })
        .collect();
    let title = format!("Choosing k for {}", fit.model.encoder().target_name().unwrap_or_default());
    let score =
        format!("{} by leave-one-out", score_name(!fit.model.classes().is_empty(), balanced));
    Ok(score_curves(&curves, Labels { title: &title, x: "k", y: &score })?)
}
