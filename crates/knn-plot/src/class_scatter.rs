//! Points coloured by class, alone or over a classifier's decision regions.

use std::cmp::Reverse;

use knn_core::{Error, Result};

use crate::canvas::{Canvas, WIDTH};
use crate::cloud::Cloud;
use crate::frame::Frame;
use crate::grid::{self, Grid};
use crate::legend::{self, Entry};
use crate::marker::Marker;
use crate::{Labels, Picture, text};

/// The most classes that the legend names. With the entries for a query and its neighbours, they
/// fill two columns.
const MOST_ENTRIES: usize = 40;

/// Points that each belong to a class.
#[derive(Clone, Debug)]
pub struct ClassScatter<'a> {
    cloud: Cloud<'a>,
    classes: &'a [usize],
    names: Vec<&'a str>,
    /// The classes that have a marker of their own, in order.
    named: Vec<usize>,
}

impl<'a> ClassScatter<'a> {
    /// `classes` has one for each point, as a position in `names`.
    pub fn new(
        points: &'a [[f64; 2]],
        classes: &'a [usize],
        names: &'a [impl AsRef<str>],
    ) -> Result<Self> {
        let cloud = Cloud::new(points)?;
        Error::check_length("classes", points.len(), classes.len())?;
        check_classes("a class", classes, names.len())?;
        let mut named: Vec<_> = (0..names.len()).collect();
        if names.len() > MOST_ENTRIES {
            let mut sizes = vec![0_usize; names.len()];
            classes.iter().for_each(|&class| sizes[class] += 1);
            named.sort_by_key(|&class| Reverse(sizes[class]));
            named.truncate(MOST_ENTRIES - 1);
            named.sort_unstable();
        }
        Ok(Self { cloud, classes, names: names.iter().map(AsRef::as_ref).collect(), named })
    }

    /// Marks `query`, and joins it to the points in the rows `neighbors`, nearest first.
    pub fn with_query(self, query: [f64; 2], neighbors: &'a [usize]) -> Result<Self> {
        Ok(Self { cloud: self.cloud.with_query(query, neighbors)?, ..self })
    }

    /// The points alone.
    pub fn draw(&self, labels: Labels) -> Picture {
        let (mut canvas, frame) = (Canvas::new(), self.cloud.frame());
        frame.draw_gridlines(&mut canvas);
        self.draw_over(canvas, frame, labels)
    }

    /// The points over decision regions. `predict` returns a class for each point of a grid.
    pub fn draw_regions<E: From<Error>>(
        &self,
        labels: Labels,
        predict: impl FnOnce(&[[f64; 2]]) -> Result<Vec<usize>, E>,
    ) -> Result<Picture, E> {
        let (mut canvas, frame) = (Canvas::new(), self.cloud.frame());
        let predicted = grid::predictions(frame, predict)?;
        check_classes("a predicted class", &predicted, self.names.len())?;
        let grid = Grid::new(&predicted);
        grid.paint(&mut canvas, |class| self.marker(class).tint());
        grid.draw_borders(&mut canvas);
        Ok(self.draw_over(canvas, frame, labels))
    }

    fn draw_over(&self, mut canvas: Canvas, frame: Frame, labels: Labels) -> Picture {
        frame.draw(&mut canvas, labels);
        let entry = |&class: &usize| Entry::Marker(self.marker(class), self.names[class].into());
        let mut entries: Vec<_> = self.named.iter().map(entry).collect();
        if let others @ 1.. = self.names.len() - self.named.len() {
            let name = format!("{} other classes", text::count(others));
            entries.push(Entry::Marker(Marker::OTHER, name));
        }
        entries.extend(self.cloud.draw(&mut canvas, frame, |row| self.marker(self.classes[row])));
        legend::draw(&mut canvas, &entries, WIDTH);
        canvas.finish(labels.title)
    }

    fn marker(&self, class: usize) -> Marker {
        self.named.binary_search(&class).map_or(Marker::OTHER, Marker::of_series)
    }
}

fn check_classes(what: &'static str, classes: &[usize], names: usize) -> Result<()> {
    match classes.iter().find(|&&class| class >= names) {
        Some(class) => Err(Error::parameter(what, class, "below the number of class names")),
        None => Ok(()),
    }
}
