//! Runs work without the GIL, on threads that exist in this process.

use std::process;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The process that rayon's global pool belongs to. Threads do not survive a fork, so a child that
/// used it would wait for ever.
static FIRST_PROCESS: LazyLock<u32> = LazyLock::new(process::id);

/// A forked child's own pool, and which child that is.
static CHILD_POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);

pub(crate) fn detached<R: Send>(py: Python<'_>, work: impl FnOnce() -> R + Send) -> PyResult<R> {
    if *FIRST_PROCESS == process::id() {
        return Ok(py.detach(work));
    }
    let pool = child_pool()?;
    Ok(py.detach(|| pool.install(work)))
}

fn child_pool() -> PyResult<Arc<ThreadPool>> {
    let mut slot = CHILD_POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, pool)) = slot.as_ref().filter(|(owner, _)| *owner == process::id()) {
        return Ok(Arc::clone(pool));
    }
    let pool = ThreadPoolBuilder::new().build();
    let pool = Arc::new(pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?);
    // Dropping an ancestor's pool would signal threads that do not exist here.
    std::mem::forget(slot.replace((process::id(), Arc::clone(&pool))));
    Ok(pool)
}
