//! Loads and launches the kernels. The structs and constants are twins of those in types.cuh.

#![allow(unsafe_code, reason = "a kernel is foreign code")]

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaStream, DeviceRepr, LaunchConfig, PushKernelArg,
};
use cudarc::nvrtc::Ptx;
use knn_core::Result;
use knn_search::scan::records::Tolerance;

use crate::error::from_driver;

/// The queries, and the points, that one block of the prefilter takes.
pub(crate) const TILE: usize = 128;
/// The candidates that one query may hold.
pub(crate) const CAPACITY: usize = 8192;
pub(crate) const CANDIDATE_BYTES: usize = 12;
/// The count of a query that had too many.
pub(crate) const OVERFLOWED: u32 = u32::MAX;
/// The threads in a block of `refine` or `gather`.
const THREADS: u32 = 256;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Progress {
    pub(crate) ceiling: f32,
    pub(crate) count: u32,
}

/// Some queries, and the points that they are to meet next. Each `u64` is an address on the GPU.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Round {
    pub(crate) query_records: u64,
    pub(crate) point_records: u64,
    pub(crate) allowed: u64,
    pub(crate) passed: u64,
    pub(crate) progress: u64,
    pub(crate) candidates: u64,
    pub(crate) queries: u32,
    pub(crate) points: u32,
    pub(crate) first_position: u32,
    pub(crate) width: u32,
    pub(crate) k: u32,
    pub(crate) tolerance: Tolerance,
}

// SAFETY: it is plain numbers, laid out as C lays them out.
unsafe impl DeviceRepr for Round {}

pub(crate) struct Kernels {
    prefilter: CudaFunction,
    refine: CudaFunction,
    gather: CudaFunction,
}

impl Kernels {
    /// The driver compiles them for its GPU the first time, and caches the result on disk.
    pub(crate) fn load(context: &Arc<CudaContext>) -> Result<Self> {
        let ptx = Ptx::from_src(include_str!("../kernels/kernels.ptx"));
        let module = context.load_module(ptx).map_err(from_driver)?;
        let load = |name| module.load_function(name).map_err(from_driver);
        Ok(Self { prefilter: load("prefilter")?, refine: load("refine")?, gather: load("gather")? })
    }

    /// Starts to bring each query's candidates and progress up to date with the round's points.
    ///
    /// # Safety
    ///
    /// The points must be whole tiles. Until the stream is done, each address must have room for
    /// them, and for the queries rounded up to whole tiles.
    pub(crate) unsafe fn start_round(&self, stream: &CudaStream, round: &Round) -> Result<()> {
        let tiles = (round.queries.div_ceil(TILE as u32), round.points / TILE as u32);
        for (kernel, shape) in [
            (&self.prefilter, shape(tiles, TILE as u32)),
            (&self.refine, shape((round.queries, 1), THREADS)),
        ] {
            // SAFETY: both take a `Round`, and stay within the room that the caller has promised.
            unsafe { stream.launch_builder(kernel).arg(round).launch(shape) }
                .map_err(from_driver)?;
        }
        Ok(())
    }

    /// Starts to write the positions of the first `longest` candidates of each query to `positions`.
    ///
    /// # Safety
    ///
    /// As for [`Kernels::start_round`]. `longest` must be within the capacity.
    pub(crate) unsafe fn start_gather(
        &self,
        stream: &CudaStream,
        round: &Round,
        longest: u32,
        positions: u64,
    ) -> Result<()> {
        let mut launch = stream.launch_builder(&self.gather);
        launch.arg(&round.candidates).arg(&longest).arg(&positions);
        // SAFETY: those are its arguments, and the caller has promised the room.
        unsafe { launch.launch(shape((round.queries, 1), THREADS)) }.map(drop).map_err(from_driver)
    }
}

fn shape((across, down): (u32, u32), threads: u32) -> LaunchConfig {
    LaunchConfig { grid_dim: (across, down, 1), block_dim: (threads, 1, 1), shared_mem_bytes: 0 }
}
