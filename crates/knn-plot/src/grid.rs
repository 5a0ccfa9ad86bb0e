//! Predictions all over the plot, painted as runs of equal cells.

use std::collections::BTreeMap;

use colorous::Color;
use knn_core::Error;

use crate::canvas::{Canvas, HEIGHT, WIDTH};
use crate::frame::Frame;
use crate::marker::WHITE;

/// A cell for each pixel, so that borders show no steps.
const COLUMNS: usize = WIDTH as usize;
const ROWS: usize = HEIGHT as usize;
/// A run takes about 10 bytes. Speckled predictions get larger cells to stay within this many.
const MOST_RUNS: usize = 16_000;
/// Each divides both sides of the plot, and the last has fewer cells than [`MOST_RUNS`].
const CELL_SIZES: [usize; 3] = [1, 2, 4];

/// Asks `predict` about the centre of every pixel, row by row from the top.
pub(crate) fn predictions<T, E: From<Error>>(
    frame: Frame,
    predict: impl FnOnce(&[[f64; 2]]) -> Result<Vec<T>, E>,
) -> Result<Vec<T>, E> {
    let centre = |pixel| [pixel % COLUMNS, pixel / COLUMNS].map(|side: usize| side as f64 + 0.5);
    let points: Vec<_> = (0..COLUMNS * ROWS).map(|pixel| frame.point(centre(pixel))).collect();
    let predictions = predict(&points)?;
    Error::check_length("predictions", points.len(), predictions.len())?;
    Ok(predictions)
}

/// Square cells, each with a level: a class, or a band of values.
pub(crate) struct Grid {
    cell_size: usize,
    rows: Vec<Vec<usize>>,
}

impl Grid {
    /// Builds the finest grid that has few enough runs, from a level for each of the
    /// [`predictions`].
    pub(crate) fn new(levels: &[usize]) -> Self {
        let grids = CELL_SIZES.into_iter().map(|cell_size| {
            let cells =
                |row: &[_]| row[cell_size / 2..].iter().step_by(cell_size).copied().collect();
            let rows = levels.chunks(COLUMNS).skip(cell_size / 2).step_by(cell_size).map(cells);
            Self { cell_size, rows: rows.collect() }
        });
        let mut small_enough = grids.filter(|grid| {
            let all_runs = grid.rows.iter().flat_map(|row| runs(row));
            let changes = grid.rows.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]));
            // Horizontal stripes have few runs, but as many borders as vertical ones, so count the
            // borders too.
            all_runs.count().max(changes.filter(|(a, b)| a != b).count() / 2) <= MOST_RUNS
        });
        small_enough.next().expect("the largest cells are few enough")
    }

    pub(crate) fn paint(&self, canvas: &mut Canvas, color: impl Fn(usize) -> Color) {
        let mut paths = BTreeMap::<_, String>::new();
        for (y, row) in self.rows.iter().enumerate() {
            let colors: Vec<_> = row.iter().map(|&level| color(level).into_tuple()).collect();
            for (x, length, color) in runs(&colors) {
                *paths.entry(color).or_default() += &format!("M{x} {y}.5h{length}");
            }
        }
        canvas.seamless(self.cell_size, |canvas| {
            for ((r, g, b), path) in paths {
                canvas.stroke(&path, Color { r, g, b }, 1.0);
            }
        });
    }

    /// Draws lines between the levels, since two that meet may share a colour.
    pub(crate) fn draw_borders(&self, canvas: &mut Canvas) {
        let (size, mut path) = (self.cell_size, String::new());
        let mut trace = |changes: Vec<bool>, segment: &dyn Fn(usize, usize) -> String| {
            let borders = runs(&changes).filter(|&(.., changes)| changes);
            path.extend(borders.map(|(start, length, _)| segment(start * size, length * size)));
        };
        for (y, pair) in (size..).step_by(size).zip(self.rows.windows(2)) {
            let changes = pair[0].iter().zip(&pair[1]).map(|(above, below)| above != below);
            trace(changes.collect(), &|x, length| format!("M{x} {y}h{length}"));
        }
        for x in 1..COLUMNS / size {
            let changes = self.rows.iter().map(|row| row[x - 1] != row[x]);
            trace(changes.collect(), &|y, length| format!("M{} {y}v{length}", x * size));
        }
        canvas.stroke(&path, WHITE, 1.0);
    }
}

/// The start, length and value of each stretch of equal cells.
fn runs<T: Copy + PartialEq>(cells: &[T]) -> impl Iterator<Item = (usize, usize, T)> {
    cells.chunk_by(T::eq).scan(0, |end, run| {
        *end += run.len();
        Some((*end - run.len(), run.len(), run[0]))
    })
}
