//! Saving an engine. The *lasting* part of a file, its metric and points, is all that is needed to
//! build the engine again. The *layout* part spares doing so, for a release that knows that layout.

mod metric;
mod points;

use knn_core::{Error, Float, Result, instruction_set};
use knn_file::{Reader, Writer};

use crate::engine::Engine;
use crate::store::{Embedded, Store};
use points::Lasting;

/// An engine's arrays beside its store.
pub trait Layout<F: Float>: Engine<F> + Sized {
    /// The name of its algorithm.
    const ALGORITHM: &str;

    /// It must change whenever the meaning of an array does, or the width of a block, so that
    /// files from before are rebuilt.
    const NAME: &str;

    fn write<'a>(&'a self, file: &mut Writer<'a>);

    /// Refuses whatever could make a search crash, even where the file is not verified.
    fn read(store: Store<F>, file: &mut Reader) -> Result<Self>;
}

pub fn save<'a, F: Float, L: Layout<F>>(engine: &'a L, file: &mut Writer<'a>) -> Result<()> {
    let (store, summary) = (engine.store(), file.index(L::NAME));
    summary.algorithm = L::ALGORITHM.to_owned();
    summary.metric = metric::name(store.space()).to_owned();
    summary.float = float_name::<F>().to_owned();
    (summary.rows, summary.columns) = (store.total_rows(), store.space().columns());
    metric::write(store.space(), file);
    points::write(store, file)?;
    engine.write(file);
    Ok(())
}

/// The engine in `file`. If its layout is another release's, `build` makes it from the points.
pub fn load<F: Float, L: Layout<F>>(
    file: &mut Reader,
    build: impl FnOnce(&Embedded<F>) -> Result<L>,
) -> Result<L> {
    Error::check_held(describe(&file.contents().index.algorithm), describe(L::ALGORITHM))?;
    if file.layout() != L::NAME {
        return rebuild(file, build);
    }
    L::read(lasting(file)?.into_store(file)?, file)
}

/// Calls `build` with the points in `file`, and passes over its layout.
pub fn rebuild<F: Float, T>(
    file: &mut Reader,
    build: impl FnOnce(&Embedded<F>) -> Result<T>,
) -> Result<T> {
    let (points, space) = lasting(file)?.into_points()?;
    build(&Embedded::in_space(&points, space)?)
}

fn lasting<F: Float>(file: &mut Reader) -> Result<Lasting<F>> {
    instruction_set()?;
    let of_type = |float: &str| format!("{} points", float.escape_debug());
    Error::check_held(of_type(&file.contents().index.float), of_type(float_name::<F>()))?;
    Lasting::read(metric::read(file)?, file)
}

fn float_name<F>() -> &'static str {
    if size_of::<F>() == size_of::<f32>() { "f32" } else { "f64" }
}

fn describe(algorithm: &str) -> String {
    match algorithm {
        "brute" => "a brute-force index".to_owned(),
        "kd" => "a KD-tree".to_owned(),
        "ball" => "a ball tree".to_owned(),
        other => format!("an index of the kind {other:?}"),
    }
}
