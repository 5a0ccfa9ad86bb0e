//! Criterion groups: `build`, `single` and `batch`, for each index on each case.

use std::hint::black_box;
use std::time::Duration;

use anyhow::Result;
use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use knn::Float;
use knn::prelude::*;
use knn_benches::{AnyCase, Case, Setting, user_cases};

fn main() -> Result<()> {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500))
        .configure_from_args();
    for setting in Setting::grid().chain(Setting::variations()) {
        compare::<f32>(&mut criterion, &setting.case()?)?;
    }
    for case in user_cases()?.into_iter().flatten() {
        match case {
            AnyCase::F32(case) => compare(&mut criterion, &case)?,
            AnyCase::F64(case) => compare(&mut criterion, &case)?,
        }
    }
    criterion.final_summary();
    Ok(())
}

fn compare<F: Float>(criterion: &mut Criterion, case: &Case<F>) -> Result<()> {
    for algorithm in case.algorithms() {
        let index = case.build(algorithm)?;
        let mut time = |group: &str, items: usize, work: &mut dyn FnMut()| {
            let mut group = criterion.benchmark_group(group);
            group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(items as u64));
            let id = BenchmarkId::new(algorithm.to_string(), &case.name);
            group.bench_function(id, |bencher| bencher.iter(&mut *work));
        };
        time("build", case.points.len(), &mut || drop(black_box(case.build(algorithm).unwrap())));
        let (mut queries, mut buffer) = (case.queries.rows().cycle(), QueryBuffer::new());
        time("single", 1, &mut || {
            black_box(index.nearest_with(queries.next().unwrap(), case.k, &mut buffer).unwrap());
        });
        time("batch", case.queries.len(), &mut || {
            black_box(index.nearest_batch(&case.queries, case.k).unwrap());
        });
    }
    Ok(())
}
