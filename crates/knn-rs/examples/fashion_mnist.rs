//! Classifies Fashion-MNIST's 10,000 test images against its 60,000 training images.
//!
//! Give it the folder of the four gzipped IDX files. Debian's `dataset-fashion-mnist` puts them in
//! `/usr/share/datasets/fashion-mnist`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use knn::prelude::*;

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).context("usage: fashion_mnist FOLDER")?);
    let (train, train_labels) = read_part(&folder, "train")?;
    let (test, test_labels) = read_part(&folder, "t10k")?;
    for tie_break in [TieBreak::Nearest, TieBreak::LowestLabel] {
        let start = Instant::now();
        let model = Classifier::params().k(5).tie_break(tie_break).fit(&train, &train_labels)?;
        let accuracy = model.score(&test, &test_labels)?;
        println!("ties to {tie_break:?}: accuracy {accuracy:.4} in {:.2?}", start.elapsed());
    }
    Ok(())
}

fn read_part(folder: &Path, part: &str) -> Result<(Points<'static, f32>, Vec<u8>)> {
    let pixels = read_idx(&folder.join(format!("{part}-images-idx3-ubyte.gz")), 3)?;
    let labels = read_idx(&folder.join(format!("{part}-labels-idx1-ubyte.gz")), 1)?;
    Ok((Points::from_vec(pixels.into_iter().map(f32::from).collect(), 28 * 28)?, labels))
}

/// The bytes of an IDX file, after its magic number and the length of each of its `axes`.
fn read_idx(path: &Path, axes: u8) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| GzDecoder::new(file).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    let header = 4 + 4 * usize::from(axes);
    let is_idx = bytes.starts_with(&[0, 0, 8, axes]) && bytes.len() >= header;
    ensure!(is_idx, "{} is not an IDX file of bytes with {axes} axes", path.display());
    Ok(bytes.split_off(header))
}
