//! Draws the winner of each case in the grid.

use std::path::Path;

use anyhow::Result;
use knn::Algorithm;
use knn_benches::{DIMENSIONS, SHAPES, SIZES, Setting};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::timing::Outcome;

const CELL: (i32, i32) = (96, 30);
const LEFT: i32 = 170;
const TOP: i32 = 84;
const GAP: i32 = 10;

/// `outcomes` are in the order of [`Setting::grid`].
pub(crate) fn draw(path: &Path, outcomes: &[(Setting, Outcome)]) -> Result<()> {
    let (columns, rows) = (DIMENSIONS.len() as i32, (SHAPES.len() * SIZES.len()) as i32);
    let size = (LEFT + columns * CELL.0 + 16, TOP + rows * CELL.1 + SHAPES.len() as i32 * GAP);
    let area = SVGBackend::new(path, (size.0 as u32, size.1 as u32)).into_drawing_area();
    area.fill(&WHITE)?;
    let write = |text: &str, at: (i32, i32), size: i32, across: HPos| {
        let style = TextStyle::from(("sans-serif", size)).pos(Pos::new(across, VPos::Center));
        area.draw_text(text, &style, at)
    };
    write("The fastest index, and its lead over the next", (size.0 / 2, 20), 21, HPos::Center)?;
    write("dimensions", (LEFT + columns * CELL.0 / 2, TOP - 34), 16, HPos::Center)?;
    write("points", (LEFT - 8, TOP - 14), 16, HPos::Right)?;
    for (at, (setting, outcome)) in (0..).zip(outcomes) {
        let (column, row) = (at % columns, at / columns);
        let (x, y) = (LEFT + column * CELL.0, TOP + row * CELL.1 + row / SIZES.len() as i32 * GAP);
        let middle = (x + CELL.0 / 2, y + CELL.1 / 2);
        let ranking = outcome.ranking();
        let (winner, lead) = (ranking[0].0, ranking[1].1 / ranking[0].1);
        area.draw(&Rectangle::new(
            [(x + 1, y + 1), (x + CELL.0 - 1, y + CELL.1 - 1)],
            colour(winner).filled(),
        ))?;
        write(&format!("{winner} {lead:.1}×"), middle, 16, HPos::Center)?;
        if row == 0 {
            write(&setting.dimension.to_string(), (middle.0, TOP - 14), 16, HPos::Center)?;
        }
        if column == 0 {
            write(setting.shape.0, (12, middle.1), 16, HPos::Left)?;
            write(&setting.size.to_string(), (LEFT - 8, middle.1), 16, HPos::Right)?;
        }
    }
    Ok(area.present()?)
}

/// From Okabe and Ito's palette, which colour-blind readers can tell apart.
fn colour(algorithm: Algorithm) -> RGBColor {
    match algorithm {
        Algorithm::BruteForce => RGBColor(230, 159, 0),
        Algorithm::KdTree(_) => RGBColor(86, 180, 233),
        _ => RGBColor(240, 228, 66),
    }
}
