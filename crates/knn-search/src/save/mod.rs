//! Saving an engine. The *lasting* part of a file, its metric and points, is all that is needed to
//! build the engine again. The *layout* part spares doing so, for a release that knows that layout.

mod metric;
mod points;

use knn_core::{Error, FileFault, Float, Result, ScalarType, instruction_set};
use knn_file::{Reader, Writer};
use knn_metrics::space::Space;

use crate::engine::Engine;
use crate::store::{Embedded, Store};
use points::Lasting;

/// An engine's arrays beside its store.
pub trait Layout: Engine + Sized {
    /// The name of its algorithm.
    const ALGORITHM: &str;

    /// It must change whenever the meaning of an array does, or the width of a block, so that
    /// files from before are rebuilt.
    const NAME: &str;

    fn write<'a>(&'a self, file: &mut Writer<'a>);

    /// Refuses whatever could make a search crash, even where the file is not verified.
    fn read(store: Store, file: &mut Reader) -> Result<Self>;
}

pub fn save<'a, L: Layout>(engine: &'a L, file: &mut Writer<'a>) -> Result<()> {
    let (store, summary) = (
        engine.store(),
        file.index(&layout_name::<L>(engine.store().space(), engine.store().scalar_type())),
    );
    summary.algorithm = L::ALGORITHM.to_owned();
    summary.metric = metric::name(store.space()).to_owned();
    summary.float = store.scalar_type().to_string();
    (summary.rows, summary.columns) = (store.total_rows(), store.space().columns());
    metric::write(store.space(), file);
    points::write(store, file)?;
    engine.write(file);
    Ok(())
}

/// The engine in `file`. If its layout is another release's, `build` makes it from the points.
pub fn load<F: Float, L: Layout>(
    file: &mut Reader,
    build: impl FnOnce(&Embedded) -> Result<L>,
) -> Result<L> {
    Error::check_held(describe(&file.contents().index.algorithm), describe(L::ALGORITHM))?;
    let lasting = lasting::<F>(file)?;
    if file.layout() != layout_name::<L>(&lasting.space, lasting.scalar) {
        return build_from(lasting, build);
    }
    L::read(lasting.into_store(file)?, file)
}

/// Calls `build` with the points in `file`, and passes over its layout.
pub fn rebuild<F: Float, T>(
    file: &mut Reader,
    build: impl FnOnce(&Embedded) -> Result<T>,
) -> Result<T> {
    build_from(lasting::<F>(file)?, build)
}

fn build_from<T>(lasting: Lasting, build: impl FnOnce(&Embedded) -> Result<T>) -> Result<T> {
    let (points, space) = lasting.into_points()?;
    build(&Embedded::in_space(&points, space)?)
}

/// The lasting part, for an index of the type `F`, which must be able to hold its points.
fn lasting<F: Float>(file: &mut Reader) -> Result<Lasting> {
    instruction_set()?;
    let name = file.contents().index.float.escape_debug().to_string();
    let unknown = || FileFault::Unknown { what: format!("{name} points") };
    let scalar = ScalarType::named(&name).ok_or_else(unknown)?;
    if scalar.size() > size_of::<F>() {
        Error::check_held(format!("{scalar} points"), format!("{} points", F::TYPE))?;
    }
    Lasting::read(metric::read::<F>(file)?, scalar, file)
}

/// The engine's name for its layout, and what else decides the meaning of the arrays.
fn layout_name<L: Layout>(space: &Space, scalar: ScalarType) -> String {
    let norms = if space.normalizes_on_read() { " with norms" } else { "" };
    match scalar {
        ScalarType::F64 => format!("{}{norms}", L::NAME),
        smaller => format!("{} of {smaller}{norms}", L::NAME),
    }
}

fn describe(algorithm: &str) -> String {
    match algorithm {
        "brute" => "a brute-force index".to_owned(),
        "kd" => "a KD-tree".to_owned(),
        "ball" => "a ball tree".to_owned(),
        other => format!("an index of the kind {other:?}"),
    }
}
