//! Fits a classifier to three quarters of the iris flowers, and scores it on the rest.

use knn::prelude::*;

fn main() -> knn::Result<()> {
    let (train, test) = datasets::iris().split(0.25, 0)?;
    let model = Classifier::params().k(5).fit(&train.points, &train.targets)?;
    println!("accuracy {:.3}", model.score(&test.points, &test.targets)?);

    let class = model.predict(&[5.9, 3.0, 5.1, 1.8])?;
    println!("a flower of 5.9, 3.0, 5.1 and 1.8 cm is {}", train.class_names[class]);
    Ok(())
}
