//! Runs work on every core, without the GIL.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The pool, and the process that started it. Threads do not survive a fork, so a child that used
/// its parent's pool would wait for ever.
static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);

pub(crate) fn in_pool<R: Send>(py: Python<'_>, work: impl FnOnce() -> R + Send) -> PyResult<R> {
    let pool = pool()?;
    Ok(py.detach(|| pool.install(work)))
}

fn pool() -> PyResult<Arc<ThreadPool>> {
    let mut slot = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    match &*slot {
        Some((owner, pool)) if *owner == std::process::id() => Ok(Arc::clone(pool)),
        _ => {
            let pool = ThreadPoolBuilder::new().build();
            let pool = Arc::new(pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?);
            // Dropping a parent's pool would signal threads that do not exist here.
            std::mem::forget(slot.replace((std::process::id(), Arc::clone(&pool))));
            Ok(pool)
        }
    }
}
