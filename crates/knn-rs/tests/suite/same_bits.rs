//! One answer, whatever the instruction set, leaf size, thread count or batch size.

use std::process::Command;

use knn::Float;
use knn::prelude::*;

use crate::support::*;

fn cases<F: Float>() -> impl Iterator<Item = (MetricName, AnyMetric<F>, Table<F>, Table<F>)> {
    let sizes = [(2, 1500), (3, 1500), (9, 1500), (37, 400), (150, 400)];
    let pairs = MetricName::ALL.into_iter().flat_map(move |name| sizes.map(|size| (name, size)));
    pairs.zip(0..).map(|((name, (columns, len)), seed)| {
        let all = name.awkward_rows::<F>(&mut random(seed), len + 50, columns);
        let (points, queries) = hold_out(&all, 50);
        (name, name.fitted_to(&points), points, queries)
    })
}

fn answers<F: Float>(index: &Index<F>, queries: &Points<F>, batch: usize) -> Vec<(u32, u64)> {
    let batches = queries.values().chunks(batch * queries.dimension());
    let search = |values| index.nearest_batch(Points::new(values, queries.dimension()).unwrap(), 7);
    batches
        .flat_map(|values| search(values).unwrap().iter().flat_map(bits).collect::<Vec<_>>())
        .collect()
}

fn settings_change_nothing<F: Float>() {
    let pools = [1, 2, 5]
        .map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for (name, metric, points, queries) in cases::<F>() {
        let mut expected = None;
        for (pool, (leaf_size, batch)) in
            pools.iter().cycle().zip([(64, 50), (1, 1), (7, 13), (300, 6)])
        {
            let kd = KdTreeParams::new().leaf_size(leaf_size).into();
            let ball = BallTreeParams::new().leaf_size(leaf_size).into();
            for algorithm in
                [Algorithm::BruteForce, kd, ball].into_iter().filter(|&kind| name.suits(kind))
            {
                let found = pool.install(|| {
                    answers(
                        &Index::with_algorithm(&points, metric.clone(), algorithm).unwrap(),
                        &queries,
                        batch,
                    )
                });
                let expected = expected.get_or_insert_with(|| found.clone());
                assert!(found == *expected, "{name:?}, {algorithm:?}, batches of {batch}");
            }
        }
    }
}

#[test]
fn leaf_size_threads_and_batch_size_change_nothing() {
    settings_change_nothing::<f32>();
    settings_change_nothing::<f64>();
}

/// What [`digest`] gives. A change to these is a change to users' answers.
const F32_DIGEST: u64 = 0x58cb_c061_90a3_c77a;
const F64_DIGEST: u64 = 0xd4cc_b855_7cea_7245;

/// FNV-1a over every answer of every index, or over as many answers of the plain loop.
fn digest<F: Float>(by_plain_loop: bool) -> u64 {
    let mut digest = 0xcbf2_9ce4_8422_2325_u64;
    for (name, metric, points, queries) in cases::<F>() {
        for algorithm in Algorithm::each_index().filter(|&kind| name.suits(kind)) {
            let found = match by_plain_loop {
                true => queries
                    .rows()
                    .flat_map(|query| bits(&plain_loop(&points, &metric, query)[..7]))
                    .collect(),
                false => answers(
                    &Index::with_algorithm(&points, metric.clone(), algorithm).unwrap(),
                    &queries,
                    50,
                ),
            };
            for word in found.into_iter().flat_map(|(row, bits)| [row.into(), bits]) {
                digest = (digest.rotate_left(29) ^ word).wrapping_mul(0x100_0000_01b3);
            }
        }
    }
    digest
}

#[test]
fn the_f32_digest_is_that_of_the_plain_loop() {
    assert_eq!(format!("{:x}", digest::<f32>(true)), format!("{F32_DIGEST:x}"));
}

/// The instruction set is chosen once in a process, so each is tried in a child.
#[test]
#[ignore = "run by every_instruction_set_gives_the_same_bits"]
fn print_digest() {
    let set = knn::instruction_set().unwrap();
    println!("\nset={set} digest={:x},{:x}", digest::<f32>(false), digest::<f64>(false));
}

fn digest_under(cap: &str) -> std::process::Output {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--ignored", "--exact", "--nocapture", "same_bits::print_digest"]);
    (if cap.is_empty() { &mut child } else { child.env("KNN_SIMD", cap) }).output().unwrap()
}

#[test]
fn every_instruction_set_gives_the_same_bits() {
    let caps: &[_] =
        if cfg!(target_arch = "x86_64") { &["", "avx2", "baseline"] } else { &["", "baseline"] };
    for cap in caps {
        let output = String::from_utf8(digest_under(cap).stdout).unwrap();
        let line = output.lines().find_map(|line| line.strip_prefix("set=")).expect(&output);
        let (set, digests) = line.split_once(" digest=").unwrap();
        let best = knn::instruction_set().unwrap();
        let expected = match *cap {
            "avx2" if best == "avx512" => "avx2",
            "baseline" if cfg!(target_arch = "x86_64") => "baseline",
            _ => best,
        };
        assert_eq!(set, expected, "under KNN_SIMD={cap}");
        assert_eq!(digests, format!("{F32_DIGEST:x},{F64_DIGEST:x}"), "under {set}");
    }
}

#[test]
fn an_unknown_instruction_set_is_an_error() {
    let message = String::from_utf8(digest_under("avx9").stderr).unwrap();
    assert!(message.contains("KNN_SIMD") && message.contains("avx9"), "{message}");
}
