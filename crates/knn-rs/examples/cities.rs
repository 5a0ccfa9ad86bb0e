//! Finds the cities nearest to Brussels, along the Earth's surface.

use knn::prelude::*;

fn main() -> knn::Result<()> {
    let names = ["London", "Paris", "Berlin", "New York"];
    let places = [[51.5074, -0.1278], [48.8566, 2.3522], [52.52, 13.405], [40.7128, -74.006]];
    let index = Index::new(&places, Haversine::EARTH_KM)?;
    for Neighbor { row, distance } in index.nearest(&[50.8503, 4.3517], 3)? {
        println!("{:8} {distance:4.0} km", names[row as usize]);
    }
    Ok(())
}
