//! A service's start-up: load the index if its file is there, and otherwise build and save it.
//!
//! Run it twice: `cargo run --release --example service -- points.knn`

use std::path::{Path, PathBuf};
use std::time::Instant;

use knn::prelude::*;

fn main() -> anyhow::Result<()> {
    let path = std::env::args_os().nth(1).map_or("points.knn".into(), PathBuf::from);
    let started = Instant::now();
    let index = load_or_build(&path)?;
    println!("ready with {} points after {:.1?}", index.len(), started.elapsed());
    println!("nearest to the centre: {:?}", index.nearest(&[0.5; 3], 1)?[0]);
    Ok(())
}

fn load_or_build(path: &Path) -> knn::Result<Index<f32>> {
    // A file that is there but cannot be loaded is an error to report, not one to overwrite.
    if path.try_exists()? {
        return Index::load_mapped(path);
    }
    let points = datasets::generate::Shape::Uniform.generate(1_000_000, 3, 0)?;
    // An index that will be saved serves many queries, which repays building a tree.
    let hints = Hints { queries: Some(100_000_000), ..Hints::default() };
    let index = Index::with_algorithm(points, Euclidean, hints)?;
    index.save(path)?;
    Ok(index)
}
