//! Opens each GPU once, for all the indexes on it to share.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use cudarc::driver::{CudaContext, sys};
use knn_core::Result;
use knn_search::batch::lock;

use crate::error::{from_driver, gpu_error};
use crate::kernels::Kernels;
use crate::search::Workspace;

/// The batches that are on the GPU at once.
const STREAMS: usize = 4;

pub(crate) struct Gpu {
    pub(crate) context: Arc<CudaContext>,
    pub(crate) kernels: Kernels,
    workspaces: Vec<Mutex<Workspace>>,
    turn: AtomicUsize,
}

impl Gpu {
    pub(crate) fn open(ordinal: usize) -> Result<Arc<Self>> {
        static OPEN: Mutex<BTreeMap<usize, Arc<Gpu>>> = Mutex::new(BTreeMap::new());
        Ok(Arc::clone(match lock(&OPEN).entry(ordinal) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(place) => place.insert(Arc::new(Self::new(ordinal)?)),
        }))
    }

    #[allow(unsafe_code)]
    fn new(ordinal: usize) -> Result<Self> {
        // SAFETY: it loads NVIDIA's driver, as any call of cudarc does. The others panic without one.
        if !unsafe { sys::is_culib_present() } {
            return Err(gpu_error("this machine has no NVIDIA driver"));
        }
        let count = CudaContext::device_count().map_err(from_driver)?;
        if ordinal >= count as usize {
            return Err(gpu_error(format_args!(
                "there is no cuda:{ordinal}, as the GPUs count from 0 and this machine has {count}"
            )));
        }
        let context = CudaContext::new(ordinal).map_err(from_driver)?;
        if let (major @ ..8, minor) = context.compute_capability().map_err(from_driver)? {
            return Err(gpu_error(format_args!(
                "its compute capability is {major}.{minor}, and 8.0 or later is needed"
            )));
        }
        // SAFETY: a workspace's buffers stay on its own stream. Shards are complete before any
        // search reads them, and a search waits for its stream before it lets go of them.
        unsafe { context.disable_event_tracking() };
        let workspaces = (0..STREAMS).map(|_| Workspace::new(&context).map(Mutex::new));
        let workspaces = workspaces.collect::<Result<_>>()?;
        Ok(Self { kernels: Kernels::load(&context)?, context, workspaces, turn: 0.into() })
    }

    /// Waits for a workspace. Searches that stream their points all use the first, since they wait
    /// for the same bus, and their buffers are large.
    pub(crate) fn workspace(&self, is_streamed: bool) -> MutexGuard<'_, Workspace> {
        let turn = if is_streamed { 0 } else { self.turn.fetch_add(1, Relaxed) % STREAMS };
        lock(&self.workspaces[turn])
    }
}
