//! The key to the symbols, in columns beside the plot.

use crate::canvas::{Align, Canvas, HEIGHT, ring};
use crate::frame::SMALL_SIZE;
use crate::marker::Marker;

const ROW_HEIGHT: f64 = 20.0;
const ROWS: usize = (HEIGHT / ROW_HEIGHT) as usize;
/// About 30 letters, so that long names do not dwarf the plot.
const NAME_ROOM: f64 = 200.0;

pub(crate) enum Entry {
    Marker(Marker, String),
    Ring(String),
}

/// Draws the entries to the right of `left`.
pub(crate) fn draw(canvas: &mut Canvas, entries: &[Entry], mut left: f64) {
    let columns = entries.len().div_ceil(ROWS).max(1);
    for column in entries.chunks(entries.len().div_ceil(columns).max(1)) {
        let mut widest = 0.0;
        for (row, entry) in column.iter().enumerate() {
            let [x, y] = [left + 26.0, (row as f64 + 0.5) * ROW_HEIGHT];
            match entry {
                Entry::Marker(marker, _) => canvas.marker([x, y], *marker, false),
                Entry::Ring(_) => canvas.highlight(&ring([x, y])),
            }
            let (Entry::Marker(_, name) | Entry::Ring(name)) = entry;
            let width = canvas.text(name, [x + 14.0, y], SMALL_SIZE, Align::Start, NAME_ROOM);
            widest = width.max(widest);
        }
        left += 40.0 + widest;
    }
}
