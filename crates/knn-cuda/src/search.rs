//! Takes one batch of queries past every point on the GPU.
//!
//! It goes in rounds that double in size. Each round's prefilter uses the ceilings that the rounds
//! before it found, so each passes about the same few points.

use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaStream};
use knn_core::Result;
use knn_core::interrupt::Interrupt;
use knn_search::scan::records::Coder;

use crate::buffer::Buffer;
use crate::error::from_driver;
use crate::kernels::{CANDIDATE_BYTES, CAPACITY, Kernels, OVERFLOWED, Progress, Round, TILE};
use crate::shard::{Records, Shard};

/// The points of the first round, all of which pass.
const FIRST_ROUND: usize = 512;

/// Queries, ready to be copied to the GPU.
pub(crate) struct Batch<'a> {
    pub(crate) len: usize,
    pub(crate) k: usize,
    /// These two are padded to whole tiles.
    pub(crate) records: &'a [u8],
    pub(crate) progress: &'a [Progress],
    /// A bit for each position.
    pub(crate) allowed: &'a [u64],
}

/// The positions that are left for each query of a batch.
pub(crate) struct Found {
    progress: Vec<Progress>,
    positions: Vec<u32>,
}

impl Found {
    /// Nothing for a query that had too many.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Option<&[u32]>> {
        let longest = self.positions.len() / self.progress.len();
        self.progress.iter().enumerate().map(move |(query, &Progress { count, .. })| {
            (count != OVERFLOWED).then(|| &self.positions[query * longest..][..count as usize])
        })
    }
}

/// A stream, and the memory that its searches use.
pub(crate) struct Workspace {
    stream: Arc<CudaStream>,
    queries: Buffer,
    progress: Buffer,
    allowed: Buffer,
    passed: Buffer,
    candidates: Buffer,
    positions: Buffer,
    streamed: Buffer,
}

impl Workspace {
    pub(crate) fn new(context: &Arc<CudaContext>) -> Result<Self> {
        let stream = context.new_stream().map_err(from_driver)?;
        let empty = || Buffer::zeroed(&stream, 0);
        Ok(Self {
            queries: empty()?,
            progress: empty()?,
            allowed: empty()?,
            passed: empty()?,
            candidates: empty()?,
            positions: empty()?,
            streamed: empty()?,
            stream,
        })
    }

    pub(crate) fn search(
        &mut self,
        kernels: &Kernels,
        shards: &[Shard],
        coder: &Coder,
        batch: &Batch,
    ) -> Result<Found> {
        // Even after an error, no kernel may go on reading the shards.
        let found = self.run(kernels, shards, coder, batch);
        self.progress.wait().and(found)
    }

    #[allow(unsafe_code)]
    fn run(
        &mut self,
        kernels: &Kernels,
        shards: &[Shard],
        coder: &Coder,
        batch: &Batch,
    ) -> Result<Found> {
        let padded = batch.len.next_multiple_of(TILE);
        let largest = shards.iter().map(|shard| shard.positions.len()).max().unwrap_or(0);
        let allowed = self.allowed.upload(batch.allowed)?;
        let mut round = Round {
            query_records: self.queries.upload(batch.records)?,
            point_records: 0,
            allowed,
            passed: self.passed.reserve(padded * largest / 8)?,
            progress: self.progress.upload(batch.progress)?,
            candidates: self.candidates.reserve(batch.len * CAPACITY * CANDIDATE_BYTES)?,
            queries: batch.len as u32,
            points: 0,
            first_position: 0,
            width: coder.width() as u32,
            k: batch.k as u32,
            tolerance: coder.tolerance(),
        };
        for Shard { positions, records } in shards {
            let records = match records {
                Records::Resident(buffer) => buffer.address(),
                Records::Streamed(bytes) => {
                    // A poll could run a signal's handler that searches, and waits for this workspace.
                    Interrupt::current().check()?;
                    self.streamed.upload(bytes)?
                }
            };
            let mut first = positions.start;
            while first < positions.end {
                let len = first.max(FIRST_ROUND).min(positions.end - first);
                round.point_records =
                    records + ((first - positions.start) * coder.point_bytes()) as u64;
                round.allowed = allowed + first as u64 / 8;
                (round.first_position, round.points) = (first as u32, len as u32);
                // SAFETY: the round is whole tiles of one shard, the buffers were sized for the
                // largest, and the caller waits for the stream.
                unsafe { kernels.start_round(&self.stream, &round) }?;
                first += len;
            }
        }

        let progress: Vec<Progress> = self.progress.download(batch.len)?;
        let counts = progress.iter().map(|query| query.count).filter(|&count| count != OVERFLOWED);
        let longest = counts.max().unwrap_or(0).max(1);
        let total = batch.len * longest as usize;
        let positions = self.positions.reserve(total * size_of::<u32>())?;
        // SAFETY: no count exceeds the capacity, and there is room for the positions.
        unsafe { kernels.start_gather(&self.stream, &round, longest, positions) }?;
        Ok(Found { progress, positions: self.positions.download(total)? })
    }
}
