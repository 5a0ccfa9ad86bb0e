//! A finished picture, as SVG, as PNG or in a file.

use std::path::Path;

use knn_core::{Error, Result};
use knn_file::replace;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree};

use crate::font;

/// Pixels of a PNG for each of the SVG's: sharp on dense screens and in print.
const PNG_SCALE: u16 = 2;

/// A finished picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    svg: String,
}

enum Format {
    Svg,
    Png,
}

impl Picture {
    pub(crate) fn new(svg: String) -> Self {
        Self { svg }
    }

    /// The text of an SVG file.
    pub fn svg(&self) -> &str {
        &self.svg
    }

    /// The bytes of a PNG file, twice as wide and tall as the SVG.
    pub fn png(&self) -> Vec<u8> {
        let database = font::database_for(&self.svg);
        let fonts = FontdbResolver::new(|| database);
        let resolvers = Resolvers { font: &fonts, ..Resolvers::default() };
        let tree = Tree::from_str(&self.svg, &Options::default(), &resolvers)
            .expect("the canvas writes valid SVG");
        let (size, scale) = (tree.size().to_int_size(), u32::from(PNG_SCALE));
        let mut pixels = Pixmap::new(size.width() * scale, size.height() * scale)
            .expect("a page is never empty");
        let enlarge = Transform::from_scale(PNG_SCALE.into(), PNG_SCALE.into());
        resvg::render(&tree, enlarge, &mut pixels.as_mut());
        pixels.encode_png().expect("writing to memory succeeds")
    }

    /// Writes SVG or PNG, as the extension says in any letter case. However this ends, the path
    /// holds the whole of the old file or the whole of the new.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        match Format::of(path)? {
            Format::Svg => replace(path, |file| Ok(file.write_all(self.svg.as_bytes())?)),
            Format::Png => replace(path, |file| Ok(file.write_all(&self.png())?)),
        }
    }

    /// Refuses the extensions that [`Self::save`] would, before any work is spent on a picture.
    pub fn check_extension(path: impl AsRef<Path>) -> Result<()> {
        Format::of(path.as_ref()).map(drop)
    }
}

impl Format {
    fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("svg") => Ok(Self::Svg),
            Some("png") => Ok(Self::Png),
            _ => Err(Error::parameter("the picture", format!("{path:?}"), "a .svg or .png file")),
        }
    }
}
