//! What surrounds the data: the title, the axes and their names.

use crate::axis::Axis;
use crate::canvas::{Align, Canvas, HEIGHT, WIDTH};
use crate::font;
use crate::marker::{FAINT, INK};

const TITLE_SIZE: f64 = 17.0;
pub(crate) const NAME_SIZE: f64 = 13.0;
pub(crate) const SMALL_SIZE: f64 = 12.0;

/// The words around a picture. Any that are too long lose their middle.
#[derive(Clone, Copy, Debug)]
pub struct Labels<'a> {
    /// Above the picture.
    pub title: &'a str,
    /// The name of the horizontal axis.
    pub x: &'a str,
    /// The name of the vertical axis.
    pub y: &'a str,
}

#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub(crate) x: Axis,
    pub(crate) y: Axis,
}

impl Frame {
    pub(crate) fn around(points: impl Iterator<Item = [f64; 2]> + Clone) -> Self {
        let axis = |column| Axis::spanning(points.clone().map(|p| p[column])).with_margins();
        Self { x: axis(0), y: axis(1) }
    }

    pub(crate) fn position(self, [x, y]: [f64; 2]) -> [f64; 2] {
        [self.x.fraction(x) * WIDTH, (1.0 - self.y.fraction(y)) * HEIGHT]
    }

    /// The inverse of [`Self::position`].
    pub(crate) fn point(self, [x, y]: [f64; 2]) -> [f64; 2] {
        [self.x.value(x / WIDTH), self.y.value(1.0 - y / HEIGHT)]
    }

    pub(crate) fn draw_gridlines(self, canvas: &mut Canvas) {
        canvas.stroke(&self.lines_at_ticks(HEIGHT, WIDTH), FAINT, 1.0);
    }

    pub(crate) fn draw(self, canvas: &mut Canvas, labels: Labels) {
        canvas.stroke(&format!("M0 0H{WIDTH}V{HEIGHT}H0z"), INK, 1.0);
        canvas.stroke(&self.lines_at_ticks(-5.0, -5.0), INK, 1.0);
        canvas.text(labels.title, [WIDTH / 2.0, -22.0], TITLE_SIZE, Align::Middle, WIDTH);

        let ticks = self.x.ticks();
        let widths = ticks.iter().map(|tick| font::width(&tick.label, SMALL_SIZE));
        let needed = (widths.fold(0.0, f64::max) + SMALL_SIZE) * (ticks.len() + 1) as f64;
        // Long numbers would run into each other, so some ticks get no label.
        for tick in ticks.iter().step_by((needed / WIDTH).ceil() as usize) {
            let position = [tick.fraction * WIDTH, HEIGHT + 16.0];
            canvas.text(&tick.label, position, SMALL_SIZE, Align::Middle, WIDTH);
        }
        canvas.text(labels.x, [WIDTH / 2.0, HEIGHT + 40.0], NAME_SIZE, Align::Middle, WIDTH);

        let widest = label_upright_axis(canvas, self.y, -9.0, Align::End);
        canvas.text(labels.y, [-widest - 27.0, HEIGHT / 2.0], NAME_SIZE, Align::Upward, HEIGHT);
    }

    /// A line at each tick, from the bottom or the left edge into the plot. A negative length
    /// points outwards.
    fn lines_at_ticks(self, up: f64, across: f64) -> String {
        let upright = |fraction: f64| format!("M{:.1} {HEIGHT}v{}", fraction * WIDTH, -up);
        let level = |fraction: f64| format!("M0 {:.1}h{across}", (1.0 - fraction) * HEIGHT);
        let uprights = self.x.ticks().into_iter().map(|tick| upright(tick.fraction));
        uprights.chain(self.y.ticks().into_iter().map(|tick| level(tick.fraction))).collect()
    }
}

/// Writes the numbers of an axis as tall as the plot, and returns the width of the widest.
pub(crate) fn label_upright_axis(canvas: &mut Canvas, axis: Axis, x: f64, align: Align) -> f64 {
    axis.ticks().iter().fold(0.0, |widest, tick| {
        let position = [x, (1.0 - tick.fraction) * HEIGHT];
        canvas.text(&tick.label, position, SMALL_SIZE, align, WIDTH).max(widest)
    })
}
