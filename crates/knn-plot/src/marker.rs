//! The colours and shapes that tell classes apart.

use colorous::Color;

/// Okabe and Ito's palette for colour-blind readers, with the faint yellow last.
const COLORS: [u32; 7] = [0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0xd55e00, 0x56b4e9, 0xf0e442];
/// Six shapes and seven colours share no factor, so 42 series pass before a pair repeats.
const SERIES_SHAPES: usize = 6;
/// A circle, square, triangle, diamond, cross and inverted triangle of like weight, then a star.
pub(crate) const SHAPES: [&str; SERIES_SHAPES + 1] = [
    "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z",
    "M-3.6-3.6h7.2v7.2h-7.2z",
    "M0-5.4 5 3.4H-5z",
    "M0-5.2 4.8 0 0 5.2-4.8 0z",
    "M-1.7-4.7h3.4v3h3v3.4h-3v3h-3.4v-3h-3v-3.4h3z",
    "M0 5.4 5-3.4H-5z",
    "M0-10 2.6-3.6 9.5-3.1 4.2 1.4 5.9 8.1 0 4.4-5.9 8.1-4.2 1.4-9.5-3.1-2.6-3.6z",
];

pub(crate) const INK: Color = rgb(0x222222);
pub(crate) const WHITE: Color = rgb(0xffffff);
pub(crate) const FAINT: Color = rgb(0xe6e6e6);

#[derive(Clone, Copy)]
pub(crate) struct Marker {
    /// A position in [`SHAPES`].
    pub(crate) shape: usize,
    pub(crate) fill: Color,
    pub(crate) outline: Color,
}

impl Marker {
    pub(crate) const QUERY: Self = Self { shape: SERIES_SHAPES, fill: INK, outline: WHITE };
    /// For the classes that the legend has no room to name.
    pub(crate) const OTHER: Self = Self { shape: 0, fill: rgb(0xaaaaaa), outline: rgb(0x777777) };

    pub(crate) fn of_series(series: usize) -> Self {
        let fill = rgb(COLORS[series % COLORS.len()]);
        Self { shape: series % SERIES_SHAPES, fill, outline: mixed(fill, INK, 0.55) }
    }

    /// The fill, pale enough for the marker to stand out on.
    pub(crate) fn tint(self) -> Color {
        mixed(self.fill, WHITE, 0.7)
    }
}

const fn rgb(code: u32) -> Color {
    let [_, r, g, b] = code.to_be_bytes();
    Color { r, g, b }
}

fn mixed(from: Color, to: Color, share: f64) -> Color {
    let mix = |from: u8, to: u8| (f64::from(from) * (1.0 - share) + f64::from(to) * share) as u8;
    Color { r: mix(from.r, to.r), g: mix(from.g, to.g), b: mix(from.b, to.b) }
}
