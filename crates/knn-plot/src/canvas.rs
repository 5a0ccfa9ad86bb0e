//! Writing SVG. The plot's top left corner is the origin, and the page grows to hold the text.

use colorous::Color;

use crate::marker::{INK, Marker, SHAPES, WHITE};
use crate::{Picture, font, text};

/// The plot's size in pixels: with a legend, about the width of a README's column.
pub(crate) const WIDTH: f64 = 560.0;
pub(crate) const HEIGHT: f64 = 420.0;
/// Blank space around everything.
const MARGIN: f64 = 16.0;

/// Where a line of text lies in relation to its position.
#[derive(Clone, Copy)]
pub(crate) enum Align {
    Start,
    Middle,
    End,
    /// Centred, and read from below.
    Upward,
}

pub(crate) struct Canvas {
    body: String,
    top_left: [f64; 2],
    bottom_right: [f64; 2],
}

impl Canvas {
    pub(crate) fn new() -> Self {
        Self { body: String::new(), top_left: [0.0; 2], bottom_right: [WIDTH, HEIGHT] }
    }

    pub(crate) fn element(&mut self, markup: &str) {
        self.body.extend([markup, "\n"]);
    }

    pub(crate) fn stroke(&mut self, path: &str, color: Color, width: f64) {
        self.element(&format!(
            r##"<path d="{path}" stroke="#{color:x}" stroke-width="{width}"/>"##
        ));
    }

    /// Draws without anti-aliasing, which would leave seams where two areas meet.
    pub(crate) fn seamless(&mut self, scale: usize, draw: impl FnOnce(&mut Self)) {
        self.element(&format!(r#"<g shape-rendering="crispEdges" transform="scale({scale})">"#));
        draw(self);
        self.element("</g>");
    }

    /// Draws `path` so that it shows on any background.
    pub(crate) fn highlight(&mut self, path: &str) {
        self.stroke(path, WHITE, 2.6);
        self.stroke(path, INK, 1.2);
    }

    pub(crate) fn marker(&mut self, [x, y]: [f64; 2], marker: Marker, small: bool) {
        let (Marker { shape, fill, outline }, size) = (marker, if small { 's' } else { 'm' });
        self.element(&format!(
            r##"<use href="#{size}{shape}" x="{x:.1}" y="{y:.1}" fill="#{fill:x}" stroke="#{outline:x}"/>"##
        ));
    }

    /// Writes one line, centred on `y` and at most `room` long, and returns its length.
    pub(crate) fn text(
        &mut self,
        words: &str,
        [x, y]: [f64; 2],
        size: f64,
        align: Align,
        room: f64,
    ) -> f64 {
        let line = text::fitted(words, size, room);
        let length = font::width(&line, size);
        let (anchor, turn, [left, top], [width, height]) = match align {
            Align::Start => ("start", "", [x, y - size / 2.0], [length, size]),
            Align::Middle => ("middle", "", [x - length / 2.0, y - size / 2.0], [length, size]),
            Align::End => ("end", "", [x - length, y - size / 2.0], [length, size]),
            Align::Upward => {
                ("middle", " rotate(-90)", [x - size / 2.0, y - length / 2.0], [size, length])
            }
        };
        self.top_left = [self.top_left[0].min(left), self.top_left[1].min(top)];
        self.bottom_right =
            [self.bottom_right[0].max(left + width), self.bottom_right[1].max(top + height)];
        self.element(&format!(
            r##"<text transform="translate({x:.1} {y:.1}){turn}" dy=".35em" font-size="{size}" text-anchor="{anchor}" fill="#{INK:x}">{}</text>"##,
            text::escaped(&line)
        ));
        length
    }

    pub(crate) fn finish(self, title: &str) -> Picture {
        let [left, top] = self.top_left.map(|edge| (edge - MARGIN).floor());
        let [right, bottom] = self.bottom_right.map(|edge| (edge + MARGIN).ceil());
        let (width, height) = (right - left, bottom - top);
        let title = text::escaped(&text::fitted(title, 1.0, f64::INFINITY));
        let shapes = SHAPES.iter().enumerate().map(|(shape, path)| {
            format!(r##"<path id="m{shape}" d="{path}"/><use id="s{shape}" href="#m{shape}" transform="scale(.65)"/>"##)
        });
        let (shapes, families, body) = (shapes.collect::<String>(), font::FAMILIES, self.body);
        Picture::new(format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="{left} {top} {width} {height}" font-family="{families}" fill="none" role="img">
<title>{title}</title>
<defs>{shapes}</defs>
<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="#{WHITE:x}"/>
{body}</svg>
"##
        ))
    }
}

/// The path of a circle that encloses a marker.
pub(crate) fn ring([x, y]: [f64; 2]) -> String {
    format!("M{x:.1} {y:.1}m-8 0a8 8 0 1 0 16 0a8 8 0 1 0-16 0z")
}

/// The path through `positions`.
pub(crate) fn polyline(positions: impl IntoIterator<Item = [f64; 2]>) -> String {
    positions.into_iter().fold("M".to_owned(), |path, [x, y]| path + &format!(" {x:.1} {y:.1}"))
}
