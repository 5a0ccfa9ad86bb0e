//! The GPU as an accelerator of knn-search's scan.

use std::sync::Arc;

use knn_core::memory::{TryVec, filled, zeroed_vec};
use knn_core::{CudaParams, Result};
use knn_search::scan::accelerated::{Accelerator, Survivors, Task};
use knn_search::scan::records::Coder;
use knn_search::store::Store;

use crate::gpu::Gpu;
use crate::kernels::{Progress, TILE};
use crate::order::Order;
use crate::search::Batch;
use crate::shard::{Records, Shard};

/// The queries in a batch.
const BATCH: usize = 256;
/// The same where each batch has to copy points to the GPU.
const STREAMED_BATCH: usize = 2048;
/// Wide queries come in smaller batches, so that a workspace fits in the memory that is left spare.
const BATCH_BYTES: usize = 32 << 20;

/// The codes of an index's points on a GPU, which rules points out by them.
pub struct CudaPrefilter {
    gpu: Arc<Gpu>,
    coder: Coder,
    order: Order,
    shards: Vec<Shard>,
}

impl CudaPrefilter {
    /// Codes the points of `store`, and copies the codes to the GPU.
    pub fn new(store: &Store, params: CudaParams) -> Result<Self> {
        let (coder, gpu) = (Coder::new(store)?, Gpu::open(params.ordinal)?);
        let shards = Shard::all(&gpu, store, &coder, params.memory_limit)?;
        Ok(Self { gpu, coder, order: Order::new(store.len()), shards })
    }

    fn is_streamed(&self) -> bool {
        self.memory_bytes() > 0
    }
}

impl Drop for CudaPrefilter {
    fn drop(&mut self) {
        // The driver keeps freed memory from other users until it is next waited for.
        self.shards.clear();
        self.gpu.context.synchronize().ok();
    }
}

impl Accelerator for CudaPrefilter {
    fn memory_bytes(&self) -> usize {
        let on_host = |shard: &Shard| match &shard.records {
            Records::Resident(_) => 0,
            Records::Streamed(bytes) => bytes.len(),
        };
        self.shards.iter().map(on_host).sum()
    }

    fn batch_len(&self) -> usize {
        let len = if self.is_streamed() { STREAMED_BATCH } else { BATCH };
        len.min(BATCH_BYTES / self.coder.query_bytes()).next_multiple_of(TILE)
    }

    fn survivors(&self, task: Task) -> Result<Survivors> {
        let Self { gpu, coder, order, shards } = self;
        let (len, padded) = (task.limits.len(), task.limits.len().next_multiple_of(TILE));
        let mut records = zeroed_vec(padded, coder.query_bytes())?;
        coder.write_queries(task.queries, &mut records);
        let mut progress = filled(Progress { ceiling: 0.0, count: 0 }, padded)?;
        for (progress, &limit) in progress.iter_mut().zip(task.limits) {
            progress.ceiling = coder.ceiling(limit);
        }
        let allowed = order.bits(task.allowed).try_vec()?;

        let batch =
            Batch { len, k: task.k, records: &records, progress: &progress, allowed: &allowed };
        let found =
            gpu.workspace(self.is_streamed()).search(&gpu.kernels, shards, coder, &batch)?;
        let slots = |positions: &[u32]| {
            positions.iter().map(|&position| order.slot(position as usize) as u32).try_vec()
        };
        found.iter().map(|positions| positions.map(slots).transpose()).collect()
    }
}

#[cfg(test)]
mod tests {
    use knn_core::AnyPoints;
    use knn_datasets::generate::Shape;
    use knn_metrics::Euclidean;
    use knn_search::engine::Engine;
    use knn_search::scan::Scan;
    use knn_search::store::Embedded;

    use super::*;

    /// The answers would be right even if the GPU left every query to the processor.
    #[test]
    #[ignore = "needs a GPU"]
    fn few_more_than_k_survive() {
        let [points, queries] = [(64_000, 0), (200, 1)]
            .map(|(rows, seed)| Shape::Gaussian.generate::<f64>(rows, 200, seed).unwrap());
        let points = AnyPoints::from(points);
        let scan = Scan::build(&Embedded::new::<f64>(&points, Euclidean).unwrap()).unwrap();
        for memory_limit in [None, Some(1 << 20)] {
            let params = CudaParams { ordinal: 0, memory_limit };
            let gpu = CudaPrefilter::new(scan.store(), params).unwrap();
            assert_eq!(gpu.is_streamed(), memory_limit.is_some());
            let (limits, allowed) = (&[f64::MAX; 200], &[u64::MAX; 1000]);
            for k in [1, 100, 4000] {
                let task = Task { queries: queries.values(), limits, k, allowed };
                for slots in gpu.survivors(task).unwrap() {
                    assert!((k..k + k / 10 + 5).contains(&slots.unwrap().len()));
                }
            }
        }
    }
}
