//! Times loading a saved index beside `std::fs::read` of the same file. Each time is from a fresh
//! process, with the file in the page cache.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use knn::datasets::generate::Shape;
use knn::prelude::*;

const WAYS: [&str; 5] = ["fs::read", "load", "load_mapped", "unverified", "and a query"];
const ROUNDS: usize = 15;

fn main() -> Result<()> {
    if let [_, way, path] = &std::env::args().collect::<Vec<_>>()[..] {
        return time_once(way, Path::new(path));
    }
    println!("Median milliseconds, and their ratio to `fs::read`.\n");
    println!("| Points | Index | File / points | {} |", WAYS.join(" | "));
    println!("| --- | --- |{}", " ---: |".repeat(WAYS.len() + 1));
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("saved.knn");
    for (rows, columns) in [(1_000_000, 3), (60_000, 784)] {
        let points = Shape::Uniform.generate::<f32>(rows, columns, 0)?;
        let index = Index::new(&points, Euclidean)?;
        index.save(&path)?;
        let size = path.metadata()?.len() as f64 / size_of_val(points.values()) as f64;
        let times = medians(&path)?;
        let cells = times.map(|time| format!("{:.2} ({:.3})", time * 1e3, time / times[0]));
        println!(
            "| {rows} × {columns} | {} | {size:.2} | {} |",
            index.algorithm(),
            cells.join(" | ")
        );
    }
    Ok(std::fs::remove_file(path)?)
}

fn medians(path: &Path) -> Result<[f64; WAYS.len()]> {
    let mut times = WAYS.map(|_| Vec::new());
    for _ in 0..ROUNDS {
        for (way, times) in WAYS.into_iter().zip(&mut times) {
            let output = Command::new(std::env::current_exe()?).arg(way).arg(path).output()?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            times.push(String::from_utf8(output.stdout)?.parse()?);
        }
    }
    Ok(times.map(|mut times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1))
}

fn time_once(way: &str, path: &Path) -> Result<()> {
    let start = Instant::now();
    let unverified = || Index::<f32>::from_file(SavedFile::map_unverified(path)?);
    let kept: Box<dyn std::any::Any> = match way {
        "fs::read" => Box::new(std::fs::read(path)?),
        "load" => Box::new(Index::<f32>::load(path)?),
        "load_mapped" => Box::new(Index::<f32>::load_mapped(path)?),
        "unverified" => Box::new(unverified()?),
        "and a query" => {
            let index = unverified()?;
            Box::new((index.nearest(&vec![0.4; index.dimension()], 10)?, index))
        }
        _ => bail!("there is no way called {way:?}"),
    };
    print!("{}", start.elapsed().as_secs_f64());
    drop(std::hint::black_box(kept));
    Ok(())
}
