//! The points' records, in pieces that stay on the GPU as far as it has room.

use std::ops::Range;
use std::sync::Mutex;

use knn_core::Result;
use knn_core::interrupt::Interrupt;
use knn_core::memory::zeroed_vec;
use knn_search::batch::lock;
use knn_search::scan::records::Coder;
use knn_search::store::{RUN_SLOTS, Store};
use rayon::prelude::*;

use crate::buffer::Buffer;
use crate::error::from_driver;
use crate::gpu::Gpu;
use crate::kernels::TILE;
use crate::order::Order;

/// These bound a workspace, which needs room for a streamed shard, and a bit for each pair in a round.
const MOST_BYTES: usize = 256 << 20;
const MOST_POINTS: usize = 1 << 18;

/// What a thread codes before it copies, so that the driver reads the records from the cache.
const COPY_BYTES: usize = 1 << 20;

/// What is left free for the workspaces, and for other programs.
const SPARE_BYTES: usize = 1 << 30;

pub(crate) struct Shard {
    /// Whole tiles.
    pub(crate) positions: Range<usize>,
    pub(crate) records: Records,
}

pub(crate) enum Records {
    Resident(Buffer),
    /// Copied to the GPU again for each batch of queries.
    Streamed(Vec<u8>),
}

impl Shard {
    /// Codes all the points, and puts at most `limit` bytes of them on the GPU.
    pub(crate) fn all(
        gpu: &Gpu,
        store: &Store,
        coder: &Coder,
        limit: Option<usize>,
    ) -> Result<Vec<Self>> {
        let stream = gpu.context.new_stream().map_err(from_driver)?;
        let free = gpu.context.mem_get_info().map_err(from_driver)?.0;
        let mut room = free.saturating_sub(SPARE_BYTES).min(limit.unwrap_or(usize::MAX));
        let (order, point_bytes) = (Order::new(store.len()), coder.point_bytes());
        let most = (MOST_BYTES / point_bytes).min(MOST_POINTS) / TILE * TILE;
        let (mut shards, mut first) = (Vec::new(), 0);
        while first < order.positions() {
            let fitting = room / point_bytes / TILE * TILE;
            let len = if fitting > 0 { fitting.min(most) } else { most };
            let positions = first..order.positions().min(first + len);
            let bytes = positions.len() * point_bytes;
            let records = Mutex::new(if fitting > 0 {
                room -= bytes;
                Records::Resident(Buffer::zeroed(&stream, bytes)?)
            } else {
                Records::Streamed(zeroed_vec(bytes, 1)?)
            });
            fill(&records, store, coder, positions.clone())?;
            first = positions.end;
            let records = std::mem::replace(&mut *lock(&records), Records::Streamed(Vec::new()));
            shards.push(Self { positions, records });
        }
        stream.synchronize().map_err(from_driver).map(|()| shards)
    }
}

fn fill(
    records: &Mutex<Records>,
    store: &Store,
    coder: &Coder,
    positions: Range<usize>,
) -> Result<()> {
    let (order, point_bytes) = (Order::new(store.len()), coder.point_bytes());
    let at_once = COPY_BYTES.div_ceil(point_bytes).next_multiple_of(RUN_SLOTS);
    let interrupt = Interrupt::current();
    positions.clone().into_par_iter().step_by(at_once).try_for_each_init(
        || vec![0; at_once * point_bytes],
        |bytes, first| {
            let some = first..positions.end.min(first + at_once);
            let (start, bytes) =
                ((first - positions.start) * point_bytes, &mut bytes[..some.len() * point_bytes]);
            coder.write_points(store, &mut some.map(|position| order.slot(position)), bytes);
            match &mut *lock(records) {
                Records::Resident(buffer) => buffer.write_at(start, bytes)?,
                Records::Streamed(all) => all[start..][..bytes.len()].copy_from_slice(bytes),
            }
            interrupt.check()
        },
    )
}
