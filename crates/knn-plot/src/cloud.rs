//! The points of a scatter plot, with a query and its neighbours among them.

use knn_core::{Error, Result};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::canvas::{Align, Canvas, HEIGHT, WIDTH, polyline, ring};
use crate::frame::{Frame, SMALL_SIZE};
use crate::legend::Entry;
use crate::marker::Marker;
use crate::text::count;

/// The most points that are drawn. More would hide each other and the background, and each adds 75
/// bytes to the SVG.
const MOST_POINTS: usize = 2000;
/// Beyond this, markers shrink so as to overlap less.
const CROWD: usize = 500;
/// The most neighbours that are marked. With more, their rings and lines would merge into a blot.
const MOST_NEIGHBORS: usize = 100;

#[derive(Clone, Debug)]
pub(crate) struct Cloud<'a> {
    points: &'a [[f64; 2]],
    query: Option<[f64; 2]>,
    neighbors: &'a [usize],
}

impl<'a> Cloud<'a> {
    pub(crate) fn new(points: &'a [[f64; 2]]) -> Result<Self> {
        if points.is_empty() {
            return Err(Error::NoPoints);
        }
        match points.as_flattened().iter().enumerate().find(|(_, value)| !value.is_finite()) {
            Some((at, &value)) => Err(Error::NotFinite { row: at / 2, column: at % 2, value }),
            None => Ok(Self { points, query: None, neighbors: &[] }),
        }
    }

    pub(crate) fn with_query(self, query: [f64; 2], neighbors: &'a [usize]) -> Result<Self> {
        if let Some(value) = query.iter().find(|value| !value.is_finite()) {
            return Err(Error::parameter("a coordinate of the query", value, "finite"));
        }
        if let Some(row) = neighbors.iter().find(|&&row| row >= self.points.len()) {
            return Err(Error::parameter("a neighbour's row", row, "below the number of points"));
        }
        Ok(Self { query: Some(query), neighbors, ..self })
    }

    pub(crate) fn frame(&self) -> Frame {
        Frame::around(self.points.iter().copied().chain(self.query))
    }

    /// Draws each row with its `marker`, and returns what the legend must explain besides.
    pub(crate) fn draw(
        &self,
        canvas: &mut Canvas,
        frame: Frame,
        marker: impl Fn(usize) -> Marker,
    ) -> Vec<Entry> {
        let position = |row: usize| frame.position(self.points[row]);
        // A random order also keeps the last class of a sorted table from burying the others.
        let (all, mut random) = (self.points.len(), Xoshiro256PlusPlus::seed_from_u64(0));
        for row in rand::seq::index::sample(&mut random, all, all.min(MOST_POINTS)) {
            canvas.marker(position(row), marker(row), all > CROWD);
        }
        if all > MOST_POINTS {
            let note =
                format!("A random sample of {} of {} points", count(MOST_POINTS), count(all));
            canvas.text(&note, [WIDTH / 2.0, HEIGHT + 62.0], SMALL_SIZE, Align::Middle, WIDTH);
        }

        let Some(query) = self.query.map(|query| frame.position(query)) else { return Vec::new() };
        let marked = &self.neighbors[..self.neighbors.len().min(MOST_NEIGHBORS)];
        let tethered = |&row: &usize| polyline([query, position(row)]) + &ring(position(row));
        canvas.highlight(&marked.iter().map(tethered).collect::<String>());
        for &row in marked {
            canvas.marker(position(row), marker(row), false);
        }
        canvas.marker(query, Marker::QUERY, false);

        let neighbors = match self.neighbors.len() {
            0 => None,
            1 => Some("1 neighbour".to_owned()),
            all @ ..=MOST_NEIGHBORS => Some(format!("{all} neighbours")),
            all => Some(format!("{MOST_NEIGHBORS} of {} neighbours", count(all))),
        };
        let query = Entry::Marker(Marker::QUERY, "query".to_owned());
        [query].into_iter().chain(neighbors.map(Entry::Ring)).collect()
    }
}
