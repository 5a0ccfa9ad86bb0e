//! Score against k.

use knn_core::{Error, Result};

use crate::canvas::{Canvas, WIDTH, polyline, ring};
use crate::frame::Frame;
use crate::legend::{self, Entry};
use crate::marker::Marker;
use crate::{Labels, Picture, text};

/// More markers than this would hide the line, so longer curves space them out.
const MOST_MARKERS: usize = 50;

/// How one model scored at several values of k.
#[derive(Clone, Copy, Debug)]
pub struct Curve<'a> {
    /// For the legend.
    pub name: &'a str,
    /// Each k with its score, in any order.
    pub scores: &'a [(usize, f64)],
    /// The k to mark. The caller gives it, since only the caller knows whether low scores are good
    /// and how ties break.
    pub best_k: Option<usize>,
}

/// Draws one or several curves of score against k.
pub fn score_curves(curves: &[Curve], labels: Labels) -> Result<Picture> {
    if curves.is_empty() {
        return Err(Error::parameter("the number of curves", 0, "1 or more"));
    }
    let bests = curves.iter().map(Curve::checked_best).collect::<Result<Vec<_>>>()?;
    let frame = Frame::around(curves.iter().flat_map(|curve| curve.scores).map(point));
    let frame = Frame { x: frame.x.whole(), ..frame };
    let (mut canvas, mut entries) = (Canvas::new(), Vec::new());
    frame.draw_gridlines(&mut canvas);
    frame.draw(&mut canvas, labels);
    for (series, curve) in curves.iter().enumerate() {
        curve.draw(&mut canvas, frame, Marker::of_series(series));
    }
    // The best points come last, so that no line crosses them.
    for (series, (curve, best)) in curves.iter().zip(bests).enumerate() {
        let marker = Marker::of_series(series);
        entries.push(Entry::Marker(marker, curve.name.to_owned()));
        if let Some(best @ (k, score)) = best {
            let position = frame.position(point(&best));
            canvas.highlight(&ring(position));
            canvas.marker(position, marker, false);
            entries.push(Entry::Ring(format!("best: {} at k = {k}", text::rounded(score))));
        }
    }
    legend::draw(&mut canvas, &entries, WIDTH);
    Ok(canvas.finish(labels.title))
}

impl Curve<'_> {
    /// The best k with its score, or an error if the curve cannot be drawn.
    fn checked_best(&self) -> Result<Option<(usize, f64)>> {
        if self.scores.is_empty() {
            return Err(Error::parameter("the number of scores in a curve", 0, "1 or more"));
        }
        if let Some((k, score)) = self.scores.iter().find(|(_, score)| !score.is_finite()) {
            return Err(Error::parameter("the score", format!("{score} at k = {k}"), "finite"));
        }
        let find = |best| {
            let found = self.scores.iter().copied().find(|&(k, _)| k == best);
            found.ok_or_else(|| Error::parameter("the best k", best, "one that has a score"))
        };
        self.best_k.map(find).transpose()
    }

    fn draw(&self, canvas: &mut Canvas, frame: Frame, marker: Marker) {
        let mut positions: Vec<_> = self.scores.iter().map(|s| frame.position(point(s))).collect();
        positions.sort_by(|a, b| a[0].total_cmp(&b[0]));
        // Within a column of pixels, only the extremes can be seen.
        let extremes = positions.chunk_by(|a, b| a[0].floor() == b[0].floor()).flat_map(|column| {
            let top = column.iter().fold(column[0], |a, &b| if b[1] < a[1] { b } else { a });
            let bottom = column.iter().fold(column[0], |a, &b| if b[1] > a[1] { b } else { a });
            if top[0] < bottom[0] { [top, bottom] } else { [bottom, top] }
        });
        canvas.stroke(&polyline(extremes), marker.fill, 2.0);
        for &position in positions.iter().step_by(positions.len().div_ceil(MOST_MARKERS)) {
            canvas.marker(position, marker, true);
        }
    }
}

fn point(&(k, score): &(usize, f64)) -> [f64; 2] {
    [k as f64, score]
}
