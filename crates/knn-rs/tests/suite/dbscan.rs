//! DBSCAN against the textbook algorithm, on every index.

use knn::prelude::*;
use knn::{Clusters, Float};
use rand::RngExt;

use crate::support::*;

/// Grows one cluster at a time, from each core in row order.
fn textbook<F: Float>(
    near: &[Vec<Neighbor<F>>],
    weights: &[f64],
    min_points: usize,
) -> (Vec<Option<u32>>, Vec<bool>) {
    let weight =
        |near: &Vec<Neighbor<F>>| near.iter().map(|n| weights[n.row as usize]).sum::<f64>();
    let is_core: Vec<_> = near.iter().map(|near| weight(near) >= min_points as f64).collect();
    let (mut labels, mut next) = (vec![None; near.len()], 0);
    for seed in 0..near.len() {
        if is_core[seed] && labels[seed].is_none() {
            let mut pending = vec![seed];
            while let Some(row) = pending.pop() {
                if labels[row].is_none() {
                    labels[row] = Some(next);
                    pending
                        .extend(near[row].iter().filter(|_| is_core[row]).map(|n| n.row as usize));
                }
            }
            next += 1;
        }
    }
    (labels, is_core)
}

#[test]
fn clusters_equal_the_textbooks() {
    for (seed, name) in (0..33).zip(MetricName::ALL.into_iter().cycle()) {
        let random = &mut random(seed);
        let (len, columns) = (pick(random, &[40, 300, 700]), pick(random, &[1, 2, 3, 8, 36]));
        let points = name.awkward_rows::<f32>(random, len, columns);
        let metric = name.fitted_to(&points);
        let all: Vec<_> = points.rows().map(|point| plain_loop(&points, &metric, point)).collect();
        for (rank, min_points) in [(1, 1), (3, 4), (8, 12), (len / 3, len / 3), (len - 1, 5)] {
            let eps = all[0][rank].distance;
            let within = |all: &Vec<Neighbor<f32>>| {
                all.iter().copied().filter(|n| n.distance <= eps).collect()
            };
            let near: Vec<_> = all.iter().map(within).collect();
            let weighted = random.random_bool(0.3);
            let weight =
                |_| if weighted { pick(random, &[0.0, 0.5, 1.0, 3.0, -0.25]) } else { 1.0 };
            let weights: Vec<_> = (0..len).map(weight).collect();
            let expected = textbook(&near, &weights, min_points);
            for algorithm in
                algorithms().chain(random_trees(random)).filter(|&kind| name.suits(kind))
            {
                let dbscan = Dbscan::new(eps)
                    .min_points(min_points)
                    .metric(metric.clone())
                    .algorithm(algorithm);
                let dbscan = if weighted { dbscan.sample_weights(&weights) } else { dbscan };
                let Clusters { labels, is_core, count, .. } = dbscan.cluster(&points).unwrap();
                assert_eq!(
                    count,
                    labels.iter().flatten().max().map_or(0, |last| *last as usize + 1)
                );
                assert!(
                    (labels, is_core) == expected,
                    "{name:?}, seed {seed}, rank {rank}, {algorithm:?}"
                );
            }
        }
    }
}

#[test]
fn threads_change_no_cluster() {
    let points = datasets::generate::Shape::Uniform.generate::<f64>(60_000, 2, 0).unwrap();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Dbscan::new(0.0052).cluster(&points).unwrap())
    };
    let alone = on(1);
    assert!(alone.count > 100 && alone == on(7));
}

#[test]
fn a_million_identical_points_are_one_cluster() {
    let clusters = Dbscan::new(0.0).cluster(table::<f32>(1_000_000, 2, |_, _| 1.5)).unwrap();
    assert!(clusters.count == 1 && clusters.labels.iter().all(|&label| label == Some(0)));
}

#[test]
fn bad_options_are_refused() {
    let refused = |dbscan: Dbscan<f64>| refusal(dbscan.cluster(&[[0.0], [1.0]]));
    assert_eq!(refused(Dbscan::new(f64::NAN)), "eps is NaN, but must be 0 or more");
    assert_eq!(refused(Dbscan::new(1.0).min_points(0)), "min_points is 0, but must be at least 1");
    assert!(refused(Dbscan::new(1.0).sample_weights(&[1.0])).contains("expected 2 sample weights"));
    assert!(refused(Dbscan::new(1.0).sample_weights(&[1.0, f64::NAN])).contains("weight is NaN"));
}
