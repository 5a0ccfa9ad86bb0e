//! The font that is compiled in: how wide its text is, and what stands in for letters it lacks.

use std::sync::{Arc, LazyLock};

use resvg::usvg::fontdb::{Database, Source};
use skrifa::prelude::{FontRef, LocationRef, MetadataProvider, Size};

/// Viewers without DejaVu fall back on fonts that are no wider, so that the layout holds.
pub(crate) const FAMILIES: &str = "'DejaVu Sans',Verdana,sans-serif";

static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::new(dejavu::sans::regular()).expect("the embedded font is valid"));

/// In pixels. A letter that the font lacks is taken to be square, as Chinese ones are.
pub(crate) fn width(text: &str, size: f64) -> f64 {
    let glyphs = FONT.charmap();
    let metrics = FONT.glyph_metrics(Size::new(size as f32), LocationRef::default());
    let advance = |letter| glyphs.map(letter).and_then(|glyph| metrics.advance_width(glyph));
    text.chars().map(|letter| advance(letter).map_or(size, f64::from)).sum()
}

/// The fonts to draw `text` with. Listing the system's fonts is slow, so they are added only when
/// the embedded font lacks a letter.
pub(crate) fn database_for(text: &str) -> Database {
    let (mut fonts, glyphs) = (Database::new(), FONT.charmap());
    fonts.load_font_source(Source::Binary(Arc::new(dejavu::sans::regular())));
    if text.chars().any(|letter| !letter.is_ascii() && glyphs.map(letter).is_none()) {
        fonts.load_system_fonts();
    }
    fonts
}
