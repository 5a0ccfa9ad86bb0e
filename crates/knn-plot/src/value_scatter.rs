//! Points coloured by a quantity, alone or over a regressor's surface.

use colorous::{Color, VIRIDIS};
use knn_core::{Error, Result};

use crate::axis::Axis;
use crate::canvas::{Align, Canvas, HEIGHT, WIDTH};
use crate::cloud::Cloud;
use crate::frame::{Frame, NAME_SIZE, label_upright_axis};
use crate::grid::{self, Grid};
use crate::marker::{INK, Marker, WHITE};
use crate::{Labels, Picture, legend};

/// The number of colour bands. It is enough to look continuous, is small enough for cells to merge
/// into runs, and divides the colour bar's height.
const BANDS: usize = 30;
const BAR_LEFT: f64 = WIDTH + 18.0;
const BAR_WIDTH: f64 = 16.0;

/// Points that each have a value.
#[derive(Clone, Debug)]
pub struct ValueScatter<'a> {
    cloud: Cloud<'a>,
    values: &'a [f64],
    name: &'a str,
}

impl<'a> ValueScatter<'a> {
    /// `values` has one for each point, and `name` says on the colour bar what they are.
    pub fn new(points: &'a [[f64; 2]], values: &'a [f64], name: &'a str) -> Result<Self> {
        let cloud = Cloud::new(points)?;
        Error::check_length("values", points.len(), values.len())?;
        match values.iter().position(|value| !value.is_finite()) {
            Some(row) => Err(Error::TargetNotFinite { row, value: values[row] }),
            None => Ok(Self { cloud, values, name }),
        }
    }

    /// Marks `query`, and joins it to the points in the rows `neighbors`, nearest first.
    pub fn with_query(self, query: [f64; 2], neighbors: &'a [usize]) -> Result<Self> {
        Ok(Self { cloud: self.cloud.with_query(query, neighbors)?, ..self })
    }

    /// The points alone.
    pub fn draw(&self, labels: Labels) -> Picture {
        let (mut canvas, frame) = (Canvas::new(), self.cloud.frame());
        frame.draw_gridlines(&mut canvas);
        self.draw_over(canvas, frame, labels, Axis::spanning(self.values.iter().copied()), INK)
    }

    /// The points over a regression surface. `predict` returns a value for each point of a grid.
    pub fn draw_surface<E: From<Error>>(
        &self,
        labels: Labels,
        predict: impl FnOnce(&[[f64; 2]]) -> Result<Vec<f64>, E>,
    ) -> Result<Picture, E> {
        let (mut canvas, frame) = (Canvas::new(), self.cloud.frame());
        let predicted = grid::predictions(frame, predict)?;
        if let Some(value) = predicted.iter().find(|value| !value.is_finite()) {
            return Err(Error::parameter("a prediction", value, "finite").into());
        }
        let scale = Axis::spanning(self.values.iter().chain(&predicted).copied());
        let bands: Vec<_> = predicted.iter().map(|&value| band(scale, value)).collect();
        Grid::new(&bands).paint(&mut canvas, color);
        Ok(self.draw_over(canvas, frame, labels, scale, WHITE))
    }

    fn draw_over(
        &self,
        mut canvas: Canvas,
        frame: Frame,
        labels: Labels,
        scale: Axis,
        outline: Color,
    ) -> Picture {
        frame.draw(&mut canvas, labels);
        let marker = |row| Marker { shape: 0, fill: color(band(scale, self.values[row])), outline };
        let entries = self.cloud.draw(&mut canvas, frame, marker);
        let right = self.draw_color_bar(&mut canvas, scale);
        legend::draw(&mut canvas, &entries, right);
        canvas.finish(labels.title)
    }

    /// Draws the colour bar, and returns the x of its right edge.
    fn draw_color_bar(&self, canvas: &mut Canvas, scale: Axis) -> f64 {
        let (thickness, right) = (HEIGHT / BANDS as f64, BAR_LEFT + BAR_WIDTH);
        canvas.seamless(1, |canvas| {
            for band in 0..BANDS {
                let y = HEIGHT - (band as f64 + 0.5) * thickness;
                canvas.stroke(&format!("M{BAR_LEFT} {y}H{right}"), color(band), thickness);
            }
        });
        let mut outline = format!("M{BAR_LEFT} 0H{right}V{HEIGHT}H{BAR_LEFT}z");
        for tick in scale.ticks() {
            outline += &format!("M{right} {:.1}h4", (1.0 - tick.fraction) * HEIGHT);
        }
        canvas.stroke(&outline, INK, 1.0);
        let x = right + 26.0 + label_upright_axis(canvas, scale, right + 8.0, Align::Start);
        canvas.text(self.name, [x, HEIGHT / 2.0], NAME_SIZE, Align::Upward, HEIGHT);
        x
    }
}

fn band(scale: Axis, value: f64) -> usize {
    ((scale.fraction(value) * BANDS as f64) as usize).min(BANDS - 1)
}

/// Viridis grows steadily lighter, so it reads without colour too.
fn color(band: usize) -> Color {
    VIRIDIS.eval_rational(band, BANDS)
}
